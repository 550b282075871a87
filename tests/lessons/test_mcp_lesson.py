"""Lesson 14's server is a real process. It starts where Windows would refuse it, and never outlives its cell."""

import asyncio
import json
import re
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest
from jupyter_client.manager import start_new_kernel
from lesson_files import cells_of, read
from mcp import Client, StdioServerParameters
from mcp.server import MCPServer
from support import ROOT

from course_lib import scripted_async, watch
from course_lib._internal.checker.tools import Toolkit
from course_lib._lessons.l14_mcp import CourierSession, free_slots, opening_hours, track_parcel

SOURCES = [cell.source for cell in cells_of(read("14_mcp"), "code")]
SERVER_CELL = next(source for source in SOURCES if source.startswith("%%writefile"))
SESSION_CELL = next(source for source in SOURCES if "def shop_session" in source)
SECONDS = 120
KITCHEN = Path(__file__).with_name("kitchen_server.py")


class Kernel:
    def __init__(self, manager, client):
        self.manager, self.client = manager, client

    def run(self, source, when_open=lambda: None):
        """The name of the error that ended the cell, if any. `when_open` is called when the cell prints OPEN."""

        def on_output(message):
            if message["content"].get("text", "").startswith("OPEN"):
                when_open()

        reply = self.client.execute_interactive(source, output_hook=on_output, timeout=SECONDS, stop_on_error=False)
        return reply["content"].get("ename")

    def servers(self):
        return psutil.Process(self.manager.provisioner.pid).children(recursive=True)


@contextmanager
def lesson_kernel(folder):
    # With this setting, the kernel's sys.stderr has no file descriptor. On Windows it never has one.
    manager, client = start_new_kernel(cwd=folder, extra_arguments=["--IPKernelApp.capture_fd_output=False"])
    try:
        kernel = Kernel(manager, client)
        assert [kernel.run(source) for source in (SOURCES[0], SERVER_CELL, SESSION_CELL)] == [None] * 3
        yield kernel
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


@pytest.fixture(scope="module")
def kernel(tmp_path_factory):
    with lesson_kernel(tmp_path_factory.mktemp("tea shop é")) as kernel:
        yield kernel


def in_a_session(last_line):
    return f"async with shop_session() as session:\n    print('OPEN', flush=True)\n    {last_line}"


@pytest.mark.slow
def test_the_server_starts_only_thanks_to_errlog(kernel):
    assert kernel.run(SESSION_CELL.replace(", errlog=None", "")) == "UnsupportedOperation"
    assert kernel.run(SESSION_CELL) is None


@pytest.mark.slow
@pytest.mark.parametrize(
    ("last_line", "error"), [("await session.list_tools()", None), ("1 / 0", "ExceptionGroup")], ids=["end", "error"]
)
def test_the_server_ends_with_its_cell(kernel, last_line, error):
    count = "import psutil; assert psutil.Process().children()"
    assert kernel.run(in_a_session(f"{count}; was_running = True; {last_line}")) == error
    assert kernel.run("assert was_running; del was_running") is None
    assert kernel.servers() == []


@pytest.mark.slow
def test_the_server_ends_at_an_interrupt(kernel):
    running = []

    def interrupt():
        running.extend(kernel.servers())
        kernel.manager.interrupt_kernel()

    # The kernel acts on an interrupt only when its event loop wakes, so one long sleep would hold it back.
    assert kernel.run(in_a_session("while True: await asyncio.sleep(0.1)"), interrupt) == "CancelledError"
    assert running
    assert kernel.servers() == []
    assert kernel.run(SESSION_CELL) is None


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE  # in a container, nothing may collect an orphan
    except psutil.NoSuchProcess:
        return False


@pytest.mark.slow
def test_the_server_ends_when_the_kernel_is_killed(tmp_path):
    with lesson_kernel(tmp_path) as kernel:
        assert kernel.run("session = await shop_session().__aenter__()") is None
        running = kernel.servers()
        psutil.Process(kernel.manager.provisioner.pid).kill()
        assert running
        deadline = time.monotonic() + SECONDS
        while any(map(is_alive, running)):
            assert time.monotonic() < deadline
            time.sleep(0.1)


def test_the_servers_file_is_hidden_and_ignored():
    name = re.match(r"%%writefile (\S+)", SERVER_CELL)[1]
    assert name.startswith(".")  # JupyterLab does not list it, so the cell is the only place where it is edited
    assert name in (ROOT / ".gitignore").read_text(encoding="utf-8").split()


@pytest.mark.slow
def test_the_general_agent_copes_with_all_that_the_specification_allows():
    names = {"json": json, "re": re}
    starts = ("def as_schema", "async def all_tools", "def block_text", "async def general_mcp_agent")
    exec("\n".join(source.partition("\nTOOLS =")[0] for source in SOURCES if source.startswith(starts)), names)
    due = {
        "kitchen_get_recipe": "Steep for three minutes.",
        "1_kitchen_get_recipe": "The other recipe.",
        "show_" + "x" * 59: "[Left out, because it is not text: one image block]\n"
        "[Left out, because it is not text: one resource block]\n[A link to file:///menu.pdf]",
        "count_cups": '{"cups": 3}',
        "burn_toast": "Error: The toaster is off.",
        "wash_up": "Error: no result came back. The tool may have run. Unknown tool: wash_up",
    }
    client, model = scripted_async([[(name, {}) for name in due], "Enjoy."])
    messages = [{"role": "user", "content": "Make tea."}]

    async def talk():
        async with Client(StdioServerParameters(command=sys.executable, args=[str(KITCHEN)])) as session:
            with watch(client) as run:
                return await names["general_mcp_agent"](client, model, messages, session), run

    answer, run = asyncio.run(talk())
    assert answer == "Enjoy."
    assert [message["content"] for message in messages[2:-1]] == list(due.values())
    offered = [tool["function"] for tool in run.exchanges[0].request["tools"]]
    assert [tool["name"] for tool in offered] == list(due)[:-1]
    assert [tool["parameters"]["properties"] for tool in offered] == [{}] * 5


@pytest.mark.slow
def test_the_checks_session_answers_as_a_real_one_does():
    tools = [track_parcel, free_slots, opening_hours]
    calls = [
        ("track_parcel", {"parcel_id": 7}),
        ("track_parcel", {"parcel_id": -7}),
        ("track_parcel", {}),
        ("opening_hours", None),
        ("lose_parcel", {}),
        ("free_slots", {"town": "Ely", "days": 2}),
    ]

    async def shapes(session):
        listing = await session.list_tools()
        results = [await session.call_tool(*call) for call in calls]
        return (
            [
                (type(tool), tool.name, tool.description, list(tool.input_schema["properties"]))
                for tool in listing.tools
            ],
            [(type(result), result.is_error, len(result.content) > 1, type(result.content[0])) for result in results],
        )

    async def real_shapes():
        server = MCPServer("courier", log_level=None)
        for tool in tools:
            server.add_tool(tool)
        async with Client(server) as session:
            return await shapes(session)

    assert asyncio.run(shapes(CourierSession(Toolkit(tools)))) == asyncio.run(real_shapes())
