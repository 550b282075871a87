"""The exercises of 09_streaming."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, zip_longest
from random import Random
from typing import Any

from ..examples import chunks_of
from .kit import (
    Call,
    Exercise,
    Json,
    Wrong,
    attempt,
    calls_of,
    counted,
    dig,
    faults_in,
    listed,
    plain,
    shorten,
    text_of,
    varied,
)
from .travel import CITIES, ask, with_id

_START: Json = {"role": "assistant", "content": None}


@dataclass(frozen=True)
class _Stream:
    deltas: list[Json | None]  # None: a chunk without choices
    text: str = ""
    calls: list[Call] = field(default_factory=list)
    cause: str = ""


def _calls(random: Random, count: int) -> list[Call]:
    """The first two are to one tool, so that a name does not tell them apart."""
    first, second = random.sample(CITIES, 2)
    asked = [ask("get_weather", city=first), ask("get_weather", city=second), ask("find_hotel", city=first, nights=11)]
    return [with_id(random, call) for call in asked[:count]]


def _pieces(call: Call, index: int | None, size: int, repeats: bool = False) -> list[Json]:
    """The deltas of one call. Some servers leave the index out, and some repeat the id and name."""
    place = {} if index is None else {"index": index}
    texts = [call.arguments[start : start + size] for start in range(0, len(call.arguments), size)]
    rest = [
        Call(call.id, call.name, text).as_json() if repeats else {"function": {"arguments": text}} for text in texts
    ]
    return [{"tool_calls": [place | fragment]} for fragment in [Call(call.id, call.name, "").as_json(), *rest]]


def _text_only(random: Random) -> _Stream:
    words = ["It is", " very", " very", " wet in", " ", f"{random.choice(CITIES)}."]
    return _Stream([_START, *({"content": word} for word in words), {}], "".join(words))


def _one_call(random: Random) -> _Stream:
    call = _calls(random, 3)[-1]
    cause = "The id and name come with the first fragment alone. Every fragment adds to the arguments."
    return _Stream([_START, *_pieces(call, 0, 1), {}], calls=[call], cause=cause)


def _taking_turns(random: Random) -> _Stream:
    calls = _calls(random, 3)
    turns = zip_longest(*(_pieces(call, index, random.randint(3, 7)) for index, call in enumerate(calls)))
    deltas = [{"content": "One moment."}, *filter(None, chain.from_iterable(turns))]
    return _Stream(deltas, "One moment.", calls, "A fragment's `index` says which call it belongs to.")


def _equal_calls(random: Random) -> _Stream:
    calls = [with_id(random, ask("book_seat", train="Hikari")) for _ in range(2)]
    deltas = [piece for index, call in enumerate(calls) for piece in _pieces(call, index, random.randint(3, 7))]
    cause = "Two calls can have the same name and the same arguments. Their `index` and their id tell them apart."
    return _Stream([*deltas], calls=calls, cause=cause)


def _text_around_a_call(random: Random) -> _Stream:
    calls = _calls(random, 1)
    first, *rest = _pieces(calls[0], 0, random.randint(3, 7))
    deltas = [{"content": "I will"}, first | {"content": " look"}, *rest, {"content": " now."}]
    return _Stream([*deltas], "I will look now.", calls, "One chunk can hold both text and a fragment of a call.")


def _sent_whole(random: Random) -> _Stream:
    calls = _calls(random, 2)
    delta = {"content": "I will look.", "tool_calls": [{"index": at} | call.as_json() for at, call in enumerate(calls)]}
    cause = "Here one chunk holds the text and both calls. A call's first fragment can bring arguments too."
    return _Stream([delta], "I will look.", calls, cause)


def _without_choices(random: Random) -> _Stream:
    call = with_id(random, ask("get_time"))
    cause = "A chunk can have an empty `choices` list. Skip it, and go on."
    return _Stream([None, *_pieces(call, 0, 7), None], calls=[call], cause=cause)


def _repeating(random: Random) -> _Stream:
    calls = _calls(random, 1)
    cause = "This server repeats the id and name in every fragment. Keep the first, and add only to the arguments."
    return _Stream([*_pieces(calls[0], 0, random.randint(3, 7), repeats=True)], calls=calls, cause=cause)


def _without_index(repeats: bool, random: Random) -> _Stream:
    calls = _calls(random, 3)
    deltas = [piece for call in calls for piece in _pieces(call, None, random.randint(3, 7), repeats)]
    cause = "Here `index` is `None`. A fragment with a new id starts a call, and any other continues the last."
    return _Stream([*deltas], calls=calls, cause=cause)


def _joins(drawn: Callable[[Random], _Stream], random: Random, join_stream: Any) -> None:
    stream = drawn(random)
    outcome = attempt(join_stream, iter(chunks_of(stream.deltas)))
    is_about_text = "NoneType" in str(outcome.error) and not stream.calls
    cause = "A delta often has `None` for its `content` or its `tool_calls`." if is_about_text else stream.cause
    message = plain(outcome.result(cause="" if isinstance(outcome.error, NameError) else cause))
    if not isinstance(message, dict) or message.get("role") != "assistant":
        raise Wrong(
            f'Your function returned `{shorten(repr(message))}`. Return a message: a dict with `"role": "assistant"`.'
        )
    if problem := _shape_problem(message, stream) or _content_problem(message, stream):
        raise Wrong(problem, [message], 0)
    for fault in faults_in([message]):
        if fault.finding.kind != "unanswered-call":
            raise Wrong(f"{fault.finding.problem} {fault.finding.fix}", [message], 0)


def _shape_problem(message: Json, stream: _Stream) -> str:
    entries = message.get("tool_calls", [])
    if entries is None and not stream.calls:
        return "This reply has no calls, so leave the key `tool_calls` out."
    if not isinstance(entries, list):
        return f"`tool_calls` should be a list, and yours is a `{type(entries).__name__}`."
    for entry in entries:
        if not isinstance(dig(entry, "function"), dict):
            return (
                f"`tool_calls` holds `{shorten(repr(entry))}`. "
                "Each entry is a dict with `id`, `type` and an inner dict `function`."
            )
    return ""


def _content_problem(message: Json, stream: _Stream) -> str:
    if text_of(message) != stream.text:
        return (
            f"The content should be `{stream.text!r}`, and it is `{shorten(repr(message.get('content')))}`. "
            "Join every `delta.content` that is not `None`, as it is."
        )
    joined = calls_of(message)
    if len(joined) != len(stream.calls):
        return (
            f"The stream holds {counted(len(stream.calls), 'call')}, and your message has {len(joined)}. {stream.cause}"
        )
    if joined != stream.calls and all(call in joined for call in stream.calls):
        return "Your calls are in another order than the stream's. Keep the order in which they began."
    for got, wanted in zip(joined, stream.calls, strict=True):
        for part in ("id", "name", "arguments"):
            if getattr(got, part) != getattr(wanted, part):
                cause = "Leave them as a string." if isinstance(getattr(got, part), dict) else stream.cause
                return (
                    f"A call's {part} should be `{getattr(wanted, part)!r}`, "
                    f"and yours is `{shorten(repr(getattr(got, part)))}`. {cause}"
                )
    if any(entry.get("type") != "function" for entry in listed(message.get("tool_calls"))):
        return 'Each call needs `"type": "function"`, or the API will not take the message back.'
    return ""


_ORDINARY_STREAMS = {
    "text only": partial(_joins, _text_only),
    "one call": partial(_joins, _one_call),
    "calls that take turns": partial(_joins, _taking_turns),
    "two equal calls": partial(_joins, _equal_calls),
    "text around a call": partial(_joins, _text_around_a_call),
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
    situations=varied(_ORDINARY_STREAMS),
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
    situations=varied(
        {
            **_ORDINARY_STREAMS,
            "calls sent whole": partial(_joins, _sent_whole),
            "chunks without choices": partial(_joins, _without_choices),
            "a repeated id and name": partial(_joins, _repeating),
            "no index": partial(_joins, partial(_without_index, False)),
            "no index, and a repeated id": partial(_joins, partial(_without_index, True)),
        }
    ),
)

EXERCISES = [JOIN_REPLY, JOIN_STREAM]
