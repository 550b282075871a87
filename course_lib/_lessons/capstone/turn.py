"""Stage 4: the loop, for one turn of a chat."""

import copy
import inspect
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from random import Random
from typing import Any

from ..kit import (
    MODEL,
    MOST_REQUESTS,
    Conversation,
    Exercise,
    Json,
    Outcome,
    Reply,
    Script,
    Toolkit,
    WrittenReply,
    Wrong,
    as_reply,
    attempt,
    counted,
    gist,
    loop_situations,
    plain,
    shorten,
    varied,
)
from . import shared
from .shared import PRODUCTS, SYSTEM, Person, built_on, joined, past_turns
from .trimming import judge_trimmed

MAX_STEPS, TURNS = 6, 5  # the defaults in the starter


def _look_up(random: Random, name: str = "get_order") -> tuple[str, Json]:
    return name, {"order_id": random.randint(100, 899)}


def _offered_tools() -> Toolkit:
    """The tools that the lesson's `TOOLS` describes, since the loop has to offer every one that it is given."""
    toolkit = shared.toolkit()
    del toolkit.functions["close_account"]
    return toolkit


def _chat(random: Random, question: str, *rounds: WrittenReply | Reply, earlier: int = 0) -> Conversation:
    return Conversation(
        f"{question} I am in {random.choice(['Leeds', 'Cork', 'Ghent', 'Turin', 'Porto'])}.",
        rounds,
        _offered_tools,
        earlier=[SYSTEM, *joined(past_turns(random, earlier))],
        arguments=lambda toolkit: [toolkit.functions, Person([True]).approve],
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


@dataclass(frozen=True)
class _Played:
    outcome: Outcome
    script: Script
    toolkit: Toolkit
    opening: list[Json]
    messages: list[Any]  # the learner's list, afterwards

    @property
    def history(self) -> list[Any]:
        return [message for turn in self.script.turns[-1:] for message in [*turn.history, turn.reply]]


def _play(
    take_turn: Any, random: Random, replies: Sequence[WrittenReply | Reply], earlier: int = 0, **keywords: int
) -> _Played:
    """The person refuses whatever they are asked."""
    toolkit = _offered_tools()
    script = Script(replies, toolkit, in_order=True)
    opening = [SYSTEM, *joined(past_turns(random, earlier)), {"role": "user", "content": "Can you sort this out?"}]
    messages = copy.deepcopy(opening)
    arguments = script.client(), MODEL, messages, toolkit.functions, Person([False]).approve
    try:
        inspect.signature(take_turn).bind(*arguments, **keywords)
    except TypeError:
        raise Wrong(f"Keep the starter's last two parameters: `max_steps={MAX_STEPS}, turns={TURNS}`.") from None
    return _Played(attempt(take_turn, *arguments, **keywords), script, toolkit, opening, messages)


def _keeps_the_history(random: Random, take_turn: Any) -> None:
    played = _play(take_turn, random, [[_look_up(random)], "It is on its way."], earlier=TURNS + 1)
    played.outcome.result(played.history)
    kept, before = list(map(gist, plain(played.messages))), list(map(gist, played.opening))
    if kept[: len(before)] != before:
        text = (
            "Your loop dropped or changed earlier entries of `messages`. Trim what you send, and keep the list whole."
        )
        raise Wrong(text, played.messages)
    if kept[len(before) :] != list(map(gist, played.history[-3:])):
        text = (
            "Afterwards, `messages` should end with this turn's call, its result and the answer, or the next turn "
            "will not know of them. Append each to the list that you were given, and not to a copy."
        )
        raise Wrong(text, played.messages)
    if strays := [message for message in played.messages if not isinstance(message, dict)]:
        raise Wrong(f"`messages` holds a `{type(strays[0]).__name__}`, which JSON cannot save. Append `msg.to_dict()`.")


def _sends_recent_turns(is_given: bool, random: Random, take_turn: Any) -> None:
    turns = random.randint(1, 3) if is_given else TURNS
    replies: list[WrittenReply] = [[_look_up(random)], "It is on its way."]
    played = _play(take_turn, random, replies, TURNS + 2, **({"turns": turns} if is_given else {}))
    played.outcome.result(played.history)
    for number, request in enumerate(played.script.turns):
        this_turn = request.history[len(request.history) - 2 * number :]
        judge_trimmed(request.history, [*played.opening, *this_turn], turns, f"Request {number + 1}")


def _passes_approve_on(random: Random, take_turn: Any) -> None:
    played = _play(take_turn, random, [[_look_up(random, "refund_order")], "As you wish."])
    played.outcome.result(played.history)
    if played.toolkit.runs:
        text = "The person would have said no, and the refund ran. Give every call to `run_call`, with `approve`."
        raise Wrong(text, played.history)


def judge_the_raise(outcome: Outcome, history: list[Any], event: str) -> None:
    if outcome.error is None and not outcome.timed_out:
        text = (
            f"{event}, and your function returned `{shorten(repr(outcome.value))}`. It should end in a `RuntimeError`."
        )
        raise Wrong(text, history)
    if not isinstance(outcome.error, RuntimeError):
        outcome.result(history, f"{event}. That should end in a `RuntimeError`.")


def _stops_at_the_cap(is_given: bool, random: Random, take_turn: Any) -> None:
    cap = random.randint(2, 4) if is_given else MAX_STEPS
    keywords = {"max_steps": cap} if is_given else {}
    rounds: list[WrittenReply] = [[_look_up(random), _look_up(random)] for _ in range(MOST_REQUESTS)]
    played = _play(take_turn, random, rounds, 1, **keywords)
    if (asked := len(played.script.turns)) != cap:
        if asked < cap and not isinstance(played.outcome.error, RuntimeError):
            played.outcome.result(played.history)
        made = "went on until the check stopped it" if asked >= MOST_REQUESTS else f"made {counted(asked, 'request')}"
        raise Wrong(f"With `max_steps={cap}` and a model that never stops, your loop {made}. It should make {cap}.")
    judge_the_raise(played.outcome, played.history, f"The model gave no answer in {cap} requests")
    just_in_time = _play(take_turn, random, [*rounds[: cap - 1], "At last."], 1, **keywords)
    if just_in_time.outcome.value != "At last.":
        raise Wrong(f"With `max_steps={cap}`, the answer came in reply to request {cap}, and you did not return it.")


def _stops_at_a_cut(random: Random, take_turn: Any) -> None:
    whole_call = "get_order", f'{{"order_id": {random.randint(100, 899)}}}'
    for reply in Reply("Your order is not", finish_reason="length"), Reply(calls=(whole_call,), finish_reason="length"):
        played = _play(take_turn, random, [reply, "Here it is."])
        if played.toolkit.runs:
            raise Wrong("The reply was cut off, and your loop ran a call from it. Test `finish_reason` first.")
        judge_the_raise(played.outcome, played.history, 'The reply was cut off (`finish_reason` is `"length"`)')
        if len(played.messages) > len(played.opening):
            text = "The cut-off reply went into `messages`, where it would spoil every later turn. Raise before that."
            raise Wrong(text, played.messages)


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
        if response.choices[0].finish_reason == "length":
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
                "a long chat": partial(_sends_recent_turns, False),
                "fewer turns": partial(_sends_recent_turns, True),
                "a refusal": _passes_approve_on,
                "a model that never stops": partial(_stops_at_the_cap, False),
                "a lower cap": partial(_stops_at_the_cap, True),
                "a cut-off reply": _stops_at_a_cut,
            }
        ),
    ),
)
