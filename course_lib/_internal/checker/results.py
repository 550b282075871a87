"""Judge the results that the learner's code gave for one reply's calls."""

from typing import Any

from ..history.diagnosis import Fault, faults_in
from ..history.messages import Call, calls_of, looks_like_error, text_of
from ..json_data import dig, parse_json, to_json
from ..wording import shorten
from .apis import CHAT, Api
from .causes import usual_cause
from .exercise import Wrong
from .tools import MARK, Toolkit, ToolRun, expected_mark

_NOTHING = {"", '""', "None", "null", "[]", "{}"}  # an empty value, as `str` or `json.dumps` writes it


def is_empty_result(content: str) -> bool:
    """Whether a result tells the model nothing. What any other text says, a program cannot judge."""
    return content.strip() in _NOTHING


def named(call: Call) -> str:
    return f"`{call.name}` with `'{call.arguments}'`"


def judge_history(history: list[Any], advice: str = "") -> None:
    """Raise `Wrong` at the first fault that the diagnosis finds. `advice` replaces the diagnosis's own."""
    for fault in faults_in(history):
        words = fault.refusal.message if fault.refusal else ""
        raise Wrong(f"{fault.finding.problem} {advice or fault.finding.fix}", history, fault.index, server_words=words)


def judge_results(
    calls: list[Call], history: list[Any], toolkit: Toolkit, tools_run: int | None = None, api: Api = CHAT
) -> None:
    """`history` should end on a result for each call. `tools_run` is how many tools had run by then, if not all."""
    runs = toolkit.runs[:tools_run]
    values = [value for run in runs for value in run.arguments.values()]
    for call in calls:
        if call.arguments in values or (call.arguments.startswith("{") and parse_json(call.arguments) in values):
            text = f"`{call.name}` got all its arguments as one value. Parse them, and unpack them: `{api.run_call}`."
            raise Wrong(text, history)
    # An entry that is no message leaves a call unanswered too, and it is the cause.
    for fault in sorted(faults_in(history, api.terms), key=lambda fault: fault.kind != "not-a-message"):
        if fault.refusal:
            missing = [call for call in calls if fault.kind == "unanswered-call" and call.id in fault.call_ids]
            why = _why_unanswered(missing, calls, history, toolkit, runs, api) if missing else _why(fault, history, api)
            raise Wrong(why, history, fault.index, server_words=fault.refusal.message if api.path == CHAT.path else "")
    ids = [dig(message, "tool_call_id") for message in history]
    for call in calls:
        if call.id not in ids:
            text = f"The history holds neither the call to {named(call)} nor a {api.result} for it."
            raise Wrong(f"{text} {api.keep_reply}, and then {api.terms.result_form}.", history)
        index = ids.index(call.id)
        content = text_of(history[index])
        mishap = toolkit.mishap_of(call)
        if not mishap:
            if problem := _content_problem(call, content, calls, history, runs, api):
                raise Wrong(problem, history, index)
        elif is_empty_result(content) or any(run.mark in content for run in toolkit.runs):
            text = f"The call to {named(call)} {mishap}, and your result does not say so: `{shorten(content)!r}`."
            raise Wrong(f"{text} Send words of your own with the error, since an error can have none.", history, index)


def cause_of_crash(error: BaseException | None, calls: list[Call], toolkit: Toolkit, api: Api = CHAT) -> str:
    """Why the learner's code raised while it answered these calls, where the calls explain it."""
    if not calls:
        return ""
    key = error.args[0] if isinstance(error, KeyError) and error.args else None
    raisers = [run for run in toolkit.runs if run.error is error]
    if raisers and raisers[0].name not in [call.name for call in calls]:
        return f"Your code is hard-coded to `{raisers[0].name}`. Run the tool that the call names: `{api.run_call}`."
    if any(map(toolkit.mishap_of, calls)) and "not JSON serializable" in str(error):
        return "An exception cannot be sent as it is. Make text of it: `str(error)`."
    for call in sorted(calls, key=lambda call: expected_mark(call) not in [run.mark for run in raisers]):
        if mishap := toolkit.mishap_of(call):
            return f"The call to {named(call)} {mishap}, and that ended the run. Catch the error, and send it back."
    if raisers or any(key in [name, *toolkit.parameters_of(name)] for name in toolkit.functions):
        return f"The check has its own tools, each with its own parameters. Run any of them with `{api.run_call}`."
    return ""


def _why(fault: Fault, history: list[Any], api: Api) -> str:
    """In a loop, the cause is often surer than the diagnosis can be about any history."""
    entry = history[fault.index]
    if fault.kind == "not-a-message":
        if isinstance(entry, list):
            return "A whole list went in as one entry. To add each thing in it, use `extend` or `+=`, and not `append`."
        if entry in ("role", "type", "tool_call_id", "call_id", "content"):
            return "These are the keys of a message. `+=` and `extend` take a dict apart: add one with `append`."
        if entry is None:
            return "This entry is `None`. Does a function of yours build a message, and not `return` it?"
        if MARK.search(to_json(entry)):
            return f"`{shorten(repr(entry))}` is not a complete {api.result}. Write it as {api.terms.result_form}."
    if fault.kind == "orphan-result":
        return f"The history has this result, but not the model's request above it. {api.keep_reply} first."
    return f"{fault.finding.problem} {fault.finding.fix}"


def _why_unanswered(
    missing: list[Call], calls: list[Call], history: list[Any], toolkit: Toolkit, runs: list[ToolRun], api: Api
) -> str:
    call = missing[0]
    mark = expected_mark(call)
    is_some = len(missing) < len(calls)
    carrier = next((message for message in history if mark in to_json(message)), None)
    mishap = toolkit.mishap_of(call)
    role = dig(carrier or history[-1], "role")
    if (carrier and role != "tool") or (mishap and role == "user"):
        return f"A message with the role `{role}` answers no call. Send a result or error as {api.terms.result_form}."
    if any(run.mark == mark for run in toolkit.runs[len(runs) :]) and is_some:
        return "Your loop asked the model again before it had answered every call. Move the request out of the `for`."
    if mishap:
        return f"The call to {named(call)} {mishap}, and your loop skipped it. It still needs a {api.result}."
    if carrier:
        return f"One message answers several calls. Each call needs a {api.result} of its own."
    if any(run.mark == mark for run in runs):
        if is_some:
            return "Your code ran every call, but kept only some results. Append each result inside the `for`."
        return f"Your code ran `{call.name}`, but its result never reached the history. Append a {api.result} for it."
    if is_some and toolkit.mishap_of(calls[calls.index(call) - 1]):
        return f"One call failed, and your code never got to {named(call)}. Put the `try` inside the `for`."
    if missing == calls[1:]:
        return f"The model asked for {len(calls)} calls, and your code ran only the first. Run all of {api.calls}."
    return f"The model asked for {named(call)}, and your code never ran it. Run every call, whatever its name."


def _content_problem(
    call: Call, content: str, calls: list[Call], history: list[Any], runs: list[ToolRun], api: Api
) -> str:
    mark = expected_mark(call)
    shown = shorten(content, 120)
    asked = [expected_mark(other) for message in history for other in calls_of(message)]
    times = sum(run.mark == mark for run in runs)
    marks = [expected_mark(other) for other in calls]
    if any(other != mark and other in content for other in marks):
        return f"The {api.result} for {named(call)} holds another call's result. Keep each with its own call's id."
    if times > max(asked.count(mark), marks.count(mark)):
        return f"Your code ran {named(call)} {times} times for one call. Run each call of the reply once."
    if mark in content:
        return ""
    if times:
        return f"`{call.name}` ran, but its {api.result} holds `{shown}` and not the whole value that it returned."
    if instead := next((run for run in runs if run.mark not in asked), None):
        ran = f"`{instead.name}` with `{shorten(instead.arguments)}`"
        return f"The model asked for {named(call)}, and your code ran {ran}. Use the call's own name and arguments."
    if usual_cause(content) or looks_like_error(content):
        advice = usual_cause(content) or "Nothing is wrong with this call. Take out your `try` to see the cause."
        return f"`{call.name}` never ran, and your code sent this in its place: `{shown}`. {advice}"
    return f"This result is made up, or is from the notebook's own `{call.name}`. Send what `{api.run_call}` returns."
