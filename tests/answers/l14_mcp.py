PRELUDE = """
def as_schema(tool):
    function = {"name": tool.name, "description": tool.description or "", "parameters": tool.input_schema}
    return {"type": "function", "function": function}
"""

_JOINED = '"\\n".join(block.text for block in result.content)'
_SCHEMA = '{"type": "function", "function": {"name": tool.name, %s}}'

RIGHT = {
    "mcp_agent": {
        "calls side by side, with a cap": (
            """
async def mcp_agent(client, model, messages, session, max_steps=10):
    async def observe(call):
        result = await session.call_tool(name=call.function.name, arguments=json.loads(call.function.arguments) or None)
        texts = [block.text for block in result.content if block.type == "text"]
        return dict(role="tool", tool_call_id=call.id, content="Error: " * result.is_error + "\\n".join(texts))

    history = list(messages)
    for _ in range(max_steps):
        tools = list(map(as_schema, (await session.list_tools()).tools))
        msg = (await client.chat.completions.create(model=model, messages=history, tools=tools)).choices[0].message
        if not msg.tool_calls:
            return msg.content
        history += [msg.model_dump(exclude_none=True), *await asyncio.gather(*map(observe, msg.tool_calls))]
    raise RuntimeError("Too many steps.")
""",
        ),
        "a schema of its own": (
            "as_schema(tool)",
            _SCHEMA % '"description": tool.description, "parameters": tool.input_schema, "strict": False',
        ),
        "refuses an unlisted tool itself": (
            "            arguments =",
            """\
            if call.function.name not in [tool.name for tool in listing.tools]:
                messages.append({"role": "tool", "tool_call_id": call.id, "content": "Error: no such tool"})
                continue
            arguments =""",
        ),
    }
}

WRONG = {
    "mcp_agent": {
        "a plain def": ("`async def`", "def mcp_agent(client, model, messages, session):\n    return 'Hello.'"),
        "listing not awaited": ("`await`", "await session.list_tools", "session.list_tools"),
        "the dot first": ("(await f()).part", "session.list_tools()", "session.list_tools().tools"),
        "the whole listing": ("the list in it", "listing.tools", "listing"),
        "request not awaited": ("`await`", "await client.", "client."),
        "call not awaited": ("`await`", "await session.call_tool", "session.call_tool"),
        "the notebook's tools": (
            "never asked the session",
            "listing = await session.list_tools()",
            "pass",
            "[as_schema(tool) for tool in listing.tools]",
            "TOOLS",
        ),
        "the listing as a list": ("AttributeError", "in listing.tools", "in listing"),
        "tools not wrapped": ("would refuse request 1", "[as_schema(tool) for tool in listing.tools]", "listing.tools"),
        "only the first tool": ("does not offer `free_slots`", "listing.tools", "listing.tools[:1]"),
        "only tools with a description": ("does not offer `opening_hours`", "tools]", "tools if tool.description]"),
        "the first block of a failure": (
            "the server's reason",
            '"Error: " + text',
            '"Error: " + result.content[0].text',
        ),
        "no description": ("`tool.description`", "as_schema(tool)", _SCHEMA % '"parameters": tool.input_schema'),
        "no parameters": ("`tool.input_schema`", "as_schema(tool)", _SCHEMA % '"description": tool.description'),
        "arguments not parsed": ("`json.loads`", "json.loads(call.function.arguments)", "call.function.arguments"),
        "arguments unpacked": ("as one dict", "name, arguments)", "name, **arguments)"),
        "arguments left out": ("call's own name and arguments", "name, arguments)", "name)"),
        "first block only": ("leaves out", _JOINED, "result.content[0].text"),
        "last block only": ("not the whole value", _JOINED, "result.content[-1].text"),
        "the objects' printout": ("printout", _JOINED, "str(result.content)"),
        "blocks run together": ("joins them another way", '"\\n".join', '"".join'),
        "blocks as JSON": ("joins them another way", _JOINED, "json.dumps([block.text for block in result.content])"),
        "drops repeated blocks": ("joins them another way", _JOINED, '"\\n".join({b.text: 1 for b in result.content})'),
        "sorts the blocks": ("joins them another way", _JOINED, '"\\n".join(sorted(b.text for b in result.content))'),
        "looks for words of failure": (
            "This call worked",
            "if result.is_error",
            "if result.is_error or 'error' in text",
        ),
        "failure not marked": ("nothing tells the model", "if result.is_error", "if False"),
        "everything marked": ("This call worked", "if result.is_error", "if True"),
        "reason dropped": ("the server's reason", '"Error: " + text', '"Error: it failed"'),
        "failure skipped": ("still needs", 'text = "Error: " + text', "continue"),
        "failure raised": ("send it back", 'text = "Error: " + text', "raise RuntimeError(text)"),
        "first call only": ("only the first", "in msg.tool_calls:", "in msg.tool_calls[:1]:"),
        "stops at text": ("text and calls together", "if not msg.tool_calls", "if msg.content"),
        "reply not kept": ("not the model's request", "messages.append(msg)", "pass"),
    }
}

EQUIVALENT = {
    "mcp_agent": {
        "there is one choice": ["0 -> -1 in response.choices[0]"],
        "the task does not ask for the answer to be appended": ["move down: messages.append(msg)"],
    }
}
