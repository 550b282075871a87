"""Each run gets a folder of its own, since lessons write files and hand-ins run side by side."""

import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import suppress
from importlib.resources.abc import Traversable
from pathlib import Path

from .master import Master
from .notebooks import GRADED, Cell

_QUOTED_PATH = re.compile(r"""["'](?:\./)?(\w[\w .-]{0,99}(?:/\w[\w .-]{0,99})*)/?["']""")
_PATH_IN_TEXT = re.compile(r"\b\w[\w./-]{0,99}(?:\.\w+|/)")
_IMPORTED = re.compile(r"(?:^|[;:])[ \t]*(?:from +(\w+)|import +([^#;\n]+))", re.MULTILINE)


def fill_folder(folder: Path, cells: list[Cell], source: Traversable | None, master: Master | None) -> list[str]:
    """Copy the files that the cells name, and give the names of the student's files that were set aside.

    The teacher's files win, and they are only those that the students' copy or a test names.
    """
    if master:
        names = _names_in([*_handed_out(master, cells), *master.notebook.tagged(GRADED)])
        for name, file in _files(master.path.parent, names):
            if file != master.path:
                _copy(file, folder / name)
    set_aside = []
    for name, file in _files(source, _names_in(cells)) if source else ():
        taken = (folder / name).is_file() or (folder / f"{name.partition('/')[0]}.py").is_file()
        is_the_teachers = master and isinstance(file, Path) and file.resolve().parent == master.path.parent
        with suppress(Exception):  # the cell that needs the file will say that it is missing
            if not (taken or is_the_teachers):
                _copy(file, folder / name)
            elif not (folder / name).is_file() or (folder / name).read_bytes() != file.read_bytes():
                set_aside.append(name)
    return set_aside


def modules_for_tests(master: Master, cell: Cell) -> set[str]:
    """The modules that a student's cell names, though only the teacher's tests may. They can hold a solution."""
    public = _names_in(one for one in _handed_out(master, [cell]) if GRADED not in one.tags)
    names = (_names_in([cell]) & _names_in(master.notebook.tagged(GRADED))) - public
    return {name for name, _ in _files(master.path.parent, names) if name.endswith(".py")}


def _handed_out(master: Master, cells: list[Cell]) -> list[Cell]:
    """A cell that a handout leaves out counts if a student has it, as one from an earlier release does."""
    held = {cell.digest for cell in cells}
    return master.blank.cells + [cell for cell in master.notebook.cells if cell.digest in held]


def _names_in(cells: Iterable[Cell]) -> set[str]:
    names: set[str] = set()
    for cell in cells:
        modules = {word for line in _IMPORTED.findall(cell.source) for word in re.findall(r"\w+", " ".join(line))}
        paths = (_QUOTED_PATH if cell.kind == "code" else _PATH_IN_TEXT).findall(cell.source)
        names |= {*(path.rstrip("/") for path in paths), *modules, *(f"{module}.py" for module in modules)}
    # A student's copy of the library must not do the judging.
    return {name for name in names if ".." not in name and name.partition("/")[0] != "course_lib"}


def _files(folder: Traversable, names: Iterable[str]) -> Iterator[tuple[str, Traversable]]:
    for name in sorted(names):
        with suppress(OSError):  # a quoted text need not be a name that this system allows
            if (found := folder.joinpath(name)).is_file():
                yield name, found
            elif found.is_dir():
                inside = (child.name for child in found.iterdir() if re.fullmatch(r"\w[^/\\:]*", child.name))
                yield from _files(folder, [f"{name}/{child}" for child in inside])


def _copy(file: Traversable, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    with file.open("rb") as original, target.open("wb") as copy:
        shutil.copyfileobj(original, copy)
