"""Find the server that all kernels share, start it, or ask it to leave."""

import http.client
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from .engine import LOOPBACK, NO_WINDOW, SECONDS_TO_START, kill_engines, log_tail
from .errors import LocalModelError
from .home import Home, read_json

_IMPORT_ROOT = Path(__file__).parents[4]


def running_url(home: Home) -> str:
    """The base URL of a server that is answering now. Asking counts as using it."""
    with FileLock(home.lock("starting")):
        return _answering_url(home) or _start(home)


@contextmanager
def server_stopped(home: Home) -> Iterator[None]:
    """No server runs until the block ends."""
    lock = FileLock(home.lock("running"))
    deadline = time.monotonic() + SECONDS_TO_START
    while not lock.is_locked:
        if time.monotonic() > deadline:
            raise LocalModelError(
                "The local model's server neither answers nor leaves. End its Python process, or restart the computer."
            )
        home.address.unlink(missing_ok=True)  # each time, since a server that is still starting writes it later
        with suppress(Timeout):
            lock.acquire(timeout=0.5)
    try:
        kill_engines(home)
        yield
    finally:
        lock.release()


def stop_server(home: Home) -> None:
    if home.folder.exists():
        with server_stopped(home):
            pass


def _answering_url(home: Home) -> str:
    address = read_json(home.address)
    if not address:
        return ""
    try:
        with closing(http.client.HTTPConnection(LOOPBACK, address["port"], timeout=20)) as connection:
            connection.request("GET", "/identity")
            is_ours = connection.getresponse().read(100) == address["identity"].encode()
    except (OSError, http.client.HTTPException):
        return ""
    return f"http://{LOOPBACK}:{address['port']}/v1" if is_ours else ""


def _start(home: Home) -> str:
    """Start the server through a launcher that is then killed, so that it is no descendant of this process.

    On Windows, a kernel that restarts ends all its descendants, whatever their process group.
    """
    launcher = "import subprocess, sys; sys.exit(subprocess.call(sys.argv[1:], stdin=0, stdout=1, stderr=2))"
    code = f"import sys; sys.path.insert(0, sys.argv[1]); from {__package__}.server import main; main(*sys.argv[2:])"
    python = [sys.executable, "-P", "-c"]
    with server_stopped(home):
        home.log.write_bytes(b"")
    with home.log.open("ab") as log:
        process = subprocess.Popen(
            [*python, launcher, *python, code, str(_IMPORT_ROOT), str(home.folder), home.model.name],
            cwd=home.folder.parent,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,  # this and the new process group keep a kernel's interrupt away from it
            creationflags=NO_WINDOW | getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
    try:
        deadline = time.monotonic() + SECONDS_TO_START
        while time.monotonic() < deadline and not process.poll():  # a server that finds another one exits with 0
            if url := _answering_url(home):
                return url
            time.sleep(0.05)
    finally:
        process.kill()
        process.wait()
    raise LocalModelError(f"The local model's server did not start. {log_tail(home)}")
