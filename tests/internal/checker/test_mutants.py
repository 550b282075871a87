"""Break each solution in every small way. The check rejects each mutant, or tests/answers says why it is right."""

import pytest
from answers import EQUIVALENT, answer_of
from mutants import mutants_of

from course_lib._internal.checker import attempt, exercise, script
from course_lib._internal.checker.verdict import problem_in
from course_lib._lessons import EXERCISES

pytestmark = pytest.mark.filterwarnings("ignore:coroutine .* was never awaited")
SAME_AS_ANOTHER = {"interview_loop"}  # it has the solution and the situations of run_agent


def first_problem(situations, answer):
    """The situation that rejects a mutant moves to the front, since it often rejects the next one too."""
    for at, situation in enumerate(situations):
        if problem := problem_in(situation, answer):
            situations.insert(0, situations.pop(at))
            return problem
    return None


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name in EXERCISES if name not in SAME_AS_ANOTHER])
def test_every_mutant_is_rejected_or_explained(name, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(exercise, "_SEEDS", [""])
    monkeypatch.setattr(script, "MOST_REQUESTS", 14)  # no right answer needs more, and long histories are slow
    situations = list(EXERCISES[name].situations.values())
    assert first_problem(situations, answer_of(name)) is None
    # A mutant that cannot even be defined never gets as far as `check`.
    made = {
        change: attempt.attempt(answer_of, name, source)
        for change, source in mutants_of(EXERCISES[name].solution).items()
    }
    problems = {
        change: first_problem(situations, outcome.value) for change, outcome in made.items() if not outcome.error
    }
    passing = {change for change, problem in problems.items() if problem is None}
    explained = {change for (owner, _), changes in EQUIVALENT.items() if owner == name for change in changes}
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
