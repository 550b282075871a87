"""Time a first visit, against a bare JupyterLite notebook: python -m scripts.benchmarks.first_visit [FOLDER]"""

import argparse
import json
import re
import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import nbformat
from playwright.sync_api import Browser, Page

from scripts.website.browser import PYTHON_IS_IDLE, chromium, run_cell, serving
from scripts.website.lite import add_to_page, write_packages
from scripts.website.sources import ROOT

TARGET_RATIO = 1.5
TARGET_MEGABYTES = 30
BARE_NOTEBOOK = "00_start_here.ipynb"  # JupyterLite opens only the names that it was built with


def first_drawn_run(page: Page, url: str) -> None:
    page.goto(url)
    page.get_by_role("link", name="Start lesson 00").click()
    page.wait_for_function(PYTHON_IS_IDLE)
    run_cell(page, "connect()")
    run_cell(page, "with watch").locator(".loop-live .loop-card").nth(3).wait_for()


def import_openai(page: Page, url: str) -> None:
    page.goto(f"{url}notebooks/index.html?path={BARE_NOTEBOOK}")
    page.wait_for_function(PYTHON_IS_IDLE)
    run_cell(page, "import openai").locator(".jp-OutputArea").get_by_text("openai.OpenAI", exact=True).wait_for()


def write_bare_lite(site: Path, bare: Path) -> None:
    """The same JupyterLite and packages, with no library, start-up file, bar, widget extension or lesson."""
    shutil.copytree(site / "lite", bare)
    page = bare / "notebooks" / "index.html"
    page.write_text(re.sub(r'<meta name="course-lessons".*', "", page.read_text("utf-8")), encoding="utf-8")
    add_to_page(page, write_packages(bare, {}), "")
    settings = json.loads((bare / "jupyter-lite.json").read_bytes())
    extensions = settings["jupyter-config-data"]["federated_extensions"]
    extensions[:] = [extension for extension in extensions if "widgets" not in extension["name"]]
    (bare / "jupyter-lite.json").write_text(json.dumps(settings))
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell("import openai\nopenai.OpenAI")])
    notebook.metadata.kernelspec = {"name": "python", "display_name": "Python", "language": "python"}
    nbformat.write(notebook, bare / "files" / BARE_NOTEBOOK)


def first_visit(browser: Browser, folder: Path, visit: Callable[[Page, str], None]) -> tuple[float, float]:
    """The seconds and megabytes that it takes, with an empty cache."""
    with serving(folder) as server, browser.new_context() as context:
        page = context.new_page()
        page.set_default_timeout(300_000)
        start = time.perf_counter()
        visit(page, server.url)
        return time.perf_counter() - start, sum(size for _, size in server.sent) / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description="Time a first visit to the site, against a bare JupyterLite notebook.")
    parser.add_argument("folder", nargs="?", type=Path, default=ROOT / "site")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    if not (arguments.folder / "lite").is_dir():
        sys.exit(f"There is no site in {arguments.folder}. Build it first: python start.py site")
    with tempfile.TemporaryDirectory() as temporary, chromium() as browser:
        bare = Path(temporary, "bare")
        write_bare_lite(arguments.folder, bare)
        ours = []
        theirs = []
        for _ in range(arguments.repeats):
            theirs.append(first_visit(browser, bare, import_openai))
            ours.append(first_visit(browser, arguments.folder, first_drawn_run))
    seconds, megabytes = map(statistics.median, zip(*ours, strict=True))
    bare_seconds, bare_megabytes = map(statistics.median, zip(*theirs, strict=True))
    print(f"A bare notebook, to `import openai`:    {bare_seconds:5.1f} s {bare_megabytes:5.1f} MB")
    print(f"The front page, to the first drawn run: {seconds:5.1f} s {megabytes:5.1f} MB (target: {TARGET_MEGABYTES})")
    print(f"Ratio of the times: {seconds / bare_seconds:.2f} (target: {TARGET_RATIO})")
    if seconds / bare_seconds > TARGET_RATIO or megabytes > TARGET_MEGABYTES:
        sys.exit("A target was missed.")


if __name__ == "__main__":
    main()
