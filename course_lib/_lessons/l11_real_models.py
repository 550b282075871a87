"""Exercises of 11_real_models."""

import ast
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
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
)

_Parsed = tuple[str, dict[str, str]] | None


def _judge_parse(text: str, expected: _Parsed, parse_call: Any) -> None:
    history = [{"role": "assistant", "content": text}]
    cause = "" if expected else "This text holds no call. Test for that first, and return `None`."
    parsed = attempt(parse_call, text).result(history, cause)
    if (tuple(parsed) if isinstance(parsed, list) else parsed) != expected:
        got = shorten(repr(parsed), 120)
        raise Wrong(f"For this reply, your function returned `{got}`. It should return `{expected!r}`.", history, 0)


def _parses_a_recording(number: int, parse_call: Any) -> None:
    """A reply of the real model should give the call that Python's own parser reads in it. Nothing is run."""
    text = text_of(reply_of(Run.load(RECORDED / "text_replies.json").exchanges[number].response))
    keyword, _, rest = text.strip().partition(" ")
    expected = None
    if keyword == "CALL":
        call: Any = ast.parse(rest, mode="eval").body
        expected = call.func.id, {argument.arg: argument.value.value for argument in call.keywords}
    _judge_parse(text, expected, parse_call)


def _parses_any_call(parse_call: Any) -> None:
    calls: list[tuple[str, dict[str, str]]] = [
        ("find_hotel", {"city": "Nara", "near": "the station", "nights": "3"}),
        ("get_fare", {"origin": "Kobe, Japan", "destination": "Sendai (Central)"}),
        ("get_time", {}),
        ("get_fare", {"origin": "Uji", "destination": "Uji"}),
        ("book_room2", {"guest_name": "Zoë O'Neill", "line_2": "", "note": "CALL first, code=41"}),
    ]
    for name, arguments in calls:
        inside = ", ".join(f'{key}="{value}"' for key, value in arguments.items())
        _judge_parse(f"CALL {name}({inside})", (name, arguments), parse_call)


def _passes_over_talk(parse_call: Any) -> None:
    for text in (
        "It is 12 degrees in Nara (and cloudy).",
        "To book in Nara, CALL the hotel.",
        "CALL me later.",
        'RESULT {"city": "Nara"}',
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
    situations={
        **{title: partial(_parses_a_recording, number) for number, title in enumerate(SAMPLE_QUESTIONS)},
        "other tools and values": _parses_any_call,
        "text that is no call": _passes_over_talk,
        "text is not code": _runs_no_code,
    },
)


_QUESTION = "What is the weather in Tokyo?"
# They share nothing but the temperature, which is all that a test may rely on.
_WORDINGS = ("In Tokyo it is 18 °C and clear.", "Expect 18 degrees.", "At 9 it is 18C (64F), without a cloud!")


def _answering(answer: str | None, *arguments: Any, **named: Any) -> str | None:
    """A loop that sends the right requests, and returns something else than the model's answer."""
    run_agent(*arguments, **named)
    return answer


def _sends_an_empty_result(client: Any, model: str, messages: Any, tools: Any, functions: Any) -> str:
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


def _fails_a_broken_loop(bug: str, agent: Callable[..., Any], loop_test: Any) -> None:
    outcome = _tried_on(agent, _WORDINGS[0], loop_test)
    if outcome.timed_out:
        outcome.result()
    if outcome.error is None:
        raise Wrong(
            f"Your test passed a loop that {bug}. A test fails by raising an error, "
            "so `assert` that the temperature is in the answer, and catch nothing."
        )


def _fails_wrong_answers(bug: str, answers: list[str | None], loop_test: Any) -> None:
    for answer in answers:
        _fails_a_broken_loop(bug, partial(_answering, answer), loop_test)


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
    situations={
        "a right loop passes": _passes_a_right_loop,
        "an empty result fails": partial(_fails_a_broken_loop, "sends an empty result", _sends_an_empty_result),
        "no answer fails": partial(_fails_wrong_answers, "returns `None`", [None]),
        "a made-up answer fails": partial(
            _fails_wrong_answers,
            "answers with another temperature than the tool's 18",
            ["In Tokyo it is 81 °C and clear.", "Expect 1.8 degrees."],
        ),
        "an answer without the value fails": partial(
            _fails_wrong_answers,
            "answers with no temperature at all",
            ["It is mild and clear in Tokyo.", "I will look up the temperature."],
        ),
    },
)

EXERCISES = [PARSE_CALL, LOOP_TEST]
