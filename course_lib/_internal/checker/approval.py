"""Judge code that answers one call, and asks a person first unless the tool is safe."""

from collections.abc import Callable
from typing import Any

from openai.types.chat import ChatCompletionMessageFunctionToolCall

from ..history.messages import Call, plain, text_of
from ..json_data import parse_json
from ..wording import shorten
from .attempt import Outcome
from .exercise import Wrong
from .results import cause_of_crash, is_empty_result, judge_history, judge_results, named
from .tools import Toolkit


def judge_gate(
    call: Call, toolkit: Toolkit, run: Callable[[Any, Any], Outcome], *, is_safe: bool, verdict: Any
) -> list[Any]:
    """`run(call, approve)` attempts the answer, and the person says `verdict`. Returns the reply and its result."""
    history: list[Any] = [{"role": "assistant", "content": None, "tool_calls": [call.as_json()]}]
    questions = []

    def approve(name: Any, args: Any) -> Any:
        questions.append((name, args, len(toolkit.runs)))
        return verdict

    outcome = run(ChatCompletionMessageFunctionToolCall.model_validate(call.as_json()), approve)
    cause = cause_of_crash(outcome.error, [call], toolkit)
    if questions and not verdict and isinstance(outcome.error, PermissionError | RuntimeError | ValueError):
        cause = "Every call gets a tool message, a refused one too. An error would end the whole run."
    result = plain(outcome.result(history, cause))
    if is_safe and questions:
        text = f"`{call.name}` is a safe tool, and you asked for approval."
        raise Wrong(f"{text} A person who is asked about every call soon stops reading the questions.", history)
    problem = _approval_problem(call, questions, verdict, has_run=bool(toolkit.runs))
    is_broken = toolkit.mishap_of(call) and not toolkit.runs  # nobody has to be asked about a call that cannot run
    if problem and not (is_safe or is_broken):
        raise Wrong(problem, history)
    if not isinstance(result, dict):
        text = f"Your function returned `{shorten(repr(result))}`. Every call gets a tool message, a refused one too."
        raise Wrong(text, history)
    history.append(result)
    if is_safe or verdict:
        judge_results([call], history, toolkit)
        return history
    judge_history(history, 'A refusal needs the role `"tool"`, the call\'s id, and text. `json.dumps` makes text.')
    if is_empty_result(text_of(result)):
        text = "`approve` said no, and your result does not say so. The model would tell the user that it was done."
        raise Wrong(f"{text} Say that the call was not approved.", history, 1)
    return history


def _approval_problem(call: Call, questions: list[Any], verdict: Any, has_run: bool) -> str:
    if not questions:
        return f"`{call.name}` is not a safe tool, and your code never called `approve`. Every other tool needs a yes."
    name, args, tools_run = questions[0]
    if tools_run:
        return f"Your code ran `{call.name}` first and asked afterwards. Then a no cannot stop it."
    if len(questions) > 1:
        return "Your code asked for approval twice for one call. Ask once, and keep the answer."
    if name != call.name or args != parse_json(call.arguments or "{}"):
        return "The person has to see what will run. Call `approve` with the tool's name and the parsed arguments."
    if has_run and not verdict:
        return f"`approve` returned `{verdict!r}`, which is not a yes, and your code ran {named(call)} anyway."
    if verdict and not has_run:
        return f"`approve` said yes, and your code did not run {named(call)}."
    return ""
