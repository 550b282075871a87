"""Read a notebook as leniently as JupyterLab does, or say in a teacher's words why it cannot be read."""

import json
import re
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

from ..json_data import Json, dig, listed, parse_json

GRADED, NAME, WRITTEN = "graded", "student-name", "written-answer"  # tags that a teacher gives
ANSWER, LOCKED = "nbgrader answer", "nbgrader locked"  # tags that stand for nbgrader's metadata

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
    course: Any = None  # what its metadata says: its lesson, and for a handout its master and a digest of its tasks

    @property
    def code(self) -> list[Cell]:
        return [cell for cell in self.cells if cell.kind == "code"]

    @property
    def checks(self) -> set[str]:
        return {name for cell in self.cells for name in cell.checks}

    def tagged(self, tag: str) -> list[Cell]:
        return [cell for cell in self.cells if tag in cell.tags]

    def copy_of(self, original: Cell) -> Cell | None:
        """Some editors give cells new ids, so the title and the text are further clues."""
        clues = [clue for clue in map(attrgetter, ("id", "title", "source")) if clue(original).strip()]
        return next((cell for clue in clues for cell in self.cells if clue(cell) == clue(original)), None)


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
    kind, source = _text(data.get("cell_type")), _text(data.get("source")).replace("\r\n", "\n")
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


def name_in(notebook: Notebook) -> str:
    typed = [cell.source for cell in notebook.tagged(NAME)] or _after_label("Your name", notebook)
    return " ".join(" ".join(typed).split())


def written_answers(notebook: Notebook, master: Notebook | None) -> list[str]:
    cells = notebook.tagged(WRITTEN)
    if master and len(asked := master.tagged(WRITTEN)) > len(cells):
        # One was deleted, and the others must stay in their columns.
        copies = [notebook.copy_of(cell) for cell in asked]
        if set(cells) <= set(copies):
            return [copy.source.strip() if copy else "" for copy in copies]
    return [cell.source.strip() for cell in cells] or _after_label("Your explanation", notebook)


def _after_label(label: str, notebook: Notebook) -> list[str]:
    """The first release's notebooks have no tags: the student typed over a prompt in Markdown."""
    found = (re.search(rf"\*\*{label}:?\*\*:?(.*)", cell.source, re.DOTALL) for cell in notebook.cells)
    texts = [re.sub(r"\*?double-click here to \w+ it\*?", "", match[1]).strip() for match in found if match]
    return [re.sub(r"^\*([^*]*)\*$", r"\1", text) for text in texts]


def _text(value: object) -> str:
    """A notebook holds a text whole, or as a list of lines."""
    return value if isinstance(value, str) else "".join(line for line in listed(value) if isinstance(line, str))
