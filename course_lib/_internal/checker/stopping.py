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

    name, arguments = a_call(Random(0))
    # The first call is whole, so a loop that never looks at finish_reason runs it.
    calls = (name, arguments), (name, arguments[:-2])
    higher = max_steps + 1
    return {
        "a cut-off call": partial(_judge_cut_off, conversation(0, Reply(None, calls, "length")), after_a_cut),
        "a cut-off answer": partial(_judge_cut_off, conversation(1, Reply("You will not", (), "length")), after_a_cut),
        "calls without end": partial(_judge_cap, conversation(max_steps + _SPARE_ROUNDS), max_steps),
        "a lower cap": partial(_judge_cap, conversation(2 + _SPARE_ROUNDS, max_steps=2), 2),
        "a higher cap": partial(_judge_cap, conversation(higher + _SPARE_ROUNDS, max_steps=higher), higher),
        "an answer at the cap": partial(_judge_last_answer, conversation(2, max_steps=3), 3),
        "a cap of one": partial(_judge_last_answer, conversation(0, max_steps=1), 1),
    }


def _judge_the_raise(outcome: Outcome, history: list[Any], event: str) -> None:
    if outcome.error is None and not outcome.timed_out:
        text = f"{event}, and your function returned `{shorten(repr(outcome.value))}`"
        raise Wrong(f"{text}, which its caller would take for the answer. Raise a `RuntimeError`.", history)
    if type(outcome.error) in (Exception, ValueError, TimeoutError, AssertionError):
        outcome.result(history, f"{event}, so stopping is right. The exercise asks for a `RuntimeError`.")
    if not isinstance(outcome.error, RuntimeError) or isinstance(outcome.error, RecursionError):
        outcome.result(history)


def _judge_cut_off(conversation: Conversation, after_a_cut: Callable[[Trial], None], loop: Any) -> None:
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
    _judge_the_raise(trial.outcome, history, "The reply was cut off")
    after_a_cut(trial)


def _judge_cap(conversation: Conversation, cap: int, loop: Any) -> None:
    trial = Trial(conversation, loop)
    asked = len(trial.turns)
    judge_requests(trial, min(asked, cap - 1))  # a last request may offer no tools, to ask for a summary
    task = f"With `max_steps={cap}` and a model that goes on calling, your loop"
    if asked > cap + _SPARE_ROUNDS:
        raise Wrong(f"{task} was still asking after {asked} requests. Ask at most `max_steps` times.")
    if asked != cap:
        if not isinstance(trial.outcome.error, RuntimeError):
            trial.outcome.result(trial.history)
        raise Wrong(f"{task} made {counted(asked, 'request')}. It should make {cap}.")
    _judge_the_raise(trial.outcome, trial.history, f"The model gave no answer in {cap} requests")


def _judge_last_answer(conversation: Conversation, cap: int, loop: Any) -> None:
    trial = Trial(conversation, loop)
    if str(trial.outcome.value).strip() != conversation.answer:
        text = (
            f"With `max_steps={cap}`, the model's answer came in reply to request {cap}, and your function did not "
            "return it. The last request counts too: give up only if its reply has calls."
        )
        raise Wrong(text, code=trial.outcome.line, never_ends=trial.outcome.timed_out)
