"""The slides and the site show nothing that a teacher has solved."""

import json

import nbformat
import pytest
from hand_in_kit import MASTER, below, cell, edited, find, notebook, solved, sources_of, write
from nbformat.v4 import new_output

from scripts import catalog
from scripts.authoring import published as publishing
from scripts.authoring.digests import outputs_digest

LESSON = catalog.NOTEBOOKS / "05_review.ipynb"
CHECK = 'check("interview_loop"'


def printing(source, text, *tags):
    return cell(source, *tags, id=text, outputs=[new_output("stream", text=text)], execution_count=1)


@pytest.fixture
def published(tmp_path):
    return lambda data: publishing.published(write(tmp_path, {"a.ipynb": data}) / "a.ipynb")


@pytest.fixture
def reruns(monkeypatch):
    notebooks = []
    monkeypatch.setattr(publishing, "run_offline", notebooks.append)
    return notebooks


def test_an_untouched_lesson_is_published_as_it_is_and_is_not_run(reruns, capsys):
    for lesson in catalog.lessons():
        assert publishing.published(lesson.path) == lesson.path.read_text(encoding="utf-8")
    assert (reruns, capsys.readouterr().out) == ([], "")


@pytest.mark.slow
def test_a_solved_lesson_is_published_as_it_was_shipped(published, capsys):
    mine = edited(solved(), interview_loop="def interview_loop(*_): SECRET", **{"written-answer": "SECRET"})
    find(mine, "raises-exception")["outputs"] = [new_output("stream", text="SECRET")]
    mine["metadata"]["widgets"] = {"state": "SECRET"}
    text = published(below(mine, CHECK, printing("draft = 'SECRET'", "SECRET")))
    assert "SECRET" not in text
    assert sources_of(json.loads(text)) == sources_of(json.loads(LESSON.read_bytes()))
    assert outputs_digest(nbformat.reads(text, 4)) == outputs_digest(nbformat.read(LESSON, 4))
    assert "no tag `for-students`: draft =" in capsys.readouterr().out


def test_outputs_that_outlive_a_deleted_answer_are_made_again(published, reruns):
    mine = json.loads(LESSON.read_bytes())
    find(mine, CHECK)["outputs"] = [new_output("stream", text="Passed")]
    published(mine)
    assert len(reruns) == 1


def test_a_tagged_cell_keeps_its_output_unless_it_used_an_answer(published, reruns):
    own = [printing("demo()", "SHOWN", "for-students"), printing("help(interview_loop)", "SECRET", "for-students")]
    data = json.loads(published(below(json.loads(LESSON.read_bytes()), CHECK, *own)))
    assert find(data, "demo()")["outputs"][0]["text"] == ["SHOWN"]
    assert find(data, "demo()")["metadata"]["tags"] == ["for-students"]
    assert find(data, "help(")["outputs"] == []


def test_a_lesson_that_fails_without_a_changed_cell_is_refused(published, monkeypatch):
    def fail(*_):
        raise publishing.CellExecutionError("", "NameError", "name 'check' is not defined")

    monkeypatch.setattr(publishing, "run_offline", fail)
    with pytest.raises(SystemExit, match=r"'check' is not defined.*`for-students`"):
        published(edited(solved(), **{"import json": "from course_lib import *"}))


def test_a_master_loses_its_marked_answers_and_keeps_its_folds(published):
    text = published(MASTER.read_bytes())
    assert [words for words in ("budget -= 1", "Count every round", "invent a shelf") if words in text] == []
    fold = cell("<details><summary>Why</summary>Two and two.</details>", "solution", kind="markdown", id="a")
    assert "Two and two." in published(notebook(fold))
    with pytest.raises(SystemExit, match="Cell 1"):
        published(notebook(printing("### SOLUTION\n1\n### END", "1")))
    with pytest.raises(SystemExit, match="is not a notebook"):
        published(b"%PDF")
