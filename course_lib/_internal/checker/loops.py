"""Judge a whole loop by what crossed the wire, which tools ran, and what it returned."""

from collections import Counter
from collections.abc import Callable, Mapping
from functools import partial
from random import Random
from typing import Any

from ..history.messages import text_of
from ..json_data import dig
from ..wording import shorten
from .apis import CHAT
from .exercise import Situation, Wrong, varied
from .requests import judge_requests
from .results import cause_of_crash
from .tools import MOST_RUNS, expected_mark
from .trial import Conversation, Trial

# Makes a conversation, drawing its wording and values from the `Random`.
Drawn = Callable[[Random], Conversation]


def loop_situations(conversations: Mapping[str, Drawn]) -> dict[str, Situation]:
    return varied({title: partial(_judge_drawn, drawn) for title, drawn in conversations.items()})


def _judge_drawn(drawn: Drawn, random: Random, loop: Any) -> None:
    judge_loop(drawn(random), loop)


def judge_loop(conversation: Conversation, loop: Any) -> Trial:
    """Raise `Wrong` unless the loop gets to the conversation's answer. The trial is there for further demands."""
    trial = Trial(conversation, loop)
    try:
        judge_requests(trial)
        _judge_ending(trial)
        _judge_runs(trial)
    except Wrong as wrong:
        raise wrong.having(printed=trial.outcome.printed, never_ends=trial.outcome.timed_out) from None
    return trial


def _judge_ending(trial: Trial) -> None:
    outcome = trial.outcome
    if not trial.turns:
        outcome.result()
        raise Wrong("Your function returned without a request through the `client` that it was given. Use that one.")
    last = len(trial.history) - 1
    if outcome.timed_out or len(trial.toolkit.runs) >= MOST_RUNS:
        text = "Your loop never ends, and never asks the model again. Ask inside the loop, and return the final text."
        raise Wrong(text, trial.history, last, code=outcome.line)
    value = outcome.result(trial.history, _cause_of_crash(trial))
    explain = _why_it_stopped_early if trial.turns[-1].calls else _answer_problem
    if problem := explain(trial, value):
        raise Wrong(problem, trial.history, last)


def _answer_problem(trial: Trial, value: Any) -> str:
    answer = trial.conversation.answer
    if value is None:
        did = "printed the answer" if answer in trial.outcome.printed else "did not return the answer"
        return f"Your function {did}, so its caller gets `None`. End with `return` and the text of the last reply."
    if not isinstance(value, str) or value.strip() != answer:
        got = f"`{shorten(value, 100)!r}`" if isinstance(value, str) else f"a `{type(value).__name__}`"
        return f"Your function returned {got}, which is not the model's answer. Return the text of the last reply."
    return ""


def _cause_of_crash(trial: Trial) -> str:
    error = trial.outcome.error
    calls = trial.turns[-1].calls
    asked = len(trial.turns)
    if cause := cause_of_crash(error, calls, trial.toolkit, trial.api):
        return cause
    if trial.conversation.reasons and isinstance(error, TypeError | LookupError | AttributeError):
        return "Not every item is text or a call: this reply starts with `reasoning` items. Go by each item's `type`."
    if not calls and trial.api.path == CHAT.path and isinstance(error, TypeError) and "'NoneType'" in str(error):
        return "A reply without calls has `tool_calls` set to `None`. Test for that first: `if not msg.tool_calls`."
    if calls and asked > 1 and type(error) in (RuntimeError, Exception):
        return f"This task takes {len(trial.conversation.rounds) + 1} requests, and your loop gave up after {asked}."
    return ""


def _judge_runs(trial: Trial) -> None:
    """A tool may book or pay, so one that runs unasked is a fault even when its result goes nowhere."""
    asked = Counter(expected_mark(call) for turn in trial.turns for call in turn.calls)
    ran = Counter(run.mark for run in trial.toolkit.runs if not run.has_failed)
    for run in trial.toolkit.runs:
        if run.mark in ran - asked:
            text = f"Your code ran `{run.name}` with `{shorten(run.arguments)}` more often than the model asked for it."
            raise Wrong(f"{text} Run each call of the latest reply once.", trial.history)
    if asked - ran and trial.conversation.results_change:
        raise Wrong("Your code sent an old result again. Results change, so run every call.", trial.history)


def _why_it_stopped_early(trial: Trial, value: Any) -> str:
    last = trial.turns[-1]
    asked = len(trial.turns)
    calls = trial.api.calls
    if text_of(last.reply) and value == text_of(last.reply):
        return f"This reply holds text and calls together, and your loop stopped at the text. Test {calls} instead."
    if dig(last.response, "choices", 0, "finish_reason") == "stop":
        return f'Your loop trusts `finish_reason`, but `"stop"` can come with calls. Test {calls} instead.'
    for call in last.calls:
        if mishap := trial.toolkit.mishap_of(call):
            return f"A call {mishap}, and your loop gave up. Send the error back as that call's result, and ask again."
    if asked > 1:
        return f"Your function stopped after {asked} requests, and the model still wanted a tool. Use `while`."
    if trial.toolkit.runs:
        return "Your function ran the tool and returned, so the model never saw the result. Append it, and ask again."
    return f"The model asked for a tool, and your function returned without running it. Look through all of {calls}."
