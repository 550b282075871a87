"""Faults in the fields of an entry or a tool, as it was sent in one of OpenAI's two formats."""

from collections.abc import Iterator
from itertools import zip_longest
from typing import Any

from ...json_data import Json, dig, listed
from ...wording import shorten
from ..items import OUTPUT, is_aside
from ..messages import THINKING, other_parts_of, parts_of
from .findings import Fault
from .refusals import Refusal, bad_name
from .schemas import schema_fault
from .sdk_types import refusal_by_type
from .shape import TOOL_NAME

_COMMON_FIELDS = {"role", "content", "tool_calls", "tool_call_id"}


def message_faults(messages: list[Any]) -> Iterator[Fault]:
    for index, message in enumerate(messages):
        if not isinstance(message, dict):
            continue
        parts = parts_of(message)
        role = message.get("role")
        if message.keys() <= _COMMON_FIELDS and not parts and role != "function":
            continue  # the rules of shape and pairing cover all of such a message, and are much faster
        from openai.types.chat import ChatCompletionMessageParam

        if role == "assistant" and parts:
            # Some providers put their thinking into the content, and want it back.
            message = message | {"content": [part for part in parts if dig(part, "type") not in THINKING]}
        if refusal := refusal_by_type(message, ChatCompletionMessageParam, f"messages[{index}]"):
            if role == "tool" and (others := other_parts_of(message)):
                yield Fault("media-in-result", index, refusal, {"detail": shorten(others[0])})
            elif any(dig(part, "value") or dig(part, "text", "value") for part in parts):
                yield Fault("words-under-value", index, refusal)
            else:
                yield Fault("invalid-field", index, refusal, {"detail": refusal.message})


def item_faults(items: list[Any]) -> Iterator[Fault]:
    from openai.types.responses import ResponseInputItemParam, ResponseOutputMessageParam

    for index, (item, following) in enumerate(zip_longest(items, items[1:])):
        is_reasoning = dig(item, "type") == "reasoning"
        if is_aside(item) and not is_reasoning:
            continue
        # The SDK's types let any role hold input parts, but the API does not.
        is_reply = dig(item, "role") == "assistant" and parts_of(item)
        hint = ResponseOutputMessageParam if is_reply else ResponseInputItemParam
        # Unlike Chat Completions, this API refuses a field that it does not know, such as `tool_calls`.
        if refusal := refusal_by_type(item, hint, f"input[{index}]", is_closed=True):
            yield Fault("invalid-field", index, refusal, {"detail": refusal.message})
        elif is_reasoning and item.get("id") and not _continues_reply(following):
            words = "of type 'reasoning' was provided without its required following item."
            yield Fault("stranded-reasoning", index, Refusal(f"Item '{shorten(item['id'])}' {words}", "input"))


def _continues_reply(item: Any) -> bool:
    return bool(item) and dig(item, "type") != OUTPUT and dig(item, "role") in (None, "assistant")


def tool_faults(request: Json) -> Iterator[Fault]:
    """Only function tools are examined. The index is that of the tool."""
    from openai.types.chat import ChatCompletionFunctionToolParam
    from openai.types.responses import FunctionToolParam

    is_flat = "messages" not in request
    hint = FunctionToolParam if is_flat else ChatCompletionFunctionToolParam
    for index, tool in enumerate(listed(request.get("tools"))):
        if dig(tool, "type") != "function":
            continue
        refusal = refusal_by_type(tool, hint, f"tools[{index}]", is_closed=is_flat)
        function = tool if is_flat else tool.get("function")
        path = f"tools[{index}]" if is_flat else f"tools[{index}].function"
        if not refusal and not TOOL_NAME.fullmatch(function["name"]):
            refusal = bad_name(f"{path}.name")
        schema = None if refusal else function.get("parameters")
        if schema and (fault := schema_fault(schema, function.get("strict") is True, needs_properties=is_flat)):
            words = f"Invalid schema for function '{shorten(function['name'])}': {fault}"
            refusal = Refusal(words, f"{path}.parameters", "invalid_function_parameters")
        if refusal:
            yield Fault("invalid-tool", index, refusal, {"detail": refusal.message, "number": index})
