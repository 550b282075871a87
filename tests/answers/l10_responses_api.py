KEEP_ALL = "items += response.output"

RIGHT = {
    "responses_agent": {
        "items as dicts": (
            KEEP_ALL,
            "items = items + [item.model_dump(exclude_none=True) for item in response.output]",
        ),
        "the server keeps the history": (
            "while True:",
            "last = {}\n    while True:",
            "tools=tools)",
            "tools=tools, **last)",
            KEEP_ALL,
            "items, last = [], {'previous_response_id': response.id}",
        ),
        "each call beside its result": (
            KEEP_ALL,
            "items += [item for item in response.output if item.type != 'function_call']",
            "items.append(",
            "items.append(call); items.append(",
        ),
        "instructions": ("tools=tools", "tools=tools, instructions='Be brief.'"),
        "item by item": (
            """
def responses_agent(client, model, items, tools, functions):
    for _ in range(10):
        response = client.responses.create(model=model, tools=tools, input=items)
        if all(item.type != "function_call" for item in response.output):
            return response.output[-1].content[0].text
        for item in response.output:
            items.append(item)
            if item.type == "function_call":
                output = str(functions[item.name](**json.loads(item.arguments)))
                items.append({"call_id": item.call_id, "output": output, "type": "function_call_output"})""",
        ),
        "a hand-built call": (
            KEEP_ALL,
            "items += [dict(type=i.type, call_id=i.call_id, name=i.name, arguments=i.arguments) "
            "if i.type == 'function_call' else i for i in response.output]",
        ),
    },
}

WRONG = {
    "responses_agent": {
        "calls only": (
            "not the other items",
            "items += response.output",
            "items += [i for i in response.output if i.type != 'message']",
        ),
        "item id": ("not its `id`", "call.call_id", "call.id"),
        "output dropped": ("Add all of `response.output`", "items += response.output", "pass"),
        "output nested": (
            "use `extend` or `+=`",
            "items += response.output",
            "items.append(response.output)",
        ),
        "drops reasoning": (
            "`reasoning` item",
            KEEP_ALL,
            "items += [item for item in response.output if item.type != 'reasoning']",
        ),
        "takes reasoning for a call": ("Not every item", '== "function_call"', '!= "message"'),
        "stops at anything else first": (
            "Look through all of",
            "if not calls:",
            "if not calls or response.output[0].type == 'reasoning':",
        ),
        "the first item's text": ("reasoning", "response.output_text", "response.output[0].content[0].text"),
        "the first item decides": ("stopped at the text", "if not calls:", "if response.output[0].type == 'message':"),
        "a tool message": (
            "function_call_output",
            '"type": "function_call_output", "call_id": call.call_id, "output"',
            '"role": "tool", "tool_call_id": call.call_id, "content"',
        ),
        "content for output": ("`output`", '"output": output', '"content": output'),
        "no type": ("not a complete", '"type": "function_call_output", ', ""),
        "a dict for output": ("`output`", "json.dumps(result)", "result"),
        "call.function": ("These calls are flat", "call.name", "call.function.name"),
        "choices": ("the list `response.output`", KEEP_ALL, "items.append(response.choices[0].message)"),
        "messages for input": ("`input`", "input=items", "messages=items"),
        "stored and sent again": (
            "`previous_response_id`",
            "while True:",
            "last = {}\n    while True:",
            "tools=tools)",
            "tools=tools, **last)",
            KEEP_ALL,
            f"{KEEP_ALL}; last = {{'previous_response_id': response.id}}",
        ),
        "skips only one item before the calls": (
            "Not every item",
            '[item for item in response.output if item.type == "function_call"]',
            "response.output[response.output[0].type != 'function_call':] "
            "if response.output[-1].type == 'function_call' else []",
        ),
        "the first call only": ("ran only the first", "in calls:", "in calls[:1]:"),
        "reasoning last": (
            "before the calls",
            KEEP_ALL,
            "items += sorted(response.output, key=lambda item: item.type == 'reasoning')",
        ),
        "the wrong id for the server": (
            "It takes `response.id`",
            "while True:",
            "last = {}\n    while True:",
            "tools=tools)",
            "tools=tools, **last)",
            KEEP_ALL,
            "items, last = [], {'previous_response_id': response.output[0].id}",
        ),
        "the output for each call": ("second copy", KEEP_ALL, "pass", "result =", f"{KEEP_ALL}; result ="),
        "stops at text": ("stopped at the text", "if not calls:", "if response.output_text:"),
        "the first item only": ("but not the model's request", KEEP_ALL, "items.append(response.output[0])"),
        "nests the tools": (
            "`tools=tools`",
            "tools=tools",
            "tools=[{'type': 'function', 'function': tool} for tool in tools]",
        ),
    },
}

EQUIVALENT = {
    "responses_agent": {
        "The calls can be picked out before or after the reply is added.": ["move down: items += response.output"],
        "With no calls, the `for` does nothing.": ["move down: if not calls"],
    },
}
