"""Measure the library against plain baselines, side by side, as ratios: python -m scripts.benchmarks.library"""

import asyncio
import json
import multiprocessing
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import product
from pathlib import Path
from typing import Any

import nbformat
from nbclient import NotebookClient
from openai import AsyncOpenAI, OpenAI

from course_lib import connect, diagnose, show, watch
from course_lib._internal.history.messages import Call
from course_lib.agent import run_agent
from course_lib.toolbox import FUNCTIONS, TOOLS
from scripts.catalog import NOTEBOOKS, ROOT, lessons

QUESTION = {"role": "user", "content": "What is the weather?"}
Row = tuple[str, float, float, float]  # the work, its seconds, the baseline's seconds, the target ratio


def asking(number: int) -> dict[str, Any]:
    call = Call(f"call_{number}", "get_weather", json.dumps({"city": f"City {number}"}))
    return {"role": "assistant", "content": None, "tool_calls": [call.as_json()]}


class InstantModel(BaseHTTPRequestHandler):
    """Asks for as many rounds as the URL says, without parsing the history."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    wbufsize = -1

    def do_POST(self) -> None:
        done = self.rfile.read(int(self.headers["content-length"])).count(b"tool_call_id")
        message = asking(done) if done < int(self.path.split("/")[1]) else {"role": "assistant", "content": "Done."}
        body = json.dumps({"choices": [{"index": 0, "message": message, "finish_reason": "stop"}]}).encode()
        self.send_response(200)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: Any) -> None:
        pass


def serve(ports: "multiprocessing.Queue[int]") -> None:
    server = ThreadingHTTPServer(("127.0.0.1", 0), InstantModel)
    ports.put(server.server_port)
    server.serve_forever()


def side_by_side(work: Callable[[], Any], baseline: Callable[[], Any], repeats: int) -> tuple[float, float]:
    """The median seconds of each. They take turns, after one run each to warm up."""
    times: tuple[list[float], list[float]] = [], []
    for _ in range(repeats + 1):
        for function, taken in zip((work, baseline), times, strict=True):
            start = time.perf_counter()
            function()
            taken.append(time.perf_counter() - start)
    return statistics.median(times[0][1:]), statistics.median(times[1][1:])


def bare_loop(client: OpenAI) -> None:
    messages: list[Any] = [QUESTION]
    while True:
        msg: Any = client.chat.completions.create(model="m", messages=messages, tools=TOOLS).choices[0].message
        messages.append(msg)
        if not msg.tool_calls:
            return
        for call in msg.tool_calls:
            result = FUNCTIONS[call.function.name](**json.loads(call.function.arguments))
            messages.append({"role": "tool", "tool_call_id": call.id, "content": json.dumps(result)})


async def bare_async_loop(client: AsyncOpenAI) -> None:
    messages: list[Any] = [QUESTION]
    while True:
        response = await client.chat.completions.create(model="m", messages=messages, tools=TOOLS)
        msg: Any = response.choices[0].message
        messages.append(msg)
        if not msg.tool_calls:
            return
        for call in msg.tool_calls:
            result = FUNCTIONS[call.function.name](**json.loads(call.function.arguments))
            messages.append({"role": "tool", "tool_call_id": call.id, "content": json.dumps(result)})


def course_loop(client: OpenAI, rounds: int) -> None:
    run_agent(client, "m", [QUESTION], TOOLS, FUNCTIONS, rounds + 1)


def loop_times(url: str, rounds: int, kind: str, watched: bool) -> tuple[float, float]:
    settings: dict[str, Any] = {"base_url": f"{url}/{rounds}", "api_key": "benchmark-key"}
    client: Any
    loop: Callable[[], Any]
    if kind == "async":
        # A kernel's own event loop is busy running this cell, so the requests get one in another thread.
        events = asyncio.new_event_loop()
        thread = ThreadPoolExecutor(1)

        def finish(client: AsyncOpenAI) -> None:
            thread.submit(events.run_until_complete, bare_async_loop(client)).result()

        client = AsyncOpenAI(**settings)
        loop = partial(finish, client)
        bare = partial(finish, AsyncOpenAI(**settings))
    else:
        client = OpenAI(**settings) if kind == "plain" else connect("m", max_requests=None, **settings)[0]
        loop = partial(course_loop, client, rounds)
        bare = partial(bare_loop, OpenAI(**settings))

    def work() -> None:
        with watch(client) if watched else nullcontext():
            loop()

    return side_by_side(work, bare, 41 if rounds < 50 else 21)


def run_cells(cells: list[Any]) -> Any:
    """Each is a notebook's cell, or some source. They run in an empty folder, since a lesson may write a file."""
    notebook = nbformat.v4.new_notebook()
    notebook.cells = [nbformat.v4.new_code_cell(cell) if isinstance(cell, str) else cell for cell in cells]
    with tempfile.TemporaryDirectory() as folder:
        options: Any = {"resources": {"metadata": {"path": folder}}, "extra_arguments": ["--log-level=ERROR"]}
        return NotebookClient(notebook, store_widget_state=False, **options).execute()


def code_of(path: Path) -> list[Any]:
    return [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]


def kernel_megabytes(path: Path) -> int:
    cells = run_cells([*code_of(path), "import psutil; psutil.Process().memory_info().rss // 10**6"]).cells
    return int(cells[-1].outputs[0].data["text/plain"])


def measure(url: str) -> Iterator[Row]:
    def script(code: str) -> Callable[[], Any]:
        return lambda: subprocess.run([sys.executable, "-c", code], check=True)

    plain = script("import openai; openai.OpenAI(api_key='x')")
    yield "import and connect()", *side_by_side(script("import course_lib; course_lib.connect()"), plain, 11), 1.25
    for rounds in (10, 100):
        yield f"run_agent, {rounds} rounds", *loop_times(url, rounds, "course", watched=False), 1.2
    for kind, rounds in product(("course", "plain", "async"), (10, 100)):
        timing = "from scripts.benchmarks.library import loop_times\n"
        timing += f"times = loop_times({url!r}, {rounds}, {kind!r}, watched=True)"
        work, baseline = json.loads(run_cells([timing, "list(times)"]).cells[1].outputs[0].data["text/plain"])
        yield f"under watch, {kind} client, {rounds} rounds", work, baseline, 2
    history = [QUESTION]
    for number in range(5000):
        history += [asking(number), {"role": "tool", "tool_call_id": f"call_{number}", "content": "18"}]
    for name, function in {"show": lambda part: show(part)._repr_html_(), "diagnose": diagnose}.items():
        times = side_by_side(partial(function, history), partial(function, history[:1001]), 11)
        yield f"{name}, 10,001 against 1,001 messages", *times, 14
    for path in (lesson.path for lesson in lessons("core")):
        code = code_of(path)
        imports = "\n".join(line for line in code[0].source.splitlines() if line.startswith(("import ", "from ")))
        yield f"Run All, {path.stem}", *side_by_side(partial(run_cells, code), partial(run_cells, [imports]), 5), 2


def main() -> None:
    os.environ.update(COURSE_MODEL="practice", PYTHONPATH=str(ROOT))
    ports: multiprocessing.Queue[int] = multiprocessing.Queue()
    server = multiprocessing.Process(target=serve, args=[ports], daemon=True)
    server.start()
    print("| Work | Time | Baseline | Ratio | Target |\n|---|--:|--:|--:|--:|")
    for name, work, baseline, target in measure(f"http://127.0.0.1:{ports.get()}"):
        verdict = "" if work / baseline <= target else " MISSED"
        print(
            (
                f"| {name} | {work * 1000:,.1f} ms | {baseline * 1000:,.1f} ms | "
                f"{work / baseline:.2f} | {target}{verdict} |"
            ),
            flush=True,
        )
    server.terminate()
    megabytes, lesson = max((kernel_megabytes(path), path.stem) for path in NOTEBOOKS.glob("*.ipynb"))
    print(f"\nLargest kernel after Run All: {megabytes} MB, in {lesson}")


if __name__ == "__main__":
    main()
