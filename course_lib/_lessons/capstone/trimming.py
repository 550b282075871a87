"""Stage 3: the part of a long chat that is sent."""

import copy
from functools import partial
from random import Random
from typing import Any

from ..kit import Exercise, Json, Wrong, attempt, counted, dig, gist, shorten, varied
from .shared import SYSTEM, joined, past_turn, past_turns


def judge_trimmed(kept: list[Any], whole: list[Json], turns: int, subject: str) -> None:
    """Raise `Wrong` unless `kept` is the system message and the last turns of `whole`."""
    starts = [index for index, message in enumerate(whole) if message["role"] == "user"]
    due = [whole[0], *whole[starts[-turns:][0] :]]
    said = list(map(gist, kept))
    if said == list(map(gist, due)):
        return
    questions = sum(dig(message, "role") == "user" for message in kept)
    if said[:1] != [gist(whole[0])]:
        fault = "does not start with the system message, so the model has lost its instructions"
    elif gist(whole[starts[-1]]) not in said:
        fault = "lacks the current question, so the model cannot know what it is answering"
    elif said.count(said[0]) > 1:
        fault = "holds the system message twice"
    elif dig(kept, 1, "role") != "user":
        fault = "starts in the middle of a turn. Cut only just before a `user` message"
    elif questions != len(starts[-turns:]):
        fault = f"holds {counted(questions, 'turn')}. It should hold the last {len(starts[-turns:])}"
    else:
        fault = "does not hold the last turns as they were. Keep all their messages, in order"
    raise Wrong(f"The chat has {counted(len(starts), 'turn')}, and the limit is {turns}. {subject} {fault}.", kept)


def _trims(earlier: int, limits: list[int], rounds_so_far: int, random: Random, recent_turns: Any) -> None:
    _judge([SYSTEM, *joined(past_turns(random, earlier)), *past_turn(random, rounds_so_far)[:-1]], limits, recent_turns)


def _trims_repeated_words(random: Random, recent_turns: Any) -> None:
    turns = past_turns(random, 6)
    yes = random.choice(["yes", "ok", "Yes, please."])
    for turn in turns[1::2]:
        turn[0]["content"] = yes
        turn[-1]["content"] = "Done."
    try:
        _judge([SYSTEM, *joined(turns)], [1, 2, 3, 4], recent_turns)
    except Wrong as wrong:
        advice = f'The customer says "{yes}" more than once, so go by position: `list.index` finds only the first.'
        raise wrong.having(text=f"{wrong.problem.text} {advice}") from None


def _trims_unanswered_questions(random: Random, recent_turns: Any) -> None:
    first, second, third, fourth = past_turns(random, 4)
    _judge([SYSTEM, *first, second[0], third[0], *fourth], [1, 2, 3], recent_turns)


def _judge(whole: list[Json], limits: list[int], recent_turns: Any) -> None:
    for turns in limits:
        given = copy.deepcopy(whole)
        kept = attempt(recent_turns, given, turns).result(whole)
        if not isinstance(kept, list):
            raise Wrong(f"Your function returned `{shorten(repr(kept))}`. Return a list of messages.")
        if given != whole or kept is given:
            did = "changed" if given != whole else "returned"
            raise Wrong(f"Your function {did} the very list that it was given. Leave that whole, and return a new one.")
        judge_trimmed(kept, whole, turns, "Your list")


RECENT_TURNS = Exercise(
    name="recent_turns",
    parameters=("messages", "turns"),
    starter='''\
def recent_turns(messages, turns):
    """Return a new list: the system message, and the last `turns` turns."""
    ...  # TODO''',
    hints=(
        "Make a list of the positions of the `user` messages. Those are the only safe places to cut.",
        "`starts[-turns:]` works however few there are, and its first entry is where to cut.",
    ),
    solution="""\
def recent_turns(messages, turns):
    starts = [i for i, message in enumerate(messages) if message["role"] == "user"]
    cut = starts[-turns:][0]
    return messages[:1] + messages[cut:]""",
    skeleton="""\
def recent_turns(messages, turns):
    starts = [i for i, message in enumerate(messages) if ____]  # it starts a turn
    cut = ____  # the first of the last `turns` starts
    return ____ + messages[cut:]  # a list that holds the system message""",
    situations=varied(
        {
            "a long chat": partial(_trims, 6, [2, 3, 5], 0),
            "the current question alone": partial(_trims, 3, [1], 0),
            "in the middle of a turn": partial(_trims, 4, [1, 2], 3),
            "a chat that fits": partial(_trims, 2, [3, 4, 9], 1),
            "the first question": partial(_trims, 0, [1, 5], 0),
            "the same words twice": _trims_repeated_words,
            "questions that got no answer": _trims_unanswered_questions,
        }
    ),
)
