PRELUDE = """
import inspect, typing
from typing import Literal, get_args, get_origin
from course_lib.toolbox import schema
DAYS = ["Friday", "Saturday", "Sunday"]
"""

_RESULT = "f\"Booked, as number {reply['booking']}. The total is ${dollars:.2f}.\""
_TOO_FEW = "f\"Nothing is booked. Only {reply['free']} seats are free.\""

RIGHT = {
    "design_tool": {
        "other names, a dict, and a schema written out": (
            """
def design_tool(reserve, days, signed_in):
    def run(*, guests, weekday):
        if weekday not in days:
            raise ValueError("Ask the user to choose " + " or ".join(days))
        answer = reserve(customer_id=signed_in, day=weekday, seats=guests)
        if answer["code"]:
            raise ValueError(f"{guests} is too many: {answer['free']} left.")
        return {"reference": f"#{answer['booking']}", "total_usd": answer["cents"] / 100, "guests": guests}
    properties = {"guests": {"type": "integer", "minimum": 1}, "weekday": {"enum": tuple(days[::-1]), "type": "string"}}
    shape = {"type": "object", "properties": properties, "required": ["weekday", "guests"]}
    inside = {"name": "reserve-seats", "description": "Reserve seats.", "parameters": shape}
    return [{"type": "function", "function": inside}, run]""",
        ),
        "an enum with no type": ('"type": "string", ', ""),
        "in another language": ("Nothing is booked. Only", "Nichts gebucht. Nur", "Booked, as number", "Gebucht:"),
    },
    "schema_for": {
        "from the annotations": (
            """
def schema_for(function):
    hints = typing.get_type_hints(function)
    hints.pop("return", None)
    def describe(hint):
        if typing.get_origin(hint) is Literal:
            return {"enum": hint.__args__, "type": "string"}
        return {"type": {"str": "string", "int": "integer", "float": "number", "bool": "boolean"}[hint.__name__]}
    shape = {"type": "object", "properties": {name: describe(hint) for name, hint in hints.items()}}
    parameters = inspect.signature(function).parameters
    if required := [name for name in hints if parameters[name].default is inspect.Parameter.empty]:
        shape["required"] = required[::-1]
    inside = {"name": function.__name__, "description": inspect.getdoc(function), "parameters": shape}
    return {"type": "function", "function": inside}""",
        ),
        "any annotation with arguments": (
            "get_origin(parameter.annotation) is Literal",
            "get_args(parameter.annotation)",
        ),
        "with a description of each": ('{"type": types[', '{"description": name, "type": types['),
    },
}

WRONG = {
    "design_tool": {
        "the schema alone": ("the schema and then the function", "return tool, book_tasting", "return tool"),
        "the other way round": ("the schema and then the function", "tool, book_tasting", "book_tasting, tool"),
        "the inside of the schema": ("A whole schema", "return tool,", 'return tool["function"],'),
        "a space in the name": ("would refuse", '"book_tasting"', '"book a tasting"'),
        "no properties": (
            "Your parameters are",
            "    return tool",
            '    del tool["function"]["parameters"]["properties"]\n    return tool',
        ),
        "a description that is no text": ("would refuse", '"Book seats at a tea tasting for the user."', "days"),
        "no description": ("no description", '"Book seats at a tea tasting for the user."', '" "'),
        "asks who is booking": ("who is signed in", 'seats="integer"', 'seats="integer", customer_id="integer"'),
        "seats as text": ("a whole number", 'seats="integer"', 'seats="string"'),
        "any day": ("`enum`", ', "enum": days', ""),
        "the notebook's days": ("`enum`", '"enum": days', '"enum": DAYS'),
        "optional seats": (
            "name both",
            "    return tool",
            '    tool["function"]["parameters"]["required"].pop()\n    return tool',
        ),
        "books at once": ("once", "    return tool", "    reserve(signed_in, days[0], 1)\n    return tool"),
        "other names than the schema's": ("the schema's names", 'seats="integer"', 'guests="integer"'),
        "a fixed customer": ("is signed in", "reserve(signed_in,", "reserve(2,"),
        "books twice": ("once", 'reply["cents"]', 'reserve(signed_in, day, seats)["cents"]'),
        "the raw reply": ("only in dollars", _RESULT, "reply"),
        "dollars beside the cents": ("only in dollars", _RESULT, 'reply | {"usd": dollars}'),
        "whole dollars": ("only in dollars", "/ 100", "// 100"),
        "no number": ("the booking's number", _RESULT, "dollars"),
        "the staff's note": ("staff's note", _RESULT, '[reply["booking"], dollars, reply["staff_note"]]'),
        "returns its errors": ("Raise a `ValueError`", "raise ValueError", "return str"),
        "forgets a code": ("Raise a `ValueError`", "== 617", "== 618"),
        "the raw error": ("cannot know what 617 means", _TOO_FEW, "reply"),
        "no way forward": ("number of free seats", _TOO_FEW, 'f"There are not {seats} seats."'),
        "the notebook's seats": ("number of free seats", "{reply['free']}", "6"),
        "decides for itself": (
            "once",
            "        reply = reserve",
            "        if seats > 6:\n            raise ValueError('Only 6 are free.')\n        reply = reserve",
        ),
        "the notebook's days in the error": ("List `days`", "{days}", "{DAYS}"),
    },
    "schema_for": {
        "the inside alone": ("A whole schema", "def schema_for(function): return {'name': function.__name__}"),
        "a fixed name": ("from `__name__`", "function.__name__", "'wrap_gift'"),
        "Python's names for types": ("It should be", "types[parameter.annotation]", "parameter.annotation.__name__"),
        "no enum": ("'enum'", ', "enum": list(choices)', ""),
        "all required": ("have no default", "if parameter.default is parameter.empty", "if True"),
        "a default that is false": (
            "have no default",
            "is parameter.empty",
            "is parameter.empty or not parameter.default",
        ),
        "tests for None": ("have no default", "is parameter.empty", "is None"),
        "the return type": (
            "and no other",
            "properties = {}",
            "properties = {name: {} for name in function.__annotations__}",
        ),
        "None for no default": ("have no default", "is parameter.empty", "in (parameter.empty, None)"),
        "the type of the default": (
            "'number'",
            "types[parameter.annotation]",
            "types.get(type(parameter.default)) or types[parameter.annotation]",
        ),
        "at least two choices": (
            "KeyError",
            "get_origin(parameter.annotation) is Literal",
            "len(get_args(parameter.annotation)) > 1",
        ),
        "the first line of the docstring": ("from `__doc__`", "function.__doc__", "function.__doc__.splitlines()[0]"),
        "all annotations but the last": (
            "one entry for each",
            "inspect.signature(function).parameters.items()",
            "list(inspect.signature(function).parameters.items())[: len(function.__annotations__) - 1]",
        ),
        "local variables too": (
            "a_local_variable",
            "properties = {}",
            "properties = dict.fromkeys(function.__code__.co_varnames)",
        ),
        "drops keyword-only parameters": (
            "one entry for each",
            "        if get_origin",
            "        if parameter.kind is parameter.KEYWORD_ONLY:\n            continue\n        if get_origin",
        ),
        "keyword-only means optional": (
            "['text', 'address']",
            "is parameter.empty",
            "is parameter.empty and parameter.kind is not parameter.KEYWORD_ONLY",
        ),
        "requires what is no parameter": ("have no default", "required = []", 'required = ["return"]'),
        "a set": ("should be a list", '"required": required', '"required": set(required)'),
    },
}

EQUIVALENT = {
    "design_tool": {
        "A reply has only one code.": ["move down: if reply['code'] == 604"],
        "An enum needs no type.": [
            "'type' -> '' in {'type': 'string', 'enum': days}",
            "{'type': 'string', 'enum': days} -> {'enum': days}",
        ],
    },
    "schema_for": {
        "A tuple becomes the same JSON as a list.": ["list(choices) -> choices"],
        "The two statements do not depend on each other.": [
            "move down: if get_origin(parameter.annotation) is Li...",
            "move down: properties = {}",
            "move down: types = {str: 'string', int: 'integer', f...",
        ],
    },
}
