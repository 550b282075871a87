"""A chat with a learner's agent, without its buttons.

Each turn runs in a thread, because a kernel hears a click only while no cell or handler is running.
"""

import asyncio
import contextvars
import inspect
import json
import linecache
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from itertools import takewhile
from pathlib import Path
from typing import Any, Literal, NamedTuple
from weakref import WeakSet

from ..files import replace_file
from ..history.messages import Call, calls_of, text_of
from ..history.reading import plain_history
from ..json_data import Json, dig, parse_json, to_json
from ..keys import without_keys
from ..transport.interception import around_request
from ..wording import counted

Respond = Callable[..., Any]

NO_RESULT = "Error: the turn ended before this call got a result. The tool may have run, so check before you repeat it."
_SECONDS_TO_END = 5
_MOST_QUESTIONS_AFTER_STOP = 50


class Stopped(BaseException):
    """The user pressed Stop. This is no `Exception`, so a loop does not send it to the model as a tool's error."""


class Line(NamedTuple):
    """One entry of the transcript, which stays whole when the learner's code trims the history."""

    kind: Literal["user", "agent", "printed", "approved", "refused", "error", "note"]
    text: str
    code: str = ""  # the learner's line that raised


@dataclass(eq=False)
class Approval:
    """One question. Its buttons hold this object, so that a late click cannot answer the next question."""

    name: str
    arguments: str
    history_length: int
    is_approved: bool | None = None
    is_answered: threading.Event = field(default_factory=threading.Event)

    def answer(self, is_approved: bool | None) -> None:
        if not self.is_answered.is_set():
            self.is_approved = is_approved
            self.is_answered.set()


@dataclass
class _Turn:
    approvals: list[Approval] = field(default_factory=list)
    stopped_at: int | None = None  # the length of the history when Stop was pressed
    sent_length: int = 0  # and when the last request went out
    is_only_waiting: bool = False  # for a reply, with every result in the history
    has_ended: threading.Event = field(default_factory=threading.Event)


class ChatState:
    def __init__(self, respond: Respond, messages: list[Any], file: str | Path | None = None) -> None:
        _check_arguments(respond, messages)
        self._newest, self.messages, self._file = _newest(respond), messages, Path(file).resolve() if file else None
        self._turn: _Turn | None = None
        self._ending, self._asking = threading.RLock(), threading.Lock()
        self.is_replaced = False
        for other in list(_CHATS):
            if other.messages is messages or (self._file and other._file == self._file):
                other._hand_over()
        if self._file and self._file.exists():
            saved = parse_json(self._file.read_bytes())
            if not (isinstance(saved, list) and all(isinstance(message, dict) for message in saved)):
                raise ValueError(f"{file} does not hold a JSON list of messages. It was left alone: use another name.")
            messages[:] = saved + _missing_results(saved, [])
        self._save([])
        self.lines = [line for message in plain_history(messages) if (line := _line_of(message))]
        _CHATS.add(self)

    @property
    def is_busy(self) -> bool:
        return self._turn is not None

    @property
    def is_stopping(self) -> bool:
        return (turn := self._turn) is not None and turn.stopped_at is not None

    @property
    def approval(self) -> Approval | None:
        """The question that waits for a click."""
        approvals = turn.approvals if (turn := self._turn) else []
        return next((approval for approval in approvals if not approval.is_answered.is_set()), None)

    @property
    def can_retry(self) -> bool:
        """Whether the history ends on something that the agent has yet to answer."""
        return not self.is_busy and dig(plain_history(self.messages[-1:]), 0, "role") in ("user", "tool")

    def send(self, text: str) -> bool:
        """Start a turn, and say whether one started."""
        if self.is_busy or not text.strip():
            return False
        self.messages.append({"role": "user", "content": text.strip()})
        self.lines.append(Line("user", text.strip()))
        return self.retry()

    def retry(self) -> bool:
        if not self.can_retry:
            return False
        self._turn = turn = _Turn()
        thread = threading.Thread(target=contextvars.copy_context().run, args=[self._take, turn], daemon=True)
        self._printer = sys.stdout = _Printer(sys.stdout, thread, self.lines)
        thread.start()
        return True

    def stop(self) -> None:
        """A tool that is running is left to finish, so that its result reaches the history."""
        with self._ending:
            if (turn := self._turn) and turn.stopped_at is None:
                turn.stopped_at = len(self.messages)
                for approval in turn.approvals:
                    approval.answer(None)
                if turn.is_only_waiting:
                    self._end(turn, [Line("note", "Stopped.")], is_cut_short=True)

    def _hand_over(self) -> None:
        """Running the cell again hides its buttons, and would leave a turn waiting for them for ever."""
        self.stop()
        if (turn := self._turn) and not turn.has_ended.wait(_SECONDS_TO_END):
            raise RuntimeError("The last turn of this chat is still running. Wait for it, or restart the kernel.")
        self.is_replaced = True

    def _take(self, turn: _Turn) -> None:
        respond, approve = self._newest(), partial(self._approve, turn)
        around_request.set(partial(self._request, turn))
        try:
            self._save(turn.approvals)
            returned = respond(self.messages, approve) if _takes(respond, 2) else respond(self.messages)
            returned = asyncio.run(returned) if inspect.iscoroutine(returned) else returned
        except Stopped:
            self._end(turn, [Line("note", "Stopped.")], is_cut_short=True)
        except BaseException as error:  # a spent budget is no Exception
            self._end(turn, _failure(error, respond), is_cut_short=True)
        else:
            self._end(turn, _answer(returned, self.messages), is_cut_short=False)

    @contextmanager
    def _request(self, turn: _Turn) -> Iterator[None]:
        with self._ending:
            if turn.stopped_at is not None:
                raise Stopped
            self._save(turn.approvals)
            # A request from inside a tool finds the history as it was, or with a call that is still open.
            turn.is_only_waiting = turn.sent_length != len(self.messages) and not _missing_results(self.messages, [])
            turn.sent_length = len(self.messages)
        try:
            yield
        finally:
            with self._ending:
                turn.is_only_waiting = False
        if turn.stopped_at is not None:
            raise Stopped

    def _approve(self, turn: _Turn, name: str, arguments: Any) -> bool:
        text = to_json(parse_json(arguments) or arguments if isinstance(arguments, str) else arguments)
        with self._asking:  # tools that run side by side ask one at a time
            turn.approvals.append(approval := Approval(str(name), text, len(self.messages)))
            if turn.stopped_at is not None:
                # A loop may hold this round's results in a list of its own, and an exception would lose them.
                # So each question is refused until the history has grown.
                approval.answer(None)
                if turn.stopped_at != len(self.messages) or len(turn.approvals) > _MOST_QUESTIONS_AFTER_STOP:
                    raise Stopped
            self._save(turn.approvals)
            approval.is_answered.wait()
            if approval.is_approved is not None:
                self.lines.append(Line("approved" if approval.is_approved else "refused", f"{name} with {text}"))
            self._save(turn.approvals)
            return bool(approval.is_approved)

    def _save(self, approvals: list[Approval]) -> None:
        """What is saved is a history that can go on, even if the kernel ends in the middle of a round."""
        if self._file:
            history = plain_history(self.messages) + _missing_results(self.messages, approvals)
            replace_file(self._file, without_keys(json.dumps(history, indent=1, default=str)).encode())

    def _end(self, turn: _Turn, lines: list[Line], is_cut_short: bool) -> None:
        with self._ending:
            if self._turn is not turn:
                return
            if sys.stdout is self._printer:
                sys.stdout = self._printer.stream
            self.lines += lines
            if is_cut_short and (missing := _missing_results(self.messages, turn.approvals)):
                self.messages += missing
                calls = counted(sum(message["role"] == "tool" for message in missing), "call")
                self.lines.append(Line("note", f"{calls} had no result. The history now says so, and can go on."))
            try:
                self._save([])
            except OSError as error:
                self.lines.append(Line("error", f"The chat could not be saved: {error}"))
            self._turn = None
            turn.has_ended.set()


_CHATS: WeakSet[ChatState] = WeakSet()


class _Printer:
    """Stands in for stdout. What a turn prints belongs to no cell, so it goes into the transcript."""

    def __init__(self, stream: Any, turn: threading.Thread, lines: list[Line]) -> None:
        self.stream, self._turn, self._lines = stream, turn, lines

    def write(self, text: str) -> Any:
        if threading.current_thread() is not self._turn:
            return self.stream.write(text)
        if self._lines and self._lines[-1].kind == "printed":
            self._lines[-1] = Line("printed", self._lines[-1].text + text)
        else:
            self._lines.append(Line("printed", text))
        return len(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.stream, name)


def _check_arguments(respond: Any, messages: Any) -> None:
    if not callable(respond):
        raise TypeError(
            f"chat needs your function first, and got a {type(respond).__name__}. "
            "Pass its name without brackets: chat(respond, messages)"
        )
    if not isinstance(messages, list):
        raise TypeError(f"chat needs a list to keep the history in, and got a {type(messages).__name__}.")
    if not (_takes(respond, 1) or _takes(respond, 2)):
        raise TypeError(
            "chat calls your function with (messages) or (messages, approve), "
            f"and it takes ({', '.join(inspect.signature(respond).parameters)})."
        )


def _newest(respond: Respond) -> Callable[[], Respond]:
    """A learner mends a function by running its cell again, and expects the next turn to use the mended one."""
    names, name = getattr(respond, "__globals__", {}), getattr(respond, "__name__", "")
    return (lambda: names.get(name, respond)) if names.get(name) is respond else (lambda: respond)


def _takes(function: Respond, arguments: int) -> bool:
    try:
        inspect.signature(function).bind(*range(arguments))
    except TypeError:
        return False
    return True


def _line_of(message: Any) -> Line | None:
    role, text = dig(message, "role"), text_of(message)
    if role == "user":
        return Line("user", text)
    return Line("agent", text) if role == "assistant" and text and not calls_of(message) else None


def _answer(returned: Any, messages: list[Any]) -> list[Line]:
    last = _line_of(dig(plain_history(messages[-1:]), 0))
    appended = [last] if last and last.kind == "agent" else []
    if not (isinstance(returned, str) and returned):
        return appended or [Line("note", "Your function returned no text, and `messages` does not end on an answer.")]
    forgotten = Line("note", "This answer is not in `messages`, so the model will not know that it was given.")
    return [Line("agent", returned)] + ([] if appended else [forgotten])


def _failure(error: BaseException, respond: Respond) -> list[Line]:
    modules = ("__main__", getattr(respond, "__module__", None))
    own_lines = [
        linecache.getline(frame.f_code.co_filename, number).strip()
        for frame, number in traceback.walk_tb(error.__traceback__)
        if frame.f_globals.get("__name__") in modules
    ]
    return [Line("error", f"{type(error).__name__}: {error}", own_lines[-1] if own_lines else "")]


def _missing_results(messages: list[Any], approvals: list[Approval]) -> list[Json]:
    """A server refuses a history with an open call. Taking the round back would hide the tools that did run."""
    history = plain_history(messages)
    results = list(takewhile(lambda message: dig(message, "role") == "tool", reversed(history)))
    answered = [result.get("tool_call_id") for result in results]
    calls = calls_of(history[-len(results) - 1]) if len(history) > len(results) else []
    missing: list[Json] = []
    if not (calls := [call for call in calls if call.id not in answered]):
        # A loop that appends a whole round at once has left no trace of the calls that were approved in this one.
        lost = [each for each in approvals if each.is_approved and each.history_length == len(history)]
        calls = [Call(f"ok{len(history):04}{at:03}", each.name, each.arguments) for at, each in enumerate(lost)]
        missing = [{"role": "assistant", "tool_calls": [call.as_json() for call in calls]}] if calls else []
    return missing + [{"role": "tool", "tool_call_id": call.id, "content": NO_RESULT} for call in calls]
