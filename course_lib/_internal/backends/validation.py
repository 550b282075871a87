"""Refuse the requests that OpenAI refuses. The rules for a history are in `diagnosis`."""

from ..history.diagnosis import Refusal, faults_as_given, refusal_of
from ..history.diagnosis.fields import tool_faults
from ..history.diagnosis.refusals import empty_array, missing
from ..history.diagnosis.sdk_types import check_field
from ..history.items import OUTPUT, is_aside
from ..history.reading import messages_of
from ..history.terms import RESPONSES
from ..json_data import Json, dig, listed
from ..wording import shorten

_MOST_TOOLS = 128
_NEED_A_SERVER = ("previous_response_id", "conversation", "background", "prompt")


def check_chat(request: Json) -> None:
    from openai.types.chat.completion_create_params import CompletionCreateParamsNonStreaming as Params

    check_field(request, "model", Params)
    if not (messages := listed(request.get("messages"))):
        check_field(request, "messages", Params)
        raise empty_array("messages")
    refusal = refusal_of(messages)
    if refusal and refusal.code:
        raise refusal  # a wrong type among the messages is reported before a fault in the tools
    for key in request:
        if key != "messages":
            check_field(request, key, Params)
    _check_tools(request, ("function",))
    _check_has_tools(request, "tool_choice", "parallel_tool_calls")
    _check_streaming(request)
    if refusal:
        raise refusal


def check_responses(request: Json) -> None:
    from openai.types.responses.response_create_params import ResponseCreateParamsNonStreaming as Params

    for feature in _NEED_A_SERVER:
        if request.get(feature):
            raise not_served(feature)
    for key in ("model", "input"):
        if request.get(key) is None:
            raise missing(key)
    for key in request:
        check_field(request, key, Params, is_closed=key in ("input", "tools"))
    _check_tools(request, ())
    if request.get("tool_choice") == "required":
        _check_has_tools(request, "tool_choice")
    _check_streaming(request)
    for number, item in enumerate(listed(request["input"])):
        if is_aside(item) and item["type"] != "reasoning":
            raise not_served(f"input[{number}].type: {item['type']}")
        if dig(item, "type") == OUTPUT and item.get("call_id") is None:
            raise missing(f"input[{number}].call_id")
    for fault in faults_as_given(messages_of(request), RESPONSES):
        if fault.kind == "stranded-reasoning" and fault.refusal:
            raise fault.refusal
        if fault.kind == "unanswered-call" and fault.call_ids:
            raise Refusal(f"No tool output found for function call {fault.call_ids[0]}.", "input")
        if fault.kind in ("orphan-result", "wrong-call-id", "calls-dropped"):
            raise Refusal(f"No tool call found for function call output with call_id {fault.call_ids[0]}.", "input")
        if fault.refusal:
            raise Refusal(f"Invalid 'input': {fault.finding.problem}", "input")


def not_served(feature: str) -> Refusal:
    words = (
        f"The practice endpoint does not serve '{feature}'. "
        "It serves text and function calls; the rest needs a real model."
    )
    return Refusal(words, feature, "unsupported_parameter")


def _check_has_tools(request: Json, *keys: str) -> None:
    for key in keys:
        if request.get(key) is not None and not request.get("tools"):
            raise Refusal(f"Invalid value for '{key}': '{key}' is only allowed when 'tools' are specified.", key)


def _check_streaming(request: Json) -> None:
    if request.get("stream_options") is not None and not request.get("stream"):
        raise Refusal("The 'stream_options' parameter is only allowed when 'stream' is enabled.", "stream_options")


def _check_tools(request: Json, nesting: tuple[str, ...]) -> None:
    """`nesting` leads from a tool, or from a choice of one, to the fields of its function."""
    tools = listed(request.get("tools"))
    if len(tools) > _MOST_TOOLS:
        words = (
            f"Expected an array with maximum length {_MOST_TOOLS}, but got an array with length {len(tools)} instead."
        )
        raise Refusal(f"Invalid 'tools': array too long. {words}", "tools", "array_above_max_length")
    for number, tool in enumerate(tools):
        if tool.get("type") != "function":
            raise not_served(f"tools[{number}].type: {tool.get('type')}")
    if refusal := next((fault.refusal for fault in tool_faults(request)), None):
        raise refusal
    if isinstance(choice := request.get("tool_choice"), dict):
        if choice.get("type") != "function":
            raise not_served(f"tool_choice.type: {choice.get('type')}")
        if (name := dig(choice, *nesting, "name")) not in [dig(tool, *nesting, "name") for tool in tools]:
            words = f"no function named '{shorten(name)}' was specified in the 'functions' parameter."
            raise Refusal(f"Invalid value for 'function_call': {words}", "function_call")
