"""Break each solution in every small way. The check rejects each mutant, or tests/answers says why it is right."""

import pytest
from answers import EQUIVALENT, answer_of
from mutants import mutants_of

from course_lib._internal.checker import attempt
from course_lib._internal.checker.verdict import problem_in
from course_lib._lessons import EXERCISES

pytestmark = pytest.mark.filterwarnings("ignore:coroutine .* was never awaited")


def first_problem(name, answer):
    problems = (problem_in(situation, answer) for situation in EXERCISES[name].situations.values())
    return next(filter(None, problems), None)


@pytest.mark.parametrize("name", EXERCISES)
def test_every_mutant_is_rejected_or_explained(name, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    assert first_problem(name, answer_of(name)) is None  # this also pays for the first imports
    # A mutant that cannot even be defined never gets as far as `check`.
    made = {
        change: attempt.attempt(answer_of, name, source)
        for change, source in mutants_of(EXERCISES[name].solution).items()
    }
    problems = {change: first_problem(name, outcome.value) for change, outcome in made.items() if not outcome.error}
    passing = {change for change, problem in problems.items() if problem is None}
    explained = {change for (exercise, _), changes in EQUIVALENT.items() if exercise == name for change in changes}
    faults = [
        *(f"passes, and has no reason: {change!r}" for change in sorted(passing - explained)),
        *(f"has a reason, and does not pass: {change!r}" for change in sorted(explained - passing)),
    ]
    print(f"{name}: {len(problems)} mutants, {len(passing)} pass")
    assert len(problems) > len(passing)
    if faults:
        pytest.fail("\n".join(faults), pytrace=False)


def test_each_kind_of_change_is_made():
    source = "def f(xs):\n    for x in xs:\n        y = x\n        if y > 1:\n            raise E(y)\n    return xs"
    assert {
        "drop: y = x",
        "move down: y = x",
        "unindent: if y > 1",
        "indent: return xs",
        "y > 1 -> not y > 1",
        "y > 1 -> y >= 1",
        "1 -> 2 in y > 1",
        "return for raise: raise E(y)",
        "only once: for x in xs",
    } <= set(mutants_of(source))
