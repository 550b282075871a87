"""Scripted replies, for cells that need one particular reply."""

from openai.types.chat import ChatCompletionMessage

from ._internal.history.messages import Call


def written_reply(*calls: Call) -> ChatCompletionMessage:
    message = {"role": "assistant", "content": None, "tool_calls": [call.as_json() for call in calls]}
    return ChatCompletionMessage.model_validate(message)


UNSEEN_REPLY = written_reply(
    Call("call_Rk2p", "get_weather", '{"city": "Osaka"}'),
    Call("call_9fTw", "get_location", "{}"),
)
