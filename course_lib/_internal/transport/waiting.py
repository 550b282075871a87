"""Name the server that we are waiting for, so that its silence does not look like a hung cell."""

import asyncio
import contextvars
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache

from ..notebook import kernel_shell

SECONDS_BEFORE_NOTICE = 5.0
_waits: list["Waiting"] = []
_changing = threading.Lock()


class Waiting:
    """A block that waits on a socket."""

    def __init__(self, server: str) -> None:
        self.server = server
        self.since = time.monotonic()
        self.loop = None
        self.context = contextvars.copy_context()  # a kernel finds in it the cell that an output belongs to
        self.remove_notice: Callable[[], None] | None = None
        with suppress(RuntimeError):
            self.loop = asyncio.get_running_loop()

    def __enter__(self) -> None:
        _start_polling()
        _waits.append(self)

    def __exit__(self, *_: object) -> None:
        with _changing:
            _waits.remove(self)
            if self.remove_notice:
                self.remove_notice()


@cache
def _start_polling() -> None:
    """One thread serves all requests, since a timer for each would slow a fast loop down."""
    threading.Thread(target=_poll, daemon=True).start()


def _poll() -> None:
    while True:
        time.sleep(0.25)
        with _changing, suppress(RuntimeError):  # an event loop may have closed
            for wait in _waits[:1]:
                if not wait.remove_notice and time.monotonic() - wait.since > SECONDS_BEFORE_NOTICE:
                    wait.remove_notice = wait.context.run(_show_notice, wait.server)
            # A kernel notices an interrupt during `await` only when its event loop next wakes.
            for loop in filter(None, [wait.loop for wait in _waits]):
                loop.call_soon_threadsafe(lambda: None)


def _show_notice(server: str) -> Callable[[], None]:
    if not kernel_shell():
        print(f"Still waiting for {server}. Press Ctrl+C to give up.", file=sys.stderr)
        return lambda: None
    from IPython.display import DisplayHandle

    notice = DisplayHandle()
    notice.display({"text/plain": f"Still waiting for {server}. Interrupt the kernel to give up."}, raw=True)
    return lambda: notice.update({"text/plain": ""}, raw=True)
