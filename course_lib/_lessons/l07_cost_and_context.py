"""The exercises of 07_cost_and_context."""

import copy
import json
from functools import partial
from random import Random
from typing import Any

from ..examples import written_reply
from .kit import Exercise, Json, Wrong, attempt, counted, faults_in, plain, shorten, varied
from .travel import CITIES, ask, with_id


def _round(random: Random, cities: list[str]) -> list[Json]:
    calls = [with_id(random, ask("get_weather", city=city)) for city in cities]
    results = [
        {"role": "tool", "tool_call_id": call.id, "content": f"{random.randint(2, 30)} degrees"} for call in calls
    ]
    reply = plain(written_reply(*calls))
    if len(cities) > 1:
        reply["content"] = "I will look these up."  # text beside calls does not make a reply an answer
    return [reply, *results]


def _opening(city: str) -> list[Json]:
    return [
        {"role": "system", "content": "You help travellers."},
        {"role": "user", "content": f"Plan a week that ends in {city}."},
    ]


def _trims(sizes: tuple[int, ...], limit: int, random: Random, trim_history: Any) -> None:
    """`sizes` are the calls in each round. Newer rounds are added, with room for them, so the cut stays where it is."""
    added = [random.randint(1, 2) for _ in range(random.randint(0, 1) if limit > 2 + sizes[-1] else 0)]
    limit += sum(added) + len(added)
    cities = iter(random.sample(CITIES, len(CITIES)))
    opening = _opening(next(cities))
    rounds = [_round(random, [next(cities) for _ in range(size)]) for size in [*sizes, *added]]
    candidates = [
        opening + [message for kept in rounds[start:] for message in kept] for start in range(len(rounds) + 1)
    ]
    whole, best = candidates[0], next(candidate for candidate in candidates if len(candidate) <= limit)
    given = copy.deepcopy(whole)
    returned = attempt(trim_history, given, limit).result()
    trimmed, task = plain(returned, 6), f"Given {len(whole)} messages and `limit={limit}`, your function"
    if not isinstance(trimmed, list):
        raise Wrong(f"Your function returned `{shorten(repr(trimmed))}`. Return the shorter list.")
    if given != whole:
        raise Wrong(
            "Your function changed the list that it was given. Build a new one, so that the full history is not lost."
        )
    if strangers := [at for at, entry in enumerate(trimmed) if entry not in whole]:
        text = (
            "A whole list went into yours as one entry. To join lists of messages, use `+` or `extend`."
            if isinstance(trimmed[strangers[0]], list)
            else "This entry is none of the messages that your function was given. Keep or drop each one as it is."
        )
        raise Wrong(text, trimmed, strangers[0])
    if trimmed[:2] != opening:
        raise Wrong(
            f"{task} did not begin with the system message and the question. The first two messages always stay.",
            trimmed,
            0,
        )
    if repeats := [at for at, entry in enumerate(trimmed) if entry in trimmed[:at]]:
        raise Wrong(f"{task} returned a message twice. Take the recent ones from `messages[2:]`.", trimmed, repeats[0])
    if trimmed != sorted(trimmed, key=whole.index):
        raise Wrong(f"{task} changed the order of the messages. What you keep stays oldest first.", trimmed)
    for fault in faults_in(trimmed):
        words = fault.refusal.message if fault.refusal else ""
        text = f"{task} separated a call from its result. {fault.finding.problem} Drop whole rounds only."
        raise Wrong(text, trimmed, fault.finding.index, server_words=words)
    if len(trimmed) > limit:
        raise Wrong(
            f"{task} returned {counted(len(trimmed), 'message')}. The first two count towards the limit.", trimmed
        )
    if trimmed not in candidates:
        raise Wrong(f"{task} kept an old round and dropped a newer one. Drop the oldest first.", trimmed)
    if trimmed != best:
        raise Wrong(f"{task} kept {len(trimmed)}, though {len(best)} would fit. Drop no more than you must.", trimmed)
    if returned is given:
        raise Wrong(
            f"{task} returned the same list that it was given, so appending to one would change the other. "
            "Return a new list even when nothing is dropped: `list(messages)` makes one."
        )


def _trims_equal_rounds(random: Random, trim_history: Any) -> None:
    """Some servers give every call the same id, so a call that is made again gives the same messages again."""
    city, other = random.sample(CITIES, 2)
    same, between = _round(random, [city]), _round(random, [other])
    whole = [*_opening(city), *same, *between, *same, *same]
    trimmed = plain(attempt(trim_history, json.loads(json.dumps(whole)), 7).result(), 6)
    if trimmed != whole[:2] + whole[-4:]:
        raise Wrong(
            "Three rounds of this history are equal, and with `limit=7` the last two should stay. Work with "
            "positions in the list: `index`, `remove`, `in` and an id cannot tell equal messages apart.",
            whole,
        )


TRIM_HISTORY = Exercise(
    name="trim_history",
    parameters=("messages", "limit"),
    starter='''\
def trim_history(messages, limit):
    """Return at most `limit` messages: the first two, and the newest whole rounds."""
    ...  # TODO''',
    hints=(
        "Treat the first two messages and the rest separately. Where can the rest safely begin?",
        'Drop messages from the front of the rest while it is too long, or while it starts with the role `"tool"`.',
    ),
    solution="""\
def trim_history(messages, limit):
    # For one question. In a chat, keep the latest question: this keeps the first.
    opening, rest = messages[:2], messages[2:]
    while rest and (len(opening) + len(rest) > limit or rest[0]["role"] == "tool"):
        rest = rest[1:]
    return opening + rest""",
    skeleton="""\
def trim_history(messages, limit):
    opening, rest = messages[:2], messages[2:]
    # Drop from the front while there are too many messages, or while the first is a result.
    while rest and (____ or ____):
        rest = rest[1:]
    return ____""",
    situations=varied(
        {
            "short enough already": partial(_trims, (1, 1), 9),
            "an exact fit": partial(_trims, (2, 1), 7),
            "a cut between rounds": partial(_trims, (1, 1, 1, 1), 6),
            "a cut inside a round": partial(_trims, (1, 1, 1), 5),
            "rounds of several calls": partial(_trims, (1, 3, 2), 8),
            "an oldest round of two calls": partial(_trims, (2, 1, 1), 8),
            "a newest round that is too big": partial(_trims, (1, 3), 5),
            "no room for a round": partial(_trims, (2, 1), 2),
            "equal rounds": _trims_equal_rounds,
        }
    ),
)

_LONGEST_STUB = 100


def _long_history(random: Random, sizes: tuple[int, ...], repeats: int) -> list[Json]:
    """`sizes` are the calls in each round, and the rounds come `repeats` times, as in a chat of several turns."""
    turn = [message for size in sizes for message in _round(random, random.sample(CITIES, size))]
    for message in turn:
        if message["role"] == "tool":
            message.update(content=f"{message['content']}, and no change all week. " * 5, name="get_weather")
    turn += [{"role": "assistant", "content": "It will be mild."}, {"role": "user", "content": "Please look again."}]
    history: list[Json] = json.loads(json.dumps(_opening(random.choice(CITIES)) + turn * repeats))
    return history[:-2]


def _stub_problem(old: Json, new: Any, is_due: bool) -> str:
    if not is_due:
        what = "This result is one of the newest" if old["role"] == "tool" else "This message is not a result"
        return "" if new == old else f"{what}, so it should stay as it was."
    if not isinstance(new, dict) or new | {"content": ""} != old | {"content": ""}:
        return "Replace only the `content` of an old result, and keep all its other fields."
    if not isinstance(note := new.get("content"), str) or not note.strip():
        return "An old result's `content` should be a note in text, which tells the model that the result was removed."
    if note == old["content"]:
        return "This result is old, and it is still there. Count the results, and not the rounds or the messages."
    if note in old["content"]:
        return "This is a part of the result, and the model would take it for the whole. Say that it was removed."
    if len(note) > _LONGEST_STUB:
        return f"This note has {len(note)} characters. It can have at most {_LONGEST_STUB}."
    return ""


def _stubs(sizes: tuple[int, ...], keep: int, random: Random, stub_old_results: Any, repeats: int = 1) -> None:
    whole = _long_history(random, sizes, repeats)
    given = copy.deepcopy(whole)
    returned = attempt(stub_old_results, given, keep).result()
    stubbed = plain(returned, 6)
    if not isinstance(stubbed, list):
        raise Wrong(f"Your function returned `{shorten(repr(stubbed))}`. Return the new list of messages.")
    if given != whole:
        raise Wrong(
            "Your function changed the messages that it was given, so the real results are lost. A copy of a list "
            "still holds the same dicts. `dict(message, content=...)` makes a new one."
        )
    if len(stubbed) != len(whole):
        text = f"Given {len(whole)} messages, your function returned {len(stubbed)}. Every message keeps its place."
        raise Wrong(text, stubbed)
    results = [at for at, message in enumerate(whole) if message["role"] == "tool"]
    due = results[::-1][keep:]
    for at, (old, new) in enumerate(zip(whole, stubbed, strict=True)):
        if problem := _stub_problem(old, new, at in due):
            raise Wrong(f"With {counted(len(results), 'result')} and `keep={keep}`: {problem}", stubbed, at)
    if returned is given:
        raise Wrong("Your function returned the list that it was given. Return a new one even when nothing changes.")


STUB_OLD_RESULTS = Exercise(
    name="stub_old_results",
    parameters=("messages", "keep"),
    starter='''\
def stub_old_results(messages, keep):
    """Return the history with a stub in each result but the newest `keep`."""
    ...  # TODO''',
    hints=(
        'First count the messages with the role `"tool"`. How many of them are old?',
        (
            "Go through the messages from the oldest, and build a new list. While old results remain, append "
            "`dict(message, content=...)` in place of each result."
        ),
    ),
    solution="""\
def stub_old_results(messages, keep):
    old = sum(message["role"] == "tool" for message in messages) - keep
    shorter = []
    for message in messages:
        if message["role"] == "tool" and old > 0:
            message = dict(message, content="[Old result removed. Call again if you need it.]")
            old -= 1
        shorter.append(message)
    return shorter""",
    skeleton="""\
def stub_old_results(messages, keep):
    old = ____  # how many results need a stub
    shorter = []
    for message in messages:
        if ____:  # is this a result, and do old results remain?
            message = ____  # a copy of it, with your note as its content
            old -= 1
        shorter.append(message)
    return shorter""",
    situations=varied(
        {
            "one call a round": partial(_stubs, (1, 1, 1), 1),
            "rounds of several calls": partial(_stubs, (2, 1, 3), 2),
            "no old result": partial(_stubs, (1, 2), 3),
            "fewer results than keep": partial(_stubs, (1, 2), 4),
            "keep is 0": partial(_stubs, (1, 2), 0),
            "a chat with equal results": partial(_stubs, (1, 1), 3, repeats=3),
        }
    ),
)

EXERCISES = [TRIM_HISTORY, STUB_OLD_RESULTS]
