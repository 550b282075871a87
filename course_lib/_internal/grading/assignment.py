"""What a notebook is graded on: a lesson's checks, a master's graded cells, or both."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ..json_data import dig
from .digests import Lessons
from .master import Master
from .notebooks import GRADED, LOCKED, BadNotebook, Cell, Notebook


@dataclass(frozen=True)
class Assignment:
    title: str
    checks: Sequence[str] = ()  # exercises of the course, which pass by `check`
    graded: Mapping[str, Cell] = field(default_factory=dict)  # the teacher's own, which pass by raising no error
    master: Master | None = None

    @property
    def points(self) -> dict[str, float]:
        """What each exercise is worth."""
        return dict.fromkeys(self.checks, 1.0) | {name: cell.points for name, cell in self.graded.items()}


def assignment_named(name: str, lessons: Lessons) -> Assignment:
    """`name` is a master's path, or a lesson's name or number."""
    titles = [title for title in lessons if name.lower().removesuffix(".ipynb").zfill(2) in (title, title[:2])]
    if Path(name).is_file():
        assignment = assignment_of_master(Path(name), lessons)
    elif titles:
        assignment = Assignment(titles[0], [exercise.name for exercise in lessons[titles[0]]])
    else:
        raise BadNotebook(f"There is no lesson and no file called {name}. The lessons are {', '.join(lessons)}.")
    if not assignment.points:
        raise BadNotebook("It has no exercises. In a master, give the tag `graded` to each cell that tests an answer.")
    return assignment


def assignment_of_master(path: Path, lessons: Lessons) -> Assignment:
    master = Master(path, lessons)
    checked = Notebook([cell for cell in master.blank.code if GRADED not in cell.tags]).checks
    checks = [exercise.name for lesson in lessons.values() for exercise in lesson if exercise.name in checked]
    return Assignment(master.path.stem, checks, _graded_cells(master.notebook, checks), master)


def assignment_within(notebook: Notebook, file_name: str, lessons: Lessons) -> Assignment | None:
    """What a hand-in says that it is. All of a lesson's exercises count, so deleting a check removes none."""
    titles = _lessons_of(notebook, file_name, lessons)
    checks = [exercise.name for title in titles for exercise in lessons[title]]
    graded = _graded_cells(notebook, checks)
    parts = [*titles, "its own graded cells"] if graded else titles
    return Assignment(" + ".join(parts), checks, graded) if parts else None


def why_not_for(assignment: Assignment, notebook: Notebook, file_name: str, lessons: Lessons) -> str:
    """Empty if the notebook is the one that was asked for."""
    master = assignment.master
    titles = _lessons_of(notebook, file_name, lessons)
    has_its_cells = master and master.blank.copies_in(notebook)
    if not (has_its_cells or notebook.checks & set(assignment.checks) or (not master and assignment.title in titles)):
        return f"This is {' + '.join(titles) or 'another notebook'}, and {assignment.title} was asked for."
    difference = master.difference_from(notebook) if master else ""
    return difference and f"This is another notebook, and {assignment.title} was asked for. {difference}"


def cells_to_run(assignment: Assignment, notebook: Notebook) -> list[Cell]:
    """A master's graded or locked cell replaces the student's copy of it."""
    if not (master := assignment.master):
        return notebook.code
    copies = master.blank.copies_in(notebook)
    restored = [copy.cell for copy in master.copies if LOCKED in copy.cell.tags and not copy.removed]
    restored = [*Notebook(restored).code, *assignment.graded.values()]
    replaced = {copies.get(master.blank.cells[cell.number - 1]) for cell in restored}
    places = {cell: (cell.number, 1, 0) for cell in notebook.code if cell not in replaced}
    for cell in restored:
        # A deleted one runs before the next cell of the master that is still there.
        later = (copies[one].number for one in master.blank.cells[cell.number - 1 :] if one in copies)
        places[cell] = (next(later, len(notebook.cells) + 1), 0, cell.number)
    return sorted(places, key=places.__getitem__)


def _lessons_of(notebook: Notebook, file_name: str, lessons: Lessons) -> list[str]:
    """By the metadata, or else the checks that it calls, or else the file's name."""
    if (lesson := str(dig(notebook.course, "lesson"))) in lessons:
        return [lesson]
    checks = notebook.checks
    by_checks = [title for title in lessons if any(exercise.name in checks for exercise in lessons[title])]
    by_name = [title for title in lessons if title in file_name.lower()]
    return [title for title in by_name if title in by_checks] or by_checks or by_name


def _graded_cells(notebook: Notebook, taken: Sequence[str]) -> dict[str, Cell]:
    graded: dict[str, Cell] = {}
    for number, cell in enumerate((cell for cell in notebook.code if GRADED in cell.tags), 1):
        name = cell.title or f"exercise_{number}"
        graded[f"{name} ({number})" if name in graded or name in taken else name] = cell
    return graded
