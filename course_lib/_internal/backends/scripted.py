"""Replies that were written out in advance. The history says which one is due, unless they are given in order."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import count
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


def scripted_backend(written: Sequence[WrittenReply], in_order: bool = False) -> Backend:
    if not isinstance(written, list | tuple):
        raise TypeError(f'scripted takes a list of replies, as in scripted(["Hello."]), not {shorten(repr(written))}.')
    replies = [read_reply(entry, number) for number, entry in enumerate(written, 1)]
    model = partial(_due, replies, count() if in_order else None)
    return Backend("scripted replies: written out, not a model", "scripted", partial(serve, model=model))


def read_reply(entry: Any, number: int) -> Reply:
    if isinstance(entry, str):
        return Reply(entry)
    if not (isinstance(entry, list | tuple) and entry and all(map(_is_call, entry))):
        raise TypeError(
            f"Reply {number} of the script is {shorten(repr(entry))}. A reply is a text, or a list of "
            'calls such as [("get_weather", {"city": "Oslo"})].'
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


def _due(replies: list[Reply], requests: Iterator[int] | None, request: Json) -> Reply:
    said = [message for message in history_of(request) if dig(message, "role") == "assistant"]
    given = next(requests) if requests else _replies_among(said, replies) if "input" in request else len(said)
    if given >= len(replies):
        held = counted(given, "assistant message")
        reason = f"This is request {given + 1}" if requests else f"The history holds {held}"
        raise Refusal(
            f"The script has run out. {reason}, so reply {given + 1} is due, and the script has {len(replies)}. "
            "Add a reply, or see why the loop asks again.",
            code="script_ran_out",
        )
    return replies[given]


def _replies_among(said: list[Json], replies: list[Reply]) -> int:
    """The Responses API lets each call be followed by its own output, which makes one reply read as several."""
    given = 0
    unseen: Counter[tuple[str, str]] = Counter()  # the calls of the latest reply that have yet to turn up
    for message in said:
        calls = Counter((call.name, call.arguments) for call in calls_of(message))
        if not (calls and calls <= unseen):
            unseen = Counter(replies[given].calls if given < len(replies) else ())
            given += 1
        unseen -= calls
    return given
