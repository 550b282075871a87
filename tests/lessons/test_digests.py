"""The files in course_lib/digests describe the lessons."""

import json

import pytest
from lesson_files import NAMES, read
from support import ROOT

from course_lib._internal.grading.digests import FOLDER, shipped
from course_lib._internal.grading.notebooks import digest
from scripts.authoring.digests import digests_of


@pytest.mark.parametrize("lesson", NAMES)
def test_the_digests_are_current(lesson):
    saved = shipped(lesson)
    del saved["released"]
    assert saved == digests_of(read(lesson)), f"Run: python -m scripts.authoring.refresh_outputs {lesson[:2]}"


def test_no_file_is_left_over():
    assert sorted(path.stem for path in FOLDER.iterdir()) == list(NAMES)


def test_the_cells_of_the_last_release_are_recognised():
    [path] = ROOT.glob("tests/promises/*/notebooks.json")
    for lesson, cells in json.loads(path.read_bytes()).items():
        unknown = [cell["source"] for cell in cells if digest(cell["source"]) not in shipped(lesson)["released"]]
        assert unknown == [], "A release has to run: python -m scripts.authoring.refresh_outputs --release"
