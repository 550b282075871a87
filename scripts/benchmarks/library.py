"""Measure the library against plain baselines, side by side, as ratios: python -m scripts.benchmarks.library"""

import asyncio
import json
import multiprocessing
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import product
from typing import Any

from nbformat.v4 import new_code_cell, new_notebook
from openai import AsyncOpenAI, OpenAI

from course_lib import connect, diagnose, show, watch
from course_lib._internal.json_data import Json
from course_lib.agent import run_agent
from course_lib.toolbox import FUNCTIONS, TOOLS
from scripts.authoring.record_runs import starter_cells
from scripts.authoring.refresh_outputs import run
from scripts.benchmarks.ratios import ANSWER, HEADINGS, QUESTION, asking, compare, history
from scripts.catalog import ROOT, lessons

RUNS = {10: 41, 100: 21}  # the rounds of a loop -> how often it is timed
KEY = "benchmark-key"
# A kernel's own event loop is busy running the cell, so async requests get one in another thread.
EVENTS = asyncio.Runner()
THREAD = ThreadPoolExecutor(1)


class InstantModel(BaseHTTPRequestHandler):
    """Asks for as many rounds as the URL says, without parsing the history."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    wbufsize = -1

    def do_POST(self) -> None:
        done = self.rfile.read(int(self.headers["content-length"])).count(b"tool_call_id")
        message = asking(done) if done < int(self.path.split("/")[1]) else ANSWER
        body = json.dumps({"choices": [{"index": 0, "message": message, "finish_reason": "stop"}]}).encode()
        self.send_response_only(200)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


def serve(urls: "multiprocessing.Queue[str]") -> None:
    server = ThreadingHTTPServer(("127.0.0.1", 0), InstantModel)
    urls.put(f"http://127.0.0.1:{server.server_port}")
    server.serve_forever()


def take_reply(messages: list[Any], response: Any) -> bool:
    """One round of the bare loop, after its request. Gives whether the loop goes on."""
    msg = response.choices[0].message
    messages.append(msg.to_dict())  # plain JSON, as in run_agent: the SDK sends its own objects faster
    for call in msg.tool_calls or []:
        result = FUNCTIONS[call.function.name](**json.loads(call.function.arguments))
        messages.append({"role": "tool", "tool_call_id": call.id, "content": json.dumps(result)})
    return bool(msg.tool_calls)


def bare_loop(client: OpenAI) -> None:
    messages: list[Any] = [QUESTION]
    while take_reply(messages, client.chat.completions.create(model="m", messages=messages, tools=TOOLS)):
        pass


def bare_async_loop(client: AsyncOpenAI) -> None:
    async def loop() -> None:
        messages: list[Any] = [QUESTION]
        while take_reply(messages, await client.chat.completions.create(model="m", messages=messages, tools=TOOLS)):
            pass

    THREAD.submit(EVENTS.run, loop()).result()


def course_loop(client: OpenAI) -> None:
    run_agent(client, "m", [QUESTION], TOOLS, FUNCTIONS, max_steps=1000)


def course_client(**settings: Any) -> OpenAI:
    return connect("m", max_requests=None, **settings)[0]


# A kind of client -> how to make it and its loop, and then the same for its baseline
KINDS: dict[str, list[Callable[..., Any]]] = {
    "course": [course_client, course_loop, OpenAI, bare_loop],
    "plain": [OpenAI, course_loop, OpenAI, bare_loop],
    "async": [AsyncOpenAI, bare_async_loop, AsyncOpenAI, bare_async_loop],
}


def compare_under_watch(url: str, kind: str, rounds: int) -> None:
    make, loop, make_bare, bare = KINDS[kind]
    client = make(base_url=url, api_key=KEY)

    def watched() -> None:
        with watch(client):
            loop(client)

    baseline = partial(bare, make_bare(base_url=url, api_key=KEY))
    compare(f"under watch, {kind} client, {rounds} rounds", watched, baseline, RUNS[rounds], target=2)


def printed_by(*cells: Any) -> str:
    """Run the cells in a new kernel, and give the last line that the last one printed."""
    notebook = new_notebook(cells=list(cells))
    run(notebook, {"COURSE_MODEL": "practice", "PYTHONPATH": str(ROOT)})
    return "".join(output.get("text", "") for output in notebook.cells[-1].outputs).strip().split("\n")[-1]


def python(code: str) -> Callable[[], object]:
    return partial(subprocess.check_call, [sys.executable, "-c", code])


def main() -> None:
    urls: multiprocessing.Queue[str] = multiprocessing.Queue()
    multiprocessing.Process(target=serve, args=[urls], daemon=True).start()
    server = urls.get()
    print(HEADINGS)

    ours = python("import course_lib; course_lib.connect('practice')")
    compare("import and connect()", ours, python("import openai; openai.OpenAI(api_key='x')"), runs=11, target=1.25)

    for rounds, runs in RUNS.items():
        settings: Json = {"base_url": f"{server}/{rounds}", "api_key": KEY}
        ours = partial(course_loop, course_client(**settings))
        compare(f"run_agent, {rounds} rounds", ours, partial(bare_loop, OpenAI(**settings)), runs, target=1.2)

    for kind, rounds in product(KINDS, RUNS):
        call = f"compare_under_watch('{server}/{rounds}', '{kind}', {rounds})"
        print(printed_by(new_code_cell(f"from scripts.benchmarks.library import compare_under_watch\n{call}")))

    long = history(range(5000))
    for name, read in {"show": lambda part: show(part)._repr_html_(), "diagnose": diagnose}.items():
        compare(f"{name}, 10,001 against 1,001 messages", partial(read, long), partial(read, long[:1001]), 11, 14)

    for lesson in lessons("core"):
        code = starter_cells(lesson.path)
        imports = "\n".join(line for line in code[0].source.splitlines() if line.startswith(("import ", "from ")))
        baseline = partial(printed_by, new_code_cell(imports))
        compare(f"Run All, {lesson.lesson}", partial(printed_by, *code), baseline, runs=5, target=2)

    weigh = new_code_cell("import psutil; print(psutil.Process().memory_info().rss // 10**6)")
    megabytes, name = max((int(printed_by(*starter_cells(lesson.path), weigh)), lesson.lesson) for lesson in lessons())
    print(f"\nLargest kernel after Run All: {megabytes} MB, in {name}")


if __name__ == "__main__":
    main()
