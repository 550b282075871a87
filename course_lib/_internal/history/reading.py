"""Tell which format a list of messages is in, and read it as Chat Completions, the one that the rules know."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from pydantic import BaseModel

from ..json_data import Json, dig, listed
from ..wording import shorten
from .blocks import blocks_to_messages, has_tool_blocks, numbered_turns
from .items import CALL, OUTPUT, is_aside, items_to_messages, numbered_messages
from .messages import calls_of, from_functions, parts_of, plain
from .terms import ANTHROPIC, CHAT, FUNCTIONS, RESPONSES, Terms

ANTHROPIC_PATH = "/v1/messages"
_ANTHROPIC_PARTS = r"document|search_result|\w+_tool_use|\w+_tool_result|container_upload|compaction"
_PARTS_OF_A_REPLY = rf"\w*(text|thinking|reference)|reasoning|refusal|tool_use|tool_result|{_ANTHROPIC_PARTS}"
# A field, a role, or the type of an entry or a part, with the format that it shows. The first that is found decides.
_SIGNS = {
    "tool_calls": CHAT,
    "part (tool_use|tool_result)": ANTHROPIC,
    "type (function_call|function_call_output)": RESPONSES,
    "role tool": CHAT,
    "function_call": FUNCTIONS,
    "type reasoning|part (input_text|input_image|input_file|output_text)": RESPONSES,
    f"part (image|{_ANTHROPIC_PARTS})": ANTHROPIC,
}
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
    return entry.get("type") in ("human", "ai", "AIMessageChunk") or "additional_kwargs" in fields


def terms_of(history: list[Any], default: Terms = CHAT) -> Terms:
    """A list that mixes formats counts as Chat Completions, so that the foreign entry is the one to be marked."""
    marks = {f"part {dig(part, 'type')}" for entry in history for part in parts_of(entry)}
    for name in ("role", "type"):
        marks |= {f"{name} {dig(entry, name)}" for entry in history}
    marks |= {name for name in ("tool_calls", CALL) for entry in history if dig(entry, name)}
    return next((terms for sign, terms in _SIGNS.items() for mark in marks if re.fullmatch(sign, mark)), default)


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
        for part in parts_of(entry) if dig(entry, "role") == "assistant" else ():
            if not re.fullmatch(_PARTS_OF_A_REPLY, str(dig(part, "type"))):
                return f"a reply holds the part `{shorten(part)}`"
    return ""


def numbered(history: list[Any], terms: Terms) -> list[tuple[int, Any]]:
    """The messages that a history stands for, each after the index of the entry that it comes from."""
    pairs: Iterable[tuple[int, Any]] = enumerate(map(from_functions, history) if terms is FUNCTIONS else history)
    if terms is ANTHROPIC:
        pairs = numbered_turns(history)
    elif terms is RESPONSES:
        pairs = numbered_messages(history)
    return [pair for pair in pairs if not is_aside(pair[1])]


def messages_in(entry: Any) -> list[Any]:
    """What one entry stands for, in whichever format it is."""
    if dig(entry, "type") in (CALL, OUTPUT):
        return items_to_messages([entry])
    if has_tool_blocks(entry) and not entry.get("tool_calls"):
        return blocks_to_messages(entry)
    return [from_functions(entry)]
