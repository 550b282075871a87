"""Run an answer in each of an exercise's situations, and give the verdict."""

import inspect
from functools import partial
from typing import Any

from ..notebook import PlainError, kernel_shell
from ..wording import shorten
from .compiled import is_library_function, is_untouched
from .exercise import Exercise, Situation, Wrong
from .feedback import Feedback, Problem
from .panel import feedback_html

VERDICT_KEY = "course_check"


class CheckFailed(PlainError, AssertionError):
    """The answer is not right yet. The message names the bug."""


def report(feedback: Feedback) -> None:
    """Show feedback on an answer, and raise `CheckFailed` if it is wrong. An untouched starter does not raise."""
    if kernel_shell():
        from IPython.display import publish_display_data

        # The grader reads the verdict from the output's metadata.
        verdict = {key: getattr(feedback, key) for key in ("name", "status", "explanation", "is_library_function")}
        publish_display_data(
            {"text/html": feedback_html(feedback), "text/plain": feedback.headline}, {VERDICT_KEY: verdict}
        )
    else:
        print(feedback.headline)
    if feedback.status == "failed":
        raise CheckFailed(feedback.explanation)  # nbval shows the error alone, so it repeats the feedback


def feedback_on(exercise: Exercise, answer: Any) -> Feedback:
    feedback = partial(
        Feedback, exercise.name, hints=exercise.hints, solution=exercise.solution, skeleton=exercise.skeleton
    )
    if is_untouched(answer, exercise.starter):
        return feedback("not started", symptom=_symptom(answer, exercise))
    if problem := _signature_problem(answer, exercise):
        return feedback("failed", results=(("calling your function", False),), problem=problem)
    results: dict[str, bool | None] = dict.fromkeys(exercise.situations)
    first_problem = None
    for title, situation in exercise.situations.items():
        problem = problem_in(situation, answer)
        results[title], first_problem = problem is None, first_problem or problem
        if problem and problem.never_ends:
            break
    return feedback(
        "failed" if first_problem else "passed",
        results=tuple(results.items()),
        problem=first_problem,
        is_library_function=is_library_function(answer, exercise.parameters or ()),
    )


def problem_in(situation: Situation, answer: Any) -> Problem | None:
    try:
        situation(answer)
    except Wrong as wrong:
        return wrong.problem
    except Exception as error:
        text = (
            "The check could not read what your answer gave it, so that is not in the shape that the exercise "
            f"describes. Print it, and compare. The check stopped at `{type(error).__name__}: "
            f"{shorten(str(error), 200)}`."
        )
        return Problem(text, is_unforeseen=True)
    return None


def _symptom(starter: Any, exercise: Exercise) -> tuple[Any, ...]:
    """The history that a broken starter sends, without the explanation that would give the bug away."""
    situations = exercise.situations.values() if exercise.starts_broken and callable(starter) else ()
    problems = (problem_in(situation, starter) for situation in situations)
    return next((problem.history for problem in problems if problem), ())


def _signature_problem(answer: Any, exercise: Exercise) -> Problem | None:
    if exercise.parameters is None:
        return None
    if not callable(answer):
        return Problem(
            f"`check` needs the function itself, and got a `{type(answer).__name__}`. Pass its name without brackets."
        )
    try:
        inspect.signature(answer).bind(*exercise.parameters)
    except TypeError:
        return Problem(
            f"Your function must take the parameters `({', '.join(exercise.parameters)})`, "
            f"and it takes `({', '.join(inspect.signature(answer).parameters)})`."
        )
    except ValueError:
        pass  # a built-in has no signature to read, and the situations will judge it
    return None
