"""Lesson 17 gives real tools to whichever model the learner chose, so their limits have to hold."""

import pytest
from lesson_files import cells_of, read

SOURCES = [cell.source for cell in cells_of(read("17_coding_agent"), "code")]


@pytest.fixture
def lesson():
    names = {}
    starts = ("import ", "BASKET =", "FILES =", "def list_files", "def changes", "REVIEWED =", "def schema")
    exec("\n".join(source.partition("\nprint(")[0] for source in SOURCES if source.startswith(starts)), names)
    with names["temporary"]:
        yield names


def test_the_tools_reach_no_file_outside_the_project(lesson, tmp_path):
    tools, private = lesson["functions_for"](lesson["approve_reviewed"]), tmp_path / "private.py"
    private.write_text("secret", encoding="utf-8")
    with pytest.raises(ValueError, match="The files are"):
        tools["read_file"](path=str(private))
    with pytest.raises(ValueError, match="The files are"):
        tools["edit_file"](path=str(private), old="secret", new="")
    with pytest.raises(TypeError):
        tools["read_file"](folder=tmp_path, path="private.py")
    assert private.read_text(encoding="utf-8") == "secret"


@pytest.mark.parametrize("path", ["basket.py", "test_basket.py"])
def test_a_line_that_nobody_read_does_not_run(lesson, path):
    tools = lesson["functions_for"](lesson["approve_reviewed"])
    text = tools["read_file"](path=path)
    tools["edit_file"](path=path, old=text, new=f"open('ran', 'w')\n{text}")
    assert "did not approve" in tools["run_tests"]()
    assert not (lesson["project"] / "ran").exists()


@pytest.mark.slow
def test_broken_code_is_reported_without_the_folders_path(lesson):
    tools = lesson["functions_for"](lambda *_: True)
    tools["edit_file"](path="basket.py", old="cost = 0", new="cost = Łódź")
    report = tools["run_tests"]()
    assert "NameError: name 'Łódź'" in report and lesson["project"].name not in report
