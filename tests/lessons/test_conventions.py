"""Hold each saved notebook to "Adding a lesson" in docs/contributing.md. No kernel starts here."""

import ast
import re
from itertools import pairwise

import nbformat
import pytest
from lesson_files import CORE, NAMES, cells_of, read, tags_of, text_of

from course_lib._lessons import LESSONS
from scripts.authoring.pictures import pictures_of

pytestmark = pytest.mark.parametrize("lesson", NAMES)

# What the prose must hold, at or before the first cell that uses each idiom.
IDIOMS = {
    "`yield`": lambda node: isinstance(node, ast.Yield | ast.YieldFrom),
    "`|`": lambda node: isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitOr) and has(node, ast.Dict),
    "`*": lambda node: isinstance(node, ast.List) and has(node, ast.Starred),
    "`lambda": lambda node: isinstance(node, ast.Lambda),
}


def has(node, kind):
    return any(isinstance(child, kind) for child in ast.iter_child_nodes(node))


def nodes_of(cell):
    return list(ast.walk(ast.parse(re.sub(r"(?m)^[%!].*", "", cell.source))))


def test_it_is_saved_run_with_its_starters(lesson):
    notebook = read(lesson)
    nbformat.validate(notebook)
    code = cells_of(notebook, "code")
    assert notebook.metadata.course.lesson == lesson
    assert "widgets" not in notebook.metadata
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    starters = {cell.metadata.exercise: cell.source for cell in code if "exercise" in cell.metadata}
    assert starters == {exercise.name: exercise.starter for exercise in LESSONS[lesson]}


def test_no_scaffolding_shows(lesson):
    for cell in cells_of(read(lesson), "code"):
        assert not re.search(r"\bsuppress\b|:=", cell.source), cell.source
        for node in nodes_of(cell):
            assert not (isinstance(node, ast.While) and isinstance(node.test, ast.Name) and "is_" in node.test.id)
        clients = re.findall(r"(\w+), \w+ = (?:connect|scripted)\(", cell.source)
        assert set(clients) <= {"client"}, cell.source


def test_an_idiom_is_named_before_it_is_used(lesson):
    prose = ""
    for cell in read(lesson).cells:
        if cell.cell_type == "markdown":
            prose += cell.source
        elif cell.cell_type == "code":
            used = [words for words, is_it in IDIOMS.items() if any(map(is_it, nodes_of(cell)))]
            assert [words for words in used if words not in prose] == [], cell.source


def test_no_prediction_is_spoilt(lesson):
    cells = read(lesson).cells
    for before, cell in pairwise(cells):
        is_asked = "**Predict:**" in before.source and "try-it" not in tags_of(before)
        assert is_asked == ("predict" in tags_of(cell)) == cell.metadata.get("collapsed", False), cell.source


def test_a_double_click_opens_at_most_one_answer(lesson):
    assert [cell.source for cell in cells_of(read(lesson), "markdown") if cell.source.count("<details") > 1] == []


def test_its_pictures_are_attached_and_described(lesson):
    shown = set()
    for cell in cells_of(read(lesson), "markdown"):
        pictures = re.findall(r"!\[(.*?)\]\(attachment:(\w+)\.png\)", cell.source)
        assert {f"{name}.png" for _, name in pictures} == set(cell.get("attachments", {}))
        assert [alt for alt, _ in pictures if len(alt.split()) < 10] == []
        shown |= {name for _, name in pictures}
    assert shown == set(pictures_of(lesson))


def test_no_saved_output_holds_a_path(lesson):
    texts = [text_of(output) for cell in cells_of(read(lesson), "code") for output in cell.outputs]
    assert [text for text in texts if re.search(r"/(tmp|home|root|Users)/|site-packages|[A-Z]:\\", text)] == []


def test_the_core_is_a_deck_and_no_other_lesson_is_half_of_one(lesson):
    kinds = [cell.metadata.get("slideshow", {}).get("slide_type") for cell in read(lesson).cells]
    if lesson in CORE or any(kinds):
        assert kinds[0] == "slide"
        assert set(kinds) <= {"slide", "subslide", "fragment", "-", "notes", "skip"}
