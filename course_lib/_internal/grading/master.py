"""A teacher's own notebook, with the tasks, the solutions and the tests, and the copy that students get."""

import hashlib
import json
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from ..json_data import Json
from .answers import student_cells
from .leaks import refuse_answers_in_other_cells, refuse_unknown_markers
from .notebooks import ANSWER, GRADED, NAME, WRITTEN, BadMaster, Cell, Notebook, parse, read


class Master:
    def __init__(self, path: Path, starters: Mapping[str, str]) -> None:
        self.path, content = path.resolve(), path.read_bytes()
        self._data, self.notebook = parse(content), read(content)
        self.copies = student_cells(self.notebook, starters)
        self.blank = replace(self.notebook, cells=[copy.cell for copy in self.copies])
        self._refuse_faulty_tests()
        # The tests are left out, so that a teacher can mend one after the hand-ins are in.
        tasks = " ".join(word for cell in self.blank.cells if GRADED not in cell.tags for word in cell.source.split())
        self.tasks_digest = hashlib.sha256(tasks.encode(errors="replace")).hexdigest()[:16]

    def difference_from(self, notebook: Notebook) -> str:
        """What shows that a hand-in comes from another master. Two that were copied from one file share cell ids."""
        if notebook.tasks_digest == self.tasks_digest:
            return ""
        if notebook.master_name not in ("", self.path.stem):
            return f"It was handed out from {notebook.master_name}, which has other tasks."
        ours, theirs = _headings(self.blank), _headings(notebook)
        if ours - theirs and theirs - ours:
            return f"It has “{min(theirs - ours)}”, and not “{min(ours - theirs)}”."
        return ""

    def handout(self) -> str:
        """The students' copy, as the text of its file."""
        refuse_unknown_markers(self.blank.cells)
        refuse_answers_in_other_cells(self.copies)
        cells = [
            _cell_json(copy.cell, original)
            for copy, original in zip(self.copies, self._data["cells"], strict=True)
            if copy.cell.source.strip() or copy.cell.tags & {NAME, WRITTEN} or not copy.removed
        ]
        # Saved widgets hold outputs too.
        metadata = {key: value for key, value in (self._data.get("metadata") or {}).items() if key != "widgets"}
        metadata["course"] = metadata.get("course", {}) | {"master": self.path.stem, "tasks": self.tasks_digest}
        return json.dumps(self._data | {"cells": cells, "metadata": metadata}, indent=1) + "\n"

    def _refuse_faulty_tests(self) -> None:
        for cell, copy in zip(self.notebook.cells, self.copies, strict=True):
            if cell.kind == "code" and "the hidden tests" in copy.removed and GRADED not in cell.tags:
                fault = "has hidden tests, which would never run. Tag it `graded`"
            elif GRADED not in cell.tags:
                continue
            elif cell.kind != "code":
                fault = "is graded, and only a code cell can be"
            elif copy.solutions or ANSWER in cell.tags:
                fault = "is graded and holds a solution, so every student would pass it. Split it into two cells"
            elif re.search(r"^\s*#.*\bAUTOTEST\b", cell.source, re.MULTILINE):
                fault = "has an AUTOTEST line, which only nbgrader can turn into a test. Write an `assert` in its place"
            else:
                continue
            raise BadMaster(f"Cell {cell.number} {fault}.")


def _cell_json(cell: Cell, original: Json) -> Json:
    locked = {"editable": False, "deletable": False} if GRADED in cell.tags else {}
    metadata = (original.get("metadata") or {}) | locked
    copy = original | {"source": cell.source.splitlines(keepends=True), "metadata": metadata}
    if cell.kind == "code":
        copy |= {"outputs": [], "execution_count": None}
    if pictures := original.get("attachments"):
        shown = cell.source.replace("%20", " ")
        copy["attachments"] = {name: picture for name, picture in pictures.items() if f"attachment:{name}" in shown}
    return copy


def _headings(notebook: Notebook) -> set[str]:
    """Those of the text, and the names of the tests."""
    text = "\n".join(cell.source for cell in notebook.cells if cell.kind == "markdown" and ANSWER not in cell.tags)
    headings = re.findall(r"^#+ +(.*)", text, re.MULTILINE) + [cell.title for cell in notebook.tagged(GRADED)]
    return {heading.strip() for heading in headings} - {""}
