"""Turn what crossed the wire into messages, so that the viewer and the diagnosis know one format."""

from dataclasses import dataclass
from typing import Any

from ..json_data import Json, dig, listed, parse_json, to_json
from .items import is_aside, items_to_messages, numbered_messages
from .messages import Call, from_functions, text_of, thinking_of, thoughts_in


def history_of(request: Any) -> list[Any]:
    """The messages that a request to either API carried."""
    items = dig(request, "input")
    if not isinstance(items, str | list):
        messages = listed(dig(request, "messages"))
        return messages if dig(request, "tools") else list(map(from_functions, messages))
    instructions = [{"role": "system", "content": request["instructions"]}] if request.get("instructions") else []
    if isinstance(items, str):
        return instructions + items_to_messages(items)
    return instructions + [message for _, message in numbered_messages(items, with_reasoning=True)]


def reply_of(response: Any) -> Json | None:
    """The assistant message in a response, or as much of it as a stream has delivered."""
    response = _whole(response)
    if isinstance(output := dig(response, "output"), list):
        parts = [part for part in items_to_messages(output) if not is_aside(part)]
        calls = [call for part in parts for call in listed(dig(part, "tool_calls"))]
        return _reply("".join(map(text_of, parts)), "\n".join(filter(None, map(thinking_of, output))), calls)
    if dig(response, "role") == "assistant":  # Anthropic's response is the message itself
        return {"role": "assistant", "content": response.get("content")}
    message = dig(response, "choices", 0, "message")
    return from_functions(message) if isinstance(message, dict) else None


def _reply(text: str, reasoning: str, calls: list[Json]) -> Json:
    optional = {"reasoning_content": reasoning, "tool_calls": calls}
    return {"role": "assistant", "content": text or None} | {name: value for name, value in optional.items() if value}


def finish_reason_of(response: Any) -> Any:
    """Why the reply ended, in the words of Chat Completions. None while a stream is unfinished."""
    response = _whole(response)
    if dig(response, "status") in ("completed", "incomplete"):
        return "stop" if response["status"] == "completed" else "length"
    reason = "error" if dig(response, "status") == "failed" else dig(response, "choices", 0, "finish_reason")
    return "length" if reason == "model_length" else reason or dig(response, "stop_reason")


def has_ended(response: Any) -> bool:
    """Whether all of a response has arrived."""
    sse = dig(response, "sse")
    return not isinstance(sse, str) or sse.rstrip().endswith("[DONE]") or bool(finish_reason_of(response))


def input_tokens_of(response: Any) -> int | None:
    usage = dig(_whole(response), "usage")
    tokens = dig(usage, "prompt_tokens") or dig(usage, "input_tokens")
    return tokens if isinstance(tokens, int) else None


def error_of(response: Any) -> str:
    """The server's own words. Each path is one that some provider uses."""
    paths: list[Any] = [["error", "message"], [0, "error", "message"], ["message"], ["error"], ["text"]]
    return next((words for path in paths if isinstance(words := dig(response, *path), str)), str(response))


def events_of(sse: str) -> list[Json]:
    events = (parse_json(line[5:]) for line in sse.split("\n") if line.startswith("data:"))
    return [event for event in events if isinstance(event, dict)]


def _whole(response: Any) -> Any:
    """A streamed response as if it had come in one piece."""
    if not isinstance(dig(response, "sse"), str):
        return response
    events = events_of(response["sse"])
    if any("response" in event for event in events):
        return _join_items(events)
    return _join_chunks(events)


def _join_items(events: list[Json]) -> Any:
    items: list[Json] = []
    for event in events:
        if event.get("type") in ("response.completed", "response.incomplete", "response.failed"):
            return event.get("response")
        if event.get("type") == "response.output_item.added" and isinstance(event.get("item"), dict):
            items.append(event["item"])
        elif items and isinstance(event.get("delta"), str):
            growing = "arguments" if items[-1].get("type") == "function_call" else "content"
            items[-1][growing] = f"{items[-1].get(growing) or ''}{event['delta']}"
    return {"output": items}


@dataclass
class _GrowingCall:
    index: Any
    id: Any = ""
    name: Any = ""
    arguments: str = ""


def _join_chunks(chunks: list[Json]) -> Json:
    text = reasoning = ""
    finish_reason = usage = None
    calls: list[_GrowingCall] = []
    for chunk in chunks:
        usage = chunk.get("usage") or usage
        finish_reason = dig(chunk, "choices", 0, "finish_reason") or finish_reason
        delta = dig(chunk, "choices", 0, "delta")
        text += text_of(delta, joint="")
        reasoning += "".join(thoughts_in(delta))
        for fragment in listed(dig(from_functions(delta), "tool_calls")):
            _add_fragment(calls, fragment)
    message = _reply(text, reasoning, [Call(call.id, call.name, call.arguments).as_json() for call in calls])
    return {"choices": [{"message": message, "finish_reason": finish_reason}], "usage": usage}


def _add_fragment(calls: list[_GrowingCall], fragment: Any) -> None:
    index = dig(fragment, "index")
    call_id = dig(fragment, "id")
    name = dig(fragment, "function", "name")
    peers = [call for call in reversed(calls) if index in (None, call.index)]
    call = next((peer for peer in peers if call_id and peer.id == call_id), peers[0] if peers else None)
    if call is None or _starts_another(call, call_id, name):
        call = _GrowingCall(index)
        calls.append(call)
    piece = dig(fragment, "function", "arguments") or ""
    call.id = call.id or call_id or ""
    call.name = call.name or name or ""
    call.arguments += piece if isinstance(piece, str) else to_json(piece)


def _starts_another(call: _GrowingCall, call_id: Any, name: Any) -> bool:
    """Servers give several calls one index, or none, and some repeat the id and the name in every fragment."""
    if not (name and call.name):
        return False
    if call_id and call.id:
        return bool(call_id != call.id or name != call.name)
    return name != call.name or isinstance(parse_json(call.arguments), dict)
