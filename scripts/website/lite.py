"""The lessons to run: JupyterLite, with the course's library and packages in one download."""

import hashlib
import io
import json
import shutil
import tarfile
from pathlib import Path
from typing import Any

import nbformat

from scripts.website.sources import ROOT, SITE_FILES, LessonTexts, browser_lessons, code_files, read_for_site
from scripts.website.tools import PACKAGES, PYODIDE, PYTHON, run

APPS = ["notebooks", "tree", "edit"]
KERNEL = "@jupyterlite/pyodide-kernel-extension:kernel"
# The kernel installs each of these unless it is told that they are loaded. All but jedi are in the one download.
KERNEL_PACKAGES = ["micropip", "piplite", "ipykernel", "comm", "pyodide-kernel", "jedi", "ipython"]
PYODIDE_FILES = ["pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "python_stdlib.zip"]


def write_lite(target: Path, lessons: LessonTexts, work: Path) -> None:
    names = [lesson.name for lesson in browser_lessons()]
    (work / "files").mkdir(parents=True)
    for name in names:
        nbformat.write(_not_yet_run(lessons[name]), work / "files" / name)
    shutil.copy(SITE_FILES / "jupyter-lite.json", work)
    options = [f"--apps={app}" for app in APPS]
    options += ["--no-sourcemaps", "--no-unused-shared-packages", f"--output-dir={target}"]
    run("Building JupyterLite", PYTHON, "-m", "jupyterlite_core", "build", *options, folder=work)

    shutil.copytree(SITE_FILES / "lite", target / "course")
    _write_pyodide(target / "static" / "pyodide")
    files = {path.relative_to(ROOT).as_posix(): path for path in code_files("course_lib")}
    files["lite_startup.py"] = SITE_FILES / "lite_startup.py"
    load_options = write_packages(target, files)
    load_options["env"] = {"HOME": "/home/pyodide", "PYTHONSTARTUP": "/lib/python3.14/site-packages/lite_startup.py"}
    head = (
        f'<meta name="course-lessons" content="{" ".join(names)}">'
        '<link rel="icon" href="../../_static/icon.svg">'
        '<link rel="stylesheet" href="../course/lite.css">'
        '<script type="module" src="../course/bar.js"></script>'
        '<script src="../../model/page.js"></script>'
    )
    for app in APPS:
        add_to_page(target / app / "index.html", load_options, head)


def _not_yet_run(text: str) -> Any:
    """With saved outputs a lesson looks as if it had been run, and the first cell that a learner tries fails."""
    notebook = read_for_site(text)
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.update(outputs=[], execution_count=None)
            cell.metadata.pop("collapsed", None)
            cell.metadata.get("jupyter", {}).pop("outputs_hidden", None)
    return notebook


def _write_pyodide(folder: Path) -> None:
    folder.mkdir(parents=True)
    for name in PYODIDE_FILES:
        shutil.copy(PYODIDE / name, folder / name.replace(".mjs", ".js"))  # files/lite/python.js says why
    lock = json.loads((PYODIDE / "pyodide-lock.json").read_bytes())
    lock["packages"] = {}  # the site holds none of Pyodide's own
    (folder / "pyodide-lock.json").write_text(json.dumps(lock))


def write_packages(lite: Path, further_files: dict[str, Path]) -> dict[str, Any]:
    """Write the packages, and return the options that make files/lite/python.js load them.

    Their name holds a hash, so that a browser's cache never runs a new lesson on an old library.
    """
    files = {path.relative_to(PACKAGES).as_posix(): path for path in sorted(PACKAGES.rglob("*")) if path.is_file()}
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:xz", preset=4) as archive:  # half the size of a zip
        for name, path in (files | further_files).items():
            entry = tarfile.TarInfo(name)  # with no date or owner, so that the same files give the same hash
            entry.size = path.stat().st_size
            archive.addfile(entry, io.BytesIO(path.read_bytes()))
    version = hashlib.sha256(packed.getvalue()).hexdigest()[:12]
    address = f"static/pyodide/packages-{version}.tar.xz"
    (lite / address).write_bytes(packed.getvalue())
    return {"archiveURL": address, "packages": KERNEL_PACKAGES}


def add_to_page(page: Path, load_options: dict[str, Any], head: str) -> None:
    """The options go in the page itself, since a reload asks the server for it and may take the rest from a cache."""
    config = {"litePluginSettings": {KERNEL: {"loadPyodideOptions": load_options}}}
    before, opening, rest = page.read_text(encoding="utf-8").partition('data-jupyter-lite-root="..">')
    _, after = rest.split("</script>", 1)
    page.write_text(f"{before}{opening}{json.dumps(config)}</script>{head}{after}", encoding="utf-8")
