"""Name the server that we are waiting for, so that its silence does not look like a hung cell."""

import asyncio
import contextvars
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from ..notebook import kernel_shell

SECONDS_BEFORE_NOTICE = 5.0
_waits: list["Waiting"] = []
_changing = threading.Lock()


class Waiting:
    """A block that waits on a socket. One thread serves them all: a timer for each would slow a fast loop down."""

    thread: threading.Thread | None = None

    def __init__(self, server: str) -> None:
        self.server, self.since = server, time.monotonic()
        self.context = contextvars.copy_context()  # a kernel finds in it the cell that an output belongs to
        self.remove_notice: Callable[[], None] | None = None
        self.loop = None
        with suppress(RuntimeError):
            self.loop = asyncio.get_running_loop()

    def __enter__(self) -> None:
        with _changing, suppress(RuntimeError):  # where no thread can start, there is no notice
            _waits.append(self)
            if not (Waiting.thread and Waiting.thread.is_alive()):
                Waiting.thread = threading.Thread(target=_poll, daemon=True)
                Waiting.thread.start()

    def __exit__(self, *_: object) -> None:
        with _changing:
            _waits.remove(self)
            if self.remove_notice:
                self.remove_notice()


def _poll() -> None:
    while True:
        time.sleep(0.25)
        with _changing:
            if not _waits:
                Waiting.thread = None
                return
            # A kernel notices an interrupt during `await` only when its event loop next wakes.
            for loop in {wait.loop for wait in _waits if wait.loop and not wait.loop.is_closed()}:
                loop.call_soon_threadsafe(lambda: None)
            oldest = _waits[0]
            if not oldest.remove_notice and time.monotonic() - oldest.since > SECONDS_BEFORE_NOTICE:
                oldest.remove_notice = oldest.context.run(_show_notice, oldest.server)


def _show_notice(server: str) -> Callable[[], None]:
    if not kernel_shell():
        print(f"Still waiting for {server}. Press Ctrl+C to give up.", file=sys.stderr)
        return lambda: None
    from IPython.display import DisplayHandle

    notice = DisplayHandle()
    notice.display({"text/plain": f"Still waiting for {server}. Interrupt the kernel to give up."}, raw=True)
    return lambda: notice.update({"text/plain": ""}, raw=True)
