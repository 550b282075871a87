"""Code under check never waits. A pause for a rate limit is no fault, and nobody is there to type."""

import asyncio
import builtins
import selectors
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from .step_limit import Stop

_sleep = time.sleep
_is_under_check = ContextVar("is_under_check", default=False)  # so that other threads sleep as long as they ask to


def _skipped_sleep(seconds: float) -> None:
    _sleep(0 if _is_under_check.get() else seconds)


def _refused_input(*_: object) -> str:
    raise Stop("Your code calls `input()`, and nobody can type during a check. Use your function's parameters.")


@contextmanager
def no_waiting(notebook: dict[str, Any]) -> Iterator[None]:
    """`notebook` holds the answer's global names, where `from time import sleep` leaves a copy."""
    swaps = [(vars(time), "sleep", _skipped_sleep), (vars(builtins), "input", _refused_input)]
    swaps += [(notebook, name, _skipped_sleep) for name, value in notebook.items() if value is _sleep]
    originals, token = [(names, name, names[name]) for names, name, _ in swaps], _is_under_check.set(True)
    try:
        for names, name, replacement in swaps:
            names[name] = replacement
        yield
    finally:
        for names, name, original in originals:
            names[name] = original
        _is_under_check.reset(token)


class _SkippingSelector(selectors.SelectSelector):
    def __init__(self) -> None:
        super().__init__()
        self.now, self._earlier_threads = 0.0, set(threading.enumerate())

    def select(self, timeout: float | None = None) -> Any:
        if timeout is not None:
            self.now += timeout
        elif self._earlier_threads.issuperset(threading.enumerate()):
            raise Stop("Your code is still waiting for something that never comes, so the check stopped it.")
        return super().select(None if timeout is None else 0)


class NoWaitingLoop(asyncio.SelectorEventLoop):
    """An event loop whose clock jumps to the next timer, and which notices when nothing is left to wake it."""

    def __init__(self) -> None:
        self._clock = _SkippingSelector()
        super().__init__(self._clock)
        self.set_exception_handler(lambda *_: None)

    def time(self) -> float:
        return self._clock.now
