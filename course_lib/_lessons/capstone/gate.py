"""Stage 2: one call, with approval before a write and a result whatever happens."""

from functools import partial
from random import Random
from typing import Any

from ..kit import Call, Exercise, Outcome, Wrong, attempt, globals_of, judge_gate, parse_json, shorten, text_of, varied
from . import shared

_READS = ("find_products", "list_orders", "get_order")


def get_gift_card() -> dict[str, str]:
    return {"gift_card": "bought"}


def _answers(calls: list[tuple[str, str, Any]], random: Random, run_call: Any) -> None:
    """Each call is a name, its arguments, and what the person would say."""
    order = str(random.randint(100, 899))
    for name, written, verdict in calls:
        arguments = written.replace("ORDER", order)
        _answers_one(Call(f"call{random.randint(10_000, 99_999)}", name, arguments), verdict, run_call)


def _answers_one(call: Call, verdict: Any, run_call: Any) -> None:
    toolkit = shared.toolkit(get_gift_card)
    notebook = globals_of(run_call)

    def run(sdk_call: Any, approve: Any) -> Outcome:
        # An answer may run only what is in `TOOLS`, and the check has a tool that the notebook does not.
        offered = notebook.get("TOOLS", [])
        notebook["TOOLS"] = toolkit.schemas()
        try:
            outcome = attempt(run_call, sdk_call, toolkit.functions, approve)
        finally:
            notebook["TOOLS"] = offered
        if not (call.arguments or toolkit.runs or outcome.error):
            raise Wrong('Empty `arguments` mean `{}`, so use `call.function.arguments or "{}"`.')
        return outcome

    may_run = call.name in _READS or verdict
    history = judge_gate(call, toolkit, run, is_safe=call.name in _READS, verdict=verdict)
    content = text_of(history[1])
    is_refusal = notebook.get("REFUSAL") in (content, parse_json(content) or content)
    if is_refusal and may_run:
        raise Wrong("Nobody refused this call, and your result is `REFUSAL`. Say what went wrong.", history, 1)
    if not (is_refusal or may_run):
        raise Wrong(f"`approve` said no, and your result is `{shorten(content)!r}`. Send `REFUSAL`.", history, 1)
    for ran in toolkit.runs:
        if ran.has_failed and str(ran.error) not in content:
            text = f"The tool said `{ran.error}`, and the model is not told. Put the error in the content."
            raise Wrong(text, history, 1)
        if not ran.has_failed and parse_json(content) is None:
            raise Wrong(f"The content is `{shorten(content)}`, which is not JSON. Use `json.dumps`.", history, 1)


_ORDER = '{"order_id": ORDER}'
_CALLS: dict[str, list[tuple[str, str, Any]]] = {
    "tools that only read": [("get_order", _ORDER, False), ("find_products", '{"name": "mug ORDER"}', False)],
    "an approved refund": [("refund_order", _ORDER, True)],
    "a refused refund": [("refund_order", _ORDER, False)],
    "an answer that is not a yes": [("refund_order", _ORDER, None), ("refund_order", _ORDER, "")],
    "the same call again": [("refund_order", _ORDER, verdict) for verdict in (True, False, True)],
    "a tool that is added later": [("get_gift_card", "{}", False), ("get_gift_card", "{}", True)],
    "no arguments": [("list_orders", "{}", False), ("list_orders", "", False)],
    "a tool that raises": [
        ("get_order", '{"order_id": 9ORDER}', False),
        ("refund_order", '{"order_id": 9ORDER}', True),
    ],
    "broken arguments": [
        ("get_order", '{"order_id": ORDER', False),
        ("get_order", '{"number": ORDER}', False),
        ("refund_order", "[ORDER]", True),
    ],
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
        "There are three kinds of content: an error, the result and `REFUSAL`. One `return` can wrap any of them.",
        (
            'The text is `call.function.arguments or "{}"`. If `error_in` gives `None`, parse it. Then test '
            "`if name in SAFE or approve(name, args)`, and let `observe` run the tool."
        ),
    ),
    solution="""\
def run_call(call, functions, approve):
    name = call.function.name
    text = call.function.arguments or "{}"
    content = error_in(name, text, schemas_of(TOOLS, functions))
    if content is None:
        args = json.loads(text)
        if name in SAFE or approve(name, args):
            content = observe(name, functions[name], args)
        else:
            content = REFUSAL
    return {"role": "tool", "tool_call_id": call.id, "content": content}""",
    skeleton="""\
def run_call(call, functions, approve):
    name = call.function.name
    text = call.function.arguments or "{}"
    content = error_in(name, text, schemas_of(TOOLS, functions))
    if content is None:
        args = ____  # the arguments, as a dict
        if ____:  # the tool is safe, or the person says yes
            content = ____  # run the tool, with observe
        else:
            content = REFUSAL
    return {"role": "tool", "tool_call_id": call.id, "content": content}""",
    situations=varied({title: partial(_answers, calls) for title, calls in _CALLS.items()}),
)
