"""Faults that the API accepts, and that still show a loop going in circles."""

from collections.abc import Iterator
from typing import Any

from ...json_data import dig, listed, to_json
from ...wording import shorten
from ..messages import Call, arguments_of, calls_of, looks_like_error, text_of
from .findings import Fault


def repetition_faults(history: list[Any]) -> list[Fault]:
    return _repeated_questions(history) + list(_repeated_calls(history))


def _repeated_questions(history: list[Any]) -> list[Fault]:
    """A question that comes again before the model has answered it in text."""
    faults, unanswered = [], None
    for index, message in enumerate(history):
        if dig(message, "role") == "user":
            other_parts = [part for part in listed(message.get("content")) if dig(part, "type") != "text"]
            question = to_json([text_of(message), other_parts, message.get("name")])
            if question == unanswered and text_of(message):
                faults.append(Fault("repeated-question", index))
            unanswered = question
        elif dig(message, "role") == "assistant" and not calls_of(message):
            unanswered = None
    return faults


def _repeated_calls(history: list[Any]) -> Iterator[Fault]:
    """Each call whose last results in a user's turn were equal.

    Any call or result that is new starts every series again. So polling that gets somewhere is healthy, and so is
    running the same failing test after each different edit.
    """
    # (turn, call) -> its last result, how many different results were known by then, and {round: index of the call}
    series: dict[tuple[int, str], tuple[str, int, dict[int, int], Call]] = {}
    seen: set[tuple[str, str]] = set()
    waiting: dict[str, Call] = {}
    turn = round_ = asked_at = 0
    for index, message in enumerate(history):
        if dig(message, "role") == "user":
            turn += 1
        elif calls := calls_of(message):
            round_, asked_at, waiting = round_ + 1, index, {str(call.id): call for call in calls}
        elif dig(message, "role") == "tool" and (call := waiting.pop(str(message.get("tool_call_id")), None)):
            signature, result = to_json([call.name, arguments_of(call)]), text_of(message)
            seen.add((signature, result))
            if series.get((turn, signature), ())[:2] != (result, len(seen)):
                series[turn, signature] = result, len(seen), {}, call
            series[turn, signature][2][round_] = asked_at
    for result, _, rounds, call in series.values():
        first, *later = rounds
        # One retry after an error is sensible, and so is one more look after other work has been done.
        if len(later) > 1 or (later == [first + 1] and not looks_like_error(result)):
            detail = f"`{shorten(call.name)}` with `'{shorten(call.arguments)}'`"
            yield Fault("repeated-call", rounds[later[0]], details={"detail": detail})
