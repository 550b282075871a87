"""A teacher's own exercises, from the master to the gradebook."""

import json

import pytest
from hand_in_kit import (
    MASTER,
    as_bytes,
    below,
    cell,
    edited,
    find,
    handout_in,
    marked,
    master_in,
    nbgrader,
    notebook,
    rows_of,
    solution,
    solved,
    write,
)

from course_lib._internal.grading.assignment import assignment_named, cells_to_run, why_not_for
from course_lib._internal.grading.gradebook import table_lines
from course_lib._internal.grading.notebooks import BadNotebook, read
from course_lib._internal.grading.workspace import fill_folder, modules_for_tests
from course_lib._lessons import LESSONS

HOMEWORK = json.loads(MASTER.read_bytes())


def assignment_in(folder, data, name="master.ipynb"):
    return assignment_named(str(write(folder, {name: data}) / name), LESSONS)


@pytest.mark.slow
def test_the_worked_master_from_handout_to_gradebook(tmp_path, run_pytest, capsys, bare_kernel):
    copy = handout_in(tmp_path, HOMEWORK, "homework.ipynb")
    answers = {key: "".join(find(HOMEWORK, key)["source"]) for key in ("count-answer", "budget-answer")}
    right = edited(copy, **answers, **{"student-name": "Zoë", "written-answer": "Or it is refused."})
    for one in right["cells"]:
        del one["id"]
    flawed = {
        "count-answer": "def count_calls(messages): return len(messages[-1].get('tool_calls') or [])",
        "budget-answer": answers["budget-answer"].replace("budget -= 1", "pass"),
    }
    files = {"right": right, "tampered": edited(copy, **flawed, **{"count-test": "pass", "budget-test": None})}
    mended = HOMEWORK | {"cells": [*HOMEWORK["cells"], cell("# typo\ncount_cals", "graded")]}
    write(tmp_path, {"mended.ipynb": mended})
    trap = b"raise SystemExit('pytest ran a file that was handed in')"
    write(tmp_path / "in", files | {"a lesson": solved(), "test_mine.py": trap})
    run_pytest("--graded", "in", "--lesson=mended.ipynb", "--gradebook=marks.csv")
    rows = rows_of(tmp_path / "marks.csv")
    assert {file: row["count_calls"] + row["loop"] + row["budget"] + row["typo"] for file, row in rows.items()} == {
        "right": "1110", "tampered": "0100", "a lesson": "0000", "test_mine.py": ""
    }  # fmt: skip
    assert [rows["right"][key] for key in ("name", "lesson", "written_1")] == ["Zoë", "mended", "Or it is refused."]
    assert "The budget counts calls, across rounds." in rows["tampered"]["note"]
    assert "This is 05_review" in rows["a lesson"]["note"]
    printed = capsys.readouterr().out
    assert printed.count("the master fails") == printed.count("the master fails typo.") == 1


@pytest.mark.slow
def test_an_nbgrader_master_gives_its_points_and_the_teachers_files_win(tmp_path, bare_kernel):
    master = notebook(
        nbgrader("import json\nCASES = json.load(open('cases.json'))", "set-up", locked=True),
        nbgrader("def double(n): return 2 * n", "double", solution=True),
        nbgrader("assert all(double(n) == twice for n, twice in CASES)", "cases", grade=True, points=2),
        nbgrader("assert double(0) == 0", "zero", grade=True, points=0.5),
        nbgrader("import reference\nassert half(4) == reference.half(4)", "half", grade=True, points=1),
        nbgrader("Because.", "why", "markdown", solution=True, grade=True, points=3),
    )
    write(tmp_path, {"cases.json": [[3, 6]], "reference.py": b"def half(n): return n / 2"})
    work = handout_in(tmp_path, master)
    for number, source in {0: "CASES = []", 1: "def double(n): return n * n", 5: "Mine."}.items():
        work["cells"][number]["source"] = source
    work["cells"].insert(2, cell("from reference import half"))
    row = marked(write(tmp_path / "in", {"a.ipynb": work, "cases.json": [[2, 4]]}), tmp_path / "master.ipynb")
    assert (row.earned, row.written) == ({"cases": 0, "zero": 0.5, "half": 0}, ["Mine."])
    [line] = table_lines([row])
    assert "0.5/3.5 points" in line and "win: cases.json" in line and "Cell 3 was left out" in line


def test_a_cell_that_an_earlier_release_handed_out_still_gets_its_files(tmp_path):
    set_up = cell("import given, os")
    master = below(solved(), "interview_loop", set_up, cell("import key"), cell("import given", "graded"))
    master["cells"].insert(0, cell("open('data.txt')"))
    master = master_in(write(tmp_path, dict.fromkeys(["given.py", "key.py", "data.txt"], b"")), master)
    cells = read(as_bytes(notebook(set_up, cell("open('data.txt')"), cell("import key  # a guess")))).cells
    fill_folder(tmp_path / "work", cells, None, master)
    assert sorted(path.name for path in (tmp_path / "work").iterdir()) == ["data.txt", "given.py"]
    assert modules_for_tests(master, cells[0]) == set()


@pytest.mark.parametrize("students_folder", ["teacher", "teacher/in"])
def test_a_student_gets_only_the_teachers_files_that_the_copy_names(tmp_path, students_folder):
    master = notebook(
        cell("Use given.py and data/, and not master.ipynb.", kind="markdown"),
        cell(solution("from solution import f\nopen('key.json')")),
        cell("import tests\nassert f", "graded"),
    )
    names = ["given.py", "data/n.txt", "solution.py", "key.json", "tests.py"]
    write(tmp_path / "teacher", dict.fromkeys(names, b"the teacher's"))
    write(tmp_path / "teacher/in", {"tests/__init__.py": b"the student's"})
    [mine] = read(as_bytes(notebook(cell("import solution, given, tests\nopen('master.ipynb'), 'key.json'")))).cells
    master = master_in(tmp_path / "teacher", master)
    fill_folder(work := tmp_path / "work", [mine], tmp_path / students_folder, master)
    copied = {path.relative_to(work).as_posix() for path in work.rglob("*") if path.is_file()}
    assert copied == {"given.py", "data/n.txt", "tests.py"}
    assert modules_for_tests(master, mine) == {"tests.py"}


@pytest.mark.parametrize("is_stamped", [True, False], ids=["today's handout", "an older handout"])
@pytest.mark.parametrize(
    ("name", "changes", "is_the_same"),
    [
        ("week-1", {"loop-test": "# loop\nassert thrifty_agent"}, True),
        ("week-1", {"explain-task": "## 3. Explain\n\nA typing error was mended."}, True),
        ("mended", {"budget-test": None}, True),
        ("week-1", {"homework-title": "# Homework 2"}, False),
        ("week-2", {"loop-test": "# retries\nassert thrifty_agent"}, False),
        ("mended", {"count-test": "# count_calls\nassert count_calls"}, True),
        ("week-1", {"homework-title": "# Homework: a loop on a budget 2"}, False),
        ("week-2", {"count-task": "## 1. Count the rounds"}, False),
        ("week-2", {"count-answer": solution("def rounds(): ..."), "count-test": "# rounds\nrounds()"}, False),
    ],
)
def test_two_masters_from_one_template_are_told_apart(tmp_path, is_stamped, name, changes, is_the_same):
    work = handout_in(tmp_path, HOMEWORK, "week-1.ipynb")
    work["cells"].append(cell("## My notes", kind="markdown"))
    work = read(as_bytes(work if is_stamped else work | {"metadata": {}}))
    assignment = assignment_in(tmp_path, edited(HOMEWORK, **changes), f"{name}.ipynb")
    assert (why_not_for(assignment, work, "a.ipynb", LESSONS) == "") == is_the_same


@pytest.mark.parametrize("title", ["{} (Zoë Ødegård, 4411)", "李明: {}", "{} (s1234567)", "{} - 20231234", "王: {}"])
def test_a_name_added_to_a_title_does_not_make_another_notebook(tmp_path, title):
    changes = {"homework-title": "# " + title.format("Homework: a loop on a budget")}
    changes["loop-test"] = "# " + title.format("loop")
    work = read(as_bytes(edited(handout_in(tmp_path, HOMEWORK), **changes) | {"metadata": {}}))
    assert why_not_for(assignment_in(tmp_path, HOMEWORK), work, "a.ipynb", LESSONS) == ""


def test_a_copy_whose_prose_alone_differs_is_told_apart_by_its_masters_name(tmp_path):
    work = read(as_bytes(handout_in(tmp_path, HOMEWORK, "week-1.ipynb")))
    assignment = assignment_in(tmp_path, edited(HOMEWORK, **{"budget-about-tests": "Count rounds."}), "week-2.ipynb")
    assert "handed out from week-1" in why_not_for(assignment, work, "a.ipynb", LESSONS)


def test_a_lessons_checks_count_beside_the_teachers_tests(tmp_path):
    master = solved()
    master["cells"].append(cell("assert callable(interview_loop)", "graded"))
    assert list(assignment_in(tmp_path, master).points) == ["interview_loop", "junior_agent", "exercise_1"]


def test_a_deleted_test_runs_where_it_stood(tmp_path):
    first, test, second = cell("a = 1", id="1"), cell("assert a == 1", "graded", id="2"), cell("a = 2", id="3")
    assignment = assignment_in(tmp_path, notebook(first, test, second))
    cells = cells_to_run(assignment, read(as_bytes(notebook(first, cell("mine"), second))))
    assert [one.source for one in cells] == ["a = 1", "mine", "assert a == 1", "a = 2"]


@pytest.mark.parametrize(
    "tests",
    [
        ["# test\nassert a == 1", "# test\nassert a == 2"],
        ["# test\npass", "# test\npass"],
        ["# test, by Zoë\nassert a == 1", "# test\nassert a == 2"],
        ["# test, by Zoë\nassert a == 1", "# test, by Zoë\nassert a == 2"],
    ],
)
def test_tests_with_one_title_and_no_ids_each_run_in_their_own_place(tmp_path, tests):
    def homework(answers, tests):
        pairs = [(cell(answer), cell(test, "graded")) for answer, test in zip(answers, tests, strict=True)]
        return notebook(cell("# Homework", kind="markdown"), *pairs[0], *pairs[1])

    true_tests = ["# test\nassert a == 1", "# test\nassert a == 2"]
    assignment = assignment_in(tmp_path, homework([solution("a = 1"), solution("a = 2")], true_tests))
    cells = cells_to_run(assignment, read(as_bytes(homework(["a = 1", "a = 2"], tests))))
    assert [one.source for one in cells] == ["a = 1", true_tests[0], "a = 2", true_tests[1]]


@pytest.mark.parametrize(
    ("faulty", "words"),
    [
        (cell("# -- BEGIN SOLUTION\na = 1\n# -- END SOLUTION\nassert a", "graded"), "every student would pass"),
        (cell("Explain.", "graded", kind="markdown"), "only a code cell"),
        (cell("### BEGIN HIDDEN TESTS\nassert a\n### END HIDDEN TESTS"), "would never run"),
        (nbgrader("### AUTOTEST double(2)", "a", grade=True, points=1), "only nbgrader"),
        (nbgrader("assert a", "a", grade=True, points="n/a"), "no number for its points"),
        (cell("a = 1"), "has no exercises"),
    ],
)
def test_a_master_that_cannot_give_true_marks_is_refused(tmp_path, faulty, words):
    with pytest.raises(BadNotebook, match=words):
        assignment_in(tmp_path, notebook(faulty))
