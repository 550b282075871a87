"""Scripted replies, for cells that need one particular reply."""

from collections.abc import Iterable

from openai.types.chat import ChatCompletionChunk, ChatCompletionMessage

from ._internal.history.messages import Call
from ._internal.json_data import Json


def written_reply(*calls: Call) -> ChatCompletionMessage:
    message = {"role": "assistant", "content": None, "tool_calls": [call.as_json() for call in calls]}
    return ChatCompletionMessage.model_validate(message)


def chunks_of(deltas: Iterable[Json | None]) -> list[ChatCompletionChunk]:
    """A stream with a chunk for each delta. None gives a chunk without choices."""
    choices = [[] if delta is None else [{"index": 0, "delta": delta, "finish_reason": None}] for delta in deltas]
    return [ChatCompletionChunk.construct(choices=found) for found in choices]


def _fragment(index: int | None, call_id: str | None, arguments: str) -> Json:
    function = {"name": "get_weather" if call_id else None, "arguments": arguments}
    return {"tool_calls": [{"index": index, "id": call_id, "function": function}]}


UNSEEN_REPLY = written_reply(
    Call("call_Rk2p", "get_weather", '{"city": "Osaka"}'),
    Call("call_9fTw", "get_location", "{}"),
)

_ODD_DELTAS: dict[str, list[Json | None]] = {
    "a chunk with no choices": [None, _fragment(0, "call_A", ""), _fragment(0, None, '{"city": "Tokyo"}')],
    "a call sent whole": [_fragment(0, "call_A", '{"city": "Tokyo"}')],
    "the id and the name repeated": [_fragment(0, "call_A", '{"city": '), _fragment(0, "call_A", '"Tokyo"}')],
    "no index": [
        _fragment(None, "call_A", '{"city": '),
        _fragment(None, None, '"Tokyo"}'),
        _fragment(None, "call_B", '{"city": '),
        _fragment(None, None, '"Paris"}'),
    ],
}
ODD_STREAMS = {habit: chunks_of(deltas) for habit, deltas in _ODD_DELTAS.items()}
