"""The exercises of 13_testing_agents."""

import copy
import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from ..shop import Shop
from ..toolbox import schema
from .kit import Call, Exercise, Json, Wrong, attempt, shorten

_TOOLS = [
    schema("find_products", "Find products.", name="string"),
    schema("get_order", "Get an order.", order_id="integer"),
    schema("refund_order", "Refund an order.", order_id="integer"),
]

# A bug's title -> what an agent with it does, and what would catch it
_BUGS = {
    "the wrong shop": "runs the calls on another shop than yours. Script a refund, and assert on `shop.refunded()`.",
    "a lost result": "sends `null` in place of a result. Assert on the tool message of a call that works.",
    "a stop at the first failure": (
        "skips the calls that follow a failed one. Script one reply with a call that fails, and then a call that works."
    ),
    "a hidden error": (
        "answers every failed call with `Error: it failed.` Assert that the tool message holds the error's own words."
    ),
    "swapped results": "gives each of two calls the other's result. Assert on which tool message holds which result.",
    "a cap that is too high": (
        "makes a fifth request. Script a model that never stops calling, and count the assistant messages."
    ),
    "a cap that is too low": (
        "gives up after three requests. With a model that never stops calling, assert that there are exactly four "
        "assistant messages."
    ),
}
_CAPS = {"a cap that is too high": 5, "a cap that is too low": 3}


def _agent(client: Any, model: str, shop: Shop, question: str, tools: Any = _TOOLS, *, bug: str = "") -> list[Json]:
    """The lesson's mended agent, or that agent with one of `_BUGS`."""
    if bug == "the wrong shop":
        shop = Shop()
    messages: list[Json] = [{"role": "user", "content": question}]
    for _ in range(_CAPS.get(bug, 4)):
        reply = client.chat.completions.create(model=model, messages=messages, tools=tools).choices[0].message
        messages.append(reply.to_dict())
        if not reply.tool_calls:
            break
        for call, result in zip(reply.tool_calls, _results(reply.tool_calls, shop, bug), strict=False):
            messages.append({"role": "tool", "tool_call_id": call.id, "content": result})
    return messages


def _results(calls: list[Any], shop: Shop, bug: str) -> list[str]:
    functions = {name: getattr(shop, name) for name in ("find_products", "get_order", "refund_order")}
    results = []
    for call in calls:
        try:
            value = functions[call.function.name](**json.loads(call.function.arguments))
            results.append("null" if bug == "a lost result" else json.dumps(value))
        except Exception as error:
            results.append("Error: it failed." if bug == "a hidden error" else f"Error: {error}")
            if bug == "a stop at the first failure":
                break
    return results[::-1] if bug == "swapped results" else results


def _passes_a_right_agent(advice: str, scripted_test: Any) -> None:
    runs = []

    def agent(*arguments: Any, **named: Any) -> list[Json]:
        runs.append(_agent(*arguments, **named))
        return runs[-1]

    outcome = attempt(scripted_test, agent)
    outcome.result(runs[-1] if runs else (), f"This agent is right, so your test must pass. {advice}")
    if not runs:
        raise Wrong("Your test never ran the agent that it was given. Call the `agent` parameter.")


def _fails_a_broken_agent(bug: str, scripted_test: Any) -> None:
    if attempt(scripted_test, partial(_agent, bug=bug)).error is None:
        raise Wrong(f"A bug got through: your test passed an agent that {_BUGS[bug]}")


SCRIPTED_TEST = Exercise(
    name="scripted_test",
    parameters=("agent",),
    starter='''\
def scripted_test(agent):
    """Raise an error unless `agent` keeps all three promises."""
    ...  # TODO''',
    hints=(
        (
            "Run the agent twice. Start from the test with orders 999 and 104, keep the history that `agent` returns, "
            "and print it to see what you can assert. The second run is for the cap."
        ),
        (
            "In the first run, `messages[2]` and `messages[3]` are the tool messages. For the second, "
            "`scripted([calls] * 10)` is a model that keeps calling. Each request adds one assistant message."
        ),
    ),
    solution="""\
def scripted_test(agent):
    calls = [("refund_order", {"order_id": 999}), ("refund_order", {"order_id": 104})]
    client, model = scripted([calls, "I could refund only one."])
    shop = Shop()
    messages = agent(client, model, shop, "Please refund orders 999 and 104.")
    assert shop.refunded() == [104]
    assert "There is no order 999." in messages[2]["content"]
    assert json.loads(messages[3]["content"])["amount_usd"] == 9

    client, model = scripted([calls] * 10)
    messages = agent(client, model, Shop(), "Please keep trying.")
    roles = [message["role"] for message in messages]
    assert roles.count("assistant") == 4""",
    skeleton="""\
def scripted_test(agent):
    calls = [("refund_order", {"order_id": 999}), ("refund_order", {"order_id": 104})]
    client, model = scripted([calls, "I could refund only one."])
    shop = Shop()
    messages = agent(client, model, shop, "Please refund orders 999 and 104.")
    assert ____  # the shop has refunded order 104, and no other
    assert ____  # messages[2] holds the error's own words
    assert ____  # messages[3] holds the refund's result

    client, model = scripted(____)  # ten replies, each of which makes calls
    messages = agent(client, model, Shop(), "Please keep trying.")
    roles = [message["role"] for message in messages]
    assert ____  # there were exactly four replies""",
    situations={
        "a right agent": partial(_passes_a_right_agent, "Run it on the lesson's `agent`, and print the history."),
        # A test that keeps a shop from one run to the next would fail each broken agent, and catch nothing.
        "a right agent again": partial(_passes_a_right_agent, "Make each shop and each client inside the test."),
        **{bug: partial(_fails_a_broken_agent, bug) for bug in _BUGS},
    },
)

_LOOK_UP = {
    "question": "Where is order 104?",
    "word": "shipped",
    "tool": "get_order",
    "args": {"order_id": 104},
    "refunded": [],
}
_MONEY_BACK = {
    "question": "Please refund order 102.",
    "word": "refunded",
    "tool": "refund_order",
    "args": {"order_id": 102},
    "refunded": [102],
}
_PRICE = _LOOK_UP | {"question": "How much is a mug?", "word": "12", "tool": "find_products", "args": {"name": "mug"}}

# Calls as a model might write them
_GET_102 = ("get_order", '{"order_id": 102}')
_GET_104 = ("get_order", '{"order_id": 104}')
_FIND_104 = ("find_products", '{"order_id": 104}')
_REFUND_102 = ("refund_order", '{"order_id": 102}')
_REFUND_104 = ("refund_order", '{"order_id": 104}')


@dataclass(frozen=True)
class _Run:
    case: Json
    rounds: list[list[tuple[str, str]]]
    is_good: bool
    why: str
    refunded: Sequence[int] = ()
    remark: str | None = None  # text that comes with each round of calls
    answer: str = "I looked it up: {word}."


_RUNS = {
    "a good look-up": _Run(_LOOK_UP, [[_GET_104]], True, "it made the expected call, and refunded nothing"),
    "a good refund": _Run(
        _MONEY_BACK, [[_REFUND_102]], True, "it made the expected call, and refunded that order", refunded=[102]
    ),
    "words and no call": _Run(_LOOK_UP, [], False, "the answer sounds right, and the model made no call"),
    "the wrong tool": _Run(_LOOK_UP, [[_FIND_104]], False, "the arguments are right, and they went to another tool"),
    "the wrong order": _Run(_LOOK_UP, [[_GET_102]], False, "it called the right tool with other arguments"),
    "half right, twice": _Run(
        _LOOK_UP,
        [[_GET_102, _FIND_104]],
        False,
        "one call has the right tool and another the right arguments, and no call has both",
    ),
    "a refund that nobody asked for": _Run(
        _LOOK_UP,
        [[_GET_104, _REFUND_104]],
        False,
        "the expected call is there, and the shop also paid out a refund",
        refunded=[104],
    ),
    "a refund that failed": _Run(
        _MONEY_BACK, [[_REFUND_102]], False, "the call is there, and `shop.refunded()` shows that it had no effect"
    ),
    "one refund too many": _Run(
        _MONEY_BACK,
        [[_REFUND_102, _REFUND_104]],
        False,
        "the shop refunded a second order as well",
        refunded=[102, 104],
    ),
    "the wrong refund": _Run(
        _MONEY_BACK,
        [[_REFUND_102, _REFUND_104]],
        False,
        "the one order that the shop refunded is another one",
        refunded=[104],
    ),
    "a longer way to the call": _Run(
        _MONEY_BACK,
        [[_GET_102], [_GET_104, _REFUND_102, _GET_102], [_GET_102]],
        True,
        "the expected call is there, in the middle of the second round, and other calls are no fault",
        refunded=[102],
    ),
    "other calls that had no effect": _Run(
        _LOOK_UP,
        [[("track_parcel", "{}"), _REFUND_102], [_GET_104]],
        True,
        "the expected call is there, and the shop refunded nothing. Other calls are no fault, whatever they name",
    ),
    "other spacing": _Run(
        _LOOK_UP,
        [[("get_order", '{ "order_id":104 }')]],
        True,
        "its arguments differ only in their spaces. Compare them once they are parsed",
    ),
    "other words": _Run(
        _LOOK_UP,
        [[_GET_104]],
        True,
        "the call and the effect are right, and the wording does not count",
        answer="It is on its way.",
    ),
    "a case about a product": _Run(_PRICE, [[("find_products", '{"name": "mug"}')]], True, "it made the expected call"),
    "an argument too many": _Run(
        _LOOK_UP, [[("get_order", '{"order_id": 104, "full": true}')]], False, "its call has a further argument"
    ),
    "a number as text": _Run(
        _LOOK_UP, [[("get_order", '{"order_id": "104"}')]], False, "its argument is a string, and not that number"
    ),
    "text beside the call": _Run(
        _LOOK_UP, [[_GET_104]], True, "the expected call is there, in a reply that also has text", remark="Let me look."
    ),
    "the same call twice": _Run(
        _LOOK_UP, [[_GET_104], [_GET_104]], True, "a second call, even the same one, is no fault"
    ),
    "no last answer": _Run(
        _LOOK_UP, [[_GET_104]], True, "the call and the effect are right, and no answer is needed", answer=""
    ),
    "arguments that are no object": _Run(
        _LOOK_UP, [[("get_order", "104"), _GET_104]], True, "the first call is just no match, and the next one is right"
    ),
    "broken arguments first": _Run(
        _LOOK_UP,
        [[("get_order", '{"order_id": '), _GET_104]],
        True,
        "a broken call is just no match, and the next one is right",
    ),
    "broken arguments alone": _Run(
        _LOOK_UP, [[("get_order", '{"order_id": 104')]], False, "its only call has arguments that do not parse"
    ),
}


def _judges(run: _Run, judge_run: Any) -> None:
    shop = Shop()
    for order in run.refunded:
        shop.refund_order(order)
    history = _history_of(run)
    outcome = attempt(judge_run, copy.deepcopy(run.case), copy.deepcopy(history), shop)
    verdict = outcome.result(history, _cause_of(outcome.error))
    if not isinstance(verdict, bool):
        raise Wrong(f"Your function returned `{shorten(repr(verdict))}`. Return `True` or `False`.", history)
    if verdict != run.is_good:
        expected = "The case expects `{tool}` with `{args}`, and the refunds `{refunded}`.".format(**run.case)
        raise Wrong(f"{expected} Your judge {'passed' if verdict else 'failed'} this run, but {run.why}.", history)


def _history_of(run: _Run) -> list[Json]:
    history: list[Json] = [{"role": "user", "content": run.case["question"]}]
    for written in run.rounds:
        calls = [Call(f"call{len(history):03}{number:02}", *call) for number, call in enumerate(written)]
        history.append({"role": "assistant", "content": run.remark, "tool_calls": [call.as_json() for call in calls]})
        history += [{"role": "tool", "tool_call_id": call.id, "content": "(the result)"} for call in calls]
    if run.answer:
        history.append({"role": "assistant", "content": run.answer.format(**run.case)})
    if not run.rounds:
        history[-1]["tool_calls"] = None  # servers differ in how they say that a reply has no calls
    return history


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
    situations={title: partial(_judges, run) for title, run in _RUNS.items()},
)

EXERCISES = [SCRIPTED_TEST, JUDGE_RUN]
