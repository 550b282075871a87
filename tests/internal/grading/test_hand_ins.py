"""Every file is found, and what is found is written down safely. No kernel runs here."""

import json
import os
import tracemalloc
import unicodedata

import pytest
from hand_in_kit import EXERCISE_NAMES, as_bytes, cell, handout_in, marked, notebook, rows_of, solved, write, zipped
from support import ROOT

from course_lib._internal.grading import hand_ins
from course_lib._internal.grading.assignment import assignment_named, assignment_within
from course_lib._internal.grading.gradebook import table_lines, write_gradebook
from course_lib._internal.grading.hand_ins import content_of, hand_ins_at
from course_lib._internal.grading.marking import Grader, Mark, Row
from course_lib._internal.grading.notebooks import read
from course_lib._lessons import LESSONS
from course_lib.grading import ADDED_LATER

WORK = notebook(cell("answer = 'é'"))


def found(folder, files):
    return {one.name: one for one in hand_ins_at(write(folder, files), "")}


@pytest.mark.parametrize("is_zipped", [False, True])
def test_a_notebook_is_found_under_any_name_and_clutter_is_skipped(tmp_path, is_zipped):
    names = ["a.IPYNB", "b.ipynb.json", "c.ipynb.txt", "d", "e (1).ipynb", "f.ipynb (2)", "g/deep/h.json", ".ipynb"]
    clutter = ["__MACOSX/._a.ipynb", "._d.ipynb", "g/.ipynb_checkpoints/h-checkpoint.ipynb", ".DS_Store", "Thumbs.db"]
    clutter += ["g/venv/pyvenv.cfg", "g/venv/bin/pip", "env/conda-meta/history", "env/a.ipynb", "lib/site-packages/b"]
    files = dict.fromkeys(names + clutter, WORK) | {"i.ZIP": zipped({"j.ipynb": WORK})}
    everything = found(tmp_path, {"all.zip": zipped(files)} if is_zipped else files)
    assert {name.removeprefix("all.zip/") for name in everything} == {*names, "i.ZIP/j.ipynb"}
    assert all(read(content_of(one.file())).code and not one.fault for one in everything.values())


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_notebook_that_notepad_saved_reads_the_same(encoding):
    content = as_bytes(WORK).decode().replace("\n", "\r\n").encode(encoding)
    assert read(content).cells[0].source == "answer = 'é'"


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("a.ipynb", b" \n", "is empty"),
        ("a.ipynb", as_bytes(WORK)[:60], "broken upload"),
        ("a.ipynb", as_bytes(WORK).replace(b",", b"", 1), "damaged at line"),
        ("a.ipynb", as_bytes(WORK).decode().encode("cp1252"), "not UTF-8"),
        ("a.ipynb", b"<!DOCTYPE html>", "a web page"),
        ("a.ipynb", b"%PDF-1.7", "a PDF"),
        ("a.ipynb.txt", b"import json", "a script"),
        ("a.ipynb", b"{\n<<<<<<< HEAD\n", "merge conflict"),
        ("a.ipynb", b'{"cells": 3}', "no list of cells"),
        ("a.zip", zipped({"a.ipynb": WORK})[:40], "damaged or incomplete"),
        ("a.zip", zipped({}), "is empty"),
        ("a.zip", zipped({"b.zip": zipped({"c.zip": zipped({"d.zip": b""})})}), "Unpack it first"),
        ("a.rar", b"Rar!", "Unpack it first"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_damaged_file_gets_a_reason(tmp_path, name, content, words):
    [one] = found(tmp_path, {name: content}).values()
    assert words in one.fault and not one.is_other_file


def test_a_locked_or_huge_file_in_an_archive_gets_a_reason(tmp_path, monkeypatch):
    locked = bytearray(zipped({"a.ipynb": WORK}))
    locked[locked.index(b"PK\x01\x02") + 8] |= 1
    monkeypatch.setattr(hand_ins, "MOST_MEGABYTES", 1)
    files = found(tmp_path, {"locked.zip": bytes(locked), "huge.zip": zipped({"a.ipynb": b" " * 2 * 10**6})})
    assert "password" in files["locked.zip/a.ipynb"].fault
    assert "larger than 1 MB" in files["huge.zip/a.ipynb"].fault


def test_odd_names_in_an_archive_are_kept_and_nothing_is_unpacked(tmp_path):
    names = ["/a.ipynb", "../b.ipynb", "c\\d.ipynb", unicodedata.normalize("NFD", "é.ipynb")]
    files = found(tmp_path / "in", {"z.zip": zipped(dict.fromkeys(names, WORK))})
    assert set(files) == {"z.zip/a.ipynb", "z.zip/b.ipynb", "z.zip/c/d.ipynb", "z.zip/é.ipynb"}
    assert [path.name for path in tmp_path.rglob("*")] == ["in", "z.zip"]


@pytest.mark.parametrize("encoding", ["utf-8", "cp437"])
def test_a_name_in_an_archive_that_does_not_state_its_encoding(tmp_path, encoding):
    name = {"utf-8": "李明", "cp437": "Müller"}[encoding]
    placeholder = "X" * len(name.encode(encoding))
    archive = zipped({f"{placeholder}_4411_90210_a.ipynb": WORK}).replace(placeholder.encode(), name.encode(encoding))
    [one] = found(tmp_path, {"all.zip": archive}).values()
    assert one.name_from_the_platform == name and read(content_of(one.file())).code


def test_memory_does_not_grow_with_the_class(tmp_path):
    one = zipped({"a.ipynb": notebook(cell("#" * 200_000)), "data.bin": os.urandom(200_000)})
    write(tmp_path, {"all.zip": zipped({f"{number}.zip": one for number in range(20)})})
    tracemalloc.start()
    try:
        files = list(hand_ins_at(tmp_path, ""))
        kept, _ = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert len(files) == 40 and kept < len(one)


@pytest.mark.parametrize(
    ("path", "name"),
    [
        ("Zoë O'Neil_4411_assignsubmission_file_/05.ipynb", "Zoë O'Neil"),
        ("Zoë O'Neil_4411_assignsubmission_file_05_review.ipynb", "Zoë O'Neil"),
        ("oneilzoe_LATE_4411_90210_05_review-1.ipynb", "oneilzoe"),
        ("group1_4411_90210_05_review.ipynb", "group1"),
        ("शर्माप्रिया_4411_90210_05_review.ipynb", "शर्माप्रिया"),
        ("review_05_1_final.ipynb", ""),
    ],
)
def test_the_platforms_name_for_a_student(tmp_path, path, name):
    assert found(tmp_path, {path: WORK})[path].name_from_the_platform == name


def test_without_metadata_the_checks_name_the_lesson_and_not_the_files_name():
    work = read(as_bytes(solved("03_deep_dive") | {"metadata": {}}))
    assert assignment_within(work, "05_review.ipynb", LESSONS).title == "03_deep_dive"
    assert assignment_within(read(as_bytes(WORK)), "mine.ipynb", LESSONS) is None


def test_a_hand_in_with_no_stamp_is_marked_on_the_exercises_of_its_own_release():
    grader = Grader(LESSONS, None, added_later=ADDED_LATER)
    [path] = ROOT.glob("tests/promises/*/notebooks.json")
    for lesson, cells in json.loads(path.read_bytes()).items():
        old = read(as_bytes(notebook(*(cell(one["source"]) for one in cells), course={"lesson": lesson})))
        assert set(grader.assignment_of(old, "").checks) == {one["exercise"] for one in cells if "exercise" in one}


@pytest.mark.parametrize("asked_for", [None, "07"])
def test_the_stamp_says_whether_a_missing_exercise_was_deleted(tmp_path, asked_for):
    grader = Grader(LESSONS, asked_for and assignment_named(asked_for, LESSONS), added_later=ADDED_LATER)
    work = solved("07_cost_and_context")
    work["cells"] = [one for one in work["cells"] if "stub_old_results" not in "".join(one["source"])]

    def checks(data):
        return grader.assignment_of(read(as_bytes(data)), "").checks

    assert checks(work) == ["trim_history", "stub_old_results"]
    assert checks(handout_in(tmp_path, work)) == ["trim_history"]
    del work["metadata"]["course"]["exercises"]
    assert checks(work) == ["trim_history"]


@pytest.mark.parametrize("name", ["05_review", "05", "5", "05_Review", "05_review.ipynb"])
def test_a_lesson_as_a_teacher_types_it(name):
    assert assignment_named(name, LESSONS).checks == EXERCISE_NAMES["05_review"]


def test_students_text_stays_text(tmp_path):
    at_risk = [
        "=HYPERLINK(A1)",
        "+x",
        "- a point",
        "@x",
        "\t=x",
        "007",
        "1/2",
        "1e5",
        "2.5E-3",
        "5 March",
        "3 pm",
        "TRUE",
    ]
    plain = ["Zoë, 李", 'a "b"\nc; d', "", "May", "05_review.ipynb", "3 calls"]
    row = Row("a", "=b", "c", {"=d": Mark("passed")}, {"=d": 1}, [*at_risk, *plain, "\ud800x"])
    path = write_gradebook([row], tmp_path / "marks.csv")
    assert path.read_bytes().startswith(b"\xef\xbb\xbffile,")
    cells = rows_of(path)["a"]
    written = [text for column, text in cells.items() if column.startswith("written_")]
    assert written == [f"'{text.strip()}" for text in at_risk] + plain + ["?x"]
    assert (cells["name"], cells["'=d"], cells["score"]) == ("'=b", "1", "1")
    assert "\x1b" not in table_lines([Row("\x1b[2Ja")])[0]


def test_a_written_answer_is_cut_to_what_a_spreadsheet_holds(tmp_path):
    work = notebook(cell("x" * 40_000, "written-answer", kind="raw"), course={"lesson": "00_start_here"})
    [text] = marked(write(tmp_path, {"a.ipynb": work})).written
    assert 30_000 < len(text) < 32_767 and text.endswith("x…")


def test_a_gradebook_that_appears_during_the_grading_is_kept(tmp_path):
    (wanted := tmp_path / "marks.csv").write_text("mine")
    assert list(rows_of(write_gradebook([Row("a")], wanted))) == ["a"]
    assert wanted.read_text() == "mine"
