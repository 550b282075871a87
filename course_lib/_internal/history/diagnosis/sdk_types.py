"""Hold a request to the types that the `openai` package declares for it. The package itself checks nothing."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, Required, Union, get_args, get_origin, get_type_hints

from ...json_data import Json
from ...wording import in_words, shorten
from .refusals import Refusal, bad_value, missing, wrong_type

_TAGS = ("type", "role")  # the fields that tell the members of a union apart
# The types require these, as a reply always has them. The API takes an item that was written without.
_WAIVED = {
    "ResponseOutputMessageParam": {"id", "status", "type"},
    "ResponseReasoningItemParam": {"id"},
    "ResponseOutputTextParam": {"annotations"},
    "ResponseInputImageParam": {"detail"},
}
_NAMES = {
    str: "a string",
    bool: "a boolean",
    int: "an integer",
    float: "a decimal",
    list: "an array",
    dict: "an object",
}


@dataclass
class _Shape:
    """What one type hint allows, by the JSON type of the value."""

    free: set[type] = field(default_factory=set)  # any value of these types will do
    words: list[str] = field(default_factory=list)
    items: list[Any] = field(default_factory=list)  # a hint for each kind of array
    records: list[Any] = field(default_factory=list)  # the TypedDicts


def refusal_by_type(value: Any, hint: Any, path: str, is_closed: bool = False) -> Refusal | None:
    try:
        _check(value, _shape_of(hint), path, is_closed)
    except Refusal as refusal:
        return refusal
    return None


def _check_fields(data: Json, record: Any, path: str, is_closed: bool) -> None:
    """Raise a `Refusal` unless `data` fits a TypedDict. Null stands for a field left out, as `model_dump` needs."""
    shapes, required = _fields_of(record)
    for key in required:
        if data.get(key) is None:
            raise missing(path + key)
    for key, value in data.items():
        if value is None:
            continue
        if key in shapes:
            _check(value, shapes[key], path + key, is_closed)
        elif is_closed:
            raise Refusal(f"Unknown parameter: '{path}{shorten(key)}'.", f"{path}{key}", "unknown_parameter")


def _check(value: Any, shape: _Shape, path: str, is_closed: bool) -> None:
    if type(value) in shape.free or (isinstance(value, str) and value in shape.words):
        return
    if isinstance(value, str) and shape.words:
        raise _unsupported(path, value, shape.words)
    if isinstance(value, list) and shape.items:
        inner = _shape_of(*shape.items)
        for number, item in enumerate(value):
            _check(item, inner, f"{path}[{number}]", is_closed)
    elif isinstance(value, dict) and shape.records:
        refusals = []
        for record in _tagged(value, shape.records, path):
            try:
                return _check_fields(value, record, path and f"{path}.", is_closed)
            except Refusal as refusal:
                refusals.append(refusal)
        raise refusals[0]
    else:
        others: dict[type, list[Any]] = {str: shape.words, list: shape.items, dict: shape.records}
        names = [name for kind, name in _NAMES.items() if kind in shape.free or others.get(kind)]
        raise wrong_type(path, " or ".join(names), value)


def _tagged(data: Json, records: list[Any], path: str) -> list[Any]:
    """The members of a union that `data` claims to be."""
    if all(data.get(tag) is None for tag in _TAGS) and any("type" in _fields_of(record)[1] for record in records):
        raise missing(f"{path}.type")
    for tag in _TAGS:
        if (value := data.get(tag)) is None:
            records = [record for record in records if tag not in _fields_of(record)[1]] or records
        elif words := _by_tag(tag, *records):
            if not isinstance(value, str) or value not in words:
                raise _unsupported(f"{path}.{tag}", value, list(words))
            records = words[value]
    return records


def _unsupported(path: str, value: Any, words: list[str]) -> Refusal:
    return bad_value(path, shorten(value), in_words([f"'{word}'" for word in words]))


@cache
def _by_tag(tag: str, *records: Any) -> dict[str, list[Any]]:
    found: dict[str, list[Any]] = {}
    for record in records:
        for word in _fields_of(record)[0].get(tag, _Shape()).words:
            found.setdefault(word, []).append(record)
    return found


@cache
def _fields_of(record: Any) -> tuple[dict[str, _Shape], list[str]]:
    hints = get_type_hints(record, include_extras=True)
    shapes = {key: _shape_of(hint) for key, hint in hints.items()}
    waived = _WAIVED.get(record.__name__, set()) | {key for key in shapes if NoneType in shapes[key].free}
    return shapes, [key for key, hint in hints.items() if get_origin(hint) is Required and key not in waived]


@cache
def _shape_of(*hints: Any) -> _Shape:
    shape = _Shape()
    pending = list(hints)
    while pending:
        hint = pending.pop(0)
        origin, arguments = get_origin(hint), get_args(hint)
        if origin is Literal:
            shape.words += [word for word in arguments if isinstance(word, str)]
            shape.free |= {type(word) for word in arguments if not isinstance(word, str)}
        elif origin in (Required, Union, UnionType):
            pending[:0] = arguments
        elif origin in (dict, Mapping):
            shape.free.add(dict)
        elif hasattr(origin, "__iter__"):
            shape.items.append(arguments[0])
        elif hasattr(hint, "__required_keys__"):
            shape.records.append(hint)
        elif hint in (str, bool, int, float, NoneType):
            shape.free |= {int, float} if hint is float else {hint}
        else:  # a hint that says nothing about JSON, or a form that a later SDK brings
            shape.free |= {*_NAMES, NoneType}
    return shape
