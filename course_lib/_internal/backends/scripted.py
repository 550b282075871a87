"""Replies that were written out in advance. The history says which one is due, unless they are given in order."""

import json
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from ..history.diagnosis import Refusal
from ..history.messages import calls_of
from ..history.wire import history_of
from ..json_data import Json, dig
from ..transport.backend import Backend
from ..wording import counted, shorten
from .endpoint import serve
from .reply import Reply

# A text, or calls as (name, arguments). Arguments in a string go out as they are, broken or not.
WrittenReply = str | Sequence[tuple[str, Mapping[str, Any] | str]]
# A request that fails: an HTTP status, alone or with the error's code.
WrittenFailure = int | tuple[int, str]


def scripted_backend(written: Sequence[WrittenReply | WrittenFailure], in_order: bool = False) -> Backend:
    if not isinstance(written, list | tuple):
        raise TypeError(f'scripted takes a list of replies, as in scripted(["Hello."]), not {shorten(repr(written))}.')
    model = _Script(written, in_order)
    return Backend("scripted replies: written out, not a model", "scripted", partial(serve, model=model))


class _Script:
    def __init__(self, written: Sequence[WrittenReply | WrittenFailure], in_order: bool) -> None:
        self._in_order = in_order
        self._replies: list[Reply] = []
        self._failures: dict[int, list[Refusal]] = defaultdict(list)  # by the reply that they come before
        for number, entry in enumerate(written, 1):
            if failure := _read_failure(entry):
                self._failures[len(self._replies)].append(failure)
            else:
                self._replies.append(read_reply(entry, number))
        self._requests = 0
        self._failed_at: int | None = None
        self._dropped = 0  # how many replies the history lost after a failure, as it does when it is shortened

    def __call__(self, request: Json) -> Reply:
        seen = self._requests if self._in_order else _replies_in(request, self._replies)
        self._requests += 1
        if self._failed_at is not None:
            self._dropped = self._failed_at - seen
        due = max(0, seen + self._dropped)
        self._failed_at = due if self._failures[due] else None
        if self._failures[due]:
            raise self._failures[due].pop(0)
        if due < len(self._replies):
            return self._replies[due]
        held = counted(seen, "assistant message")
        reason = f"This is request {self._requests}" if self._in_order else f"The history holds {held}"
        raise Refusal(
            f"The script has run out. {reason}, so reply {due + 1} is due, and the script has {len(self._replies)}. "
            "Add a reply, or see why the loop asks again.",
            code="script_ran_out",
        )


def _read_failure(entry: Any) -> Refusal | None:
    match (entry, None) if isinstance(entry, int) else entry:
        case (int(status), str() | None as code) if 400 <= status < 600:
            words = f"This request fails because the script says so{f': {code}' if code else ''}."
            return Refusal(words, code=code, status=status)
    return None


def read_reply(entry: Any, number: int) -> Reply:
    if isinstance(entry, str):
        return Reply(entry)
    if not (isinstance(entry, list | tuple) and entry and all(map(_is_call, entry))):
        raise TypeError(
            f"Reply {number} of the script is {shorten(repr(entry))}. A reply is a text, or a list of "
            'calls such as [("get_weather", {"city": "Oslo"})]. A failed request is a status from 400 to 599.'
        )
    try:
        return Reply(calls=tuple((name, _as_text(arguments)) for name, arguments in entry))
    except (TypeError, ValueError) as error:
        raise TypeError(f"Reply {number} of the script has arguments that a model could not write. {error}.") from None


def _is_call(call: Any) -> bool:
    match call:
        case (str(), str() | Mapping()):
            return True
    return False


def _as_text(arguments: Mapping[str, Any] | str) -> str:
    return arguments if isinstance(arguments, str) else json.dumps(dict(arguments), ensure_ascii=False, allow_nan=False)


def _replies_in(request: Json, replies: list[Reply]) -> int:
    """The Responses API lets each call be followed by its own output, which makes one reply read as several."""
    said = [message for message in history_of(request) if dig(message, "role") == "assistant"]
    if "input" not in request:
        return len(said)
    given = 0
    unseen: Counter[tuple[str, str]] = Counter()  # the calls of the latest reply that have yet to turn up
    for message in said:
        calls = Counter((call.name, call.arguments) for call in calls_of(message))
        if not (calls and calls <= unseen):
            unseen = Counter(replies[given].calls if given < len(replies) else ())
            given += 1
        unseen -= calls
    return given
