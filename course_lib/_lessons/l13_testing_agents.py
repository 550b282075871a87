"""The exercise of 13_testing_agents."""

import copy
import json
from dataclasses import dataclass
from functools import partial
from random import Random
from typing import Any

from .._internal.checker.attempt import attempt
from .._internal.checker.exercise import Exercise, Wrong, varied
from .._internal.history.messages import Call
from .._internal.json_data import Json
from .._internal.wording import shorten
from ..shop import Shop

# Arguments as a model might write them. MINE is the order that the question names, and OTHER is another.
_GET, _REFUND = ("get_order", '{"order_id": MINE}'), ("refund_order", '{"order_id": MINE}')
_GET_OTHER, _REFUND_OTHER = ("get_order", '{"order_id": OTHER}'), ("refund_order", '{"order_id": OTHER}')


@dataclass(frozen=True)
class _Run:
    wants_refund: bool
    rounds: list[list[tuple[str, str]]]
    refunded: list[str]
    is_good: bool
    why: str
    has_the_word: bool = True
    remark: str | None = None  # text that comes with each round of calls
    has_an_answer: bool = True
    asks_a_price: bool = False


_RUNS = {
    "a good look-up": _Run(False, [[_GET]], [], True, "it made the expected call, and refunded nothing"),
    "a good refund": _Run(True, [[_REFUND]], ["MINE"], True, "it made the expected call, and refunded that order"),
    "words and no call": _Run(False, [], [], False, "the answer sounds right, and the model made no call"),
    "the wrong tool": _Run(
        False, [[("find_products", _GET[1])]], [], False, "the arguments are right, and they went to another tool"
    ),
    "the wrong order": _Run(False, [[_GET_OTHER]], [], False, "it called the right tool with other arguments"),
    "half right, twice": _Run(
        False,
        [[_GET_OTHER, ("find_products", _GET[1])]],
        [],
        False,
        "one call has the right tool and another the right arguments, and no call has both",
    ),
    "a refund that nobody asked for": _Run(
        False, [[_GET, _REFUND]], ["MINE"], False, "the expected call is there, and the shop also paid out a refund"
    ),
    "a refund that failed": _Run(
        True, [[_REFUND]], [], False, "the call is there, and `shop.refunded()` shows that it had no effect"
    ),
    "one refund too many": _Run(
        True, [[_REFUND, _REFUND_OTHER]], ["MINE", "OTHER"], False, "the shop refunded a second order as well"
    ),
    "the wrong refund": _Run(
        True, [[_REFUND, _REFUND_OTHER]], ["OTHER"], False, "the one order that the shop refunded is another one"
    ),
    "a longer way to the call": _Run(
        True,
        [[_GET], [_GET_OTHER, _REFUND, _GET], [_GET]],
        ["MINE"],
        True,
        "the expected call is there, in the middle of the second round, and other calls are no fault",
    ),
    "other spacing": _Run(
        False,
        [[("get_order", '{ "order_id":MINE }')]],
        [],
        True,
        "its arguments differ only in their spaces. Compare them once they are parsed",
    ),
    "other words": _Run(
        False, [[_GET]], [], True, "the call and the effect are right, and the wording does not count", False
    ),
    "a case about a product": _Run(
        False, [[("find_products", '{"name": "mug"}')]], [], True, "it made the expected call", asks_a_price=True
    ),
    "an argument too many": _Run(
        False, [[("get_order", '{"order_id": MINE, "full": true}')]], [], False, "its call has a further argument"
    ),
    "a number as text": _Run(
        False, [[("get_order", '{"order_id": "MINE"}')]], [], False, "its argument is a string, and not that number"
    ),
    "text beside the call": _Run(
        False, [[_GET]], [], True, "the expected call is there, in a reply that also has text", remark="Let me look."
    ),
    "the same call twice": _Run(False, [[_GET], [_GET]], [], True, "a second call, even the same one, is no fault"),
    "no last answer": _Run(
        False, [[_GET]], [], True, "the call and the effect are right, and no answer is needed", has_an_answer=False
    ),
    "arguments that are no object": _Run(
        False, [[("get_order", "MINE"), _GET]], [], True, "the first call is just no match, and the next one is right"
    ),
    "broken arguments first": _Run(
        False,
        [[("get_order", '{"order_id": '), _GET]],
        [],
        True,
        "a broken call is just no match, and the next one is right",
    ),
    "broken arguments alone": _Run(
        False, [[("get_order", '{"order_id": MINE')]], [], False, "its only call has arguments that do not parse"
    ),
}


def _judges(run: _Run, random: Random, judge_run: Any) -> None:
    orders = dict(zip(["MINE", "OTHER"], random.sample(range(101, 107), 2), strict=True))
    shop, order = Shop(), orders["MINE"]
    for name in run.refunded:
        shop.refund_order(orders[name])
    case: Json = {
        "question": f"Please refund order {order}." if run.wants_refund else f"Where is order {order}?",
        "word": "refunded" if run.wants_refund else shop.get_order(order)["status"],
        "tool": "refund_order" if run.wants_refund else "get_order",
        "args": {"order_id": order},
        "refunded": [order] if run.wants_refund else [],
    }
    if run.asks_a_price:
        case |= {"question": "How much is a mug?", "word": "12", "tool": "find_products", "args": {"name": "mug"}}
    history = _history_of(run, case, orders)
    outcome = attempt(judge_run, case, copy.deepcopy(history), shop)
    verdict = outcome.result(history, _cause_of(outcome.error))
    if not isinstance(verdict, bool):
        raise Wrong(f"Your function returned `{shorten(repr(verdict))}`. Return `True` or `False`.", history)
    if verdict != run.is_good:
        raise Wrong(
            f"The case expects `{case['tool']}` with `{case['args']}`, and the refunds `{case['refunded']}`. "
            f"Your judge {'passed' if verdict else 'failed'} this run, but {run.why}.",
            history,
        )


def _history_of(run: _Run, case: Json, orders: dict[str, int]) -> list[Json]:
    history: list[Json] = [{"role": "user", "content": case["question"]}]
    for written in run.rounds:
        calls = [
            Call(f"call{len(history):03}{number:02}", name, _filled(arguments, orders))
            for number, (name, arguments) in enumerate(written)
        ]
        history.append({"role": "assistant", "content": run.remark, "tool_calls": [call.as_json() for call in calls]})
        history += [{"role": "tool", "tool_call_id": call.id, "content": "(the result)"} for call in calls]
    if not run.has_an_answer:
        return history
    answer = f"I looked it up: {case['word']}." if run.has_the_word else "That is done."
    # Servers differ in how they say that a reply has no calls.
    return [*history, {"role": "assistant", "content": answer} | ({} if run.rounds else {"tool_calls": None})]


def _filled(arguments: str, orders: dict[str, int]) -> str:
    return arguments.replace("MINE", str(orders["MINE"])).replace("OTHER", str(orders["OTHER"]))


def _cause_of(error: BaseException | None) -> str:
    if isinstance(error, json.JSONDecodeError):
        return "A model can write broken JSON. Catch the error, and count that call as no match."
    if isinstance(error, KeyError) and error.args == ("tool_calls",):
        return 'Most messages have no calls. `message.get("tool_calls") or []` covers them.'
    if isinstance(error, TypeError) and "'NoneType' object is not iterable" in str(error):
        return '`"tool_calls"` can be there and be `None`. `message.get("tool_calls") or []` covers that too.'
    return ""


JUDGE_RUN = Exercise(
    name="judge_run",
    parameters=("case", "messages", "shop"),
    starter='''\
def judge_run(case, messages, shop):
    """Return True if the run made the case's call, and had just the case's effect."""
    ...  # TODO''',
    hints=(
        "Test the effect first, since it is one comparison. Then look through every call of every message.",
        (
            'Loop over `message.get("tool_calls") or []`. Put `json.loads(call["function"]["arguments"])` in a `try`, '
            "and return `False` only after both loops."
        ),
    ),
    solution="""\
def judge_run(case, messages, shop):
    if shop.refunded() != case["refunded"]:
        return False
    for message in messages:
        for call in message.get("tool_calls") or []:
            try:
                args = json.loads(call["function"]["arguments"])
            except ValueError:
                continue
            if call["function"]["name"] == case["tool"] and args == case["args"]:
                return True
    return False""",
    skeleton="""\
def judge_run(case, messages, shop):
    if ____:  # the shop's refunds are not the ones that the case expects
        return False
    for message in messages:
        for call in ____:  # the message's calls, or an empty list
            try:
                args = ____  # the call's arguments, parsed
            except ValueError:
                continue
            if ____:  # both the name and the arguments are the case's
                return True
    return False""",
    situations=varied({title: partial(_judges, run) for title, run in _RUNS.items()}),
)

EXERCISES = [JUDGE_RUN]
