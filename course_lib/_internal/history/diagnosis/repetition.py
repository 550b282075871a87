"""Faults that the API accepts, and that still show a loop going in circles."""

from dataclasses import dataclass
from typing import Any

from ...json_data import dig, listed, to_json
from ...wording import shorten
from ..messages import Call, arguments_of, calls_of, looks_like_error, text_of
from .findings import Fault


@dataclass(frozen=True)
class _Answered:
    name: Any
    arguments: Any
    round: int
    index: int
    observation: str
    news: int  # how many different outcomes the history had by then


def repetition_faults(history: list[Any]) -> list[Fault]:
    return _repeated_questions(history) + [fault for streak in _streaks(history) if (fault := _repeated_call(streak))]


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


def _streaks(history: list[Any]) -> list[list[_Answered]]:
    """For each distinct call in each user turn, its closing series of equal results.

    Any call or result that is new starts every series again. So polling that gets somewhere is healthy, and so is
    running the same failing test after each different edit.
    """
    streaks: dict[tuple[int, str], list[_Answered]] = {}
    waiting: dict[str, Call] = {}
    seen: set[tuple[str, str]] = set()
    turn = round_ = asked_at = 0
    for index, message in enumerate(history):
        call_id = dig(message, "tool_call_id")
        if dig(message, "role") == "user":
            turn += 1
        elif calls := calls_of(message):
            round_, asked_at = round_ + 1, index
            waiting = {call.id: call for call in calls if isinstance(call.id, str)}
        elif isinstance(call_id, str) and (call := waiting.pop(call_id, None)):
            signature, observation = to_json([call.name, arguments_of(call)]), text_of(message)
            seen.add((signature, observation))
            streak = streaks.setdefault((turn, signature), [])
            if streak and (streak[-1].observation, streak[-1].news) != (observation, len(seen)):
                streak.clear()
            if not streak or streak[-1].round != round_:
                streak.append(_Answered(call.name, call.arguments, round_, asked_at, observation, len(seen)))
    return list(streaks.values())


def _repeated_call(streak: list[_Answered]) -> Fault | None:
    if len(streak) < 2:
        return None
    first, second = streak[:2]
    # One retry after an error is sensible, and so is one more look after other work has been done.
    if len(streak) == 2 and (looks_like_error(first.observation) or second.round > first.round + 1):
        return None
    detail = f"`{shorten(second.name)}` with `'{shorten(second.arguments)}'`"
    return Fault("repeated-call", second.index, details={"detail": detail})
