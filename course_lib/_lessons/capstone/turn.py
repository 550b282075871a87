"""Stage 4: the loop, for one turn of a chat."""

from dataclasses import replace
from functools import partial
from random import Random
from typing import Any

from ..kit import (
    Conversation,
    Exercise,
    Reply,
    Trial,
    WrittenReply,
    Wrong,
    as_reply,
    gist,
    loop_situations,
    plain,
    stop_situations,
    to_json,
    varied,
)
from . import shared
from .shared import PRODUCTS, SYSTEM, Interrupt, built_on, joined, past_turns, person
from .trimming import judge_trimmed

# The defaults in the starter.
MAX_STEPS = 6
TURNS = 5


def _look_up(random: Random, name: str = "get_order") -> tuple[str, str]:
    return name, to_json({"order_id": random.randint(100, 899)})


def _chat(
    random: Random, question: str, *rounds: WrittenReply | Reply, earlier: int = 0, verdicts: tuple[Any, ...] = (True,)
) -> Conversation:
    return Conversation(
        f"{question} I am in {random.choice(['Leeds', 'Cork', 'Ghent', 'Turin', 'Porto'])}.",
        rounds,
        shared.toolkit,
        earlier=[SYSTEM, *joined(past_turns(random, earlier))],
        arguments=lambda toolkit: [toolkit.functions, person(*verdicts)],
    )


_LOOPS = {
    "no call": lambda random: _chat(random, "Hello!"),
    "one call": lambda random: _chat(random, "Where is my order?", [_look_up(random)]),
    "several calls and rounds": lambda random: _chat(
        random,
        "Check my order, refund it, and price another.",
        [("list_orders", {})],
        [("get_order", {"order_id": 999}), _look_up(random, "refund_order")],
        [("find_products", {"name": random.choice(PRODUCTS)})],
    ),
    "text that comes with a call": lambda random: _chat(
        random, "Is it on its way?", replace(as_reply([_look_up(random)]), text="Let me look.")
    ),
    "a follow-up": lambda random: _chat(random, "And the other one?", [_look_up(random)], earlier=2),
}


def _play(take_turn: Any, conversation: Conversation, **keywords: int) -> Trial:
    trial = Trial(replace(conversation, keywords=keywords), take_turn)
    trial.outcome.result(trial.history)
    return trial


def _keeps_the_history(random: Random, take_turn: Any) -> None:
    trial = _play(take_turn, _chat(random, "Where is it?", [_look_up(random)], earlier=TURNS + 1))
    kept = list(map(gist, plain(trial.messages)))
    before = list(map(gist, trial.opening))
    if kept[: len(before)] != before:
        text = (
            "Your loop dropped or changed earlier entries of `messages`. Trim what you send, and keep the list whole."
        )
        raise Wrong(text, trial.messages)
    if kept[len(before) :] != list(map(gist, trial.history[-3:])):
        text = (
            "Afterwards, `messages` should end with this turn's call, its result and the answer, or the next turn "
            "will not know of them. Append each to the list that you were given, and not to a copy."
        )
        raise Wrong(text, trial.messages)
    for message in trial.messages:
        if not isinstance(message, dict):
            raise Wrong(
                f"`messages` holds a `{type(message).__name__}`, which JSON cannot save. Append `msg.to_dict()`."
            )


def _sends_recent_turns(keywords: dict[str, int], random: Random, take_turn: Any) -> None:
    trial = _play(take_turn, _chat(random, "Where is it?", [_look_up(random)], earlier=TURNS + 2), **keywords)
    for number, request in enumerate(trial.turns):
        this_turn = request.history[len(request.history) - 2 * number :]
        whole = [*trial.opening, *this_turn]
        judge_trimmed(request.history, whole, keywords.get("turns", TURNS), f"Request {number + 1}")


def _passes_approve_on(random: Random, take_turn: Any) -> None:
    trial = _play(take_turn, _chat(random, "Refund it.", [_look_up(random, "refund_order")], verdicts=(False,)))
    if trial.toolkit.runs:
        text = "The person would have said no, and the refund ran. Give every call to `run_call`, with `approve`."
        raise Wrong(text, trial.history)


def _keeps_each_result(random: Random, take_turn: Any) -> None:
    refunds = [_look_up(random, "refund_order"), _look_up(random, "refund_order")]
    trial = Trial(_chat(random, "Refund both.", refunds, verdicts=(True, Interrupt())), take_turn)
    if not isinstance(trial.outcome.error, Interrupt):
        trial.outcome.result(trial.history)
    if not any(run.mark in to_json(plain(trial.messages)) for run in trial.toolkit.runs):
        text = (
            "The customer approved one refund, and pressed Ctrl+C at the question about a second. `messages` lacks "
            "the result of the first. Append each result as soon as you have it, before the next call runs."
        )
        raise Wrong(text, trial.messages)


def _leaves_the_cut_reply_out(trial: Trial) -> None:
    if len(trial.messages) > len(trial.turns[-1].history):
        text = "The cut-off reply went into `messages`, where it would spoil every later turn. Raise before that."
        raise Wrong(text, trial.messages)


TAKE_TURN = Exercise(
    name="take_turn",
    parameters=("client", "model", "messages", "functions", "approve"),
    starter='''\
def take_turn(client, model, messages, functions, approve, max_steps=6, turns=5):
    """Answer the question at the end of `messages`, which grows. Return the text."""
    ...  # TODO''',
    hints=(
        "It is lesson 06's loop, with the hard parts handed to `recent_turns` and `run_call`.",
        (
            "Inside `for _ in range(max_steps)`: ask, test `finish_reason`, append `msg.to_dict()`, return if there "
            "are no calls, and append a result for each. Raise after the loop."
        ),
    ),
    solution="""\
def take_turn(client, model, messages, functions, approve, max_steps=6, turns=5):
    for _ in range(max_steps):
        response = client.chat.completions.create(
            model=model, messages=recent_turns(messages, turns), tools=TOOLS
        )
        if not is_whole(response.choices[0].finish_reason):
            raise RuntimeError("The reply was cut off.")
        msg = response.choices[0].message
        messages.append(msg.to_dict())
        if not msg.tool_calls:
            return msg.content
        for call in msg.tool_calls:
            messages.append(run_call(call, functions, approve))
    raise RuntimeError(f"No answer after {max_steps} requests.")""",
    skeleton="""\
def take_turn(client, model, messages, functions, approve, max_steps=6, turns=5):
    for _ in range(max_steps):
        sent = ____  # the part of the history that the model gets
        response = client.chat.completions.create(
            model=model, messages=sent, tools=TOOLS
        )
        if ____:  # the reply was cut off
            raise RuntimeError("The reply was cut off.")
        msg = response.choices[0].message
        messages.append(____)  # the reply, as a dict
        if not msg.tool_calls:
            return msg.content
        for call in msg.tool_calls:
            messages.append(____)  # this call's tool message
    raise RuntimeError(f"No answer after {max_steps} requests.")""",
    situations=built_on(
        ["run_call", "recent_turns"],
        loop_situations(_LOOPS)
        | varied(
            {
                "the history afterwards": _keeps_the_history,
                "a long chat": partial(_sends_recent_turns, {}),
                "fewer turns": partial(_sends_recent_turns, {"turns": 2}),
                "a refusal": _passes_approve_on,
                "an interrupt between two calls": _keeps_each_result,
            }
        )
        | stop_situations(_chat, _look_up, MAX_STEPS, _leaves_the_cut_reply_out),
    ),
)
