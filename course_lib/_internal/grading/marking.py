"""From one hand-in to its marks."""

import re
import tempfile
import threading
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from importlib.resources.abc import Traversable
from pathlib import Path

from ..json_data import Json
from ..wording import in_words, shorten
from .assignment import Assignment, Lessons, assignment_within, cells_to_run, why_not_for
from .hand_ins import HandIn, content_of
from .kernel import CellResult, kernel_in
from .leaks import HOW_TO_MARK
from .master import Master
from .notebooks import BadNotebook, Cell, Notebook, name_in, read, written_answers
from .workspace import fill_folder, modules_for_tests

Results = dict[Cell, CellResult]

SECONDS_A_CELL = 20
PASSED = "passed"
_MOST_RESTARTS = 2
_MOST_CHARACTERS = 32_000  # Excel holds 32,767 in a cell, and spills the rest over the next rows
_TIMES_LONGER_FOR_A_TEST = 6  # a check runs an answer many times, and has a limit of its own for an endless one
_SYNTAX_ERRORS = ("SyntaxError", "IndentationError", "TabError")
# Colab needs such a line, and here it would change the teacher's environment.
_INSTALL = re.compile(r"^([ \t]*)[%!].*\b(?:pip3?|conda|mamba)\b.*\b(?:un)?install\b.*", re.MULTILINE)


@dataclass(frozen=True)
class Mark:
    status: str
    explanation: str = ""


@dataclass
class Row:
    """What the table and the gradebook say of a file."""

    file: str
    name: str = ""
    lesson: str = ""
    marks: dict[str, Mark] = field(default_factory=dict)
    points: dict[str, float] = field(default_factory=dict)  # what each exercise is worth
    written: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    fault: str = ""  # why it was not run

    @property
    def earned(self) -> dict[str, float]:
        return {name: self.points[name] if mark.status == PASSED else 0 for name, mark in self.marks.items()}


@dataclass(frozen=True)
class Grader:
    lessons: Lessons
    asked_for: Assignment | None
    seconds_a_cell: float = SECONDS_A_CELL
    added_later: Collection[str] = ()  # exercises that an earlier release of their lesson did not have
    cancelled: threading.Event = field(default_factory=threading.Event)

    def assignment_of(self, notebook: Notebook, file_name: str) -> Assignment | None:
        assignment = self.asked_for or assignment_within(notebook, file_name, self.lessons)
        if not assignment or assignment.master:
            return assignment
        text = " ".join(cell.source for cell in notebook.cells)
        checks = [name for name in assignment.checks if name in text or name not in self.added_later]
        return replace(assignment, checks=checks or assignment.checks)

    def mark(self, hand_in: HandIn) -> Row:
        row = Row(hand_in.name, hand_in.name_from_the_platform, fault=hand_in.fault)
        try:
            if not row.fault:
                self._fill_in(row, hand_in)
        except Exception as error:  # whatever goes wrong, the student must not vanish from the gradebook
            row.marks, row.fault = {}, f"The grader failed, so grade it again. {type(error).__name__}: {error}"
        return row

    def refuse_points_for_nothing(self) -> None:
        """Grade the students' copy of the master as it is handed out, with the teacher's files beside it."""
        if not (self.asked_for and (master := self.asked_for.master)):
            return
        self.mark_exercises(row := Row(""), master.blank, self.asked_for, None)
        for name in (name for name, points in row.earned.items() if points):
            test = self.asked_for.graded.get(name) or next(cell for cell in master.blank.code if name in cell.checks)
            raise BadNotebook(
                f"An untouched copy passes {name}, in cell {test.number}. Either the answer is still there, or the "
                f"test needs none. {HOW_TO_MARK} Move any module that holds an answer away from the master. "
                "If the test is the cause, make it fail without an answer."
            )

    def _fill_in(self, row: Row, hand_in: HandIn) -> None:
        notebook = read(content_of(file := hand_in.file()))
        row.name = shorten(name_in(notebook), 200) or row.name
        if not (assignment := self.assignment_of(notebook, hand_in.name)):
            row.fault = "It is not one of the course's notebooks. For one of your own, pass --lesson=MASTER.ipynb."
            return
        row.lesson = assignment.title
        if self.asked_for and (fault := why_not_for(assignment, notebook, hand_in.name, self.lessons)):
            row.fault, row.points = fault, self.asked_for.points
            row.marks = dict.fromkeys(row.points, Mark("wrong notebook", fault))
            return
        if newer := [one.name for one in self.lessons.get(row.lesson, []) if one.name not in assignment.checks]:
            row.notes += [] if assignment.master else [f"It is from an earlier release, without {in_words(newer)}."]
        written = written_answers(notebook, assignment.master.blank if assignment.master else None)
        row.written = [shorten(text, _MOST_CHARACTERS) for text in written]
        self.mark_exercises(row, notebook, assignment, file.parent)  # type: ignore[arg-type]  # an archive has one too

    def mark_exercises(self, row: Row, notebook: Notebook, assignment: Assignment, folder: Traversable | None) -> None:
        row.points, master, tests = assignment.points, assignment.master, set(assignment.graded.values())
        cells = cells_to_run(assignment, notebook) if row.points else []
        for cell in [cell for cell in cells if cell not in tests]:
            if master and (modules := modules_for_tests(master, cell)):
                row.notes.append(f"Cell {cell.number} was left out. It uses {min(modules)}, which is for your tests.")
                cells.remove(cell)
        results: Results = {}
        for _ in range(_MOST_RESTARTS + 1 if cells else 0):
            # A cell that kills the kernel should cost no more than one that raises, so the rest run again.
            results = {cell: result for cell, result in results.items() if result.ending == "fatal"}
            results |= self._run([cell for cell in cells if cell not in results], row, folder, master)
            if list(results.values())[-1].ending != "fatal":
                break
        own = {cell: results[cell] for cell in cells if cell in results and cell not in tests}
        verdicts = {verdict["name"]: verdict for result in results.values() for verdict in result.verdicts}
        for name in assignment.checks:
            row.marks[name] = _mark_of_check(name, verdicts.get(name), own)
        for name, cell in assignment.graded.items():
            row.marks[name] = _mark_of_graded_cell(cell, results.get(cell), own)
        if borrowed := [name for name, verdict in verdicts.items() if verdict.get("is_library_function")]:
            row.notes.append(f"The library's own function is the answer to {in_words(borrowed)}.")
        row.notes += [_what_happened(cell, result) for cell, result in own.items() if result.ending != "finished"]

    def _run(self, cells: list[Cell], row: Row, source: Traversable | None, master: Master | None) -> Results:
        results = {}
        with tempfile.TemporaryDirectory(prefix="grading-", ignore_cleanup_errors=True) as temporary:
            (folder := Path(temporary, "work")).mkdir()
            if set_aside := fill_folder(folder, cells, source, master):
                note = f"Set aside, since the teacher's files win: {shorten(in_words(set_aside), 200)}."
                row.notes += [] if note in row.notes else [note]
            with kernel_in(folder, Path(temporary, "settings"), self.cancelled) as kernel:
                for cell in cells:
                    seconds = self.seconds_a_cell * (_TIMES_LONGER_FOR_A_TEST if cell.checks else 1)
                    results[cell] = kernel.run(_INSTALL.sub(r"\1pass", cell.source), seconds)
                    if results[cell].ending == "fatal":
                        break
        return results


def _mark_of_check(name: str, last_verdict: Json | None, own: Results) -> Mark:
    answers = {cell: result for cell, result in own.items() if cell.exercise == name or name in cell.defined_names}
    if last_verdict and last_verdict["status"] == PASSED:
        return Mark(PASSED)
    if mark := _syntax_error_in(answers):
        return mark
    if last_verdict:
        return Mark(last_verdict["status"], last_verdict["explanation"])
    for cell, result in own.items():
        if (cell in answers or name in cell.checks) and result != CellResult():
            return Mark("never checked", _what_happened(cell, result))
    return Mark("never checked", "Its check cell is missing, or was never reached.")


def _mark_of_graded_cell(cell: Cell, result: CellResult | None, own: Results) -> Mark:
    if result is None:
        return Mark("never checked", "Too many cells before it ended the kernel.")
    # `check` does not raise on an untouched starter.
    missed = [verdict for verdict in result.verdicts if verdict["status"] != PASSED]
    if result.ending == "finished" and not result.error_type and not missed:
        return Mark(PASSED)
    used = set(re.findall(r"\w+", cell.source))
    if mark := _syntax_error_in({other: own[other] for other in own if other.defined_names & used}):
        return mark
    if missed:
        return Mark(missed[0]["status"], missed[0]["explanation"])
    if result.error_type == "NotImplementedError":
        return Mark("not started")
    return Mark("failed", _what_happened(cell, result, "The test"))


def _syntax_error_in(results: Results) -> Mark | None:
    broken = [(cell, result) for cell, result in results.items() if result.error_type in _SYNTAX_ERRORS]
    return Mark("syntax error", _what_happened(*broken[-1])) if broken else None


def _what_happened(cell: Cell, result: CellResult, called: str = "") -> str:
    called = called or f"Cell {cell.number}"
    if result.ending == "overran":
        return f"{called} ran too long, and was stopped."
    if result.ending == "fatal":
        return f"{called} ended the kernel or could not be stopped, and was left out."
    text = re.sub(r"\([^()]*, (line \d+)\)$", r"(\1)", result.error_text)  # the kernel's name for a cell means nothing
    return f"{called} raised {result.error_type}: {shorten(' '.join(text.split()), 200)}".removesuffix(": ")
