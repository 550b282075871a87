"""The rules of a healthy history, written once.

The practice model's refusals, the viewer's marks and the checker's explanations all come from here.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from ....agent import is_whole
from ...json_data import Json, dig
from ...wording import shorten
from ..conversations import all_places, chains_in
from ..messages import calls_of, shared_start
from ..reading import is_langchain, is_partial, messages_in, messages_of, numbered, terms_of, terms_of_request
from ..run import Exchange, Run
from ..terms import CHAT, RESPONSES, Terms
from ..wire import error_of, finish_reason_of, has_ended, reply_of
from .fields import item_faults, message_faults, tool_faults
from .findings import Fault, Finding
from .pairing import pairing_faults
from .refusals import Refusal
from .repetition import repeated_calls, repeated_questions
from .shape import shape_faults

__all__ = ["Fault", "Finding", "Refusal", "faults_as_given", "faults_in", "refusal_of"]
_NAMED_ONCE = ("invalid-field", "words-under-value")


def run_faults(run: Run) -> Iterator[Fault]:
    """Examining a history only where it ends or changes keeps a long run cheap."""
    exchanges = list(run.exchanges)
    for place in all_places(chains_in(exchanges, [])):
        history = place.history
        following = place.following
        length = len(messages_of(place.request))
        if following is None or shared_start(history, following.history) < len(history):
            exchange = exchanges[place.number - 1]
            faults = request_faults(place.request, exchange.url_path)
            if not calls_of(place.reply):
                faults += [replace(fault, index=length) for fault in shape_faults([place.reply]) if not fault.refusal]
            if place.number == len(exchanges):  # a failure that the program got past is no fault
                faults += _bad_ending(exchange, length, faults)
            yield from (replace(fault, request=place.number) for fault in faults)
        elif len(following.history) == len(history) and calls_of(dig(messages_in(place.reply), 0)):
            yield Fault("history-not-growing", length - 1, request=following.number)


def _bad_ending(last: Exchange, index: int, known: list[Fault]) -> list[Fault]:
    if last.status == 400 and any(fault.refusal for fault in known):
        return []  # its cause has been named
    if last.status >= 400 or (last.response and reply_of(last.response) is None):  # a log may leave responses out
        details = {"status": last.status, "detail": shorten(error_of(last.response), 200)}
        return [Fault("request-failed", index, details=details)]
    reason = finish_reason_of(last.response)
    if not (has_ended(last.response) and is_whole(reason)):
        return [Fault("reply-cut-off", index, details={"detail": shorten(reason or "missing")})]
    return []


def request_faults(request: Json, url_path: str = "") -> list[Fault]:
    faults = list(tool_faults(request))
    if is_partial(request):
        return faults
    history = messages_of(request)
    terms = terms_of_request(request, url_path)
    return faults + (faults_in(history) if terms is CHAT else faults_as_given(history, terms))


def faults_as_given(history: list[Any], terms: Terms | None = None) -> list[Fault]:
    """The faults of a history in any format, in that format's terms and at its own indexes."""
    for index, entry in enumerate(history):
        if is_langchain(entry):
            return [Fault("langchain-message", index)]
    terms = terms or terms_of(history)
    faults = [_at_its_call(fault, history) for fault in _faults(numbered(history, terms), terms)]
    # Once converted, a `tool` message looks like any result, but only Chat Completions has that role.
    strays = {
        index: Fault("wrong-result-role", index, details={"detail": "tool"}, terms=terms)
        for index, entry in enumerate(history)
        if terms is not CHAT and dig(entry, "role") == "tool"
    }
    faults = [fault for fault in faults if fault.index not in strays] + list(strays.values())
    if terms is RESPONSES:
        faults += _unexplained(item_faults(history), faults)
    return _in_order(faults)


def _in_order(faults: list[Fault]) -> list[Fault]:
    return sorted(faults, key=lambda fault: fault.index)


def faults_in(messages: list[Any], terms: Terms = CHAT) -> list[Fault]:
    """The faults of Chat Completions messages. `terms` are those of the format that they were read from."""
    return _faults(list(enumerate(messages)) if terms is CHAT else numbered(messages, CHAT), terms)


def _unexplained(general: Iterable[Fault], known: list[Fault]) -> list[Fault]:
    """The API's own words are the last resort, for an entry whose mistake has no better name.

    A field that is wrong in one entry is often wrong in all, so each field is named once.
    """
    named = {fault.index for fault in known if fault.refusal or fault.kind == "wrong-result-role"}
    by_field: dict[Any, Fault] = {}
    for fault in general:
        if fault.index not in named:
            path = fault.refusal and fault.refusal.param
            by_field.setdefault(re.sub(r"\d+", "", str(path)) if fault.kind in _NAMED_ONCE else fault.index, fault)
    return list(by_field.values())


def _faults(pairs: list[tuple[int, Any]], terms: Terms) -> list[Fault]:
    origins = [index for index, _ in pairs]
    messages = [message for _, message in pairs]
    pairing = pairing_faults(messages)
    if terms is RESPONSES:  # it pairs by id alone, so a message may stand between a call and its output
        pairing = [fault for fault in pairing if fault.kind != "interrupted-results"]
    # A reply that lost its calls is left with null content, and a result with an invented role is
    # no message. Each is one mistake, and the pairing rules have the better name for it.
    explained = {fault.index for fault in pairing if fault.kind in ("calls-dropped", "wrong-result-role")}
    shape = [fault for fault in shape_faults(messages) if not (fault.refusal and fault.index in explained)]
    if terms is CHAT:
        shape += _unexplained(message_faults(messages), shape + pairing)
    return [
        replace(fault, index=origins[fault.index], other=origins[fault.other], terms=terms)
        for fault in _in_order([*shape, *pairing, *repeated_questions(messages), *repeated_calls(messages)])
    ]


def _at_its_call(fault: Fault, history: list[Any]) -> Fault:
    """In the other formats a reply can be several entries. Move the mark to the one that has no result."""
    if fault.terms is CHAT or fault.kind != "unanswered-call":
        return fault
    for index in range(fault.index, len(history)):
        if any(call.id in fault.call_ids for message in messages_in(history[index]) for call in calls_of(message)):
            return replace(fault, index=index)
    return fault


def refusal_of(history: list[Any]) -> Refusal | None:
    """The error that OpenAI gives for a history. It checks types, then null content, then pairing."""
    shape = [fault.refusal for fault in shape_faults(history) if fault.refusal]
    shape = shape or [fault.refusal for fault in message_faults(history) if fault.refusal]
    if shape:
        return min(shape, key=lambda refusal: refusal.code is None)
    return next((fault.refusal for fault in _in_order(pairing_faults(history))), None)
