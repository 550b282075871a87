"""The schema is the contract: what runs, what is refused, and that valid arguments always get through."""

import json
from functools import partial

import jsonschema
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import answering, asks, completion, says, user

from course_lib import diagnose, scripted
from course_lib.agent import error_in, run_agent
from course_lib.toolbox import schema


def outcome(parameters, arguments):
    """What the tool was called with, and what the model was told."""
    calls = []
    replies = iter([asks("a", name="tool", arguments=arguments), says()])
    client = answering(lambda *_: (200, completion(next(replies))))
    messages = [user()]
    tools = [{"type": "function", "function": {"name": "tool", "parameters": parameters}}]
    run_agent(client, "m", messages, tools, {"tool": lambda **given: calls.append(given)})
    assert diagnose(messages) == []
    return calls, messages[2]["content"]


def one(rule):
    return {"type": "object", "properties": {"x": rule}}


def test_a_function_that_was_not_offered_never_runs_and_is_never_named():
    paid, messages = [], [user()]
    functions = {"get_order": lambda: "", "refund_order": lambda: paid.append(1), "delete_shop": lambda: ""}
    run_agent(*scripted([[("refund_order", {})], "No."]), messages, [schema("get_order", "")], functions)
    assert paid == []
    assert messages[2]["content"] == "Error: there is no tool called refund_order. The tools are: get_order."


def test_the_model_cannot_replace_a_bound_argument_and_recovers():
    messages = [user()]
    functions = {"list_orders": partial(lambda customer_id: f"orders of {customer_id}", customer_id=2)}
    client, model = scripted([[("list_orders", {"customer_id": 1})], [("list_orders", {})], "Done."])
    run_agent(client, model, messages, [schema("list_orders", "")], functions)
    assert messages[2]["content"] == "Error: list_orders did not run, because customer_id is not one of its parameters."
    assert messages[4]["content"] == "orders of 2"


@pytest.mark.parametrize(
    ("parameters", "arguments", "words"),
    [
        (one({"type": "boolean"}), '{"x": "false"}', 'x must fit {"type": "boolean"}, but was "false"'),
        (one({"anyOf": [{"type": "boolean"}, {"type": "null"}]}), '{"x": "false"}', "x must fit"),
        (one({"type": "integer"}), '{"x": true}', "x must fit"),
        (one({"type": "integer"}), '{"x": 1.5}', "x must fit"),
        (one({"type": "string"}), '{"x": null}', "x must fit"),
        (one({"type": "string", "enum": ["S", "L"]}), '{"x": "XL"}', '"S", "L"'),
        (one({"type": "string", "const": "eur"}), '{"x": "usd"}', '"eur"'),
        (one({"type": "number"}), '{"x": NaN}', "must be a JSON object"),
        (one({}) | {"required": ["x"]}, '{"y": 1}', "x is required; y is not one of its parameters"),
        (one({}) | {"oneOf": [{"required": ["x"]}]}, '{"x": 1, "y": 1}', "y is not one"),
        ({"additionalProperties": {"type": "integer"}}, '{"y": "1"}', "y must fit"),
        (None, '{"y": 1}', "y is not one"),
        ({}, "[" * 100_000, "must be a JSON object"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_call_that_does_not_fit_is_refused(parameters, arguments, words):
    calls, observation = outcome(parameters, arguments)
    assert calls == []
    assert observation.startswith("Error:") and words in observation


@pytest.mark.parametrize(
    ("parameters", "arguments"),
    [
        (one({"type": "integer"}), {"x": 2.0}),
        (one({"type": "number"}), {"x": 10**400}),
        (one({"type": "STRING"}), {"x": "as Gemini spells it"}),
        (one({"type": "string", "nullable": True}), {"x": None}),
        (one({"$ref": "#/$defs/Size"}), {"x": "L"}),
        (one({"type": "array", "items": {"type": "integer"}}), {"x": ["nested values are not checked"]}),
        ({"additionalProperties": {}}, {"y": 1}),
        ({"patternProperties": {"^tag_": {}}, "additionalProperties": False}, {"tag_a": 1}),
        ({"allOf": [one({"type": "integer"})]}, {"x": 1}),
        ({"$ref": "#/$defs/Tree", "$defs": {"Tree": one({})}}, {"x": 1}),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_valid_call_runs(parameters, arguments):
    assert outcome(parameters, json.dumps(arguments))[0] == [arguments]


TYPES = st.sampled_from(["string", "integer", "number", "boolean", "array", "object", "null"])
VALUES = st.sampled_from([None, True, False, 0, 2, 2.0, 2.5, "", "2", [], [1], {}, {"a": 1}])
SIMPLE = st.booleans() | st.fixed_dictionaries(
    {}, optional={"type": TYPES | st.lists(TYPES, min_size=1, unique=True), "enum": st.just(["2", 2, None, [1]])}
)
RULES = SIMPLE | st.fixed_dictionaries({"anyOf": st.lists(SIMPLE, min_size=1, max_size=2)})
NAMES = st.sampled_from("ab")


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.dictionaries(NAMES, RULES), st.lists(NAMES, unique=True), RULES, st.dictionaries(NAMES, VALUES))
def test_the_verdict_is_that_of_a_real_validator(properties, required, others, arguments):
    parameters = {"type": "object", "properties": properties, "required": required, "additionalProperties": others}
    is_valid = jsonschema.Draft202012Validator(parameters).is_valid(arguments)
    assert (error_in("tool", json.dumps(arguments), {"tool": parameters}) is None) == is_valid
