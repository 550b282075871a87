"""Stands in for the program `ollama`, so that the tests can make it slow, wrong or dead. The prompt says how."""

import json
import os
import re
import select
import shutil
import subprocess
import sys
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

STORE = Path(os.environ["OLLAMA_MODELS"])


def note(event, **details):
    with (Path(os.environ["HOME"]) / "events").open("a") as events:
        print(json.dumps({"event": event} | details), file=events)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        prompt = request.get("prompt", "")
        note("request" if prompt else "unload", **request)
        self.close_connection = True
        self.send_response(400 if "LONG" in prompt else 200)
        self.send_header("transfer-encoding", "chunked")
        self.end_headers()
        if "ENDLESS" in prompt or "SILENT" in prompt:
            while not select.select([self.connection], [], [], 0.02)[0]:
                if "ENDLESS" in prompt:
                    self.send(response="la ", done=False)
            return
        if "LONG, on a LATER VERSION" in prompt:
            self.send(error="request (9000 tokens) exceeds the available context size")
        elif "LONG" in prompt:
            self.send(error="the input length exceeds the context length")
        if "FULL" in prompt:
            self.send(error="model requires more system memory (812 MiB) than is available (90 MiB)")
        for piece in re.findall(r"\S+\s*", "Hello there."):
            self.send(response=piece, done=False)
        if "DIE" in prompt:
            os._exit(1)
        if "REPEAT" not in prompt or request["options"]["num_predict"] == 1:
            self.send(response="", done=True, prompt_eval_count=7, eval_count=2)
        elif "LATER VERSION" in prompt:
            self.send(error="prediction aborted, token repeat limit reached")
        self.wfile.write(b"0\r\n\r\n")

    def send(self, **piece):
        line = json.dumps(piece).encode() + b"\n"
        self.wfile.write(b"%x\r\n%s\r\n" % (len(line), line))

    def finish(self):
        note("over")


if sys.argv[1] == "--version":
    note("version", host=os.environ["OLLAMA_HOST"])
    print(f"ollama version is {os.environ.get('FAKE_VERSION', '0.24.0')}")
elif sys.argv[1] == "create":
    note("create")
    time.sleep(float(os.environ.get("FAKE_SECONDS_TO_CREATE", 0)))
    STORE.mkdir(exist_ok=True)
    shutil.copy(Path(sys.argv[-1]).with_name("model.gguf"), STORE / "blob")
    if os.environ.get("FAKE_FAILS") == "create":
        sys.exit("Error: invalid file magic")
elif sys.argv[1] == "runner":
    time.sleep(600)
elif os.environ.get("FAKE_FAILS") == "serve":
    sys.exit("illegal instruction")
else:
    if os.environ.get("FAKE_HAS_A_RUNNER"):
        note("runner", pid=subprocess.Popen([sys.executable, "-S", __file__, "runner"]).pid)
    note("serve", pid=os.getpid(), environment={k: v for k, v in os.environ.items() if k.startswith("OLLAMA_")})
    time.sleep(float(os.environ.get("FAKE_SECONDS_TO_SERVE", 0)))
    host, port = os.environ["OLLAMA_HOST"].split(":")
    ThreadingHTTPServer((host, int(port)), Handler).serve_forever()
