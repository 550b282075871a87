"""Say how the preparation is going: on the standard output, or to a widget that listens."""

import sys
import time
from collections.abc import Callable
from contextvars import ContextVar

from ...notebook import kernel_shell
from .model import Model

# Gets (text, whether the next text takes its place).
listener: ContextVar[Callable[[str, bool], None] | None] = ContextVar("listener", default=None)


def say(text: str, is_transient: bool = False) -> None:
    if listen := listener.get():
        listen(text, is_transient)
    else:
        print(text, end="\r" if is_transient and _can_redraw() else "\n", flush=True)


class Progress:
    def __init__(self, task: str, total: int) -> None:
        self._task = task
        self._total = total
        self._shown_at = time.monotonic()
        self.finished = 0  # bytes, in the files before this one

    def reach(self, position: int) -> None:
        done = self.finished + position
        if done >= self._total or time.monotonic() - self._shown_at > (0.5 if _can_redraw() else 10):
            self._shown_at = time.monotonic()
            say(f"  {self._task}: {done * 100 // self._total}% of {size_text(self._total)}", done < self._total)


def needs(model: Model) -> str:
    return (
        f"{size_text(model.download_size)} to download, {size_text(model.converted_size)} of disk to keep, "
        f"and {size_text(model.memory)} of memory"
    )


def size_text(size: float) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{size / 1e6:.0f} MB"


def _can_redraw() -> bool:
    return bool(kernel_shell()) or sys.stdout.isatty()
