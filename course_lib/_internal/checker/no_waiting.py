"""Code under check never waits. A pause for a rate limit is no fault, and nobody is there to type."""

import asyncio
import builtins
import datetime
import selectors
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from types import SimpleNamespace
from typing import Any

from .step_limit import Stop

_CLOCKS = ("time", "monotonic", "perf_counter", "process_time")


class _FastTime:
    """Time as the answer sees it. Threads that were there before it keep the real time.

    It moves only when a clock is read, by more each time: a hundred readings take a second, and a thousand take a
    quarter of an hour. So a loop that polls a clock soon ends, and a time limit is not reached on a slow machine.
    """

    def __init__(self) -> None:
        self.is_over = False
        self._readings = 0
        self._bystanders = {thread.ident for thread in threading.enumerate()} - {threading.get_ident()}

    def _is_real(self) -> bool:
        return self.is_over or threading.get_ident() in self._bystanders

    def sleep(self, real: Callable[[float], None], seconds: float) -> None:
        real(seconds if self._is_real() else 0)

    def read(self, clock: Callable[[], float], start: float, microsecond: float) -> float:
        if self._is_real():
            return clock()
        self._readings += 1
        return start + self._readings**3 * microsecond


class _AnyDatetime(type):
    def __instancecheck__(cls, value: object) -> bool:
        return isinstance(value, datetime.datetime)


class _FastDatetime(datetime.datetime, metaclass=_AnyDatetime):
    """The real class reads the system's clock directly, and cannot be changed."""

    @classmethod
    def now(cls, tz: Any = None) -> Any:
        return datetime.datetime.fromtimestamp(time.time(), tz)


def _refused_input(*_: object) -> str:
    raise Stop("Your code calls `input()`, and nobody can type during a check. Use your function's parameters.")


@contextmanager
def no_waiting(notebook: dict[str, Any]) -> Iterator[None]:
    """`notebook` holds the answer's global names, where `from time import sleep` leaves a copy."""
    fast = _FastTime()
    stand_ins: dict[int, Any] = {
        id(input): _refused_input,
        id(time.sleep): partial(fast.sleep, time.sleep),
        id(datetime.datetime): _FastDatetime,
        id(datetime): SimpleNamespace(**vars(datetime) | {"datetime": _FastDatetime}),
    }
    for name in _CLOCKS:
        for clock, microsecond in (getattr(time, name), 1e-6), (getattr(time, f"{name}_ns"), 1000):
            stand_ins[id(clock)] = partial(fast.read, clock, clock(), microsecond)
    originals = [
        (names, name, value)
        for names in (vars(time), vars(builtins), notebook)
        for name, value in names.items()
        if id(value) in stand_ins
    ]
    try:
        for names, name, value in originals:
            names[name] = stand_ins[id(value)]
        yield
    finally:
        fast.is_over = True
        for names, name, value in originals:
            names[name] = value


class _SkippingSelector(selectors.SelectSelector):
    def __init__(self) -> None:
        super().__init__()
        self.now = 0.0
        self.jobs: list[asyncio.Future[Any]] = []
        self._earlier_threads = set(threading.enumerate())

    def select(self, timeout: float | None = None) -> Any:
        if timeout is None and self._earlier_threads.issuperset(threading.enumerate()):
            raise Stop("Your code is still waiting for something that never comes, so the check stopped it.")
        # Work in a thread takes real time. A jump would end any time limit on it at once.
        is_working = not all(job.done() for job in self.jobs)
        events = super().select(timeout if is_working or timeout is None else 0)
        if timeout and not events:
            self.now += timeout
        return events


class NoWaitingLoop(asyncio.SelectorEventLoop):
    """An event loop whose clock jumps to the next timer, and which notices when nothing is left to wake it."""

    def __init__(self) -> None:
        self._clock = _SkippingSelector()
        super().__init__(self._clock)
        self.set_exception_handler(lambda *_: None)

    def time(self) -> float:
        return self._clock.now

    def run_in_executor(self, *arguments: Any) -> Any:  # type: ignore[override]
        job = super().run_in_executor(*arguments)
        self._clock.jobs.append(job)
        return job

    def shutdown_default_executor(self, *_: object) -> Any:
        """Python 3.12 added a time limit here, which the clock would jump to."""
        return super().shutdown_default_executor()
