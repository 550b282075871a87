"""Read messages that may be dicts, SDK objects or nonsense, without ever raising."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import takewhile
from operator import is_
from typing import Any

from pydantic import BaseModel

from ...agent import WAITING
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


def parts_of(message: Any) -> list[Any]:
    return listed(dig(message, "content"))


def text_of(message: Any, joint: str = "\n") -> str:
    """The text of a message, whether its content is a string or a list of parts. Thinking is no part of it."""
    content = dig(message, "content")
    if isinstance(content, str):
        return content
    said = (_words_in(part) for part in parts_of(message) if dig(part, "type") not in THINKING)
    return joint.join(text for text in said if text is not None)


def _words_in(part: Any) -> str | None:
    """Some programs keep a part's words under `value`, and the Assistants API kept them under `text.value`."""
    words = dig(part, "text")
    if not isinstance(words, str) and dig(part, "type") in ("text", *THINKING):
        words = dig(words, "value") or part.get("value")
    return words if isinstance(words, str) else None


def thoughts_in(message: Any) -> list[str]:
    """Each piece of a model's reasoning in a message, a stream's delta or a reasoning item. It is "" if encrypted."""
    if dig(message, "type") == "reasoning":
        parts = parts_of(message) or listed(message.get("summary"))
        return [_words_in(part) or "" for part in parts] or [text_of(message)]
    field = dig(message, "reasoning_content") or dig(message, "reasoning")
    if field and isinstance(field, str):
        return [field]
    parts = [part for part in parts_of(message) if dig(part, "type") in THINKING]
    return [_words_in(part) or text_of({"content": part.get("thinking")}) for part in parts]


def thinking_of(message: Any) -> str:
    """What a model thought before it answered, from whichever field its API uses."""
    return "\n".join(thought or "(hidden)" for thought in thoughts_in(message))


def other_parts_of(message: Any) -> list[Any]:
    """The types of the parts that are neither text nor thinking, such as an image."""
    kinds = (dig(part, "type") for part in parts_of(message) if _words_in(part) is None)
    return [kind for kind in kinds if kind and kind not in THINKING]


def from_functions(message: Any) -> Any:
    """A `function_call` or its result, which came before `tool_calls`, in today's form. The name serves as the id."""
    call = dig(message, "function_call")
    if isinstance(call, dict) and not message.get("tool_calls"):
        return message | {"tool_calls": [Call(call.get("name"), call.get("name"), call.get("arguments")).as_json()]}
    if dig(message, "role") == "function" and "tool_call_id" not in message:
        return message | {"role": "tool", "tool_call_id": message.get("name")}
    return message


def calls_of(message: Any) -> list[Call]:
    return [_call(entry) for entry in listed(dig(message, "tool_calls")) if isinstance(entry, dict)]


def _call(entry: Json) -> Call:
    if entry.get("type") == "custom":
        return Call(entry.get("id"), dig(entry, "custom", "name"), dig(entry, "custom", "input"))
    return Call(entry.get("id"), dig(entry, "function", "name"), dig(entry, "function", "arguments"))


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
        parts = [part | {"cache_control": None} for part in parts_of(message) if dig(part, "type") in others]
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


def count_waiting(history: list[Any]) -> int:
    """How many calls wait for approval. Unlike the loop's own `waiting_calls`, this takes a broken history too."""
    last_round = takewhile(lambda message: dig(message, "role") == "tool", reversed(history))
    return [message.get("content") for message in last_round].count(WAITING)


def looks_like_error(observation: str) -> bool:
    return _ERROR_WORDS.search(observation[:80]) is not None
