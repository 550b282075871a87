"""Stop the learner's code after a number of steps. It needs no thread and no clock."""

import os
import sys
import threading
from collections.abc import Callable
from types import FrameType
from typing import Any

from ..transport.backend import LiveRequestBlocked

MOST_STEPS = 20_000  # ten times what any solution takes. More would be slow for a loop that copies a growing list
_STEPS_FOR_A_LIBRARY_CALL = 0.01  # so that a loop around one slow line, such as a request that fails, ends soon too
_DEEPEST = 200  # at Python's own limit on recursion, there would be no room left to trace
_LONGEST_LIST = 1_000_000  # a list that doubles would fill the memory in a few steps


class Stop(BaseException):
    """Ends the learner's code. `except Exception` does not catch it. It may carry the words for the learner."""


class StepLimit:
    """A step is one line of the notebook, or of a module beside it. Library code is never interrupted."""

    def __init__(self, notebook: dict[str, Any], arguments: tuple[Any, ...]) -> None:
        self.is_reached = False
        self._is_over = False
        self.blocked_request: LiveRequestBlocked | None = None  # even if the answer caught it, or a thread did
        self._steps_left: float = MOST_STEPS
        self._depth = 0
        self._position = 0
        self._lists = [argument for argument in arguments if isinstance(argument, list)]
        self._is_learners = {id(notebook): True}
        self._run_since_the_end: set[object] = set()

    def __enter__(self) -> None:
        self._earlier = sys.gettrace(), threading.gettrace()
        threading.settrace(self._on_call)
        sys.settrace(self._on_call)

    def __exit__(self, *_: object) -> None:
        sys.settrace(self._earlier[0])
        threading.settrace(self._earlier[1])
        self._is_over = True  # for a thread that the answer started, and that lives on

    def _on_call(self, frame: FrameType, _event: str, _argument: Any) -> Any:
        names = frame.f_globals
        is_learners = self._is_learners.get(id(names))
        if is_learners is None:
            is_beside = os.path.dirname(names.get("__file__") or "") == os.getcwd()
            is_learners = self._is_learners[id(names)] = is_beside or names.get("__name__") == "__main__"
        self._steps_left -= _STEPS_FOR_A_LIBRARY_CALL
        if self._is_over or not is_learners:
            return None
        self._depth += 1
        frame.f_trace_opcodes = sys.version_info < (3, 12)  # there, `while True: pass` gives no event for its line
        return self._on_event

    def _on_event(self, frame: FrameType, event: str, argument: Any) -> None:
        if event == "opcode":
            if frame.f_lasti == self._position:
                event = "same line"
            self._position = frame.f_lasti
        if event == "return":
            self._depth -= 1
        elif event == "exception" and argument[0] is Stop:
            self._steps_left = 0  # a bare `except:` must not carry the loop past the limit on requests
        elif event == "exception" and argument[0] is LiveRequestBlocked:
            self._steps_left = 0
            self.blocked_request = argument[1]
        elif event.endswith("line"):
            self._count(frame, event)

    def _count(self, frame: FrameType, event: str) -> None:
        if self._depth > _DEEPEST or sum(map(len, self._lists)) > _LONGEST_LIST:
            self._steps_left = 0
        self._steps_left -= 1
        # Past the limit no line may run twice. That ends every loop, whatever it catches, and lets clean-up run.
        if self._steps_left < 0:
            place = frame.f_code, frame.f_lasti, event
            if place in self._run_since_the_end:
                self.is_reached = True
                frame.f_trace = _WhenDropped(lambda: self._trace_again(frame))  # type: ignore[assignment]
                raise Stop
            self._run_since_the_end.add(place)

    def _trace_again(self, frame: FrameType) -> None:
        sys.settrace(self._on_call)
        frame.f_trace = self._on_event


class _WhenDropped:
    """Python drops a trace function that raises. This stands in its place, so that tracing can start again at once."""

    def __init__(self, action: Callable[[], None]) -> None:
        self._action = action

    def __del__(self) -> None:
        self._action()
