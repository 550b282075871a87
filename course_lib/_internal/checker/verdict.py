"""Run an answer in each of an exercise's situations, and give the verdict."""

import inspect
import os
from typing import Any

from ..notebook import PlainError, kernel_shell
from .compiled import has_gap, is_library_function, is_untouched
from .exercise import CheckError, Exercise, Problem, Situation, Wrong
from .feedback import Feedback, Status
from .offline import offline
from .panel import feedback_html

VERDICT_KEY = "course_check"


class CheckFailed(PlainError, AssertionError):
    """The answer is not right yet. The message names the bug."""


def report(feedback: Feedback) -> None:
    """Show feedback on an answer, and raise `CheckFailed` if it is wrong. An untouched starter does not raise."""
    error = (CheckFailed if feedback.status == "failed" else CheckError)(feedback.explanation)
    if kernel_shell():
        from IPython.display import publish_display_data

        # The grader reads the verdict from the output's metadata.
        verdict = {key: getattr(feedback, key) for key in ("status", "explanation", "is_library_function")}
        verdict["name"] = feedback.exercise.name
        text = f"{feedback.headline}\n{feedback.explanation}".strip()
        publish_display_data({"text/html": feedback_html(feedback), "text/plain": text}, {VERDICT_KEY: verdict})
        if "PYTEST_VERSION" not in os.environ:  # nbval shows the error alone, so there it has to hold the reason
            vars(error)["_render_traceback_"] = lambda: [f"{type(error).__name__}: see the feedback above."]
    else:
        print(feedback.headline)
    if feedback.problem:
        raise error


@offline()  # also between two attempts, when a thread of the answer's may still be running
def feedback_on(exercise: Exercise, answer: Any) -> Feedback:
    results: dict[str, bool | None] = dict.fromkeys(exercise.situations)
    first_problem = None
    try:
        if is_untouched(answer, exercise.starter):
            return Feedback(exercise, "not started", symptom=_symptom(answer, exercise))
        if problem := _problem_before_calling(answer, exercise):
            return Feedback(exercise, "failed", results=(("calling your function", False),), problem=problem)
        is_ours = is_library_function(answer, exercise.parameters or ())
        for title, situation in exercise.situations.items():
            problem = problem_in(situation, answer)
            results[title] = problem is None
            first_problem = first_problem or problem
            if problem and problem.never_ends:
                break
    except (Exception, CheckError) as error:
        if not first_problem:  # a fault that was found before the check failed is still a fault
            reason = error if isinstance(error, CheckError) else CheckError.of(error)
            return Feedback(exercise, "not checked", problem=Problem(str(reason)))
    status: Status = "failed" if first_problem else "passed"
    return Feedback(
        exercise, status, results=tuple(results.items()), problem=first_problem, is_library_function=is_ours
    )


def problem_in(situation: Situation, answer: Any) -> Problem | None:
    try:
        situation(answer)
    except Wrong as wrong:
        return wrong.problem
    return None


def _symptom(starter: Any, exercise: Exercise) -> tuple[Any, ...]:
    """The history that a broken starter sends, without the explanation that would give the bug away."""
    situations = exercise.situations.values() if exercise.starts_broken and callable(starter) else ()
    problems = (problem_in(situation, starter) for situation in situations)
    return next((problem.history for problem in problems if problem), ())


def _problem_before_calling(answer: Any, exercise: Exercise) -> Problem | None:
    if exercise.parameters is None:
        return None
    if not callable(answer):
        return Problem(f"`check` got a `{type(answer).__name__}`. Pass your function's name, without brackets.")
    if has_gap(answer):
        return Problem("A gap `____` is still in your code. Replace it with what its comment describes.")
    try:
        inspect.signature(answer).bind(*exercise.parameters)
    except TypeError:
        return Problem(f"Your function must take the parameters `({', '.join(exercise.parameters)})`.")
    except ValueError:
        pass  # a built-in has no signature to read, and the situations will judge it
    return None
