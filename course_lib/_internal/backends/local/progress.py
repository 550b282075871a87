"""Say how the preparation is going: on the standard output, or to a widget that listens."""

import sys
import time
from collections.abc import Callable
from contextvars import ContextVar

from ...notebook import kernel_shell

# Gets (text, whether the next text takes its place).
listener: ContextVar[Callable[[str, bool], None] | None] = ContextVar("listener", default=None)


def say(text: str, is_transient: bool = False) -> None:
    if listen := listener.get():
        listen(text, is_transient)
    else:
        print(text, end="\r" if is_transient and _can_redraw() else "\n", flush=True)


class Progress:
    def __init__(self, task: str, total: int) -> None:
        self._task, self._total = task, total
        self._shown_at = time.monotonic()
        self.finished = 0  # bytes, in the files before this one

    def reach(self, position: int) -> None:
        done = self.finished + position
        if done >= self._total or time.monotonic() - self._shown_at > (0.5 if _can_redraw() else 10):
            self._shown_at = time.monotonic()
            say(f"  {self._task}: {done * 100 // self._total}% of {megabytes(self._total)}", done < self._total)


def megabytes(size: int) -> str:
    return f"{size / 1e6:,.0f} MB"


def _can_redraw() -> bool:
    return bool(kernel_shell()) or sys.stdout.isatty()
