import json

import pytest
from support import NOTEBOOKS

from course_lib.widgets import progress


def save(path, *verdicts, lesson="03_deep_dive"):
    cells = [{"outputs": [{"metadata": {"course_check": {"name": "run_agent", **verdict}}}]} for verdict in verdicts]
    path.write_text(json.dumps({"metadata": {"course": {"lesson": lesson}}, "cells": cells}), encoding="utf-8-sig")


def test_the_course_as_it_ships_counts_for_no_more_than_an_empty_folder(tmp_path):
    assert progress(NOTEBOOKS)._repr_html_() == progress(tmp_path)._repr_html_()
    assert repr(progress(NOTEBOOKS)).startswith("The core: 0 of ")


@pytest.mark.parametrize(
    ("verdicts", "expected"),
    [
        ([{"status": "failed"}, {"status": "passed"}], "passed"),
        ([{"status": "passed"}, {"status": "failed"}], "failed"),
        ([{"status": "passed", "is_library_function": True}], "not started"),
        ([{"status": ["nonsense"]}], "not started"),
    ],
)
def test_the_last_check_of_the_learners_own_code_counts(tmp_path, verdicts, expected):
    save(tmp_path / "renamed.ipynb", *verdicts)
    assert progress(tmp_path).statuses["03_deep_dive"]["run_agent"] == expected


def test_a_fresh_copy_and_a_damaged_file_take_nothing_away(tmp_path):
    save(tmp_path / "a.ipynb", {"status": "passed"})
    save(tmp_path / "b.ipynb", {"status": "not started"})
    (tmp_path / "cut off.ipynb").write_text('{"cells": [')
    (tmp_path / "odd.ipynb").write_text("[1]")
    assert repr(progress(tmp_path)).startswith("The core: 1 of ")
    assert "cut off.ipynb" in progress(tmp_path)._repr_html_()


def test_a_wrong_folder_is_named(tmp_path):
    with pytest.raises(NotADirectoryError, match="absent is no folder"):
        progress(tmp_path / "absent")


@pytest.mark.parametrize("ename", ["NameError", "<class 'NameError'>"])  # the second is JupyterLite's
def test_a_check_that_was_run_too_soon_after_a_restart_is_not_called_unstarted(tmp_path, ename):
    cell = {"source": ['check("drill_2", drill_2)'], "outputs": [{"ename": ename}]}
    (tmp_path / "18_debugging_drills.ipynb").write_text(json.dumps({"cells": [cell]}), encoding="utf-8")
    assert "drill_2 (check it again)" in progress(tmp_path)._repr_html_()
    assert "Further lessons: 0 of " in repr(progress(tmp_path))
