"""The exercise of 10_responses_api."""

from dataclasses import replace
from functools import partial
from typing import Any

from .kit import RESPONSES, Exercise, judge_loop
from .travel import CONVERSATIONS


def _ported(title: str, loop: Any, reasons: bool = False) -> None:
    conversation = CONVERSATIONS[title]
    texts = [message for message in conversation.earlier if set(message) == {"role", "content"}]  # alike in both APIs
    judge_loop(replace(conversation, earlier=texts, api=RESPONSES, reasons=reasons), loop)


RESPONSES_AGENT = Exercise(
    name="responses_agent",
    parameters=("client", "model", "items", "tools", "functions"),
    starter='''\
def responses_agent(client, model, items, tools, functions):
    """run_agent for the Responses API. `tools` is already flat."""
    ...  # TODO''',
    hints=(
        (
            'The calls are the items of `response.output` whose `type` is `"function_call"`. '
            "The loop ends when there are none."
        ),
        (
            "`items += response.output` appends the reply. Each result has `type`, `call_id` and `output`. "
            "The answer is `response.output_text`."
        ),
    ),
    solution="""\
def responses_agent(client, model, items, tools, functions):
    while True:
        response = client.responses.create(model=model, input=items, tools=tools)
        items += response.output
        calls = [item for item in response.output if item.type == "function_call"]
        if not calls:
            return response.output_text
        for call in calls:
            result = functions[call.name](**json.loads(call.arguments))
            output = json.dumps(result)
            items.append({"type": "function_call_output", "call_id": call.call_id, "output": output})""",
    skeleton="""\
def responses_agent(client, model, items, tools, functions):
    while True:
        response = client.responses.create(model=model, input=items, tools=tools)
        items += ____  # every item of the reply
        calls = [item for item in response.output if ____]  # only the calls
        if not calls:
            return ____  # the reply's text
        for call in calls:
            result = functions[call.name](**json.loads(call.arguments))
            items.append(____)  # a dict with type, call_id and output""",
    situations={
        **{title: partial(_ported, title) for title in CONVERSATIONS},
        "a model that reasons": partial(_ported, "three rounds", reasons=True),
        "reasoning, text and calls": partial(_ported, "text beside calls", reasons=True),
    },
)

EXERCISES = [RESPONSES_AGENT]
