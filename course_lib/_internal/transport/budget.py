"""The request budget, which makes `while True` safe to teach."""

from weakref import WeakSet

from ..history.logs import diagnose
from ..history.messages import calls_of
from ..history.wire import history_of
from ..json_data import Json, dig, parse_json
from ..notebook import PlainError, kernel_shell
from ..wording import counted

_HOW_TO_LIFT = "pass a higher `max_requests` where you make the client, or `max_requests=None` for no limit."


class RunawayLoop(PlainError):
    """The budget is spent. This is no `Exception`, so `except Exception: continue` cannot swallow it."""


class Budget:
    def __init__(self, limit: int | None) -> None:
        if limit is not None and (not isinstance(limit, int) or limit < 1):
            raise ValueError(f"max_requests must be a whole number from 1 up, or None for no limit, not {limit!r}.")
        self._limit = limit
        self._last_request = b""
        self._has_answer = False
        self.restart()
        _BUDGETS.add(self)
        # pre_execute fires for a button click as well as for a cell. IPython ignores a second registration.
        if shell := kernel_shell():
            shell.events.register("pre_execute", _restart_all)

    def restart(self) -> None:
        self._spent = self._answers = 0

    def restart_after_an_answer(self) -> None:
        """A new `watch` block may be a new task, or only the next round of a runaway loop."""
        if self._has_answer:
            self.restart()

    def spend(self, request: bytes) -> None:
        if self._limit is not None and self._spent >= self._limit:
            raise RunawayLoop(f"Stopped after {counted(self._spent, 'request')}. {self._likely_cause(request)}")
        self._spent += 1
        self._last_request = request
        self._has_answer = False

    def note(self, reply: Json | None) -> None:
        if reply is None or calls_of(reply):
            return
        # A loop that sends the model's answer straight back has missed its exit, however often it is answered.
        self._has_answer = dig(history_of(parse_json(self._last_request))[-1:], 0, "role") != "assistant"
        self._answers += self._has_answer

    def _likely_cause(self, request: bytes) -> str:
        history = history_of(parse_json(request))
        if findings := diagnose(history):
            return f"Look at `messages[{findings[0].index}]`. {findings[0].problem} {findings[0].fix}"
        if history == history_of(parse_json(self._last_request)) and not self._has_answer:
            return (
                f"Your loop keeps sending the same {counted(len(history), 'message')}, so the history is not "
                "growing. Append the model's reply and each result to the list that you send."
            )
        if self._answers > 1:
            return (
                f"They look healthy: {self._answers} conversations reached an answer, and the budget counts them "
                f"together. If you meant to ask that often, {_HOW_TO_LIFT}"
            )
        return (
            "The history looks healthy. Check that the loop ends on a reply with no tool calls. "
            f"If the task needs more requests, {_HOW_TO_LIFT}"
        )


_BUDGETS: WeakSet[Budget] = WeakSet()


def _restart_all() -> None:
    for budget in list(_BUDGETS):
        budget.restart()
