"""Serve a built site as a plain file server does, and use a notebook in Chromium. Tests and benchmarks share this."""

import os
import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, Locator, Page, sync_playwright

SUB_PATH = "/school/course/"
PYTHON_IS_IDLE = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status === 'idle'"
CELLS = "jupyterapp.shell.currentWidget.content.widgets.map(cell => cell.model.toJSON())"
# A run that ends in an error is no failure of the command: the cells say what happened.
RUN_ALL = """(async () => {
    await jupyterapp.commands.execute('notebook:clear-all-cell-outputs');
    await jupyterapp.commands.execute('notebook:run-all-cells').catch(() => {});
})()"""


class FileServer(ThreadingHTTPServer):
    """It serves `folder` under a sub-path, with no compression and no special header."""

    request_queue_size = 128  # a browser opens many connections at once

    def __init__(self, folder: Path) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.folder = folder
        self.url = f"http://127.0.0.1:{self.server_port}{SUB_PATH}"
        self.sent: list[tuple[str, int]] = []  # each file's path and size


class _Handler(SimpleHTTPRequestHandler):
    server: FileServer

    def translate_path(self, path: str) -> str:
        self.directory = str(self.server.folder)
        return super().translate_path(path.removeprefix(SUB_PATH)) if path.startswith(SUB_PATH) else ""

    def guess_type(self, path: Any) -> str:
        """It knows as few types as the oldest server does, since the site has to work there too."""
        return super().guess_type(path if path.endswith((".html", ".css", ".js", ".svg")) else "")

    def send_header(self, keyword: str, value: str) -> None:
        if keyword == "Content-Length":
            self.server.sent.append((self.path, int(value)))
        super().send_header(keyword, value)

    def log_message(self, format: str, *arguments: Any) -> None:
        pass


@contextmanager
def serving(folder: Path) -> Iterator[FileServer]:
    with FileServer(folder) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


@contextmanager
def chromium() -> Iterator[Browser]:
    """A browser that can find no host but this machine."""
    program = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
    options = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"]
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program, args=options) as browser:
        yield browser


def run_cell(page: Page, text: str, source: str | None = None) -> Locator:
    """Run the first code cell that holds `text`, after retyping it if a source is given."""
    index = page.evaluate(
        """async ([text, source]) => {
            const notebook = jupyterapp.shell.currentWidget.content;
            const index = notebook.widgets.findIndex(
                cell => cell.model.type === 'code' && cell.model.sharedModel.getSource().includes(text));
            if (index < 0) throw Error(`No cell holds ${text}`);
            notebook.activeCellIndex = index;
            if (source) notebook.activeCell.model.sharedModel.setSource(source);
            await notebook.scrollToItem(index);
            await jupyterapp.commands.execute('notebook:run-cell').catch(() => {});
            return index;
        }""",
        [text, source],
    )
    return page.locator(".jp-Notebook .jp-Cell").nth(index)
