"""What the site's build publishes and replaces. tests/site uses the built site."""

import re

import pytest
from hand_in_kit import write
from support import ROOT

from scripts import catalog
from scripts.website import sources as site_sources
from scripts.website.build import build, replace_build


def files_in(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("name", ["mine/index.html", "mine/site-files.txt", "mine"])
def test_what_is_not_an_earlier_build_is_left_alone(tmp_path, name):
    write(tmp_path, {name: b"mine"})
    with pytest.raises(SystemExit, match="not an earlier build"):
        build(tmp_path / "mine")
    assert files_in(tmp_path) == {name: b"mine"}


def test_a_build_replaces_its_own_files_and_keeps_the_rest(tmp_path):
    write(tmp_path, {"1/index.html": b"1", "1/docs/gone.html": b"1", "2/index.html": b"2"})
    replace_build(tmp_path / "1", site := tmp_path / "site")
    write(site, {"CNAME": b"mine", "docs/notes.txt": b"mine"})
    replace_build(tmp_path / "2", site)
    (site / "site-files.txt").unlink()
    assert files_in(site) == {"index.html": b"2", "CNAME": b"mine", "docs/notes.txt": b"mine"}


def test_keys_copies_and_hand_ins_are_not_published(tmp_path, monkeypatch):
    lesson = catalog.lessons()[3].path.read_bytes()
    private = [".env", "notebooks/.env", "notebooks/03_deep_dive-Copy1.ipynb", "docs/master.ipynb", "in/ada.ipynb"]
    private += ["course_lib/.ipynb_checkpoints/agent-checkpoint.py"]
    write(tmp_path, dict.fromkeys([*private, "notebooks/03_deep_dive.ipynb"], lesson))
    monkeypatch.setattr(site_sources, "ROOT", tmp_path)
    monkeypatch.setattr(catalog, "NOTEBOOKS", tmp_path / "notebooks")
    assert site_sources.course_files() == []
    assert [lesson.path for lesson in catalog.lessons()] == [tmp_path / "notebooks" / "03_deep_dive.ipynb"]


def test_the_browser_has_the_versions_of_the_full_course():
    def pins(path):
        return dict(re.findall(r"^([\w-]+)==(\S+)", path.read_text(encoding="utf-8"), re.MULTILINE))

    course, browser = pins(ROOT / "requirements.txt"), pins(site_sources.SITE_FILES / "packages.txt")
    del browser["micropip"]  # only a browser needs it
    assert browser == {name: course.get(name) for name in browser}
