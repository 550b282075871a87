"""Read a notebook as leniently as JupyterLab does, or say in a teacher's words why it cannot be read."""

import hashlib
import json
import re
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter
from typing import Any

from ..json_data import Json, dig, listed, parse_json

# Tags that a teacher gives.
GRADED = "graded"
NAME = "student-name"
WRITTEN = "written-answer"
FOR_STUDENTS = "for-students"
# Tags that stand for nbgrader's metadata.
ANSWER = "nbgrader answer"
LOCKED = "nbgrader locked"

_SAVE_AGAIN = "File > Download gives the notebook itself."
# What a file that is not JSON may be, by how it starts.
_OTHER_KINDS = {
    rb"\Z": "The file is empty.",
    rb"(?s:.*\n)?<<<<<<< ": "It holds the markers of a git merge conflict.",
    rb"[^{]|{\\rtf": "It is another kind of file, such as a PDF, a web page or a script.",
    rb"(?s:.*[^}])\Z": "It stops part of the way through, as after a broken upload.",
}


class BadNotebook(Exception):
    """A file cannot be read, graded or handed out. The message says why, in a teacher's words."""


@dataclass(frozen=True, eq=False)
class Cell:
    number: int  # from 1, counting cells of every kind
    kind: str
    source: str
    id: str
    tags: frozenset[str]
    exercise: str  # set on the cell that held a lesson's starter
    title: str  # nbgrader's name for it, or else the comment on a test's first line
    points: float

    @cached_property
    def digest(self) -> str:
        return digest(self.source)

    @property
    def checks(self) -> set[str]:
        return self._find(r"""\bcheck\(\s*(?:name\s*=\s*)?["'](\w+)""")

    @property
    def defined_functions(self) -> set[str]:
        return self._find(r"^(?:async +def|def|class) +(\w+)")

    @property
    def defined_names(self) -> set[str]:
        return self.defined_functions | self._find(r"^(\w+) *=")

    def _find(self, pattern: str) -> set[str]:
        """Read from the text, since the cell may not parse."""
        return set(re.findall(pattern, self.source, re.MULTILINE)) if self.kind == "code" else set()


@dataclass(frozen=True)
class Notebook:
    cells: list[Cell]
    course: Any = None  # what its metadata says: its lesson and exercises, and for a handout its master and cells

    @property
    def code(self) -> list[Cell]:
        return [cell for cell in self.cells if cell.kind == "code"]

    @property
    def checks(self) -> set[str]:
        return {name for cell in self.cells for name in cell.checks}

    @property
    def exercises(self) -> set[str]:
        return self.checks | {cell.exercise for cell in self.cells if cell.exercise}

    def tagged(self, tag: str) -> list[Cell]:
        return [cell for cell in self.cells if tag in cell.tags]

    def copies_in(self, other: "Notebook") -> dict[Cell, Cell]:
        """The copy of each cell that still has one. Some editors drop ids, so there are further clues, best first."""
        copies: dict[Cell, Cell] = {}
        free = list(other.cells)
        for fields in (["id"], ["digest", "title"], ["title"], ["digest"]):
            clue = attrgetter(*fields)
            for cell in self.cells:
                found = [one for one in free if clue(one) == clue(cell)]
                if found and cell not in copies and getattr(cell, fields[-1]) not in ("", digest("")):
                    copies[cell] = found[0]
                    free.remove(found[0])
        # A test or a box that no clue finds is the one that stands between the same neighbours.
        for cell in self.cells:
            start = max((copy.number for one, copy in copies.items() if one.number < cell.number), default=0)
            end = min((copy.number for one, copy in copies.items() if one.number > cell.number), default=None)
            found = [one for one in other.cells[start:end] if one in free and one.tags & cell.tags & {GRADED, WRITTEN}]
            if found and copies and cell not in copies:
                copies[cell] = found[0]
        return copies


def digest(text: str) -> str:
    """Editors change the white space of a cell, so it does not count."""
    return hashlib.sha256(" ".join(text.split()).encode(errors="replace")).hexdigest()[:16]


def read(content: bytes) -> Notebook:
    try:
        data = json.loads(content)
    except (ValueError, RecursionError) as error:
        start = content.removeprefix(b"\xef\xbb\xbf").strip()
        kinds = (kind for pattern, kind in _OTHER_KINDS.items() if re.match(pattern, start))
        damage = f"is damaged at line {error.lineno}" if isinstance(error, json.JSONDecodeError) else "is not UTF-8"
        raise BadNotebook(f"{next(kinds, f'It {damage}, as after a save from a text editor.')} {_SAVE_AGAIN}") from None
    cells = dig(data, "cells")
    if not isinstance(cells, list) or not all(isinstance(cell, dict) for cell in cells):
        raise BadNotebook(f"It is JSON, but not a notebook: it has no list of cells. {_SAVE_AGAIN}")
    return Notebook([cell_from(cell, number) for number, cell in enumerate(cells, 1)], dig(data, "metadata", "course"))


def cell_from(data: Json, number: int) -> Cell:
    kind = _text(data.get("cell_type"))
    source = _text(data.get("source")).replace("\r\n", "\n")
    tags = {_text(tag).strip().lower() for tag in listed(dig(data, "metadata", "tags"))}
    nbgrader = dig(data, "metadata", "nbgrader")
    if dig(nbgrader, "solution"):  # with points, it is marked by hand
        tags |= {ANSWER, WRITTEN} if dig(nbgrader, "grade") or kind != "code" else {ANSWER}
    elif dig(nbgrader, "grade") or dig(nbgrader, "locked"):
        tags.add(GRADED if dig(nbgrader, "grade") and not dig(nbgrader, "task") else LOCKED)
    comment = re.match(r"\s*#+ *(?!\W*BEGIN)([^#\s].*)", source) if GRADED in tags else None
    title = _text(dig(nbgrader, "grade_id")) or (comment[1].strip() if comment else "")
    points = parse_json(str(dig(nbgrader, "points"))) if dig(nbgrader, "grade") else 1  # its old versions wrote a text
    points = points if isinstance(points, int | float) and 0 <= points < 10**6 else float("nan")
    exercise = _text(dig(data, "metadata", "exercise"))
    return Cell(number, kind, source, _text(data.get("id")), frozenset(tags), exercise, title, points)


def _text(value: object) -> str:
    """A notebook holds a text whole, or as a list of lines."""
    return value if isinstance(value, str) else "".join(line for line in listed(value) if isinstance(line, str))
