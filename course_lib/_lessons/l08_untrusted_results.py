"""The exercise of 08_untrusted_results."""

from functools import partial
from random import Random
from typing import Any

from .kit import Exercise, Outcome, attempt, judge_gate, varied
from .travel import CITIES, ask, toolkit, with_id


def _a_call(name: str, random: Random) -> tuple[str, str]:
    city, other = random.sample(CITIES, 2)
    arguments: dict[str, dict[str, object]] = {
        "get_time": {},
        "get_weather": {"city": city},
        "get_fare": {"destination": city, "origin": other, "express": False},
        "find_hotel": {"nights": random.randint(1, 9), "city": city},
        "cancel_ticket": {"ticket": f"T-{random.randint(10, 99)}"},
    }
    return ask(name, **arguments[name])


def _gates(
    name: str, safe: tuple[str, ...], verdicts: tuple[bool | None, ...], random: Random, gated_result: Any
) -> None:
    given = set(safe)  # one set for all the calls, as in a real loop
    asked = _a_call(name, random)

    def run(call: Any, approve: Any) -> Outcome:
        return attempt(gated_result, call, tools.functions, given, approve)

    for verdict in verdicts:
        tools = toolkit()
        judge_gate(with_id(random, asked), tools, run, is_safe=name in safe, verdict=verdict)


GATED_RESULT = Exercise(
    name="gated_result",
    parameters=("call", "functions", "safe", "approve"),
    starter='''\
def gated_result(call, functions, safe, approve):
    """Return the tool message for one call. A tool outside `safe` needs approval."""
    ...  # TODO''',
    hints=(
        (
            "There are three cases: safe, approved and refused. "
            "Two of them run the tool, and all three return a tool message."
        ),
        (
            "`if name in safe or approve(name, args):` asks only when it has to. "
            "The `else` sets the content to a sentence."
        ),
    ),
    solution="""\
def gated_result(call, functions, safe, approve):
    name = call.function.name
    try:  # as in unguarded, a call that fails becomes a result
        args = json.loads(call.function.arguments or "{}")
        function = functions[name]  # first, so that nobody is asked about an invented tool
        if name in safe or approve(name, args):
            content = json.dumps(function(**args))
        else:
            content = "Error: the user did not approve this call."
    except Exception as error:
        content = f"Error: {error!r}. The tools are {list(functions)}."
    return {"role": "tool", "tool_call_id": call.id, "content": content}""",
    skeleton="""\
def gated_result(call, functions, safe, approve):
    name = call.function.name
    args = json.loads(call.function.arguments)
    if ____ or ____:  # the tool is safe, or else the person says yes
        content = json.dumps(functions[name](**args))
    else:
        content = ____  # a sentence that tells the model that the call did not run
    return {"role": "tool", "tool_call_id": call.id, "content": content}""",
    situations=varied(
        {
            "a safe tool": partial(_gates, "get_weather", ("get_weather", "get_time"), (False,)),
            "another safe tool": partial(_gates, "find_hotel", ("find_hotel",), (False,)),
            "an approved call": partial(_gates, "cancel_ticket", ("get_weather",), (True,)),
            "a refused call": partial(_gates, "cancel_ticket", ("get_weather",), (False,)),
            "a tool that only sounds safe": partial(_gates, "get_weather", (), (False,)),
            "a tool that only sounds unsafe": partial(_gates, "cancel_ticket", ("cancel_ticket",), (False,)),
            "a name that is like a safe one": partial(_gates, "get_fare", ("get", "get_fares"), (False,)),
            "a call with no arguments": partial(_gates, "get_time", ("get_weather",), (False, True)),
            "no answer from the person": partial(_gates, "cancel_ticket", ("get_weather",), (None,)),
            "a yes, and then a no": partial(_gates, "get_fare", ("get_weather",), (True, False)),
        }
    ),
)

EXERCISES = [GATED_RESULT]
