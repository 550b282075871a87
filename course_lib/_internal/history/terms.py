"""What each format calls the parts of a tool loop, so that advice can be written in the reader's own words."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Terms:
    calls: str  # where a reply holds its calls
    result: str  # what carries a result
    result_form: str  # one, written out
    call_id: str  # the field of a call that holds its id
    result_id: str  # the field of a result that repeats it
    content: str  # the field of a result that holds its text
    keep_reply: str  # how a reply gets into the history, as a sentence
    copy_id: str  # how an id gets into a result, as a sentence


CHAT = Terms(
    calls="`tool_calls`",
    result="`tool` message",
    result_form='`{"role": "tool", "tool_call_id": call.id, "content": ...}`',
    call_id="id",
    result_id="tool_call_id",
    content="content",
    keep_reply="Append the model's whole reply, not just `msg.content`.",
    copy_id="Copy `call.id` into `tool_call_id`.",
)
FUNCTIONS = Terms(  # Chat Completions before it had `tool_calls`
    calls="`function_call`",
    result="`function` message",
    result_form='`{"role": "function", "name": call.name, "content": ...}`',
    call_id="name",
    result_id="name",
    content="content",
    keep_reply=CHAT.keep_reply,
    copy_id="Copy the `name` of the `function_call` into the result's `name`.",
)
RESPONSES = Terms(
    calls="`function_call` items",
    result="`function_call_output` item",
    result_form='`{"type": "function_call_output", "call_id": call.call_id, "output": ...}`',
    call_id="call_id",
    result_id="call_id",
    content="output",
    keep_reply="Add all of `response.output` to the list.",
    copy_id="Copy the call's `call_id`, not its `id`, into the output's `call_id`.",
)
ANTHROPIC = Terms(
    calls="`tool_use` blocks",
    result="`tool_result` block",
    result_form='`{"type": "tool_result", "tool_use_id": call.id, "content": ...}`, inside a `user` message',
    call_id="id",
    result_id="tool_use_id",
    content="content",
    keep_reply="Append all of `response.content`, not just its text.",
    copy_id="Copy the `id` of the `tool_use` block into `tool_use_id`.",
)
