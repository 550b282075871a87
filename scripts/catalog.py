"""The lessons. A fact about a lesson stands once, under `course` in its notebook's metadata, and is read here."""

import json
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
NOTEBOOKS = ROOT / "notebooks"
PARTS = {
    "core": "The core",
    "two": "Part two: ready for real users",
    "three": "Part three: your own agent",
    "further": "Further lessons",
}


@dataclass(frozen=True)
class Lesson:
    lesson: str  # the file's name, without .ipynb
    part: str  # a key of PARTS
    minutes: int
    default_model: str
    in_browser: bool  # false where it needs charts, threads or child processes
    exercises: list[str]

    @property
    def path(self) -> Path:
        return NOTEBOOKS / f"{self.lesson}.ipynb"


def lessons(part: str | None = None) -> list[Lesson]:
    """The lessons in order. The metadata holds the file's name, which tells a lesson from a copy of it."""
    found = []
    for path in sorted(NOTEBOOKS.glob("[0-9][0-9]_*.ipynb")):
        facts = json.loads(path.read_bytes())["metadata"].get("course", {})
        if facts.get("lesson") == path.stem:
            found.append(Lesson(**facts))
    return [lesson for lesson in found if part in (None, lesson.part)]
