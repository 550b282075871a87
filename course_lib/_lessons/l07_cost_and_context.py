"""The exercises of 07_cost_and_context."""

import json
from functools import partial
from typing import Any

from ..examples import written_reply
from .kit import Exercise, Json, Wrong, attempt, counted, judge_history, plain, shorten
from .travel import weather_in, with_ids

_OPENING = [{"role": "system", "content": "You help travellers."}, {"role": "user", "content": "Plan a week for me."}]
_FOLLOW_UP = [{"role": "assistant", "content": "It will be mild."}, {"role": "user", "content": "Please look again."}]


def _history(rounds: str) -> list[Json]:
    """`"Nara, Kobe Uji"` is a round of one call and a round of two. A round with no city ends a turn of a chat.

    Some servers give every call the same id. So here too, a round that comes again gives equal messages.
    """
    history: list[Json] = [*_OPENING]
    for cities in rounds.split(","):
        calls = with_ids(*map(weather_in, cities.split()))
        text = "I will look these up." if len(calls) > 1 else None  # text beside calls does not make a reply an answer
        history += [plain(written_reply(*calls)) | {"content": text}] if calls else _FOLLOW_UP
        for call in calls:
            forecast = "Mild and dry, with no change all week. " * 5
            history.append({"role": "tool", "tool_call_id": call.id, "name": call.name, "content": forecast})
    return history


def _new_list(function: Any, whole: list[Json], number: int) -> list[Any]:
    given = json.loads(json.dumps(whole))
    returned = attempt(function, given, number).result()
    if not isinstance(returned, list | tuple):
        raise Wrong(f"Your function returned `{shorten(repr(returned))}`. Return the new list of messages.")
    if given != whole:
        raise Wrong(
            "Your function changed the list that it was given, or a message in it, so the full history is lost. "
            "Build a new list. A copy of a list still holds the same dicts: `dict(message, ...)` makes a new one."
        )
    if returned is given:
        raise Wrong(
            "Your function returned the same list that it was given, so appending to one would change the other. "
            "Return a new list even when nothing changes: `list(messages)` makes one."
        )
    return [*plain(returned, 6)]


def _trims(rounds: str, limit: int, count: int, trim_history: Any) -> None:
    """`count` messages should stay after the first two."""
    whole = _history(rounds)
    trimmed = _new_list(trim_history, whole, limit)
    if trimmed == _OPENING + whole[len(whole) - count :]:
        return
    task = f"Given {len(whole)} messages and `limit={limit}`, your function"
    if whole.count(whole[-1]) > 1:
        text = f"{task} should keep the last {count}, though some rounds are equal. Work with positions in the list:"
        raise Wrong(f"{text} `index`, `remove`, `in` and an id cannot tell equal messages apart.", whole)
    for at, entry in enumerate(trimmed):
        if entry not in whole:
            text = "This entry is none of the messages that your function was given. Keep or drop each one as it is,"
            raise Wrong(f"{text} and join two lists with `+`.", trimmed, at)
    if trimmed[:2] != _OPENING:
        text = f"{task} did not begin with the system message and the question. The first two messages always stay."
        raise Wrong(text, trimmed, 0)
    if trimmed != [message for message in whole if message in trimmed]:
        text = f"{task} returned a message twice, or changed the order."
        raise Wrong(f"{text} Take the recent ones from `messages[2:]`, and keep the oldest first.", trimmed)
    judge_history(trimmed, f"{task} separated a call from its result. Drop whole rounds only.")
    if len(trimmed) > limit:
        raise Wrong(f"{task} returned {len(trimmed)} messages. The first two count towards the limit.", trimmed)
    text = f"{task} should keep the first two messages and the last {count}."
    raise Wrong(f"{text} Drop the oldest first. Drop no more than you must.", trimmed)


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
    situations={
        "short enough already": partial(_trims, "Nara, Kobe", 9, 4),
        "an exact fit": partial(_trims, "Nara Kobe, Uji", 7, 5),
        "a cut between rounds": partial(_trims, "Nara, Kobe, Uji, Ise", 6, 4),
        "a cut inside a round": partial(_trims, "Nara, Kobe, Uji", 5, 2),
        "rounds of several calls": partial(_trims, "Nara, Kobe Uji Ise, Gifu Naha", 8, 3),
        "an oldest round of two calls": partial(_trims, "Nara Kobe, Uji, Ise", 8, 4),
        "a long run": partial(_trims, "Nara, Kobe, Uji Ise, Gifu, Naha Akita, Otaru, Beppu", 14, 12),
        "a newest round that is too big": partial(_trims, "Nara, Kobe Uji Ise", 5, 0),
        "no room for a round": partial(_trims, "Nara Kobe, Uji", 2, 0),
        "equal rounds": partial(_trims, "Nara, Kobe, Nara, Nara", 7, 4),
    },
)

_LONGEST_STUB = 100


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


def _stubs(rounds: str, keep: int, stub_old_results: Any) -> None:
    whole = _history(rounds)
    stubbed = _new_list(stub_old_results, whole, keep)
    if len(stubbed) != len(whole):
        text = f"Given {len(whole)} messages, your function returned {len(stubbed)}. Every message keeps its place."
        raise Wrong(text, stubbed)
    results = [at for at, message in enumerate(whole) if message["role"] == "tool"]
    due = results[::-1][keep:]
    for at, (old, new) in enumerate(zip(whole, stubbed, strict=True)):
        if problem := _stub_problem(old, new, at in due):
            raise Wrong(f"With {counted(len(results), 'result')} and `keep={keep}`: {problem}", stubbed, at)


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
    situations={
        "one call a round": partial(_stubs, "Nara, Kobe, Uji", 1),
        "rounds of several calls": partial(_stubs, "Nara Kobe, Uji, Ise Gifu Naha", 2),
        "no old result": partial(_stubs, "Nara, Kobe Uji", 3),
        "fewer results than keep": partial(_stubs, "Nara, Kobe Uji", 4),
        "keep is 0": partial(_stubs, "Nara, Kobe Uji", 0),
        "a chat with equal results": partial(_stubs, "Nara, Kobe, , Nara, Kobe, , Nara, Kobe", 3),
    },
)

EXERCISES = [TRIM_HISTORY, STUB_OLD_RESULTS]
