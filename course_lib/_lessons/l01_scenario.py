"""Exercises of 01_scenario."""

import json
import re
from functools import partial
from typing import Any

from ..examples import written_reply
from .kit import Exercise, Json, Wrong, attempt, dig, listed, plain, refusal_for, shorten
from .travel import ask, with_ids

_TYPES = {"city": "string", "nights": "integer"}


def _is_accepted(tool: Any) -> None:
    if not isinstance(tool, dict):
        comma = " Is there a comma after its last `}`?" if isinstance(tool, tuple) else ""
        raise Wrong(f"A tool's schema is one dict, and this is a `{type(tool).__name__}`.{comma}")
    if not isinstance(tool.get("function"), dict):
        raise Wrong(
            'The name, description and parameters go in an inner dict: `{"type": "function", "function": {...}}`.'
        )
    if slip := _slip_in(tool):
        raise Wrong(slip)
    try:
        sent = json.loads(json.dumps(tool))
    except (TypeError, ValueError) as error:
        raise Wrong(f"A schema is sent as JSON, so it holds only dicts, lists, text and numbers. {error}.") from None
    request = {"model": "practice", "messages": [{"role": "user", "content": "Hello"}], "tools": [sent]}
    if refusal := refusal_for("/chat/completions", request):
        raise Wrong(f"The API would refuse this tool. {refusal.message}")


def _slip_in(tool: Json) -> str:
    """The API's own words for these say little to a beginner."""
    parameters = tool["function"].get("parameters")
    properties = dig(parameters, "properties")
    if tool.get("type") != "function":
        return 'The outer dict says what kind of tool this is: `"type": "function"`.'
    if "parameters" in tool or "properties" in tool["function"]:
        return "`properties` belongs inside `parameters`, and `parameters` inside `function`. Check each `}`."
    if isinstance(properties, list):
        return '`properties` is a dict, with a type for each name: `{"city": {"type": "string"}, ...}`.'
    if isinstance(dig(parameters, "required"), str | set):
        return '`required` is a list of names, in square brackets: `["city", "nights"]`.'
    if "(" in str(tool["function"].get("name")):
        return 'The `name` must be `"find_hotel"` alone. What goes in the brackets is described under `parameters`.'
    if parameters is not None and dig(parameters, "type") != "object":
        return '`parameters` describes one object that holds the arguments: `{"type": "object", "properties": {...}}`.'
    for name, schema in properties.items() if isinstance(properties, dict) else ():
        if name == "required" or dig(schema, "required") is not None:
            return "`required` is inside `properties`. It is a list of names, and it goes beside `properties`."
        if not isinstance(schema, dict):
            return f'Each parameter gets a dict of its own: `"{name}": {{"type": "{_TYPES.get(name, "string")}"}}`.'
        if isinstance(schema.get("type"), type) or schema.get("type") in ("str", "int", "text"):
            return (
                f"The API would refuse this tool, for the type of `{name}`. "
                'Types are JSON\'s own and not Python\'s, in quotes: `"string"`, `"integer"`.'
            )
    return ""


def _is_named(tool: Any) -> None:
    if dig(tool, "function", "name") != "find_hotel":
        raise Wrong('The `name` must be `"find_hotel"`, since your code will look the function up by it.')
    description = dig(tool, "function", "description")
    if not isinstance(description, str) or not re.search(r"\w", description.replace("TODO", "")):
        raise Wrong("Add a `description` that says what `find_hotel` does. The model never sees the function itself.")
    if "Get the current weather in a city" in description:
        raise Wrong("The `description` is still the weather tool's. The model picks a tool by it, so write your own.")


def _has_parameters(tool: Any) -> None:
    properties = dig(tool, "function", "parameters", "properties")
    if not isinstance(properties, dict) or set(properties) != set(_TYPES):
        raise Wrong("`properties` needs exactly two keys, `city` and `nights`: the names of the function's parameters.")
    for name, wanted in _TYPES.items():
        if dig(properties, name, "type") not in (wanted, [wanted]):
            raise Wrong(
                f'`{name}` should have the type `"{wanted}"`, and it has `{shorten(dig(properties, name, "type"))}`.'
            )
        if {"enum", "const"} & set(properties[name]):
            raise Wrong(f"Your schema allows only some values for `{name}`. The function takes any city and any stay.")


def _requires_both(tool: Any) -> None:
    required = listed(plain(dig(tool, "function", "parameters", "required")))
    if sorted(map(str, required)) != ["city", "nights"]:
        raise Wrong(
            "The function cannot run without either argument, so list both under `required`, beside `properties`."
        )


HOTEL_TOOL = Exercise(
    name="hotel_tool",
    parameters=None,
    starter="hotel_tool = ...  # TODO: a dict that describes find_hotel",
    hints=(
        "Start from `weather_tool` and change it one field at a time: the name, the description, the parameters.",
        (
            '`properties` gets one entry for each parameter. A whole number is `{"type": "integer"}`. '
            "Both names go in `required`."
        ),
    ),
    solution="""\
hotel_tool = {
    "type": "function",
    "function": {
        "name": "find_hotel",
        "description": "Find a hotel in a city for a number of nights.",
        "parameters": {
            "type": "object",
            "properties": {"city": {"type": "string"}, "nights": {"type": "integer"}},
            "required": ["city", "nights"],
        },
    },
}""",
    skeleton="""\
hotel_tool = {
    "type": "function",
    "function": {
        "name": ____,  # the function's name, in quotes
        "description": ____,  # one sentence that says what it does
        "parameters": {
            "type": "object",
            "properties": {"city": {"type": "string"}, "nights": ____},  # a whole number
            "required": ____,  # a list of the names that must be given
        },
    },
}""",
    situations={
        "the API accepts it": _is_accepted,
        "name and description": _is_named,
        "two parameters": _has_parameters,
        "both required": _requires_both,
    },
)


def _reads(name: str, expected: Json, read_call: Any) -> None:
    reply = written_reply(*with_ids(ask(name, **expected)))
    history = [plain(reply)]
    value = attempt(read_call, (reply.tool_calls or [])[0]).result(history)
    if not isinstance(value, tuple | list) or len(value) != 2:
        raise Wrong(
            f"Your function returned `{shorten(repr(value))}`. Return two things: `return name, arguments`.", history
        )
    first, second = value
    if first != name:
        raise Wrong(
            f"The first value should be this call's name, `{name!r}`, and it is `{shorten(repr(first))}`.", history
        )
    if isinstance(second, str) and second.startswith("{"):
        raise Wrong("The arguments are still a string. `json.loads` turns them into a dict.", history)
    if second != expected:
        raise Wrong(
            f"The second value should be the dict `{expected}`, and it is `{shorten(repr(second), 200)}`. "
            "Read it from the parameter `call`, which holds another call each time.",
            history,
        )


_STAY = {"city": "Nara", "nights": 3, "breakfast": True, "wish": "a true inn: small, quiet"}
_GUESTS = [{"name": "Zoë O'Neil", "age": 34}] * 2
_BOOKING = {"name": "Inn 7", "guests": _GUESTS, "room": "007", "children": 0, "smoking": False, "note": None}

READ_CALL = Exercise(
    name="read_call",
    parameters=("call",),
    starter='''\
def read_call(call):
    """Return the name of the tool, and its arguments as a dict."""
    ...  # TODO''',
    hints=(
        "Both things that you need are inside `call.function`.",
        "`call.function.name` is ready to use. `call.function.arguments` is a string, so it has to be parsed.",
    ),
    solution="""\
def read_call(call):
    return call.function.name, json.loads(call.function.arguments)""",
    skeleton="""\
def read_call(call):
    name = ____  # it is inside call.function
    arguments = ____  # this is there too, as a string of JSON that you must parse
    return name, arguments""",
    situations={
        "one argument": partial(_reads, "get_weather", {"city": "Kobe"}),
        "several arguments": partial(_reads, "find_hotel", _STAY),
        "no arguments": partial(_reads, "get_time", {}),
        "arguments of every type": partial(_reads, "book_room", _BOOKING),
    },
)

EXERCISES = [HOTEL_TOOL, READ_CALL]
