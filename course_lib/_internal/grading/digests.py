"""What each lesson holds as it is shipped, so that a teacher's or a student's own cells can be told from the rest."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

from ..checker.exercise import Exercise
from ..json_data import Json, dig
from .notebooks import Notebook

Lessons = Mapping[str, Sequence[Exercise]]

FOLDER = Path(__file__).parents[2] / "digests"


def shipped(lesson: str) -> Json:
    """The lesson's file, which scripts/authoring/digests.py writes and describes. A new lesson has none yet."""
    path = FOLDER / f"{lesson}.json"
    return (
        json.loads(path.read_bytes())
        if path.exists()
        else {"part": "further", "cells": [], "prompts": [], "released": []}
    )


def lesson_cells(notebook: Notebook, lessons: Lessons) -> set[str]:
    """The digests of the lessons that a notebook is a copy of, or has an exercise from, in every release.

    Other lessons do not count, since one lesson shows what another asks for.
    """
    known: set[str] = set()
    names = notebook.exercises
    for lesson, exercises in lessons.items():
        has_an_exercise = any(exercise.name in names for exercise in exercises)
        if has_an_exercise or lesson == dig(notebook.course, "lesson"):
            file = shipped(lesson)
            cells = {*file["cells"], *file["released"]}
            # The metadata alone proves nothing: a teacher may have emptied a lesson to start a notebook.
            if has_an_exercise or any(title.digest in cells for title in notebook.cells[:1]):
                known |= cells
    return known
