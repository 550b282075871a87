"""A notebook as the slides and the site show it: with outputs and explanations, and nothing that a teacher solved."""

import sys
from copy import deepcopy
from pathlib import Path
from typing import Any

import nbformat
from nbclient.exceptions import CellExecutionError

from course_lib._internal.grading.answers import StudentCell, student_cells, without_regions
from course_lib._internal.grading.digests import lesson_cells, shipped
from course_lib._internal.grading.leaks import refuse_answers_in_other_cells, refuse_unknown_markers
from course_lib._internal.grading.master import cell_json
from course_lib._internal.grading.notebooks import FOR_STUDENTS, GRADED, BadNotebook, Notebook, cell_from
from course_lib._internal.json_data import dig
from course_lib._internal.wording import in_words
from course_lib._lessons import LESSONS
from scripts.authoring.digests import outputs_digest
from scripts.authoring.refresh_outputs import run_offline


def published(path: Path) -> str:
    """The text of the notebook's file. It prints what it leaves out, and ends the program if it must refuse."""
    try:
        notebook = nbformat.reads(path.read_text(encoding="utf-8-sig"), as_version=4)
        take_answers_out(notebook, path.name)
    except ValueError:
        sys.exit(f"{path} is not a notebook.")
    except BadNotebook as fault:
        sys.exit(f"Nothing was made from {path}. {fault}")
    return f"{nbformat.writes(notebook)}\n"


def take_answers_out(notebook: Any, name: str) -> None:
    cells = [cell_from(cell, number) for number, cell in enumerate(notebook.cells, 1)]
    master = Notebook(cells, notebook.metadata.get("course"))
    known = lesson_cells(master, LESSONS)
    copies = student_cells(master, LESSONS)
    refuse_unknown_markers([copy for copy in copies if known or copy.cell.kind == "code"])
    refuse_answers_in_other_cells(copies)
    is_as_shipped = outputs_digest(notebook) == shipped(str(dig(master.course, "lesson"))).get("outputs")
    kept = []
    for saved, cell, copy in zip(notebook.cells, cells, copies, strict=True):
        is_folded = cell.source.lstrip().startswith("<details")
        is_answer = copy.solutions if cell.kind == "code" else "solution" in cell.tags and not is_folded
        if cell.digest in known:
            copy = StudentCell(cell, is_the_lessons=True)
        elif not (known or is_answer):
            copy = without_regions(cell)  # a folded explanation stays, since in a deck it waits for the key
        if copy.removed:
            print(f"{name}, cell {cell.number}: took out {in_words(list(copy.removed))}")
            is_as_shipped = False
        # What an answer or a test printed is the teacher's, and so is what a cell of theirs did with an answer.
        uses_an_answer = GRADED in cell.tags or any(exercise in cell.source for exercise in master.exercises)
        if copy.removed or (uses_an_answer and not copy.is_the_lessons):
            saved = nbformat.from_dict(cell_json(copy.cell, saved) | {"source": copy.cell.source})
        if copy.goes_out:
            kept.append((saved, copy.is_the_lessons))
    notebook.cells = [cell for cell, _ in kept]
    notebook.metadata.pop("widgets", None)
    if known and not is_as_shipped:
        print(f"{name}: its saved outputs may show your answers, so it is run again, offline.", flush=True)
        _run_again(notebook, [is_the_lessons for _, is_the_lessons in kept])


def _run_again(notebook: Any, are_the_lessons: list[bool]) -> None:
    """The teacher's own cells keep their saved outputs. They may fail here, where there is no model and no file."""
    saved = deepcopy(notebook.cells)
    own = [index for index, is_the_lessons in enumerate(are_the_lessons) if not is_the_lessons]
    for index in own:
        notebook.cells[index].metadata.tags = ["raises-exception"]
    try:
        run_offline(notebook)
    except CellExecutionError as error:
        raise BadNotebook(
            f"It fails without your changes, with {error.ename}: {error.evalue}. If it needs a cell that was taken "
            f"out, give that cell the tag `{FOR_STUDENTS}`, or use a fresh copy of the lesson."
        ) from None
    for index in own:
        notebook.cells[index] = saved[index]
