"""Exercises of 11_real_models."""

import ast
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

from ..agent import run_agent
from ..client import scripted
from ..text_protocol import SAMPLE_QUESTIONS
from ..toolbox import FUNCTIONS, TOOLS
from .kit import (
    RECORDED,
    Exercise,
    Outcome,
    ReplayError,
    Run,
    Wrong,
    attempt,
    recording,
    reply_of,
    shorten,
    text_of,
    varied,
)
from .travel import CITIES

_Parsed = tuple[str, dict[str, str]] | None


def recorded_reply(number: int) -> tuple[str, _Parsed]:
    """A reply of the real model, and its call as Python's own parser reads it. Nothing is run."""
    text = text_of(reply_of(Run.load(RECORDED / "text_replies.json").exchanges[number].response))
    keyword, _, rest = text.strip().partition(" ")
    if keyword != "CALL":
        return text, None
    call: Any = ast.parse(rest, mode="eval").body
    return text, (call.func.id, {argument.arg: argument.value.value for argument in call.keywords})


def _judge_parse(text: str, expected: _Parsed, parse_call: Any) -> None:
    history = [{"role": "assistant", "content": text}]
    outcome = attempt(parse_call, text)
    is_no_match = expected is None and not isinstance(outcome.error, NameError)
    cause = "This text holds no call. Test for that first, and return `None`." if is_no_match else ""
    parsed = outcome.result(history, cause)
    if (tuple(parsed) if isinstance(parsed, list) else parsed) != expected:
        got = shorten(repr(parsed), 120)
        raise Wrong(f"For this reply, your function returned `{got}`. It should return `{expected!r}`.", history, 0)


def _parses_a_recording(number: int, parse_call: Any) -> None:
    _judge_parse(*recorded_reply(number), parse_call)


def _parses_any_call(random: Random, parse_call: Any) -> None:
    city, other = random.sample(CITIES, 2)
    calls: list[tuple[str, dict[str, str]]] = [
        ("find_hotel", {"city": city, "near": "the station", "nights": str(random.randint(2, 9))}),
        ("get_fare", {"origin": f"{city}, Japan", "destination": f"{other} (Central)"}),
        ("get_time", {}),
        ("get_fare", {"origin": city, "destination": city}),
        (
            "book_room2",
            {"guest_name": "Zoë O'Neill", "line_2": "", "note": f"CALL first, code={random.randint(10, 99)}"},
        ),
    ]
    for name, arguments in calls:
        inside = ", ".join(f'{key}="{value}"' for key, value in arguments.items())
        _judge_parse(f"CALL {name}({inside})", (name, arguments), parse_call)


def _passes_over_talk(random: Random, parse_call: Any) -> None:
    city = random.choice(CITIES)
    for text in (
        f"It is 12 degrees in {city} (and cloudy).",
        f"To book in {city}, CALL the hotel.",
        "CALL me later.",
        f'RESULT {{"city": "{city}"}}',
        "",
    ):
        _judge_parse(text, None, parse_call)


def _runs_no_code(parse_call: Any) -> None:
    text = 'CALL get_weather(city="To" + "kyo")'
    # Any way of turning this line down is fine, an exception included.
    if "Tokyo" in repr(attempt(parse_call, text).value):
        raise Wrong(
            f"Given `{text}`, your function worked out the `+`, so it runs the model's text as code. "
            "Match the text instead."
        )


PARSE_CALL = Exercise(
    name="parse_call",
    parameters=("text",),
    starter='''\
def parse_call(text):
    """Return (name, arguments as a dict) if the text is a call, and otherwise None."""
    ...  # TODO''',
    hints=(
        'Do it in two steps: find the name and what stands between the brackets, then find each `key="value"` in that.',
        '`re.findall(r\'(\\w+)="([^"]*)"\', inside)` gives pairs, and `dict` takes pairs. Never run the text as code.',
    ),
    solution=r"""def parse_call(text):
    call = re.match(r"\s*CALL (\w+)\((.*)\)", text)
    if call is None:
        return None
    return call[1], dict(re.findall(r'(\w+)\s*=\s*"([^"]*)"', call[2]))""",
    skeleton=r"""def parse_call(text):
    call = re.match(____, text)  # CALL, a group for the name, and a group for what is between the brackets
    if call is None:
        return None
    pairs = re.findall(____, call[2])  # a group for the key, an equals sign, and a group between double quotes
    return call[1], ____  # the pairs as a dict""",
    situations={title: partial(_parses_a_recording, number) for number, title in enumerate(SAMPLE_QUESTIONS)}
    | varied({"other tools and values": _parses_any_call, "text that is no call": _passes_over_talk})
    | {"text is not code": _runs_no_code},
)


_QUESTION = "What is the weather in Tokyo?"
# They share nothing but the temperature, which is all that a test may rely on.
_WORDINGS = ("In Tokyo it is 18 °C and clear.", "Expect 18 degrees.", "At 9 it is 18C (64F), without a cloud!")


def _returns_nothing(_random: Random, *arguments: Any, **named: Any) -> None:
    run_agent(*arguments, **named)


def _makes_an_answer_up(random: Random, *arguments: Any, **named: Any) -> str:
    return run_agent(*arguments, **named).replace("18", random.choice(["81", "-81", "8.1", "1.8"]))


def _leaves_the_value_out(random: Random, *arguments: Any, **named: Any) -> str:
    run_agent(*arguments, **named)
    return random.choice(["It is mild and clear in Tokyo.", "I will look up the temperature in Tokyo."])


def _sends_an_empty_result(_random: Random, client: Any, model: str, messages: Any, tools: Any, functions: Any) -> str:
    return run_agent(client, model, messages, tools, dict.fromkeys(functions, lambda **_: ""))


def _tried_on(agent: Callable[..., Any], wording: str, loop_test: Any) -> Outcome:
    client, model = scripted([[("get_weather", {"city": "Tokyo"})], wording])
    with recording(client) as run:
        run_agent(client, model, [{"role": "user", "content": _QUESTION}], TOOLS, FUNCTIONS)
    with tempfile.TemporaryDirectory() as folder:
        run.save(path := Path(folder, "tokyo.json"))
        return attempt(loop_test, agent, path)


def _passes_a_right_loop(loop_test: Any) -> None:
    causes = {
        AssertionError: "This loop is right, so the test must pass. Assert on the observed value, not on the wording.",
        ReplayError: "This loop is right, so the test must pass. Ask exactly the question that was recorded, once.",
    }
    answers: list[str] = []

    def agent(*arguments: Any, **named: Any) -> str:
        answers.append(run_agent(*arguments, **named))
        return answers[-1]

    for wording in _WORDINGS:
        outcome = _tried_on(agent, wording, loop_test)
        if answers and wording not in answers:
            raise Wrong(
                "The loop did not get the replies that are saved at `path`. Give it the client of `replay(path)`."
            )
        outcome.result(cause=next((cause for kind, cause in causes.items() if isinstance(outcome.error, kind)), ""))
        if not answers:
            raise Wrong("Your test never ran the loop that it was given. Call the `agent` parameter.")
        answers.clear()


def _fails_a_broken_loop(agent: Callable[..., Any], bug: str, random: Random, loop_test: Any) -> None:
    outcome = _tried_on(partial(agent, random), random.choice(_WORDINGS), loop_test)
    if outcome.timed_out:
        outcome.result()
    if outcome.error is None:
        raise Wrong(
            f"Your test passed a loop that {bug}. A test fails by raising an error, "
            "so `assert` that the temperature is in the answer, and catch nothing."
        )


LOOP_TEST = Exercise(
    name="loop_test",
    parameters=("agent", "path"),
    starter='''\
def loop_test(agent, path):
    """Raise an error unless `agent` gets the Tokyo run saved at `path` right."""
    ...  # TODO''',
    hints=(
        (
            "`replay(path)` gives a client and a model. "
            "It raises by itself if the loop sends other messages than the saved ones."
        ),
        'A replay does not see what the loop returns. The tool said 18 degrees, so assert `"18"` is in the answer.',
    ),
    solution="""\
def loop_test(agent, path):
    client, model = replay(path)
    messages = [{"role": "user", "content": "What is the weather in Tokyo?"}]
    answer = agent(client, model, messages, TOOLS, FUNCTIONS)
    assert "18" in answer""",
    skeleton="""\
def loop_test(agent, path):
    client, model = ____  # a client that plays the saved run back
    messages = [{"role": "user", "content": "What is the weather in Tokyo?"}]
    answer = ____  # call `agent` as you would call run_agent
    assert ____  # the tool's temperature is in the answer""",
    situations={"a right loop passes": _passes_a_right_loop}
    | varied(
        {
            "an empty result fails": partial(_fails_a_broken_loop, _sends_an_empty_result, "sends an empty result"),
            "no answer fails": partial(_fails_a_broken_loop, _returns_nothing, "returns `None`"),
            "a made-up answer fails": partial(
                _fails_a_broken_loop, _makes_an_answer_up, "answers with another temperature than the tool's 18"
            ),
            "an answer without the value fails": partial(
                _fails_a_broken_loop, _leaves_the_value_out, "answers with no temperature at all"
            ),
        }
    ),
)

EXERCISES = [PARSE_CALL, LOOP_TEST]
