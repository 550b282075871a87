"""The library beside the versions of Jupyter's packages that Colab has. Colab itself is untried."""

import json
import shutil

import nbformat
import pytest
from environments import needs_downloads, new_environment, run
from hand_in_kit import EXERCISE_NAMES, solved, write
from nbclient import NotebookClient
from support import ROOT

COLAB = ["ipython==7.34.0", "ipykernel==6.17.1", "ipywidgets==7.7.1"]  # from its package list of August 2026
LESSONS = ["00_start_here", "02_mental_model", "04_common_mistakes", "05_review"]  # they use every widget of the core


@pytest.mark.slow
@needs_downloads
def test_the_readmes_install_upgrades_nothing_of_colabs_and_the_lessons_run_there(tmp_path, monkeypatch):
    source, python = tmp_path / "source", new_environment(tmp_path / "env", "pip", *COLAB)
    shutil.copytree(ROOT / "course_lib", source / "course_lib")  # a build writes into its source folder
    write(source, {name: (ROOT / name).read_bytes() for name in ("pyproject.toml", "README.md")})
    run(python, "-m", "pip", "install", "--no-compile", f"{source}[local,part-three]", cwd=tmp_path)
    assert set(COLAB) <= set(run(python, "-m", "pip", "freeze", cwd=tmp_path).lower().split())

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
