"""Find what is wrong with a tool's `parameters`: by JSON Schema itself, and then by OpenAI's further rules."""

from collections.abc import Iterator
from typing import Any

from ....agent import fits
from ...json_data import Json, listed
from ...wording import shorten

_TYPES = ("string", "number", "integer", "boolean", "object", "array", "null")
_FORMATS = ("date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid")
_COMBINERS = ("oneOf", "anyOf", "allOf", "enum", "not")
_DEEPEST = 100
_KEYWORDS_BY_TYPE = {
    "string": "description title format pattern $ref",
    "number": "minimum maximum exclusiveMinimum exclusiveMaximum multipleOf",
    "integer": "minLength maxLength minItems maxItems",
    "boolean": "uniqueItems",
    "array": "enum required examples anyOf oneOf allOf prefixItems",
    "object": "properties $defs definitions",
}
_TYPE_OF_KEYWORD = {key: name for name, keys in _KEYWORDS_BY_TYPE.items() for key in keys.split()}


def schema_fault(schema: Json, is_strict: bool, needs_properties: bool) -> str:
    """The API's words for the first fault, or "" if there is none."""
    if (kind := shorten(str(schema.get("type")))) != "object":
        return f"schema must be a JSON Schema of 'type: \"object\"', got 'type: \"{kind}\"'."
    if any(key in schema for key in _COMBINERS):
        return f"schema must have type 'object' and not have {'/'.join(map(repr, _COMBINERS))} at the top level."
    if needs_properties and "properties" not in schema:
        return "In context=(), object schema missing properties."
    return next(_faults(schema, (), is_strict), "")


def _faults(schema: Any, context: tuple[str, ...], is_strict: bool) -> Iterator[str]:
    if isinstance(schema, bool):
        return
    if len(context) > _DEEPEST:
        yield "schema is nested too deeply."
    elif not isinstance(schema, dict):
        yield f"In context={context}, {shorten(repr(schema))} is not of type 'object', 'boolean'."
    elif fault := _invalid_value(schema) or _own_rule(schema, is_strict):
        yield f"In context={context}, {fault}"
    else:
        for key, value in schema.items():
            if key in ("items", "additionalProperties", "not"):
                yield from _faults(value, (*context, key), is_strict)
            elif key in ("properties", "$defs", "definitions", "anyOf", "oneOf", "allOf", "prefixItems"):
                for name, part in value.items() if isinstance(value, dict) else enumerate(value):
                    yield from _faults(part, (*context, key, str(name)), is_strict)


def _invalid_value(schema: Json) -> str:
    for key, value in schema.items():
        if (wanted := _TYPE_OF_KEYWORD.get(key)) and not fits(value, {"type": wanted}):
            problem = f"of type '{wanted}'"
        elif key == "type" and not all(kind in _TYPES for kind in listed(value) or [value]):
            problem = "valid under any of the given schemas"
        elif key == "required" and len({name for name in value if isinstance(name, str)}) < len(value):
            problem = "a list of different names"
        else:
            continue
        return f"{key}: {shorten(repr(value))} is not {problem}."
    return ""


def _own_rule(schema: Json, is_strict: bool) -> str:
    types = listed(schema.get("type")) or [schema.get("type")]
    if "array" in types and "items" not in schema:
        return "array schema missing items."
    if not is_strict:
        return ""
    if banned := [key for key in ("oneOf", "allOf", "not") if key in schema]:
        return f"'{banned[0]}' is not permitted."
    if "$ref" in schema and len(schema) > 1:
        return f"$ref cannot have keywords {{{', '.join(repr(key) for key in schema if key != '$ref')}}}."
    if not {"type", "anyOf", "$ref"} & schema.keys():
        return "schema must have a 'type' key."
    if schema.get("format", "date") not in _FORMATS:
        return f"'{shorten(schema['format'])}' is not a valid format."
    if "object" in types and schema.get("additionalProperties") is not False:
        return "'additionalProperties' is required to be supplied and to be false."
    if optional := [name for name in schema.get("properties", {}) if name not in schema.get("required", [])]:
        words = "'required' is required to be supplied and to be an array including every key in properties."
        return f"{words} Missing '{optional[0]}'."
    return ""
