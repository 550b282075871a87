"""Tell which format a list of messages is in, and read it as Chat Completions, the one that the rules know."""

from collections.abc import Iterable, Mapping
from typing import Any

from pydantic import BaseModel

from ..json_data import Json, dig, listed
from ..wording import shorten
from .blocks import blocks_to_messages, has_tool_blocks, numbered_turns
from .items import CALL, OUTPUT, is_aside, items_to_messages, numbered_messages
from .messages import THINKING, calls_of, from_functions, plain
from .terms import ANTHROPIC, CHAT, FUNCTIONS, RESPONSES, Terms

_LANGCHAIN_TYPES = ("human", "ai", "AIMessageChunk")
ANTHROPIC_PATH = "/v1/messages"
# How the types of a format's own parts end. They tell the format of a history that has no calls.
_ANTHROPIC_PARTS = ("document", "search_result", "_tool_use", "_tool_result", "container_upload", "compaction")
_RESPONSES_PARTS = ("input_text", "input_image", "input_file", "output_text")
_PARTS_OF_A_REPLY = ("text", "refusal", "tool_use", "tool_result", "reference", *THINKING, *_ANTHROPIC_PARTS)
_ANTHROPIC_FIELDS = {"system", "anthropic_version", "stop_sequences"}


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


def terms_of(history: list[Any], default: Terms = CHAT) -> Terms:
    """A list that mixes formats counts as Chat Completions, so that the foreign entry is the one to be marked."""
    if any(dig(entry, "tool_calls") for entry in history):
        return CHAT
    if any(map(has_tool_blocks, history)):
        return ANTHROPIC
    if any(dig(entry, "type") in (CALL, OUTPUT) for entry in history):
        return RESPONSES
    if any(dig(entry, "role") == "tool" for entry in history):
        return CHAT
    if any(dig(entry, "function_call") for entry in history):
        return FUNCTIONS
    for entry in history:
        if dig(entry, "type") == "reasoning":
            return RESPONSES
        for part in listed(dig(entry, "content")):
            kind = str(dig(part, "type"))
            if kind in _RESPONSES_PARTS:
                return RESPONSES
            if kind == "image" or kind.endswith(_ANTHROPIC_PARTS):
                return ANTHROPIC
    return default


def terms_of_request(request: Json, url_path: str = "") -> Terms:
    """The path, the tools and the other fields tell the format better than a history with no calls can."""
    if "messages" not in request:
        return RESPONSES
    tools = listed(request.get("tools"))
    is_openais = url_path.endswith("/completions") or any(dig(tool, "function") for tool in tools)
    has_anthropics_fields = _ANTHROPIC_FIELDS & request.keys() or any(dig(tool, "input_schema") for tool in tools)
    terms = terms_of(messages_of(request), ANTHROPIC if has_anthropics_fields or url_path == ANTHROPIC_PATH else CHAT)
    return CHAT if terms is RESPONSES or (terms is ANTHROPIC and is_openais) else terms


def sign_of_another_format(history: list[Any]) -> str:
    """What shows that a history is in a format that we do not read, or "". One broken message is no such sign."""
    if history and not any(map(is_entry, history)):
        return "none of its entries has a `role`"
    turns = [entry for entry in history if dig(entry, "role") in ("user", "assistant", "model")]
    if len(turns) > 1 and not any(isinstance(turn.get("content"), str | list) or calls_of(turn) for turn in turns):
        return "no message has text or parts under `content`"
    roles = {str(dig(entry, "role") or "") for entry in history} - {"", "system", "developer", "user", "tool"}
    if roles and "assistant" not in roles:
        return f"it has the role `{shorten(min(roles))}`, and no `assistant`"
    for entry in history:
        for part in listed(entry.get("content")) if dig(entry, "role") == "assistant" else ():
            if not str(dig(part, "type")).endswith(_PARTS_OF_A_REPLY):
                return f"a reply holds the part `{shorten(part)}`"
    return ""


def numbered(history: list[Any], terms: Terms) -> list[tuple[int, Any]]:
    """The messages that a history stands for, each after the index of the entry that it comes from."""
    pairs: Iterable[tuple[int, Any]] = enumerate(history)
    if terms is ANTHROPIC:
        pairs = numbered_turns(history)
    elif terms is RESPONSES:
        pairs = numbered_messages(history)
    elif terms is FUNCTIONS:
        pairs = enumerate(map(from_functions, history))
    return [pair for pair in pairs if not is_aside(pair[1])]


def messages_in(entry: Any) -> list[Any]:
    """What one entry stands for, in whichever format it is."""
    if dig(entry, "type") in (CALL, OUTPUT):
        return items_to_messages([entry])
    if has_tool_blocks(entry) and not entry.get("tool_calls"):
        return blocks_to_messages(entry)
    return [from_functions(entry)]
