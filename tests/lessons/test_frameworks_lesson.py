"""What lesson 15 says of the framework is true of the version that is installed."""

import asyncio
import inspect

import agents
import pytest
from agents import Agent, MaxTurnsExceeded, ModelBehaviorError, RunConfig, Runner, SQLiteSession, function_tool
from agents.tracing import TracingProcessor
from lesson_files import cells_of, read

from course_lib import diagnose, scripted_async
from course_lib._internal.transport.recording import recording

SOURCES = [cell.source for cell in cells_of(read("15_frameworks"), "code")]
LOOK_UP = [("get_order", {"order_id": 104})]


class Traces(TracingProcessor):
    """Takes the place of the processor that uploads, so that even a trace that is made goes nowhere."""

    def __init__(self):
        self.seen = []

    def note(self, *what):
        self.seen += what

    on_trace_start = on_trace_end = on_span_start = on_span_end = shutdown = force_flush = note


@pytest.fixture
def traces():
    traces = Traces()
    agents.set_trace_processors([traces])
    agents.set_tracing_disabled(False)
    yield traces.seen
    agents.set_tracing_disabled(True)


@pytest.fixture
def lesson(traces):
    names = {}
    exec(SOURCES[0], names)
    exec(next(source for source in SOURCES if "def shop_agent" in source), names)
    return names


def requests_of(lesson, replies, questions=("Where is it?",), error=None, **options):
    client, model = scripted_async(replies)
    agent = lesson["shop_agent"](client, model)
    with recording(client) as run:
        for question in questions:
            if error:
                with pytest.raises(error):
                    asyncio.run(Runner.run(agent, question, **options))
            else:
                asyncio.run(Runner.run(agent, question, **options))
    return [exchange.request for exchange in run.exchanges]


def test_the_set_up_cell_switches_tracing_off(lesson, traces):
    requests_of(lesson, [LOOK_UP, "Shipped."])
    assert traces == []
    agents.set_tracing_disabled(False)
    requests_of(lesson, [LOOK_UP, "Shipped."])
    assert traces


def test_it_sends_the_loops_history_and_nothing_more(lesson):
    _, last = requests_of(lesson, [LOOK_UP, "Shipped."])
    assert [(message["role"], message["content"]) for message in last["messages"]] == [
        ("system", lesson["INSTRUCTIONS"]),
        ("user", "Where is it?"),
        ("assistant", None),
        ("tool", str(lesson["shop"].get_order(104))),
    ]
    assert diagnose(last["messages"]) == []


def test_the_model_is_not_told_why_a_tool_raised(lesson):
    _, last = requests_of(lesson, [[("get_order", {"order_id": 999})], "Sorry."])
    assert last["messages"][-1]["content"] == "An error occurred while running the tool."


def test_an_invented_tool_ends_the_run_unless_the_setting_says_otherwise(lesson):
    replies = [[("track_parcel", {})], "Sorry."]
    assert len(requests_of(lesson, replies, error=ModelBehaviorError)) == 1
    assert len(requests_of(lesson, replies, run_config=RunConfig(tool_not_found_behavior="return_error_to_model"))) == 2


def test_a_model_that_never_stops_gets_ten_requests(lesson):
    assert len(requests_of(lesson, [LOOK_UP] * 12, error=MaxTurnsExceeded)) == 10
    assert len(requests_of(lesson, [LOOK_UP] * 12, error=MaxTurnsExceeded, max_turns=2)) == 2


def test_a_first_question_is_forgotten_without_a_session(lesson):
    session = SQLiteSession("chat")
    for options, length in (({}, 2), ({"session": session}, 4)):
        _, second = requests_of(lesson, ["Hello.", "Goodbye."], ["Hi.", "Bye."], **options)
        assert len(second["messages"]) == length
    session.close()


def test_a_tools_settings_have_the_names_in_the_table():
    settings = inspect.signature(function_tool).parameters
    assert "failure_error_function" in settings
    assert settings["needs_approval"].default is False


def test_a_handoff_is_a_tool_call(lesson):
    client, model = scripted_async([[("transfer_to_tea_shop", {})], "Hello."])
    shop = lesson["shop_agent"](client, model)
    with recording(client) as run:
        asyncio.run(Runner.run(Agent(name="Desk", model=shop.model, handoffs=[shop]), "Where is it?"))
    first, second = (exchange.request for exchange in run.exchanges)
    assert [tool["function"]["name"] for tool in first["tools"] + second["tools"]] == [
        "transfer_to_tea_shop",
        "get_order",
    ]
    assert second["messages"][0]["content"] == lesson["INSTRUCTIONS"]
