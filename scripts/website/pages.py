"""The pages to read. Sphinx builds them from copies of the lessons and the docs, which are prepared here."""

import re
import shutil
import sys
from base64 import b64decode
from pathlib import Path
from string import Template
from typing import Any

import nbformat
from nbclient.exceptions import CellExecutionError

from course_lib.solved import filled_in
from scripts.authoring.refresh_outputs import OFFLINE
from scripts.authoring.refresh_outputs import run as run_all
from scripts.website.sources import ROOT, SITE_FILES, browser_lessons, course_files, lesson_number, lessons
from scripts.website.tools import PYTHON, run

PARTS = {
    "The core": range(6),
    "Part two: ready for real users": range(6, 12),
    "Part three: your own agent": range(12, 17),
    "Further lessons": range(17, 100),
}
EMPTY_RUN = "No request was sent."
# Code is matched too, so that something like `functions[name](**arguments)` is passed over.
_CODE_OR_LINK = re.compile(r"```.*?```|`[^`\n]*`|\]\((?P<file>[\w./-]+)(?P<anchor>#[^)\s]*)?\)", re.DOTALL)


def write_pages(target: Path, work: Path) -> None:
    print("==> Preparing the pages", flush=True)
    notebooks = {lesson: nbformat.read(lesson, as_version=4) for lesson in lessons()}
    for lesson, notebook in notebooks.items():
        _prepare_lesson(notebook, lesson, work)
        _write(work / "notebooks" / lesson.name, nbformat.writes(notebook))
    docs = [path for path in course_files() if path.parent in (ROOT, ROOT / "docs") and path.suffix == ".md"]
    for doc in docs:
        _write(work / doc.relative_to(ROOT), _with_site_links(doc.read_text(encoding="utf-8"), doc, work))
    _write(work / "index.md", _front_page(notebooks, docs))
    (work / "_static").mkdir()
    shutil.copy(SITE_FILES / "conf.py", work)
    shutil.copy(SITE_FILES / "pages.css", work / "_static")
    shutil.copy(ROOT / "course_lib" / "_internal" / "views" / "stepper.js", work / "_static")
    warnings = run("Building the pages", PYTHON, "-m", "sphinx", "-q", "-d", work / "_build" / "cache", work, target)
    print(warnings.replace(str(work), str(ROOT)), end="")


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def _prepare_lesson(notebook: Any, lesson: Path, work: Path) -> None:
    _add_solved_runs(notebook, lesson)
    notebook.cells = [cell for cell in notebook.cells if cell.cell_type != "raw"]  # boxes for a student to type in
    for cell in notebook.cells:
        if cell.cell_type == "code":
            _prepare_outputs(cell)
            continue
        cell.source = _with_site_links(cell.source, lesson, work)
        for name, data in cell.pop("attachments", {}).items():  # Sphinx does not read attachments
            picture = work / "notebooks" / f"{lesson.stem}_{name}"
            picture.parent.mkdir(parents=True, exist_ok=True)
            picture.write_bytes(b64decode(data["image/png"]))
            cell.source = cell.source.replace(f"(attachment:{name})", f"({picture.name})")
    title, _, rest = notebook.cells[0].source.partition("\n")
    notebook.cells[0].source = f"{title}\n\n{_run_button(lesson)}\n{rest}"


def _add_solved_runs(notebook: Any, lesson: Path) -> None:
    """A run that waits for an exercise is saved empty. The page shows what it is once the exercise is solved."""
    empty = [index for index, cell in enumerate(notebook.cells) if EMPTY_RUN in str(cell.get("outputs"))]
    if not empty:
        return
    solved = nbformat.reads(filled_in(lesson), as_version=4)
    del solved.cells[empty[-1] + 1 :]
    try:
        run_all(solved, OFFLINE)
    except CellExecutionError as error:
        sys.exit(f"{lesson.name} fails with its solutions filled in, so the site was not written.\n{error}")
    for index in empty:
        notebook.cells[index].outputs = solved.cells[index].outputs
        _fold_output(notebook.cells[index], "the run, with the exercise solved")


def _fold_output(cell: Any, what: str) -> None:
    cell.metadata.tags = [*cell.metadata.get("tags", []), "hide-output"]
    cell.metadata.setdefault("mystnb", {"code_prompt_show": f"Show {what}", "code_prompt_hide": f"Hide {what}"})


def _prepare_outputs(cell: Any) -> None:
    if "predict" in cell.metadata.get("tags", []) and "mystnb" not in cell.metadata:
        _fold_output(cell, "what happens")
    for data in (output.get("data", {}) for output in cell.outputs):
        data.pop("application/vnd.jupyter.widget-view+json", None)
        if "text/html" in data:
            data["text/html"] = re.sub(r'(<a href="\w+)\.ipynb"', r'\1.html"', data["text/html"])
    cell.outputs = [output for output in cell.outputs if output.get("data") != {"text/plain": ""}]


def _with_site_links(text: str, source: Path, work: Path) -> str:
    """Point each link at a page. A linked Python file gets one, and any other linked file is copied."""

    def site_link(match: re.Match[str]) -> str:
        if not match["file"] or (file := (source.parent / match["file"]).resolve()) not in course_files():
            return match[0]
        copy = work / file.relative_to(ROOT)
        if file.suffix == ".md" or file in lessons():
            # JupyterLab keeps a heading's capitals and punctuation in its anchor, and Sphinx does not.
            anchor = re.sub(r"[^#\w-]", "", (match["anchor"] or "").lower())
            return f"]({match['file']}{anchor})"
        if file.suffix == ".py":
            name, code = file.relative_to(ROOT).as_posix(), file.read_text(encoding="utf-8")
            _write(copy.with_suffix(".py.md"), f"---\norphan: true\n---\n# `{name}`\n\n`````python\n{code}`````\n")
            return f"]({match['file']}.md)"
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(file, copy)
        return match[0] if file.suffix == ".gif" else f"](path:{match['file']})"

    return _CODE_OR_LINK.sub(site_link, text)


def _run_button(lesson: Path) -> str:
    if lesson in browser_lessons():
        button = f'<a class="course-button" href="../lite/notebooks/index.html?path={lesson.name}">Run this lesson</a>'
        return f'<p class="course-run">{button} It runs in your browser, with nothing to install.</p>'
    button = '<a class="course-button course-quiet" href="../index.html#install">Install the full course</a>'
    return f'<p class="course-run">{button} You can read this lesson here, but it cannot run in a browser tab.</p>'


def _front_page(notebooks: dict[Path, Any], docs: list[Path]) -> str:
    contents, navigation = [], []
    for part, numbers in PARTS.items():
        titles = {lesson: _title(lesson, notebooks[lesson]) for lesson in notebooks if lesson_number(lesson) in numbers}
        if titles:
            links = [f"- [{title}](notebooks/{lesson.name}){_mark(lesson)}" for lesson, title in titles.items()]
            contents.append("\n".join(["<div>", "", f"**{part}**", "", *links, "", "</div>"]))
            navigation.append(
                _toctree(part, [f"{title} <notebooks/{lesson.stem}>" for lesson, title in titles.items()])
            )
    pages = [
        doc.relative_to(ROOT).with_suffix("").as_posix() for doc in sorted(docs, key=lambda doc: doc.parent == ROOT)
    ]
    navigation.append(_toctree("Docs", [page.replace("README", "About the project <README>") for page in pages]))
    first_lesson, first_notebook = next(iter(notebooks.items()))
    pictures = (
        output.get("data", {}).get("text/html") for cell in first_notebook.cells for output in cell.get("outputs", [])
    )
    return Template((SITE_FILES / "index.md").read_text(encoding="utf-8")).substitute(
        first_lesson=first_lesson.stem,
        first_run=next(filter(None, pictures)),
        contents="\n".join(contents),
        navigation="\n\n".join(navigation),
    )


def _title(lesson: Path, notebook: Any) -> str:
    """The first lesson's heading is the name of the course, so its title comes from its file's name."""
    heading: str = notebook.cells[0].source.partition("\n")[0].lstrip("# ")
    number, *words = lesson.stem.split("_")
    return heading if heading.startswith(number) else f"{number} · {' '.join(words).capitalize()}"


def _mark(lesson: Path) -> str:
    return "" if lesson in browser_lessons() else ' <span class="course-mark">install to run</span>'


def _toctree(caption: str, entries: list[str]) -> str:
    return "\n".join(["```{toctree}", ":hidden:", f':caption: "{caption}"', *entries, "```"])
