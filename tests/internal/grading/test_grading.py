"""The grading command, from files to the gradebook."""

import json
import os

import pytest
from hand_in_kit import EXERCISE_NAMES, cell, edited, grade, marked, notebook, solved, write, zipped
from support import NOTEBOOKS, ROOT

from course_lib import solved as solved_command


def scores(rows):
    return {file: f"{row['score']}/{row['out_of']}" for file, row in rows.items()}


@pytest.mark.slow
def test_lessons_that_start_a_process_or_write_files_pass_and_leave_nothing_behind(tmp_path, monkeypatch):
    """The lessons' own tests run their other cells, and an error in one of those would cost no point."""
    needed = ("check(", "%%writefile", "import check", "def as_schema", "SAFE =", "SYSTEM =", "def close_turn")
    cells = [
        one
        for lesson in ("14_mcp", "16_capstone")
        for one in solved(lesson)["cells"]
        if "exercise" in one["metadata"] or any(words in "".join(one["source"]) for words in needed)
    ]
    session = """# process
program = StdioServerParameters(command=sys.executable, args=[".shop_server.py"])
async with Client(stdio_client(program, errlog=None)) as session:
    assert (await session.list_tools()).tools"""
    monkeypatch.chdir(write(tmp_path, {"a.ipynb": notebook(*cells, cell(session, "graded"))}))
    row = marked(tmp_path)
    assert row.earned == dict.fromkeys([*EXERCISE_NAMES["14_mcp"], *EXERCISE_NAMES["16_capstone"], "process"], 1), row
    assert os.listdir(tmp_path) == ["a.ipynb"]


def test_solving_writes_every_lesson_and_overwrites_nothing(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("sys.argv", ["solved", str(NOTEBOOKS), str(tmp_path)])
    solved_command.main()
    assert [path.stem for path in sorted(tmp_path.iterdir())] == list(EXERCISE_NAMES)
    (mine := tmp_path / "05_review.ipynb").write_text("my work")
    with pytest.raises(SystemExit):
        solved_command.main()
    assert "nothing was written" in capsys.readouterr().err and mine.read_text() == "my work"


@pytest.mark.slow
def test_a_moodle_download_as_it_comes(tmp_path):
    typed = {"student-name": " Zoë Ødegård\n", "written-answer": '=It sends "messages",\nnot `history`.'}
    first_release = notebook(
        cell("# 05 · Review\n\n**Your name:** *José*", kind="markdown"),
        *json.loads((ROOT / "tests/promises/33420bb/hand_in.json").read_bytes())["cells"],
        cell("**Your explanation:** Two lists.", kind="markdown"),
    )
    borrowed = "from course_lib.agent import run_agent\ninterview_loop = run_agent"
    folder = "{}_10_assignsubmission_file/".format
    files = {
        folder("Zoe") + "review.IPYNB": edited(solved(), **typed, **{'check("junior_agent"': None}),
        folder("Jose") + "work.zip": zipped({"work/05": first_release, "__MACOSX/work/._05": b"\0"}),
        folder("Ada") + "05.ipynb.json": edited(solved(), interview_loop=borrowed, junior_agent="def junior_agent(:"),
        folder("Bo") + "05_review.ipynb": solved("03_deep_dive"),
        folder("Cy") + "05_review.pdf": b"%PDF-1.7",
        folder("Di") + "05_review.ipynb": b'{"cells": [',
    }
    write(tmp_path, {"Week 5 [all].zip": zipped(files)})
    write(tmp_path, {"conftest.py": b"raise SystemExit('pytest ran a file that was handed in')"})
    done, rows = grade("Week 5 [all].zip", "--lesson=05_review", cwd=tmp_path)
    people = {row["name"]: row for row in rows.values()}
    assert scores(people) == {
        "Ada": "1/2", "Bo": "0/2", "Cy": "/", "Di": "/", "José": "2/2", "Zoë Ødegård": "1/2"
    }  # fmt: skip
    assert list(people["Ada"]) == [
        "file", "name", "lesson", "score", "out_of", "interview_loop", "junior_agent", "written_1", "note"
    ]  # fmt: skip
    assert people["Zoë Ødegård"]["written_1"] == "'" + typed["written-answer"]
    assert people["José"]["written_1"] == "Two lists."
    assert "library's own function is the answer to interview_loop" in people["Ada"]["note"]
    assert "junior_agent: syntax error. Cell" in people["Ada"]["note"] and "(line 1)" in people["Ada"]["note"]
    assert people["Bo"]["note"] == "This is 03_deep_dive, and 05_review was asked for."
    assert "broken upload" in people["Di"]["note"]
    assert people["Zoë Ødegård"]["note"].startswith("junior_agent: never checked")
    table = done.stdout.rpartition("exercises passed =")[2]
    assert all(file in table for file in rows)
    assert "[100%]" in done.stdout and "5 failed, 4 passed" in done.stdout
    assert "collected 9 items" in done.stdout and done.returncode == 1


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--graded", "in", "--gradebook=marks.csv"], "marks.csv exists"),
        (["--graded", "in", "--gradebook=marks.xlsx"], "Call it marks.csv"),
        (["--graded", "in", "--gradebook=marks.csv/new.csv"], "cannot be written"),
        (["--graded", "in", "--lesson=05_reveiw"], "no lesson and no file called 05_reveiw"),
        (["--graded", "out"], "no file or folder called out"),
        (["--graded", "in"], "no files in in"),
        (["in", "--lesson=05_review"], "need --graded"),
    ],
)
def test_a_mistake_in_the_command_is_named_before_any_work(tmp_path, run_pytest, capsys, arguments, words):
    write(tmp_path, {"marks.csv": b"mine", "in/.DS_Store": b""})
    assert run_pytest(*arguments) == pytest.ExitCode.USAGE_ERROR
    assert words in capsys.readouterr().err
    assert (tmp_path / "marks.csv").read_text() == "mine"


@pytest.mark.slow
def test_a_run_that_stops_early_writes_no_partial_gradebook(tmp_path, run_pytest, capsys, bare_kernel):
    write(tmp_path, {"a.ipynb": b"", "b.ipynb": notebook(cell("import time; time.sleep(300)", "graded"))})
    run_pytest("--graded", "-x", "--gradebook=marks.csv")
    assert "no gradebook was written" in capsys.readouterr().out
    assert not (tmp_path / "marks.csv").exists()
