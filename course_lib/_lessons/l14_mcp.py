"""The exercise of 14_mcp."""

import inspect
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from random import Random
from typing import Any

from .kit import (
    CHAT,
    Call,
    Conversation,
    Exercise,
    Toolkit,
    Trial,
    Wrong,
    as_reply,
    counted,
    dig,
    judge_loop,
    listed,
    parse_json,
    shorten,
    text_of,
    to_json,
    varied,
)

_OVER_MCP = replace(CHAT, run_call="await session.call_tool(call.function.name, arguments)")
_FAILED = "Error: "


def track_parcel(parcel_id: int) -> dict[str, Any]:
    """Say where a parcel is."""
    if parcel_id < 0:
        raise LookupError(f"Parcel {parcel_id} is with another courier.\nAsk the sender which one.")
    return {"parcel_id": parcel_id, "depot": "Leeds", "last_error": "Unknown street"}


def free_slots(town: str, days: int) -> list[str]:
    """List the times at which a parcel can be delivered."""
    return [f"{town}, at {8 + day // 2}:00" for day in range(days, 0, -1)]


def opening_hours() -> str:  # a server need not describe a tool, so this one has no docstring
    return "From 8 to 18"


class CourierSession:
    """Stands in for a session with a courier's server, and answers with the `mcp` package's own types.

    A real one would start a process for each run, and wrap the learner's errors in exception groups.
    """

    def __init__(self, toolkit: Toolkit) -> None:
        from mcp import types  # loaded late, since it takes a second and no other lesson needs it

        self._types = types
        self._toolkit = toolkit
        self.was_listed = False
        self.results: dict[str, Any] = {}

    async def list_tools(self, **_options: Any) -> Any:
        self.was_listed = True
        tools = [
            self._types.Tool(
                name=tool["name"], description=tool["description"] or None, input_schema=tool["parameters"]
            )
            for tool in self._toolkit.schemas(flat=True)
        ]
        return self._types.ListToolsResult(tools=tools)

    async def call_tool(self, name: str, arguments: Any = None, read_timeout_seconds: Any = None, **stray: Any) -> Any:
        if stray:
            raise Wrong("`call_tool` takes the arguments as one dict, so pass it without `**`.")
        if isinstance(arguments, str):
            raise Wrong("`call_tool` takes the arguments as a dict, and got a string. Parse it with `json.loads`.")
        result = self._run(name, arguments or {})
        self.results[_key(name, arguments)] = result
        return result.model_copy(deep=True)

    def _run(self, name: str, arguments: Any) -> Any:
        if name not in self._toolkit.functions:
            return self._result([f"Unknown tool: {name}"], is_error=True)
        try:
            return self._result(_texts_of(self._toolkit.functions[name](**arguments)), is_error=False)
        except Exception as error:
            return self._result(str(error).splitlines(), is_error=True)

    def _result(self, texts: list[str], is_error: bool) -> Any:
        blocks: list[Any] = [self._types.TextContent(text=text) for text in texts]
        return self._types.CallToolResult(content=blocks, is_error=is_error)

    def result_of(self, call: Call) -> Any:
        return self.results.get(_key(call.name, parse_json(call.arguments)))


def _key(name: str, arguments: Any) -> str:
    return to_json([name, sorted((arguments or {}).items())])


def _texts_of(value: Any) -> list[str]:
    """As a real server does, give each item of a list a block. The toolkit's mark goes in the first."""
    items = dig(value, "result")
    if isinstance(items, list):
        return [f"Quote {value['reference']} to book one of these.", *items]
    return [value if isinstance(value, str) else to_json(value)]


def _judge(drawn: Callable[[Random], Conversation], random: Random, loop: Any) -> None:
    toolkit = Toolkit([track_parcel, free_slots, opening_hours])
    session = CourierSession(toolkit)
    conversation = replace(
        drawn(random), toolkit=lambda: toolkit, arguments=lambda _: [session], api=_OVER_MCP, is_async=True
    )
    try:
        trial = judge_loop(conversation, loop)
    except Wrong as wrong:
        if session.was_listed or wrong.problem.code or not inspect.iscoroutinefunction(loop):
            raise
        raise Wrong(
            "Your loop never asked the session for its tools. The check brings a server of its own, so the "
            "notebook's `TOOLS` will not do: start with `await session.list_tools()`."
        ) from None
    _judge_schemas(trial)
    for turn in trial.turns:
        for call in turn.calls:
            _judge_result(call, session.result_of(call), trial.history)


def _judge_schemas(trial: Trial) -> None:
    for turn in trial.turns:
        offered = {dig(tool, "function", "name"): tool["function"] for tool in listed(turn.request["tools"])}
        for tool in trial.toolkit.schemas(flat=True):
            for field, source in (("description", "description"), ("parameters", "input_schema")):
                if tool[field] and dig(offered, tool["name"], field) != tool[field]:
                    raise Wrong(
                        f"Your schema for `{tool['name']}` lacks the `{field}` that the server gave, so the model "
                        f"would have to guess. Fill it with `tool.{source}`."
                    )


def _judge_result(call: Call, result: Any, history: list[Any]) -> None:
    index = [dig(message, "tool_call_id") for message in history].index(call.id)
    sent = text_of(history[index]).strip()
    if result is None:  # the loop saw for itself that there is no such tool
        if sent.startswith(_FAILED):
            return
        raise Wrong(
            f'There is no tool called `{call.name}`, so its result should start with `"{_FAILED}"`.', history, index
        )
    texts = [block.text for block in result.content]
    whole = "\n".join(texts)
    missing = [text for text in texts if text not in sent and to_json(text) not in sent]
    if sent == (_FAILED + whole if result.is_error else whole):
        return
    if "TextContent(" in sent:
        problem = "This is Python's printout of the result's objects. Send only the `text` of each block."
    elif result.is_error and sent == whole:
        problem = f'This call failed, and nothing tells the model so. If `result.is_error`, put `"{_FAILED}"` in front.'
    elif sent == _FAILED + whole:
        problem = f'This call worked, and your message calls it an error. Add `"{_FAILED}"` only if `result.is_error`.'
    elif result.is_error:
        problem = f"This call failed, so the model should read the server's reason, marked: `{_FAILED}{whole}`"
    elif missing:
        problem = (
            f"The server sent {counted(len(texts), 'block')}, and your message leaves out `{shorten(missing[0])}`. "
            "Send the `text` of every block in `result.content`."
        )
    else:
        problem = 'Your message holds more than the blocks\' texts, or joins them another way. Use `"\\n".join(...)`.'
    raise Wrong(problem, history, index)


def _parcel(random: Random, sign: int = 1) -> tuple[str, dict[str, Any]]:
    return "track_parcel", {"parcel_id": sign * random.randrange(1000, 10_000)}


def _slots(random: Random) -> tuple[str, dict[str, Any]]:
    return "free_slots", {"town": random.choice(["York", "Bath", "Hull", "Ely"]), "days": random.randint(3, 5)}


def _asking(random: Random, *rounds: Any) -> Conversation:
    return Conversation(f"Can you help with my delivery, number {random.randrange(10_000)}?", rounds)


_CONVERSATIONS: dict[str, Callable[[Random], Conversation]] = {
    "one call to another server": lambda random: _asking(random, [_parcel(random)]),
    "a question that needs no tool": _asking,
    "two calls at once": lambda random: _asking(random, [_parcel(random), ("opening_hours", {})]),
    "a chain of calls": lambda random: _asking(random, *([_parcel(random)] for _ in range(3))),
    "text that comes with a call": lambda random: _asking(
        random, replace(as_reply([_parcel(random)]), text="Let me look.")
    ),
    "a result of several blocks": lambda random: _asking(random, [_slots(random)]),
    "a tool that fails": lambda random: _asking(random, [_parcel(random, -1), _parcel(random)]),
    "a tool that the server does not have": lambda random: _asking(random, [("lose_parcel", {})], [_parcel(random)]),
}

MCP_AGENT = Exercise(
    name="mcp_agent",
    parameters=("client", "model", "messages", "session"),
    starter='''\
async def mcp_agent(client, model, messages, session):
    """Loop with the session's tools until the model answers, and return that text."""
    ...  # TODO''',
    hints=(
        (
            "Before the loop, `await session.list_tools()` and make a schema of each of its `.tools`. "
            "The rest is lesson 03's loop, with `await` in front of the request."
        ),
        (
            "For each call, `result = await session.call_tool(name, arguments)`, with the arguments as a dict. "
            "Join `block.text` for the blocks of `result.content`, and then look at `result.is_error`."
        ),
    ),
    solution="""\
async def mcp_agent(client, model, messages, session):
    listing = await session.list_tools()
    tools = [as_schema(tool) for tool in listing.tools]
    while True:
        response = await client.chat.completions.create(
            model=model, messages=messages, tools=tools
        )
        msg = response.choices[0].message
        messages.append(msg)
        if not msg.tool_calls:
            return msg.content
        for call in msg.tool_calls:
            arguments = json.loads(call.function.arguments)
            result = await session.call_tool(call.function.name, arguments)
            text = "\\n".join(block.text for block in result.content)
            if result.is_error:
                text = "Error: " + text
            messages.append({"role": "tool", "tool_call_id": call.id, "content": text})""",
    skeleton="""\
async def mcp_agent(client, model, messages, session):
    listing = ____  # ask the session for its tools, and wait
    tools = [as_schema(tool) for tool in listing.tools]
    while True:
        response = await client.chat.completions.create(
            model=model, messages=messages, tools=tools
        )
        msg = response.choices[0].message
        messages.append(msg)
        if not msg.tool_calls:
            return msg.content
        for call in msg.tool_calls:
            arguments = json.loads(call.function.arguments)
            result = ____  # have the session run the call, and wait
            text = ____  # the text of every block, joined
            if ____:  # the call failed
                text = "Error: " + text
            messages.append({"role": "tool", "tool_call_id": call.id, "content": text})""",
    situations=varied({title: partial(_judge, drawn) for title, drawn in _CONVERSATIONS.items()}),
)

EXERCISES = [MCP_AGENT]
