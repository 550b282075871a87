"""The programs that build the site, and the Python that it ships. They are kept apart from the course's own .venv."""

import hashlib
import os
import shutil
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

from scripts.website.sources import ROOT, SITE_FILES

# This Pyodide is the one that the pinned jupyterlite-pyodide-kernel was made for.
NPM_PACKAGES = ["pyodide@314.0.8", "@wllama/wllama@3.8.1"]
BROWSER_PLATFORM = ["--platform=pyemscripten_2026_0_wasm32", "--python-version=3.14", "--only-binary=:all:"]

TOOLS = ROOT / "build" / "site-tools"
PYTHON = TOOLS / "venv" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
TOOL_PACKAGES = Path(sysconfig.get_path("purelib", "venv", {"base": TOOLS / "venv"}))
PYODIDE = TOOLS / "node_modules" / "pyodide"
WLLAMA = TOOLS / "node_modules/@wllama/wllama"
PACKAGES = TOOLS / "packages"
KERNEL_WHEELS = TOOLS / "venv/share/jupyter/labextensions/@jupyterlite/pyodide-kernel-extension/static/pypi"


def run(title: str, *command: str | Path, folder: Path = ROOT) -> str:
    """Return what the command wrote. It is shown if the command fails."""
    print(f"==> {title}", flush=True)
    done = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace")
    if done.returncode:
        sys.exit(f"{done.stdout}\nThat step failed, for the reason above. No earlier build was changed.")
    return done.stdout


def install_tools() -> None:
    """The stamp is written last, so an install that was interrupted is taken up again."""
    tool_pins = ROOT / "requirements-site.txt"
    browser_pins = SITE_FILES / "packages.txt"
    inputs = [path.read_bytes() for path in (tool_pins, browser_pins, Path(__file__))]
    fingerprint = hashlib.sha256(b"".join(inputs) + bytes(ROOT)).hexdigest()
    stamp = TOOLS / "installed.txt"
    if stamp.exists() and stamp.read_text() == fingerprint:
        return
    if not (npm := shutil.which("npm")):
        sys.exit("The site needs Pyodide, which comes from npm, and npm is not on PATH. Install Node.js to get it.")
    stamp.unlink(missing_ok=True)
    if PACKAGES.exists():
        shutil.rmtree(PACKAGES)
    run(f"Making an environment for the site's tools in {TOOLS}", sys.executable, "-m", "venv", TOOLS / "venv")
    pip: list[str | Path] = [PYTHON, "-m", "pip", "install", "--disable-pip-version-check", "--no-compile"]
    run("Installing Sphinx and JupyterLite", *pip, "-r", tool_pins)
    for_browser: list[str | Path] = [*BROWSER_PLATFORM, "--no-deps", "--ignore-requires-python", "--target", PACKAGES]
    run("Fetching the browser's Python packages", *pip, *for_browser, "-r", browser_pins)
    shutil.rmtree(PACKAGES / "bin", ignore_errors=True)  # commands, which hold this machine's paths
    for wheel in sorted(KERNEL_WHEELS.glob("*.whl")):
        if not wheel.name.startswith("widgetsnbextension-3"):  # that one is for ipywidgets 7
            with zipfile.ZipFile(wheel) as archive:
                archive.extractall(PACKAGES)
    options = ["--no-audit", "--no-save", "--ignore-scripts"]
    run("Fetching Pyodide and wllama", npm, "install", *options, "--prefix", TOOLS, *NPM_PACKAGES)
    stamp.write_text(fingerprint)
