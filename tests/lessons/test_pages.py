"""The lessons and the manual, as pages that point to each other."""

import re

import pytest
from lesson_files import NAMES, cells_of, read
from support import NOTEBOOKS, ROOT

import course_lib
from course_lib import widgets
from course_lib._internal.history.diagnosis.findings import WORDS
from course_lib._lessons import LESSONS
from scripts.catalog import lessons

PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").glob("*.md")), *sorted(NOTEBOOKS.glob("*.ipynb"))]


def prose_of(path):
    if path.suffix == ".md":
        return path.read_text(encoding="utf-8")
    return "\n".join(cell.source for cell in cells_of(read(path.stem), "markdown"))


def test_the_catalogue_and_the_map_list_every_notebook():
    assert list(LESSONS) == NAMES
    assert [name for name in NAMES[1:] if f"({name}.ipynb)" not in prose_of(NOTEBOOKS / f"{NAMES[0]}.ipynb")] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:|attachment:)([^)#]*)#?([^)]*)\)", prose_of(page)):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", prose_of(path), re.MULTILINE)
            if path.suffix == ".md":  # GitHub drops case and punctuation from an anchor, and Jupyter keeps them
                headings = [re.sub(r"[^\w -]", "", heading).lower() for heading in headings]
            assert anchor in [heading.replace(" ", "-") for heading in headings]


def test_the_docs_name_every_public_name_and_kind():
    documented = set(re.findall(r"`(\w+)[`(]", prose_of(ROOT / "docs" / "library.md")))
    assert {*course_lib.__all__, *widgets.__all__, "real_weather"} - documented == set()
    assert [kind for kind in WORDS if f"`{kind}`" not in prose_of(ROOT / "docs" / "diagnosis.md")] == []


@pytest.mark.parametrize(
    "term",
    [
        "LLM",
        "API",
        "function calling",
        "stateless",
        "system prompt",
        "hallucination",
        "eval",
        "human in the loop",
        "prompt caching",
        "idempotent",
    ],
)
def test_a_lesson_introduces_the_fields_own_word(term):
    assert any(f"**{term}**" in prose_of(NOTEBOOKS / f"{name}.ipynb") for name in NAMES)


def test_the_readmes_table_follows_the_lessons_metadata():
    readme = prose_of(ROOT / "README.md")
    rows = [line.split("|")[1:-1] for line in readme.splitlines() if line.startswith("| ") and "(notebooks/" in line]
    listed = [(re.search(r"notebooks/(\w+)", link)[1], *map(str.strip, facts)) for link, *facts in rows]
    assert listed == [
        (one.lesson, one.part, str(one.minutes), one.default_model, "yes" if one.in_browser else "no")
        for one in lessons()
    ]


@pytest.mark.parametrize("lesson", lessons(), ids=lambda lesson: lesson.lesson)
def test_a_lessons_text_and_code_follow_its_metadata(lesson):
    notebook = read(lesson.lesson)
    assert set(re.findall(r"About (\d+) minutes", notebook.cells[0].source)) <= {str(lesson.minutes)}
    code = "".join(cell.source for cell in cells_of(notebook, "code"))
    assert set(re.findall(r'default="(\w+)"', code) or ["practice"]) == {lesson.default_model}
