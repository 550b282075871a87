"""Lesson 14's server is a real process that never outlives its cell, and its version to copy is safe to copy."""

import asyncio
import json
import re
import time

import psutil
import pytest
from jupyter_client.manager import start_new_kernel
from kitchen_server import KITCHEN
from lesson_files import cells_of, read
from mcp import Client
from mcp.server import MCPServer
from mcp.types.version import LATEST_PROTOCOL_VERSION
from support import ROOT

from course_lib._lessons.kit import MODEL, Reply, Script, Toolkit
from course_lib._lessons.l14_mcp import CourierSession, free_slots, opening_hours, track_parcel
from course_lib.agent import AgentStopped

SOURCES = [cell.source for cell in cells_of(read("14_mcp"), "code")]
SECONDS = 120


def cell_with(text):
    return next(source for source in SOURCES if text in source)


SERVER_CELL = cell_with("%%writefile")
SHOP_SESSION = cell_with("def shop_session").partition("\nasync with")[0]
IN_A_SESSION = "async with shop_session() as session:\n    print('OPEN', flush=True)\n    "
IN_A_PORTAL = """\
with start_blocking_portal() as portal, portal.wrap_async_context_manager(shop_session()):
    print('OPEN', flush=True)
    """


class Kernel:
    def __init__(self, manager, client):
        self.manager = manager
        self.client = client

    def run(self, source, when_open=lambda: None):
        """The name of the error that ended the cell, if any. `when_open` is called when the cell prints OPEN."""

        def on_output(message):
            if message["content"].get("text", "").startswith("OPEN"):
                when_open()

        reply = self.client.execute_interactive(source, output_hook=on_output, timeout=SECONDS, stop_on_error=False)
        return reply["content"].get("ename")

    def interrupted(self, source):
        def interrupt():
            assert self.servers()
            self.manager.interrupt_kernel()

        return self.run(source, interrupt)

    def servers(self):
        return psutil.Process(self.manager.provisioner.pid).children(recursive=True)


@pytest.fixture
def kernel(tmp_path):
    folder = tmp_path / "tea shop é"
    folder.mkdir()
    # With this setting, the kernel's sys.stderr has no file descriptor. On Windows it never has one.
    manager, client = start_new_kernel(cwd=folder, extra_arguments=["--IPKernelApp.capture_fd_output=False"])
    yield Kernel(manager, client)
    client.stop_channels()
    manager.shutdown_kernel(now=True)


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE  # in a container, nothing may collect an orphan
    except psutil.NoSuchProcess:
        return False


@pytest.mark.slow
def test_the_server_starts_as_on_windows_and_never_outlives_its_cell(kernel):
    """It is one test, because a kernel and each server take seconds to start."""
    imports = re.sub(r"from course_lib.*", "", SOURCES[0])
    for source in (imports, SERVER_CELL, SHOP_SESSION.replace(", errlog=None", "")):
        assert kernel.run(source) is None
    assert kernel.run(IN_A_SESSION + "pass") == "UnsupportedOperation"
    assert kernel.run(SHOP_SESSION) is None

    assert kernel.run(IN_A_SESSION + "1 / 0") == "ExceptionGroup"
    assert kernel.servers() == []

    # The kernel acts on an interrupt only when its event loop wakes, so one long sleep would hold it back.
    assert kernel.interrupted(IN_A_SESSION + "while True: await asyncio.sleep(0.1)") == "CancelledError"
    assert kernel.servers() == []

    assert kernel.interrupted(IN_A_PORTAL + "while True: portal.call(asyncio.sleep, 0.1)")
    assert kernel.servers() == []

    assert kernel.run("session = await shop_session().__aenter__()") is None
    [server] = kernel.servers()
    psutil.Process(kernel.manager.provisioner.pid).kill()
    deadline = time.monotonic() + SECONDS
    while is_alive(server):
        assert time.monotonic() < deadline
        time.sleep(0.1)


def test_the_servers_file_is_hidden_and_ignored():
    name = re.match(r"%%writefile (\S+)", SERVER_CELL)[1]
    assert name.startswith(".")  # JupyterLab does not list it, so the cell is the only place where it is edited
    assert name in (ROOT / ".gitignore").read_text(encoding="utf-8").split()


def test_the_message_by_hand_names_the_version_that_the_package_speaks():
    assert f'"{LATEST_PROTOCOL_VERSION}"' in cell_with("tools/call")


def run_copy(server, replies, messages, offered=slice(None)):
    """Run the lesson's version to copy on a server in this process. Gives the answer, and the script's turns."""
    lesson = {}
    for source in (SOURCES[0], *map(cell_with, ["def all_tools", "def call_text", "def mcp_tools"])):
        exec(source, lesson)
    script = Script(replies)
    with lesson["start_blocking_portal"]() as portal, portal.wrap_async_context_manager(Client(server)) as session:
        schemas, functions = lesson["mcp_tools"](portal, session)
        return lesson["run_agent"](script.client(), MODEL, messages, schemas[offered], functions), script.turns


def results_in(messages):
    return [message["content"] for message in messages if message["role"] == "tool"]


@pytest.fixture
def messages():
    return [{"role": "user", "content": "Make tea."}]


def test_the_copy_copes_with_all_that_the_specification_allows(messages, caplog):
    due = {
        "kitchen_get_recipe": "Steep for three minutes.",
        "1_kitchen_get_recipe": "The other recipe.",
        "show_" + "x" * 59: "[Left out, because it is not text: one image block]\n"
        "[Left out, because it is not text: one resource block]\n[A link to file:///menu.pdf]",
        "count_cups": '{"cups": 3}',
        "burn_toast": "Error: The toaster is off.",
        "wash_up": "Error: RuntimeError: No result, but the tool may have run. The tap is broken.",
    }
    answer, turns = run_copy(KITCHEN, [[(name, {}) for name in due], "Enjoy."], messages)
    assert answer == "Enjoy."
    assert results_in(messages) == list(due.values())
    offered = [tool["function"] for tool in turns[0].request["tools"]]
    assert [tool["name"] for tool in offered] == list(due)
    assert [tool["parameters"]["properties"] for tool in offered] == [{}] * len(due)
    assert json.loads(json.dumps(messages)) == messages
    assert "The tap is broken." in caplog.text


@pytest.fixture
def till():
    """A server whose last tool pays, and the list of the calls that reached its tools."""
    server = MCPServer("till", log_level=None)
    ran = []

    @server.tool()
    def wrap(name: str, is_gift: bool) -> str:
        ran.append(name)
        return "Wrapped."

    @server.tool()
    def count() -> int:
        return misspelt  # noqa: F821

    @server.tool()
    def refund() -> str:
        ran.append("refund")
        return "Paid."

    return server, ran


WRAP = ("wrap", {"name": "mug", "is_gift": True})


@pytest.mark.parametrize(
    "call",
    [
        ("refund", {}),
        ("wrap", {"name": "pot", "is_gift": True, "customer_id": 1}),
        ("wrap", {"name": "pot", "is_gift": "false"}),
        ("wrap", '{"name": "pot'),
    ],
    ids=["not offered", "an undeclared argument", "a boolean in quotes", "broken JSON"],
)
def test_the_copy_runs_only_what_its_schemas_allow(till, messages, call):
    server, ran = till
    run_copy(server, [[call, WRAP], "Done."], messages, offered=slice(-1))
    refusal, result = results_in(messages)
    assert refusal.startswith("Error: ")
    assert result == "Wrapped."
    assert ran == ["mug"]


def test_a_tool_that_raises_is_logged_with_its_traceback(till, messages, caplog):
    run_copy(till[0], [[("count", {})], "Sorry."], messages)
    assert results_in(messages)[0].startswith("Error: ")
    assert "NameError: name 'misspelt'" in caplog.text


@pytest.mark.parametrize(
    "reply",
    [Reply("Your order is", finish_reason="length"), Reply(calls=(("refund", "{}"),), finish_reason="length")],
    ids=["text", "a call"],
)
def test_the_copy_stops_at_a_reply_that_is_cut_off(till, messages, reply):
    server, ran = till
    with pytest.RaisesGroup(AgentStopped, flatten_subgroups=True):
        run_copy(server, [reply], messages)
    assert ran == []


@pytest.mark.parametrize("reason", ["function_call", "COMPLETE"])
def test_the_copy_takes_other_words_for_a_whole_reply(till, messages, reason):
    answer, _ = run_copy(till[0], [Reply("Done.", finish_reason=reason)], messages)
    assert answer == "Done."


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
        listed = [(tool.name, tool.description or "", list(tool.input_schema["properties"])) for tool in listing.tools]
        kinds = [(type(result), result.is_error, type(result.content[0])) for result in results]
        return type(listing), listed, kinds, len(results[-1].content) > 1

    async def real_shapes():
        server = MCPServer("courier", log_level=None)
        for tool in tools:
            server.add_tool(tool)
        async with Client(server) as session:
            return await shapes(session)

    assert asyncio.run(shapes(CourierSession(Toolkit(tools)))) == asyncio.run(real_shapes())
