"""The library beside the versions of packages that Colab has. Colab itself is untried."""

import json
import shutil
import tomllib

import nbformat
import pytest
from environments import needs_downloads, new_environment, run
from hand_in_kit import EXERCISE_NAMES, solved, write
from nbclient import NotebookClient
from packaging.requirements import Requirement
from support import ROOT

# From Colab's published package list: Jupyter's packages, and those that the local model shares with others there.
COLAB = [
    "filelock==4.2.4",
    "huggingface-hub==1.33.0",  # its datasets 4.8.5 accepts only versions below 2
    "ipykernel==6.17.1",
    "ipython==7.34.0",
    "ipywidgets==7.7.1",
    "jinja2==3.1.6",
    "numpy==2.1.3",
    "platformdirs==4.13.6",
    "psutil==5.9.5",
]
LESSONS = ["00_start_here", "02_mental_model", "04_common_mistakes", "05_review"]  # they use every widget of the core


def test_colabs_versions_are_within_our_ranges():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    requirements = map(Requirement, project["dependencies"] + project["optional-dependencies"]["local"])
    ranges = {requirement.name: requirement.specifier for requirement in requirements}
    for name, version in (pin.split("==") for pin in COLAB if not pin.startswith("ipykernel")):
        assert version in ranges[name], name


@pytest.mark.slow
@needs_downloads
def test_the_readmes_install_upgrades_nothing_of_colabs_and_the_lessons_run_there(tmp_path, monkeypatch):
    source = tmp_path / "source"
    python = new_environment(tmp_path / "env", *COLAB)
    shutil.copytree(ROOT / "course_lib", source / "course_lib")  # a build writes into its source folder
    write(source, {name: (ROOT / name).read_bytes() for name in ("pyproject.toml", "README.md")})
    # Like pip, uv leaves an installed package alone unless a requirement rules it out.
    run("uv", "pip", "install", "--no-config", "--python", python, f"{source}[local,part-three]", cwd=tmp_path)
    assert set(COLAB) <= set(run("uv", "pip", "freeze", "--python", python, cwd=tmp_path).split())

    tests = ROOT / "tests" / "internal" / "backends" / "local_model"
    chosen = "first_use_says or download_that_broke_off or no_network_for_the_weights or every_weight"
    paths = [tests / "test_preparation.py", tests / "test_conversion.py"]
    run(python, "-m", "pytest", "-pno:cacheprovider", *paths, "-k", chosen, cwd=ROOT, COURSE_NO_SKIPS="1")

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
