_FIRST_RESULT = 'if translated[-1]["role"] == "assistant":'
_KEPT = '{"role": message["role"], "content": message["content"]}'

RIGHT = {
    "to_anthropic": {
        "grouped, and all in blocks": (
            """
from itertools import groupby
def blocks_of(m):
    if m["role"] == "tool":
        return [dict(type="tool_result", tool_use_id=m["tool_call_id"], content=m["content"], is_error=False)]
    return [dict(type="text", text=m.get("content"))] * bool(m.get("content")) + [
        dict(type="tool_use", id=c["id"], name=c["function"]["name"], input=json.loads(c["function"]["arguments"]))
        for c in m.get("tool_calls") or []
    ]
def to_anthropic(messages):
    return [
        {"role": role.replace("tool", "user"), "content": [block for m in alike for block in blocks_of(m)]}
        for role, alike in groupby(messages, lambda m: m["role"])
        if role != "system"
    ]
""",
        ),
        "looks at the message before": (
            "for message in messages:",
            "for at, message in enumerate(messages):",
            _FIRST_RESULT,
            'if messages[at - 1]["role"] != "tool":',
        ),
    }
}

WRONG = {
    "to_anthropic": {
        "no return": ("returned nothing", "return translated", "print(translated)"),
        "in place": ("Build a new list", "return translated", "messages[:] = translated\n    return messages"),
        "takes the calls out": ("Build a new list", 'in message["tool_calls"]', 'in message.pop("tool_calls")'),
        "a copy": ("still has `tool_calls`", "def to_anthropic(messages):\n    return list(messages)"),
        "a message for each result": ("spread over several", _FIRST_RESULT, "if True:"),
        "results keep their role": ("no `tool` role", '"role": "user"', '"role": "tool"'),
        "results in the reply": ("`tool_result`", _FIRST_RESULT, "if False:"),
        "results reversed": ("`tool_use_id` is", '["content"].append(result)', '["content"].insert(0, result)'),
        "the old key": ("`tool_use_id` is missing", '"tool_use_id"', '"tool_call_id"'),
        "result parsed": ("as it is", '"content": message["content"],', '"content": json.loads(message["content"]),'),
        "input not parsed": ("`json.loads`", "json.loads(", "("),
        "a stray key": ("has no `index`", '"type": "tool_use",', '"type": "tool_use", "index": 0,'),
        "no type": ("without a `type`", '"type": "tool_use",', ""),
        "a block for a list": ("should be a list", '"content": blocks', '"content": blocks[0]'),
        "first call only": ("3 blocks of type `tool_use`", 'in message["tool_calls"]', 'in message["tool_calls"][:1]'),
        "text dropped": ("text as well as calls", 'if message.get("content")', "if False"),
        "text last": ("in front of", "blocks.append(use)", "blocks.insert(0, use)"),
        "empty text": ("refuses an empty one", 'if message.get("content")', 'if message.get("content") is not None'),
        "content assumed": ("`.get`", 'message.get("content")', 'message["content"]'),
        "calls assumed": ("`.get`", 'message.get("tool_calls")', 'message["tool_calls"]'),
        "system kept": ("`system=`", 'elif message["role"] != "system"', "else"),
        "a system message only at the start": (
            "`system=`",
            'elif message["role"] != "system"',
            'elif message["role"] != "system" or translated',
        ),
        "results found by their id": (
            "Error: try again",
            '"content": message["content"],',
            '"content": {m.get("tool_call_id"): m.get("content") for m in messages}[message["tool_call_id"]],',
        ),
        "every result is JSON": (
            "JSONDecodeError",
            '"content": message["content"],',
            '"content": json.dumps(json.loads(message["content"])),',
        ),
        "no message twice": (
            "is due",
            "for message in messages:",
            "for message in [m for at, m in enumerate(messages) if m['role'] != 'user' or messages.index(m) == at]:",
        ),
        "no empty input": ("`input` is", '["arguments"]),', '["arguments"]) or None,'),
        "the reply's other keys kept": (
            "still has `refusal`",
            '{"role": "assistant", "content": blocks}',
            '{k: v for k, v in message.items() if k != "tool_calls"} | {"content": blocks}',
        ),
        "a user's other keys kept": ("still has `name`", _KEPT, f'message if message["role"] == "user" else {_KEPT}'),
        "text trimmed": (
            "keep its text",
            'message["content"]})\n    return',
            'message["content"].strip()})\n    return',
        ),
        "other keys kept": ("still has `tool_calls`", _KEPT, "message"),
        "a result object for a message": ("should be a dict", _KEPT, 'message["content"]'),
        "last results lost": (
            "can end on a tool message",
            "return translated",
            'return translated[:-1] if messages[-1]["role"] == "tool" else translated',
        ),
    }
}

EQUIVALENT = {
    "to_anthropic": {
        "a list can be filled after it has been put in its message": ["move down: for call in message['tool_calls']"],
        "the block can be built before its message": ["move down: if translated[-1]['role'] == 'assistant'"],
    }
}
