"""What several test files share."""

import json
import os
import subprocess
import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import nbformat
from nbclient import NotebookClient

from course_lib._internal.history.messages import Call
from course_lib._internal.transport.backend import Backend
from course_lib._internal.transport.clients import client_for
from course_lib.toolbox import TOOLS

ROOT = Path(__file__).parent.parent
NOTEBOOKS = ROOT / "notebooks"
KERNEL_OPTIONS = {"extra_arguments": ["--log-level=ERROR"], "shutdown_kernel": "immediate"}  # a polite end is slow
HISTORIES = json.loads((ROOT / "tests" / "histories.json").read_text(encoding="utf-8"))


def user(text="What is the weather in Tokyo?"):
    return {"role": "user", "content": text}


def asks(*ids, name="get_weather", arguments=None):
    calls = [Call(key, name, json.dumps({"city": key}) if arguments is None else arguments) for key in ids]
    return {"role": "assistant", "content": None, "tool_calls": [call.as_json() for call in calls]}


def result(call_id, content="18"):
    return {"role": "tool", "tool_call_id": call_id, "content": content}


def says(text="Done."):
    return {"role": "assistant", "content": text}


def answering(endpoint):
    """A client on `endpoint(path, body) -> (status, body)`, in this process."""
    return client_for(Backend("test", "m", endpoint), max_requests=5)


def python(*arguments, cwd=None, **env):
    return subprocess.run(
        [sys.executable, *map(str, arguments)],
        cwd=cwd,
        env=os.environ | env,
        capture_output=True,
        encoding="utf-8",
        timeout=600,
    )


def executed(text):
    """Run a notebook's text to the end, raising at the first error, and give the notebook."""
    return NotebookClient(nbformat.reads(text, as_version=4), timeout=120, **KERNEL_OPTIONS).execute()


@contextmanager
def loopback(respond):
    """Serve `respond(path, body, headers) -> (status, body)`, and give the URL. An iterator of bytes is streamed."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            sent = self.rfile.read(int(self.headers.get("content-length", 0)))
            status, body = respond(self.path, json.loads(sent or "null"), self.headers)
            if isinstance(body, dict) and "sse" in body:
                body = iter([body["sse"].encode()])
            is_stream = hasattr(body, "__next__")
            self.send_response(status)
            self.send_header("content-type", "text/event-stream" if is_stream else "application/json")
            self.send_header("retry-after-ms", "1")
            self.end_headers()
            for piece in body if is_stream else [body if isinstance(body, bytes) else json.dumps(body).encode()]:
                self.wfile.write(piece)

        do_GET = do_POST

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1"
        finally:
            server.shutdown()


KEY = "sk-test/0123456789abcdef"


def ask(client, **more):
    return client.chat.completions.create(model="m", messages=[user()], tools=TOOLS, **more)


def completion(message, finish_reason="stop"):
    return {"choices": [{"index": 0, "message": message, "finish_reason": finish_reason}]}


def events(deltas, finish_reason="stop"):
    """A stream of these deltas, as the pieces that `loopback` sends. With no finish reason it is cut short."""
    choices = [{"delta": delta} for delta in deltas]
    choices += [{"delta": {}, "finish_reason": finish_reason}] if finish_reason else []
    return iter(f"data: {json.dumps({'choices': [choice]})}\r\n\r\n".encode() for choice in choices)
