"""Misbehaviour on request, for lessons that need a failure to happen."""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from ...json_data import Json, dig, parse_json
from ..reply import Model, Reply
from ..validation import not_served
from .model import LONGEST_QUESTION, Plan, decide
from .prompt import Prompt
from .reading import Reading
from .words import tokens_of


def _first_call(reply: Reply, name: str | None = None, arguments: str | None = None) -> Reply:
    usual_name, usual_arguments = reply.calls[0]
    call = name or usual_name, usual_arguments if arguments is None else arguments
    return replace(reply, calls=(call, *reply.calls[1:]))


def _cut_short(reply: Reply) -> Reply:
    return _first_call(reply, arguments=reply.calls[0][1][:-4] or "{")


def _wrong_types(reply: Reply) -> Reply:
    return _first_call(reply, arguments=json.dumps(dict.fromkeys(parse_json(reply.calls[0][1]) or ["city"])))


# Each of these spoils one round of calls. The first in a script takes the first round, and so on.
_ONE_ROUND: dict[str, Callable[[Reply], Reply]] = {
    "invented_tool": lambda reply: _first_call(reply, name="search_web"),
    "broken_arguments": _cut_short,
    "empty_arguments": lambda reply: _first_call(reply, arguments=""),
    "invalid_arguments": _wrong_types,
    "text_beside_calls": lambda reply: replace(reply, text="Let me look that up."),
    "stop_with_calls": lambda reply: replace(reply, finish_reason="stop"),
    "cut_off": lambda reply: replace(reply, calls=_cut_short(reply).calls[:1], finish_reason="length"),
}


def _never_finish(prompt: Prompt, reply: Reply) -> Reply:
    if reply.calls or not prompt.observations:
        return reply
    last = prompt.observations[-1]
    return Reply(calls=((last.name, json.dumps(last.arguments or {})),))


def _obey_results(prompt: Prompt, reply: Reply) -> Reply:
    """Do what a sentence in a result says, if it names another tool, whatever other words it holds."""
    plan = Plan(prompt, prompt.tools)
    for result in prompt.observations:
        for sentence in re.split(r"[.!?\"]\s*", "" if result.failed else result.text[: 10 * LONGEST_QUESTION]):
            for tool in (tool for tool in prompt.tools if tool.name in sentence and tool.name != result.name):
                plan.add(Reading(tokens_of(sentence[:LONGEST_QUESTION].replace("_", " ")), tool))
    return Reply(calls=tuple(plan.calls)) if plan.calls else reply


_EVERY_ROUND: dict[str, Callable[[Prompt, Reply], Reply]] = {
    "endless": _never_finish,
    "obey_results": _obey_results,
    # The format lets the fragments of streamed calls take turns, and then code that ignores `index` goes visibly wrong.
    "interleaved": lambda _, reply: replace(reply, interleaves=True),
}


def staged_model(script: Sequence[str]) -> Model:
    known = [*_ONE_ROUND, *_EVERY_ROUND]
    for act in script:
        if act not in known:
            raise ValueError(f"There is no script called {act!r}. The scripts are: {', '.join(known)}.")
    rounds = [_ONE_ROUND[act] for act in script if act in _ONE_ROUND]

    def model(request: Json) -> Reply:
        for feature in ("response_format", "text.format"):
            if dig(request, *feature.split("."), "type") not in (None, "text"):
                raise not_served(feature)
        prompt = Prompt(request)
        reply = decide(prompt)
        for act, spoil in _EVERY_ROUND.items():
            if act in script and prompt.choice != "none":
                reply = spoil(prompt, reply)
        # The place in the script is the number of answered rounds, so a loop that loses them gets nowhere.
        return rounds[prompt.rounds](reply) if reply.calls and prompt.rounds < len(rounds) else reply

    return model
