"""Drive a real JupyterLab or Notebook 7, on loopback, in Chromium."""

import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

import httpx2
import nbformat
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=120_000)

PROJECTOR = {"width": 1280, "height": 720}
_KERNEL = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel"


def chromium():
    return os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for(url, process):
    deadline = time.monotonic() + 90
    while process.poll() is None and time.monotonic() < deadline:
        try:
            return httpx2.get(url, trust_env=False)
        except httpx2.TransportError:
            time.sleep(0.2)
    raise RuntimeError(f"The server for {url} did not start.")


class Lab:
    def __init__(self, page, url, token, root):
        self.page = page
        self.url = url
        self.token = token
        self.root = root

    def open(self, name, front_end="lab"):
        """Make this the only open notebook. Loading JupyterLab is dear, so a page that has it is used again."""
        if front_end == "lab" and self.page.url.startswith(f"{self.url}/lab"):
            self.page.evaluate("[...jupyterapp.shell.widgets('main')].forEach(widget => widget.dispose())")
            self.command("docmanager:open", path=name)
            self.wait_for_kernel()
        else:
            self.reload(name, front_end)

    def reload(self, name, front_end="lab"):
        """Open the notebook in a page that is loaded afresh."""
        route = {"lab": f"lab/tree/{name}?reset&", "notebook": f"notebooks/{name}?"}[front_end]
        self.page.goto(f"{self.url}/{route}token={self.token}")
        self.wait_for_kernel()

    def open_new(self, *sources, front_end="lab"):
        """Open a new notebook of these code cells, and give its name."""
        name = f"{secrets.token_hex(4)}.ipynb"
        notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source) for source in sources])
        notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3", "language": "python"}
        nbformat.write(notebook, self.root / name)
        self.open(name, front_end)
        return name

    def wait_for_kernel(self):
        self.page.wait_for_function(f"{_KERNEL}?.status === 'idle'", polling=100)

    def command(self, name, **arguments):
        self.page.evaluate(
            "([name, args]) => jupyterapp.commands.execute(name, args).then(() => {})", [name, arguments]
        )

    def cell(self, text):
        return self.page.locator(".jp-CodeCell").filter(has=self.page.locator(".jp-Editor", has_text=text)).first

    def start(self, text, source=None):
        """Run the first code cell that holds `text`, after retyping it if a source is given. Does not wait."""
        self.page.evaluate(
            """([text, source]) => {
                const notebook = jupyterapp.shell.currentWidget.content;
                notebook.activeCellIndex = notebook.widgets.findIndex(
                    cell => cell.model.type === 'code' && cell.model.sharedModel.getSource().includes(text));
                if (source) notebook.activeCell.model.sharedModel.setSource(source);
                window.running = jupyterapp.commands.execute('notebook:run-cell').then(() => {});
            }""",
            [text, source],
        )

    def run(self, text, source=None):
        self.start(text, source)
        self.page.evaluate("window.running")

    def restart_kernel(self):
        self.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
        self.wait_for_kernel()

    def end_kernels(self):
        self.page.evaluate("jupyterapp.serviceManager.sessions.shutdownAll()")


def cards(cell):
    return cell.locator(".loop-card:visible")


def button(cell, label):
    return cell.get_by_role("button", name=label)


def expect_the_slider_to_follow_the_keys(picture):
    picture.get_by_role("slider").focus()
    for key, step in ("Home", 1), ("ArrowRight", 2), ("ArrowUp", 3), ("ArrowLeft", 2), ("ArrowDown", 1):
        picture.page.keyboard.press(key)
        expect(picture.get_by_role("status")).to_contain_text(f"step {step} of")
        expect(picture.get_by_role("slider")).to_be_focused()


def press(cell, *labels):
    for label in labels:
        button(cell, label).click()


@contextmanager
def jupyterlab(root, home):
    """Serve `root`. Settings and trust go under `home`, so every notebook starts untrusted."""
    settings = {
        "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
        "docmanager-extension/plugin": {"autosave": False},
        "codemirror-extension/plugin": {"defaultConfig": {"cursorBlinkRate": 0}},  # each blink draws the page again
    }
    for name, values in settings.items():
        path = home / "config" / "lab" / "user-settings" / "@jupyterlab" / f"{name}.jupyterlab-settings"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(values))
    port = free_port()
    token = secrets.token_hex(16)
    env = os.environ | {
        "JUPYTER_CONFIG_DIR": str(home / "config"),
        "JUPYTER_DATA_DIR": str(home / "data"),
        "IPYTHONDIR": str(home / "ipython"),
        "JUPYTER_TOKEN": token,
    }
    command = [sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={port}"]
    command += ["--expose-app-in-browser", "--JupyterNotebookApp.expose_app_in_browser=True"]
    command += ["--LabApp.extension_manager=readonly", "--LabApp.news_url=None", "--ServerApp.port_retries=0"]
    url = f"http://127.0.0.1:{port}"
    with subprocess.Popen(command, cwd=root, env=env, stderr=subprocess.DEVNULL) as server:
        try:
            wait_for(url, server)
            with sync_playwright() as playwright:
                browser = playwright.chromium.launch(executable_path=chromium(), args=["--disable-gpu"])
                page = browser.new_page(viewport=PROJECTOR)
                page.set_default_timeout(90_000)
                page.on("dialog", lambda dialog: dialog.accept())
                yield Lab(page, url, token, root)
        finally:
            server.terminate()
