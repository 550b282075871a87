"""Exercises of 03_deep_dive."""

from functools import partial
from typing import Any

from ..examples import written_reply
from .kit import (
    LOOP_PARAMETERS,
    MARK,
    Exercise,
    Wrong,
    as_reply,
    attempt,
    cause_of_crash,
    dig,
    judge_loop,
    judge_results,
    plain,
    shorten,
    to_json,
)
from .travel import CONVERSATIONS, with_ids

LOOP_SITUATIONS = {title: partial(judge_loop, conversation) for title, conversation in CONVERSATIONS.items()}


def loop_exercise(name: str, starter: str, hints: tuple[str, str]) -> Exercise:
    solution = f"""\
def {name}(client, model, messages, tools, functions):
    while True:
        response = client.chat.completions.create(
            model=model, messages=messages, tools=tools
        )
        msg = response.choices[0].message
        messages.append(msg)
        if not msg.tool_calls:
            return msg.content
        for call in msg.tool_calls:
            args = json.loads(call.function.arguments)
            content = json.dumps(functions[call.function.name](**args))
            messages.append({{"role": "tool", "tool_call_id": call.id, "content": content}})"""
    skeleton = f"""\
def {name}(client, model, messages, tools, functions):
    while True:
        response = client.chat.completions.create(
            model=model, messages=messages, tools=tools
        )
        msg = response.choices[0].message
        messages.append(____)  # what the model just sent
        if ____:  # the reply has no calls
            return msg.content
        for call in msg.tool_calls:
            args = json.loads(call.function.arguments)
            content = json.dumps(____)  # run the function that the call names, with args
            messages.append(____)  # a tool message, with the call's id and the content"""
    return Exercise(name, LOOP_PARAMETERS, starter, hints, solution, LOOP_SITUATIONS, skeleton=skeleton)


def repair_exercise(name: str, starter: str, bug: str, fix: str, gap: str, hints: tuple[str, str]) -> Exercise:
    """The solution and the skeleton are the starter with one passage replaced, so that only the repair differs."""
    solution = starter.replace(bug, fix)
    skeleton = starter.replace(bug, gap)
    return Exercise(
        name, LOOP_PARAMETERS, starter, hints, solution, LOOP_SITUATIONS, starts_broken=True, skeleton=skeleton
    )


def _answers(title: str, run_calls: Any) -> None:
    conversation = CONVERSATIONS[title]
    calls = with_ids(*as_reply(conversation.rounds[0]).calls)
    reply = written_reply(*calls)
    toolkit = conversation.toolkit()
    history = [{"role": "user", "content": conversation.question}, plain(reply)]
    outcome = attempt(run_calls, reply, toolkit.functions)
    results = outcome.result(history, cause_of_crash(outcome.error, calls, toolkit))
    if not isinstance(results, list | tuple):
        got = shorten(repr(results))
        raise Wrong(f"Your function returned `{got}`. Return a list, with one tool message for each call.", history)
    history += plain(results)
    if history[1] in history[2:]:
        text = "Your list holds `msg` itself. The loop appends that, so return only the tool messages."
        raise Wrong(text, history, history.index(history[1], 2))
    if set(MARK.findall(to_json(history))) - {run.mark for run in toolkit.runs}:
        raise Wrong(
            "Your list still holds the results of an earlier reply. Start an empty one inside the function.", history
        )
    judge_results(calls, history, toolkit)
    if len(toolkit.runs) < len(calls):
        raise Wrong("Two calls are the same, and your code ran only one. Run every call that the reply holds.", history)
    for index, message in enumerate(history[2:], 2):
        if dig(message, "role") != "tool":
            raise Wrong("This is no result. Return one tool message for each call, and nothing else.", history, index)


RUN_CALLS = Exercise(
    name="run_calls",
    parameters=("msg", "functions"),
    starter='''\
def run_calls(msg, functions):
    """Run every call in msg. Return a list with one tool message for each."""
    ...  # TODO''',
    hints=(
        "`functions` is a dict, so `functions[call.function.name]` is the function to run. No `if` is needed.",
        (
            "Start an empty list. For each call: parse the arguments, run the function, add a tool message. "
            "Return the list after the `for`."
        ),
    ),
    solution="""\
def run_calls(msg, functions):
    results = []
    for call in msg.tool_calls:
        args = json.loads(call.function.arguments)
        result = functions[call.function.name](**args)
        results.append({"role": "tool", "tool_call_id": call.id, "content": json.dumps(result)})
    return results""",
    skeleton="""\
def run_calls(msg, functions):
    results = []
    for call in msg.tool_calls:
        args = ____  # the call's arguments, parsed
        result = ____  # run the function that the call names, with args
        results.append({"role": "tool", "tool_call_id": ____, "content": json.dumps(result)})
    return results""",
    situations={
        "one call": partial(_answers, "one call"),
        "another tool": partial(_answers, "another tool"),
        "two calls at once": partial(_answers, "two calls at once"),
        "three tools at once": partial(_answers, "text beside calls"),
        "the same call twice": partial(_answers, "the same call twice"),
    },
)

RUN_AGENT = loop_exercise(
    "run_agent",
    starter='''\
def run_agent(client, model, messages, tools, functions):
    """Loop until a reply has no calls, and return that reply's text."""
    ...  # TODO''',
    hints=(
        "In each round: ask and append the reply, return if it has no calls, run each tool, append each result.",
        (
            "Use the parameters and not the notebook's `MODEL` or `TOOLS`. "
            "`messages.extend(run_calls(msg, functions))` is the last step."
        ),
    ),
)

EXERCISES = [RUN_CALLS, RUN_AGENT]
