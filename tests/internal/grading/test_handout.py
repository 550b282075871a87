"""The students' copy holds no answer, or it is not written."""

import json

import nbformat
import pytest
from hand_in_kit import (
    EXERCISE_NAMES,
    MASTER,
    cell,
    edited,
    find,
    handout_in,
    nbgrader,
    notebook,
    solution,
    solved,
    write,
)
from support import NOTEBOOKS

from course_lib import handout
from course_lib._internal.grading.notebooks import BadNotebook
from course_lib._lessons import EXERCISES

STUB = "# YOUR CODE HERE\nraise NotImplementedError"
ANSWER = cell("def double(n):\n" + solution("return sum([n, n]) + 0 * len('long enough')", "    "))


@pytest.fixture
def handed_out(tmp_path):
    return lambda *cells: ["".join(one["source"]) for one in handout_in(tmp_path, notebook(*cells))["cells"]]


@pytest.fixture
def command(tmp_path, monkeypatch):
    def run(master):
        write(tmp_path, {"master.ipynb": master})
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr("sys.argv", ["handout", "master.ipynb", "out/copy.ipynb"])
        handout.main()
        return (tmp_path / "out/copy.ipynb").read_text(encoding="utf-8")

    return run


@pytest.mark.slow
def test_the_worked_master_goes_out_with_a_list_of_what_was_taken_out(command, capsys):
    text = command(MASTER.read_bytes())
    nbformat.validate(nbformat.reads(text, 4))
    secrets = ["SOLUTION", "HIDDEN", "budget -= 1", "Count every round", "invent a shelf", "For the teacher"]
    assert [words for words in secrets if words in text or words not in MASTER.read_text(encoding="utf-8")] == []
    assert capsys.readouterr().out.splitlines()[1:] == [
        "  cell 1: everything, since it is tagged `solution`",
        "  cell 6: the solution",
        "  cell 7: the hidden tests",
        "  cell 9: the solution",
        "  cell 15: everything, since it is tagged `solution`",
        "The copy was graded as it is, on 3 exercises, and earned no point.",
    ]


@pytest.mark.slow
def test_a_copy_that_earns_a_point_is_not_written(command, tmp_path):
    with pytest.raises(SystemExit, match=r"untouched copy passes twice, in cell 2.*BEGIN SOLUTION"):
        command(notebook(cell("def double(n): return 2 * n"), cell("# twice\nassert double(2) == 4", "graded")))
    assert not (tmp_path / "out").exists()


def test_a_handout_overwrites_nothing(command, tmp_path):
    write(tmp_path, {"out/copy.ipynb": b"mine"})
    with pytest.raises(SystemExit, match="nothing was written"):
        command(MASTER.read_bytes())
    assert (tmp_path / "out/copy.ipynb").read_text() == "mine"


@pytest.mark.parametrize("lesson", EXERCISE_NAMES)
def test_a_lesson_goes_out_with_its_starters_however_it_was_solved(tmp_path, lesson):
    copy = handout_in(tmp_path, (NOTEBOOKS / f"{lesson}.ipynb").read_bytes())
    assert not [one for one in copy["cells"] if one.get("outputs") or "solution" in one["metadata"].get("tags", [])]
    assert "<details" not in json.dumps(copy).replace("<details><summary>Hint", "")
    own_words = {name: f"{EXERCISES[name].solution}\n# in my own words" for name in EXERCISE_NAMES[lesson]}
    assert handout_in(tmp_path, edited(solved(lesson), **own_words)) == copy


def test_an_exercise_that_was_solved_in_a_new_cell_goes_out_as_its_starter(tmp_path):
    master = solved()
    find(master, "interview_loop")["metadata"] = {}
    sources = ["".join(one["source"]) for one in handout_in(tmp_path, master)["cells"]]
    assert EXERCISES["interview_loop"].starter in sources and "def interview_loop" not in "".join(sources)


@pytest.mark.parametrize(
    "edge",
    ["### {} SOLUTION", "###{}  solution ###", "### {}_SOLUTION\r", "# --- {} SOLUTION ---", '"""{} SOLUTION"""'],
)
def test_a_region_as_a_teacher_types_it(handed_out, edge):
    source = f"def f():\n\t{edge.format('BEGIN')}\n\treturn 1\n\t{edge.format('END')}\nf()"
    assert handed_out(cell(source)) == ["def f():\n\t# YOUR CODE HERE\n\traise NotImplementedError\nf()"]


def test_nbgraders_marks(handed_out):
    assert handed_out(
        cell("**Answer:**\n<!-- BEGIN SOLUTION -->\n42\n<!-- END SOLUTION -->", kind="markdown"),
        nbgrader("Why?\n=== BEGIN MARK SCHEME ===\nOne point.\n=== END MARK SCHEME ===", "a", "markdown", task=True),
        nbgrader("Because.", "b", "markdown", solution=True, grade=True, points=2),
        nbgrader("x = 1", "c", solution=True),
        nbgrader(f"y = 0\n{solution('y += 1')}", "d", solution=True, grade=True, points=1),
        nbgrader("assert x\n### BEGIN HIDDEN TESTS\nassert x == 1\n### END HIDDEN TESTS", "e", grade=True, points=1),
    ) == ["**Answer:**\nYOUR ANSWER HERE", "Why?", "YOUR ANSWER HERE", STUB, f"y = 0\n{STUB}", "assert x"]


@pytest.mark.parametrize(
    "faulty",
    [
        cell("### BEGIN SOLUTION\n1"),
        cell("### BEGN SOLUTION\n1\n### END SOLUTION"),
        cell("### BEGIN SOLUTION\n### BEGIN SOLUTION\n### END SOLUTION"),
        cell("<!-- BEGIN SOLUTION -->42<!-- END SOLUTION -->", kind="markdown"),
        cell("<details>42", kind="markdown"),
        cell("### SOLUTION\n1\n### END"),
        cell("# begin answer\n1\n# end answer"),
        cell("### START CODE HERE ###\n1\n### END CODE HERE ###"),
        cell("x = 1  # SOLUTION"),
        cell("#| solution: true\n1"),
        cell("# Hidden test\nassert x == 1"),
        cell("## Model answer\n\nIt repeats.", kind="markdown"),
        cell("**Solution to part 2:** it repeats.", kind="markdown"),
        cell("Why? <!-- answer: it repeats -->", kind="markdown"),
        cell("1", "solutions"),
        cell("1", "remove-cell"),
    ],
    ids=lambda one: repr(one["source"][:20]),
)
def test_a_mark_that_is_not_understood_is_refused(handed_out, faulty):
    with pytest.raises(BadNotebook, match="Cell 2 has"):
        handed_out(cell(""), faulty)


def test_ordinary_words_about_answers_are_not_marks(handed_out):
    text = "Begin solution two with a loop.\nStart your answer with the\nanswer.\n\n## Your answer\nAnswer aloud."
    code = "answer: str = ask()  # the final answer\n# YOUR SOLUTION HERE\nanswer"
    assert handed_out(cell(text, kind="markdown"), cell(code)) == [text, code]


@pytest.mark.parametrize(
    ("cells", "words"),
    [
        ([cell("def double(n): return n + n"), ANSWER], "defines `double`"),
        ([cell("Try `return sum([n,n]) + 0*len('long enough')`.", kind="markdown"), ANSWER], "repeats"),
        ([cell("def mine(n): return n + n"), cell(solution("double = mine"))], "`mine`, which is used only"),
    ],
)
def test_an_answer_that_also_stands_in_another_cell_is_refused(handed_out, cells, words):
    with pytest.raises(BadNotebook, match=f"Cell 1 .*{words}.* in cell 2"):
        handed_out(*cells)


def test_a_helper_that_the_task_names_stays(handed_out):
    task = cell("Call `mine`.", kind="markdown")
    assert handed_out(cell("def mine(): ..."), task, cell(solution("mine()")))[0] == "def mine(): ..."


def test_nothing_of_an_answer_stays_in_widgets_pictures_or_answer_boxes(tmp_path):
    pictures = {"kept.png": {"image/png": "AAAA"}, "answer.png": {"image/png": "SECRET"}}
    text = "![](attachment:kept.png)<details>![](attachment:answer.png)</details>"
    cells = [cell(text, kind="markdown", attachments=pictures), cell("SECRET", "written-answer", kind="raw")]
    copy = json.dumps(handout_in(tmp_path, notebook(*cells, widgets={"state": "SECRET"})))
    assert "SECRET" not in copy and "AAAA" in copy and "written-answer" in copy


def test_folded_answers_go_and_their_questions_and_hints_stay(handed_out):
    kept = ["Write `<details>`.", "<details><summary>Hint</summary>Count.</details>"]
    folds = [
        "Before<DETAILS open><summary>Answer</summary><details>4</details>2</DETAILS> and after",
        "<details><summary>1. What ends the loop?</summary>\n\nNo calls.\n\n</details>",
        "<details><summary>Why?</summary>Because.</details>",
    ]
    assert handed_out(*(cell(text, kind="markdown") for text in kept + folds)) == [
        *kept, "Before and after", "1. What ends the loop?"
    ]  # fmt: skip
