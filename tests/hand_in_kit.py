"""Make hand-ins, and grade them as a teacher does."""

import csv
import io
import json
import zipfile

from support import NOTEBOOKS, ROOT, python

from course_lib._internal.grading.assignment import assignment_named, assignment_of_master
from course_lib._internal.grading.hand_ins import hand_ins_at
from course_lib._internal.grading.marking import Grader
from course_lib._lessons import LESSONS
from course_lib.solved import filled_in

MASTER = ROOT / "docs" / "homework.ipynb"
EXERCISE_NAMES = {lesson: [exercise.name for exercise in exercises] for lesson, exercises in LESSONS.items()}


def cell(source, *tags, kind="code", **fields):
    return {"cell_type": kind, "source": source, "metadata": {"tags": list(tags)}, **fields}


def nbgrader(source, name, kind="code", **marks):
    return {"cell_type": kind, "source": source, "metadata": {"nbgrader": {"grade_id": name, **marks}}}


def solution(text, indent=""):
    return "\n".join(indent + line for line in ["### BEGIN SOLUTION", *text.splitlines(), "### END SOLUTION"])


def notebook(*cells, **metadata):
    return {"cells": list(cells), "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}


def solved(lesson="05_review", *scratch):
    """The solved lesson, with these cells of code after its set-up."""
    data = json.loads(filled_in(NOTEBOOKS / f"{lesson}.ipynb"))
    after = next(number for number, one in enumerate(data["cells"], 1) if one["cell_type"] == "code")
    data["cells"][after:after] = map(cell, scratch)
    return data


def find(data, clue):
    """The first cell with this id, tag or exercise, or else with this text."""
    for one in data["cells"]:
        if clue in [one.get("id"), one["metadata"].get("exercise"), *one["metadata"].get("tags", [])]:
            return one
    return next(one for one in data["cells"] if clue in "".join(one["source"]))


def edited(data, **sources):
    """A copy in which these cells have new text. None deletes one."""
    data = json.loads(json.dumps(data))
    for clue, source in sources.items():
        if source is None:
            data["cells"].remove(find(data, clue))
        else:
            find(data, clue)["source"] = source
    return data


def as_bytes(content):
    return content if isinstance(content, bytes) else json.dumps(content, indent=1, ensure_ascii=False).encode()


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, as_bytes(content))
    return buffer.getvalue()


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(as_bytes(content))
    return folder


def master_in(folder, data, name="master.ipynb"):
    return assignment_of_master(write(folder, {name: data}) / name, LESSONS).master


def sources_of(data):
    return ["".join(one["source"]) for one in data["cells"]]


def below(data, clue, *cells):
    """A copy with these cells below the one that `find` gives."""
    after = next(number for number, one in enumerate(data["cells"], 1) if one is find(data, clue))
    return data | {"cells": [*data["cells"][:after], *cells, *data["cells"][after:]]}


def handout_in(folder, data, name="master.ipynb"):
    return json.loads(master_in(folder, data, name).handout())


def marked(path, asked_for=None, **options):
    """The row of the one notebook at this path."""
    [hand_in] = [one for one in hand_ins_at(path, path.name) if not one.fault]
    assignment = assignment_named(str(asked_for), LESSONS) if asked_for else None
    return Grader(LESSONS, assignment, **{"seconds_a_cell": 120} | options).mark(hand_in)


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return {row["file"]: row for row in csv.DictReader(file)}


def grade(path, *more, cwd, **env):
    """The finished process, and the gradebook's rows by file."""
    done = python("-m", "pytest", "--nbval-lax", "--graded", path, "--gradebook=marks.csv", *more, cwd=cwd, **env)
    assert (cwd / "marks.csv").exists(), done.stdout + done.stderr
    return done, rows_of(cwd / "marks.csv")
