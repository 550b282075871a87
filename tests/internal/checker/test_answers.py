"""Every exercise, against its starter, its solution and the answers in tests/answers."""

from dataclasses import replace

import pytest
from answers import RIGHT, WRONG, answer_of

from course_lib._internal.checker import exercise, verdict
from course_lib._internal.checker.panel import feedback_html
from course_lib._internal.checker.verdict import problem_in
from course_lib._lessons import EXERCISES
from course_lib._lessons.checking import judge


@pytest.fixture
def to_the_first_problem(monkeypatch):
    """Only the first problem is explained, and the verdict is settled then."""

    def ending_the_check(situation, answer):
        problem = problem_in(situation, answer)
        return problem and replace(problem, never_ends=True)

    monkeypatch.setattr(verdict, "problem_in", ending_the_check)


@pytest.mark.parametrize("name", EXERCISES)
def test_the_skeleton_has_gaps_and_does_not_pass(name, to_the_first_problem):
    skeleton = EXERCISES[name].skeleton
    assert "____" in skeleton
    assert judge(name, answer_of(name, f"____ = None\n{skeleton}")).status == "failed"


@pytest.mark.slow
@pytest.mark.parametrize("name", EXERCISES)
def test_the_solution_passes_and_the_starter_is_not_started(name):
    feedback = judge(name, answer_of(name))
    assert (feedback.status, feedback.explanation, feedback.is_library_function) == ("passed", "", False)
    assert judge(name, answer_of(name, EXERCISES[name].starter)).status == "not started"


@pytest.mark.slow
@pytest.mark.parametrize(("name", "style"), RIGHT)
def test_accepts_any_style(name, style, monkeypatch):
    monkeypatch.setattr(exercise, "_SEEDS", [style])  # one draw, other for each style
    feedback = judge(name, answer_of(name, *RIGHT[name, style]))
    assert (feedback.status, feedback.explanation) == ("passed", "")


@pytest.mark.slow
@pytest.mark.parametrize(("name", "bug"), WRONG)
def test_names_the_bug(name, bug, monkeypatch, to_the_first_problem):
    words, *edits = WRONG[name, bug]
    for seeds in (exercise._SEEDS[:1], exercise._SEEDS):  # the first draw shows nearly every bug
        monkeypatch.setattr(exercise, "_SEEDS", seeds)
        feedback = judge(name, answer_of(name, *edits))
        if words in feedback.explanation:
            break
    assert feedback.status == "failed"
    assert words in feedback.explanation
    assert "Not yet" in feedback_html(feedback)


def _nested(value):
    return [value, [value], {"role": "assistant", "content": value, "tool_calls": [value]}]


ODD_VALUES = [
    *_nested(None),
    *_nested(7),
    *_nested({"function": []}),
    *_nested({"id": [], "type": {}, "function": {"name": [], "arguments": 1, "parameters": {"properties": 1}}}),
    *_nested({"role": "tool", "tool_call_id": [], "content": [None]}),
    ("a", "b"),
    {"type": "function", "function": {"name": 1, "parameters": {"type": "object", "properties": {1: {"type": []}}}}},
    "<b>text</b>",
    object(),
]


@pytest.mark.slow
@pytest.mark.parametrize("name", EXERCISES)
def test_an_answer_of_any_shape_gets_words(name, to_the_first_problem):
    for value in ODD_VALUES:
        feedback = judge(name, value if EXERCISES[name].parameters is None else lambda *_, odd=value, **__: odd)
        assert feedback.status == "failed", value
        assert "<b>text" not in feedback_html(feedback)
