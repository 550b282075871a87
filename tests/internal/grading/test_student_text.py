"""Nothing that a student wrote in words is dropped in silence. No kernel runs here."""

import json

import pytest
from hand_in_kit import MASTER, as_bytes, below, cell, edited, handout_in, marked, notebook, rows_of, solved, write

from course_lib._internal.grading.gradebook import write_gradebook
from course_lib._internal.grading.marking import Grader
from course_lib._internal.grading.notebooks import read
from course_lib._internal.grading.student_text import name_in, student_text
from course_lib._lessons import LESSONS

BOX = "written-answer"


@pytest.fixture(params=["a lesson", "a lesson's handout", "a master's handout"])
def given(request, tmp_path):
    """What the student got, and what the teacher passes as --lesson."""
    if request.param == "a master's handout":
        return handout_in(tmp_path, MASTER.read_bytes()), tmp_path / "master.ipynb"
    return solved() if request.param == "a lesson" else handout_in(tmp_path, solved()), None


@pytest.fixture
def row_of(tmp_path, monkeypatch):
    monkeypatch.setattr(Grader, "mark_exercises", lambda *_: {})

    def row(work, asked_for):
        work = json.loads(json.dumps(work))
        for one in work["cells"]:
            one.pop("id", None)
        return marked(write(tmp_path / "in", {"a.ipynb": work}), asked_for)

    return row


def test_a_notebook_that_is_filled_in_as_asked_gets_no_note(given, row_of):
    work, master = given
    row = row_of(
        below(edited(work, **{BOX: "Two lists.", "student-name": "Zoë"}), BOX, cell("def helper(): ..."), cell("")),
        master,
    )
    assert (row.name, row.written, row.other_text, row.notes) == ("Zoë", ["Two lists."], "", [])


@pytest.mark.parametrize("kind", ["markdown", "raw", "code"])
@pytest.mark.parametrize(("box", "answer"), [("", "Second."), ("First.", "First.\n\nSecond."), (None, "Second.")])
def test_an_answer_in_a_new_cell_below_its_box_or_in_its_place(given, row_of, kind, box, answer):
    work, master = given
    assert row_of(edited(below(work, BOX, cell("Second.", kind=kind)), **{BOX: box}), master).written == [answer]


def test_an_answer_that_is_typed_as_a_string(given, row_of):
    work, master = given
    assert row_of(below(work, BOX, cell('why = "Two lists."')), master).written == ['why = "Two lists."']


def test_text_anywhere_else_gets_a_column_and_a_note(given, row_of, tmp_path):
    work, master = given
    work["cells"].append(cell("=My answer is here.", kind="markdown"))
    [row] = rows_of(write_gradebook([row_of(work, master)], tmp_path / "marks.csv")).values()
    assert (row["written_1"], row["other_text"]) == ("", "'=My answer is here.")
    assert row["note"] == f"Read other_text, from cell {len(work['cells'])}."


@pytest.mark.parametrize(
    ("kind", "text"), [("markdown", "**Your explanation:** it repeats."), ("code", "# It repeats."), ("code", "'Why'")]
)
def test_words_that_look_like_a_prompt_or_like_code_are_kept(given, row_of, tmp_path, kind, text):
    work, master = given
    work["cells"].append(cell(text, kind=kind))
    [row] = rows_of(write_gradebook([row_of(work, master)], tmp_path / "marks.csv")).values()
    assert row["other_text"] == text


def test_without_its_master_a_handout_still_knows_its_own_cells(tmp_path, row_of):
    work = below(handout_in(tmp_path, MASTER.read_bytes()), BOX, cell("Mine.", kind="markdown"))
    assert (row_of(work, None).written, row_of(work, None).notes) == (["Mine."], [])
    assert "--lesson=MASTER" in row_of(work | {"metadata": {}}, None).notes[0]


def test_a_deleted_written_answer_does_not_shift_the_next():
    first, second = (cell(text, BOX, kind="raw", id=text) for text in ("one", "two"))
    master = read(as_bytes(notebook(first, second)))
    assert student_text(read(as_bytes(notebook(second))), master, LESSONS).answers == ["", "two"]


def test_the_first_releases_untouched_prompts_are_no_name_and_no_answer():
    prompts = ["**Your name:** *double-click here to type it*", "**Your explanation:** *double-click here to write it*"]
    work = read(as_bytes(notebook(*(cell(text, kind="markdown") for text in prompts))))
    assert (name_in(work), student_text(work, None, LESSONS).answers) == ("", [""])
