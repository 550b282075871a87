"""What an exercise is made of."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from random import Random
from typing import Any

from ..notebook import PlainError, in_browser, needs_full_course
from ..wording import shorten

# Takes the learner's answer, and raises Wrong if it misbehaves.
Situation = Callable[[Any], object]
_SEEDS = ("", " again", " once more")


class CheckError(PlainError):
    """The check could not do its work. That says nothing about the answer."""

    @classmethod
    def of(cls, error: Exception) -> "CheckError":
        if isinstance(error, ImportError) and in_browser():
            return cls(needs_full_course("This check"))
        return cls(
            "The check itself failed. This is a fault in the course, and your answer may be right. Restart the kernel "
            f"and try again. If it stays, report this error: {type(error).__name__}: {shorten(str(error), 200)}"
        )


@dataclass(frozen=True)
class Problem:
    """What went wrong in one situation, in the learner's terms."""

    text: str
    history: tuple[Any, ...] = ()
    index: int | None = None  # the message at fault
    code: str = ""  # the learner's line that raised
    server_words: str = ""
    printed: str = ""
    never_ends: bool = False  # or for another reason, no further situation should be tried


class Wrong(Exception):
    """`index` marks a message of `history`, and `details` are further fields of `Problem`."""

    def __init__(self, text: str, history: Sequence[Any] = (), index: int | None = None, **details: Any) -> None:
        super().__init__(text)
        self.problem = Problem(text, tuple(history), index, **details)

    def having(self, **details: Any) -> "Wrong":
        return Wrong(**vars(self.problem) | details)


@dataclass(frozen=True)
class Exercise:
    name: str
    parameters: tuple[str, ...] | None  # None if the answer is a value, not something to call
    starter: str
    hints: tuple[str, str]
    solution: str
    situations: Mapping[str, Situation]  # simplest first, since the first failure is the one explained
    starts_broken: bool = False  # the starter is code to repair, so its symptom is worth showing
    skeleton: str = ""  # the solution with gaps, offered between the second hint and the solution


def varied(situations: Mapping[str, Callable[[Random, Any], None]]) -> dict[str, Situation]:
    """Run each situation with three draws of its values. The seeds are fixed, so only behaviour decides a verdict."""
    return {title: partial(_with_each_seed, title, situation) for title, situation in situations.items()}


def _with_each_seed(title: str, situation: Callable[[Random, Any], None], answer: Any) -> None:
    for seed in _SEEDS:
        situation(Random(title + seed), answer)
