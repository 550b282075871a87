"""A whole local model in miniature: small files on a loopback hub, and a stand-in for Ollama."""

import hashlib
import json
import os
import shutil
import socket
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest

pytest.importorskip("rattler", reason="the extra `local` is not installed")

from course_lib._internal.backends.local import conversion, preparation, program, weights
from course_lib._internal.backends.local.home import Home
from course_lib._internal.backends.local.model import GRANITE, MODELS, SMOLLM3, File
from course_lib._internal.backends.local.sharing import stop_server

CONTENT = {
    "chat_template.jinja": b"{% for message in messages %}{{ message.content }}{% endfor %}",
    "model.safetensors": bytes(range(256)) * 400,
}
REAL_FETCH = program._fetch
REAL_FILES = type(GRANITE).files


def pytest_itemcollected(item):
    if "home" in item.fixturenames:
        item.add_marker(pytest.mark.slow)


def eventually(condition):
    deadline = time.monotonic() + 90
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return value


def events(home, name):
    lines = (home.folder / "events").read_text().splitlines()
    return [event for event in map(json.loads, lines) if event["event"] == name]


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        hub, name = self.server, self.path[1:]
        start = 0 if hub.ignores_ranges else int(self.headers.get("range", "bytes=0-")[6:-1])
        hub.requests.append((name, start))
        body = hub.content[name][start:]
        self.send_response(206 if start else 200)
        self.send_header("content-length", str(len(body)))
        self.send_header("content-type", hub.kind)
        self.end_headers()
        self.wfile.write(body[: hub.hangs_up_after])

    def log_message(self, *_):
        pass


@pytest.fixture
def dead_url():
    """A port of ours on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


@pytest.fixture
def hub(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as hub:
        hub.url, hub.content, hub.requests = f"http://127.0.0.1:{hub.server_port}", dict(CONTENT), []
        hub.ignores_ranges, hub.hangs_up_after, hub.kind = False, None, "application/octet-stream"
        files = [File(name, len(body), hashlib.sha256(body).hexdigest()) for name, body in CONTENT.items()]
        monkeypatch.setattr(type(GRANITE), "files", files)
        monkeypatch.setattr(weights.huggingface_hub, "hf_hub_url", lambda _, name, revision: f"{hub.url}/{name}")
        threading.Thread(target=hub.serve_forever, args=[0.01], daemon=True).start()
        yield hub
        hub.shutdown()


@pytest.fixture
def real_fetch(home, monkeypatch):
    """Ollama has to come from the channel, which is a port where nothing listens."""
    monkeypatch.setattr(program, "_fetch", REAL_FETCH)


@pytest.fixture
def home(tmp_path, monkeypatch, hub, dead_url):
    if sys.platform == "win32":
        pytest.skip("the stand-in for Ollama is a shell script")
    ollama = tmp_path / "bin" / "ollama"
    ollama.parent.mkdir()
    ollama.write_text(f'#!/bin/sh\nexec "{sys.executable}" -S "{Path(__file__).with_name("fake_ollama.py")}" "$@"\n')
    ollama.chmod(0o755)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{ollama.parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("COURSE_LOCAL_HOME", str(tmp_path / "a cache, with é"))
    monkeypatch.setenv("COURSE_LOCAL_WEIGHTS", "")
    monkeypatch.setattr(program, "_CHANNEL", f"{dead_url}/channel")
    monkeypatch.setattr(program, "_fetch", lambda home: shutil.copytree(ollama.parent, home.program / "bin"))
    monkeypatch.setattr(conversion, "convert", lambda model, source, target: target.write_bytes(b"converted"))
    monkeypatch.setattr(preparation.psutil, "virtual_memory", lambda: SimpleNamespace(total=16e9))
    monkeypatch.setattr(preparation, "_CONTAINER_LIMITS", [tmp_path / "memory.max"])
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=100e9))
    homes = [Home.of_this_user(model) for model in MODELS.values()]
    yield homes[0]
    for home in homes:
        stop_server(home)


@pytest.fixture
def large_home(home):
    return Home.of_this_user(SMOLLM3)
