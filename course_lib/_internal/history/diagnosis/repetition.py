"""Faults that the API accepts, and that still show a loop going in circles."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from ....agent import INTERRUPTED, NOT_RUN, WAITING
from ...json_data import dig, to_json
from ...wording import shorten
from ..messages import Call, arguments_of, calls_of, looks_like_error, meaning_of, text_of
from .findings import Fault


def repeated_questions(history: list[Any]) -> Iterator[Fault]:
    """A question that comes again before the model has answered it in text."""
    unanswered = None
    for index, message in enumerate(history):
        if dig(message, "role") == "user":
            question = [meaning_of(message), message.get("name")]
            if question == unanswered and text_of(message):
                yield Fault("repeated-question", index)
            unanswered = question
        elif dig(message, "role") == "assistant" and not calls_of(message):
            unanswered = None


@dataclass
class _Series:
    """The times that one call got the same result, while nothing new happened."""

    call: Call
    result: str
    results_known: int  # how many different results the history held by then
    rounds: dict[int, int] = field(default_factory=dict)  # round -> the index of its reply


def repeated_calls(history: list[Any]) -> Iterator[Fault]:
    """Each call whose last results in a user's turn were equal.

    Any call or result that is new starts every series again. So polling that gets somewhere is healthy, and so is
    running the same failing test after each different edit.
    """
    series: dict[tuple[int, str], _Series] = {}  # by the user's turn and the call
    known: set[tuple[str, str]] = set()
    open_calls: dict[str, Call] = {}
    turn = round_ = asked_at = 0
    for index, message in enumerate(history):
        if dig(message, "role") == "user":
            turn += 1
        elif calls := calls_of(message):
            round_ += 1
            asked_at = index
            open_calls = {str(call.id): call for call in calls}
        elif dig(message, "role") == "tool":
            call = open_calls.pop(str(message.get("tool_call_id")), None)
            result = text_of(message)
            if call is None or result in (WAITING, NOT_RUN, INTERRUPTED):  # these stand in for a result
                continue
            signature = to_json([call.name, arguments_of(call)])
            known.add((signature, result))
            last = series.get((turn, signature))
            if last is None or last.result != result or last.results_known != len(known):
                series[turn, signature] = _Series(call, result, len(known))
            series[turn, signature].rounds[round_] = asked_at
    for one in series.values():
        first, *later = one.rounds
        # One retry after an error is sensible, and so is one more look after other work has been done.
        if len(later) > 1 or (later == [first + 1] and not looks_like_error(one.result)):
            detail = f"`{shorten(one.call.name)}` with `'{shorten(one.call.arguments)}'`"
            yield Fault("repeated-call", one.rounds[later[0]], details={"detail": detail})
