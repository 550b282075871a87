"""The core in Debian's Firefox. Playwright drives only its own build of Firefox, so this speaks WebDriver BiDi."""

import json
import shutil
import subprocess
import time

import pytest
import websocket
from browser_lessons import assert_ran_solved, solve_and_run

from scripts.website.sources import browser_lessons

# A proxy is never used for this machine. Every other request, Firefox's own too, goes to the test's server and fails.
SETTINGS = """
user_pref("network.proxy.type", 1);
user_pref("network.proxy.http", "127.0.0.1");
user_pref("network.proxy.http_port", {port});
user_pref("network.proxy.ssl", "127.0.0.1");
user_pref("network.proxy.ssl_port", {port});
user_pref("network.proxy.failover_direct", false);
user_pref("network.proxy.allow_bypass", false);
user_pref("network.dns.disabled", true);
"""


class Firefox:
    def __init__(self, address):
        self.socket = websocket.create_connection(f"{address}/session", timeout=300, suppress_origin=True)
        self.send("session.new", capabilities={"alwaysMatch": {"unhandledPromptBehavior": {"default": "accept"}}})
        self.tab = self.send("browsingContext.getTree")["contexts"][0]["context"]

    def send(self, method, **parameters):
        self.socket.send(json.dumps({"id": 1, "method": method, "params": parameters}))
        reply = json.loads(self.socket.recv())
        assert reply["type"] == "success", reply
        return reply["result"]

    def evaluate(self, expression):
        result = self.send("script.evaluate", expression=expression, target={"context": self.tab}, awaitPromise=True)
        assert result["type"] == "success", result
        return result["result"].get("value")

    def wait_until(self, expression):
        deadline = time.monotonic() + 300
        while not self.evaluate(f"Boolean({expression})"):
            assert time.monotonic() < deadline, self.evaluate("document.body.innerText.slice(0, 500)")
            time.sleep(0.3)


@pytest.fixture
def firefox(server, tmp_path):
    if not (program := shutil.which("firefox-esr") or shutil.which("firefox")):
        pytest.skip("Firefox is not on PATH")
    (tmp_path / "user.js").write_text(SETTINGS.format(port=server.server_port))
    command = [program, "--headless", "--no-remote", "--profile", tmp_path, "--remote-debugging-port=0"]
    with (log := tmp_path / "log.txt").open("w") as file, subprocess.Popen(command, stderr=file) as process:
        try:
            while "BiDi listening on " not in log.read_text():
                assert process.poll() is None, log.read_text()
                time.sleep(0.2)
            yield Firefox(log.read_text().split("BiDi listening on ")[1].split()[0])
        finally:
            process.terminate()


def test_the_core_runs_solved_and_is_drawn(firefox, server):
    first, *others = browser_lessons()[:6]
    address = f"{server.url}lite/notebooks/index.html?path={first.name}"
    firefox.send("browsingContext.navigate", context=firefox.tab, url=address, wait="complete")
    firefox.wait_until("document.querySelector('.course-bar[data-state=ready]')")
    for lesson in [*others, first]:  # the first lesson shows the progress, so it goes last
        result = firefox.evaluate(solve_and_run(lesson))
        assert_ran_solved(lesson, result)
    firefox.wait_until("!jupyterapp.shell.currentWidget.context.model.dirty")
    assert "✓ run_agent" in result
    firefox.wait_until("document.querySelector('.loop-live .loop-card')")
