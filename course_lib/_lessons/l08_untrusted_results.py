"""The exercise of 08_untrusted_results."""

import json
from functools import partial
from random import Random
from typing import Any

from .._internal.checker.false_success import passes_for_success
from ..examples import written_reply
from . import travel
from .kit import Call, Exercise, Wrong, attempt, cause_of_crash, judge_results, named, plain, shorten, text_of, varied
from .travel import CITIES, ask, with_id


def _a_call(name: str, random: Random) -> Call:
    city, other = random.sample(CITIES, 2)
    arguments: dict[str, dict[str, object]] = {
        "get_time": {},
        "get_weather": {"city": city},
        "get_fare": {"destination": city, "origin": other, "express": False},
        "find_hotel": {"nights": random.randint(1, 9), "city": city},
        "cancel_ticket": {"ticket": f"T-{random.randint(10, 99)}"},
    }
    return with_id(random, ask(name, **arguments[name]))


def _gates(
    name: str, safe: tuple[str, ...], verdicts: tuple[bool | None, ...], random: Random, gated_result: Any
) -> None:
    given, call = set(safe), _a_call(name, random)  # one set for all the calls, as in a real loop
    for verdict in verdicts:
        _gates_one(with_id(random, (call.name, call.arguments)), given, name in safe, verdict, gated_result)


def _gates_one(call: Call, safe: set[str], is_safe: bool, verdict: bool | None, gated_result: Any) -> None:
    toolkit, reply = travel.toolkit(), written_reply(call)
    questions: list[tuple[Any, Any, int]] = []

    def approve(name: Any, args: Any) -> bool | None:
        questions.append((name, args, len(toolkit.runs)))
        return verdict

    history = [plain(reply)]
    outcome = attempt(gated_result, (reply.tool_calls or [])[0], toolkit.functions, safe, approve)
    cause = cause_of_crash(outcome.error, [call], toolkit)
    if questions and not verdict and isinstance(outcome.error, PermissionError | RuntimeError | ValueError):
        cause = "Every call gets a tool message, a refused one too. An error would end the whole run."
    result = plain(outcome.result(history, cause))
    if is_safe and questions:
        raise Wrong(
            f"`{call.name}` is in `safe`, and you asked for approval. "
            "A person who is asked about every call soon stops reading the questions."
        )
    if not is_safe:
        _judge_approval(call, questions, verdict, has_run=bool(toolkit.runs))
    if not isinstance(result, dict):
        raise Wrong(
            f"Your function returned `{shorten(repr(result))}`. Every call gets a tool message, a refused one too.",
            history,
        )
    history.append(result)
    if is_safe or verdict:
        judge_results([call], history, toolkit)
    elif isinstance(result.get("content"), dict):
        raise Wrong(
            "The `content` of your refusal is a dict, and the API takes only text. Use `json.dumps`.", history, 1
        )
    elif result.get("role") != "tool" or result.get("tool_call_id") != call.id or not text_of(result).strip():
        text = (
            'A refusal is a result too. It needs the role `"tool"`, the call\'s id, and text that says what happened.'
        )
        raise Wrong(text, history, 1)
    elif passes_for_success(text_of(result), toolkit):
        text = (
            f"`approve` said no, and your result does not say so: it is `{shorten(text_of(result))!r}`. "
            "The model would tell the user that it was done. Say that the call was not approved."
        )
        raise Wrong(text, history, 1)


def _judge_approval(call: Call, questions: list[tuple[Any, Any, int]], verdict: bool | None, has_run: bool) -> None:
    if not questions:
        raise Wrong(
            f"`{call.name}` is not in `safe`, and your code never called `approve`. "
            "Every tool outside `safe` needs approval."
        )
    name, args, tools_run = questions[0]
    if tools_run:
        raise Wrong(f"Your code ran `{call.name}` first and asked afterwards. Then a no cannot stop it.")
    if len(questions) > 1:
        raise Wrong("Your code asked for approval twice for one call. Ask once, and keep the answer.")
    if (name, args) != (call.name, json.loads(call.arguments)):
        raise Wrong(
            "The person has to see what will run. "
            "Call `approve(name, args)` with the tool's name and the parsed arguments."
        )
    if has_run and not verdict:
        raise Wrong(f"`approve` returned `{verdict}`, which is not a yes, and your code ran {named(call)} anyway.")
    if verdict and not has_run:
        raise Wrong(f"`approve` said yes, and your code did not run {named(call)}.")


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
            "a name that is like a safe one": partial(_gates, "get_fare", ("get", "get_fares"), (False,)),
            "a call with no arguments": partial(_gates, "get_time", ("get_weather",), (False, True)),
            "no answer from the person": partial(_gates, "cancel_ticket", ("get_weather",), (None,)),
            "a yes, and then a no": partial(_gates, "get_fare", ("get_weather",), (True, False)),
        }
    ),
)

EXERCISES = [GATED_RESULT]
