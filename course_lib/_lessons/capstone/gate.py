"""Stage 2: one call, with approval before a write and a result whatever happens."""

from functools import partial
from random import Random
from typing import Any

from ...examples import written_reply
from ..kit import (
    Call,
    Exercise,
    Wrong,
    attempt,
    globals_of,
    judge_results,
    named,
    parse_json,
    plain,
    shorten,
    text_of,
    varied,
)
from . import shared

_READS = ("find_products", "list_orders", "get_order")


def _answers(calls: list[tuple[str, str, Any]], random: Random, run_call: Any) -> None:
    """Each call is a name, its arguments, and what the person would say."""
    order = str(random.randint(100, 899))
    for name, written, verdict in calls:
        arguments = written.replace("ORDER", order)
        _answers_one(Call(f"call{random.randint(10_000, 99_999)}", name, arguments), verdict, run_call)


def _answers_one(call: Call, verdict: Any, run_call: Any) -> None:
    toolkit, reply = shared.toolkit(), written_reply(call)
    asked: list[tuple[Any, Any, int]] = []

    def approve(name: Any, args: Any) -> Any:
        asked.append((name, args, len(toolkit.runs)))
        return verdict

    history = [plain(reply)]
    outcome = attempt(run_call, (reply.tool_calls or [])[0], toolkit.functions, approve)
    mishap = toolkit.mishap_of(call)
    cause = f"The call {mishap}. Catch that, and send the error as the result." if mishap else ""
    result = plain(outcome.result(history, cause))
    if not isinstance(result, dict):
        raise Wrong(f"Your function returned `{shorten(repr(result))}`. Every call gets a tool message.", history)
    history.append(result)
    is_refused = call.name not in _READS and not verdict
    if call.name in _READS and asked:
        raise Wrong(f"`{call.name}` is in `SAFE`, and you asked for approval. Ask only about the other tools.")
    if call.name not in _READS and (toolkit.runs or not mishap):
        _judge_the_question(call, asked, history)
    if is_refused and toolkit.runs:
        said = "said no" if verdict is False else f"returned `{verdict!r}`, which is not a yes"
        raise Wrong(f"`approve` {said}, and your code ran {named(call)} anyway.", history, 1)
    content, refusal = text_of(result), globals_of(run_call).get("REFUSAL")
    if not is_refused:
        if not (call.arguments or toolkit.runs):
            raise Wrong('Empty `arguments` mean `{}`, so parse `call.function.arguments or "{}"`.', history, 1)
        judge_results([call], history, toolkit)
        for run in toolkit.runs:
            if run.has_failed and str(run.error) not in content:
                text = f"The tool said `{run.error}`, and the model is not told. Put the error in the content."
                raise Wrong(text, history, 1)
        if not mishap and parse_json(content) is None:
            raise Wrong(f"The content is `{shorten(content)}`, which is not JSON. Use `json.dumps`.", history, 1)
    elif result.get("role") != "tool" or result.get("tool_call_id") != call.id:
        raise Wrong('A refusal is a result too. It needs the role `"tool"`, and the call\'s id.', history, 1)
    elif refusal not in (content, parse_json(content) or content):
        raise Wrong(f"`approve` said no, and your result is `{shorten(content)!r}`. Send `REFUSAL`.", history, 1)


def _judge_the_question(call: Call, asked: list[tuple[Any, Any, int]], history: list[Any]) -> None:
    if not asked:
        text = f"`{call.name}` is not in `SAFE`, and your code never called `approve`. Every other tool needs a yes."
        raise Wrong(text, history)
    name, args, tools_run = asked[0]
    if tools_run:
        raise Wrong(f"Your code ran `{call.name}` first and asked afterwards. By then the money is gone.", history)
    if len(asked) > 1:
        raise Wrong("Your code asked for approval twice for one call. Ask once, and keep the answer.", history)
    if (name, args) != (call.name, parse_json(call.arguments or "{}")):
        raise Wrong("Call `approve(name, args)` with the tool's name and the parsed arguments.", history)


_ORDER = '{"order_id": ORDER}'
_CALLS: dict[str, list[tuple[str, str, Any]]] = {
    "tools that only read": [("get_order", _ORDER, False), ("find_products", '{"name": "mug ORDER"}', False)],
    "an approved refund": [("refund_order", _ORDER, True)],
    "a refused refund": [("refund_order", _ORDER, False)],
    "an answer that is not a yes": [("refund_order", _ORDER, None), ("refund_order", _ORDER, "")],
    "the same call again": [("refund_order", _ORDER, verdict) for verdict in (True, False, True)],
    "a tool that is added later": [("close_account", "{}", False), ("close_account", "{}", True)],
    "no arguments": [("list_orders", "{}", False), ("list_orders", "", False)],
    "a tool that raises": [
        ("get_order", '{"order_id": 9ORDER}', False),
        ("refund_order", '{"order_id": 9ORDER}', True),
    ],
    "broken arguments": [("get_order", '{"order_id": ORDER', False), ("get_order", '{"number": ORDER}', False)],
    "an unknown tool": [("track_parcel", _ORDER, True)],
}

RUN_CALL = Exercise(
    name="run_call",
    parameters=("call", "functions", "approve"),
    starter='''\
def run_call(call, functions, approve):
    """Return the tool message for one call, whether it runs, fails or is refused."""
    ...  # TODO''',
    hints=(
        "There are three kinds of content: the result, `REFUSAL` and an error. One `return` can wrap any of them.",
        (
            'Inside one `try`, parse `call.function.arguments or "{}"`, and then test '
            "`if name in SAFE or approve(name, args)`. The `except` makes text of the error."
        ),
    ),
    solution="""\
def run_call(call, functions, approve):
    name = call.function.name
    try:
        if name not in functions:
            raise LookupError(f"No tool has that name. There are {list(functions)}.")
        args = json.loads(call.function.arguments or "{}")
        if name in SAFE or approve(name, args):
            content = json.dumps(functions[name](**args), default=str)
        else:
            content = REFUSAL
    except Exception as error:
        content = f"Error: {error}"
    return {"role": "tool", "tool_call_id": call.id, "content": content}""",
    skeleton="""\
def run_call(call, functions, approve):
    name = call.function.name
    try:
        if name not in functions:
            raise LookupError(f"No tool has that name. There are {list(functions)}.")
        args = ____  # the arguments as a dict, also when they are empty
        if ____:  # the tool is safe, or the person says yes
            content = json.dumps(____, default=str)  # run the tool
        else:
            content = REFUSAL
    except Exception as error:
        content = ____  # text that holds the error's own words
    return {"role": "tool", "tool_call_id": call.id, "content": content}""",
    situations=varied({title: partial(_answers, calls) for title, calls in _CALLS.items()}),
)
