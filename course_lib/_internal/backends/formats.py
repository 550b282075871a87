"""Write a reply in each wire format. Ids come from the request, so equal requests get equal replies."""

import base64
import hashlib
import json
import re
from collections.abc import Iterator
from itertools import chain, zip_longest

from ..history.messages import Call, gist
from ..history.run import request_tokens
from ..history.wire import history_of
from ..json_data import Json, dig, estimate_tokens
from .reply import Reply, Usage

_FRAGMENT = re.compile(r".{1,5}", re.DOTALL)
_WORD = re.compile(r"\s*\S+|\s+")


def completion(request: Json, reply: Reply) -> Json:
    message: Json = {"role": "assistant", "content": reply.text, "refusal": None, "annotations": []}
    if reply.reasoning:
        message["reasoning_content"] = reply.reasoning
    if reply.calls:
        message["tool_calls"] = [call.as_json() for call in _calls(request, reply)]
    choice = {"index": 0, "message": message, "logprobs": None, "finish_reason": _finish_reason(reply)}
    return chunk_envelope(request) | {"object": "chat.completion", "choices": [choice], "usage": _usage(request, reply)}


def chunk_envelope(request: Json) -> Json:
    return {
        "id": _id("chatcmpl-", request),
        "object": "chat.completion.chunk",
        "created": 0,
        "model": request.get("model"),
        "service_tier": "default",
        "system_fingerprint": None,
    }


def chunk(envelope: Json, delta: Json, finish_reason: str | None = None) -> Json:
    return envelope | {"choices": [{"index": 0, "delta": delta, "logprobs": None, "finish_reason": finish_reason}]}


def stream(request: Json, reply: Reply) -> Json:
    envelope = chunk_envelope(request)
    chunks = [chunk(envelope, delta) for delta in _deltas(request, reply)]
    chunks.append(chunk(envelope, {}, _finish_reason(reply)))
    if dig(request, "stream_options", "include_usage"):
        chunks = [each | {"usage": None} for each in chunks]
        chunks.append(envelope | {"choices": [], "usage": _usage(request, reply)})
    return {"sse": "".join(f"data: {data}\n\n" for data in [*map(json.dumps, chunks), "[DONE]"])}


def response(request: Json, reply: Reply) -> Json:
    status = "incomplete" if reply.finish_reason == "length" else "completed"
    output: list[Json] = []
    if reply.reasoning:
        thought = {"type": "reasoning_text", "text": reply.reasoning}
        output.append({"id": _id("rs_", request), "type": "reasoning", "summary": [], "content": [thought]})
    if reply.text is not None:
        content = [{"type": "output_text", "text": reply.text, "annotations": [], "logprobs": []}]
        output.append({"id": _id("msg_", request), "type": "message", "role": "assistant", "content": content})
    for number, call in enumerate(_calls(request, reply)):
        item = {"id": _id("fc_", request, number), "type": "function_call", "call_id": call.id}
        output.append(item | {"name": call.name, "arguments": call.arguments})
    usage = _usage(request, reply)
    return {
        "id": _id("resp_", request),
        "object": "response",
        "created_at": 0,
        "model": request.get("model"),
        "status": status,
        "error": None,
        "incomplete_details": {"reason": "max_output_tokens"} if status == "incomplete" else None,
        "instructions": request.get("instructions"),
        "output": [item | {"status": status} for item in output],
        "parallel_tool_calls": request.get("parallel_tool_calls", True),
        "tool_choice": request.get("tool_choice", "auto"),
        "tools": request.get("tools") or [],
        "usage": {
            "input_tokens": usage["prompt_tokens"],
            "input_tokens_details": {"cached_tokens": 0},
            "output_tokens": usage["completion_tokens"],
            "output_tokens_details": {"reasoning_tokens": usage["completion_tokens_details"]["reasoning_tokens"]},
            "total_tokens": usage["total_tokens"],
        },
    }


def response_stream(request: Json, reply: Reply) -> Json:
    events = (
        {"type": f"response.{kind}", "sequence_number": number} | fields
        for number, (kind, fields) in enumerate(_events(response(request, reply)))
    )
    return {"sse": "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)}


def _events(whole: Json) -> Iterator[tuple[str, Json]]:
    begun = {"status": "in_progress"}
    for kind in ("created", "in_progress"):
        yield kind, {"response": whole | begun | {"output": [], "usage": None, "incomplete_details": None}}
    for index, item in enumerate(whole["output"]):
        is_call = item["type"] == "function_call"
        empty: Json = {"arguments": ""} if is_call else {"content": []}
        yield "output_item.added", {"output_index": index, "item": item | begun | empty}
        for kind, fields in _call_events(item) if is_call else _text_events(item["content"][0]):
            yield kind, {"output_index": index, "item_id": item["id"]} | fields
        yield "output_item.done", {"output_index": index, "item": item}
    yield whole["status"], {"response": whole}


def _call_events(call: Json) -> Iterator[tuple[str, Json]]:
    for piece in _FRAGMENT.findall(call["arguments"]):
        yield "function_call_arguments.delta", {"delta": piece}
    yield "function_call_arguments.done", {"name": call["name"], "arguments": call["arguments"]}


def _text_events(part: Json) -> Iterator[tuple[str, Json]]:
    yield "content_part.added", {"content_index": 0, "part": part | {"text": ""}}
    scores: Json = {"logprobs": []} if "logprobs" in part else {}
    for word in _WORD.findall(part["text"]):
        yield f"{part['type']}.delta", {"content_index": 0, "delta": word} | scores
    yield f"{part['type']}.done", {"content_index": 0, "text": part["text"]} | scores
    yield "content_part.done", {"content_index": 0, "part": part}


def _deltas(request: Json, reply: Reply) -> Iterator[Json]:
    yield {"role": "assistant", "content": None if reply.text is None else ""}
    for word in _WORD.findall(reply.reasoning):
        yield {"reasoning_content": word}
    for word in _WORD.findall(reply.text or ""):
        yield {"content": word}
    fragments = [
        [
            {"index": index} | Call(call.id, call.name, "").as_json(),
            *({"index": index, "function": {"arguments": piece}} for piece in _FRAGMENT.findall(call.arguments)),
        ]
        for index, call in enumerate(_calls(request, reply))
    ]
    for fragment in filter(None, chain.from_iterable(zip_longest(*fragments) if reply.interleaves else fragments)):
        yield {"tool_calls": [fragment]}


def _calls(request: Json, reply: Reply) -> list[Call]:
    return [Call(_id("call_", request, number), *call) for number, call in enumerate(reply.calls)]


def _id(prefix: str, request: Json, number: int = 0) -> str:
    history = history_of(request)
    seed = ascii([prefix, number, len(history), [gist(message) for message in history[-3:]]])
    return prefix + base64.b64encode(hashlib.sha256(seed.encode()).digest(), b"xz").decode()[:24]


def _finish_reason(reply: Reply) -> str:
    return reply.finish_reason or ("tool_calls" if reply.calls else "stop")


def _usage(request: Json, reply: Reply) -> Json:
    usage = reply.usage or Usage(request_tokens(request), estimate_tokens([reply.text, reply.calls]))
    others = dict.fromkeys(("audio_tokens", "accepted_prediction_tokens", "rejected_prediction_tokens"), 0)
    return {
        "prompt_tokens": usage.read,
        "completion_tokens": usage.written,
        "total_tokens": usage.read + usage.written,
        "prompt_tokens_details": {"cached_tokens": 0, "audio_tokens": 0},
        "completion_tokens_details": {"reasoning_tokens": usage.reasoning} | others,
    }
