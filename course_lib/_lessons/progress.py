"""Which exercises a learner has passed. It is read from the checks in their saved notebooks, so nothing is stored."""

import json
import re
from pathlib import Path
from typing import Any

from .._internal.checker.verdict import VERDICT_KEY
from .._internal.grading.digests import shipped
from .._internal.json_data import dig, listed
from .._internal.views.html import AMBER, GREEN, GREY, SMALL, Html, banner, bold, chip, columns, div, link, panel, row
from .._internal.wording import in_words
from . import LESSONS

_PART_TITLES = {"core": "The core", "two": "Part two", "three": "Part three", "further": "Further lessons"}
# From the worst to the best: the colour, and the words around an exercise's name.
_LOOKS = {
    "not started": (GREY, "○ {}"),
    "not checked": (AMBER, "○ {} (check it again)"),
    "failed": (AMBER, "✗ {} (not yet)"),
    "passed": (GREEN, "✓ {}"),
}


class Progress:
    def __init__(self, folder: Path) -> None:
        self.statuses: dict[str, dict[str, str]] = {}
        self._parts: dict[str, list[str]] = {}
        for lesson in filter(LESSONS.get, LESSONS):
            self.statuses[lesson] = {exercise.name: "not started" for exercise in LESSONS[lesson]}
            self._parts.setdefault(_PART_TITLES[shipped(lesson)["part"]], []).append(lesson)
        self.unreadable: list[str] = []
        for path in sorted(folder.glob("*.ipynb")):
            try:
                self._take(json.loads(path.read_bytes()), path.stem)
            except (OSError, ValueError, RecursionError):
                self.unreadable.append(path.name)

    def _take(self, notebook: Any, name: str) -> None:
        """Within a notebook the last check counts, as in grading. Between copies of a lesson, the best does."""
        statuses = self.statuses.get(str(dig(notebook, "metadata", "course", "lesson") or name), {})
        last = {}
        for cell in listed(dig(notebook, "cells")):
            for output in listed(dig(cell, "outputs")):
                verdict = dig(output, "metadata", VERDICT_KEY)
                if verdict and not dig(verdict, "is_library_function"):
                    last[str(dig(verdict, "name"))] = str(dig(verdict, "status"))
                # A check that is run straight after a restart loses its verdict.
                if "NameError" in str(dig(output, "ename")):
                    for checked in re.findall(r"check\(\W+(\w+)", str(dig(cell, "source"))):
                        last.setdefault(checked, "not checked")
        for exercise, status in statuses.items():
            if last.get(exercise) in _LOOKS:
                statuses[exercise] = max(status, last[exercise], key=list(_LOOKS).index)

    def _score(self, lessons: list[str]) -> str:
        statuses = [status for lesson in lessons for status in self.statuses[lesson].values()]
        return f"{statuses.count('passed')} of {len(statuses)} passed"

    def _lesson_html(self, lesson: str) -> Html:
        chips = []
        for name, status in self.statuses[lesson].items():
            colour, words = _LOOKS[status]
            chips.append(chip(colour, words.format(name)))
        return div("margin:5px 0", link(f"{lesson}.ipynb", lesson), row(*chips, style="gap:2px 4px"))

    def _repr_html_(self) -> str:
        parts = [
            (2, div("", bold(f"{part}: "), self._score(lessons), *map(self._lesson_html, lessons)))
            for part, lessons in self._parts.items()
        ]
        unread = banner(AMBER, "Could not be read:", in_words(self.unreadable)) if self.unreadable else ""
        note = "This is what your saved notebooks held when the cell last ran. Save them, and run it again."
        return str(panel(columns(*parts), unread, div(f"{SMALL}margin-top:6px", note)))

    def __repr__(self) -> str:
        lines = [f"{part}: {self._score(lessons)}" for part, lessons in self._parts.items()]
        return "\n".join(lines + [f"Could not be read: {name}" for name in self.unreadable])


def progress(folder: str | Path = ".") -> Progress:
    """The exercises that the saved notebooks in a folder have passed, by lesson and part."""
    if not Path(folder).is_dir():
        raise NotADirectoryError(f"progress needs the folder that holds your notebooks, and {folder} is no folder.")
    return Progress(Path(folder))
