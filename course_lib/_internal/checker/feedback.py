"""What a check found, as data."""

from dataclasses import dataclass
from typing import Any, Literal

from .exercise import Exercise, Problem

Status = Literal["passed", "failed", "not started", "not checked"]


@dataclass(frozen=True)
class Feedback:
    exercise: Exercise
    status: Status
    results: tuple[tuple[str, bool | None], ...] = ()  # (situation, whether it passed). None: not tried
    problem: Problem | None = None
    symptom: tuple[Any, ...] = ()
    is_library_function: bool = False

    @property
    def headline(self) -> str:
        if self.status in ("not started", "not checked"):
            return f"{self.status.capitalize()}: {self.exercise.name}"
        score = f"{sum(bool(passed) for _, passed in self.results)} of {len(self.results)}"
        return f"{'Passed' if self.status == 'passed' else 'Not yet'}: {score} situations pass"

    @property
    def explanation(self) -> str:
        if self.problem is None:
            return ""
        if self.status == "not checked":
            return self.problem.text
        return f"In the situation '{self.first_failure}': {self.problem.text}\n{self.problem.code}".strip()

    @property
    def first_failure(self) -> str:
        return next(title for title, passed in self.results if not passed)
