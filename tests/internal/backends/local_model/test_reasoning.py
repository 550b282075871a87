"""The larger model's prompt and its reasoning, through the SDK. The test supplies the template and the text."""

import json
import re

import httpx2
import openai
import pytest
from support import asks, result, user

from course_lib._internal.backends.local.answering import Answer
from course_lib._internal.backends.local.model import SMOLLM3
from course_lib._internal.backends.local.text import Template
from course_lib._internal.transport.backend import response_from
from course_lib.toolbox import TOOLS

# It has the habits of SmolLM3's own: training tags, a date, a switch in the system prompt, and only `content`.
TEMPLATE = """[{{ strftime_now("%Y") }} {{ enable_thinking }}] {{ messages[0].content.replace("/think", "") }}
{% for message in messages if message.role != "system" %}
{% generation %}{{ message.role }}: {{ message.content.lstrip() }}{% endgeneration %};
{% endfor %}"""
THOUGHT = 'I could write <tool_call>{"name": "pay"}</tool_call> here.'
OSLO = '<tool_call>\n{"name": "get_weather", "arguments": {"city": "Oslo"}}\n</tool_call>'
FLAT_TOOLS = [{"type": "function"} | tool["function"] for tool in TOOLS]
CHAT = {"model": SMOLLM3.id, "messages": [user()], "tools": TOOLS}
RESPONSES = {"model": SMOLLM3.id, "input": [user()], "tools": FLAT_TOOLS, "reasoning": {"effort": "low"}}


def client_that_says(said, asked=None):
    def generate(prompt, options, shape):
        if asked is not None:
            asked.append({"prompt": prompt, "shape": shape} | options)
        pieces = re.findall(r"\S+\s*", f"{THOUGHT}\n" if prompt.endswith("<think>\n") else said)
        count = min(len(pieces), options["num_predict"])
        yield from ({"response": piece} for piece in pieces[:count])
        reason = "length" if count < len(pieces) else "stop"
        yield {
            "response": "",
            "done": True,
            "done_reason": reason,
            "prompt_eval_count": len(prompt),
            "eval_count": count,
        }

    def serve(request):
        body = json.loads(request.content)
        answer = Answer(request.url.path, body, Template(SMOLLM3, TEMPLATE), generate)
        return response_from(200, {"sse": "".join(answer.events())} if body.get("stream") else answer.whole())

    http = httpx2.Client(transport=httpx2.MockTransport(serve))
    return openai.OpenAI(base_url="http://127.0.0.1/v1", api_key="none", http_client=http)


@pytest.mark.parametrize("options", [{}, {"reasoning_effort": "none"}])
def test_reasoning_is_off_unless_it_is_asked_for(options):
    response = client_that_says("Mild.").chat.completions.create(**CHAT, **options)
    assert "reasoning_content" not in response.choices[0].message.to_dict()
    assert response.plain_text["prompt"].startswith("[unknown False]")


@pytest.mark.parametrize(("said", "content", "names"), [("Mild now.", "Mild now.", []), (OSLO, None, ["get_weather"])])
def test_a_chat_has_it_in_its_own_field_whole_and_streamed(said, content, names):
    completions = client_that_says(said).chat.completions
    whole = completions.create(**CHAT, reasoning_effort="low")
    tools = [tool | {"function": tool["function"] | {"strict": False}} for tool in TOOLS]
    with completions.stream(**CHAT | {"tools": tools}, reasoning_effort="low") as stream:
        streamed = stream.get_final_completion()
    for response in (whole, streamed):
        message = response.choices[0].message
        assert (message.role, message.reasoning_content, message.content) == ("assistant", THOUGHT, content)
        assert [call.function.name for call in message.tool_calls or []] == names
    assert whole.plain_text["written"] == f"<think>\n{THOUGHT}\n</think>\n{said}"
    assert whole.usage.prompt_tokens == len(whole.plain_text["prompt"] + "<think>\n")
    assert whole.usage.completion_tokens_details.reasoning_tokens == 6
    assert whole.usage.completion_tokens == 6 + len(said.split())


def test_the_responses_api_has_it_as_an_item_whole_and_streamed():
    responses = client_that_says("Mild now.").responses
    with responses.stream(**RESPONSES) as stream:
        deltas = [event.delta for event in stream if event.type == "response.reasoning_text.delta"]
        streamed = stream.get_final_response()
    assert "".join(deltas) == THOUGHT
    for response in (responses.create(**RESPONSES), streamed):
        assert [item.type for item in response.output] == ["reasoning", "message"]
        assert (response.output[0].content[0].text, response.output_text) == (THOUGHT, "Mild now.")
        assert response.usage.output_tokens_details.reasoning_tokens == 6


def test_reasoning_that_is_sent_back_is_read_as_it_was_written_on_both_apis():
    client = client_that_says(OSLO)
    reply = client.chat.completions.create(**CHAT, reasoning_effort="low").choices[0].message
    history = {"messages": [user(), reply, result(reply.tool_calls[0].id, "18")]}
    chat = client.chat.completions.create(**CHAT | history, reasoning_effort="low")
    first = client.responses.create(**RESPONSES)
    output = {"type": "function_call_output", "call_id": first.output[1].call_id, "output": "18"}
    second = client.responses.create(**RESPONSES | {"input": [user(), *first.output, output]})
    assert chat.plain_text["prompt"] == second.plain_text["prompt"]
    ending = f"assistant: {first.plain_text['written']};\ntool: <tool_response>\n18\n</tool_response>;\n"
    assert chat.plain_text["prompt"].endswith(ending)
    assert THOUGHT not in client.chat.completions.create(**CHAT | history).plain_text["prompt"]


@pytest.mark.parametrize(
    ("limit", "reasoning", "content"), [(2, "I could", ""), (6, THOUGHT, ""), (7, THOUGHT, "Mild")]
)
def test_reasoning_counts_towards_the_limit_and_is_no_answer_when_cut_off(limit, reasoning, content):
    response = client_that_says("Mild now.").chat.completions.create(**CHAT, reasoning_effort="low", max_tokens=limit)
    choice = response.choices[0]
    assert (choice.message.reasoning_content, choice.message.content) == (reasoning, content)
    assert (choice.finish_reason, response.usage.completion_tokens) == ("length", limit)


def test_a_forced_call_a_shape_and_a_stop_word_bind_only_what_follows_the_reasoning():
    asked = []
    completions = client_that_says("{}", asked).chat.completions
    completions.create(**CHAT, reasoning_effort="low", tool_choice="required", stop=".")
    assert [each["stop"] for each in asked] == [["</think>"], ["."]]
    assert asked[1]["prompt"].endswith("</think>\n<tool_call>")
    completions.create(**CHAT, reasoning_effort="low", tool_choice="none", response_format={"type": "json_object"})
    assert [each["shape"] for each in asked[2:]] == [None, "json"]


def test_no_instruction_or_call_is_lost_to_a_template_that_knows_only_text():
    system = {"role": "system", "content": "Read notes/thinking.md."}
    messages = [system, user(), asks("Oslo"), result("Oslo"), {"role": "developer", "content": "Be brief."}]
    response = client_that_says("Mild.").chat.completions.create(**CHAT | {"messages": messages})
    assert "Read notes/thinking.md.\n\nBe brief." in response.plain_text["prompt"]
    assert OSLO in response.plain_text["prompt"]
