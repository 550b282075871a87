"""What the built site holds, read without a browser."""

import json
import subprocess
import sys
import tarfile
import zipfile

from hand_in_kit import below, cell, edited, write
from support import NOTEBOOKS, ROOT

from scripts import catalog
from scripts.website import lite, pages
from scripts.website.build import build
from scripts.website.sources import browser_lessons


def files_in_git(*folders):
    command = ["git", "ls-files", *folders]
    return set(subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True).stdout.splitlines())


def test_the_browser_gets_every_file_of_the_library(site):
    [packages] = site.glob("lite/static/pyodide/packages-*")
    with tarfile.open(packages) as archive:
        assert files_in_git("course_lib") - set(archive.getnames()) == set()


def test_the_zip_holds_the_whole_course_and_saves_a_run_as_a_page(site, tmp_path):
    with zipfile.ZipFile(site / "tool-call-loop.zip") as archive:
        names = {name.partition("/")[2] for name in archive.namelist()}
        archive.extractall(tmp_path)
    assert files_in_git(":!.ci", ":!.github", ":!.gitattributes") - names == set()
    course = tmp_path / "tool-call-loop"
    code = """from course_lib import RECORDED, Run
Run.load(RECORDED / "local_call.json").save("run.html")
print(RECORDED)"""
    done = subprocess.run([sys.executable, "-c", code], cwd=course, capture_output=True, text=True, check=True)
    assert done.stdout.startswith(str(course))
    assert "<html" in (course / "run.html").read_text("utf-8")


def test_a_lesson_opens_whole_with_no_output_and_no_word_of_binder(site):
    for lesson in browser_lessons():
        text = (site / "lite" / "files" / lesson.name).read_text("utf-8")
        cells = json.loads(text)["cells"]
        originals = json.loads(lesson.read_bytes())["cells"]
        originals = [one for one in originals if "not-on-site" not in one["metadata"].get("tags", [])]
        assert [one["source"] for one in cells] == [one["source"] for one in originals]
        assert not any(one.get("outputs") or one.get("execution_count") for one in cells)
        assert "Binder" not in text + (site / "notebooks" / f"{lesson.stem}.html").read_text("utf-8")


def test_a_teachers_site_holds_nothing_that_they_solved_and_can_leave_the_model_out(tmp_path, monkeypatch):
    lesson = json.loads((NOTEBOOKS / "00_start_here.ipynb").read_bytes())
    printed = [{"output_type": "stream", "name": "stdout", "text": "teachers_output"}]
    scratch = cell("teachers_scratch = 1", id="scratch", outputs=printed, execution_count=1)
    lesson = below(edited(lesson, warm_up="teachers_answer = 1"), "teachers_answer", scratch)
    monkeypatch.setattr(catalog, "NOTEBOOKS", write(tmp_path / "notebooks", {"00_start_here.ipynb": lesson}))
    monkeypatch.setattr(lite, "write_packages", lambda *_: {})  # it is slow, and is given no lesson
    monkeypatch.setattr(pages, "course_files", list)  # nor are the docs made from one
    monkeypatch.setattr(pages, "_published_files", set)  # this lesson's links lead out of the course
    site = tmp_path / "site"
    build(site, with_weights=False)

    with zipfile.ZipFile(site / "tool-call-loop.zip") as archive:
        archive.extract("tool-call-loop/notebooks/00_start_here.ipynb", site)
    files = {path.relative_to(site).as_posix(): path.read_bytes() for path in site.rglob("*") if path.is_file()}
    del files["tool-call-loop.zip"]  # it holds this test
    assert [name for name, content in files.items() if b"teachers_" in content] == []
    for name in ["notebooks/{}.html", "lite/files/{}.ipynb", "tool-call-loop/notebooks/{}.ipynb"]:
        assert b"How exercises work" in files[name.format("00_start_here")]
    assert sum(len(content) for name, content in files.items() if name.startswith("model/")) < 100_000
