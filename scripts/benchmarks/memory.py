"""Measure the local model against Binder's 2 GB: its preparation, and a session. It needs the network, and Linux."""

import json
import os
import secrets
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import httpx2
import nbformat
import psutil
from jupyter_client.blocking.client import BlockingKernelClient

from course_lib._internal.backends.local.engine import free_port
from course_lib.solved import filled_in

LIMIT = 2_000_000_000
NOTEBOOKS = Path(__file__).resolve().parents[2] / "notebooks"
LESSONS = ("03_deep_dive", "07_cost_and_context", "11_real_models")
MODEL_COMMAND = [sys.executable, "-m", "course_lib._internal.backends.local"]
FILL_THE_CONTEXT = """
client, MODEL = connect("local", timeout=3600)
history = [{"role": "user", "content": "one two three four " * 2000}]
assert client.chat.completions.create(model=MODEL, messages=history, max_tokens=20).usage.prompt_tokens > 8000
"""


@contextmanager
def peak_of(work: str, peaks: list[int]) -> Iterator[None]:
    """Add up the resident memory of every process below this one. Shared pages count once for each."""
    is_over, peak = threading.Event(), 0

    def look() -> None:
        nonlocal peak
        while not is_over.wait(0.05):
            with suppress(psutil.Error):
                peak = max(peak, sum(child.memory_info().rss for child in psutil.Process().children(recursive=True)))

    threading.Thread(target=look, daemon=True).start()
    try:
        yield
    finally:
        is_over.set()
    peaks.append(peak)
    print(f"| {work} | {peak / 1e6:,.0f} MB | {LIMIT / 1e6:,.0f} MB |", flush=True)


@contextmanager
def jupyterlab(folder: Path) -> Iterator[httpx2.Client]:
    port, token = free_port(), secrets.token_hex(16)
    env = os.environ | {"JUPYTER_TOKEN": token, "JUPYTER_RUNTIME_DIR": str(folder)}
    command = [sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={port}"]
    headers = {"authorization": f"token {token}"}
    with (
        subprocess.Popen(command, cwd=folder, env=env, stderr=subprocess.DEVNULL) as server,
        httpx2.Client(base_url=f"http://127.0.0.1:{port}", headers=headers, trust_env=False, timeout=120) as api,
    ):
        try:
            while server.poll() is None:
                with suppress(httpx2.ConnectError):
                    api.get("/lab")
                    break
                time.sleep(0.2)
            yield api
        finally:
            server.terminate()


@contextmanager
def kernel_after(lesson: str, api: httpx2.Client, folder: Path) -> Iterator[BlockingKernelClient]:
    identity = api.post("/api/kernels").json()["id"]
    kernel = BlockingKernelClient()
    kernel.load_connection_info(json.loads((folder / f"kernel-{identity}.json").read_bytes()))
    kernel.start_channels(hb=False)  # a kernel that is slow to start would be taken for dead
    try:
        kernel.wait_for_ready(timeout=120)
        for cell in nbformat.reads(filled_in(NOTEBOOKS / f"{lesson}.ipynb"), as_version=4).cells:
            if cell.cell_type == "code":
                run(kernel, cell.source, may_fail="raises-exception" in cell.metadata.get("tags", []))
        yield kernel
    finally:
        kernel.stop_channels()


def run(kernel: BlockingKernelClient, code: str, may_fail: bool = False) -> None:
    reply = kernel.execute_interactive(code, output_hook=lambda _: None, stop_on_error=False)["content"]
    if reply["status"] != "ok" and not may_fail:
        sys.exit(f"{code}\n{reply.get('ename')}: {reply.get('evalue')}")


def main() -> None:
    peaks: list[int] = []
    print("| Work | Peak | Limit |\n|---|--:|--:|")
    with tempfile.TemporaryDirectory() as name, ExitStack() as stack:
        os.environ.update(COURSE_LOCAL_HOME=name, COURSE_MODEL="local", OPENAI_BASE_URL="")
        stack.callback(subprocess.run, [*MODEL_COMMAND, "stop"], stdout=subprocess.DEVNULL)
        with peak_of("Preparing the model", peaks):
            subprocess.run(MODEL_COMMAND, check=True, stdout=subprocess.DEVNULL)
        with peak_of("JupyterLab, three kernels and the model", peaks):
            api = stack.enter_context(jupyterlab(Path(name)))
            kernels = [stack.enter_context(kernel_after(lesson, api, Path(name))) for lesson in LESSONS]
        if "--quick" not in sys.argv:
            with peak_of("The same, with the model's context full", peaks):
                run(kernels[-1], FILL_THE_CONTEXT)
    sys.exit(max(peaks) > LIMIT)


if __name__ == "__main__":
    main()
