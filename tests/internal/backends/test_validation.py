"""What the practice endpoint refuses, and what it must go on accepting."""

import pytest
from support import asks, result, says, user

from course_lib._internal.backends.practice import serve
from course_lib.toolbox import TOOLS

FLAT = {"type": "function", **TOOLS[0]["function"]}
CALL = {"type": "function_call", "call_id": "a", "name": "get_weather", "arguments": "{}"}
OUTPUT = {"type": "function_call_output", "call_id": "a", "output": "18"}
REASONING = {"type": "reasoning", "id": "rs_1", "summary": []}
NAMED = {"type": "function", "function": {"name": "get_weather"}}


def chat(**changes):
    return serve("/v1/chat/completions", {"model": "m", "messages": [user()], "tools": TOOLS} | changes)[1].get("error")


def responses(**changes):
    return serve("/v1/responses", {"model": "m", "input": [user()], "tools": [FLAT]} | changes)[1].get("error")


def without(data, key):
    return {name: value for name, value in data.items() if name != key}


def sent_back(change):
    reply = asks("a")
    return [user(), reply | {"tool_calls": [change(reply["tool_calls"][0])]}, result("a")]


def part(kind, text="Hello"):
    return [{"type": kind, "text": text}]


def function(**changes):
    return [{"type": "function", "function": TOOLS[0]["function"] | changes}]


@pytest.mark.parametrize(
    ("changes", "param"),
    [
        ({"messages": sent_back(lambda call: without(call, "type"))}, "messages[1].tool_calls[0].type"),
        ({"messages": sent_back(lambda call: call | {"type": None})}, "messages[1].tool_calls[0].type"),
        ({"messages": sent_back(lambda call: call | {"type": "tool"})}, "messages[1].tool_calls[0].type"),
        ({"messages": [user(part("input_text"))]}, "messages[0].content[0].type"),
        ({"messages": [user([{"type": "image_url", "image_url": "x"}])]}, "messages[0].content[0].image_url"),
        ({"messages": [user(), says(part("output_text")), user("And?")]}, "messages[1].content[0].type"),
        ({"messages": [user(), asks("a"), result("a", part("input_text"))]}, "messages[2].content[0].type"),
        ({"messages": [user() | {"name": 5}]}, "messages[0].name"),
        ({"messages": [user(), {"role": "function", "content": "18"}]}, "messages[1].name"),
        ({"messages": "Hello"}, "messages"),
        ({"messages": None}, "messages"),
        ({"model": None}, "model"),
        ({"stream_options": {"include_usage": True}}, "stream_options"),
        ({"stream_options": {"include_usage": True}, "stream": False}, "stream_options"),
        ({"stream_options": {"include_usage": "yes"}, "stream": True}, "stream_options.include_usage"),
        ({"stream": "true"}, "stream"),
        ({"parallel_tool_calls": "no"}, "parallel_tool_calls"),
        ({"parallel_tool_calls": True, "tools": None}, "parallel_tool_calls"),
        ({"tool_choice": "get_weather"}, "tool_choice"),
        ({"tool_choice": {"type": "function", "name": "get_weather"}}, "tool_choice.function"),
        ({"tool_choice": without(NAMED, "type")}, "tool_choice.type"),
        ({"tools": TOOLS[0]}, "tools"),
        ({"tools": [TOOLS]}, "tools[0]"),
        ({"tools": [without(TOOLS[0], "type")]}, "tools[0].type"),
        ({"tools": function(description=["Weather"])}, "tools[0].function.description"),
        ({"tools": function(strict="true")}, "tools[0].function.strict"),
        ({"tools": TOOLS * 65}, "tools"),
        ({"reasoning_effort": "off"}, "reasoning_effort"),
        ({"response_format": {"type": "json_object"}}, "response_format"),
    ],
)
def test_chat_completions_refuses(changes, param):
    assert chat(**changes)["param"] == param


@pytest.mark.parametrize(
    "changes",
    [
        {"messages": sent_back(lambda call: call | {"index": 0, "extra_content": {"google": {}}})},
        {"messages": [user(), says() | {"audio": None, "tool_calls": None, "annotations": []}, user(part("text"))]},
        {"messages": [user(), asks("a") | {"content": []}, result("a", part("text"))]},
        {"messages": [user(), says(part("thinking") + part("text")), user("And?")]},
        {"tools": function(parameters={"type": "object"})},
        {"tools": None, "stream_options": None, "stream": None},
        {"tools": function(strict=None, description=None)},
        {"tool_choice": NAMED, "temperature": 0, "stop": ["x"], "reasoning_effort": "none", "think": False},
        {"stream": True, "stream_options": {"include_usage": True}},
    ],
)
def test_chat_completions_accepts(changes):
    assert chat(**changes) is None


@pytest.mark.parametrize(
    ("changes", "param"),
    [
        ({"input": [user(), CALL, without(OUTPUT, "type")]}, "input[2].type"),
        ({"input": [user(), CALL, without(OUTPUT, "call_id")]}, "input[2].call_id"),
        ({"input": [user(), CALL, OUTPUT | {"output": {"temp_c": 18}}]}, "input[2].output"),
        ({"input": [user(), CALL, OUTPUT | {"output": part("text")}]}, "input[2].output[0].type"),
        ({"input": [user(), CALL, OUTPUT | {"type": "function_result"}]}, "input[2].type"),
        ({"input": [user(), CALL, OUTPUT | {"tool_call_id": "a"}]}, "input[2].tool_call_id"),
        ({"input": [user(), CALL | {"arguments": {}}, OUTPUT]}, "input[1].arguments"),
        ({"input": [user(), CALL, result("a")]}, "input[2].role"),
        ({"input": [user(), asks("a") | {"content": ""}]}, "input[1].tool_calls"),
        ({"input": [user(), [CALL]]}, "input[1]"),
        ({"input": [user(part("text"))]}, "input[0].content[0].type"),
        ({"input": [user(), REASONING, user("And?")]}, "input"),
        ({"input": None}, "input"),
        ({"instructions": ["Be brief."]}, "instructions"),
        ({"tools": TOOLS}, "tools[0].name"),
        ({"tools": [FLAT | {"parameters": {"type": "object"}}]}, "tools[0].parameters"),
        ({"tools": [FLAT | {"parameters": FLAT["parameters"] | {"anyOf": []}}]}, "tools[0].parameters"),
        ({"tools": [FLAT | {"input_schema": {}}]}, "tools[0].input_schema"),
        ({"tool_choice": NAMED}, "tool_choice.name"),
        ({"tool_choice": "required", "tools": []}, "tool_choice"),
        ({"stream_options": {"include_obfuscation": False}}, "stream_options"),
    ],
)
def test_responses_refuses(changes, param):
    assert responses(**changes)["param"] == param


@pytest.mark.parametrize(
    "changes",
    [
        {"input": [user(part("input_text")), says(part("output_text")), user("And?")]},
        {"input": [user(), REASONING, CALL | {"id": "fc_1", "status": None, "parsed": None}, user("Hurry."), OUTPUT]},
        {"input": [user(), CALL, OUTPUT | {"output": part("input_text")}]},
        {"tools": [{"type": "function", "name": "ping"}], "tool_choice": {"type": "function", "name": "ping"}},
        {"tools": [], "tool_choice": "auto", "parallel_tool_calls": True, "include": []},
    ],
)
def test_responses_accepts(changes):
    assert responses(**changes) is None


def holding(schema):
    return {"type": "object", "properties": {"p": schema}, "required": ["p"], "additionalProperties": False}


def nested(depth):
    return holding(nested(depth - 1)) if depth else {"type": "string"}


@pytest.mark.parametrize(
    ("schema", "strict", "words"),
    [
        ({"type": "string", "enum": "celsius"}, False, "'p'), enum: 'celsius' is not of type 'array'."),
        ({"type": "number", "minimum": "one"}, False, "'one' is not of type 'number'"),
        ({"type": "string", "required": True}, False, "True is not of type 'array'"),
        ({"type": "string", "description": ["a"]}, False, "is not of type 'string'"),
        ({"type": "array", "items": {"type": "int"}}, False, "'int' is not valid"),
        ("string", False, "'string' is not of type 'object', 'boolean'"),
        ({"oneOf": [{"type": "array"}]}, False, "('properties', 'p', 'oneOf', '0'), array schema missing items"),
        ({"type": "object"}, True, "('properties', 'p'), 'additionalProperties' is required"),
        (holding({"type": "string"}) | {"required": []}, True, "Missing 'p'"),
        ({"oneOf": [{"type": "string"}]}, True, "'oneOf' is not permitted"),
        ({"description": "Anything."}, True, "must have a 'type' key"),
        ({"$ref": "#", "description": "More."}, True, "$ref cannot have keywords {'description'}"),
        ({"type": "string", "format": "uri"}, True, "'uri' is not a valid format"),
        (holding(True) | {"required": ["p", "p"]}, False, "not a list of different names"),
        (nested(200), False, "nested too deeply"),
    ],
)
def test_a_faulty_schema_is_refused_by_both_apis(schema, strict, words):
    changes = {"parameters": holding(schema), "strict": strict}
    for error in (chat(tools=function(**changes)), responses(tools=[FLAT | changes])):
        assert words in error["message"]
        assert error["code"] == "invalid_function_parameters"


@pytest.mark.parametrize(
    "schema", [{"type": "string", "pattern": r"^\p{L}+$"}, {"type": ["string", "null"]}, {"$ref": "#"}, nested(8)]
)
def test_a_sound_schema_is_accepted(schema):
    assert chat(tools=function(parameters=holding(schema), strict=True)) is None
