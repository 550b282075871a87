"""Sort the requests of a run into conversations, which may take turns, or run inside another's tool."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import Any

from ..json_data import Json, dig, parse_json, to_json
from .messages import Call, calls_of, meaning_of, shared_start, text_of
from .run import Exchange
from .wire import history_of, reply_of

_MOST_CANDIDATES = 20  # replies that may have started a nested run. Without a bound, a long log takes quadratic time.


@dataclass(eq=False)
class Place:
    number: int  # in the run, from 1
    request: Json
    exchange: Exchange | None  # None until the reply comes
    nested: list["Chain"] = field(default_factory=list)  # the runs that this reply's calls started
    following: "Place | None" = field(default=None, repr=False)

    @cached_property
    def history(self) -> list[Any]:
        return history_of(self.request)

    @cached_property
    def reply(self) -> Json | None:
        return reply_of(self.exchange.response) if self.exchange else None


@dataclass(eq=False)
class Chain:
    """The requests of one conversation. Each extends the one before it, or is a trimmed or rewritten form of it."""

    places: list[Place]
    started_by: Call | None = None


def all_places(chains: list[Chain]) -> Iterator[Place]:
    for chain in chains:
        for place in chain.places:
            yield place
            yield from all_places(place.nested)


def chains_in(exchanges: list[Exchange], waiting: list[Json]) -> list[Chain]:
    places = [Place(number, exchange.request, exchange) for number, exchange in enumerate(exchanges, 1)]
    answered = {id(exchange.request) for exchange in exchanges}  # a reply can arrive between reading the two lists
    pending = [request for request in waiting if id(request) not in answered]
    places += [Place(number, request, None) for number, request in enumerate(pending, len(places) + 1)]
    opened = {chain.places[0]: chain for chain in _linked(places, several_wait=len(pending) > 1)}
    callers: list[Place] = []
    for place in places:
        while callers and callers[-1].following and callers[-1].following.number <= place.number:
            callers.pop()
        for caller in islice(reversed(callers), _MOST_CANDIDATES) if place in opened else ():
            if call := _call_that_started(opened[place], caller):
                opened[place].started_by = call
                caller.nested.append(opened.pop(place))
                break
        if calls_of(place.reply):
            callers.append(place)
    return list(opened.values())


def _linked(places: list[Place], several_wait: bool) -> list[Chain]:
    """Each request is filed under the marks by which its successor can be known, so that no search is needed."""
    chains: list[Chain] = []
    filed: dict[Any, list[tuple[Chain, Place]]] = defaultdict(list)
    before: list[Any] = []
    starts = [0]  # a hash of each start of the history
    sent_back = set()
    for place in places:
        if (said := _last_said(place.history, "assistant")) >= 0:
            sent_back.add(_mark(place.history[said]))
    for place in places:
        history = place.history
        del starts[shared_start(before, history) + 1 :]
        for message in history[len(starts) - 1 :]:
            starts.append(hash((starts[-1], _mark(message))))
        before = history
        said = _last_said(history, "assistant")
        marks: list[Any] = [starts[said + 1], _mark(history[said])] if said >= 0 else []
        marks += [("call", str(dig(message, "tool_call_id"))) for message in history[said + 1 :]]
        # The same request twice at one time is two conversations. One after the other, it is a loop that is stuck.
        is_concurrent = place.exchange.is_concurrent if place.exchange else several_wait
        marks += starts[-2:0:-1] if is_concurrent else starts[:0:-1]
        if chain := next(filter(None, (_unfollowed(filed.get(mark, [])) for mark in marks)), None):
            chain.places[-1].following = place
            chain.places.append(place)
        else:
            chain = Chain([place])
            chains.append(chain)
        reply = _mark(place.reply)
        own = [hash((starts[-1], reply)), reply] if reply in sent_back else [starts[-1]]
        for mark in own + [("call", call.id) for call in calls_of(place.reply) if isinstance(call.id, str)]:
            filed[mark].append((chain, place))
    return chains


def _last_said(history: list[Any], role: str) -> int:
    return next((at for at in reversed(range(len(history))) if dig(history[at], "role") == role), -1)


def _question(place: Place) -> str:
    return text_of(place.history[_last_said(place.history, "user")]) if place.history else ""


def _mark(message: Any) -> str:
    return to_json(meaning_of(message))


def _unfollowed(entries: list[tuple[Chain, Place]]) -> Chain | None:
    while entries and entries[-1][1].following:
        entries.pop()
    return entries[-1][0] if entries else None


def _call_that_started(chain: Chain, caller: Place) -> Call | None:
    """The wire shows it when an argument went into the run's question, or the run's answer came back as a result."""
    first = chain.places[0]
    last = chain.places[-1]
    resumed = caller.following
    question = _question(first)
    answer = text_of(last.reply)
    is_outside = resumed.number < last.number if resumed else question == _question(caller)
    if is_outside or shared_start(first.history, caller.history) == len(first.history):
        return None  # it went on after the call, or is the same conversation started again
    results = {str(dig(message, "tool_call_id")): text_of(message) for message in (resumed.history if resumed else [])}

    def evidence(call: Call) -> tuple[bool, int, bool]:
        arguments = parse_json(call.arguments)
        texts = [text for text in arguments.values() if isinstance(text, str)] if isinstance(arguments, dict) else []
        result = results.get(str(call.id), "")
        is_returned = bool(answer) and (answer in result or to_json(answer) in result)
        # Until the caller goes on, a word that happens to occur in the question is too little.
        quoted = [len(text) for text in texts if text in question and (resumed or 2 * len(text) > len(question))]
        return question in texts, max(quoted, default=0), is_returned

    call = max(calls_of(caller.reply), key=evidence)
    return call if any(evidence(call)) else None
