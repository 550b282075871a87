"""The exercises of 09_streaming."""

import re
from collections.abc import Sequence
from functools import partial
from itertools import chain, zip_longest
from typing import Any

from ..examples import chunks_of
from .kit import Call, Exercise, Json, Wrong, attempt, counted, dig, plain, shorten, text_of
from .travel import ask, weather_in, with_ids

_START = {"role": "assistant", "content": None}
# The first two are to one tool, so that a name does not tell them apart.
_CALLS = with_ids(weather_in("Nara"), weather_in("Kobe"), ask("find_hotel", city="Nara", nights=11))
_ONE_CALL = _CALLS[2:]
_EQUAL_CALLS = with_ids(weather_in("Uji"), weather_in("Uji"))
_FIELDS = [("id",), ("type",), ("function", "name"), ("function", "arguments")]


def _fragments(calls: list[Call], has_index: bool = True, repeats: bool = False) -> list[list[Json]]:
    """Those of each call. Some servers leave the index out, and some repeat the id and the name."""
    lists = []
    for index, call in enumerate(calls):
        place = {"index": index} if has_index else {}
        fragments = [place | Call(call.id, call.name, "").as_json()]
        for text in re.findall(r"\D{1,4}|\d", call.arguments):  # 11 gives two equal fragments in a row
            fragment = Call(call.id, call.name, text).as_json() if repeats else {"function": {"arguments": text}}
            fragments.append(place | fragment)
        lists.append(fragments)
    return lists


def _deltas(lists: Any) -> list[Json]:
    """One for each fragment."""
    return [{"tool_calls": [fragment]} for fragment in chain.from_iterable(lists) if fragment]


def _joins(deltas: Sequence[Json | None], calls: list[Call], cause: str, join: Any) -> None:
    """A delta of None is a chunk without choices. `cause` is the advice for an answer that goes wrong here."""
    outcome = attempt(join, iter(chunks_of(deltas)))
    message = plain(outcome.result(cause=cause if calls or "NoneType" in str(outcome.error) else ""))
    if dig(message, "role") != "assistant":
        got = shorten(repr(message))
        raise Wrong(f'Your function returned `{got}`. Return a message: a dict with `"role": "assistant"`.')
    text = "".join(dig(delta, "content") or "" for delta in deltas)
    if text_of(message) != text:
        problem = f"The content should be `{text!r}`, and it is `{shorten(repr(message.get('content')))}`."
        raise Wrong(f"{problem} Join every `delta.content` that is not `None`, as it is.", [message], 0)
    if problem := _calls_problem(message, calls, cause):
        raise Wrong(problem, [message], 0)


def _calls_problem(message: Json, calls: list[Call], cause: str) -> str:
    entries = message.get("tool_calls", [])
    if "tool_calls" in message and not calls:
        return "This reply has no calls, so leave the key `tool_calls` out. The API refuses an empty list."
    if not isinstance(entries, list):
        return f"`tool_calls` should be a list, and yours is a `{type(entries).__name__}`."
    if len(entries) != len(calls):
        return f"The stream holds {counted(len(calls), 'call')}, and your message has {len(entries)}. {cause}"
    for at, call in enumerate(calls):
        for path in _FIELDS:
            wanted = dig(call.as_json(), *path)
            if (got := dig(entries, at, *path)) != wanted:
                field = ".".join(path)
                return f"In call {at}, `{field}` should be `{wanted!r}`, and yours is `{shorten(repr(got))}`. {cause}"
    return ""


_FIRST, *_REST = _deltas(_fragments(_ONE_CALL))
_TURNS = list(zip_longest(*_fragments(_CALLS)))
_NO_INDEX = "Here `index` is `None`. A fragment with a new id starts a call, and any other continues the last."

_ORDINARY_STREAMS = {
    "text only": partial(
        _joins,
        [_START, *({"content": word} for word in ["It is", " very", " very", " wet in", " ", "Nara."]), {}],
        [],
        "A delta often has `None` for its `content` or its `tool_calls`.",
    ),
    "one call": partial(
        _joins,
        [_START, _FIRST, *_REST, {}],
        _ONE_CALL,
        "The id and name come with the first fragment only. Every fragment adds to the arguments, which stay a string.",
    ),
    "calls that take turns": partial(
        _joins,
        [{"content": "One moment."}, *_deltas(_TURNS)],
        _CALLS,
        "A fragment's `index` says which call it belongs to, and where that call stands in the list.",
    ),
    "two equal calls": partial(
        _joins,
        _deltas(_fragments(_EQUAL_CALLS)),
        _EQUAL_CALLS,
        "Two calls can have the same name and the same arguments. Their `index` and their id tell them apart.",
    ),
    "text around a call": partial(
        _joins,
        [{"content": "I will"}, _FIRST | {"content": " look"}, *_REST, {"content": " now."}],
        _ONE_CALL,
        "One chunk can hold both text and a fragment of a call.",
    ),
    "several fragments in a chunk": partial(
        _joins,
        [{"tool_calls": list(filter(None, turn))} for turn in _TURNS],
        _CALLS,
        "`delta.tool_calls` is a list, and here it holds a fragment of each call. Go through all of it.",
    ),
}

JOIN_REPLY = Exercise(
    name="join_reply",
    parameters=("chunks",),
    starter='''\
def join_reply(chunks):
    """Return the assistant message, as a dict, that the chunks add up to."""
    ...  # TODO''',
    hints=(
        "Keep a string for the text, and a dict of calls. A fragment's `index` is its key in that dict.",
        (
            "When you meet a new `index`, make the call's dict with the id, the name and empty arguments. "
            "Then add each fragment's arguments to it. At the end, `list(calls.values())` gives the list."
        ),
    ),
    solution="""\
def join_reply(chunks):
    message = {"role": "assistant", "content": ""}
    calls = {}  # each call, by its index
    for chunk in chunks:
        delta = chunk.choices[0].delta
        message["content"] += delta.content or ""
        for piece in delta.tool_calls or []:
            if piece.index not in calls:
                function = {"name": piece.function.name, "arguments": ""}
                calls[piece.index] = {"id": piece.id, "type": "function", "function": function}
            calls[piece.index]["function"]["arguments"] += piece.function.arguments
    if calls:
        message["tool_calls"] = list(calls.values())
    return message""",
    skeleton="""\
def join_reply(chunks):
    message = {"role": "assistant", "content": ""}
    calls = {}  # each call, by its index
    for chunk in chunks:
        delta = chunk.choices[0].delta
        message["content"] += ____  # the new text, which can be None
        for piece in delta.tool_calls or []:
            if ____:  # is this the first fragment of its call?
                function = {"name": piece.function.name, "arguments": ""}
                calls[piece.index] = ____  # the call, with its id and its type
            calls[piece.index]["function"]["arguments"] += ____
    if calls:
        message["tool_calls"] = list(calls.values())
    return message""",
    situations=_ORDINARY_STREAMS,
)

JOIN_STREAM = Exercise(
    name="join_stream",
    parameters=("chunks",),
    starter='''\
def join_stream(chunks):
    """Return the assistant message, as a dict, that the chunks add up to."""
    ...  # TODO''',
    hints=(
        "Keep the calls by their id, and not by their `index`. Every call has an id, on each of these servers.",
        (
            "Most fragments have no id, so keep a second dict, from each `index` to the id that was last seen with "
            "it. `None` works as a key too. Make a call only for an id that is new."
        ),
    ),
    solution="""\
def join_stream(chunks):
    message = {"role": "assistant", "content": ""}
    calls = {}  # each call, by its id
    ids = {}  # the id that each index is adding to. None serves as an index too.
    for chunk in chunks:
        if not chunk.choices:
            continue
        delta = chunk.choices[0].delta
        for field in ("content", "reasoning_content"):  # DeepSeek wants its reasoning back
            if getattr(delta, field, None):
                message[field] = message.get(field, "") + getattr(delta, field)
        for piece in delta.tool_calls or []:
            if piece.function.name:  # some servers give all calls one index, or no id
                ids[piece.index] = piece.id or f"call_{len(calls)}"
            call_id = ids[piece.index]
            if call_id not in calls:
                function = {"name": piece.function.name, "arguments": ""}
                calls[call_id] = {"id": call_id, "type": "function", "function": function}
            calls[call_id]["function"]["arguments"] += piece.function.arguments or ""
            calls[call_id].update(piece.model_extra)  # such as Gemini's thought signature
    if calls:
        message["tool_calls"] = list(calls.values())
    return message""",
    skeleton="""\
def join_stream(chunks):
    message = {"role": "assistant", "content": ""}
    calls = {}  # each call, by its id
    ids = {}  # the id that each index is adding to. None serves as an index too.
    for chunk in chunks:
        if ____:  # does this chunk have no choices?
            continue
        delta = chunk.choices[0].delta
        message["content"] += delta.content or ""
        for piece in delta.tool_calls or []:
            if piece.id:
                ids[piece.index] = piece.id
            call_id = ____  # the id of the call that this fragment belongs to
            if ____:  # is that call new?
                function = {"name": piece.function.name, "arguments": ""}
                calls[call_id] = {"id": call_id, "type": "function", "function": function}
            calls[call_id]["function"]["arguments"] += piece.function.arguments or ""
    if calls:
        message["tool_calls"] = list(calls.values())
    return message""",
    situations={
        **_ORDINARY_STREAMS,
        "calls sent whole": partial(
            _joins,
            [
                {
                    "content": "I will look.",
                    "tool_calls": [{"index": at} | call.as_json() for at, call in enumerate(_CALLS)],
                }
            ],
            _CALLS,
            "Here one chunk holds the text and every call. A call's first fragment can bring arguments too.",
        ),
        "chunks without choices": partial(
            _joins,
            [None, _FIRST, *_REST, None],
            _ONE_CALL,
            "A chunk can have an empty `choices` list. Skip it, and go on.",
        ),
        "a repeated id and name": partial(
            _joins,
            _deltas(_fragments(_CALLS, repeats=True)),
            _CALLS,
            "This server repeats the id and name in every fragment. Keep the first, and add only to the arguments.",
        ),
        "no index": partial(_joins, _deltas(_fragments(_CALLS, has_index=False)), _CALLS, _NO_INDEX),
        "no index, and a repeated id": partial(
            _joins, _deltas(_fragments(_CALLS, has_index=False, repeats=True)), _CALLS, _NO_INDEX
        ),
    },
)

EXERCISES = [JOIN_REPLY, JOIN_STREAM]
