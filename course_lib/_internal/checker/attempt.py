"""Call the learner's code so that an endless loop is stopped, and no request reaches a server.

This guards against mistakes. It is no sandbox: the code runs with all of the learner's rights.
"""

import asyncio
import contextvars
import inspect
import io
import linecache
import logging
import traceback
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import redirect_stdout
from dataclasses import dataclass, replace
from typing import Any

from ..notebook import needs_full_course
from ..wording import shorten
from .causes import usual_cause
from .compiled import globals_of
from .exercise import CheckError, Wrong
from .no_waiting import NoWaitingLoop, no_waiting
from .offline import offline
from .step_limit import StepLimit, Stop

_MOST_PRINTED = 10_000


@dataclass(frozen=True)
class Outcome:
    value: Any = None
    error: BaseException | None = None
    line: str = ""
    printed: str = ""
    timed_out: bool = False  # it used up its steps

    def result(self, history: Sequence[Any] = (), cause: str = "") -> Any:
        """The value that was returned. If there is none, raises `Wrong` to say why."""
        details: dict[str, Any] = {"code": self.line, "printed": self.printed}
        if self.timed_out or isinstance(self.error, Stop):
            text = "Your code was still running when the check stopped it. Look for a loop that nothing ends."
            raise Wrong(str(self.error or "") or text, history, never_ends=self.timed_out, **details)
        if isinstance(self.error, Wrong):
            raise self.error
        if self.error is not None:
            words = f"{type(self.error).__name__}: {shorten(str(self.error), 300)}".removesuffix(": ")
            if not cause or isinstance(self.error, NameError):  # a misspelt name has nothing to do with the situation
                cause = usual_cause(words)
            raise Wrong(f"Your code raised `{words}`. {cause}".strip(), history, **details)
        return self.value


def attempt(function: Callable[..., Any], /, *arguments: Any, is_async: bool = False, **keywords: Any) -> Outcome:
    """An async function gets a thread and an event loop of its own, since a notebook's is busy."""

    def call() -> Any:
        value = function(*arguments, **keywords)
        if not inspect.iscoroutine(value):
            if is_async:
                raise Wrong("Your function has to `await`, so write it with `async def`.")
            return value
        if not is_async:
            value.close()
            raise Wrong("Your function is `async`, so calling it runs nothing. Write it with a plain `def`.")
        with asyncio.Runner(loop_factory=NoWaitingLoop) as runner:
            return runner.run(value)

    guarded = _guarded(call, function, arguments)
    if not is_async:
        return next(guarded)
    try:
        future = ThreadPoolExecutor(1).submit(contextvars.copy_context().run, next, guarded)
    except RuntimeError:
        raise CheckError(needs_full_course("The check of an `async` function")) from None
    return future.result()


class _Printed(io.StringIO):
    def write(self, text: str) -> int:
        return super().write(text[:_MOST_PRINTED]) if self.tell() < _MOST_PRINTED else len(text)


# One for all attempts: Python crashes if sys.stdout is freed while another thread is printing to it.
_PRINTED = _Printed()


def _guarded(call: Callable[[], Any], function: Callable[..., Any], arguments: tuple[Any, ...]) -> Iterator[Outcome]:
    """A generator has its own "exception being handled", which a stop in the middle of an `except` can leave set."""
    notebook = globals_of(function)
    limit = StepLimit(notebook, arguments)
    _PRINTED.seek(0)
    _PRINTED.truncate()
    muted_level = logging.root.manager.disable
    logging.disable()  # the check's tools fail on purpose, and a right loop may log each failure
    try:
        with offline(), no_waiting(notebook), redirect_stdout(_PRINTED), limit:
            outcome = Outcome(call())
    except BaseException as error:
        if type(error) in (KeyboardInterrupt, CheckError):
            raise
        _free_forgotten_coroutines(error)
        outcome = Outcome(error=error, line=_learners_line(error, notebook))
    finally:
        logging.disable(muted_level)
    if limit.blocked_request:
        text = (
            "Your code tried to reach a server. Checks run offline, so nothing was sent. "
            "Use the `client` that was passed to your function, and not one of your own."
        )
        raise Wrong(text, code=_learners_line(limit.blocked_request, notebook), never_ends=True)
    yield replace(outcome, printed=_PRINTED.getvalue(), timed_out=limit.is_reached)


def _free_forgotten_coroutines(error: BaseException) -> None:
    """The feedback names a missing `await`. Python's own warning would come later, under some other cell."""
    with warnings.catch_warnings(action="ignore"):
        traceback.clear_frames(error.__traceback__)
        if isinstance(error, AttributeError):
            error.obj = None


def _learners_line(error: BaseException, notebook: dict[str, Any]) -> str:
    for frame, number in reversed(list(traceback.walk_tb(error.__traceback__))):
        if frame.f_globals is notebook:
            source = linecache.getline(frame.f_code.co_filename, number or 0).strip()
            return f"line {number}, in {frame.f_code.co_name}" + (f":\n    {source}" if source else "")
    return ""
