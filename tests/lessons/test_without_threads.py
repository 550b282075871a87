"""The core needs no thread, which is what lets it run in a browser tab."""

import nbformat
import pytest
from lesson_files import NAMES
from support import NOTEBOOKS, executed

from course_lib._internal.checker.verdict import VERDICT_KEY
from course_lib._lessons import LESSONS
from scripts.authoring.record_runs import solved_cells

# The attempts are counted too, since a caller could catch the error and go on.
FORBID_THREADS = """
import threading
_attempts = []
def _refuse(thread):
    _attempts.append(thread)
    raise RuntimeError("can't start new thread")
threading.Thread.start = _refuse
"""


@pytest.mark.slow
@pytest.mark.parametrize("lesson", NAMES[:7])
def test_a_solved_lesson_passes_where_no_thread_can_start(lesson, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    first, last = map(nbformat.v4.new_code_cell, [FORBID_THREADS, "assert not _attempts, _attempts"])
    notebook = nbformat.v4.new_notebook(cells=[first, *solved_cells(NOTEBOOKS / f"{lesson}.ipynb"), last])
    outputs = [output for cell in executed(nbformat.writes(notebook)).cells for output in cell.outputs]
    verdicts = [output.get("metadata", {}).get(VERDICT_KEY) for output in outputs]
    passed = {verdict["name"] for verdict in verdicts if verdict and verdict["status"] == "passed"}
    assert passed >= {exercise.name for exercise in LESSONS[lesson]}
