RIGHT = {
    "judge_run": {
        "by comprehension": (
            """
def parsed(text):
    try:
        return json.loads(text)
    except json.JSONDecodeError:
        return None
def judge_run(case, messages, shop):
    calls = [call["function"] for m in messages if m.get("tool_calls") for call in m["tool_calls"]]
    made = [(call["name"], parsed(call["arguments"])) for call in calls]
    return (case["tool"], case["args"]) in made and set(shop.refunded()) == set(case["refunded"])""",
        ),
    },
}

WRONG = {
    "judge_run": {
        "a default for get": ("can be there and be `None`", 'get("tool_calls") or []', 'get("tool_calls", [])'),
        "by the word": (
            "made no call",
            "def judge_run(case, messages, shop): return case['word'] in messages[-1]['content']",
        ),
        "the word as well": (
            "wording does not count",
            "return True",
            "return case['word'] in messages[-1]['content']",
        ),
        "no effect": ("also paid out", 'shop.refunded() != case["refunded"]', "False"),
        "at least those refunds": (
            "also paid out",
            'shop.refunded() != case["refunded"]',
            'set(case["refunded"]) - set(shop.refunded())',
        ),
        "counts no further than one": (
            "second order",
            'shop.refunded() != case["refunded"]',
            'bool(shop.refunded()) != bool(case["refunded"])',
        ),
        "the name alone": ("other arguments", ' and args == case["args"]', ""),
        "compares text": (
            "spaces",
            'args == case["args"]',
            'call["function"]["arguments"] == json.dumps(case["args"])',
        ),
        "the first reply alone": ("second round", "in messages:", "in messages[:2]:"),
        "counts the refunds": (
            "is another one",
            'shop.refunded() != case["refunded"]',
            'len(shop.refunded()) != len(case["refunded"])',
        ),
        "knows orders alone": ("KeyError", 'args == case["args"]', 'args["order_id"] == case["args"]["order_id"]'),
        "at least those arguments": (
            "further argument",
            'args == case["args"]',
            'case["args"].items() <= args.items()',
        ),
        "values as text": (
            "is a string",
            'args == case["args"]',
            'str(args).replace("\'", "") == str(case["args"]).replace("\'", "")',
        ),
        "text means no calls": ("also has text", "in messages:", 'in [m for m in messages if not m["content"]]:'),
        "needs an answer": ("no answer is needed", "return True", 'return messages[-1]["role"] == "assistant"'),
        "takes the arguments for a dict": ("TypeError", 'args == case["args"]', 'dict(args) == case["args"]'),
        "no try": ("broken JSON", "except ValueError", "except KeyError"),
        "square brackets": ("Most messages", 'message.get("tool_calls")', 'message["tool_calls"]'),
        "falls off the end": ("`True` or `False`", "return True\n    return False", "return True"),
    },
}
