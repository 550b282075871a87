"""Which of the course's files go into the site. They are named here, so that no .env or hand-in is ever published."""

from pathlib import Path
from typing import Any

import nbformat

from scripts import catalog
from scripts.catalog import ROOT as ROOT

SITE_FILES = ROOT / "scripts" / "website" / "files"
LessonTexts = dict[str, str]  # the text to publish, by the name of the lesson's file

_FILES = [
    "README.md",
    "CHANGELOG.md",
    "start.py",
    "conftest.py",
    "pyproject.toml",
    "requirements*.txt",
    ".env.example",
    ".gitignore",
    "binder/*",
    "docs/*.md",
    "docs/*.gif",
    "docs/homework.ipynb",
    "docs/.ruff.toml",
    "notebooks/.ruff.toml",
]
# A test compares the built site with the files in git, so a new kind of file is not left out unseen.
_CODE_SUFFIXES = {".py", ".typed", ".css", ".html", ".svg", ".js", ".json", ".jsonl", ".txt", ".md", ".in"}
_NOT_CODE = {"node_modules", ".ipynb_checkpoints"}


def browser_lessons() -> list[Path]:
    return [lesson.path for lesson in catalog.lessons() if lesson.in_browser]


def read_for_site(text: str) -> Any:
    """The notebook, without the cells that are true only on Binder or on the learner's own machine."""
    notebook = nbformat.reads(text, as_version=4)
    notebook.cells = [cell for cell in notebook.cells if "not-on-site" not in cell.metadata.get("tags", [])]
    return notebook


def code_files(folder: str) -> list[Path]:
    paths = sorted((ROOT / folder).rglob("*"))
    return [path for path in paths if path.suffix in _CODE_SUFFIXES and _NOT_CODE.isdisjoint(path.parts)]


def course_files() -> list[Path]:
    """All but the lessons. Those may hold a teacher's work, so the build publishes copies of them."""
    named = [path for pattern in _FILES for path in sorted(ROOT.glob(pattern))]
    return named + code_files("course_lib") + code_files("scripts") + code_files("tests")
