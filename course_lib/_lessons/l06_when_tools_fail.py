"""The exercise of 06_when_tools_fail."""

from functools import partial
from random import Random
from typing import Any

from .kit import LOOP_PARAMETERS, Conversation, Exercise, Trial, Wrong, judge_loop, stop_situations
from .l03_deep_dive import LOOP_SITUATIONS
from .travel import TIME, ask, calling, trip, weather_in

_PLATFORM = ask("get_platform", train="Hikari")
_WEATHER = weather_in("Nara")
_WRONG_NAME = ask("get_weather", town="Nara")


def _recovering(*calls: tuple[str, str]) -> Conversation:
    return trip("Is it warm in Nara?", calling(*calls), calling(_WEATHER))


_MISHAPS = {
    "an unknown tool": _recovering(ask("get_forecast", query="Nara")),
    "broken arguments": _recovering(("get_weather", '{"city": "Nara')),
    "empty arguments": _recovering(("get_weather", "")),
    "invalid arguments": _recovering(_WRONG_NAME),
    "a tool that raises": trip(
        "Which platform is the Hikari on, what time is it, and can I have a seat?",
        calling(_PLATFORM, TIME, ask("book_seat", train="Hikari")),
    ),
    "good and bad calls at once": _recovering(ask("search_web", query="Nara"), TIME, ("get_weather", '["Nara"]')),
    "calls with a stop reason": trip("Is it warm in Nara?", calling(_WEATHER, finish_reason="stop")),
}
# The same call fails again and again, and a tool that failed on bad arguments then works.
_MANY_FAILURES = trip(
    "Which platform is the Hikari on, and is it warm in Nara?", *map(calling, [*[_PLATFORM] * 5, _WRONG_NAME, _WEATHER])
)


def _a_search(random: Random) -> tuple[str, str]:
    return ask("find_hotel", city="Nara", nights=random.randint(1, 99))


def _names_the_reason(agent: Any) -> None:
    """What a message says cannot be judged. But one that is also raised at the cap does not tell the two apart."""
    errors = []
    for finish_reason in ("length", None):
        conversation = trip("What time is it?", calling(TIME, finish_reason=finish_reason), keywords={"max_steps": 1})
        errors.append(Trial(conversation, agent).outcome.error)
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
    | {title: partial(judge_loop, conversation) for title, conversation in _MISHAPS.items()}
    | stop_situations(lambda _, *parts: trip(*parts), _a_search, max_steps=10)
    | {"the reason for stopping": _names_the_reason}
    # It comes after the cap's situations, which explain a cap that is too low.
    | {"many failures in a row": partial(judge_loop, _MANY_FAILURES)},
)

EXERCISES = [ROBUST_AGENT]
