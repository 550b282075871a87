"""Judge the results that the learner's code gave for one reply's calls."""

from dataclasses import dataclass
from typing import Any

from ..history.diagnosis import Fault, faults_in, refusal_of
from ..history.messages import Call, calls_of, looks_like_error, text_of
from ..json_data import dig, parse_json, to_json
from ..wording import counted, shorten
from .apis import CHAT, Api
from .exercise import Wrong
from .false_success import passes_for_success
from .tools import Toolkit, expected_mark

_UNPARSED = ("must be a mapping", "string indices", "'str' object")


def named(call: Call) -> str:
    return f"`{call.name}` with `'{call.arguments}'`"


def judge_results(
    calls: list[Call], history: list[Any], toolkit: Toolkit, tools_run: int | None = None, api: Api = CHAT
) -> None:
    """`history` should end on a result for each call. `tools_run` is how many tools had run by then, if not all."""
    _Round(calls, history, toolkit, len(toolkit.runs) if tools_run is None else tools_run, api).judge()


def cause_of_crash(error: BaseException | None, calls: list[Call], toolkit: Toolkit, api: Api = CHAT) -> str:
    """Why the learner's code raised while it answered these calls, where the calls explain it."""
    key = error.args[0] if isinstance(error, KeyError) and error.args else None
    asked, last_run = [call.name for call in calls], toolkit.runs[-1] if toolkit.runs else None
    if last_run and last_run.has_failed and calls and last_run.name not in asked:
        return (
            f"The model asked for `{asked[0]}`, and your code is hard-coded to `{last_run.name}`. Use `{api.run_call}`."
        )
    if isinstance(error, NameError):
        return ""
    if any(map(toolkit.mishap_of, calls)) and "not JSON serializable" in str(error):
        return "An exception cannot be sent as it is. Make text of it: `str(error)`."
    raisers = [run.mark for run in toolkit.runs if run.error is error]
    for call in sorted(calls, key=lambda call: expected_mark(call) not in raisers):
        if mishap := toolkit.mishap_of(call):
            return (
                f"The call to {named(call)} {mishap}, and that ended the run. "
                "Catch the error, and send it back as the result."
            )
        if key == call.name:
            return f"That tool is the check's own, so no dict of the notebook's holds it. Run it with `{api.run_call}`."
    if calls and any(key in toolkit.parameters_of(name) for name in toolkit.functions):
        return f"Not every tool takes a `{key}`. Pass whatever the model sent: `{api.run_call}`."
    if calls and last_run and last_run.has_failed and isinstance(error, TypeError):
        return f"Parse the call's arguments, and pass them by name: `{api.run_call}`."
    if (
        calls
        and isinstance(error, TypeError)
        and any(f"{name}()" in str(error) for name in toolkit.functions.keys() - asked)
    ):
        return f"Your code calls one of the notebook's own tools, whatever the model asks for. Use `{api.run_call}`."
    return ""


@dataclass(frozen=True)
class _Round:
    calls: list[Call]
    history: list[Any]
    toolkit: Toolkit
    tools_run: int
    api: Api

    def judge(self) -> None:
        self._judge_arguments()
        faults = faults_in(self.history, self.api.terms)
        # An entry that is no message leaves a call unanswered too, and it is the cause.
        for fault in sorted(faults, key=lambda fault: fault.kind != "not-a-message"):
            missing = [call for call in self.calls if call.id in fault.call_ids]
            if fault.kind == "unanswered-call" and missing:
                raise self._refused(self._why_unanswered(missing), fault.index)
            if fault.refusal:
                raise self._refused(
                    self._in_a_loop(fault) or f"{fault.finding.problem} {fault.finding.fix}", fault.index
                )
        ids = [dig(message, "tool_call_id") for message in self.history]
        for call in self.calls:
            if call.id not in ids:
                raise Wrong(self._why_absent(call), self.history)
            index = ids.index(call.id)
            if problem := self._content_problem(call, text_of(self.history[index])):
                raise Wrong(problem, self.history, index)

    def _refused(self, text: str, index: int) -> Wrong:
        refusal = refusal_of(self.history) if self.api.terms is CHAT.terms else None
        return Wrong(text, self.history, index, server_words=refusal.message if refusal else "")

    def _judge_arguments(self) -> None:
        runs = self.toolkit.runs
        for call in self.calls:
            values = [value for run in runs if run.name == call.name for value in run.arguments.values()]
            if call.arguments in values:
                text = (
                    f"`{call.name}` got the whole string `'{call.arguments}'`: the arguments were never parsed. "
                    "Parse them with `json.loads`, and unpack the dict with `**`."
                )
                raise Wrong(text, self.history)
            if isinstance(arguments := parse_json(call.arguments), dict) and arguments in values:
                text = f"`{call.name}` got the whole dict as one argument. Unpack it: `{self.api.run_call}`."
                raise Wrong(text, self.history)
        are_distinct = len(set(map(expected_mark, self.calls))) > 1
        if are_distinct and len(runs) == len(self.calls) and len({run.mark for run in runs}) == 1:
            text = "Your code ran the same call each time round the `for`. Use the loop's `call`, and not a fixed one."
            raise Wrong(text, self.history)

    def _in_a_loop(self, fault: Fault) -> str:
        """Where the cause in a loop is surer than the diagnosis can be about any history."""
        entry, api = self.history[fault.index], self.api
        if fault.kind == "not-a-message":
            is_result = any(expected_mark(call) in to_json(entry) for call in self.calls)
            if is_result and isinstance(entry, list):
                return (
                    "A whole list went in as one entry. `append` adds one thing: "
                    "to add each message of a list, use `extend` or `+=`."
                )
            if is_result and isinstance(entry, dict) and api.terms.result_id in entry:
                return f"This result does not say what kind of entry it is. Write it as {api.terms.result_form}."
            if is_result:
                return (
                    f"This is the tool's bare result, so nothing says which call it answers. "
                    f"Put it in a {api.result}: {api.terms.result_form}."
                )
            if entry in ("role", "type", "tool_call_id", "call_id", "content"):
                return "These are the keys of a message. `+=` and `extend` take a dict apart: add one with `append`."
            if entry is None:
                return "This entry is `None`. Does a function of yours build a message, and not `return` it?"
        if fault.kind != "orphan-result":
            return ""
        if any(call.id in fault.call_ids for message in self.history for call in calls_of(message)):
            return (
                "Your loop appended the result before the model's request for it. The reply goes first, "
                "then its results."
            )
        return (
            "Your loop appended the result, but not the model's request for it, so the result answers nothing. "
            f"{api.keep_reply} first."
        )

    def _why_absent(self, call: Call) -> str:
        if expected_mark(call) in to_json(self.history):
            return (
                f"The result of {named(call)} is in the history, but not under that call's id. "
                f"{self.api.keep_reply}, and then {self.api.terms.result_form}."
            )
        return (
            f"The history holds neither the call to {named(call)} nor its result. "
            f"{self.api.keep_reply}, and then a {self.api.result} for each call."
        )

    def _why_unanswered(self, missing: list[Call]) -> str:
        call, calls, api = missing[0], self.calls, self.api
        mark = expected_mark(call)
        runs = [number for number, run in enumerate(self.toolkit.runs) if run.mark == mark]
        if (mishap := self.toolkit.mishap_of(call)) and not (runs and runs[0] >= self.tools_run):
            if dig(self.history[-1], "role") == "user":
                return (
                    f"The call to {named(call)} {mishap}, and your loop said so in a message with the role `user`, "
                    f"which answers no call. An error is a result like any other: {api.terms.result_form}."
                )
            return (
                f"The call to {named(call)} {mishap}, and your loop skipped it. A call that fails still needs "
                f"a {api.result}: say in it what went wrong."
            )
        carrier = next((message for message in self.history if mark in to_json(message)), None)
        if carrier is not None and dig(carrier, "role") != "tool":
            return (
                f"The result went back in a message with the role `{dig(carrier, 'role')}`, which answers no call. "
                f"Send it as {api.terms.result_form}."
            )
        if carrier is not None:
            return f"Several results went back in one message. Each call needs a {api.result} of its own."
        if runs and runs[0] >= self.tools_run:
            return (
                "Your loop asked the model again before it had answered every call of the reply. "
                "Move the request out of the `for`, so that it comes after all the results."
            )
        if runs and len(missing) == len(calls):
            return (
                f"Your code ran `{call.name}`, but its result never reached the history, so the model cannot see it. "
                f"The list that you send to the model needs a {api.result} that holds it."
            )
        if runs:
            which = (
                "the last result"
                if missing == calls[:-1]
                else "the first result"
                if missing == calls[1:]
                else "some results"
            )
            return (
                f"Your code ran every call, but kept only {which}. "
                "The line that appends a result belongs inside the `for`."
            )
        if len(missing) < len(calls) and self.toolkit.mishap_of(calls[calls.index(call) - 1]):
            return (
                f"One call failed, and your code never got to {named(call)}, which came after it. "
                "Put the `try` inside the `for`, so that each call fails alone."
            )
        if missing in (calls[1:], calls[:-1]) and self.toolkit.runs:
            return (
                f"The model asked for {counted(len(calls), 'call')} at once, and your code ran only the "
                f"{'first' if missing == calls[1:] else 'last'}. Go through all of {api.calls} before you go on or "
                f"return: each call needs its own {api.result}."
            )
        return (
            f"The model asked for {named(call)}, and your code never ran it. "
            f"Run every call, whatever its name, with `{api.run_call}`, and append its result."
        )

    def _content_problem(self, call: Call, content: str) -> str:
        toolkit, mark = self.toolkit, expected_mark(call)
        if mishap := toolkit.mishap_of(call):
            if not passes_for_success(content, toolkit):
                return ""
            return (
                f"The call to {named(call)} {mishap}, and your result does not say so: it is `{shorten(content)!r}`. "
                "The model believes what it reads, so tell it what went wrong."
            )
        runs = sum(run.mark == mark for run in toolkit.runs[: self.tools_run])
        asked = sum(expected_mark(other) == mark for message in self.history for other in calls_of(message))
        asked = max(asked, list(map(expected_mark, self.calls)).count(mark))
        strays = [other for other in self.calls if expected_mark(other) != mark and expected_mark(other) in content]
        if mark in content and strays:
            return (
                f"The result of {named(call)} holds another call's result too. "
                f"Each {self.api.result} holds its own alone."
            )
        if mark in content:
            return f"Your code ran {named(call)} {runs} times for one call. Run it once, and keep the result." * (
                runs > asked
            )
        if strays:
            return (
                f"The result under the id of {named(call)} belongs to another call. "
                "Keep each result with its own call's id."
            )
        if runs:
            return (
                f"`{call.name}` ran, but its {self.api.result} holds `{shorten(content)}` "
                "and not the whole value that it returned."
            )
        return self._why_it_never_ran(call, content)

    def _why_it_never_ran(self, call: Call, content: str) -> str:
        run_call = self.api.run_call
        if any(clue in content for clue in _UNPARSED):
            return (
                f"The arguments were never parsed, and your `except` hid the error: `{shorten(content, 120)}`. "
                "A call's `arguments` is a string, so pass it through `json.loads`."
            )
        if "<coroutine" in content:
            return f"`{call.name}` never ran: an `async` function runs only when you `await` it."
        asked = {expected_mark(other) for message in self.history for other in calls_of(message)}
        if instead := next((run for run in self.toolkit.runs[: self.tools_run] if run.mark not in asked), None):
            return (
                f"The model asked for {named(call)}, and your code ran `{instead.name}` with "
                f"`{shorten(instead.arguments)}`. Use the call's own name and arguments: `{run_call}`."
            )
        if looks_like_error(content):
            return (
                f"`{call.name}` never ran, and your code sent an error in its place: `{shorten(content, 120)}`. "
                f"Nothing is wrong with this call, and `{run_call}` runs it. If a `try` hides the cause, "
                "take it out to look."
            )
        if content.startswith("{"):
            return (
                f"This result comes from the notebook's own `{call.name}`, or from no tool at all. "
                f"The check brings tools of its own, so run each call with `{run_call}`."
            )
        return f"The result for `{call.name}` is made up: that tool never ran. Send what `{run_call}` returns."
