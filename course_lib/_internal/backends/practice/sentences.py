"""The practice model's sentences. Every fact in them comes from a tool message."""

import re
from typing import Any

from ...wording import in_words, shorten
from .example import example_for
from .prompt import LOOKUP_VERBS, Observation, Parameter, Tool
from .reading import Reading
from .words import tokens_of, words_in

TOO_LONG = "I read questions of up to {:,} characters. Please ask a shorter one."
TRY_LOCAL = 'I am only rules that match words. Granite 350M is a real model, and takes any question: connect("local").'
_SMALL_TALK = {
    r"^\W*(thanks|thank you|cheers)\b[^?]*$": "You are welcome.",
    r"\b(good)?bye\b|see you": "Goodbye.",
    r"(who|what) are you|your name|what can you do": "I am the course's practice model: rules, not a neural network.",
    r"^\W*(hi|hello|hey|good (morning|afternoon|evening))\b(\W+\w+)?\W*$|how are you": "Hello.",
}
_UNITS = {"c": " °C", "f": " °F", "km": " km", "kg": " kg", "usd": " USD", "eur": " EUR", "pct": "%", "kmh": " km/h"}
_MOST_ITEMS = 12
_MOST_WORDS = 6


def small_talk(question: str) -> str:
    return next((reply for pattern, reply in _SMALL_TALK.items() if re.search(pattern, question.lower())), "")


def without_tools(question: str, tools: list[Tool]) -> str:
    names = in_words([tool.name for tool in tools[:_MOST_ITEMS]])
    if greeting := small_talk(question):
        return f"{greeting} I can ask for {names}." if tools else greeting
    if not tools:
        return "I cannot know that: I have no tool to use, and no knowledge of my own."
    known = {word for tool in tools for word in tool.stems}
    strange = [token.text for token in tokens_of(question) if not (token.is_filler or token.stems & known)]
    reason = f"I did not understand {_quoted(strange)}" if strange else "I cannot tell which tool you want me to call"
    return hand_over(f"I cannot know that: {reason}.", None, tools)


def decline(reading: Reading, tools: list[Tool]) -> str:
    reason = f"I did not call {reading.tool.name}, because I did not understand {_quoted(reading.unknown)}."
    return hand_over(reason, reading.tool, tools)


def hand_over(reason: str, nearest: Tool | None, tools: list[Tool]) -> str:
    """The question has a line to itself, so that it is easy to copy."""
    example = example_for(nearest, tools)
    offer = f" This question works:\n{example}" if example else ""
    return f"{reason}{offer}\n{TRY_LOCAL}"


def _quoted(words: list[str]) -> str:
    return in_words([f'"{shorten(word, 30)}"' for word in list(dict.fromkeys(words))[:_MOST_WORDS]])


def ask_for(tool: Tool, parameter: Parameter) -> str:
    options = " or ".join(map(str, parameter.options[:_MOST_ITEMS]))
    question = f"Which is it: {options}?" if options else f"Which {' '.join(words_in(parameter.name))} do you mean?"
    return f"I would use {tool.name}, but I cannot tell what to give as its {parameter.name}. {question}"


def report(observations: list[Observation], needed: list[Observation]) -> str:
    """A sentence for each result. A failure that was not needed is left out once a later call has worked."""
    last_success = max((at for at, result in enumerate(observations) if not result.failed), default=0)
    kept = (one for at, one in enumerate(observations) if not one.failed or at >= last_success or one in needed)
    return " ".join(dict.fromkeys(map(_sentence, kept)))


def _sentence(result: Observation) -> str:
    arguments = result.arguments if isinstance(result.arguments, dict) else {}
    given = in_words([_argument(name, value) for name, value in arguments.items() if value is not None])
    subject = f" for {given}" if given else ""
    value = result.value
    if result.failed:
        reason = _spoken(value["error"] if isinstance(value, dict) else value).removeprefix("Error: ")
        return _full_stop(f"My call to {result.name}{subject} did not succeed: {reason}")
    if isinstance(value, dict):
        value = {key: item for key, item in value.items() if key not in arguments or arguments[key] != item} or value
    if value in ("", "None", "null", [], {}):
        return f"{result.name} returned nothing{subject}."
    if isinstance(value, str) and " " in value and value.endswith((".", "!", "?")):
        return f"According to {result.name}: {_spoken(value)}"
    words = words_in(result.name)
    topic = " ".join(word for word in words if word not in LOOKUP_VERBS)
    is_lookup = bool(topic) and words[0] in LOOKUP_VERBS
    if isinstance(value, dict) and ["to", *value] == words[-2:]:  # {"yen": 6000}, from convert_to_yen
        value = f"{_spoken(value[words[-1]])} {words[-1]}"
    if isinstance(value, dict):
        facts = in_words([_fact(key, item) for key, item in list(value.items())[:_MOST_ITEMS]])
        if topic == "weather" and given:
            return _full_stop(f"In {given}, {facts}")
        opening = f"I looked up the {topic}{subject}:" if is_lookup else f"According to {result.name}{subject},"
        return _full_stop(f"{opening} {facts}")
    subject = f"{topic}{subject} {_verb(topic)}" if is_lookup else f"result of {result.name}{subject} is"
    return _full_stop(f"The {subject} {_spoken(value)}")


def _fact(key: Any, value: Any) -> str:
    words = ["temperature" if word == "temp" else word for word in words_in(str(key))]
    unit = _UNITS.get(words[-1], "") if len(words) > 1 else ""
    name = " ".join(words[:-1] if unit else words)
    return f"the {name} {_verb(name)} {_spoken(value) or 'empty'}{unit}"


def _argument(name: str, value: Any) -> str:
    is_amount = type(value) in (int, float) and name.isalpha() and _verb(name) == "are"
    return f"{value} {name}" if is_amount else _spoken(value)


def _verb(noun: str) -> str:
    return "are" if re.search(r"\w[^sui]s$", noun) else "is"


def _spoken(value: Any, depth: int = 3) -> str:
    if depth and isinstance(value, list | tuple):
        more = [f"{len(value) - _MOST_ITEMS} more"] if len(value) > _MOST_ITEMS else []
        return in_words([_spoken(item, depth - 1) for item in value[:_MOST_ITEMS]] + more) or "none"
    if depth and isinstance(value, dict):
        return f"({', '.join(f'{key} {_spoken(item, depth - 1)}' for key, item in list(value.items())[:_MOST_ITEMS])})"
    return shorten(value, 300)


def _full_stop(sentence: str) -> str:
    return sentence if sentence.endswith((".", "!", "?")) else f"{sentence}."
