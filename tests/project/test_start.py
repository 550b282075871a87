"""The commands of start.py, with this environment in place of the one that it makes."""

import importlib.util
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
from hand_in_kit import MASTER, cell, notebook, rows_of, write
from jupyterlab.commands import get_app_dir
from support import ROOT, python

from scripts.website.readme_links import addresses, fill_in

LESSON = "?urlpath=lab/tree/notebooks/00_start_here.ipynb"
PLACEHOLDERS = b"""[Start](https://OWNER.github.io/NAME/index.html), [other](https://x.github.io/docs/),
<https://colab.research.google.com/github/OWNER/NAME/blob/main/notebooks/00_start_here.ipynb>"""


@pytest.fixture
def start(tmp_path, monkeypatch):
    spec = importlib.util.spec_from_file_location("start", ROOT / "start.py")
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    module.PYTHON, module.set_up = sys.executable, lambda _: None
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: module.main(list(map(str, arguments)))


@pytest.mark.slow
def test_an_old_python_gets_one_sentence():
    done = python("-c", "import runpy, sys; sys.version_info = (3, 10); runpy.run_path('start.py')", cwd=ROOT)
    assert done.returncode == 1
    assert done.stderr.startswith("This course needs Python 3.11 or newer")
    assert done.stderr.count("\n") == 1


def test_a_mistyped_command_gets_the_list(start):
    with pytest.raises(SystemExit, match=r"(?s)no command called grades.*start\.py grade PATH"):
        start("grades", "in")


@pytest.mark.slow
def test_paths_start_at_the_folder_that_the_teacher_is_in(start, tmp_path):
    write(tmp_path, {"in/a.ipynb": notebook(cell("pass", "graded")), "json.py": b"raise SystemExit(9)"})
    assert start("grade", "in", "--gradebook", "marks.csv") == 0
    assert rows_of(tmp_path / "marks.csv")["a.ipynb"]["score"] == "1"
    assert start("handout", MASTER, "copy.ipynb") == start("slides", "copy.ipynb", "--to=decks") == 0
    assert (tmp_path / "decks" / "copy.html").read_text(encoding="utf-8").count("<section>") == 4


@pytest.mark.slow
def test_model_passes_its_arguments_on(start, tmp_path, monkeypatch, capfd):
    monkeypatch.setenv("COURSE_LOCAL_HOME", str(tmp_path / "none"))
    assert start("model", "download", "--help") == 0
    assert "python start.py model [large] download" in capfd.readouterr().out


@pytest.mark.slow
def test_quick_leaves_the_slow_tests_out_and_takes_further_arguments(start, capfd):
    assert start("test", "quick", "-n0", "--collect-only", "-q", __file__) == 0
    listed = capfd.readouterr().out
    assert "test_a_mistyped_command" in listed
    assert "test_an_old_python" not in listed and "test_agent" not in listed


@pytest.mark.parametrize(
    ("remote", "repository"),
    [
        ("https://github.com/ada/loop.git", "gh/ada/loop"),
        ("https://ada:secret@GitHub.com/ada/loop/", "gh/ada/loop"),
        ("git@github.com:ada/loop.v2.git", "gh/ada/loop.v2"),
        ("ssh://git@github.com:22/ada/loop", "gh/ada/loop"),
        ("git@gitlab.com:school/cs/loop.git", "gl/school%2Fcs%2Floop"),
        ("https://git.example.org/ada/loop.git", "git/https%3A%2F%2Fgit.example.org%2Fada%2Floop"),
    ],
)
def test_the_binder_link_of_a_remote(remote, repository):
    links = addresses(remote, "term/1")
    assert links["Binder"] == f"https://mybinder.org/v2/{repository}/term%2F1{LESSON}"
    assert "secret" not in str(links)
    assert ("Site" in links) == ("Colab" in links) == repository.startswith("gh/")


def test_a_repository_that_is_named_after_its_domain_has_no_sub_path():
    assert addresses("git@github.com:Ada/ada.github.io.git", "main")["Site"] == "https://ada.github.io/index.html"


@pytest.mark.slow
def test_the_readme_is_filled_in_and_can_be_filled_in_again(tmp_path):
    def git(*arguments):
        subprocess.run(["git", *arguments], cwd=tmp_path, check=True)

    before = (ROOT / "README.md").read_bytes() + PLACEHOLDERS
    before += b'\r\n%pip install "x @ git+https://github.com/OWNER/NAME"\r\n'
    write(tmp_path, {"README.md": before})
    git("init", "-q", "-b", "trunk")
    with pytest.raises(SystemExit, match="no git remote called origin"):
        fill_in(tmp_path)
    git("remote", "add", "origin", str(tmp_path))
    with pytest.raises(SystemExit, match="is a folder"):
        fill_in(tmp_path)
    for owner in ("bo", "ada"):
        git("remote", "set-url", "origin", f"git@github.com:{owner}/loop.git")
        fill_in(tmp_path)
    after = (tmp_path / "README.md").read_bytes()
    assert f"https://mybinder.org/v2/gh/ada/loop/trunk{LESSON}".encode() in after
    assert after.endswith(b'\r\n%pip install "x @ git+https://github.com/ada/loop@trunk"\r\n')
    assert b"(https://ada.github.io/loop/index.html), [other](https://x.github.io/docs/)" in after
    assert b"<https://colab.research.google.com/github/ada/loop/blob/trunk/notebooks/00_start_here.ipynb>" in after
    assert b"/bo/" not in after and b"OWNER/NAME" not in after and after.count(b"\n") == before.count(b"\n")
    git("remote", "set-url", "origin", "git@gitlab.com:ada/loop.git")
    assert "Site: not changed, because the remote is not on GitHub" in fill_in(tmp_path)


def test_the_news_prompt_is_switched_off_by_a_name_that_jupyterlab_knows():
    name = runpy.run_path(str(ROOT / "start.py"))["NEWS_PROMPT"]
    assert f"disable {name}\n" in (ROOT / "binder" / "postBuild").read_text()
    assert any(name.encode() in script.read_bytes() for script in Path(get_app_dir(), "static").glob("*.js"))
