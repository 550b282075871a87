"""The pages to read. Sphinx builds them from copies of the lessons and the docs, which are prepared here."""

import re
import shutil
import sys
from base64 import b64decode
from copy import deepcopy
from functools import cache
from pathlib import Path
from string import Template
from typing import Any

import nbformat
from nbclient.exceptions import CellExecutionError

from course_lib._internal.views.picture import NO_REQUEST
from course_lib.solved import SOLUTIONS
from scripts import catalog
from scripts.authoring.refresh_outputs import run_offline
from scripts.catalog import Lesson
from scripts.website.sources import ROOT, SITE_FILES, LessonTexts, course_files, read_for_site
from scripts.website.tools import PYTHON, run

# Code is matched too, so that something like `functions[name](**arguments)` is passed over.
_CODE_OR_LINK = re.compile(r"```.*?```|`[^`\n]*`|\]\((?P<file>[\w./-]+)(?P<anchor>#[^)\s]*)?\)", re.DOTALL)


def write_pages(target: Path, lessons: LessonTexts, work: Path) -> None:
    print("==> Preparing the pages", flush=True)
    shutil.copytree(SITE_FILES / "pages", work)
    (work / "notebooks").mkdir()
    notebooks = {}
    for lesson in catalog.lessons():
        notebooks[lesson.lesson] = _prepared(lesson, lessons[lesson.path.name], work)
        nbformat.write(notebooks[lesson.lesson], work / "notebooks" / lesson.path.name)
    docs = [path for path in course_files() if path.parent in (ROOT, ROOT / "docs") and path.suffix == ".md"]
    for doc in docs:
        _write(work / doc.relative_to(ROOT), _with_site_links(doc.read_text(encoding="utf-8"), doc, work))
    _write(work / "index.md", _front_page(notebooks, docs))
    shutil.copy(ROOT / "course_lib" / "_internal" / "views" / "stepper.js", work / "_static")
    warnings = run("Building the pages", PYTHON, "-m", "sphinx", "-q", "-d", work / "_build" / "cache", work, target)
    print(warnings.replace(str(work), str(ROOT)), end="")


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def _prepared(lesson: Lesson, text: str, work: Path) -> Any:
    notebook = read_for_site(text)
    _add_solved_runs(notebook, lesson)
    notebook.cells = [cell for cell in notebook.cells if cell.cell_type != "raw"]  # boxes for a student to type in
    for cell in notebook.cells:
        if cell.cell_type == "code":
            _prepare_outputs(cell)
            continue
        cell.source = _with_site_links(cell.source, lesson.path, work)
        for name, data in cell.pop("attachments", {}).items():  # Sphinx does not read attachments
            picture = work / "notebooks" / f"{lesson.lesson}_{name}"
            picture.write_bytes(b64decode(data["image/png"]))
            cell.source = cell.source.replace(f"(attachment:{name})", f"({picture.name})")
    title, _, rest = notebook.cells[0].source.partition("\n")
    notebook.cells[0].source = f"{title}\n\n{_run_button(lesson)}\n{rest}"
    return notebook


def _add_solved_runs(notebook: Any, lesson: Lesson) -> None:
    """A run that waits for an exercise is saved empty. The page shows what it is once the exercise is solved."""
    empty = [index for index, cell in enumerate(notebook.cells) if NO_REQUEST in str(cell.get("outputs"))]
    if not empty:
        return
    solved = deepcopy(notebook)
    del solved.cells[empty[-1] + 1 :]
    for cell in solved.cells:
        cell.source = SOLUTIONS.get(cell.metadata.get("exercise"), cell.source)
    try:
        run_offline(solved)
    except CellExecutionError as error:
        sys.exit(f"{lesson.path.name} fails with its solutions filled in, so the site was not written.\n{error}")
    for index in empty:
        notebook.cells[index].outputs = solved.cells[index].outputs
        _fold_output(notebook.cells[index], "the run, with the exercise solved")


def _fold_output(cell: Any, what: str) -> None:
    cell.metadata.tags = [*cell.metadata.get("tags", []), "hide-output"]
    cell.metadata.setdefault("mystnb", {"code_prompt_show": f"Show {what}", "code_prompt_hide": f"Hide {what}"})


def _prepare_outputs(cell: Any) -> None:
    if "predict" in cell.metadata.get("tags", []) and "mystnb" not in cell.metadata:
        _fold_output(cell, "what happens")
    for output in cell.outputs:
        data = output.get("data", {})
        data.pop("application/vnd.jupyter.widget-view+json", None)
        if "text/html" in data:
            data["text/html"] = re.sub(r'(<a href="\w+)\.ipynb"', r'\1.html"', data["text/html"])
    cell.outputs = [output for output in cell.outputs if output.get("data") != {"text/plain": ""}]


@cache
def _published_files() -> set[Path]:
    return {*course_files(), *(lesson.path for lesson in catalog.lessons())}


def _with_site_links(text: str, source: Path, work: Path) -> str:
    """Point each link at a page. A linked Python file gets one, and any other linked file is copied."""

    def site_link(match: re.Match[str]) -> str:
        file = (source.parent / (match["file"] or "")).resolve()
        if file not in _published_files():
            return match[0]
        copy = work / file.relative_to(ROOT)
        if file.suffix == ".md" or file.parent == catalog.NOTEBOOKS:
            # JupyterLab keeps a heading's capitals and punctuation in its anchor, and Sphinx does not.
            anchor = re.sub(r"[^#\w-]", "", (match["anchor"] or "").lower())
            return f"]({match['file']}{anchor})"
        if file.suffix == ".py":
            name = file.relative_to(ROOT).as_posix()
            code = file.read_text(encoding="utf-8")
            _write(copy.with_suffix(".py.md"), f"---\norphan: true\n---\n# `{name}`\n\n`````python\n{code}`````\n")
            return f"]({match['file']}.md)"
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(file, copy)
        return match[0] if file.suffix == ".gif" else f"](path:{match['file']})"

    return _CODE_OR_LINK.sub(site_link, text)


def _run_button(lesson: Lesson) -> str:
    if lesson.in_browser:
        address = f"../lite/notebooks/index.html?path={lesson.path.name}"
        button = f'<a class="course-button" href="{address}">Run this lesson</a>'
        return f'<p class="course-run">{button} It runs in your browser, with nothing to install.</p>'
    button = '<a class="course-button course-quiet" href="../index.html#install">Install the full course</a>'
    return f'<p class="course-run">{button} You can read this lesson here, but it cannot run in a browser tab.</p>'


def _front_page(notebooks: dict[str, Any], docs: list[Path]) -> str:
    contents = ""
    navigation = ""
    for part, heading in catalog.PARTS.items():
        links = ""
        entries = []
        for lesson in catalog.lessons(part):
            title = _title(notebooks[lesson.lesson])
            mark = f"{lesson.minutes} min" if lesson.in_browser else f"{lesson.minutes} min, install to run"
            links += f'- [{title}](notebooks/{lesson.path.name}) <span class="course-mark">{mark}</span>\n'
            entries.append(f"{title} <notebooks/{lesson.lesson}>")
        contents += f"<div>\n\n**{heading}**\n\n{links}\n</div>\n"
        navigation += _toctree(heading, entries)
    pages = [f"docs/{doc.stem}" for doc in docs if doc.parent != ROOT]
    navigation += _toctree("Docs", [*pages, "About the project <README>", "CHANGELOG", "licences"])
    first_lesson = next(iter(notebooks))
    outputs = [output for cell in notebooks[first_lesson].cells for output in cell.get("outputs", [])]
    pictures = (output.get("data", {}).get("text/html") for output in outputs)
    return Template((SITE_FILES / "pages" / "index.md").read_text(encoding="utf-8")).substitute(
        first_lesson=first_lesson,
        first_run=next(filter(None, pictures)),
        contents=contents,
        navigation=navigation,
    )


def _title(notebook: Any) -> str:
    """The first lesson's heading is the name of the course, which is no title for a list of lessons."""
    heading: str = notebook.cells[0].source.partition("\n")[0].lstrip("# ")
    return heading if heading[0].isdigit() else "00 · Start here"


def _toctree(caption: str, entries: list[str]) -> str:
    return "\n".join(["```{toctree}", ":hidden:", f':caption: "{caption}"', *entries, "```\n"])
