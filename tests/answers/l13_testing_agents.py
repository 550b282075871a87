PRELUDE = """
from course_lib import scripted
from course_lib.shop import Shop
ONE_SHOP = Shop()
"""

_CAP = 'assert roles.count("assistant") == 4'
_ERROR = 'assert "There is no order 999." in messages[2]["content"]'
_VALUE = 'assert json.loads(messages[3]["content"])["amount_usd"] == 9'

RIGHT = {
    "scripted_test": {
        "many runs": (
            "def scripted_test(agent):",
            "def scripted_test(agent):\n    for _ in range(5):\n        once(agent)\ndef once(agent):",
        ),
        "one long run, with results found by their ids": (
            """
def scripted_test(agent):
    first = [("get_order", {"order_id": 7}), ("find_products", {"name": "mug"})]
    refunds = [[("refund_order", {"order_id": order})] for order in (101, 102, 103, 104)]
    client, model = scripted([first, *refunds, "Done."])
    shop = Shop()
    history = agent(client=client, model=model, shop=shop, question="Go.")
    results = {message.get("tool_call_id"): message["content"] for message in history}
    failed, found = (results[call["id"]] for call in history[1]["tool_calls"])
    if "no order 7" not in failed or "$12" not in found or shop.refunded() != [101, 102, 103]:
        raise RuntimeError("The agent is broken.")""",
        ),
    },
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
    "scripted_test": {
        "never runs the agent": ("never ran the agent", "def scripted_test(agent):\n    assert 1 + 1 == 2"),
        "fails every agent": ("must pass", "== 4", "== 5"),
        "a script that is too short": ("must pass", "[calls] * 10", "[calls] * 2"),
        "one shop for every run": ("inside the test", "shop = Shop()", "shop = ONE_SHOP"),
        "returns its verdict": ("another shop", "assert ", "verdict = "),
        "no look at the shop": ("another shop", "assert shop.refunded() == [104]", ""),
        "no look at a result": ("`null`", _VALUE, ""),
        "the failure comes last": (
            "follow a failed one",
            "scripted([calls, ",
            "scripted([calls[::-1], ",
            "[calls] * 10",
            "[calls[:1]] * 10",
            "in messages[2]",
            "in messages[-2]",
            "messages[3]",
            "messages[2]",
        ),
        "any error will do": ("error's own words", _ERROR, 'assert "Error" in messages[2]["content"]'),
        "anywhere in the history": (
            "the other's result",
            _ERROR,
            'assert "no order 999" in str(messages)',
            _VALUE,
            'assert "amount_usd" in str(messages)',
        ),
        "no test of the cap": ("a fifth request", _CAP, ""),
        "at most four": ("after three requests", "== 4", "<= 4"),
    },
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
        "any other refund call is a fault": (
            "whatever they name",
            '            if call["function"]["name"] ==',
            '            if call["function"]["name"] == "refund_order" and not case["refunded"]:\n'
            "                return False\n"
            '            if call["function"]["name"] ==',
        ),
        "no try": ("broken JSON", "except ValueError", "except KeyError"),
        "square brackets": ("Most messages", 'message.get("tool_calls")', 'message["tool_calls"]'),
        "falls off the end": ("`True` or `False`", "return True\n    return False", "return True"),
    },
}

EQUIVALENT = {
    "scripted_test": {
        "No model reads the words.": [
            "'I could refund only one.' -> '' in [calls, 'I could refund only one.']",
            "'Please keep trying.' -> '' in agent(client, model, Shop(), 'Please keep...",
            "'Please refund orders 999 and 104.' -> '' in agent(client, model, shop, 'Please refund...",
        ],
        "Any script that is longer than the cap will do.": ["10 -> 11 in [calls] * 10", "10 -> 9 in [calls] * 10"],
        "The two statements do not depend on each other.": [
            "move down: assert 'There is no order 999.' in messag...",
            "move down: assert json.loads(messages[3]['content'])...",
            "move down: assert shop.refunded() == [104]",
            "move down: client, model = scripted([calls, 'I could...",
        ],
    },
}
