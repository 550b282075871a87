"""JSON that is close enough to a request to get past the first checks."""

import json

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

quick = settings(
    max_examples=250, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)

KEYS = (
    "role content tool_calls tool_call_id id type function name arguments "
    "text properties items enum required anyOf $ref"
).split()
WORDS = ["user", "assistant", "tool", "function", "text", "a", "b", "{}", "object", "array", "string", "\ud800", ""]
junk = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from(WORDS) | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=4),
    max_leaves=6,
)


def mostly(strategy):
    return st.integers(0, 9).flatmap(lambda roll: junk if roll == 9 else strategy)


def record(**fields):
    return mostly(st.fixed_dictionaries({key: mostly(value) for key, value in fields.items()}))


ids, names = st.sampled_from(["a", "b", ""]), st.sampled_from(["get_weather", "add", "_"])
phrases = "weather|add|in|Tokyo|and|,|3|-|(|\"|'|to|from|it|the result|°|saying|:|?|where am I|São|de|on|1e999".split(
    "|"
)
questions = st.lists(st.sampled_from(phrases) | st.text(max_size=4), max_size=9).map(" ".join)
calls = record(
    id=ids, type=st.just("function"), function=record(name=names, arguments=st.sampled_from(["{}", "[", "[1]"]))
)
messages = st.one_of(
    record(role=st.just("user"), content=questions),
    record(role=st.just("assistant"), content=st.none(), tool_calls=st.lists(calls, max_size=2)),
    record(
        role=st.just("tool"), tool_call_id=ids, content=st.sampled_from(["1", "{'a': {1, 2}}", "[]", '{"error": 1}'])
    ),
)
histories = st.lists(messages, max_size=6)
schemas = record(type=st.sampled_from(["string", "number", "boolean"])) | record(enum=st.lists(junk, max_size=2))
parameter_names = st.sampled_from(["city", "text", "a", "date", "expression", "ticker", "id", ""])
parameters = record(
    type=st.just("object"),
    properties=st.dictionaries(parameter_names, schemas),
    required=st.lists(parameter_names, unique=True),
)
tools = st.lists(
    record(type=st.just("function"), function=record(name=names, parameters=parameters)), min_size=1, max_size=2
)
options = st.dictionaries(
    st.sampled_from(["stream", "tool_choice", "stream_options", "instructions", "parallel_tool_calls"]),
    junk | st.just("required"),
    max_size=1,
)
one_question = st.lists(st.fixed_dictionaries({"role": st.just("user"), "content": questions}), min_size=1, max_size=2)

PARTS = [
    {"type": "text", "text": "Hi"},
    {"type": "input_text", "text": "Hi"},
    {"type": "image_url", "image_url": {"url": "x"}},
    {"type": "input_image", "image_url": "x"},
    {"type": "file", "file": {"file_id": "x"}},
    {"type": "refusal", "refusal": "No"},
    {"type": "thinking", "thinking": "Hm"},
]
_FUNCTION = {"name": "add", "arguments": "{}"}
HEALTHY_MESSAGES = [
    {"role": "system", "content": "Be brief."},
    {"role": "user", "content": [PARTS[0], PARTS[2]], "name": "ada"},
    {"role": "assistant", "content": None, "tool_calls": [{"id": "a", "type": "function", "function": _FUNCTION}]},
    {"role": "tool", "tool_call_id": "a", "content": "3"},
    {"role": "assistant", "content": "It is 3."},
]
HEALTHY_ITEMS = [
    {"role": "user", "content": [PARTS[1], PARTS[3]]},
    {"type": "reasoning", "id": "rs_1", "summary": []},
    {"type": "function_call", "call_id": "a", **_FUNCTION},
    {"type": "function_call_output", "call_id": "a", "output": "3"},
    {"role": "assistant", "content": "It is 3."},
]


@st.composite
def spoiled(draw, healthy):
    """A healthy history in which one value, at any depth, is dropped, doubled, replaced or added."""
    history = json.loads(json.dumps(healthy))
    holder = history
    key = draw(st.sampled_from(range(len(history))))
    while isinstance(holder[key], dict | list) and holder[key] and draw(st.integers(0, 3)):
        holder = holder[key]
        key = draw(st.sampled_from(list(holder) if isinstance(holder, dict) else range(len(holder))))
    value = draw(st.lists(st.sampled_from(PARTS), max_size=2) | st.sampled_from(PARTS) | junk)
    change = draw(st.sampled_from(["drop", "replace", "add"]))
    if change == "drop":
        del holder[key]
    elif change == "replace":
        holder[key] = value
    elif isinstance(holder, list):
        holder.insert(key, holder[key])
    else:
        holder[draw(st.sampled_from([*KEYS, "refusal", "audio", "status"]))] = value
    return history
