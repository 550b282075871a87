import asyncio
import datetime
import json

import openai
import pytest
from pydantic import BaseModel
from support import asks, result, says, user

from course_lib import connect, scripted, scripted_async, watch
from course_lib._internal.history.messages import calls_of
from course_lib.agent import run_agent
from course_lib.toolbox import FUNCTIONS, TOOLS, schema

CALLS = [("get_weather", {"city": "Oslo"}), ("get_weather", {"city": "São Paulo"})]
SCRIPT = [CALLS, [("get_location", {})], " Oslo is\n\ncolder. "]


def calls_in(functions):
    return [(function.name, json.loads(function.arguments)) for function in functions]


def test_a_loop_gets_each_reply_in_turn_and_can_run_again():
    client, model = scripted(SCRIPT)
    for _ in range(2):
        messages = [user()]
        with watch(client) as run:
            assert run_agent(client, model, messages, TOOLS, FUNCTIONS) == SCRIPT[-1]
        assert calls_in(calls_of(messages[1])) == CALLS
        assert len({message["tool_call_id"] for message in messages if message["role"] == "tool"}) == 3
    assert "not a model" in run.backend and not run.has_real_tokens


def test_the_history_alone_says_which_reply_is_due():
    client, model = scripted(["one", "two", "three"])

    def reply_to(*messages):
        return client.chat.completions.create(model=model, messages=messages).choices[0].message.content

    assert reply_to(user(), says(), user(), asks("a"), result("a")) == "three"
    assert [reply_to(user()), reply_to(user(), user("Well?"))] == ["one", "one"]


def test_in_order_each_request_gets_the_next_reply_whatever_its_history():
    client, model = scripted([[("ask_helper", {})], "The helper's answer.", "Done."], in_order=True)
    functions = {"ask_helper": lambda: run_agent(client, model, [user("Help.")], [], {})}
    messages = [user()]
    assert run_agent(client, model, messages, [schema("ask_helper", "")], functions) == "Done."
    assert messages[2]["content"] == "The helper's answer."
    with pytest.raises(openai.BadRequestError, match="request 4, so reply 4 is due, and the script has 3"):
        run_agent(client, model, [user()], [], {})


def test_in_order_with_an_async_client():
    async def twice(client, model):
        replies = [await client.chat.completions.create(model=model, messages=[user()]) for _ in range(2)]
        return [reply.choices[0].message.content for reply in replies]

    assert asyncio.run(twice(*scripted_async(["one", "two"], in_order=True))) == ["one", "two"]


def test_it_says_when_it_has_run_out():
    with pytest.raises(openai.BadRequestError, match="reply 2 is due, and the script has 1") as caught:
        run_agent(*scripted([CALLS]), [user()], TOOLS, FUNCTIONS)
    assert caught.value.code == "script_ran_out"


@pytest.mark.parametrize(
    "fields",
    [
        {"messages": [user(), asks("a")]},
        {"messages": [user()], "stream_options": {}},
        {"messages": [user()], "tools": [TOOLS[0]["function"]]},
        {"input": [user(), {"type": "function_call_output", "call_id": "a", "output": ""}]},
    ],
)
def test_it_refuses_what_the_practice_endpoint_refuses(fields):
    errors = []
    for client, model in (scripted(SCRIPT), connect("practice")):
        with pytest.raises(openai.BadRequestError) as caught:
            (client.responses if "input" in fields else client.chat.completions).create(model=model, **fields)
        errors.append(caught.value.body)
    assert errors[0] == errors[1]


def test_the_sdks_helper_joins_a_stream_of_chat_completions():
    def joined(reply):
        client, model = scripted([reply])
        with client.chat.completions.stream(model=model, messages=[user()]) as stream:
            return stream.get_final_completion().choices[0].message

    assert calls_in(call.function for call in joined(CALLS).tool_calls) == CALLS
    assert joined(SCRIPT[-1]).content == SCRIPT[-1]


def test_the_sdks_helper_joins_a_stream_of_responses():
    def joined(reply):
        client, model = scripted([reply])
        with client.responses.stream(model=model, input="Hello") as stream:
            return "".join(getattr(event, "delta", "") for event in stream), stream.get_final_response()

    pieces, response = joined(CALLS)
    assert (pieces, calls_in(response.output)) == ('{"city": "Oslo"}{"city": "São Paulo"}', CALLS)
    pieces, response = joined(SCRIPT[-1])
    assert pieces == response.output_text == SCRIPT[-1]


@pytest.mark.parametrize("in_pairs", [False, True])
def test_a_loop_over_responses_may_put_each_output_after_its_call(in_pairs):
    client, model = scripted(SCRIPT)
    items, asked = [user()], []
    while not (response := client.responses.create(model=model, input=items)).output_text:
        calls = response.output
        outputs = [{"type": "function_call_output", "call_id": call.call_id, "output": "18"} for call in calls]
        items += [item for pair in zip(calls, outputs, strict=True) for item in pair] if in_pairs else calls + outputs
        asked.append(calls_in(calls))
    assert [*asked, response.output_text] == SCRIPT


def test_an_async_client():
    client, model = scripted_async(["Hello."])
    assert asyncio.run(client.responses.create(model=model, input="Hi")).output_text == "Hello."


def test_arguments_in_a_string_go_out_as_they_are():
    client, model = scripted([[("get_weather", '{"city": "Os')]])
    [call] = client.chat.completions.create(model=model, messages=[user()]).choices[0].message.tool_calls
    assert call.function.arguments == '{"city": "Os'


def test_a_text_can_be_a_structured_answer():
    class Verdict(BaseModel):
        colder: str

    client, model = scripted(['{"colder": "Oslo"}'])
    response = client.chat.completions.parse(model=model, messages=[user()], response_format=Verdict)
    assert response.choices[0].message.parsed == Verdict(colder="Oslo")


@pytest.mark.parametrize(
    "reply", [CALLS[0], [], None, says(), ["get_location"], [("get_location",)], [(print, {})], [("add", [1, 2])]]
)
def test_a_badly_written_reply_is_named_beside_a_good_one(reply):
    with pytest.raises(TypeError, match=r'Reply 2 of the script is .* such as \[\("get_weather"'):
        scripted(["Hello.", reply])


@pytest.mark.parametrize("value", [datetime.date(2027, 1, 1), float("nan")])
def test_arguments_that_are_not_json_are_named(value):
    with pytest.raises(TypeError, match="Reply 1 of the script has arguments that a model could not write"):
        scripted([[("book", {"day": value})]])


def test_a_script_is_a_list():
    with pytest.raises(TypeError, match="takes a list of replies"):
        scripted("Hello.")
