PRELUDE = "import inspect, typing\nfrom typing import Literal, get_args, get_origin"

RIGHT = {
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
    if required := list(hints)[: len(hints) - len(function.__defaults__ or ())]:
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
    "schema_for": {
        "the inside alone": ("A whole schema", "def schema_for(function): return {'name': function.__name__}"),
        "a fixed name": ("from `__name__`", "function.__name__", "'wrap_gift'"),
        "Python's names for types": ("It should be", "types[parameter.annotation]", "parameter.annotation.__name__"),
        "no enum": ("'enum'", ', "enum": list(choices)', ""),
        "all required": ("has a default", "if parameter.default is parameter.empty", "if True"),
        "a default that is false": (
            "has a default",
            "is parameter.empty",
            "is parameter.empty or not parameter.default",
        ),
        "tests for None": ("belongs in `required`", "is parameter.empty", "is None"),
        "the return type": (
            "is no parameter",
            "properties, required = {}, []",
            "properties, required = {name: {} for name in function.__annotations__}, []",
        ),
        "None for no default": ("has a default", "is parameter.empty", "in (parameter.empty, None)"),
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
            "Each parameter needs one entry",
            "inspect.signature(function).parameters.items()",
            "list(inspect.signature(function).parameters.items())[: len(function.__annotations__) - 1]",
        ),
        "local variables too": (
            "a_local_variable",
            "properties, required = {}, []",
            "properties, required = dict.fromkeys(function.__code__.co_varnames), []",
        ),
        "a set": ("is a list of names", '"required": required', '"required": set(required)'),
    },
}

EQUIVALENT = {
    "schema_for": {
        "A tuple becomes the same JSON as a list.": ["list(choices) -> choices"],
        "The two statements do not depend on each other.": [
            "move down: if get_origin(parameter.annotation) is Li...",
            "move down: types = {str: 'string', int: 'integer', f...",
        ],
    },
}
