"""The students' copy holds no answer, or it is not written."""

import json

import nbformat
import pytest
from hand_in_kit import (
    EXERCISE_NAMES,
    MASTER,
    below,
    cell,
    edited,
    find,
    handout_in,
    master_in,
    nbgrader,
    notebook,
    solution,
    solved,
    sources_of,
    write,
)
from support import NOTEBOOKS, ROOT

from course_lib import handout
from course_lib._internal.grading.notebooks import BadNotebook
from course_lib._lessons import EXERCISES

STUB = "# YOUR CODE HERE\nraise NotImplementedError"
CHECK = 'check("interview_loop", interview_loop)'
ANSWER = cell("def double(n):\n" + solution("return sum([n, n]) + 0 * len('long enough')", "    "))


@pytest.fixture
def handed_out(tmp_path):
    return lambda *cells: sources_of(handout_in(tmp_path, notebook(*cells)))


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
def test_a_copy_that_earns_a_point_is_not_written(command, tmp_path, bare_kernel):
    write(tmp_path, {"mine.py": b"def double(n): return 2 * n"})
    with pytest.raises(SystemExit, match=r"untouched copy passes twice, in cell 2.*BEGIN SOLUTION.*Move any module"):
        command(notebook(cell("from mine import double"), cell("# twice\nassert double(2) == 4", "graded")))
    assert not (tmp_path / "out").exists()


@pytest.mark.slow
def test_a_copy_that_needs_a_cell_that_was_left_out_is_not_written(command, tmp_path, bare_kernel):
    with pytest.raises(SystemExit, match=r"Cell 3 needs `check` from cell 1, .* `for-students`"):
        command(notebook(cell("from course_lib import check"), cell("interview_loop = 1"), cell(CHECK)))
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
    sources = sources_of(handout_in(tmp_path, master))
    assert EXERCISES["interview_loop"].starter in sources and "def interview_loop" not in "".join(sources)


@pytest.mark.parametrize("metadata", [{}, {"metadata": {}}], ids=["whole", "without its metadata"])
@pytest.mark.parametrize(
    "scratch",
    [
        cell("def mine(client): return SECRET"),
        cell('check("interview_loop", SECRET)'),
        cell("The trick is to SECRET.", kind="markdown"),
        cell("SECRET", kind="raw"),
        cell(f"# SECRET\n{EXERCISES['interview_loop'].solution}"),
    ],
    ids=lambda one: one["source"][:20],
)
def test_a_cell_that_a_teacher_added_to_a_lesson_is_left_out_and_listed(tmp_path, scratch, metadata):
    master = master_in(tmp_path, below(solved(), CHECK, scratch) | metadata)
    [left_out] = [copy for copy in master.copies if copy.lacks_the_tag]
    assert "`for-students`" in left_out.removed[0] and "SECRET" in left_out.removed[0]
    assert sources_of(json.loads(master.handout())) == sources_of(handout_in(tmp_path, solved()))


def test_a_changed_cell_is_left_out_and_a_changed_check_is_put_back(tmp_path):
    changes = {CHECK: 'check("interview_loop", SECRET)', "# 05": "# 05\nSECRET"}
    assert (
        sources_of(handout_in(tmp_path, edited(solved(), **changes))) == sources_of(handout_in(tmp_path, solved()))[1:]
    )


def test_a_cell_of_another_lesson_is_the_teachers(tmp_path):
    borrowed = find(solved("03_deep_dive"), "while True")
    borrowed["metadata"] = {}
    assert "".join(borrowed["source"]) not in sources_of(handout_in(tmp_path, below(solved(), CHECK, borrowed)))


def test_a_graded_task_and_a_tagged_cell_go_out_with_a_lesson(tmp_path):
    own = [
        cell("Due on Friday.", "for-students", kind="markdown"),
        cell("Write `double`.", kind="markdown"),
        ANSWER,
        cell("assert double(2) == 4", "graded"),
        nbgrader("N = 3", "set-up", locked=True),
    ]
    before = sources_of(handout_in(tmp_path, solved()))
    added = [
        source for source in sources_of(handout_in(tmp_path, below(solved(), CHECK, *own))) if source not in before
    ]
    stub = "def double(n):\n    # YOUR CODE HERE\n    raise NotImplementedError"
    assert added == ["Due on Friday.", "Write `double`.", stub, "assert double(2) == 4", "N = 3"]


def test_the_worked_master_stays_whole_when_a_course_exercise_is_added(tmp_path):
    homework = json.loads(MASTER.read_bytes())
    exercise = [cell(EXERCISES["interview_loop"].solution), cell(CHECK), cell("print(SECRET)")]
    copy = handout_in(tmp_path, below(homework, "homework-end", *exercise))
    assert sources_of(copy) == [*sources_of(handout_in(tmp_path, homework)), EXERCISES["interview_loop"].starter, CHECK]


def test_a_lesson_that_was_emptied_is_the_teachers_own_notebook(tmp_path):
    master = notebook(cell("# Mine", kind="markdown"), cell("set_up()"), course={"lesson": "05_review"})
    assert sources_of(handout_in(tmp_path, master)) == ["# Mine", "set_up()"]


def test_a_lesson_of_the_last_release_loses_no_cell(tmp_path):
    [path] = ROOT.glob("tests/promises/*/notebooks.json")
    for lesson, cells in json.loads(path.read_bytes()).items():
        master = notebook(*(cell(one["source"]) for one in cells), course={"lesson": lesson})
        assert [copy.removed for copy in master_in(tmp_path, master).copies if copy.lacks_the_tag] == []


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
    ("kind", "typed"), [("markdown", "YOUR ANSWER HERE\n\nIt repeats."), ("code", f"{STUB}()\nx = 1")]
)
def test_an_answer_typed_under_nbgraders_stub_goes(handed_out, kind, typed):
    assert handed_out(nbgrader(typed, "a", kind, solution=True)) == [STUB if kind == "code" else "YOUR ANSWER HERE"]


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
        cell("# A possible solution\nx = 1"),
        cell("def f():\n    # Solution. We go round until the model makes no call.\n    return 1"),
        cell("# YOUR SOLUTION HERE\nx = 1"),
        cell("# solution_2\nx = 1"),
        cell("x = 1  # teacher solution"),
        cell('"""Worked solution"""\nx = 1'),
        cell('"""Solution"""\nx = 1'),
        cell("**Solution.** It repeats.", "for-students", kind="markdown"),
        *(
            cell(text, kind="markdown")
            for text in [
                "Why?\n\n**Solution.** The model sees the same history, so it makes the same call.",
                "> __One good answer__ It repeats.",
                "1. *Answer:* it repeats.",
                "<b>Worked solution</b> It repeats.",
                "<h3>Expected answer</h3>\nIt repeats.",
                "### Solution (do not share)",
                "## Solution\n---\n### Part 1\nIt repeats.",
                "## Question 2, on the junior engineer's broken agent: answers\nIt repeats.",
                '<div class="alert alert-success"><b>Solution:</b> It repeats.</div>',
                '<font color="red">**Answer.** It repeats.</font>',
                "(a) **Solution.** It repeats.",
                "Q1. **Answer1.** It repeats.",
                "Teacher solution: it repeats.",
                "**Your answer:**\n\n1. It repeats.",
                "Answer: it repeats.",
                "Your answer: it repeats.",
                "**Your answer:**\n\nIt repeats.",
                "**Answer:** it repeats.\nYOUR ANSWER HERE",
                "YOUR ANSWER HERE\nIt repeats.",
                "<details><summary>Hint and answer</summary>\n\nIt repeats.</details>",
            ]
        ),
        cell("1", "solutions"),
        cell("1", "remove-cell"),
    ],
    ids=lambda one: repr(one["source"][:20]),
)
def test_a_mark_that_is_not_understood_is_refused(handed_out, faulty):
    with pytest.raises(BadNotebook, match="Cell 2 has"):
        handed_out(cell(""), faulty)


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("markdown", "Begin solution two with a loop.\nStart your answer with the\nanswer.\nAnswer aloud."),
        ("markdown", "## Why does the model give the same answer twice?\nThe answer has two parts: find **both**."),
        ("markdown", "Why?\n\nYour answer:"),
        ("markdown", "1. Why?\n\n**Your answer:**\n\n2. How?\n\n**Your answer:**"),
        ("markdown", "**Your answer (2 sentences):** ______\n\n## 2. How?\n\n## Your answer"),
        ("markdown", "<b>Answer:</b>\n\nYOUR ANSWER HERE"),
        ("code", "answer: str = ask()  # the final answer\nx = ...  # YOUR SOLUTION HERE\nanswer"),
        ("code", 'def f():\n    """Return the answer."""\n    # YOUR SOLUTION HERE\n    pass'),
    ],
)
def test_ordinary_words_about_answers_and_empty_prompts_stay(handed_out, kind, text):
    assert handed_out(cell(text, kind=kind)) == [text]


def test_a_title_above_a_box_stays(handed_out):
    assert handed_out(cell("## Answer", kind="markdown"), cell("Mine.", "written-answer", kind="raw")) == [
        "## Answer",
        "",
    ]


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
        "<details><summary>Hint</summary>Add.<details><summary>Solution</summary>4</details></details>",
        "<details>4<details><summary>Hint</summary>Add.</details></details>",
    ]
    assert handed_out(*(cell(text, kind="markdown") for text in kept + folds)) == [
        *kept, "Before and after", "1. What ends the loop?", "<details><summary>Hint</summary>Add.</details>"
    ]  # fmt: skip
