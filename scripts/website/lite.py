"""The lessons to run: JupyterLite, with the course's library and packages in one download."""

import hashlib
import io
import json
import shutil
import tarfile
import zipfile
from pathlib import Path
from typing import Any

from scripts.website.sources import ROOT, SITE_FILES, browser_lessons, code_files
from scripts.website.tools import PACKAGES, PYODIDE, PYTHON, run

KERNEL = "@jupyterlite/pyodide-kernel-extension:kernel"
# The kernel installs each of these unless it is told that they are loaded. All but jedi are in the one download.
KERNEL_PACKAGES = ["micropip", "piplite", "ipykernel", "comm", "pyodide-kernel", "jedi", "ipython"]
PYODIDE_FILES = ["pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "python_stdlib.zip"]
CONFIG = {
    "appName": "The tool-call loop",
    "exposeAppInBrowser": True,  # for lite.js
    "litePluginSettings": {KERNEL: {"disablePyPIFallback": True}},
    "settingsOverrides": {
        "@jupyterlab/apputils-extension:themes": {"adaptive-theme": True},
        "@jupyterlab/docmanager-extension:plugin": {"autosaveInterval": 1},
    },
}


def write_lite(target: Path, work: Path) -> None:
    (pyodide := work / "static" / "pyodide").mkdir(parents=True)
    for name in PYODIDE_FILES:
        shutil.copy(PYODIDE / name, pyodide)
    (work / "files").mkdir()
    for lesson in browser_lessons():
        shutil.copy(lesson, work / "files")
    (work / "jupyter-lite.json").write_text(
        json.dumps({"jupyter-lite-schema-version": 0, "jupyter-config-data": CONFIG})
    )
    options = ["--apps=notebooks", "--apps=tree", "--apps=edit", "--no-sourcemaps", "--no-unused-shared-packages"]
    command = ["-m", "jupyterlite_core", "build", *options, f"--output-dir={target}"]
    run("Building JupyterLite", PYTHON, *command, folder=work)

    library = {path.relative_to(ROOT).as_posix(): path for path in code_files("course_lib")}
    startup = {"lite_startup.py": SITE_FILES / "lite_startup.py"}
    load_options = write_packages(target, library | startup)
    load_options["env"] = {"HOME": "/home/pyodide", "PYTHONSTARTUP": "/lib/python3.14/site-packages/lite_startup.py"}
    for name in ("lite.js", "lite.css"):
        shutil.copy(SITE_FILES / name, target)
    for app in ("notebooks", "tree", "edit"):
        config = {"litePluginSettings": {KERNEL: {"loadPyodideOptions": load_options}}}
        add_to_page(target / app / "index.html", config, _head())


def write_packages(lite: Path, further_files: dict[str, Path]) -> dict[str, Any]:
    """Write the packages, and return the options that make Pyodide load them.

    Their names hold a hash, so that a browser's cache never runs a new lesson on an old library.
    """
    folder = lite / "static" / "pyodide"
    files = {path.relative_to(PACKAGES).as_posix(): path for path in sorted(PACKAGES.rglob("*")) if path.is_file()}
    with tarfile.open(folder / "packages.tar.xz", "w:xz", preset=4) as archive:  # half the size of a zip
        for name, path in (files | further_files).items():
            entry = tarfile.TarInfo(name)  # with no date or owner, so that the same files give the same hash
            entry.size = path.stat().st_size
            archive.addfile(entry, io.BytesIO(path.read_bytes()))
    version = _sha256(folder / "packages.tar.xz")[:12]
    (folder / "packages.tar.xz").replace(folder / f"packages-{version}.tar.xz")
    zipfile.ZipFile(folder / "empty.zip", "w").close()
    archives = {"course": f"packages-{version}.tar.xz"} | dict.fromkeys(KERNEL_PACKAGES, "empty.zip")
    common = {"version": "0", "install_dir": "site", "package_type": "package", "depends": [], "imports": []}
    lock = json.loads((PYODIDE / "pyodide-lock.json").read_bytes())
    lock["packages"] = {
        name: {"name": name, "file_name": file, "sha256": _sha256(folder / file), **common}
        for name, file in archives.items()
    }
    (folder / f"lock-{version}.json").write_text(json.dumps(lock))
    return {"lockFileURL": f"static/pyodide/lock-{version}.json", "packages": list(archives)}


def _sha256(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def add_to_page(page: Path, config: dict[str, Any], head: str) -> None:
    """The settings go in the page itself, since a reload asks the server for it and may take the rest from a cache."""
    before, opening, rest = page.read_text(encoding="utf-8").partition('data-jupyter-lite-root="..">')
    _, after = rest.split("</script>", 1)
    page.write_text(f"{before}{opening}{json.dumps(config)}</script>{head}{after}", encoding="utf-8")


def _head() -> str:
    names = " ".join(lesson.name for lesson in browser_lessons())
    return f'<link rel="stylesheet" href="../lite.css"><script defer src="../lite.js" data-lessons="{names}"></script>'
