"""From one hand-in to its marks."""

import re
import tempfile
import threading
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from importlib.resources.abc import Traversable
from itertools import product
from pathlib import Path

from ..json_data import Json, dig, listed
from ..wording import in_words, shorten
from .assignment import Assignment, assignment_within, cells_to_run, why_not_for
from .digests import Lessons
from .hand_ins import HandIn, content_of
from .kernel import CellResult, kernel_in
from .leaks import HOW_TO_MARK
from .master import Master
from .notebooks import FOR_STUDENTS, BadNotebook, Cell, Notebook, read
from .student_text import name_in, student_text
from .workspace import fill_folder, modules_for_tests

Results = dict[Cell, CellResult]

SECONDS_A_CELL = 20
PASSED = "passed"
_MOST_RESTARTS = 2
_MOST_CHARACTERS = 32_000  # Excel holds 32,767 in a cell, and spills the rest over the next rows
_TIMES_LONGER_FOR_A_TEST = 6  # a check runs an answer many times, and has a limit of its own for an endless one
_SYNTAX_ERRORS = ("SyntaxError", "IndentationError", "TabError")
# Colab needs such a line, and here it would change the teacher's environment. It may go on after a backslash.
_INSTALL = re.compile(
    r"^([ \t]*)(?=[%!]|pip3? |conda |(?:subprocess\.\w+|os\.system)\(.*\) *(?:#.*)?$)"
    r"(?=(?:\\\n|.)*\b(?:pip3?|conda|(?:micro)?mamba|apt)\b)(?=(?:\\\n|.)*\b(?:un)?install\b)(?:\\\n|.)*",
    re.MULTILINE,
)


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
    other_text: str = ""  # what else the student wrote in words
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
    added_later: Collection[str] = ()  # exercises that a lesson with no stamp may not have had
    cancelled: threading.Event = field(default_factory=threading.Event)

    def assignment_of(self, notebook: Notebook, file_name: str) -> Assignment | None:
        assignment = self.asked_for or assignment_within(notebook, file_name, self.lessons)
        if not assignment or assignment.master:
            return assignment
        later = self.added_later
        stamp = listed(dig(notebook.course, "exercises"))
        if stamp and dig(notebook.course, "lesson") == assignment.title:
            later = [name for name in assignment.checks if name not in stamp]
        text = " ".join(cell.source for cell in notebook.cells)
        checks = [name for name in assignment.checks if name in text or name not in later]
        return replace(assignment, checks=checks or assignment.checks)

    def mark(self, hand_in: HandIn) -> Row:
        row = Row(hand_in.name, hand_in.name_from_the_platform, fault=hand_in.fault)
        try:
            if not row.fault:
                self._fill_in(row, hand_in)
        except Exception as error:  # whatever goes wrong, the student must not vanish from the gradebook
            row.marks = {}
            row.fault = f"The grader failed, so grade it again. {type(error).__name__}: {error}"
        return row

    def try_the_blank_copy(self, is_going_out: bool = False) -> None:
        """Grade the students' copy of the master as it is handed out, with the teacher's files beside it."""
        if not (self.asked_for and (master := self.asked_for.master)):
            return
        row = Row("")
        results = self.mark_exercises(row, master.blank, self.asked_for, None)
        if is_going_out:
            _refuse_lost_names(master, results)
        for name in (name for name, points in row.earned.items() if points):
            test = self.asked_for.graded.get(name) or next(cell for cell in master.blank.code if name in cell.checks)
            raise BadNotebook(
                f"An untouched copy passes {name}, in cell {test.number}. Either the answer is still there, or the "
                f"test needs none. {HOW_TO_MARK} Move any module that holds an answer away from the master. "
                "If the test is the cause, make it fail without an answer."
            )

    def _fill_in(self, row: Row, hand_in: HandIn) -> None:
        file = hand_in.file()
        notebook = read(content_of(file))
        row.name = shorten(name_in(notebook), 200) or row.name
        if not (assignment := self.assignment_of(notebook, hand_in.name)):
            row.fault = "It is not one of the course's notebooks. For one of your own, pass --lesson=MASTER.ipynb."
            return
        row.lesson = assignment.title
        if self.asked_for and (fault := why_not_for(assignment, notebook, hand_in.name, self.lessons)):
            row.fault = fault
            row.points = self.asked_for.points
            row.marks = dict.fromkeys(row.points, Mark("wrong notebook", fault))
            return
        absent = [one.name for one in self.lessons.get(row.lesson, []) if one.name not in assignment.checks]
        if absent and not assignment.master:
            row.notes.append(f"It is from an earlier release or a shorter handout, without {in_words(absent)}.")
        text = student_text(notebook, assignment.master.blank if assignment.master else None, self.lessons)
        row.written = [shorten(answer, _MOST_CHARACTERS) for answer in text.answers]
        if text.others:
            row.other_text = shorten("\n\n".join(cell.source for cell in text.others), _MOST_CHARACTERS)
            row.notes.append(f"Read other_text, from cell {in_words([str(cell.number) for cell in text.others])}.")
        elif text.others is None and text.answers:
            row.notes.append("Text outside its boxes was not read. To find any, pass --lesson=MASTER.ipynb.")
        self.mark_exercises(row, notebook, assignment, file.parent)  # type: ignore[arg-type]  # an archive has one too

    def mark_exercises(
        self, row: Row, notebook: Notebook, assignment: Assignment, folder: Traversable | None
    ) -> Results:
        """Gives what happened in the cells that are not the teacher's tests."""
        row.points = assignment.points
        master = assignment.master
        tests = set(assignment.graded.values())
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
        return own

    def _run(self, cells: list[Cell], row: Row, source: Traversable | None, master: Master | None) -> Results:
        results = {}
        with tempfile.TemporaryDirectory(prefix="grading-", ignore_cleanup_errors=True) as temporary:
            folder = Path(temporary, "work")
            folder.mkdir()
            set_aside = fill_folder(folder, cells, source, master)
            note = f"Set aside, since the teacher's files win: {shorten(in_words(set_aside), 200)}."
            if set_aside and note not in row.notes:
                row.notes.append(note)
            with kernel_in(folder, Path(temporary, "settings"), self.cancelled) as kernel:
                for cell in cells:
                    seconds = self.seconds_a_cell * (_TIMES_LONGER_FOR_A_TEST if cell.checks else 1)
                    results[cell] = kernel.run(_INSTALL.sub(r"\1pass", cell.source), seconds)
                    if results[cell].ending == "fatal":
                        break
        return results


def _refuse_lost_names(master: Master, results: Results) -> None:
    """A copy that lacks its set-up would earn no point either."""
    left_out = [master.notebook.cells[copy.cell.number - 1] for copy in master.copies if copy.lacks_the_tag]
    for (cell, result), needed in product(results.items(), Notebook(left_out).code):
        name = "".join(re.findall(r"^name '(\w+)' is not defined", result.error_text))
        if needed.number <= cell.number and name in re.findall(r"\w+", needed.source):
            raise BadNotebook(
                f"Cell {cell.number} needs `{name}` from cell {needed.number}, which you changed or added. "
                f"If students should get that code, give that cell the tag `{FOR_STUDENTS}`."
            )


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
