"""A lesson's author has one door to the internals, and one page about it."""

import ast
import re

from support import ROOT

from course_lib._lessons import kit

LESSONS = ROOT / "course_lib/_lessons"
TAKE_HOME = {"take_home.py", "source.py"}  # these read a live kernel to write a script, and hold no exercise


def test_a_lessons_file_reaches_the_internals_only_through_the_kit():
    paths = [*LESSONS.glob("l[0-9][0-9]_*.py"), *LESSONS.glob("capstone/*.py"), LESSONS / "travel.py"]
    imports = [
        f"{path.name}: {ast.unparse(node)}"
        for path in paths
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Import | ast.ImportFrom) and path.name not in TAKE_HOME
    ]
    assert any("from .kit import" in line for line in imports)
    assert [line for line in imports if "_internal" in line] == []


def test_the_page_describes_the_names_of_the_kit_and_no_others():
    section = (ROOT / "docs/exercises.md").read_text(encoding="utf-8").partition("### The kit")[2]
    first_column = " ".join(re.findall(r"^\|([^|]*)", section, re.MULTILINE))
    assert set(re.findall(r"`(\w+)[^`]*`", first_column)) == {name for name in vars(kit) if name[0].isalpha()}
