"""Installs into clean environments. They download packages, so they run only when asked for."""

import os
import shutil

import pytest
from environments import needs_downloads, new_environment, run
from hand_in_kit import write
from support import ROOT, python

pytestmark = pytest.mark.slow
USES_THE_PACKAGE = """
import course_lib
from course_lib import RECORDED, check, connect, diagnose, replay, show
from course_lib.agent import run_agent
from course_lib.toolbox import FUNCTIONS, TOOLS
assert "site-packages" in course_lib.__file__
messages = [{"role": "user", "content": "Weather in Tokyo?"}]
assert "18" in run_agent(*connect(), messages, TOOLS, FUNCTIONS)
assert diagnose(messages[:2])[0].kind == "unanswered-call"
assert "get_weather" in show(messages)._repr_html_()
replay(RECORDED / "local_call.json")
assert list(RECORDED.glob("*.jsonl"))
course_lib.Run("a model").save("run.html")
check("robust_agent", run_agent)
"""


@pytest.fixture
def clone(tmp_path):
    run("git", "clone", ROOT, "clone", cwd=tmp_path)
    return tmp_path / "clone"


@needs_downloads
def test_start_resumes_an_install_follows_new_pins_and_can_do_without_the_local_model(tmp_path):
    def start(*arguments):
        return python("start.py", *arguments, cwd=tmp_path)

    shutil.copy(ROOT / "start.py", tmp_path)
    stand_ins = {
        "pyproject.toml": b'[project]\nname = "stand-in"\nversion = "1"\n[tool.setuptools]\npy-modules = []\n',
        "requirements.txt": b"-r later.txt\n",
        "requirements-local.txt": b"-r local.txt\n",
        "jupyterlab/labextensions.py": b"",
        "jupyterlab/__main__.py": b"import sys; print(sys.prefix, *sys.argv)",
    }
    write(tmp_path, stand_ins)
    assert "it will resume" in start().stderr
    write(tmp_path, {"later.txt": b""})
    second, third = start(), start()
    assert second.returncode == 0 and "The rest of the course works without them" in second.stdout
    assert "Installing" not in third.stdout
    assert ".venv" in third.stdout and "00_start_here.ipynb" in third.stdout

    retried = start("model")
    assert (retried.returncode, retried.stdout.count("==> Installing")) == (1, 1)

    write(tmp_path, {"local.txt": b"", "requirements.txt": b"six\n"})
    upgraded = start().stdout
    assert "installed six" in upgraded and "did not install" not in upgraded


@needs_downloads
def test_the_package_installs_from_a_git_address_and_works_outside_the_checkout(clone, tmp_path):
    package = f"tool-call-loop-course @ git+{clone.as_uri()}"
    interpreter = new_environment(tmp_path / "venv", "-c", clone / "requirements.txt", package)
    assert "Passed" in run(interpreter, "-c", USES_THE_PACKAGE, cwd=tmp_path)


@needs_downloads
def test_binder(clone, tmp_path):
    """repo2docker's plan says nothing about whether the requirements install, so its steps are replayed too."""
    version = (clone / "binder" / "runtime.txt").read_text().strip().removeprefix("python-")
    if not (shutil.which("jupyter-repo2docker") and os.environ.get("BINDER_PYTHON")):
        pytest.skip(f"needs jupyter-repo2docker on PATH, and BINDER_PYTHON set to a Python {version}")
    plan = run("jupyter-repo2docker", "--no-build", "--user-id=1000", "--user-name=jovyan", ".", cwd=clone)
    assert f"conda environment for python={version}\n" in plan
    # The requirements refer to the repository, so it must be in the image before they are installed.
    steps = ["src/ ${REPO_DIR}/", '-r "binder/requirements.txt"', "RUN ./binder/postBuild"]
    assert sorted(steps, key=plan.index) == steps

    interpreter = new_environment(tmp_path / "venv", "pip", interpreter=os.environ["BINDER_PYTHON"])
    assert f"Python {version}." in run(interpreter, "--version", cwd=clone)
    env = {"PATH": f"{interpreter.parent}{os.pathsep}{os.environ['PATH']}", "JUPYTER_DATA_DIR": str(tmp_path / "data")}
    run("uv", "pip", "install", "--no-config", "--python", interpreter, "-r", "binder/requirements.txt", cwd=clone)
    built = run(clone / "binder" / "postBuild", cwd=clone, **env)
    assert built.count("Signing notebook") == len(list(clone.glob("notebooks/*.ipynb")))
    assert "was not prepared" not in built
    assert "is ready" in run(interpreter, "-m", "course_lib._internal.backends.local", cwd=clone)
    assert "announcements" in (tmp_path / "venv/etc/jupyter/labconfig/page_config.json").read_text()
    # Between them, these lessons use every package.
    lessons = [path for number in ("07", "14", "15") for path in clone.glob(f"notebooks/{number}_*.ipynb")]
    run(interpreter, "-m", "pytest", "--nbval", "--nbval-current-env", *lessons, cwd=clone, **env)
