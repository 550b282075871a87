import json
from pathlib import Path

from course_lib._lessons import LESSONS

_CELLS = json.loads((Path(__file__).parents[2] / "notebooks" / "16_capstone.ipynb").read_bytes())["cells"]
_SOURCES = ["".join(cell["source"]) for cell in _CELLS]
_GIVEN = [
    source.partition("\n\n\nclose_turn(")[0]
    for source in _SOURCES
    if source.startswith(("SYSTEM =", "SAFE =", "def close_turn"))
]
_STARTERS = {exercise.name: exercise.starter for exercise in LESSONS["16_capstone"]}

_SAVE = "path.write_text(json.dumps(messages))"
_TOGETHER = (
    "for call in msg.tool_calls:\n            messages.append(run_call(call, functions, approve))",
    "messages += [run_call(call, functions, approve) for call in msg.tool_calls]",
)
_TAKE_TURN = LESSONS["16_capstone"][3].solution

_IMPORTS = "from course_lib.agent import error_in, is_whole, observe, schemas_of\nfrom course_lib.toolbox import schema"
# The same task, with none of the helpers that the lesson advises.
_BY_HAND = """\
def run_call(call, functions, approve):
    name = call.function.name
    try:
        args = json.loads(call.function.arguments or "{}")
        if name in SAFE or approve(name, args):
            content = json.dumps(functions[name](**args), default=str)
        else:
            content = REFUSAL
    except Exception as error:
        content = f"Error: {error}"
    return {"role": "tool", "tool_call_id": call.id, "content": content}"""

PRELUDE = "\n".join([_IMPORTS, *_GIVEN, *(exercise.solution for exercise in LESSONS["16_capstone"])])

RIGHT = {
    "functions_for": {
        "one guard for both": (
            """
def functions_for(shop, customer_id):
    def guarded(method):
        def tool(order_id):
            if int(order_id) not in [order["order_id"] for order in shop.list_orders(customer_id)]:
                raise KeyError("You have no such order.")
            return method(order_id)
        return tool
    return dict(
        find_products=lambda name: shop.find_products(name),
        list_orders=lambda **ignored: shop.list_orders(customer_id),
        get_order=guarded(shop.get_order),
        refund_order=guarded(shop.refund_order),
    )""",
        ),
    },
    "run_call": {
        "by hand": (_BY_HAND,),
        "only True is a yes": ("approve(name, args):", "approve(name, args) is True:"),
        "early returns": (
            """
def run_call(call, functions, approve):
    def result(content):
        return {"role": "tool", "tool_call_id": call.id, "content": content}
    try:
        args = json.loads(call.function.arguments) if call.function.arguments else {}
    except ValueError:
        return result("Those arguments are not JSON.")
    if call.function.name not in SAFE and not approve(call.function.name, args):
        return result(json.dumps(REFUSAL))
    try:
        return result(json.dumps(functions[call.function.name](**args)))
    except Exception as error:
        return result(json.dumps({"error": repr(error)}))""",
        ),
    },
    "recent_turns": {
        "from the end": (
            """
def recent_turns(messages, turns):
    kept = []
    for message in reversed(messages[1:]):
        if turns == 0:
            break
        kept.insert(0, dict(message))
        turns -= message["role"] == "user"
    return [messages[0], *kept]""",
        ),
    },
    "take_turn": {
        "length alone": (
            "not is_whole(response.choices[0].finish_reason)",
            "response.choices[0].finish_reason == 'length'",
        ),
        "model_dump": ("msg.to_dict()", "msg.model_dump(exclude_none=True)"),
    },
    "support": {
        "keeps the saved prompt": ("messages[0] = SYSTEM", ""),
        "with open": (
            "path.write_text(json.dumps(messages))",
            "with open(path, 'w', encoding='utf-8') as file: json.dump(messages, file, indent=2, ensure_ascii=False)",
        ),
        "closes the turn when it loads": (
            "        close_turn(messages)\n",
            "",
            "    messages.append(",
            "    if len(messages) > 1: close_turn(messages)\n    messages.append(",
        ),
        "names the interrupt": (
            "return take_turn",
            "answer = take_turn",
            "finally:",
            "except (Exception, KeyboardInterrupt):",
            _SAVE,
            f"{_SAVE}\n        raise\n    {_SAVE}\n    return answer",
        ),
        "a run_call that takes the interrupt for an error": (
            "def support",
            _BY_HAND.replace("except Exception", "except BaseException") + "\ndef support",
        ),
    },
}

WRONG = {
    "functions_for": {
        "trusts the number": ("Raise a `LookupError`", '"get_order": get_order', '"get_order": shop.get_order'),
        "guards only reading": ("refunded it", '"refund_order": refund_order', '"refund_order": shop.refund_order'),
        "tells that it exists": ("same words", "There is no order {order_id}.", "Order {order_id} is not yours."),
        "another error": ("asks for a `LookupError`", "raise LookupError", "raise PermissionError"),
        "a default": ("replace a default", "def list_orders():", "def list_orders(customer_id=customer_id):"),
        "a default of another name": (
            "`who=",
            "def list_orders():\n        return shop.list_orders(customer_id)",
            "def list_orders(who=customer_id):\n        return shop.list_orders(who)",
        ),
        "a default for one order": (
            "`get_order`",
            "def get_order(order_id):",
            "def get_order(order_id, customer_id=customer_id):",
        ),
        "no list of all products": (
            "find_products(name='')",
            "shop.find_products,",
            "lambda name: shop.find_products(name or '?'),",
        ),
        "a global for one order": (
            "second customer",
            "    def list_orders",
            "    global who\n    who = customer_id\n    def list_orders",
            "!= customer_id",
            "!= who",
        ),
        "always Ben": ("Return what the shop does", "shop.list_orders(customer_id)", "shop.list_orders(2)"),
        "calls the tool": ("no brackets", '"list_orders": list_orders', '"list_orders": list_orders()'),
        "a list of strangers' numbers": (
            "belongs to customer",
            'order["customer_id"] != customer_id',
            'order["customer_id"] != customer_id and order_id == order["order_id"]',
        ),
        "reads the orders once": (
            "keep no copy",
            "    def list_orders():\n        return shop.list_orders(customer_id)",
            "    orders = shop.list_orders(customer_id)\n    def list_orders():\n        return orders",
        ),
        "reads the numbers once": (
            "keep no copy",
            "    def list_orders",
            "    mine = {order['order_id'] for order in shop.list_orders(customer_id)}\n    def list_orders",
            'order["customer_id"] != customer_id',
            "order_id not in mine",
        ),
        "caches each order": (
            "keep no copy",
            "    def get_order",
            "    import functools\n    @functools.cache\n    def get_order",
        ),
        "hides a second refund": (
            "refunded already",
            "        get_order(order_id)\n",
            "        if get_order(order_id)['status'] == 'refunded':\n            return {'status': 'refunded'}\n",
        ),
        "a global": (
            "second customer",
            "    def list_orders():\n        return shop.list_orders(customer_id)",
            "    global who\n    who = customer_id\n    def list_orders():\n        return shop.list_orders(who)",
        ),
    },
    "run_call": {
        "deny list": ("never called `approve`", "name in SAFE", "name != 'refund_order'"),
        "judges by the name": ("never called `approve`", "name in SAFE", "name.startswith(('get', 'list', 'find'))"),
        "asks about everything": ("is a safe tool", "name in SAFE or ", ""),
        "ignores the no": ("anyway", "approve(name, args):", "approve(name, args) or True:"),
        "only False is a no": (
            "`None`, which is not a yes",
            "approve(name, args):",
            "approve(name, args) is not False:",
        ),
        "remembers a yes": (
            "never called `approve`",
            "def run_call",
            "YES = set()\ndef run_call",
            "approve(name, args):",
            "str(args) in YES or (approve(name, args) and not YES.add(str(args))):",
        ),
        "claims a refund": ("Send `REFUSAL`", "content = REFUSAL", "content = 'Refunded.'"),
        "Python for JSON": ("not JSON", _BY_HAND, "json.dumps(functions", "str(functions", ", default=str", ""),
        "keeps the reason": ("the model is not told", _BY_HAND, 'f"Error: {error}"', '"Something went wrong."'),
        "no empty arguments": ("Empty `arguments`", ' or "{}"', ""),
        "lets errors out": ("Catch the error", _BY_HAND, "except Exception", "except ValueError"),
        "lists the errors": (
            "Catch the error",
            _BY_HAND,
            "except Exception",
            "except (ValueError, LookupError, TypeError, OSError)",
        ),
        "a refusal for an error": (
            "Nobody refused",
            "    if content is None:",
            "    if content:\n        content = REFUSAL\n    else:",
        ),
        "no check of the call": ("Catch the error", "error_in(name, text, schemas_of(TOOLS, functions))", "None"),
        "unparsed for the person": (
            "parsed arguments",
            "approve(name, args)",
            "approve(name, call.function.arguments)",
        ),
    },
    "recent_turns": {
        "counts messages": ("middle of a turn", "starts[-turns:][0]", "-turns"),
        "keeps the oldest": ("current question", "messages[:1] + messages[cut:]", "messages[: starts[:turns + 1][-1]]"),
        "no system message": ("system message", "messages[:1] + ", ""),
        "finds a turn by its words": (
            "`list.index`",
            "[i for i, message in enumerate(messages) if",
            "[messages.index(message) for message in messages if",
        ),
        "a turn starts after an answer": (
            "It should hold",
            'message["role"] == "user"',
            'message["role"] == "user" and messages[i - 1]["role"] != "user"',
        ),
        "too few turns": ("IndexError", "starts[-turns:][0]", "starts[-turns]"),
        "in place": (
            "changed the very list",
            "return messages[:1] + messages[cut:]",
            "del messages[1:cut]\n    return messages",
        ),
    },
    "take_turn": {
        "sends everything": ("It should hold the last 5", "recent_turns(messages, turns)", "messages"),
        "appends the object": ("append `msg.to_dict()`", "msg.to_dict()", "msg"),
        "a fixed limit": ("It should hold the last", "recent_turns(messages, turns)", "recent_turns(messages, 5)"),
        "trims the list itself": (
            "keep the list whole",
            "    for _ in",
            "    messages[:] = recent_turns(messages, turns)\n    for _ in",
        ),
        "works on a copy": ("not to a copy", "    for _ in", "    messages = list(messages)\n    for _ in"),
        "approves by itself": ("would have said no", "functions, approve))", "functions, lambda *_: True))"),
        "stops at text": ("text and calls together", "if not msg.tool_calls", "if msg.content"),
        "results together": ("as soon as you have it", *_TOGETHER),
        "tools only at first": ("tools", "tools=TOOLS", "tools=TOOLS if _ == 0 else TOOLS[:1]"),
        "keeps a cut-off reply": (
            "spoil every later turn",
            '            raise RuntimeError("The reply',
            '            messages.append(response.choices[0].message.to_dict()); raise RuntimeError("The reply',
        ),
        "no cap": ("still asking", "range(max_steps)", "range(1000)"),
        "apologises": ("`RuntimeError`", 'raise RuntimeError(f"No', 'return (f"No'),
        "an earlier stage is missing": (
            "builds on `run_call`",
            "def take_turn",
            f"{_STARTERS['run_call']}\ndef take_turn",
        ),
    },
    "support": {
        "never loads": ("earlier turn", "if path.exists()", "if False"),
        "instructions of its own": ("`SYSTEM`", "= SYSTEM", "= {'role': 'system', 'content': 'Help.'}"),
        "no list": ("where a list is needed", "messages[0] = SYSTEM", "", "[SYSTEM]", "SYSTEM"),
        "always loads": ("no file yet", "if path.exists()", "if True"),
        "one list for all": ("new list", "def support", "START = [SYSTEM]\ndef support", "else [SYSTEM]", "else START"),
        "a cache for a file": (
            "earlier turn",
            "def support",
            "SEEN = {}\ndef support",
            "json.loads(path.read_text()) if path.exists() else [SYSTEM]",
            "SEEN.setdefault(path, [SYSTEM])",
        ),
        "saves str": ("one JSON list", "json.dumps(messages)", "str(messages)"),
        "saves the trimmed": ("oldest turns", "json.dumps(messages)", "json.dumps(recent_turns(messages, 5))"),
        "saves only a turn that ends well": (
            "the money has gone",
            "    try:\n        return take_turn",
            "    answer = take_turn",
            "finally:",
            "if True:",
            _SAVE,
            f"{_SAVE}\n    return answer",
        ),
        "forgets Ctrl+C": (
            "pressed Ctrl+C",
            "return take_turn",
            "answer = take_turn",
            "finally:",
            "except Exception:",
            _SAVE,
            f"{_SAVE}\n        raise\n    {_SAVE}\n    return answer",
        ),
        "forgets an API error": (
            "failed with an API error. The file holds nothing",
            "return take_turn",
            "answer = take_turn",
            "finally:",
            "except (RuntimeError, KeyboardInterrupt):",
            _SAVE,
            f"{_SAVE}\n        raise\n    {_SAVE}\n    return answer",
        ),
        "swallows an API error": (
            "Let that error through",
            "    finally:",
            "    except __import__('openai').APIError:\n        return 'Sorry.'\n    finally:",
        ),
        "swallows Ctrl+C": (
            "Let that error through",
            "    finally:",
            "    except KeyboardInterrupt:\n        return 'Bye.'\n    finally:",
        ),
        "leaves a call open": ("`close_turn(messages)`", "        close_turn(messages)\n", ""),
        "swallows the error": (
            "Let that error through",
            "    finally:",
            "    except RuntimeError:\n        return 'Sorry.'\n    finally:",
        ),
        "a loop that appends results together": (
            "as soon as you have it",
            "def support",
            _TAKE_TURN.replace(*_TOGETHER) + "\ndef support",
        ),
        "the shop's own functions": (
            "another customer's",
            "functions_for(shop, customer_id)",
            "{name: getattr(shop, name) for name in functions_for(shop, customer_id)}",
        ),
        "approves by itself": ("let it decide", "functions, approve)", "functions, lambda *_: True)"),
        "one yes for all": (
            "a yes of its own",
            "    try:",
            "    said = []\n    try:",
            "functions, approve)",
            "functions, lambda *call: any(said) or said.append(approve(*call)) or said[-1])",
        ),
    },
}

EQUIVALENT = {
    "run_call": {"The name and the text do not depend on each other.": ["move down: name = call.function.name"]},
    "take_turn": {
        "The task sets no words for the errors.": [
            "'The reply was cut off.' -> '' in RuntimeError('The reply was cut off.')",
            "f'No answer after {max_steps} requests.' -> ''",
        ],
        "There is one choice.": ["0 -> -1 in response.choices[0]", "0 -> -1 in response.choices[0] #2"],
        "Naming the reply appends nothing.": ["move down: if not is_whole(response.choices[0].finis..."],
    },
    "support": {
        "The line is a tip, and no part of the task.": [
            "drop: messages[0] = SYSTEM",
            "move down: messages[0] = SYSTEM",
        ],
        "The tools do not depend on the question.": ["move down: messages.append({'role': 'user', 'content..."],
    },
}
