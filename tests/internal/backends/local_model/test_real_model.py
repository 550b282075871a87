"""On the real model. These assert on the protocol and on observed values, never on its wording."""

import json

import openai
import pytest
from pydantic import BaseModel
from support import user

from course_lib import RECORDED, Run, connect, diagnose, replay, watch
from course_lib._internal.history.wire import reply_of
from course_lib.agent import run_agent
from course_lib.text_protocol import plain_text
from course_lib.toolbox import TOOLS


@pytest.fixture
def ask(local_model):
    client, model = connect("local")
    return lambda text, **options: client.chat.completions.create(model=model, messages=[user(text)], **options)


def test_the_finished_loop_reports_the_observed_value_and_can_be_replayed(local_model, tmp_path):
    functions = {"get_weather": lambda city: {"city": city, "temp_c": 12, "sky": "foggy"}}
    client, model = connect("local")
    messages = [user()]
    with watch(client) as run:
        answer = run_agent(client, model, messages, TOOLS, functions)
    assert json.loads(messages[1]["tool_calls"][0]["function"]["arguments"]) == {"city": "Tokyo"}
    assert "12" in answer
    assert diagnose(messages) == []
    assert "real model" in run.backend
    assert run.tokens_of(run.exchanges[0]) == (run.exchanges[0].response["usage"]["prompt_tokens"], True)
    run.save(tmp_path / "run.json")
    assert run_agent(*replay(tmp_path / "run.json"), [user()], TOOLS, functions) == answer


def test_the_recording_in_the_core_holds_the_prompt_that_the_model_reads_today(ask):
    saved = Run.load(RECORDED / "local_call.json").exchanges[0]
    response = ask(saved.request["messages"][0]["content"], tools=saved.request["tools"])
    assert plain_text(response).prompt == saved.response["plain_text"]["prompt"]
    assert response.usage.prompt_tokens == saved.response["usage"]["prompt_tokens"]


def test_plain_text_of_a_replay_and_of_other_models():
    client, model = replay(RECORDED / "local_call.json")
    response = client.chat.completions.create(model=model, messages=[user()])
    assert response.choices[0].message.tool_calls[0].function.arguments in plain_text(response).written
    with pytest.raises(TypeError, match="the whole response"):
        plain_text(response.choices[0].message)
    with pytest.warns(UserWarning, match="Only the local model"):
        assert plain_text(connect()[0].chat.completions.create(model="practice", messages=[user()])) == ("", "")


def test_a_history_past_the_context_is_refused_and_not_cut(ask):
    with pytest.raises(openai.BadRequestError, match="trim the history") as refused:
        ask("1 2 3 " * 2000, stream=True)
    assert refused.value.code == "context_length_exceeded"


def test_a_reply_that_repeats_one_token_is_a_reply_and_no_error(ask):
    response = ask("Write the word tea 50 times.", max_tokens=100)
    assert response.choices[0].message.content
    assert response.usage.prompt_tokens > 0


def test_a_choice_of_tool_is_obeyed(ask):
    def names(text, **options):
        return [call.function.name for call in ask(text, tools=TOOLS, **options).choices[0].message.tool_calls or []]

    assert names("Hello.", tool_choice="required")
    assert names("Weather in Oslo?", tool_choice={"type": "function", "function": {"name": "get_location"}})[0] == (
        "get_location"
    )
    assert names("What is the weather in Tokyo and Paris?", parallel_tool_calls=False) == ["get_weather"]


def test_a_stream_holds_the_call(local_model):
    client, model = connect("local")
    with watch(client) as run:
        list(client.chat.completions.create(model=model, messages=[user()], tools=TOOLS, stream=True))
    assert "Tokyo" in reply_of(run.exchanges[0].response)["tool_calls"][0]["function"]["arguments"]


def test_an_answer_fits_its_schema(local_model):
    class Trip(BaseModel):
        city: str
        nights: int

    client, model = connect("local")
    response = client.chat.completions.parse(model=model, messages=[user("3 nights in Oslo")], response_format=Trip)
    assert response.choices[0].message.parsed == Trip(city="Oslo", nights=3)
