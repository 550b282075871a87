"""The exercise of 02_mental_model."""

import re
from typing import Any

from ..examples import UNSEEN_REPLY
from .kit import Exercise, Wrong, calls_of, dig, judge_history, plain, shorten, text_of

_FACTS = {"get_weather": {"19", "windy"}, "get_location": {"kyoto"}}
_FACT = re.compile(r"(?<![\d-])19(?!\d)|windy|kyoto")


def _history(results: Any) -> list[Any]:
    if not isinstance(results, list | tuple):
        raise Wrong(f"The answer is a list of messages, one for each call, and this is a `{type(results).__name__}`.")
    opening = [{"role": "user", "content": "What is the weather in Osaka, and where am I?"}, plain(UNSEEN_REPLY)]
    if any(calls_of(plain(message)) for message in results):
        raise Wrong("The model's reply is in the history already. List only the messages that come after it.")
    return [*opening, *plain(results)]


def _is_accepted(results: Any) -> None:
    history = _history(results)
    for index, entry in enumerate(history):
        if dig(entry, "role") is None:
            text = (
                f"`{shorten(entry)}` is not a message. A result goes into a dict that says which call it answers: "
                '`{"role": "tool", "tool_call_id": ..., "content": ...}`.'
            )
            raise Wrong(text, history, index)
    judge_history(history)


def _holds_the_results(results: Any) -> None:
    history = _history(results)
    for call in calls_of(history[1]):
        index = next((at for at, message in enumerate(history) if dig(message, "tool_call_id") == call.id), None)
        content = "" if index is None else text_of(history[index]).lower()
        if set(_FACT.findall(content)) != _FACTS[call.name]:
            text = f"The message that answers `{call.id}` should hold what `{call.name}` returns for that call's"
            raise Wrong(f"{text} arguments, and no other result.", history, index)


def _holds_nothing_else(results: Any) -> None:
    history = _history(results)
    for index, message in enumerate(history[2:], 2):
        if dig(message, "role") != "tool":
            text = "This is no result. Append one `tool` message for each call, and nothing more."
            raise Wrong(f"{text} Only the model writes the answer, when you ask again.", history, index)


TWO_RESULTS = Exercise(
    name="two_results",
    parameters=None,
    starter="two_results = ...  # TODO: a list of the messages that your app appends next",
    hints=(
        (
            "The reply holds two calls, so it needs two messages. "
            "Each is a dict with `role`, `tool_call_id` and `content`."
        ),
        (
            'The role is `"tool"`. Copy each id from the reply. The content is text: '
            "`json.dumps(get_location())` is one of them."
        ),
    ),
    solution="""\
two_results = [
    {"role": "tool", "tool_call_id": "call_Rk2p", "content": json.dumps(get_weather("Osaka"))},
    {"role": "tool", "tool_call_id": "call_9fTw", "content": json.dumps(get_location())},
]""",
    skeleton="""\
two_results = [
    # Each gap is either the id of a call in the reply, or a tool's result as text.
    {"role": "tool", "tool_call_id": ____, "content": json.dumps(get_weather("Osaka"))},
    {"role": "tool", "tool_call_id": ____, "content": ____},
]""",
    situations={
        "the API accepts the history": _is_accepted,
        "each call gets its own result": _holds_the_results,
        "nothing else is added": _holds_nothing_else,
    },
)

EXERCISES = [TWO_RESULTS]
