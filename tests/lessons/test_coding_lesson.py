"""Lesson 17 gives real tools to whichever model the learner chose, so their limits have to hold."""

import pytest
from lesson_files import cells_of, read

from course_lib import scripted
from course_lib.agent import DECLINED

SOURCES = [cell.source for cell in cells_of(read("17_coding_agent"), "code")]


@pytest.fixture
def lesson():
    """The lesson's definitions, with a user who approves nothing."""
    names = {"input": lambda _question: "n"}
    starts = ("import ", "BASKET =", "FILES =", "def list_files", "def run_tests", "REVIEWED =", "EDIT =", "SYSTEM =")
    exec("\n".join(source.partition("\nprint(")[0] for source in SOURCES if source.startswith(starts)), names)
    with names["temporary"]:
        yield names


def work_on(lesson, *calls):
    """The result of each call, and the last report of the tests."""
    client, model = scripted([list(calls), "Done."])
    with lesson["watch"](client) as run:
        report = lesson["work_on"]("Fix it.", client, model)
    history = run.exchanges[-1].request["messages"]
    return [message["content"] for message in history if message["role"] == "tool"], report


def test_the_tools_reach_no_file_outside_the_project(lesson, tmp_path):
    private = tmp_path / "private.py"
    private.write_text("secret", encoding="utf-8")
    lesson["run_tests"] = lambda _folder: ""  # the last report would start another Python
    results, _ = work_on(
        lesson,
        ("read_file", {"path": str(private)}),
        ("edit_file", {"path": str(private), "old": "secret", "new": ""}),
        ("read_file", {"folder": str(tmp_path), "path": "private.py"}),
    )
    assert [result for result in results if "secret" in result or not result.startswith("Error: ")] == []
    assert private.read_text(encoding="utf-8") == "secret"


@pytest.mark.parametrize("path", ["basket.py", "test_basket.py"])
def test_a_line_that_nobody_approved_does_not_run(lesson, path, capsys):
    text = lesson["FILES"][path]
    edit = ("edit_file", {"path": path, "old": text, "new": f"open('ran', 'w')\n{text}"})
    results, report = work_on(lesson, edit, ("run_tests", {}))
    assert results[-1] == DECLINED
    assert report is None
    assert "+ open('ran', 'w')" in capsys.readouterr().out
    assert not (lesson["project"] / "ran").exists()


# It is not marked slow, so that it also runs on the newest Python, whose tracebacks have colours.
def test_broken_code_is_reported_without_colours_or_the_folders_path(lesson, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")  # as a kernel sets it
    lesson["FUNCTIONS"]["edit_file"](path="basket.py", old="cost = 0", new="cost = Łódź")
    report = lesson["FUNCTIONS"]["run_tests"]()
    assert "NameError: name 'Łódź'" in report
    assert "\x1b" not in report
    assert lesson["project"].name not in report
