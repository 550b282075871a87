"""Write a lesson's file in course_lib/digests. It tells the installed library what the notebook holds."""

import json
from itertools import pairwise
from typing import Any

from course_lib._internal.grading.digests import FOLDER, shipped
from course_lib._internal.grading.notebooks import WRITTEN, digest
from course_lib._internal.json_data import Json


def outputs_digest(notebook: Any) -> str:
    return digest(json.dumps([cell.outputs for cell in notebook.cells if cell.get("outputs")], sort_keys=True))


def digests_of(notebook: Any) -> Json:
    # The cell above each box for a written answer. It shows where the answer is if a student deletes the box.
    prompts = [cell for cell, box in pairwise(notebook.cells) if WRITTEN in box.metadata.get("tags", [])]
    return {
        "part": notebook.metadata.course.part,
        "outputs": outputs_digest(notebook),
        "prompts": [digest(cell.source) for cell in prompts],
        "cells": [digest(cell.source) for cell in notebook.cells],
    }


def write_digests(notebook: Any, is_release: bool) -> None:
    """The cells of every release are kept, since teachers and students keep their copies."""
    lesson = notebook.metadata.course.lesson
    digests = digests_of(notebook)
    released = set(shipped(lesson)["released"])
    if is_release:
        released.update(digests["cells"])
    text = json.dumps(digests | {"released": sorted(released)}, indent=1)
    (FOLDER / f"{lesson}.json").write_text(f"{text}\n", encoding="utf-8", newline="\n")
