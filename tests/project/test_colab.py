"""The library beside the versions of Jupyter's packages that Colab has. Colab itself is untried."""

import json
import os
import shutil
import subprocess
import sys

import nbformat
import pytest
from hand_in_kit import EXERCISE_NAMES, solved, write
from nbclient import NotebookClient
from support import ROOT

COLAB = ["ipython==7.34.0", "ipykernel==6.17.1", "ipywidgets==7.7.1"]  # from its package list of August 2026
LESSONS = ["00_start_here", "02_mental_model", "04_common_mistakes", "05_review"]  # they use every widget of the core

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not os.environ.get("COURSE_TEST_INSTALLS"), reason="needs COURSE_TEST_INSTALLS=1"),
]


def run(*command):
    done = subprocess.run(list(map(str, command)), capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_readmes_install_upgrades_nothing_of_colabs_and_the_lessons_run_there(tmp_path, monkeypatch):
    source, python = tmp_path / "source", tmp_path / "env" / ("Scripts" if os.name == "nt" else "bin") / "python"
    shutil.copytree(ROOT / "course_lib", source / "course_lib")  # a build writes into its source folder
    write(source, {name: (ROOT / name).read_bytes() for name in ("pyproject.toml", "README.md")})
    run(sys.executable, "-m", "venv", tmp_path / "env")
    run(python, "-m", "pip", "install", "--no-compile", *COLAB)
    run(python, "-m", "pip", "install", "--no-compile", f"{source}[local,part-three]")
    assert set(COLAB) <= set(run(python, "-m", "pip", "freeze").lower().split())

    kernel = {"argv": [str(python), "-m", "ipykernel_launcher", "-f", "{connection_file}"], "display_name": "Colab"}
    monkeypatch.setenv("JUPYTER_PATH", str(write(tmp_path, {"kernels/colab/kernel.json": kernel})))
    lessons = [nbformat.reads(json.dumps(solved(lesson)), 4) for lesson in LESSONS]
    version = nbformat.v4.new_code_cell("import IPython\nassert IPython.__version__ == '7.34.0'")
    notebook = nbformat.v4.new_notebook(cells=[version, *(cell for lesson in lessons for cell in lesson.cells)])
    NotebookClient(notebook, kernel_name="colab", resources={"metadata": {"path": tmp_path}}).execute()

    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    verdicts = [output.metadata.course_check for output in outputs if "course_check" in output.get("metadata", {})]
    passed = [verdict.name for verdict in verdicts if verdict.status == "passed"]
    assert passed == [name for lesson in LESSONS for name in EXERCISE_NAMES[lesson]]
    errors = {output.ename for output in outputs if output.output_type == "error"}
    assert errors <= {"CheckFailed", "RunawayLoop", "BadRequestError"}  # the lessons cause these on purpose
    pictures = [output.get("data", {}).get("text/html", "") for output in outputs]
    assert any("loop-card" in picture and "get_weather" in picture for picture in pictures)
