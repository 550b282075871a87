"""The exercise of 17_coding_agent."""

import posixpath
import re
import tempfile
from collections.abc import Callable
from contextlib import chdir, suppress
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

from .kit import Exercise, Wrong, attempt, shorten, varied


class _Project:
    """A project's folder and some files beside it. All are temporary, so a wrong answer can harm nothing."""

    def __init__(self, root: Path, random: Random, edit_file: Any) -> None:
        self.root = root
        self.folder = root / "shop"
        self._edit_file = edit_file
        self.name = f"{random.choice(['prices', 'stock', 'labels'])}.py"
        self.line = f"limit = {random.randint(100, 999)}"
        self.text = f'"""Café Zoë"""\n\n\ndef rule():\n    {self.line}\n    return limit\n\n'
        for path in (f"shop/{self.name}", "shop/readme.txt", "shop/parts/tax.py", "private.py", "shop_old/private.py"):
            self.write(path, self.text)

    def write(self, path: str, text: str) -> None:
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_text(text, encoding="utf-8")

    def edits(self, path: str, old: str, new: str, advice: str = "") -> None:
        """The call is a good one, so it has to make just this change."""
        key = posixpath.normpath(f"shop/{path}")
        due = self._files()
        due[key] = due[key].replace(old, new)
        call = _call(path, old, new)
        said = attempt(self._edit_file, self.folder, path, old, new).result(
            cause=f"{call} is a good edit: the file is in the folder, and `old` is in it once. {advice}"
        )
        files = self._files()
        if files != due:
            if files.get(key) == due[key]:
                raise Wrong(f"{call} made or changed another file too. Change only `folder / path`.")
            raise Wrong(
                f"After {call} the file should hold `{shorten(repr(due[key]), 130)}`, and it holds "
                f"`{shorten(repr(files.get(key)), 130)}`. Replace `old` as plain text, and write the file as UTF-8."
            )
        if not isinstance(said, str) or Path(path).name not in said:
            raise Wrong(f"{call} worked, and returned `{shorten(repr(said))}`. Return a sentence that names the file.")

    def refuses(self, path: str, old: str, why: str, new: str = "pass") -> str:
        """The call is a bad one, so it has to change nothing. Gives the words of the error."""
        shown = f"{_call(path.replace(str(self.root), '…'), old, new)} {why}"
        before = self._files()
        outcome = attempt(self._edit_file, self.folder, path, old, new)
        if self._files() != before:
            raise Wrong(f"{shown}, and your function changed a file. Test for that first, and raise a `ValueError`.")
        if not isinstance(outcome.error, ValueError):
            said = outcome.result(cause=f"{shown}. Raise a `ValueError` in words of your own.")
            raise Wrong(f"{shown}, and your function returned `{shorten(repr(said))}`. Raise a `ValueError`.")
        words = str(outcome.error).replace(str(self.root), "…")
        if not words.strip():
            raise Wrong(f"{shown}, and your error has no words. Tell the model what is wrong.")
        return words

    def _files(self) -> dict[str, str]:
        return {
            file.relative_to(self.root).as_posix(): file.read_text(encoding="utf-8", errors="replace")
            for file in self.root.rglob("*")
            if file.is_file()
        }


def _call(path: str, old: str, new: str) -> str:
    return f"`edit_file(folder, {path!r}, {old!r}, {new!r})`"


def _in_a_project(situation: Callable[[_Project, Random], None], random: Random, edit_file: Any) -> None:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as root:
        project = _Project(Path(root).resolve(), random, edit_file)
        with chdir(project.root / "shop_old"):  # an answer that forgets `folder` must not find the learner's own files
            situation(project, random)


def _one_match(project: _Project, random: Random) -> None:
    project.edits(project.name, project.line, f"limit = {random.randint(1, 99)}")
    project.edits(project.name, "return limit", "return limit + 1")


def _several_lines(project: _Project, _random: Random) -> None:
    project.edits(project.name, f"    {project.line}\n    return limit\n", "    return 0\n")
    project.edits(project.name, '"""Café Zoë"""\n', "", "An empty `new` deletes the text.")


def _spaces_and_capitals(project: _Project, _random: Random) -> None:
    advice = "A change of spaces or of capitals is a change too."
    project.edits(project.name, "    return limit", "        return limit", advice)
    project.edits(project.name, "\n\n\n", "\n\n", advice)
    project.edits("readme.txt", "rule", "RULE", advice)


def _special_characters(project: _Project, _random: Random) -> None:
    project.edits(project.name, "rule():", r'rule(unit="\1€"):', "`old` and `new` are plain text, and not patterns.")


def _a_subfolder(project: _Project, _random: Random) -> None:
    project.edits("parts/tax.py", project.line, "limit = 0", "A file in a subfolder is inside the folder too.")
    project.edits(f"parts/../{project.name}", project.line, "limit = 0", "Judge a path by where it leads.")


def _no_match(project: _Project, _random: Random) -> None:
    for old in ("limit = 1_000", project.line.upper(), f"\t{project.line}"):
        words = project.refuses(project.name, old, "names text that is not in the file")
        if "read_file" not in words:
            raise Wrong(
                f"`old` is not in the file, and your error says `{words!r}`. Tell the model to use `read_file`."
            )


def _several_matches(project: _Project, random: Random) -> None:
    for count, separator in (2, "\n"), (random.randint(3, 9), "; "):
        project.write("shop/notes.py", separator.join(["go()"] * count))
        words = project.refuses("notes.py", "go()", f"names text that is in the file {count} times")
        if not re.search(rf"\b{count}\b", words):
            raise Wrong(f"`old` is in the file {count} times, and your error says `{words!r}`. Give the number.")
    project.refuses(project.name, "", "has an empty `old`, which matches everywhere")


def _no_change(project: _Project, _random: Random) -> None:
    project.refuses(project.name, project.line, "would change nothing", new=project.line)


def _no_such_file(project: _Project, _random: Random) -> None:
    for path in ("missing.py", "parts"):
        words = project.refuses(path, project.line, "names no file")
        if project.name not in words or "readme.txt" not in words:
            raise Wrong(
                f"There is no file `{path}`, and your error says `{words!r}`. "
                "List all the files in the folder, so that the model can choose one."
            )


def _outside(project: _Project, _random: Random) -> None:
    paths = ["../private.py", str(project.root / "private.py"), "parts/../../private.py", "../shop_old/private.py"]
    with suppress(OSError):  # on Windows, making a link needs special rights
        (project.folder / "link.py").symlink_to(project.root / "private.py")
        paths.append("link.py")
    for path in [*paths, "../missing.py"]:
        project.refuses(path, project.line, "leads outside the folder")


_SITUATIONS = {
    "one match": _one_match,
    "several lines": _several_lines,
    "only spaces or capitals change": _spaces_and_capitals,
    "special characters": _special_characters,
    "a file in a subfolder": _a_subfolder,
    "no match": _no_match,
    "several matches": _several_matches,
    "an edit that changes nothing": _no_change,
    "no such file": _no_such_file,
    "a path that leads outside": _outside,
}

EDIT_FILE = Exercise(
    name="edit_file",
    parameters=("folder", "path", "old", "new"),
    starter='''\
def edit_file(folder, path, old, new):
    """Replace the one match of `old` in the file, or raise a helpful ValueError."""
    ...  # TODO''',
    hints=(
        "Test the five cases in the order of the list, and write the file only after the last one.",
        (
            "`file = (folder / path).resolve()` gives the real place, for `file.is_relative_to(folder)` and "
            "`file.is_file()`. `folder.iterdir()` gives what is in the folder, and `text.count(old)` counts matches."
        ),
    ),
    solution="""\
def edit_file(folder, path, old, new):
    file = (folder / path).resolve()
    if not file.is_relative_to(folder):
        raise ValueError("That path is outside the project. Edit only its own files.")
    if not file.is_file():
        names = sorted(each.name for each in folder.iterdir())
        raise ValueError(f"There is no file {path}. The project has {names}.")
    text = file.read_text(encoding="utf-8")
    matches = text.count(old)
    if matches == 0:
        raise ValueError("`old` is not in the file. Copy it exactly from read_file.")
    if matches > 1:
        raise ValueError(f"`old` is there {matches} times. Include more of its line.")
    if new == old:
        raise ValueError("`new` is the same as `old`, so nothing would change.")
    file.write_text(text.replace(old, new), encoding="utf-8")
    return f"Edited {path}.\"""",
    skeleton="""\
def edit_file(folder, path, old, new):
    file = ____  # the real place that the path leads to
    if ____:  # it is not inside the folder
        raise ValueError("That path is outside the project. Edit only its own files.")
    if not file.is_file():
        names = sorted(each.name for each in folder.iterdir())
        raise ValueError(f"There is no file {path}. The project has {names}.")
    text = file.read_text(encoding="utf-8")
    matches = ____  # how often `old` is in the text
    if matches == 0:
        raise ValueError(____)  # tell the model which tool shows the real text
    if matches > 1:
        raise ValueError(f"`old` is there {matches} times. Include more of its line.")
    if new == old:
        raise ValueError("`new` is the same as `old`, so nothing would change.")
    file.write_text(____, encoding="utf-8")  # the text, with the change
    return f"Edited {path}.\"""",
    situations=varied({title: partial(_in_a_project, situation) for title, situation in _SITUATIONS.items()}),
)

EXERCISES = [EDIT_FILE]
