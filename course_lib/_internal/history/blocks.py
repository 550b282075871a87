"""Read Anthropic's messages, which hold calls and results as blocks of their content."""

from itertools import groupby
from typing import Any

from ..json_data import Json, dig, to_json
from .messages import Call, calls_of, parts_of

USE = "tool_use"
RESULT = "tool_result"
_MEDIA = ("image", "document", "search_result", "tool_reference")


def has_tool_blocks(message: Any) -> bool:
    return any(dig(block, "type") in (USE, RESULT) for block in parts_of(message))


def numbered_turns(history: list[Any]) -> list[tuple[int, Any]]:
    """Each message, after the index of the entry that starts it. The API joins neighbouring assistant messages."""
    numbered: list[tuple[int, Any]] = []
    for at, entry in enumerate(history):
        for message in blocks_to_messages(entry):
            if numbered and _continues(numbered[-1][1], message):
                numbered[-1][1]["tool_calls"] += message.get("tool_calls", [])
            else:
                numbered.append((at, message))
    return numbered


def _continues(last: Any, message: Any) -> bool:
    """A second copy of the same calls, or a result under the wrong role, is left for the rules to name."""
    is_turn = dig(last, "role") == dig(message, "role") == "assistant" and not has_tool_blocks(message)
    return is_turn and bool(calls_of(last)) and calls_of(last) != calls_of(message)


def blocks_to_messages(message: Any) -> list[Any]:
    """The Chat Completions messages that one of Anthropic's stands for. Each result becomes one."""
    blocks = parts_of(message)
    role = dig(message, "role")
    if not blocks or role is None:
        return [message]
    if role in ("user", "tool"):
        messages: list[Json] = []
        for are_results, run in groupby(blocks, lambda block: dig(block, "type") == RESULT):
            alike = list(run)
            messages += map(_result, alike) if are_results else [{"role": role, "content": alike}]
        return messages
    calls = [
        Call(block.get("id"), block.get("name"), to_json(block.get("input"))).as_json()
        for block in blocks
        if dig(block, "type") == USE
    ]
    rest = {"role": role, "content": [block for block in blocks if dig(block, "type") != USE] or None}
    return [rest | {"tool_calls": calls} if calls else rest]


def _result(block: Json) -> Json:
    content = block.get("content", "")
    if isinstance(content, list):
        content = [
            {"type": "text", "text": f"[{part['type']}]"} if dig(part, "type") in _MEDIA else part
            for part in parts_of(block)
        ] or ""
    return {"role": "tool", "tool_call_id": block.get("tool_use_id"), "content": content}
