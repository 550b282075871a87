"""Judge a loop that has to raise a `RuntimeError` at a cut-off reply, and after `max_steps` requests."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from random import Random
from typing import Any

from ..backends.reply import Reply
from ..wording import counted, shorten
from .attempt import Outcome
from .exercise import Situation, Wrong
from .loops import judge_loop
from .requests import judge_requests
from .trial import Conversation, Trial

_SPARE_ROUNDS = 3  # after the cap, so that a loop which miscounts is told by how much


def stop_situations(
    chat: Callable[..., Conversation],
    a_call: Callable[[Random], tuple[str, str]],
    max_steps: int,
    after_a_cut: Callable[[Trial], None] = lambda _: None,
) -> dict[str, Situation]:
    """`chat(random, question, *rounds)` makes a conversation. `max_steps` is the loop's default."""

    def conversation(rounds: int, *last: Reply, **keywords: int) -> Conversation:
        random = Random(rounds)
        # With two calls a round and an earlier reply, a count of calls or of messages is no count of requests.
        replies = [Reply(calls=(a_call(random), a_call(random))) for _ in range(rounds)]
        made = chat(random, "Please sort this out.", *replies, *last)
        earlier = {"role": "user", "content": "Can you help?"}, {"role": "assistant", "content": "Yes. What with?"}
        return replace(made, earlier=[*made.earlier, *earlier], keywords=keywords)

    def stops_at_a_cut(rounds: int, reply: Reply, loop: Any) -> None:
        after_a_cut(_judge_cut_off(conversation(rounds, replace(reply, finish_reason="length")), loop))

    def stops_at_the_cap(cap: int, loop: Any, **keywords: int) -> None:
        _judge_cap(Trial(conversation(cap + _SPARE_ROUNDS, **keywords), loop), cap)

    def answers_at_the_cap(loop: Any) -> None:
        for cap in (3, 1):
            _judge_last_answer(Trial(conversation(cap - 1, max_steps=cap), loop), cap)

    name, arguments = a_call(Random(0))
    # The first call is whole, so a loop that never looks at finish_reason runs it.
    calls = (name, arguments), (name, arguments[:-2])
    return {
        "a cut-off call": partial(stops_at_a_cut, 0, Reply(calls=calls)),
        "a cut-off answer": partial(stops_at_a_cut, 1, Reply("You will certainly not")),
        "calls without end": partial(stops_at_the_cap, max_steps),
        "a lower cap": partial(stops_at_the_cap, 2, max_steps=2),
        "a higher cap": partial(stops_at_the_cap, max_steps + 1, max_steps=max_steps + 1),
        "an answer at the cap": answers_at_the_cap,
    }


def judge_the_raise(outcome: Outcome, history: list[Any], event: str) -> None:
    if outcome.error is None and not outcome.timed_out:
        text = f"{event}, and your function returned `{shorten(repr(outcome.value))}`"
        raise Wrong(f"{text}, which its caller would take for the answer. Raise a `RuntimeError`.", history)
    if type(outcome.error) in (Exception, ValueError, TimeoutError, AssertionError):
        outcome.result(history, f"{event}, so stopping is right. The exercise asks for a `RuntimeError`.")
    if not isinstance(outcome.error, RuntimeError) or isinstance(outcome.error, RecursionError):
        outcome.result(history)


def _judge_cut_off(conversation: Conversation, loop: Any) -> Trial:
    trial = Trial(conversation, loop)
    due = len(conversation.rounds)
    judge_requests(trial, due)
    if len(trial.turns) < due:
        judge_loop(conversation, loop)  # it stopped for another reason, which this names
    turn = trial.turns[due - 1]
    history = [*turn.history, turn.reply]
    if len(trial.toolkit.runs) > turn.tools_run:
        text = 'The reply was cut off, and your loop ran a call from it. Test for `finish_reason == "length"` first.'
        raise Wrong(text, history, len(turn.history))
    if len(trial.turns) > due:
        text = "The reply was cut off, and your loop asked again. Raise a `RuntimeError`, outside any `try`."
        raise Wrong(text, history, len(turn.history))
    judge_the_raise(trial.outcome, history, "The reply was cut off")
    return trial


def _judge_cap(trial: Trial, cap: int) -> None:
    asked = len(trial.turns)
    judge_requests(trial, min(asked, cap - 1))  # a last request may offer no tools, to ask for a summary
    task = f"With `max_steps={cap}` and a model that goes on calling, your loop"
    if asked > cap + _SPARE_ROUNDS:
        raise Wrong(f"{task} was still asking after {asked} requests. Ask at most `max_steps` times.")
    if asked != cap:
        if not isinstance(trial.outcome.error, RuntimeError):
            trial.outcome.result(trial.history)
        raise Wrong(f"{task} made {counted(asked, 'request')}. It should make {cap}.")
    judge_the_raise(trial.outcome, trial.history, f"The model gave no answer in {cap} requests")


def _judge_last_answer(trial: Trial, cap: int) -> None:
    if str(trial.outcome.value).strip() != trial.conversation.answer:
        text = (
            f"With `max_steps={cap}`, the model's answer came in reply to request {cap}, and your function did not "
            "return it. The last request counts too: give up only if its reply has calls."
        )
        raise Wrong(text, code=trial.outcome.line, never_ends=trial.outcome.timed_out)
