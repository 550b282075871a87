"""Tell which format a list of messages is in, and read it as Chat Completions, the one that the rules know."""

from collections.abc import Iterable, Mapping
from typing import Any

from pydantic import BaseModel

from ..json_data import Json, dig, listed
from .blocks import blocks_to_messages, has_tool_blocks, numbered_turns
from .items import CALL, OUTPUT, is_aside, items_to_messages, numbered_messages
from .messages import plain
from .terms import ANTHROPIC, CHAT, RESPONSES, Terms

_LANGCHAIN_TYPES = ("human", "ai", "AIMessageChunk")
# What tells the format of a history that has no calls
_OWN_TYPES = dict.fromkeys(["image", "document", "search_result", "server_tool_use", "mcp_tool_use"], ANTHROPIC)
_OWN_TYPES |= dict.fromkeys(["input_text", "input_image", "input_file", "output_text", "reasoning"], RESPONSES)


def plain_history(messages: Iterable[Any]) -> list[Any]:
    if isinstance(messages, str | bytes | Mapping | BaseModel) or not isinstance(messages, Iterable):
        raise TypeError(f"Expected a list of messages, but got a {type(messages).__name__}.")
    return [plain(message if isinstance(message, dict) else _with_defaults(message)) for message in messages]


def _with_defaults(entry: Any) -> Any:
    """LangChain leaves the fields that mark its messages at their defaults, which `plain` would drop."""
    fields = getattr(entry, "__dict__", {})
    return dict(fields) if is_langchain(fields) else entry


def messages_of(request: Json) -> list[Any]:
    """The list that a request's body holds, in its own format."""
    items = request.get("messages", request.get("input"))
    return [{"role": "user", "content": items}] if isinstance(items, str) else listed(items)


def is_partial(request: Json) -> bool:
    """Whether the server holds the earlier items, so that nothing can be said about pairing."""
    return bool(request.get("previous_response_id") or request.get("conversation"))


def is_entry(value: Any) -> bool:
    """Whether this is meant as a message or an item, in any format."""
    return bool(dig(value, "role")) or dig(value, "type") in (CALL, OUTPUT) or is_langchain(value) or is_aside(value)


def is_langchain(entry: Any) -> bool:
    if not isinstance(entry, dict) or "role" in entry:
        return False
    fields = entry["data"] if isinstance(entry.get("data"), dict) else entry  # `messages_to_dict` nests them
    return entry.get("type") in _LANGCHAIN_TYPES or "additional_kwargs" in fields


def is_from_the_model(entry: Any) -> bool:
    if is_aside(entry):
        return bool(entry["type"] == "reasoning" or entry["type"].endswith("_call"))
    if is_langchain(entry):
        return entry.get("type") in ("ai", "AIMessageChunk")
    return bool(dig(messages_in(entry), 0, "role") == "assistant")


def terms_of(history: list[Any]) -> Terms:
    """A list that mixes formats counts as Chat Completions, so that the foreign entry is the one to be marked."""
    if any(dig(entry, "tool_calls") for entry in history):
        return CHAT
    if any(map(has_tool_blocks, history)):
        return ANTHROPIC
    if any(dig(entry, "type") in (CALL, OUTPUT) for entry in history):
        return RESPONSES
    if any(dig(entry, "role") == "tool" for entry in history):
        return CHAT
    parts = (part for entry in history for part in [entry, *listed(dig(entry, "content"))])
    return next((_OWN_TYPES[kind] for part in parts if (kind := str(dig(part, "type"))) in _OWN_TYPES), CHAT)


def numbered(history: list[Any], terms: Terms) -> list[tuple[int, Any]]:
    """The messages that a history stands for, each after the index of the entry that it comes from."""
    pairs: Iterable[tuple[int, Any]] = enumerate(history)
    if terms is ANTHROPIC:
        pairs = numbered_turns(history)
    elif terms is RESPONSES:
        pairs = numbered_messages(history)
    return [pair for pair in pairs if not is_aside(pair[1])]


def messages_in(entry: Any) -> list[Any]:
    """What one entry stands for, in whichever format it is."""
    if dig(entry, "type") in (CALL, OUTPUT):
        return items_to_messages([entry])
    return blocks_to_messages(entry) if has_tool_blocks(entry) and not entry.get("tool_calls") else [entry]
