"""Read the items of the Responses API as messages."""

from collections.abc import Iterable
from functools import cache
from typing import Any, get_args, get_type_hints

from ..json_data import dig
from .messages import Call, plain, text_of, thinking_of

CALL = "function_call"
OUTPUT = "function_call_output"


def items_to_messages(items: str | Iterable[Any]) -> list[Any]:
    """Responses API items as Chat Completions messages. Reasoning is left out, and other items stay as they are."""
    if isinstance(items, str):
        return [{"role": "user", "content": items}]
    return [message for _, message in numbered_messages(map(plain, items))]


def numbered_messages(items: Iterable[Any], with_reasoning: bool = False) -> list[tuple[int, Any]]:
    """Each message, after the position of the item that starts it. Reasoning can join the reply that follows it."""
    numbered: list[tuple[int, Any]] = []
    last: Any = None
    thoughts: list[str] = []
    for at, item in enumerate(items):
        kind = dig(item, "type")
        if kind == "reasoning":
            thoughts.append(thinking_of(item))
            continue
        if is_aside(item):
            numbered.append((at, item))
            continue
        if kind != CALL or dig(last, "role") != "assistant":
            last = _message(item)
            numbered.append((at, last))
        if kind == CALL:
            call = Call(item.get("call_id"), item.get("name"), item.get("arguments"))
            last.setdefault("tool_calls", []).append(call.as_json())
        if with_reasoning and thoughts and dig(last, "role") == "assistant":
            last["reasoning_content"] = "\n".join(thoughts)
        thoughts = []
    return numbered


def _message(item: Any) -> Any:
    if dig(item, "type") == CALL:
        return {"role": "assistant", "content": None}
    if dig(item, "type") == OUTPUT:
        return {"role": "tool", "tool_call_id": item.get("call_id"), "content": item.get("output")}
    if dig(item, "role") in ("system", "developer", "user", "assistant"):
        return {"role": item["role"], "content": text_of(item) or item.get("content")}
    return item


def is_aside(item: Any) -> bool:
    """Whether this is a valid item that takes no part in a loop of function calls, such as a web search."""
    kind = dig(item, "type")
    return isinstance(kind, str) and kind not in ("message", CALL, OUTPUT) and kind in _item_types()


@cache
def _item_types() -> frozenset[str]:
    """The API gains kinds of item often, so the SDK's own list is the one to go by."""
    from openai.types.responses import ResponseInputItemParam

    def literals(hint: Any) -> list[str]:
        return [hint] if isinstance(hint, str) else [word for inner in get_args(hint) for word in literals(inner)]

    kinds = get_args(ResponseInputItemParam)
    return frozenset(word for kind in kinds for word in literals(get_type_hints(kind).get("type")))
