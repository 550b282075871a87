"""Take the answers out of a master's cells: a lesson's exercises, nbgrader's marks, and folded answers."""

import re
from dataclasses import dataclass, replace
from itertools import pairwise

from ..wording import shorten
from .digests import Lessons, lesson_cells
from .notebooks import ANSWER, FOR_STUDENTS, GRADED, LOCKED, NAME, WRITTEN, BadNotebook, Cell, Notebook

SOLUTION = "SOLUTION"
HIDDEN_TESTS = "HIDDEN TESTS"
STUBS = {"code": "# YOUR CODE HERE\nraise NotImplementedError", "markdown": "YOUR ANSWER HERE"}

_EMPTIED_TAGS = {"solution", "quiz", NAME, WRITTEN}
_UNDERSTOOD_TAGS = {FOR_STUDENTS, GRADED, ANSWER, LOCKED, *_EMPTIED_TAGS}
# Code in Markdown comes first, so that a tag which is only being shown is passed over.
_CODE_OR_FOLD = re.compile(r"(```.*?```|`[^`\n]*`|</?details\b[^>]*>)", re.DOTALL | re.IGNORECASE)
_SUMMARY = re.compile(r"<details[^>]*>\s*<summary[^>]*>\s*(.*?)\s*</summary>", re.DOTALL | re.IGNORECASE)


@dataclass(frozen=True)
class StudentCell:
    cell: Cell  # as a student gets it
    removed: tuple[str, ...] = ()  # what was taken out, in words for the teacher
    solutions: tuple[str, ...] = ()  # the text of those parts that answer an exercise
    has_hidden_tests: bool = False
    is_the_lessons: bool = False  # it holds nothing that the teacher wrote
    lacks_the_tag: bool = False  # what the teacher wrote in it was left out, since it is not marked for students

    @property
    def goes_out(self) -> bool:
        return bool(self.cell.source.strip() or self.cell.tags & {NAME, WRITTEN} or not self.removed)


def student_cells(master: Notebook, lessons: Lessons) -> list[StudentCell]:
    """One for each cell of the master. A cell that is left out has no source.

    Teachers solve lessons in place, so beside a lesson's cells, one of their own goes out only if it is marked.
    """
    starters = {exercise.name: exercise.starter for exercises in lessons.values() for exercise in exercises}
    known = lesson_cells(master, lessons)
    marked = _marked_cells(master) if known else master.cells
    checks = master.checks & set(starters)
    # Some editors drop a cell's metadata, and a teacher may have written the answer in a new cell.
    lost_starters = checks - {cell.exercise for cell in master.cells}
    lost_checks = checks - Notebook([cell for cell in master.cells if cell.digest in known or cell in marked]).checks
    copies = []
    for cell in master.cells:
        starter = starters.get(cell.exercise or min(cell.defined_names & lost_starters, default=""))
        if starter and cell.kind == "code":
            copy = _with_its_starter(cell, starter)
        elif cell.digest in known:
            copy = replace(_without_answers(cell), is_the_lessons=True)
        elif cell in marked or not cell.source.strip():
            copy = _without_answers(cell)
        elif names := cell.checks & lost_checks:
            source = "\n".join(f'check("{name}", {name})' for name in sorted(names))
            removed = "your changes (the check is back)"
            copy = StudentCell(replace(cell, source=source), (removed,), is_the_lessons=True, lacks_the_tag=True)
            lost_checks -= names
        else:
            start = shorten(" ".join(cell.source.split()), 40)
            removed = f"everything, since it is new or changed and has no tag `{FOR_STUDENTS}`: {start}"
            copy = StudentCell(replace(cell, source=""), (removed,), lacks_the_tag=True)
        copies.append(copy)
    return copies


def _marked_cells(master: Notebook) -> list[Cell]:
    """The cells that have a tag or a marked region, and the text that sets the task of each marked solution."""
    marked = [cell for cell in master.cells if cell.tags & _UNDERSTOOD_TAGS or without_regions(cell).removed]
    for above, cell in pairwise(master.cells):
        if above.kind == "markdown" and not cell.exercise and without_regions(cell).solutions:
            marked.append(above)
    return marked


def _with_its_starter(cell: Cell, starter: str) -> StudentCell:
    if cell.source.strip() == starter.strip():
        return StudentCell(cell, is_the_lessons=True)
    removed = "your answer (the starter is back)"
    return StudentCell(replace(cell, source=starter), (removed,), (cell.source,), is_the_lessons=True)


def _without_answers(cell: Cell) -> StudentCell:
    tags = cell.tags & _EMPTIED_TAGS
    if tags and ANSWER not in cell.tags:
        removed = (f"everything, since it is tagged `{min(tags)}`",) if cell.source.strip() else ()
        return StudentCell(replace(cell, source=""), removed, (cell.source,) if "solution" in tags else ())
    copy = without_regions(cell)
    if cell.kind == "markdown" and (source := _without_folds(copy.cell)) != copy.cell.source.strip("\n"):
        return StudentCell(replace(cell, source=source), (*copy.removed, "a folded answer"), copy.solutions)
    return copy


def without_regions(cell: Cell) -> StudentCell:
    stub = STUBS.get(cell.kind, "")
    source = cell.source
    cut = {}
    for region in (SOLUTION, HIDDEN_TESTS, "MARK SCHEME"):
        source, cut[region] = _without_region(replace(cell, source=source), region, stub if region == SOLUTION else "")
    if ANSWER in cell.tags and not cut[SOLUTION] and source != stub:
        cut[SOLUTION] = [source]
        source = stub
    if GRADED in cell.tags and not source.strip():
        source = "# These tests are run when you hand in."
    removed = tuple(f"the {region.lower()}" for region, texts in cut.items() if texts)
    return StudentCell(replace(cell, source=source), removed, tuple(cut[SOLUTION]), bool(cut[HIDDEN_TESTS]))


def _without_region(cell: Cell, region: str, stub: str) -> tuple[str, list[str]]:
    """What is left, and the text of each region. nbgrader takes its words anywhere in a line, if they are capitals."""
    words = rf"(BEGIN|END)[ _]+{region.replace(' ', '[ _]+')}"
    kept: list[str] = []
    cut: list[str] = []
    is_inside = False
    for line in cell.source.split("\n"):
        if marker := re.search(words, line) or re.match(rf"\s*[^\w\s]\W*{words}\b", line.upper()):
            if (marker[1] == "BEGIN") == is_inside:
                missing = f"{'END' if is_inside else 'BEGIN'} {region}"
                raise BadNotebook(f"Cell {cell.number} has `{line.strip()}` with no `{missing}` before it.")
            is_inside = not is_inside
            if is_inside:
                kept += [line.removesuffix(line.lstrip()) + text for text in stub.splitlines()]
                cut.append("")
        elif is_inside:
            cut[-1] += f"{line}\n"
        else:
            kept.append(line)
    if is_inside:
        raise BadNotebook(f"Cell {cell.number} has `BEGIN {region}` with no `END {region}` on a later line.")
    return "\n".join(kept), cut


def _without_folds(cell: Cell) -> str:
    """Each fold is judged as it closes, so an answer that is folded inside a hint goes too."""
    texts = [""]  # the text outside every fold, and then that of each open one
    for piece in _CODE_OR_FOLD.split(cell.source):
        if piece.lower().startswith("<details"):
            texts.append("")
        texts[-1] += piece
        if piece.lower().startswith("</details") and len(texts) > 1:
            fold = texts.pop()
            texts[-1] += _hint_or_question(fold)
    if len(texts) > 1:
        raise BadNotebook(f"Cell {cell.number} has a `<details>` with no `</details>`.")
    return texts[0].strip("\n")


def _hint_or_question(fold: str) -> str:
    """A hint stays, and so does the question that an answer was folded under."""
    summary = found[1] if (found := _SUMMARY.match(fold)) else ""
    if re.match(r"(<\w+>)*(an? )?hints?\b", summary, re.IGNORECASE):
        return fold
    return f"{summary}\n" if summary.endswith("?") and len(summary.split()) > 3 else ""
