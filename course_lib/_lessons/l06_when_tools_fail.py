"""The exercise of 06_when_tools_fail."""

from dataclasses import replace
from functools import partial
from random import Random
from typing import Any

from .kit import LOOP_PARAMETERS, Conversation, Drawn, Exercise, Trial, Wrong, loop_situations, stop_situations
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


def _a_search(random: Random) -> tuple[str, str]:
    return ask("find_hotel", city=random.choice(CITIES), nights=random.randint(1, 9))


def _names_the_reason(agent: Any) -> None:
    """What a message says cannot be judged. But one that is also raised at the cap does not tell the two apart."""
    errors = []
    for finish_reason in ("length", None):
        conversation = trip(Random(0), "What time is it?", calling(ask("get_time"), finish_reason=finish_reason))
        errors.append(Trial(replace(conversation, keywords={"max_steps": 1}), agent).outcome.error)
    if not str(errors[0]).strip():
        raise Wrong("Your `RuntimeError` has no message. Say in it that the reply was cut off.")
    if repr(errors[0]) == repr(errors[1]):
        raise Wrong("Your loop raises the same error at a cut-off reply as at the cap. Say that the reply was cut off.")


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
    | stop_situations(trip, _a_search, max_steps=10)
    | {"the reason for stopping": _names_the_reason}
    # It comes after the cap's situations, which explain a cap that is too low.
    | loop_situations({"many failures in a row": _failing_often}),
)

EXERCISES = [ROBUST_AGENT]
