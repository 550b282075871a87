"""Read messages that may be dicts, SDK objects or nonsense, without ever raising."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from operator import is_
from typing import Any

from pydantic import BaseModel

from ..json_data import Json, dig, listed, parse_json

THINKING = ("thinking", "redacted_thinking", "reasoning", "reasoning_text")
_ERROR_WORDS = re.compile(
    r"(error|exception)\b(?!['\"]: (null|None|false|False))|traceback|failed|timed out|unavailable|try again",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Call:
    """One entry of `tool_calls`. In a broken history its fields can hold anything."""

    id: Any
    name: Any
    arguments: Any

    def as_json(self) -> Json:
        return {"id": self.id, "type": "function", "function": {"name": self.name, "arguments": self.arguments}}


def plain(value: Any, depth: int = 5) -> Any:
    """SDK objects as the dicts that the SDK would send. The depth stops a list that holds itself."""
    if isinstance(value, str) or depth == 0:
        return value
    if isinstance(value, BaseModel):
        return value.model_dump(exclude_unset=True, warnings=False)
    # What is plain already is shared, since copying a long history keeps the garbage collector busy.
    if isinstance(value, Mapping):
        fields = {key: plain(item, depth - 1) for key, item in value.items()}
        return value if type(value) is dict and all(map(is_, fields.values(), value.values())) else fields
    if isinstance(value, list | tuple):
        items = [plain(item, depth - 1) for item in value]
        return value if type(value) is list and all(map(is_, items, value)) else items
    return value


def text_of(message: Any, joint: str = "\n") -> str:
    """The text of a message, whether its content is a string or a list of parts. Thinking is no part of it."""
    content = dig(message, "content")
    if isinstance(content, str):
        return content
    said = (dig(part, "text") for part in listed(content) if dig(part, "type") not in THINKING)
    return joint.join(text for text in said if isinstance(text, str))


def thinking_of(message: Any) -> str:
    """The text of the parts in which a model thought before it answered."""
    parts = [part for part in listed(dig(message, "content")) if dig(part, "type") in THINKING]
    return "\n".join(text_of({"content": part.get("thinking") or part.get("text")}) or "(hidden)" for part in parts)


def other_parts_of(message: Any) -> list[Any]:
    """The types of the parts that are neither text nor thinking, such as an image."""
    parts = (part for part in listed(dig(message, "content")) if not isinstance(dig(part, "text"), str))
    return [kind for part in parts if (kind := dig(part, "type")) and kind not in THINKING]


def calls_of(message: Any) -> list[Call]:
    return [
        Call(call.get("id"), dig(call, "custom", "name"), dig(call, "custom", "input"))
        if call.get("type") == "custom"
        else Call(call.get("id"), dig(call, "function", "name"), dig(call, "function", "arguments"))
        for call in listed(dig(message, "tool_calls"))
        if isinstance(call, dict)
    ]


def gist(message: Any) -> tuple[Any, ...]:
    """What a message says, without the optional fields that differ between ways of building it."""
    content = dig(message, "content")
    return dig(message, "role"), "" if content is None else content, calls_of(message), dig(message, "tool_call_id")


def meaning_of(message: Any) -> Any:
    """What stays the same when a framework parses a message and writes it out again."""
    if dig(message, "role") is None:
        return message
    content = message.get("content")
    if isinstance(content, str | list | None):
        others = other_parts_of(message)
        parts = [part | {"cache_control": None} for part in listed(content) if dig(part, "type") in others]
        content = [text_of(message, joint="").strip(), parts]
    calls = [[call.id, call.name, arguments_of(call)] for call in calls_of(message)]
    return [message["role"], content, calls, message.get("tool_call_id")]


def arguments_of(call: Call) -> Any:
    """The arguments without their spacing and order. Text that is no JSON object stays as it is."""
    arguments = parse_json(call.arguments or "{}")
    return sorted(arguments.items()) if isinstance(arguments, dict) else call.arguments


def same_message(one: Any, other: Any) -> bool:
    return bool(one == other or meaning_of(one) == meaning_of(other))


def shared_start(old: list[Any], new: list[Any]) -> int:
    """How many messages at the start of two histories mean the same."""
    if new[: len(old)] == old:
        return len(old)
    changed = (at for at, pair in enumerate(zip(old, new, strict=False)) if not same_message(*pair))
    return next(changed, min(len(old), len(new)))


def looks_like_error(observation: str) -> bool:
    return _ERROR_WORDS.search(observation[:80]) is not None
