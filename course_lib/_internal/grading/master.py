"""A teacher's own notebook, with the tasks, the solutions and the tests, and the copy that students get."""

import json
import re
from dataclasses import replace
from itertools import product
from pathlib import Path

from ..json_data import Json, dig
from .answers import student_cells
from .digests import Lessons
from .leaks import refuse_answers_in_other_cells, refuse_unknown_markers
from .notebooks import ANSWER, GRADED, BadNotebook, Cell, Notebook, digest, read


class Master:
    def __init__(self, path: Path, lessons: Lessons) -> None:
        self.path = path.resolve()
        self.notebook = read(path.read_bytes())
        self.copies = student_cells(self.notebook, lessons)
        self.blank = replace(self.notebook, cells=[copy.cell for copy in self.copies])
        self._refuse_faulty_tests()
        # The tests are left out, so that a teacher can mend one after the hand-ins are in.
        self.tasks_digest = digest(" ".join(cell.source for cell in self.blank.cells if GRADED not in cell.tags))

    def difference_from(self, notebook: Notebook) -> str:
        """What shows that a hand-in comes from another master. Two that were copied from one file share cell ids."""
        name = dig(notebook.course, "master")
        has_these_tasks = dig(notebook.course, "tasks") == self.tasks_digest
        if name and has_these_tasks == (name == self.path.stem):
            return "" if has_these_tasks else f"It was handed out from {name}, which has other tasks."
        for ours, theirs in zip(_headings_and_tests(self.blank), _headings_and_tests(notebook), strict=True):
            missing = ours - theirs
            added = theirs - ours
            for title, longer in product(missing, added):
                if _has_a_name_added(title, longer):
                    missing.discard(title)
                    added.discard(longer)
            if missing and added:
                return f"It has “{min(added)}”, and not “{min(missing)}”."
        return ""

    def handout(self) -> str:
        """The students' copy, as the text of its file."""
        refuse_unknown_markers(self.copies)
        refuse_answers_in_other_cells(self.copies)
        data = json.loads(self.path.read_bytes())
        cells = [cell_json(copy.cell, data["cells"][copy.cell.number - 1]) for copy in self.copies if copy.goes_out]
        # Saved widgets hold outputs too.
        metadata = {key: value for key, value in (data.get("metadata") or {}).items() if key != "widgets"}
        metadata["course"] = metadata.get("course", {}) | {
            "master": self.path.stem,
            "tasks": self.tasks_digest,
            "exercises": sorted(self.blank.checks),
            "cells": [cell.digest for cell in self.blank.cells],
        }
        return json.dumps(data | {"cells": cells, "metadata": metadata}, indent=1) + "\n"

    def _refuse_faulty_tests(self) -> None:
        for cell, copy in zip(self.notebook.cells, self.copies, strict=True):
            if cell.kind == "code" and copy.has_hidden_tests and GRADED not in cell.tags:
                fault = "has hidden tests, which would never run. Tag it `graded`"
            elif GRADED not in cell.tags:
                continue
            elif cell.kind != "code":
                fault = "is graded, and only a code cell can be"
            elif copy.solutions:
                fault = "is graded and holds a solution, so every student would pass it. Split it into two cells"
            elif not cell.points >= 0:
                fault = "has no number for its points. Give it one in nbgrader"
            elif re.search(r"^\s*#.*\bAUTOTEST\b", cell.source, re.MULTILINE):
                fault = "has an AUTOTEST line, which only nbgrader can turn into a test. Write an `assert` in its place"
            else:
                continue
            raise BadNotebook(f"Cell {cell.number} {fault}.")


def cell_json(cell: Cell, original: Json) -> Json:
    """The cell as a file holds it, with no outputs, and no picture that it does not show."""
    locked = {"editable": False, "deletable": False} if GRADED in cell.tags else {}
    metadata = (original.get("metadata") or {}) | locked
    copy = original | {"source": cell.source.splitlines(keepends=True), "metadata": metadata}
    if cell.kind == "code":
        copy |= {"outputs": [], "execution_count": None}
    if pictures := original.get("attachments"):
        shown = cell.source.replace("%20", " ")
        copy["attachments"] = {name: picture for name, picture in pictures.items() if f"attachment:{name}" in shown}
    return copy


def _has_a_name_added(title: str, longer: str) -> bool:
    """A short number or a single letter is no name: "Homework 2" is not "Homework"."""
    words = set(re.findall(r"\w+", title))
    more = set(re.findall(r"\w+", longer))
    return words < more and any(not re.fullmatch(r"[a-zA-Z]|\d{1,4}[a-z]?", word) for word in more - words)


def _headings_and_tests(notebook: Notebook) -> tuple[set[str], set[str]]:
    text = "\n".join(cell.source for cell in notebook.cells if cell.kind == "markdown" and ANSWER not in cell.tags)
    return set(re.findall(r"^#+ +(.*\S)", text, re.MULTILINE)), {cell.title for cell in notebook.tagged(GRADED)} - {""}
