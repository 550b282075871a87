"""Run the notebooks, and save their outputs, pictures and digests. An unchanged notebook gives no diff.

Usage: python -m scripts.authoring.refresh_outputs [--release] [LESSON ...]
"""

import argparse
import os
import re
import sys
import tempfile
from base64 import b64encode
from pathlib import Path
from typing import Any

import nbformat
from nbclient import NotebookClient

from course_lib._lessons import LESSONS
from scripts.authoring.digests import write_digests
from scripts.authoring.pictures import pictures_of
from scripts.catalog import NOTEBOOKS

NOT_COMPARED = "nbval-ignore-output"
# Each lesson takes its own default, whatever .env says, and a request that is not recorded fails.
OFFLINE = {"COURSE_MODEL": "", "COURSE_LOCAL_MODEL": "off", "OPENAI_API_KEY": "", "OPENAI_BASE_URL": ""}


def notebooks_named(names: list[str]) -> list[Path]:
    """The notebooks that these numbers, names or paths stand for. No name means every lesson."""
    paths = []
    for name in names or [""]:
        found = [Path(name)] if Path(name).is_file() else sorted(NOTEBOOKS.glob(f"{Path(name).stem}*.ipynb"))
        if not found:
            sys.exit(f"No lesson's name starts with {name!r}.")
        paths += found
    return paths


def run(notebook: Any, settings: dict[str, str]) -> None:
    """Run All, in an empty folder, so that no file of an earlier run plays a part."""
    with tempfile.TemporaryDirectory() as folder:
        NotebookClient(
            notebook,
            kernel_name="python3",
            timeout=900,
            extra_arguments=["--log-level=ERROR"],
            record_timing=False,
            store_widget_state=False,
            coalesce_streams=True,
            resources={"metadata": {"path": folder}},
        ).execute(env=os.environ | settings)


def run_offline(notebook: Any) -> None:
    """Give the notebook the outputs that a lesson is shipped with."""
    run(notebook, OFFLINE)
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            # A widget's id is random, and means nothing once its kernel is gone.
            output.get("data", {}).pop("application/vnd.jupyter.widget-view+json", None)
        if "predict" in cell.metadata.get("tags", []):
            cell.metadata.update(collapsed=True, jupyter={"outputs_hidden": True})


def refreshed(path: Path) -> str:
    notebook = nbformat.read(path, as_version=4)
    before = [cell.get("outputs") for cell in notebook.cells]
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            _attach_pictures(cell, notebook.metadata.course.lesson)
    run_offline(notebook)
    notebook.metadata.language_info = {"name": "python"}
    notebook.metadata.pop("widgets", None)
    notebook.metadata.course.exercises = [exercise.name for exercise in LESSONS[notebook.metadata.course.lesson]]
    for cell, old_outputs in zip(notebook.cells, before, strict=True):
        if cell.cell_type != "code":
            continue
        if any(output.get("ename") == "NotRecorded" for output in cell.outputs):
            sys.exit(f"{path.name} sends a request that is not recorded. Run scripts/authoring/record_runs.py for it.")
        if NOT_COMPARED in cell.metadata.get("tags", []) and _only_a_timing_moved(old_outputs, cell.outputs):
            cell.outputs = old_outputs
    return f"{nbformat.writes(notebook)}\n"


def _attach_pictures(cell: Any, lesson: str) -> None:
    cell.pop("attachments", None)
    for name in re.findall(r"\(attachment:(\w+)\.png\)", cell.source):
        if name not in pictures_of(lesson):
            sys.exit(f"{lesson} shows {name}.png, and pictures/l{lesson}.py has no function of that name.")
        png = pictures_of(lesson)[name]().png()
        cell.setdefault("attachments", {})[f"{name}.png"] = {"image/png": b64encode(png).decode()}


def _only_a_timing_moved(old: Any, new: Any) -> bool:
    def without_numbers(outputs: Any) -> list[Any]:
        return [re.sub(r"\d+", "", output.text) if "text" in output else output for output in outputs]

    return without_numbers(old) == without_numbers(new)


def refresh(path: Path, is_release: bool = False) -> None:
    text = refreshed(path)
    has_changed = text != path.read_text(encoding="utf-8")
    if has_changed:
        path.write_text(text, encoding="utf-8", newline="\n")
    write_digests(nbformat.reads(text, as_version=4), is_release)
    print(f"{path.name}: {'refreshed' if has_changed else 'unchanged'}")


def main() -> None:
    parser = argparse.ArgumentParser(description="Run the notebooks, and save their outputs, pictures and digests.")
    parser.add_argument("lessons", nargs="*", help="numbers, names or paths; all of them if none is given")
    parser.add_argument("--release", action="store_true", help="let every later release recognise today's cells")
    arguments = parser.parse_args()
    for path in notebooks_named(arguments.lessons):
        refresh(path, arguments.release)


if __name__ == "__main__":
    main()
