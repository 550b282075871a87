"""Which of the course's files go into the site. They are named here, so that no .env or hand-in is ever published."""

from pathlib import Path

from scripts import catalog
from scripts.catalog import ROOT as ROOT

SITE_FILES = ROOT / "scripts" / "website" / "files"

_FILES = ["README.md", "CHANGELOG.md", "start.py", "conftest.py", "pyproject.toml", "requirements*.txt", ".env.example"]
_FILES += [".gitignore", "binder/*", "docs/*.md", "docs/*.gif", "docs/homework.ipynb"]
_CODE_SUFFIXES = {".py", ".typed", ".css", ".js", ".json", ".jsonl", ".txt", ".md", ".in"}
_NOT_CODE = {"node_modules", ".ipynb_checkpoints"}


def lessons() -> list[Path]:
    return [lesson.path for lesson in catalog.lessons()]


def lesson_number(lesson: Path) -> int:
    return int(lesson.name[:2])


def browser_lessons() -> list[Path]:
    return [lesson.path for lesson in catalog.lessons() if lesson.in_browser]


def code_files(folder: str) -> list[Path]:
    paths = sorted((ROOT / folder).rglob("*"))
    return [path for path in paths if path.suffix in _CODE_SUFFIXES and _NOT_CODE.isdisjoint(path.parts)]


def course_files() -> list[Path]:
    named = [path for pattern in _FILES for path in sorted(ROOT.glob(pattern))]
    return named + lessons() + code_files("course_lib") + code_files("scripts") + code_files("tests")
