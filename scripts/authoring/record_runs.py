"""Record the local model's replies to a lesson's requests, and refresh the lesson's outputs. See docs/models.md.

Usage: python -m scripts.authoring.record_runs [--fresh] [LESSON ...]
"""

import argparse
import json
import re
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any

import httpx2
import nbformat
from nbclient.exceptions import CellExecutionError
from nbformat.v4 import new_code_cell, new_notebook

from course_lib import RECORDED, connect
from course_lib._internal.backends.local import running_url
from course_lib._internal.backends.local.model import GRANITE
from course_lib._internal.backends.recorded import read_recordings, request_key
from course_lib._internal.json_data import Json
from course_lib._internal.transport.recording import recording
from course_lib.agent import run_agent
from course_lib.solved import filled_in
from course_lib.toolbox import FUNCTIONS, TOOLS, WEATHER_TOOL, get_weather
from scripts.authoring.refresh_outputs import OFFLINE, notebooks_named, refresh, run

TOKYO = "What is the weather in Tokyo?"


def uses_the_recorded_model(path: Path) -> bool:
    return bool(nbformat.read(path, as_version=4).metadata.course.default_model == "recorded")


def starter_cells(path: Path) -> list[Any]:
    return [cell for cell in nbformat.read(path, as_version=4).cells if cell.cell_type == "code"]


def solved_cells(path: Path) -> list[Any]:
    """The code that a learner runs who solves each exercise, and tries each block and edit that the text suggests."""
    cells = []
    for cell in nbformat.reads(filled_in(path), as_version=4).cells:
        if "try-it" in cell.metadata.get("tags", []):
            sources = re.findall(r"```python\n(.*?)```", cell.source, re.DOTALL)
        else:
            sources = [cell.source] if cell.cell_type == "code" else []
        for source in sources:
            # The cell as it was written runs last, since the later cells follow from that.
            edited = [_edited(source, edit) for edit in cell.metadata.get("edits", [])]
            cells += [new_code_cell(each, metadata=cell.metadata) for each in [*edited, source]]
    return cells


def _edited(source: str, replacements: dict[str, str]) -> str:
    for old, new in replacements.items():
        if old not in source:
            raise ValueError(f"A cell's metadata suggests an edit of {old!r}, which is not in the cell:\n{source}")
        source = source.replace(old, new)
    return source


@contextmanager
def recording_proxy(known: dict[str, Json], used: dict[str, Json]) -> Iterator[str]:
    """A server that answers from `known` or else from the local model, and notes in `used` each reply that it gave."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["content-length"])))
            key = request_key(self.path, request)
            if key not in known:
                url = httpx2.URL(running_url(GRANITE)).copy_with(path=self.path)
                live = httpx2.post(url, json=request, timeout=None, trust_env=False)
                if live.is_error:
                    self._send(live.status_code, live.json())
                    return
                response = {"sse": live.text} if request.get("stream") else live.json()
                known[key] = {"url_path": self.path, "request": request, "response": response}
                print(".", end="", flush=True)
            used[key] = known[key]
            self._send(200, known[key]["response"])

        def _send(self, status: int, body: Json) -> None:
            self.send_response(status)
            self.send_header("content-type", "text/event-stream" if "sse" in body else "application/json")
            self.end_headers()
            self.wfile.write((body.get("sse") or json.dumps(body)).encode())

        def log_request(self, *_: object) -> None:
            """A dot stands for each new reply."""

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1"
        finally:
            server.shutdown()


def record(path: Path) -> None:
    """A request that any lesson has recorded keeps its reply, so the prose about it stays true."""
    target = RECORDED / f"{path.stem}.jsonl"
    kept = read_recordings(target.parent.glob(target.name))
    used: dict[str, Json] = {}
    try:
        with recording_proxy(read_recordings(sorted(RECORDED.glob("*.jsonl"))), used) as url:
            for cells in (starter_cells(path), solved_cells(path)):
                run(new_notebook(cells=cells), OFFLINE | {"COURSE_MODEL": GRANITE.id, "OPENAI_BASE_URL": url})
        kept = {}  # the lesson ran to its end, so it no longer sends the others
    except CellExecutionError as error:
        sys.exit(f"\n{path.name} did not run to its end. The replies so far are kept.\n{error}")
    finally:
        lines = [json.dumps(exchange) + "\n" for exchange in (kept | used).values()]
        target.write_text("".join(lines), encoding="utf-8", newline="\n")
    print(f"\n{target.name}: {len(used)} replies")


def chat_loop(client: Any, model: str, question: str, tools: list[Json]) -> None:
    run_agent(client, model, [{"role": "user", "content": question}], tools, FUNCTIONS)


def reasoning_round(client: Any, model: str, question: str, tools: list[Json]) -> None:
    flat = [{"type": "function", "strict": False, **tool["function"]} for tool in tools]
    ask = partial(client.responses.create, model=model, tools=flat, reasoning={"effort": "low"})
    items = [{"role": "user", "content": question}]
    output = ask(input=items).output
    weather = json.dumps(get_weather(**json.loads(output[-1].arguments)))
    result = {"type": "function_call_output", "call_id": output[-1].call_id, "output": weather}
    ask(input=[*items, *output, result], tool_choice="none")  # or this model repeats its call


SAVED_RUNS = {  # the lesson that replays it: (file, model, loop, question, tools)
    "01_scenario": ("local_call.json", "local", chat_loop, TOKYO, [WEATHER_TOOL]),
    "03_deep_dive": ("local_chain.json", "local", chat_loop, "What is the weather where I am?", TOOLS),
    "10_responses_api": ("local_reasoning.json", "local-large", reasoning_round, TOKYO, TOOLS),
}


def record_saved_run(lesson: str) -> None:
    file, name, loop, question, tools = SAVED_RUNS[lesson]
    client, model = connect(name)
    with recording(client) as saved:
        loop(client, model, question, tools)
    saved.save(RECORDED / file)


def main() -> None:
    parser = argparse.ArgumentParser(description="Record the local models' replies to the lessons' requests.")
    parser.add_argument("lessons", nargs="*", help="numbers, names or paths; all of them if none is given")
    parser.add_argument("--fresh", action="store_true", help="first delete what these lessons have recorded")
    arguments = parser.parse_args()
    named = notebooks_named(arguments.lessons)
    for path in named if arguments.fresh else []:
        (RECORDED / f"{path.stem}.jsonl").unlink(missing_ok=True)
    for path in named:
        if uses_the_recorded_model(path):
            record(path)
        elif arguments.fresh and path.stem in SAVED_RUNS:
            record_saved_run(path.stem)
        else:
            print(f"{path.name}: nothing to record. Only --fresh records the saved run of a lesson that has one.")
            continue
        refresh(path)


if __name__ == "__main__":
    main()
