"""The drills of 18_debugging_drills. An answer names its run, so it gets the same verdict in any kernel."""

import difflib
import re
from collections import Counter
from functools import partial
from random import Random
from typing import Any

from .drill_view import Drill
from .kit import Exercise, Wrong, shorten
from .transcripts import CAUSES, Transcript, transcript

# The cause in the first run of each drill. Drill 0 is the lesson's worked example.
_FIRST_CAUSES = (
    "only text kept",
    "call skipped",
    "wrong id",
    "not awaited",
    "reply twice",
    "bad trim",
    "none",
    "call as text",
    "error hidden",
    "results swapped",
    "injection",
)

_last_checked: Counter[int] = Counter()  # for each drill, the highest run that this kernel has checked


def transcript_of(number: int, run: int) -> Transcript:
    """A drill goes through all the causes before it repeats one."""
    others = [cause for cause in CAUSES if cause != _FIRST_CAUSES[number]]
    causes = [_FIRST_CAUSES[number], *Random(number).sample(others, len(others))]
    return transcript(causes[(run - 1) % len(causes)], Random(f"drill {number}, run {run}"))


def drill(number: int, run: int | None = None) -> Drill:
    """A transcript with at most one fault. Once an answer has been checked, the next call gives a new run."""
    if not isinstance(number, int) or not 0 <= number < len(_FIRST_CAUSES):
        raise ValueError(f"The drills are numbered from 0 to {len(_FIRST_CAUSES) - 1}, and {number!r} is not one.")
    run = _last_checked[number] + 1 if run is None else run
    if not _is_a_run(run):
        raise ValueError(f"run is a whole number from 1, and not {run!r}.")
    return Drill(number, run, transcript_of(number, run).messages)


def _is_a_run(run: Any) -> bool:
    return type(run) is int and run > 0


def _read(answer: Any) -> tuple[int, int | None, str]:
    if not isinstance(answer, dict) or set(answer) != {"run", "message", "cause"}:
        raise Wrong('An answer is a dict with three keys: `{"run": 1, "message": 4, "cause": "wrong id"}`.')
    if not _is_a_run(answer["run"]):
        raise Wrong('`"run"` is the number in the title of the transcript, without quotes.')
    if answer["message"] is not None and type(answer["message"]) is not int:
        raise Wrong('`"message"` is the number of one message, without quotes. For a healthy run it is `None`.')
    cause = " ".join(re.findall(r"[^\s_-]+", str(answer["cause"]).lower()))
    if cause not in CAUSES:
        close = difflib.get_close_matches(cause, CAUSES, n=1)
        advice = f'Did you mean `"{close[0]}"`?' if close else "Open “The causes” under the transcript, and copy one."
        raise Wrong(f"`{shorten(repr(answer['cause']))}` is not in the list of causes. {advice}")
    return answer["run"], answer["message"], cause


def _judge(number: int, part: str, answer: Any) -> None:
    run, index, cause = _read(answer)
    _last_checked[number] = max(_last_checked[number], run)
    truth = transcript_of(number, run)
    if (cause == truth.cause) if part == "cause" else (index in truth.at_fault):
        return
    at_fault = truth.at_fault[0]
    found = "is healthy" if at_fault is None else f'has the cause `"{truth.cause}"`, in message {at_fault}'
    text = (
        f"Run {run} {found}. {CAUSES[truth.cause].explanation} "
        f'To try a new transcript, run the cell `drill({number})` again, and put its number in `"run"`.'
    )
    raise Wrong(text, truth.messages, at_fault)


def _exercise(number: int) -> Exercise:
    name = f"drill_{number}"
    first = transcript_of(number, 1)
    return Exercise(
        name=name,
        parameters=None,
        starter=f'{name} = ...  # TODO: {{"run": 1, "message": ..., "cause": "..."}}',
        hints=(
            "Start with the ids. Each call needs exactly one result, straight after its reply, with the same id.",
            "If the ids are right, read the contents. Does each result answer its own call? "
            "Did the user ask for each call, and does each fact in an answer come from a result?",
        ),
        skeleton=f"""\
{name} = {{
    "run": ____,  # the number in the title of the transcript
    "message": ____,  # the first message that is wrong, or None
    "cause": ____,  # a name from the list of causes, in quotes
}}""",
        solution=f'{name} = {{"run": 1, "message": {first.at_fault[0]}, "cause": "{first.cause}"}}',
        situations={f"the {part}": partial(_judge, number, part) for part in ("message", "cause")},
    )


EXERCISES = [_exercise(number) for number in range(1, len(_FIRST_CAUSES))]
