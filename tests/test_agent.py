import ast
import dataclasses
import json
import sqlite3
import sys
from collections import namedtuple
from contextlib import closing
from datetime import date
from decimal import Decimal
from enum import Enum
from pathlib import Path

import httpx2
import numpy
import openai
import pydantic
import pytest
from support import answering, asks, completion, says, user

from course_lib import agent, diagnose
from course_lib.toolbox import FUNCTIONS, TOOLS, schema


def history_after(reply, functions=FUNCTIONS, tools=TOOLS):
    replies, messages = iter([reply, says()]), [user()]
    client = answering(lambda *_: (200, {"choices": [{"message": next(replies)}]}))
    agent.run_agent(client, "m", messages, tools, functions)
    assert json.loads(json.dumps(messages)) == messages
    return messages


def test_it_needs_only_openai():
    nodes = list(ast.walk(ast.parse(Path(agent.__file__).read_text(encoding="utf-8"))))
    modules = [node.module or "." for node in nodes if isinstance(node, ast.ImportFrom) and not node.level]
    modules += [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    assert {module.split(".")[0] for module in modules} - sys.stdlib_module_names == {"openai"}
    assert not any(isinstance(node, ast.ImportFrom) and node.level for node in nodes)


@pytest.mark.parametrize(
    ("reply", "observation"),
    [
        (asks("a", arguments='{"city": "To'), "must be a JSON object"),
        (asks("a", arguments="[1]"), "must be a JSON object"),
        (asks("a", arguments=""), "city is required"),
        (asks("a", arguments={"city": "Tokyo"}), "18"),
        (asks("a", name="multi_tool_use.parallel"), "The tools are: get_weather, get_location"),
        (asks("", "", name="get_location", arguments=""), "Kyoto"),
    ],
)
def test_a_bad_call_leaves_a_history_that_any_server_takes(reply, observation):
    messages = history_after(reply)
    assert observation in messages[2]["content"]
    assert diagnose(messages) == []


def test_extra_fields_go_back_untouched():
    reply = asks("a") | {"reasoning_content": "hm"}
    reply["tool_calls"][0]["extra_content"] = {"google": {"thought_signature": "abc"}}
    assert history_after(reply)[1] == reply


@pytest.mark.parametrize("nothing", ["", " ", None, "null", "{}", "[]", '""', {}])
def test_each_way_of_spelling_no_arguments(nothing):
    reply = asks("a", name="get_location")
    reply["tool_calls"][0]["function"]["arguments"] = nothing
    messages = history_after(reply)
    assert "Kyoto" in messages[2]["content"]
    assert messages[1]["tool_calls"][0]["function"]["arguments"] == "{}"


def test_a_call_goes_back_with_the_type_that_the_server_left_out():
    reply = asks("Tokyo")
    del reply["tool_calls"][0]["type"]
    assert history_after(reply)[1] == asks("Tokyo")


REASONS = ["length", "model_length", "error", "content_filter", "MAX_TOKENS", "MALFORMED_FUNCTION_CALL", "RECITATION"]


def answer_to(response, **options):
    return agent.run_agent(answering(lambda *_: (200, response)), "m", [user()], TOOLS, FUNCTIONS, **options)


@pytest.mark.parametrize("reason", REASONS)
def test_half_an_answer_is_no_answer(reason):
    with pytest.raises(agent.AgentStopped, match=reason):
        answer_to(completion(says("It is"), reason))


@pytest.mark.parametrize("reason", ["stop", "STOP", "eos", "end_turn", "function_call", "COMPLETE", "", None])
def test_a_whole_answer_however_it_ends(reason):
    assert answer_to(completion(says("Mild."), reason)) == "Mild."


def test_only_the_text_parts_are_the_answer():
    parts = [{"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]}, {"type": "text", "text": "Mild."}]
    assert answer_to(completion(says(parts))) == "Mild."


def test_options_reach_the_request():
    sent = []
    client = answering(lambda _, body: sent.append(body) or (200, completion(says())))
    agent.run_agent(client, "m", [user()], [], {}, reasoning_effort="none", extra_body={"top_k": 1})
    assert sent == [{"model": "m", "messages": [user()], "reasoning_effort": "none", "top_k": 1}]
    with pytest.raises(ValueError, match="stream"):
        answer_to(None, stream=True)


class Size(Enum):
    LARGE = "L"


class Order(pydantic.BaseModel):
    placed: date


@dataclasses.dataclass
class Parcel:
    order: Order
    weight: float


def a_row():
    with closing(sqlite3.connect(":memory:")) as database:
        database.row_factory = sqlite3.Row
        return database.execute("select 7 as id, 'mug' as item").fetchall()


def observation_of(function):
    return history_after(asks("a", name="tool", arguments="{}"), {"tool": function}, [schema("tool", "")])[2]["content"]


@pytest.mark.parametrize(
    ("value", "data"),
    [
        (Parcel(Order(placed=date(2026, 1, 2)), 1.5), {"order": {"placed": "2026-01-02"}, "weight": 1.5}),
        (a_row(), [{"id": 7, "item": "mug"}]),
        ({date(2026, 1, 2): 3, (1, 2): 4}, {"2026-01-02": 3, "(1, 2)": 4}),
        ({"b", "a"}, ["a", "b"]),
        ([namedtuple("Point", "x y")(1, 2)], [{"x": 1, "y": 2}]),
        ({"a": 1}.keys(), ["a"]),
        (numpy.arange(2), [0, 1]),
        ([float("nan")], ["nan"]),
    ],
)
def test_an_ordinary_result_becomes_json(value, data):
    assert json.loads(observation_of(lambda: value)) == data


@pytest.mark.parametrize(
    "value", [None, True, 1e30, {"é": [1, (2, "°")], 3: None}, Decimal("1.10"), [date(2026, 1, 2)], Size.LARGE]
)
def test_a_result_keeps_the_bytes_that_saved_runs_hold(value):
    assert observation_of(lambda: value) == json.dumps(value, ensure_ascii=False, default=str)


async def async_tool():
    return 1


def generator_tool():
    yield 1


async def async_generator_tool():
    yield 1


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("tool", [async_tool, generator_tool, async_generator_tool])
@pytest.mark.parametrize("is_wrapped", [False, True])
def test_a_tool_whose_body_never_began_is_an_error(tool, is_wrapped):
    function = (lambda: tool()) if is_wrapped else tool
    assert observation_of(function).startswith("Error: the tool is `async` or uses `yield`, so it did not run.")


def test_the_programmer_gets_the_traceback_of_a_tool(caplog):
    def misspelt():
        return totl  # noqa: F821

    assert observation_of(misspelt) == "Error: NameError: name 'totl' is not defined"
    assert [record.name for record in caplog.records] == ["course_lib.agent"]
    assert "in misspelt" in caplog.text and "return totl" in caplog.text


def circular():
    receipt = {}
    receipt["self"] = receipt
    return receipt


@pytest.mark.parametrize("function", [object, circular, lambda: [(n for n in [1])], lambda: 10**5000])
def test_a_tool_that_ran_is_never_called_an_error(function):
    observation = observation_of(function)
    assert observation.startswith("The tool ran, so do not repeat the call.")
    assert "Error" not in observation and "0x" not in observation


def missing_file():
    raise LookupError("caf\udce9.txt")


@pytest.mark.parametrize("function", [lambda: "caf\udce9.txt", lambda: {"files": ["caf\udce9.txt"]}, missing_file])
def test_an_undecodable_file_name_can_be_sent(function, caplog):
    caplog.set_level("CRITICAL", "course_lib.agent")  # pytest-xdist cannot pass such a log from worker to main process
    assert b"caf\\udce9.txt" in observation_of(function).encode()


@pytest.mark.parametrize("stop", [KeyboardInterrupt, SystemExit])
def test_an_interrupt_keeps_each_result_and_trying_again_pays_nobody_twice(stop):
    paid, messages = [], [user("Pay Ada, Ben and Chloe.")]

    def pay(city):
        if city == "Ben":
            raise stop
        paid.append(city)
        return "paid"

    reply = asks("Ada", "Ben", "Chloe", name="pay")
    client = answering(lambda _, body: (200, completion(reply if len(body["messages"]) == 1 else says())))
    with pytest.raises(stop):
        agent.run_agent(client, "m", messages, [schema("pay", "", city="string")], {"pay": pay})
    assert [message["content"] for message in messages[2:]] == ["paid", agent.INTERRUPTED, agent.NOT_RUN]
    assert diagnose(messages) == []
    assert agent.run_agent(client, "m", messages, [schema("pay", "", city="string")], {"pay": pay}) == "Done."
    assert paid == ["Ada"]


@pytest.mark.parametrize("content", [None, "", " \n", []])
def test_an_empty_reply_is_no_answer_and_stays_out_of_the_history(content):
    messages = [user()]
    with pytest.raises(agent.AgentStopped, match="empty"):
        agent.run_agent(answering(lambda *_: (200, completion(says(content)))), "m", messages, TOOLS, FUNCTIONS)
    assert messages == [user()]


@pytest.mark.parametrize(
    "choice", [None, {}, {"message": None}, {"message": "Hi"}, {"message": {"tool_calls": [None]}}]
)
def test_a_response_with_no_usable_message_is_named_on_a_plain_client(choice):
    transport = httpx2.MockTransport(lambda _: httpx2.Response(200, json={"choices": [choice]}))
    client = openai.OpenAI(api_key="key", base_url="http://127.0.0.1", http_client=httpx2.Client(transport=transport))
    with pytest.raises(openai.OpenAIError, match="sent no reply"):
        agent.run_agent(client, "m", [user()], TOOLS, FUNCTIONS)


def test_a_call_with_no_function_gets_an_error_for_its_result():
    reply = asks("a")
    reply["tool_calls"][0]["function"] = None
    messages = history_after(reply)
    assert "there is no tool called unnamed" in messages[2]["content"]
    assert diagnose(messages) == []
