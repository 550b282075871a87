"""The exercise of 12_designing_tools."""

import inspect
from collections.abc import Callable, Mapping
from functools import partial
from random import Random
from typing import Any, Literal

from .._internal.backends.endpoint import refusal_for
from .._internal.checker.attempt import attempt
from .._internal.checker.exercise import Exercise, Wrong, varied
from .._internal.json_data import Json, dig, parse_json, to_json
from .._internal.wording import shorten

_TYPES = {str: "string", int: "integer", float: "number", bool: "boolean"}
_CHOICES, _ONE_CHOICE = "choices", "one choice"  # each stands for a Literal, whose values are drawn
_REQUIRED = inspect.Parameter.empty
_PURPOSES = {
    "wrap_gift": "Wrap an order as a gift.",
    "rate_product": "Leave a review of a product.",
    "book_tasting": "Book a tea tasting at the shop.",
    "track_parcel": "Find out where a parcel is.",
    "join_club": "Sign the customer up for a monthly box.",
}
_MORE_TEXT = "\n\nUse it only if the customer asks for it."
_NAMES = "size colour amount code label weight level style grade origin".split()
_VALUES = ["small", "large", "red", "Earl Grey", "loose", "bagged", "hot, with milk", "baker's", "plain", "250"]


def _describes(wanted: list[tuple[Any, Any]], random: Random, schema_for: Any, *, is_short: bool = True) -> None:
    """`wanted` has the annotation and the default of each parameter."""
    properties: Json = {}
    parameters = []
    for name, (kind, default) in zip(random.sample(_NAMES, len(wanted)), wanted, strict=True):
        if kind in (_CHOICES, _ONE_CHOICE):
            values = random.sample(_VALUES, random.randint(2, 4) if kind == _CHOICES else 1)
            kind, default = Literal[tuple(values)], default if default is _REQUIRED else values[0]
            properties[name] = {"type": "string", "enum": values}
        else:
            properties[name] = {"type": _TYPES[kind]}
        parameters.append(
            inspect.Parameter(name, inspect.Parameter.POSITIONAL_OR_KEYWORD, default=default, annotation=kind)
        )
    function = _function_with(random.choice(list(_PURPOSES)), parameters)
    if not is_short:
        del function.__annotations__["return"]
        function.__doc__ = f"{function.__doc__}{_MORE_TEXT}"
    schema = attempt(schema_for, function).result()
    try:
        _judge_outside(schema, function)
        _judge_properties(schema["function"]["parameters"].get("properties"), properties)
        _judge_required(schema["function"]["parameters"].get("required", []), parameters)
        request = {"model": "m", "messages": [{"role": "user", "content": "Hello"}], "tools": [schema]}
        if refusal := refusal_for("/chat/completions", parse_json(to_json(request))):
            raise Wrong(f"The API would refuse your schema: {refusal.message}")
    except Wrong as wrong:
        heading = f"{function.__name__}{inspect.signature(function)}"
        raise Wrong(f"The function is `{heading}`. {wrong}") from None


def _function_with(name: str, parameters: list[inspect.Parameter]) -> Callable[..., Any]:
    """A function that reads as one written by hand, to `inspect` and to anybody who looks at its attributes."""

    def unused() -> None:
        raise Wrong("Your code called the function. A schema only describes it: read its signature.")

    function: Any = unused
    names = tuple(parameter.name for parameter in parameters)
    function.__code__ = function.__code__.replace(
        co_varnames=(*names, "a_local_variable"), co_argcount=len(names), co_nlocals=len(names) + 1
    )
    function.__name__ = function.__qualname__ = name
    function.__doc__ = _PURPOSES[name]
    function.__defaults__ = tuple(each.default for each in parameters if each.default is not _REQUIRED) or None
    function.__annotations__ = {each.name: each.annotation for each in parameters} | {"return": str}
    return unused


def _judge_outside(schema: Any, function: Callable[..., Any]) -> None:
    if dig(schema, "type") != "function" or not isinstance(dig(schema, "function"), dict):
        raise Wrong(
            f"You returned `{shorten(repr(schema))}`. "
            'A whole schema is `{"type": "function", "function": {...}}`, with the rest inside.'
        )
    for key, attribute in ("name", "__name__"), ("description", "__doc__"):
        given, due = schema["function"].get(key), getattr(function, attribute)
        if given != due:
            raise Wrong(f"Your `{key}` is `{shorten(repr(given))}`. It should be `{due!r}`, from `{attribute}`.")
    if dig(schema, "function", "parameters", "type") != "object":
        raise Wrong('`parameters` describes one object: `{"type": "object", "properties": ..., "required": ...}`.')


def _judge_properties(given: Any, due: Json) -> None:
    if not isinstance(given, Mapping):
        raise Wrong("`parameters` needs `properties`: a dict from the name of each parameter to its description.")
    if "return" in given:
        raise Wrong("`return` is among the annotations, and is no parameter. `inspect.signature` leaves it out.")
    if set(given) != set(due):
        raise Wrong(f"Your `properties` name `{list(given)}`. Each parameter needs one entry: `{list(due)}`.")
    for name, wanted in due.items():
        kind, values = dig(given[name], "type"), dig(given[name], "enum")
        if kind != wanted["type"] or (list(values) if isinstance(values, tuple) else values) != wanted.get("enum"):
            raise Wrong(f"You describe `{name}` as `{shorten(repr(given[name]), 90)}`. It should be `{wanted}`.")


def _judge_required(given: Any, parameters: list[inspect.Parameter]) -> None:
    if not isinstance(given, list | tuple):
        raise Wrong(f"`required` is a list of names, and yours is `{shorten(repr(given))}`.")
    for parameter in parameters:
        if parameter.default is _REQUIRED and parameter.name not in given:
            raise Wrong(f"`{parameter.name}` has no default, so it belongs in `required`. The model may leave it out.")
        if parameter.default is not _REQUIRED and parameter.name in given:
            raise Wrong(
                f"`{parameter.name}` has a default, and you made it required, so the model would have to invent a "
                "value. Test `parameter.default is parameter.empty`."
            )


_SIGNATURES: dict[str, list[tuple[Any, Any]]] = {
    "one string": [(str, _REQUIRED)],
    "every type": [(kind, _REQUIRED) for kind in _TYPES],
    "no parameters": [],
    "defaults": [(int, _REQUIRED), (int, 1), (str, ""), (bool, False)],
    "a Literal": [(_CHOICES, _REQUIRED), (str, _REQUIRED), (_CHOICES, "the first")],
    "a Literal of one value": [(_ONE_CHOICE, _REQUIRED)],
    "defaults of another type": [(float, 1), (str, None)],
}

SCHEMA_FOR = Exercise(
    name="schema_for",
    parameters=("function",),
    starter='''\
def schema_for(function):
    """Return the whole schema of a function that has types and a docstring."""
    ...  # TODO''',
    hints=(
        (
            "Loop over the parameters, and fill a dict `properties` and a list `required`. "
            'A dict such as `{str: "string", ...}` translates the types.'
        ),
        (
            "A `Literal` is where `get_origin(parameter.annotation) is Literal`, and `get_args` gives its values. "
            "A parameter is required if `parameter.default is parameter.empty`."
        ),
    ),
    solution="""\
def schema_for(function):
    types = {str: "string", int: "integer", float: "number", bool: "boolean"}
    properties, required = {}, []
    for name, parameter in inspect.signature(function).parameters.items():
        if get_origin(parameter.annotation) is Literal:
            choices = get_args(parameter.annotation)
            properties[name] = {"type": "string", "enum": list(choices)}
        else:
            properties[name] = {"type": types[parameter.annotation]}
        if parameter.default is parameter.empty:
            required.append(name)
    return {
        "type": "function",
        "function": {
            "name": function.__name__,
            "description": function.__doc__,
            "parameters": {"type": "object", "properties": properties, "required": required},
        },
    }""",
    skeleton="""\
def schema_for(function):
    types = {str: "string", int: "integer", float: "number", bool: "boolean"}
    properties, required = {}, []
    for name, parameter in inspect.signature(function).parameters.items():
        if get_origin(parameter.annotation) is Literal:
            properties[name] = {"type": "string", "enum": ____}  # a list of the Literal's values
        else:
            properties[name] = {"type": ____}  # look the annotation up in `types`
        if ____:  # the parameter has no default
            required.append(name)
    return {
        "type": "function",
        "function": {
            "name": ____,  # the function's own name
            "description": ____,  # its docstring
            "parameters": {"type": "object", "properties": properties, "required": required},
        },
    }""",
    situations=varied(
        {title: partial(_describes, wanted) for title, wanted in _SIGNATURES.items()}
        | {"a long docstring, and no return type": partial(_describes, _SIGNATURES["defaults"], is_short=False)}
    ),
)

EXERCISES = [SCHEMA_FOR]
