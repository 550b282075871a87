"""The process that all kernels share: OpenAI's API on loopback, with an engine behind it."""

import http.client
import json
import select
import socket
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, closing, suppress
from http.server import BaseHTTPRequestHandler
from itertools import chain
from pathlib import Path
from socketserver import ThreadingTCPServer
from typing import Any

from filelock import FileLock, Timeout

from ...history.diagnosis import Refusal
from ...json_data import Json, parse_json
from .answering import Answer, as_event, error_body
from .cpu_load import CpuLoad
from .engine import LOOPBACK, Engine, generate, running_engine
from .home import Home, read_json
from .model import MODELS
from .text import Template

IDLE_SECONDS = 15 * 60


def main(folder: str, name: str, idle_seconds: float = IDLE_SECONDS) -> None:
    home = Home(Path(folder), MODELS[name])
    with ExitStack() as stack:
        try:
            stack.enter_context(FileLock(home.lock("running"), timeout=2))
        except Timeout:
            return  # another one got there first
        engine = stack.enter_context(running_engine(read_json(home.ready)["program"], home))
        server = stack.enter_context(_Server(home, engine))
        threading.Thread(target=server.serve_forever, daemon=True).start()
        stack.callback(server.shutdown)
        home.address.write_text(json.dumps({"port": server.server_address[1], "identity": server.identity}), "utf-8")
        while read_json(home.address).get("identity") == server.identity:
            if engine.process.poll() is not None or server.idle_seconds() > idle_seconds:
                home.address.unlink(missing_ok=True)
            server.cpu_load.sample()
            server.cancel_an_abandoned_reply()
            time.sleep(0.2)


class _Server(ThreadingTCPServer):  # an HTTPServer looks up this machine's name, which can take half a minute offline
    daemon_threads = True
    allow_reuse_address = not hasattr(socket, "SO_EXCLUSIVEADDRUSE")  # on Windows it would share a port in use
    request_queue_size = 128

    def __init__(self, home: Home, engine: Engine) -> None:
        self.model = home.model
        self.engine = engine
        self.identity = uuid.uuid4().hex
        self.template = Template(home.model, home.template.read_text(encoding="utf-8"))
        self.engine_lock = threading.Lock()
        self.cpu_load = CpuLoad(engine.process.pid)
        self.used_at = time.monotonic()
        self.sockets_in_use: tuple[socket.socket, socket.socket] | None = None  # to the client, and to the engine
        super().__init__((LOOPBACK, home.model.usual_port), _Handler)

    def server_bind(self) -> None:
        try:
            super().server_bind()
        except OSError:
            self.server_address = (LOOPBACK, 0)
            super().server_bind()

    def cancel_an_abandoned_reply(self) -> None:
        """Interrupting a cell closes its connection. Closing ours in turn makes the engine stop."""
        sockets = self.sockets_in_use
        if sockets and _is_closed(sockets[0]):
            with suppress(OSError):
                sockets[1].shutdown(socket.SHUT_RDWR)

    def idle_seconds(self) -> float:
        return 0 if self.engine_lock.locked() else time.monotonic() - self.used_at


class _Handler(BaseHTTPRequestHandler):
    server: _Server

    def do_GET(self) -> None:
        self.server.used_at = time.monotonic()
        if self.path == "/identity" and self.server.engine.process.poll() is None:
            self._send(200, "text/plain", self.server.identity.encode())
        elif self.path == "/v1/models":
            self._send_json(200, {"object": "list", "data": [{"id": self.server.model.id, "object": "model"}]})
        else:
            self._send_json(404, error_body(Refusal("The local model's server has nothing at this address.")))

    def do_POST(self) -> None:
        self.server.used_at = time.monotonic()
        self._is_streaming = False
        with suppress(ConnectionError):  # the client has left
            try:
                self._answer(self._request())
            except Refusal as refusal:
                if self._is_streaming:
                    self.wfile.write(as_event(error_body(refusal)).encode())
                else:
                    self._send_json(refusal.status, error_body(refusal))

    def _request(self) -> Any:
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        if "origin" in self.headers:  # only a browser sends it, and any site can make a browser post to loopback
            raise Refusal("The local model's server does not answer web pages.", status=403)
        return parse_json(body)

    def _answer(self, request: Any) -> None:
        answer = Answer(self.path.partition("?")[0], request, self.server.template, self._generate)
        if not request.get("stream"):
            self._send_json(200, answer.whole())
            return
        events = answer.events()
        with closing(events):
            first = next(events)  # until this comes, a refusal can still have its status
            self.send_response(200)
            self.send_header("content-type", "text/event-stream")
            self.end_headers()
            self._is_streaming = True
            for event in chain([first], events):
                self.wfile.write(event.encode())

    def _generate(self, prompt: str, options: Json, shape: Any) -> Iterator[Json]:
        has_begun = False
        threads = {"num_thread": 1} if self.server.cpu_load.is_busy else {}
        with self.server.engine_lock:
            if _is_closed(self.connection):
                raise ConnectionAbortedError
            try:
                with closing(self.server.engine.connection()) as connection:
                    self.server.sockets_in_use = (self.connection, connection.sock)
                    for piece in generate(connection, self.server.model, prompt, options | threads, shape):
                        has_begun = True
                        yield piece
                if _is_closed(self.connection):
                    raise ConnectionAbortedError
            except (OSError, http.client.HTTPException) as error:
                if not _is_closed(self.connection):
                    raise Refusal(
                        f"The local model's engine, Ollama, stopped during the reply: {error}", status=503
                    ) from None
                if not has_begun:  # Ollama would read a long prompt to its end, for nobody
                    self.server.engine.unload()
                raise ConnectionAbortedError from None
            finally:
                self.server.used_at = time.monotonic()

    def _send_json(self, status: int, body: Json) -> None:
        self._send(status, "application/json", json.dumps(body).encode())

    def _send(self, status: int, kind: str, body: bytes) -> None:
        self.send_response(status)
        self.send_header("content-type", kind)
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_request(self, *_: object) -> None:
        """The log is for what went wrong."""


def _is_closed(connection: socket.socket) -> bool:
    try:
        return bool(select.select([connection], [], [], 0)[0]) and not connection.recv(1, socket.MSG_PEEK)
    except (OSError, ValueError):
        return True
