"""Measure the local model against Binder's 2 GB: its preparation, and a session. It needs the network, and Linux."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import nbformat
import psutil
from nbclient import NotebookClient

from course_lib.solved import filled_in
from scripts.catalog import NOTEBOOKS

LIMIT = 2_000_000_000
LESSONS = ("03_deep_dive", "07_cost_and_context", "11_real_models")
MODEL_COMMAND = [sys.executable, "-m", "course_lib._internal.backends.local"]
LAB_COMMAND = [sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", "--ip=127.0.0.1"]
FILL_THE_CONTEXT = """
client, MODEL = connect("local", timeout=3600)
history = [{"role": "user", "content": "one two three four " * 2000}]
assert client.chat.completions.create(model=MODEL, messages=history, max_tokens=20).usage.prompt_tokens > 8000
"""


def resident_memory() -> int:
    """The model's server is no descendant of this process, so ours are known by the setting that they inherit."""
    total = 0
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.environ().get("COURSE_LOCAL_HOME") == os.environ["COURSE_LOCAL_HOME"]:
                total += process.memory_info().rss
    return total


def peak_of(title: str, work: Callable[[], object]) -> int:
    peak = 0
    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(work)
        while not running.done():
            peak = max(peak, resident_memory())
            time.sleep(0.05)
        running.result()
    print(f"| {title} | {peak / 1e6:,.0f} MB | {LIMIT / 1e6:,.0f} MB |", flush=True)
    return peak


def session() -> None:
    """Each kernel stays open, as a learner's does."""
    with ExitStack() as stack:
        stack.callback(subprocess.Popen(LAB_COMMAND, stderr=subprocess.DEVNULL).terminate)
        for lesson in LESSONS:
            notebook = nbformat.reads(filled_in(NOTEBOOKS / f"{lesson}.ipynb"), as_version=4)
            if lesson == LESSONS[-1] and "--quick" not in sys.argv:
                notebook.cells.append(nbformat.v4.new_code_cell(FILL_THE_CONTEXT))
            client = NotebookClient(notebook)
            stack.enter_context(client.setup_kernel())
            client.execute(cleanup_kc=False)


def main() -> None:
    print("| Work | Peak | Limit |\n|---|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(COURSE_LOCAL_HOME=folder, COURSE_MODEL="local", OPENAI_BASE_URL="")
        try:
            preparing = peak_of("Preparing the local model", lambda: subprocess.check_output(MODEL_COMMAND))
            working = peak_of("JupyterLab, three kernels and the model", session)
        finally:
            subprocess.check_output([*MODEL_COMMAND, "stop"])
    sys.exit(max(preparing, working) > LIMIT)


if __name__ == "__main__":
    main()
