"""The exercise of 06_when_tools_fail."""

import inspect
from dataclasses import replace
from functools import partial
from random import Random
from typing import Any

from .kit import (
    LOOP_PARAMETERS,
    MOST_REQUESTS,
    Conversation,
    Drawn,
    Exercise,
    Reply,
    Trial,
    Wrong,
    counted,
    judge_loop,
    judge_requests,
    loop_situations,
    shorten,
    varied,
)
from .l03_deep_dive import LOOP_SITUATIONS
from .travel import CITIES, TRAINS, ask, calling, trip


def _recovering(names: tuple[str, ...], arguments: str, random: Random) -> Conversation:
    city = random.choice(CITIES)
    bad_call = random.choice(names), arguments.replace("CITY", city)
    return trip(random, f"Is it warm in {city}?", calling(bad_call), calling(ask("get_weather", city=city)))


def _raising(random: Random) -> Conversation:
    train = random.choice(TRAINS)
    calls = ask("get_platform", train=train), ask("get_time"), ask("book_seat", train=train)
    return trip(random, f"Which platform is the {train} on, what time is it, and can I have a seat?", calling(*calls))


def _failing_first(random: Random) -> Conversation:
    city, other = random.sample(CITIES, 2)
    calls = ask("search_web", query=city), ask("get_weather", city=city), ("get_weather", f'["{other}"]')
    return trip(random, f"Is it warmer in {city} or {other}?", calling(*calls), calling(ask("get_weather", city=other)))


def _failing_often(random: Random) -> Conversation:
    """The same call fails again and again, and a tool that failed on bad arguments then works."""
    train, city = random.choice(TRAINS), random.choice(CITIES)
    retries = [calling(ask("get_platform", train=train))] * 5
    weather = calling(ask("get_weather", town=city)), calling(ask("get_weather", city=city))
    return trip(random, f"Which platform is the {train} on, and is it warm in {city}?", *retries, *weather)


def _with_stop_reason(random: Random) -> Conversation:
    city = random.choice(CITIES)
    return trip(random, f"Is it warm in {city}?", calling(ask("get_weather", city=city), finish_reason="stop"))


_MISHAPS: dict[str, Drawn] = {
    "an unknown tool": partial(_recovering, ("search_web", "get_forecast", "weather", "look_up"), '{"query": "CITY"}'),
    "broken arguments": partial(_recovering, ("get_weather",), '{"city": "CITY'),
    "empty arguments": partial(_recovering, ("get_weather",), ""),
    "invalid arguments": partial(_recovering, ("get_weather",), '{"town": "CITY"}'),
    "a tool that raises": _raising,
    "good and bad calls at once": _failing_first,
    "calls with a stop reason": _with_stop_reason,
}


def _judge_the_raise(trial: Trial, event: str) -> None:
    outcome, last = trial.outcome, len(trial.history) - 1
    if outcome.error is None and not outcome.timed_out:
        text = (
            f"{event}, and your function returned `{shorten(repr(outcome.value))}`, which its caller would take for "
            "the answer. Raise a `RuntimeError` that names the reason."
        )
        raise Wrong(text, trial.history, last)
    if type(outcome.error) in (Exception, ValueError, TimeoutError, AssertionError):
        outcome.result(trial.history, f"{event}, so stopping is right. The exercise asks for a `RuntimeError`.")
    if not isinstance(outcome.error, RuntimeError) or isinstance(outcome.error, RecursionError):
        outcome.result(trial.history)


def _judge_cut_off(conversation: Conversation, agent: Any) -> None:
    """The conversation's last round is cut off, and each round before it has one call."""
    trial, due = Trial(conversation, agent), len(conversation.rounds)
    judge_requests(trial, due)
    if len(trial.turns) < due:
        judge_loop(conversation, agent)  # it stopped for another reason, which this names
    turn = trial.turns[due - 1]
    history = [*turn.history, turn.reply]
    if len(trial.toolkit.runs) > turn.tools_run:
        text = (
            "The reply was cut off, and your loop ran a call from it. "
            'Test for `finish_reason == "length"` first, and raise a `RuntimeError`.'
        )
        raise Wrong(text, history, len(history) - 1)
    if len(trial.turns) > due:
        text = (
            "The reply was cut off, and your loop asked again. Raise a `RuntimeError`, "
            "outside any `try` that catches it."
        )
        raise Wrong(text, history, len(history) - 1)
    _judge_the_raise(trial, "The reply was cut off")
    if not str(trial.outcome.error).strip():
        raise Wrong(
            "Your `RuntimeError` has no message. Say in it that the reply was cut off.", code=trial.outcome.line
        )


def _stops_at_a_cut_call(random: Random, agent: Any) -> None:
    ticket = f"T-{random.randint(10, 99)}"
    # The first call is whole, so a loop that never looks at finish_reason runs it.
    calls = ask("cancel_ticket", ticket=ticket), ("get_fare", f'{{"origin": "{random.choice(CITIES)}", "destin')
    question = f"Cancel ticket {ticket} and price a new one."
    _judge_cut_off(trip(random, question, calling(*calls, finish_reason="length")), agent)


def _stops_at_a_cut_answer(random: Random, agent: Any) -> None:
    city = random.choice(CITIES)
    rounds = calling(ask("get_weather", city=city)), Reply(f"In {city} you will certainly not", finish_reason="length")
    _judge_cut_off(trip(random, f"Do I need a coat in {city}?", *rounds), agent)


def _searching(random: Random, rounds: int, keywords: dict[str, int], agent: Any) -> Conversation:
    try:
        inspect.signature(agent).bind(*LOOP_PARAMETERS, **keywords)
    except TypeError:
        raise Wrong("Your function needs one more parameter: `max_steps=10`.") from None
    cities = random.sample(CITIES, 2)
    # Two calls a round, so that a count of calls or of messages is no count of requests.
    replies = (calling(*(ask("find_hotel", city=city, nights=step + 1) for city in cities)) for step in range(rounds))
    # Earlier replies in the history are no requests of this run.
    earlier = ({"role": "user", "content": "Can you help?"}, {"role": "assistant", "content": "Yes. What with?"})
    question = f"Find the best stay in {' or '.join(cities)}."
    return replace(trip(random, question, *replies, earlier=earlier), keywords=keywords)


def _stops_at_the_cap(is_given: bool, random: Random, agent: Any) -> None:
    cap = random.randint(2, 5) if is_given else 10
    trial = Trial(_searching(random, MOST_REQUESTS, {"max_steps": cap} if is_given else {}, agent), agent)
    asked = len(trial.turns)
    judge_requests(trial, min(asked, cap - 1))  # a last request may offer no tools, to ask for a summary
    if asked >= MOST_REQUESTS:
        raise Wrong(
            f"The model never stops calling, and your loop has no cap: it was stopped after {asked} requests. "
            "Ask at most `max_steps` times."
        )
    if asked != cap:
        if not isinstance(trial.outcome.error, RuntimeError):
            trial.outcome.result(trial.history)
        raise Wrong(
            f"With `max_steps={cap}` and a model that never stops calling, your loop made "
            f"{counted(asked, 'request')}. It should make {cap}."
        )
    _judge_the_raise(trial, f"The model gave no answer in {cap} requests")


def _answers_at_the_cap(random: Random, agent: Any) -> None:
    cap = random.randint(2, 5)
    conversation = _searching(random, cap - 1, {"max_steps": cap}, agent)
    outcome = Trial(conversation, agent).outcome
    if outcome.error or outcome.value is None or str(outcome.value).strip() != conversation.answer:
        text = (
            f"With `max_steps={cap}`, the model's answer came in reply to request {cap}, and your function did not "
            "return it. The last request counts too: give up only if its reply has calls."
        )
        raise Wrong(text, code=outcome.line, never_ends=outcome.timed_out)


ROBUST_AGENT = Exercise(
    name="robust_agent",
    parameters=LOOP_PARAMETERS,
    starter='''\
def robust_agent(client, model, messages, tools, functions, max_steps=10):
    """Like forgiving_agent, but it stops at a cut-off reply and has a cap."""
    ...  # TODO''',
    hints=(
        (
            "There are two kinds of failure. A call that fails becomes a result. "
            "A cut-off reply or the cap becomes a `raise`."
        ),
        (
            "Use `for _ in range(max_steps)` and raise after it. "
            "Run each call in a `try`, as `observe` does, and append a result either way."
        ),
    ),
    solution="""\
def robust_agent(client, model, messages, tools, functions, max_steps=10):
    for _ in range(max_steps):
        response = client.chat.completions.create(model=model, messages=messages, tools=tools)
        if response.choices[0].finish_reason == "length":
            raise RuntimeError("The reply was cut off at the token limit.")
        msg = response.choices[0].message
        messages.append(msg)
        if not msg.tool_calls:
            return msg.content
        for call in msg.tool_calls:
            try:
                if call.function.name not in functions:
                    raise LookupError(f"no such tool. The tools are {list(functions)}")
                args = json.loads(call.function.arguments or "{}")
                result = functions[call.function.name](**args)
            except Exception as error:
                content = f"Error: {error}"
            else:  # the tool has done its work
                content = json.dumps(result, default=str)
            messages.append({"role": "tool", "tool_call_id": call.id, "content": content})
    raise RuntimeError(f"No answer after {max_steps} steps.")""",
    skeleton="""\
def robust_agent(client, model, messages, tools, functions, max_steps=10):
    for _ in ____:  # at most max_steps times
        response = client.chat.completions.create(model=model, messages=messages, tools=tools)
        if ____:  # was the reply cut off?
            raise RuntimeError("The reply was cut off at the token limit.")
        msg = response.choices[0].message
        messages.append(msg)
        if not msg.tool_calls:
            return msg.content
        for call in msg.tool_calls:
            try:
                result = ____  # parse the arguments, and run the tool
            except Exception as error:
                content = ____  # tell the model what went wrong
            else:  # the tool has done its work
                content = ____  # its result, as text
            messages.append({"role": "tool", "tool_call_id": call.id, "content": content})
    raise ____  # there was no answer within the cap""",
    situations=LOOP_SITUATIONS
    | loop_situations(_MISHAPS)
    | varied(
        {
            "a cut-off call": _stops_at_a_cut_call,
            "a cut-off answer": _stops_at_a_cut_answer,
            "calls without end": partial(_stops_at_the_cap, False),
            "a lower cap": partial(_stops_at_the_cap, True),
            "an answer at the cap": _answers_at_the_cap,
        }
    )
    # It comes after the cap's situations, which explain a cap that is too low.
    | loop_situations({"many failures in a row": _failing_often}),
)

EXERCISES = [ROBUST_AGENT]
