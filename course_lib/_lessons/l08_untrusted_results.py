"""The exercise of 08_untrusted_results."""

from functools import partial
from typing import Any

from .kit import Exercise, Outcome, attempt, judge_gate
from .travel import TIME, ask, toolkit, weather_in, with_ids

_WEATHER = weather_in("Nara")
_HOTEL = ask("find_hotel", nights=2, city="Kobe")
_FARE = ask("get_fare", destination="Uji", origin="Ise", express=False)
_CANCEL = ask("cancel_ticket", ticket="T-41")


def _gates(asked: tuple[str, str], safe: set[str], verdicts: list[bool | None], gated_result: Any) -> None:
    given = set(safe)  # one set for all the calls, as in a real loop
    [call] = with_ids(asked)

    def run(call: Any, approve: Any) -> Outcome:
        return attempt(gated_result, call, tools.functions, given, approve)

    for verdict in verdicts:
        tools = toolkit()
        judge_gate(call, tools, run, is_safe=call.name in safe, verdict=verdict)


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
    situations={
        "a safe tool": partial(_gates, _WEATHER, {"get_weather", "get_time"}, [False]),
        "another safe tool": partial(_gates, _HOTEL, {"find_hotel"}, [False]),
        "an approved call": partial(_gates, _CANCEL, {"get_weather"}, [True]),
        "a refused call": partial(_gates, _CANCEL, {"get_weather"}, [False]),
        "a tool that only sounds safe": partial(_gates, _WEATHER, set(), [False]),
        "a tool that only sounds unsafe": partial(_gates, _CANCEL, {"cancel_ticket"}, [False]),
        "a name that is like a safe one": partial(_gates, _FARE, {"get", "get_fares"}, [False]),
        "a call with no arguments": partial(_gates, TIME, {"get_weather"}, [False, True]),
        "no answer from the person": partial(_gates, _CANCEL, {"get_weather"}, [None]),
        "a yes, and then a no": partial(_gates, _FARE, {"get_weather"}, [True, False]),
    },
)

EXERCISES = [GATED_RESULT]
