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
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass, field
from itertools import dropwhile, takewhile
from pathlib import Path
from typing import Any, Literal, NamedTuple
from weakref import WeakSet

from ..files import replace_file
from ..history.messages import Call, calls_of, text_of
from ..history.reading import plain_history
from ..json_data import Json, dig, parse_json, to_json
from ..keys import without_keys
from ..transport.interception import around_request

Respond = Callable[..., Any]
Receipt = Callable[[], object]

NO_RESULT = "Error: the turn ended before this call got a result. The tool may have run, so check before you repeat it."
_SECONDS_TO_END = 5
_MOST_QUESTIONS = 100


class Stopped(BaseException):
    """The user pressed Stop. This is no `Exception`, so a loop does not send it to the model as a tool's error."""


class Line(NamedTuple):
    """One entry of the transcript, which stays whole when the learner's code trims the history."""

    kind: Literal["user", "agent", "printed", "approved", "refused", "error", "note", "receipt"]
    text: str
    code: str = ""  # the learner's line that raised


@dataclass(eq=False)
class Approval:
    """One question. Its buttons hold this object, so that a late click cannot answer the next question."""

    name: str
    arguments: str
    history: str  # its repr, when the question was asked
    is_approved: bool | None = None
    is_answered: threading.Event = field(default_factory=threading.Event)

    def answer(self, is_approved: bool | None) -> None:
        if not self.is_answered.is_set():
            self.is_approved = is_approved
            self.is_answered.set()


class ChatState:
    def __init__(
        self, respond: Respond, messages: list[Any], file: str | Path | None = None, receipt: Receipt | None = None
    ) -> None:
        _check_arguments(respond, messages)
        self.messages = messages
        self.stopped_at: int | None = None  # the length of the history when Stop was pressed
        self.is_busy = False
        self.is_replaced = False
        self._respond = _newest(respond)
        self._receipt = receipt
        self._file = Path(file).resolve() if file else None
        self._approvals: list[Approval] = []  # of the turn that is running
        self._asking = threading.Lock()
        for other in list(_CHATS):
            if other.messages is messages or (self._file and other._file == self._file):
                other._hand_over()
        if self._file and self._file.exists():
            messages[:] = _resumed(messages, self._file)
        self._save()
        self.lines = list(filter(None, map(_line_of, plain_history(messages))))
        self._add_receipt()
        _CHATS.add(self)

    @property
    def approval(self) -> Approval | None:
        """The question that waits for a click."""
        return next((approval for approval in self._approvals if not approval.is_answered.is_set()), None)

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
        self.stopped_at = None
        self.is_busy = True
        self._turn = threading.Thread(target=contextvars.copy_context().run, args=[self._take_turn], daemon=True)
        self._turn.start()
        return True

    def stop(self) -> None:
        """End the turn at its next request. A tool that is running finishes, so that its result is kept."""
        self.stopped_at = len(self.messages)
        if approval := self.approval:
            approval.answer(None)

    def _hand_over(self) -> None:
        """Running the cell again hides its buttons, and would leave a turn waiting for them for ever."""
        self.stop()
        if self.is_busy:
            self._turn.join(_SECONDS_TO_END)
        if self.is_busy:
            raise RuntimeError("The last turn of this chat is still running. Wait for it, or restart the kernel.")
        self.is_replaced = True

    def _take_turn(self) -> None:
        respond = self._respond()
        around_request.set(self._request)
        try:
            with (
                redirect_stdout(_TurnOutput(sys.stdout, self.lines)),
                redirect_stderr(_TurnOutput(sys.stderr, self.lines)),
            ):
                returned = respond(self.messages, self._approve) if _takes(respond, 2) else respond(self.messages)
                if inspect.iscoroutine(returned):
                    returned = asyncio.run(returned)
            self.lines += _answer(returned, self.messages)
        except BaseException as error:  # a spent budget is no Exception
            self.lines.append(Line("note", "Stopped.") if isinstance(error, Stopped) else _failure(error, respond))
            self.messages += _missing_results(self.messages, self._approvals)
        self._approvals = []
        self._add_receipt()
        try:
            self._save()
        except OSError as error:
            self.lines.append(Line("error", f"The chat could not be saved: {error}"))
        self.is_busy = False

    def _add_receipt(self) -> None:
        if self._receipt is None:
            return
        try:
            self.lines.append(Line("receipt", str(self._receipt())))
        except Exception as error:
            self.lines.append(_failure(error, self._receipt))

    @contextmanager
    def _request(self) -> Iterator[None]:
        if self.stopped_at is None:
            self._save()
            yield
        if self.stopped_at is not None:  # before the request, or while it was out
            raise Stopped

    def _approve(self, name: str, arguments: Any) -> bool:
        if isinstance(arguments, str):
            arguments = parse_json(arguments) or arguments
        text = to_json(arguments)
        with self._asking:  # tools that run side by side ask one at a time
            self._save()
            approval = Approval(str(name), text, repr(self.messages))
            self._approvals.append(approval)
            if self.stopped_at is not None:
                # A loop may hold this round's results in a list of its own, and an exception would lose them.
                # So each question is refused until the history has grown.
                approval.answer(None)
                if self.stopped_at != len(self.messages) or len(self._approvals) > _MOST_QUESTIONS:
                    raise Stopped
            approval.is_answered.wait()
            if approval.is_approved is not None:
                self.lines.append(Line("approved" if approval.is_approved else "refused", f"{name} with {text}"))
            self._save()
            return bool(approval.is_approved)

    def _save(self) -> None:
        """What is saved is a history that can go on, even if the kernel ends in the middle of a round."""
        if self._file:
            history = plain_history(self.messages) + _missing_results(self.messages, self._approvals)
            self._file.parent.mkdir(parents=True, exist_ok=True)
            replace_file(self._file, without_keys(json.dumps(history, indent=1, default=str)).encode())


_CHATS: WeakSet[ChatState] = WeakSet()


class _TurnOutput:
    """Stands in for stdout or stderr. What a turn prints or logs belongs to no cell, so it goes into the transcript."""

    def __init__(self, stream: Any, lines: list[Line]) -> None:
        self.stream = stream
        self._turn = threading.current_thread()
        self._lines = lines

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
    if not (callable(respond) and (_takes(respond, 1) or _takes(respond, 2))):
        raise TypeError("chat needs a function of (messages) or (messages, approve). Pass its name without brackets.")
    if not isinstance(messages, list):
        raise TypeError(f"chat needs a list to keep the history in, and got a {type(messages).__name__}.")


def _newest(respond: Respond) -> Callable[[], Respond]:
    """A learner mends a function by running its cell again, and expects the next turn to use the mended one."""
    names = getattr(respond, "__globals__", {})
    name = getattr(respond, "__name__", "")
    if names.get(name) is respond:
        return lambda: names.get(name, respond)
    return lambda: respond


def _resumed(messages: list[Any], file: Path) -> list[Any]:
    """The file's conversation, under the instructions that the code gives now."""
    saved = parse_json(file.read_bytes())
    if not (isinstance(saved, list) and all(isinstance(message, dict) for message in saved)):
        raise ValueError(f"{file.name} does not hold a JSON list of messages. It was left alone: use another name.")
    instructions = list(takewhile(_is_instruction, messages))
    count = len(instructions)  # any further one, such as a summary of earlier turns, is part of the conversation
    saved = [*instructions, *dropwhile(_is_instruction, saved[:count]), *saved[count:]]
    return saved + _missing_results(saved, [])


def _is_instruction(message: Any) -> bool:
    return dig(message, "role") in ("system", "developer")


def _takes(function: Respond, arguments: int) -> bool:
    try:
        inspect.signature(function).bind(*range(arguments))
    except TypeError:
        return False
    return True


def _line_of(message: Any) -> Line | None:
    role = dig(message, "role")
    text = text_of(message)
    if role == "user":
        return Line("user", text)
    return Line("agent", text) if role == "assistant" and text and not calls_of(message) else None


def _answer(returned: Any, messages: list[Any]) -> list[Line]:
    last = _line_of(dig(plain_history(messages[-1:]), 0))
    appended = [last] if last and last.kind == "agent" else []
    if not (isinstance(returned, str) and returned):
        return appended or [Line("note", "Your function returned no text, and `messages` does not end on an answer.")]
    lines = [Line("agent", returned)]
    if not appended:
        lines.append(Line("note", "This answer is not in `messages`, so the model will not know that it was given."))
    return lines


def _failure(error: BaseException, respond: Respond) -> Line:
    modules = ("__main__", getattr(respond, "__module__", None))
    own_lines = [
        linecache.getline(frame.f_code.co_filename, number).strip()
        for frame, number in traceback.walk_tb(error.__traceback__)
        if frame.f_globals.get("__name__") in modules
    ]
    return Line("error", f"{type(error).__name__}: {error}", own_lines[-1] if own_lines else "")


def _missing_results(messages: list[Any], approvals: list[Approval]) -> list[Json]:
    """A server refuses a history with an open call. Taking the round back would hide the tools that did run."""
    newest_first = plain_history(reversed(messages))
    answered = []
    while dig(newest_first, 0, "role") == "tool":
        answered.append(newest_first.pop(0).get("tool_call_id"))
    calls = [call for call in calls_of(dig(newest_first, 0)) if call.id not in answered]
    missing: list[Json] = []
    # A loop that appends a whole round at once has left no trace of the calls that were approved in this one.
    lost = [each for each in approvals if each.is_approved and each.history == repr(messages)]
    if lost and not calls:
        calls = [Call(f"ok{len(messages):04}{at:03}", each.name, each.arguments) for at, each in enumerate(lost)]
        missing.append({"role": "assistant", "tool_calls": [call.as_json() for call in calls]})
    return missing + [{"role": "tool", "tool_call_id": call.id, "content": NO_RESULT} for call in calls]
