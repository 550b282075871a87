"""Which of the course's files go into the site. They are named here, so that no .env or hand-in is ever published."""

import json
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SITE_FILES = ROOT / "scripts" / "site_files"
# The other lessons need charts, threads or child processes.
BROWSER_LESSONS = {*range(7), *range(8, 13), 18}

_FILES = ["README.md", "CHANGELOG.md", "start.py", "conftest.py", "pyproject.toml", "requirements*.txt", ".env.example"]
_FILES += [".gitignore", "binder/*", "docs/*.md", "docs/*.gif", "docs/homework.ipynb"]
_CODE_SUFFIXES = {".py", ".typed", ".css", ".js", ".json", ".jsonl", ".txt", ".md", ".in"}
_NOT_CODE = {"node_modules", ".ipynb_checkpoints"}


def lessons() -> list[Path]:
    """A lesson's metadata holds its file's name, which tells it from a copy of it."""
    paths = sorted((ROOT / "notebooks").glob("[0-9][0-9]_*.ipynb"))
    return [
        path for path in paths if json.loads(path.read_bytes())["metadata"].get("course", {}).get("lesson") == path.stem
    ]


def lesson_number(lesson: Path) -> int:
    return int(lesson.name[:2])


def browser_lessons() -> list[Path]:
    return [lesson for lesson in lessons() if lesson_number(lesson) in BROWSER_LESSONS]


def code_files(folder: str) -> list[Path]:
    paths = sorted((ROOT / folder).rglob("*"))
    return [path for path in paths if path.suffix in _CODE_SUFFIXES and _NOT_CODE.isdisjoint(path.parts)]


def course_files() -> list[Path]:
    named = [path for pattern in _FILES for path in sorted(ROOT.glob(pattern))]
    return named + lessons() + code_files("course_lib") + code_files("scripts") + code_files("tests")
