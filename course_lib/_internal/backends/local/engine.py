"""Run an Ollama of our own, which turns text into more text. It has its own port, store and home folder."""

import http.client
import json
import os
import re
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import psutil

from ...json_data import Json
from .errors import LOW_MEMORY, MEANWHILE, EngineError, PromptTooLong
from .home import Home
from .model import CONTEXT_TOKENS, Model

LOOPBACK = "127.0.0.1"
SECONDS_TO_START = 120
NO_WINDOW: int = getattr(subprocess, "CREATE_NO_WINDOW", 0)  # only Windows has it


class Engine:
    def __init__(self, program: str, home: Home) -> None:
        self.port = free_port()
        self._program = program
        self._model = home.model
        self._environment = environment_for(program, home, self.port)
        with home.log.open("ab") as log:
            self.process = subprocess.Popen(
                [program, "serve"],
                env=self._environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                creationflags=NO_WINDOW,
            )

    def import_weights(self, weights: Path) -> None:
        """Copy a GGUF file into the store."""
        recipe = weights.with_name("Modelfile")
        recipe.write_text(f"FROM ./{weights.name}\n", encoding="utf-8")
        command = [self._program, "create", self._model.id, "--file", str(recipe)]
        done = subprocess.run(command, env=self._environment, capture_output=True, creationflags=NO_WINDOW)
        if done.returncode:
            said = done.stderr.decode(errors="replace").rpartition("Error:")[2].strip()
            raise EngineError(f"Ollama could not import the model: {said}")

    def connection(self) -> http.client.HTTPConnection:
        connection = http.client.HTTPConnection(LOOPBACK, self.port)
        connection.connect()
        return connection

    def unload(self) -> None:
        """Free the model as soon as no request needs it. The next request loads it again."""
        with closing(self.connection()) as connection:
            connection.request("POST", "/api/generate", json.dumps({"model": self._model.id, "keep_alive": 0}))
            connection.getresponse().read()


def generate(
    connection: http.client.HTTPConnection, model: Model, prompt: str, options: Json, shape: object = None
) -> Iterator[Json]:
    """Each piece of text that follows the prompt. The last has `done` and the counts of tokens, unless Ollama cut the
    reply off: it does so when the model writes one token about 30 times in a row.
    """
    request = {
        "model": model.id,
        "prompt": prompt,
        "raw": True,
        "format": shape,
        "options": options | {"num_ctx": CONTEXT_TOKENS},
        "keep_alive": -1,
        # Left to itself, Ollama makes room in a full context by dropping text, and does not say so.
        "truncate": False,
        "shift": False,
    }
    connection.request("POST", "/api/generate", json.dumps(request))
    response = connection.getresponse()
    for piece in map(json.loads, response):
        error = str(piece.get("error", "")).strip()
        if "repeat limit" in error:  # later versions report the cut-off, where 0.24 just ends the stream
            return
        if re.search("context (length|size)", error) and response.status == 400:  # the words vary by version
            raise PromptTooLong(error)
        if error:
            words = f"{error}. {LOW_MEMORY}" if "more system memory" in error else error
            raise EngineError(words, response.status if response.status >= 400 else 500)
        yield piece


@contextmanager
def running_engine(program: str, home: Home) -> Iterator[Engine]:
    """The caller holds the lock "running", so an engine that is still there has lost whoever started it."""
    kill_engines(home)
    drop_page_cache(home.store)
    engine = Engine(program, home)
    try:
        _wait_for(engine, home)
        yield engine
    finally:
        engine.process.kill()
        engine.process.wait()
        kill_engines(home)


def kill_engines(home: Home) -> None:
    """Kill each Ollama process on our own store. The runner, which holds the model, can outlive its parent."""
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if "ollama" in " ".join(process.cmdline()) and process.environ().get("OLLAMA_MODELS") == str(home.store):
                process.kill()


def drop_page_cache(folder: Path) -> None:
    """In a Linux container, Ollama counts cached files as used memory, and may then refuse to load the model."""
    if sys.platform == "linux":
        for path in filter(Path.is_file, folder.rglob("*")):
            with suppress(OSError), path.open("rb") as file:
                os.fsync(file.fileno())  # only pages that are on the disk can be dropped
                os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def environment_for(program: str, home: Home, port: int) -> dict[str, str]:
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("OLLAMA_")}
    return inherited | {
        "OLLAMA_HOST": f"{LOOPBACK}:{port}",
        "OLLAMA_MODELS": str(home.store),
        "OLLAMA_NO_CLOUD": "1",
        "OLLAMA_NUM_PARALLEL": "1",
        "HOME": str(home.folder),
        "USERPROFILE": str(home.folder),
        "PATH": os.pathsep.join([str(Path(program).parent), os.environ.get("PATH", "")]),
        "NO_PROXY": LOOPBACK,
    }


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind((LOOPBACK, 0))
        return int(probe.getsockname()[1])


def log_tail(home: Home) -> str:
    lines = home.log.read_text(encoding="utf-8", errors="replace").strip().splitlines() or ["nothing"]
    return f"Its log, {home.log}, ends with: {lines[-1][:400]}\n{MEANWHILE}"


def _wait_for(engine: Engine, home: Home) -> None:
    deadline = time.monotonic() + SECONDS_TO_START
    while engine.process.poll() is None and time.monotonic() < deadline:
        with suppress(ConnectionError), closing(engine.connection()):
            return
        time.sleep(0.05)
    raise EngineError(f"Ollama did not start. {log_tail(home)}")
