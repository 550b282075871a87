"""The practice model: ask for the calls that the question needs, report their results, or say why it cannot."""

import re
from itertools import product
from typing import Any

from ...json_data import Json, dig, to_json
from ..reply import Reply
from . import sentences
from .choosing import readings_of
from .prompt import Observation, Parameter, Prompt, Tool
from .reading import HERE, Reading
from .words import tokens_of

LONGEST_QUESTION = 1000
MOST_CALLS = 20
_FOLLOW_UP = re.compile(r"\s*(and|what about|how about|now)\b", re.IGNORECASE)
_WORTH_A_RETRY = re.compile(r"try again|timed? ?out|temporar|JSON", re.IGNORECASE)


def decide(prompt: Prompt) -> Reply:
    question = prompt.questions[-1] if prompt.questions else ""
    if len(question) > LONGEST_QUESTION:
        return Reply(sentences.hand_over(sentences.TOO_LONG.format(LONGEST_QUESTION), None, prompt.tools))
    tools = [tool for tool in prompt.tools if prompt.forced_name in (None, tool.name) and prompt.choice != "none"]
    is_forced = bool(prompt.forced_name or prompt.choice == "required")
    readings = _understood(prompt.questions[-4:], tools) or readings_of(question, tools, is_forced)
    unclear = next((reading for reading in readings if reading.unknown), None)
    plan = Plan(prompt, tools)
    for reading in [] if unclear else readings:
        plan.add(reading)
    calls = plan.calls
    if is_forced and not calls:  # a tool that takes nothing can be called with no guess
        again = [(result.name, to_json(result.arguments)) for result in plan.results]
        calls = (again or [(tool.name, "{}") for tool in tools if not tool.parameters])[:1]
    if calls:
        return Reply(calls=tuple(calls[: MOST_CALLS if prompt.parallel else 1]))
    remark = sentences.decline(unclear, tools) if unclear else plan.question
    said = f"{sentences.report(prompt.observations, plan.results)} {remark}".strip()
    return Reply(said or sentences.without_tools(question, tools))


def _understood(questions: list[str], tools: list[Tool]) -> list[Reading]:
    """ "And in Paris?" continues the question before it, and so does "Paris" when a value was asked for."""
    readings: list[Reading] = []
    for question in (whole[:LONGEST_QUESTION] for whole in questions):
        last = readings[-1] if readings else None
        readings = readings_of(question, tools)
        if last and not (readings or last.unknown) and (last.missing or _FOLLOW_UP.match(question)):
            reply = Reading(tokens_of(question), last.tool, is_reply=True)
            if reply.values and not sentences.small_talk(question):
                reply.values = last.values | reply.values
                readings = [reply]
    return readings


class Plan:
    """The calls that a question needs, sorted into those that have a result and those that are due."""

    def __init__(self, prompt: Prompt, tools: list[Tool]) -> None:
        self.prompt = prompt
        self.tools = tools
        self.calls: list[tuple[str, str]] = []
        self.results: list[Observation] = []
        self.question = ""  # for the user, about the first value that is missing

    def add(self, reading: Reading) -> None:
        columns: dict[str, list[Any]] = {}
        for own in reading.tool.parameters:
            values = reading.values.get(own) or (self._referred_to(own, reading) if own.is_required else [])
            if HERE in values or (own.is_required and not values):
                if (found := self._supplied(own, reading.tool)) is None:
                    return
                values = [found if value is HERE else value for value in values or [HERE]]
            if values or own.is_always_sent:
                columns[own.name] = [values] if own.is_list and values else values or [None]
        for row in product(*columns.values()):
            self._want(reading.tool.name, dict(zip(columns, row, strict=True)))

    def _referred_to(self, parameter: Parameter, reading: Reading) -> list[Any]:
        """The value that "there" or "it" stands for: the only one that the last turn gave this parameter."""
        earlier = [dig(result.arguments, parameter.name) for result in self.prompt.earlier]
        values = [value for value in earlier if isinstance(value, str | int | float)]
        return values[:1] if len(set(values)) == 1 and {"there", "it"} & {one.word for one in reading.tokens} else []

    def _supplied(self, parameter: Parameter, tool: Tool) -> Any:
        """A value from a lookup that takes nothing, as the city comes from `get_location`. None until it is there."""
        wanted = parameter.named
        suppliers = [other for other in self.tools if other.is_harmless and not other.parameters and not tool.acts]
        for other in suppliers:
            if (wanted and wanted <= other.stems) or (parameter.kind == "place" and "location" in other.stems):
                if (result := self._want(other.name, {})) is None or result.failed:
                    return None
                found = result.value.get(parameter.name) if isinstance(result.value, dict) else result.value
                if isinstance(found, str | int | float):
                    return found
        self.question = self.question or sentences.ask_for(tool, parameter)
        return None

    def _want(self, name: str, arguments: Json) -> Observation | None:
        call = name, to_json(arguments)
        seen = [result for result in self.prompt.observations if (result.name, result.arguments) == (name, arguments)]
        if not seen or (len(seen) == 1 and seen[0].failed and _WORTH_A_RETRY.search(seen[0].text)):
            self.calls += [] if call in self.calls else [call]
            return None
        self.results.append(seen[-1])
        return seen[-1]
