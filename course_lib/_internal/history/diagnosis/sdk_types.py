"""Hold a request to the types that the `openai` package declares for it. The package itself checks nothing."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, Required, Union, get_args, get_origin, get_type_hints

from ...json_data import Json
from ...wording import in_words, shorten
from .refusals import JSON_TYPES, Refusal, bad_value, missing, wrong_type

_TAGS = ("type", "role")  # the fields that tell the members of a union apart
# The types require these, as a reply always has them. The API takes an item that was written without.
_WAIVED = {
    "ResponseOutputMessageParam": {"id", "status", "type"},
    "ResponseReasoningItemParam": {"id"},
    "ResponseOutputTextParam": {"annotations"},
    "ResponseInputImageParam": {"detail"},
}


@dataclass
class _Shape:
    """What one type hint allows, by the JSON type of the value."""

    free: set[type] = field(default_factory=set)  # any value of these types will do
    words: list[str] = field(default_factory=list)
    items: list[Any] = field(default_factory=list)  # a hint for each kind of array
    records: list[Any] = field(default_factory=list)  # the TypedDicts


def refusal_by_type(value: Any, hint: Any, path: str, is_closed: bool = False) -> Refusal | None:
    return next(_refusals(value, _shape_of(hint), path, is_closed), None)


def _refusals(value: Any, shape: _Shape, path: str, is_closed: bool) -> Iterator[Refusal]:
    """Only the first is ever taken, so no test has to allow for those before it having failed."""
    if type(value) in shape.free:
        return
    if isinstance(value, str) and shape.words:
        if value not in shape.words:
            yield _unsupported(path, value, shape.words)
    elif isinstance(value, list) and shape.items:
        for number, item in enumerate(value):
            yield from _refusals(item, _shape_of(*shape.items), f"{path}[{number}]", is_closed)
    elif isinstance(value, dict) and shape.records:
        yield from _union_refusals(value, shape.records, path and f"{path}.", is_closed)
    else:
        others: dict[type, Any] = {str: shape.words, list: shape.items, dict: shape.records}
        names = [name for kind, name in JSON_TYPES.items() if kind in shape.free or others.get(kind)]
        yield wrong_type(path, " or ".join(names), value)


def _union_refusals(data: Json, records: list[Any], path: str, is_closed: bool) -> Iterator[Refusal]:
    """`data` has to fit one of the TypedDicts that its tags claim. Null is a field left out, as `model_dump` needs."""
    data = {key: value for key, value in data.items() if value is not None}
    if data.keys().isdisjoint(_TAGS) and any("type" in _fields_of(record)[1] for record in records):
        yield missing(f"{path}type")
    for tag in _TAGS:
        if tag not in data:
            records = [record for record in records if tag not in _fields_of(record)[1]] or records
        elif words := _by_tag(tag, *records):
            if str(data[tag]) not in words:
                yield _unsupported(path + tag, data[tag], words)
            records = words[data[tag]]
    if all(any(_field_refusals(data, record, path, is_closed)) for record in records):
        yield from _field_refusals(data, records[0], path, is_closed)


def _field_refusals(data: Json, record: Any, path: str, is_closed: bool) -> Iterator[Refusal]:
    shapes, required = _fields_of(record)
    yield from (missing(path + key) for key in required if key not in data)
    for key, value in data.items():
        if key in shapes:
            yield from _refusals(value, shapes[key], path + key, is_closed)
        elif is_closed:
            yield Refusal(f"Unknown parameter: '{path}{shorten(key)}'.", f"{path}{key}", "unknown_parameter")


def _unsupported(path: str, value: Any, words: Iterable[str]) -> Refusal:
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
        origin = get_origin(hint)
        arguments = get_args(hint)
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
            shape.free |= {*JSON_TYPES, NoneType}
    return shape
