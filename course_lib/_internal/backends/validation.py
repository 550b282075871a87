"""Refuse the requests that OpenAI refuses. The rules for a history and for a tool are in `diagnosis`."""

from collections.abc import Iterator

from ..history.diagnosis import Refusal, faults_as_given, refusal_of
from ..history.diagnosis.fields import item_faults, tool_faults
from ..history.diagnosis.refusals import empty_array, missing
from ..history.diagnosis.sdk_types import refusal_by_type
from ..history.items import OUTPUT, is_aside
from ..history.reading import messages_of
from ..history.terms import RESPONSES
from ..json_data import Json, dig, listed
from ..wording import shorten

_MOST_TOOLS = 128
_NEED_A_SERVER = ("previous_response_id", "conversation", "background", "prompt")

# Only the first refusal is ever taken, so each test may rely on those before it having passed.
Refusals = Iterator[Refusal | None]


def first_refusal(url_path: str, request: Json) -> Refusal | None:
    refusals = _responses_refusals if url_path.endswith("/responses") else _chat_refusals
    return next(filter(None, refusals(request)), None)


def _chat_refusals(request: Json) -> Refusals:
    from openai.types.chat.completion_create_params import CompletionCreateParamsNonStreaming as Params

    messages = listed(request.get("messages"))
    refusal = refusal_of(messages)
    yield refusal if refusal and refusal.code else None  # a wrong type in a message comes before a fault in the tools
    yield refusal_by_type(request | {"messages": []} if messages else request, Params, "")
    yield None if messages else empty_array("messages")
    yield from _tool_refusals(request, ("function",), need_tools=["tool_choice", "parallel_tool_calls"])
    yield refusal


def _responses_refusals(request: Json) -> Refusals:
    from openai.types.responses.response_create_params import ResponseCreateParamsNonStreaming as Params

    yield from (not_served(feature) for feature in _NEED_A_SERVER if request.get(feature))
    yield from (missing(key) for key in ("model", "input") if request.get(key) is None)
    items = listed(request["input"])
    yield from (fault.refusal for fault in item_faults(items))
    yield refusal_by_type(request | {"input": []} if items else request, Params, "")
    yield from _tool_refusals(request, (), ["tool_choice"] if request.get("tool_choice") == "required" else [])
    for number, item in enumerate(items):
        if is_aside(item) and item["type"] != "reasoning":
            yield not_served(f"input[{number}].type: {item['type']}")
        if dig(item, "type") == OUTPUT and item.get("call_id") is None:
            yield missing(f"input[{number}].call_id")
    for fault in faults_as_given(messages_of(request), RESPONSES):
        if fault.kind == "unanswered-call" and fault.call_ids:
            yield Refusal(f"No tool output found for function call {fault.call_ids[0]}.", "input")
        if fault.kind in ("orphan-result", "wrong-call-id", "calls-dropped"):
            yield Refusal(f"No tool call found for function call output with call_id {fault.call_ids[0]}.", "input")
        if fault.refusal:
            yield Refusal(f"Invalid 'input': {fault.finding.problem}", "input")


def not_served(feature: str) -> Refusal:
    words = f"The practice endpoint does not serve '{feature}'. It serves text and function calls;"
    return Refusal(f"{words} the rest needs a real model.", feature, "unsupported_parameter")


def _tool_refusals(request: Json, nesting: tuple[str, ...], need_tools: list[str]) -> Refusals:
    """`nesting` leads from a tool, or from a choice of one, to the fields of its function."""
    tools = listed(request.get("tools"))
    choice = request.get("tool_choice")
    if len(tools) > _MOST_TOOLS:
        words = f"Expected an array with maximum length {_MOST_TOOLS}, but got an array with length {len(tools)}"
        yield Refusal(f"Invalid 'tools': array too long. {words} instead.", "tools", "array_above_max_length")
    for path, part in [*((f"tools[{number}]", tool) for number, tool in enumerate(tools)), ("tool_choice", choice)]:
        if isinstance(part, dict) and part.get("type") != "function":
            yield not_served(f"{path}.type: {part.get('type')}")
    yield from (fault.refusal for fault in tool_faults(request))
    if (name := dig(choice, *nesting, "name")) not in [None, *(dig(tool, *nesting, "name") for tool in tools)]:
        words = f"no function named '{shorten(name)}' was specified in the 'functions' parameter."
        yield Refusal(f"Invalid value for 'function_call': {words}", "function_call")
    for key in need_tools:
        if request.get(key) is not None and not tools:
            yield Refusal(f"Invalid value for '{key}': '{key}' is only allowed when 'tools' are specified.", key)
    if request.get("stream_options") is not None and not request.get("stream"):
        yield Refusal("The 'stream_options' parameter is only allowed when 'stream' is enabled.", "stream_options")
