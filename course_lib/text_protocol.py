"""A call is only text: the text behind a reply, and a prompt that gets calls with no `tools` parameter."""

from typing import NamedTuple

from ._internal.json_data import Json
from ._internal.transport.settings import warn

_RULES = (
    "You have two tools: get_weather(city) and get_fare(origin, destination). "
    "To use one, reply with a line that starts with CALL. The next message gives its RESULT."
)

# (question, call, result, answer). A very small model follows examples, and ignores rules.
_EXAMPLES = [
    (
        "What is the weather in Lima?",
        'get_weather(city="Lima")',
        '{"city": "Lima", "temp_c": 21, "sky": "cloudy"}',
        "It is 21 degrees and cloudy in Lima.",
    ),
    (
        "How much is a ticket from Bern to Basel?",
        'get_fare(origin="Bern", destination="Basel")',
        '{"fare": 41}',
        "The fare from Bern to Basel is 41.",
    ),
    (
        "Is it cold in Oslo?",
        'get_weather(city="Oslo")',
        '{"city": "Oslo", "temp_c": 3, "sky": "snowy"}',
        "It is 3 degrees and snowy in Oslo.",
    ),
    (
        "What is the fare from Porto to Faro?",
        'get_fare(origin="Porto", destination="Faro")',
        '{"fare": 58}',
        "The fare from Porto to Faro is 58.",
    ),
    (
        "What is the weather in Cape Town?",
        'get_weather(city="Cape Town")',
        '{"city": "Cape Town", "temp_c": 24, "sky": "windy"}',
        "It is 24 degrees and windy in Cape Town.",
    ),
    (
        "Do I need an umbrella in Hanoi?",
        'get_weather(city="Hanoi")',
        '{"city": "Hanoi", "temp_c": 27, "sky": "rainy"}',
        "It is 27 degrees and rainy in Hanoi.",
    ),
]

# The small model's recorded replies to these are what the learner's parser is checked on.
SAMPLE_QUESTIONS = {
    "one argument": "What is the weather in Tokyo?",
    "a name of two words": "Is it warm in Buenos Aires?",
    "two arguments": "What is the fare from Kyoto to Osaka?",
    "a tool that it invented": "What language do they speak in Peru?",
    "no call": "Good morning!",
}


class PlainText(NamedTuple):
    prompt: str  # all that the model read: the tools and the history, as one string
    written: str  # all that it wrote, before the server looked for calls in it


def plain_text(response: object) -> PlainText:
    """The text behind a response of the local model, live, recorded or replayed. Other servers do not give it."""
    if not hasattr(response, "usage"):
        raise TypeError(
            f"plain_text needs the whole response that create() returns, with no stream=True, "
            f"and got a {type(response).__name__}."
        )
    if text := getattr(response, "plain_text", None):
        return PlainText(text["prompt"], text["written"])
    warn('Only the local model shows its text, and this reply is not from it. Use connect("recorded") to see it.')
    return PlainText("", "")


def text_prompt(question: str) -> list[Json]:
    """The rules, the worked examples, and then the question."""
    messages = [{"role": "system", "content": _RULES}]
    for asked, call, result, answer in _EXAMPLES:
        turns = [("user", asked), ("assistant", f"CALL {call}"), ("user", f"RESULT {result}"), ("assistant", answer)]
        messages += [{"role": role, "content": content} for role, content in turns]
    messages += [{"role": "user", "content": "Hello!"}, {"role": "assistant", "content": "Hello! How can I help?"}]
    return [*messages, {"role": "user", "content": question}]
