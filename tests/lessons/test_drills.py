from random import Random

import pytest
from lesson_files import read

from course_lib import diagnose
from course_lib._internal.views.html import RED
from course_lib._lessons import l18_debugging_drills as drills
from course_lib._lessons.checking import judge
from course_lib._lessons.transcripts import CAUSES, transcript
from course_lib.widgets import drill

# What `diagnose` calls each cause. The rest show only in what the messages mean.
KINDS = {
    "call skipped": "unanswered-call",
    "reply not appended": "orphan-result",
    "only text kept": "calls-dropped",
    "reply twice": "request-appended-twice",
    "wrong id": "wrong-call-id",
    "result not text": "content-not-text",
    "not awaited": "unawaited-coroutine",
    "bad trim": "orphan-result",
    "question twice": "repeated-question",
    "call as text": "call-written-as-text",
    "repeated call": "repeated-call",
}


@pytest.fixture(autouse=True)
def nothing_checked_yet():
    drills._last_checked.clear()


@pytest.mark.parametrize("cause", CAUSES)
def test_diagnose_agrees_with_each_transcript(cause):
    for seed in range(20):
        made = transcript(cause, Random(seed))
        found = [(finding.kind, finding.index) for finding in diagnose(made.messages)]
        assert found == ([(KINDS[cause], made.at_fault[0])] if cause in KINDS else []), seed


def test_a_new_run_comes_only_after_a_try_and_an_answer_keeps_its_verdict():
    first = drill(6)
    assert judge("drill_6", ...).status == "not started"
    assert drill(6) == first
    answer = {"run": 1, "message": None, "cause": "none"}
    assert judge("drill_6", answer).status == "passed"
    assert (drill(6).run, drill(5).run, drill(6, run=1)) == (2, 1, first)
    assert judge("drill_6", answer).status == "passed"
    assert {drills.transcript_of(6, run).cause for run in range(1, len(CAUSES) + 1)} == set(CAUSES)


def test_the_picture_names_every_cause_alike_and_marks_nothing():
    for number in range(1, 11):
        html = drill(number)._repr_html_()
        assert RED not in html
        assert {html.count(f'"{cause}"') for cause in CAUSES} == {1}


def test_the_lesson_lists_the_causes_and_solves_its_example():
    prose = "".join(cell.source for cell in read("18_debugging_drills").cells if cell.cell_type == "markdown")
    assert [name for name, cause in CAUSES.items() if f'| `"{name}"` | {cause.meaning} |' not in prose] == []
    example = drills.transcript_of(0, 1)
    assert f'"message": {example.at_fault[0]}, "cause": "{example.cause}"' in prose


@pytest.mark.parametrize("arguments", [(11,), ("1",), (1, 0), (1, "2")])
def test_a_drill_that_does_not_exist_is_refused(arguments):
    with pytest.raises(ValueError, match=r"from [01]"):
        drill(*arguments)
