"""The rules of a healthy history, written once.

The practice model's refusals, the viewer's marks and the checker's explanations all come from here.
"""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from ...json_data import Json, dig
from ..conversations import chains_in
from ..messages import calls_of, shared_start
from ..reading import is_langchain, messages_in, messages_of, numbered, plain_history, terms_of
from ..run import Run
from ..terms import CHAT, RESPONSES, Terms
from .findings import Fault, Finding
from .pairing import pairing_faults
from .refusals import Refusal
from .repetition import repetition_faults
from .shape import shape_faults

__all__ = ["Fault", "Finding", "Refusal", "diagnose", "faults_as_given", "faults_in", "plain_history", "refusal_of"]


def diagnose(messages: Iterable[Any]) -> list[Finding]:
    """What is wrong with a history, root cause first. A healthy one gives an empty list."""
    return [fault.finding for fault in faults_as_given(plain_history(messages))]


def run_faults(run: Run) -> list[Fault]:
    """The faults of each history where it ends or is rewritten, at the indexes that the viewer shows."""
    faults = []
    for place in (place for chain in chains_in(list(run.exchanges), []) for place in chain.all_places()):
        history, following = place.history, place.following
        if _is_partial(place.request):
            continue
        if following is None or shared_start(history, following.history) < len(history):
            answer = [place.reply] if place.reply and not calls_of(place.reply) else []
            found = faults_in(history + answer, RESPONSES if "input" in place.request else CHAT)
            faults += [fault for fault in found if not (fault.refusal and fault.index == len(history))]
        elif len(following.history) == len(history) and calls_of(place.reply):
            faults.append(Fault("history-not-growing", len(history) - 1))
    return faults


def request_faults(request: Json) -> list[Fault]:
    return [] if _is_partial(request) else faults_as_given(messages_of(request))


def _is_partial(request: Json) -> bool:
    """The server holds the earlier messages, so nothing can be said about pairing."""
    return bool(request.get("previous_response_id") or request.get("conversation"))


def faults_as_given(history: list[Any]) -> list[Fault]:
    """The faults of a history in any format, in that format's terms and at its own indexes."""
    foreign = next((index for index, entry in enumerate(history) if is_langchain(entry)), None)
    if foreign is not None:
        return [Fault("langchain-message", foreign)]
    terms = terms_of(history)
    faults = [_at_its_call(fault, history) for fault in _faults(numbered(history, terms), terms)]
    # Once converted, a `tool` message looks like any result, but only Chat Completions has that role.
    strays = {
        index: Fault("wrong-result-role", index, details={"detail": "tool"}, terms=terms)
        for index, entry in enumerate(history)
        if terms is not CHAT and dig(entry, "role") == "tool"
    }
    kept = [fault for fault in faults if fault.index not in strays]
    return sorted([*kept, *strays.values()], key=lambda fault: fault.index)


def faults_in(messages: list[Any], terms: Terms = CHAT) -> list[Fault]:
    """The faults of Chat Completions messages. `terms` are those of the format that they were read from."""
    return _faults(list(enumerate(messages)) if terms is CHAT else numbered(messages, CHAT), terms)


def _faults(pairs: list[tuple[int, Any]], terms: Terms) -> list[Fault]:
    origins, messages = [index for index, _ in pairs], [message for _, message in pairs]
    pairing = pairing_faults(messages)
    if terms is RESPONSES:  # it pairs by id alone, so a message may stand between a call and its output
        pairing = [fault for fault in pairing if fault.kind != "interrupted-results"]
    # A reply that lost its calls is left with null content, and a result with an invented role is
    # no message. Each is one mistake, and the pairing rules have the better name for it.
    explained = {fault.index for fault in pairing if fault.kind in ("calls-dropped", "wrong-result-role")}
    shape = [fault for fault in shape_faults(messages) if not (fault.refusal and fault.index in explained)]
    return [
        replace(fault, index=origins[fault.index], other=origins[fault.other], terms=terms)
        for fault in sorted(shape + pairing + repetition_faults(messages), key=lambda fault: fault.index)
    ]


def _at_its_call(fault: Fault, history: list[Any]) -> Fault:
    """A reply of the Responses API is several items. Move the mark to the one that has no result."""
    if fault.terms is not RESPONSES or fault.kind != "unanswered-call":
        return fault
    holders = (
        index
        for index in range(fault.index, len(history))
        for message in messages_in(history[index])
        for call in calls_of(message)
        if call.id in fault.call_ids
    )
    return replace(fault, index=next(holders, fault.index))


def refusal_of(history: list[Any]) -> Refusal | None:
    """The error that OpenAI gives for a history. It checks types, then null content, then pairing."""
    shape = [fault.refusal for fault in shape_faults(history) if fault.refusal]
    if shape:
        return min(shape, key=lambda refusal: refusal.code is None)
    pairing = sorted(pairing_faults(history), key=lambda fault: fault.index)
    return next((fault.refusal for fault in pairing), None)
