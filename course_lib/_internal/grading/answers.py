"""Take the answers out of a master's cells: a lesson's exercises, nbgrader's marks, and folded answers."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from .notebooks import ANSWER, GRADED, NAME, WRITTEN, BadNotebook, Cell, Notebook

SOLUTION, HIDDEN_TESTS = "SOLUTION", "HIDDEN TESTS"
STUBS = {"code": "# YOUR CODE HERE\nraise NotImplementedError", "markdown": "YOUR ANSWER HERE"}

# Code in Markdown comes first, so that a tag which is only being shown is passed over.
_CODE_OR_FOLD = re.compile(r"```.*?```|`[^`\n]*`|<(?P<end>/)?(?P<fold>details)\b[^>]*>", re.DOTALL | re.IGNORECASE)
_SUMMARY = re.compile(r"<summary[^>]*>\s*(.*?)\s*</summary>", re.DOTALL | re.IGNORECASE)


@dataclass(frozen=True)
class StudentCell:
    cell: Cell  # as a student gets it
    removed: tuple[str, ...] = ()  # what was taken out, in words for the teacher
    solutions: tuple[str, ...] = ()  # the text of those parts that answer an exercise


def student_cells(master: Notebook, starters: Mapping[str, str]) -> list[StudentCell]:
    """One for each cell of the master. A cell that is left out has no source."""
    # Some editors drop a cell's metadata, and a teacher may have written the answer in a new cell.
    lost = (master.checks & set(starters)) - {cell.exercise for cell in master.cells}
    names = (cell.exercise or min(cell.defined_names & lost, default="") for cell in master.cells)
    return [_student_cell(cell, starters.get(name, "")) for cell, name in zip(master.cells, names, strict=True)]


def _student_cell(cell: Cell, starter: str) -> StudentCell:
    if starter and cell.kind == "code":
        if cell.source.strip() == starter.strip():
            return StudentCell(cell)
        return StudentCell(replace(cell, source=starter), ("your answer (the starter is back)",), (cell.source,))
    if ANSWER not in cell.tags and (tags := cell.tags & {"solution", "quiz", NAME, WRITTEN}):
        removed = (f"everything, since it is tagged `{min(tags)}`",) if cell.source.strip() else ()
        return StudentCell(replace(cell, source=""), removed, (cell.source,) if "solution" in tags else ())
    copy = without_regions(cell)
    if cell.kind == "markdown" and (source := _without_folds(copy.cell)) != copy.cell.source.strip("\n"):
        return StudentCell(replace(cell, source=source), (*copy.removed, "a folded answer"), copy.solutions)
    return copy


def without_regions(cell: Cell) -> StudentCell:
    stub, source, cut = STUBS.get(cell.kind, ""), cell.source, {}
    for region in (SOLUTION, HIDDEN_TESTS, "MARK SCHEME"):
        source, cut[region] = _without_region(replace(cell, source=source), region, stub if region == SOLUTION else "")
    if ANSWER in cell.tags and not cut[SOLUTION] and stub not in re.sub(r"\n[ \t]+", "\n", source):
        source, cut[SOLUTION] = stub, [source]
    if GRADED in cell.tags and not source.strip():
        source = "# These tests are run when you hand in."
    removed = tuple(f"the {region.lower()}" for region, texts in cut.items() if texts)
    return StudentCell(replace(cell, source=source), removed, tuple(cut[SOLUTION]))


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
    kept, depth, start = "", 0, 0
    for tag in _CODE_OR_FOLD.finditer(source := cell.source):
        if tag["fold"] and not tag["end"]:
            if not depth:
                kept, start = kept + source[start : tag.start()], tag.start()
            depth += 1
        elif tag["fold"] and depth:
            depth -= 1
            if not depth:
                kept, start = kept + _hint_or_question(source[start : tag.end()]), tag.end()
    if depth:
        raise BadNotebook(f"Cell {cell.number} has a `<details>` with no `</details>`.")
    return (kept + source[start:]).strip("\n")


def _hint_or_question(fold: str) -> str:
    """A hint stays, and so does the question that an answer was folded under."""
    summary = found[1] if (found := _SUMMARY.search(fold)) else ""
    if re.match(r"(<\w+>)*(an? )?hints?\b", summary, re.IGNORECASE):
        return fold
    return f"{summary}\n" if summary.endswith("?") and len(summary.split()) > 3 else ""
