"""A question that works, for a learner whose own was declined. It is tried on the rules before it is offered."""

from collections.abc import Iterator

from .choosing import readings_of
from .prompt import LOOKUP_VERBS, Parameter, Tool
from .words import words_in

_MOST_TOOLS = 12
# Two values of each kind, since a tool can take two places or two numbers.
_SAMPLES = {
    "number": ("3", "4"),
    "boolean": ("on", "off"),
    "email": ("ada@example.com", "ben@example.com"),
    "symbol": ("USD", "EUR"),
    "id": ("A12", "B34"),
    "date": ("2027-01-15", "2027-01-18"),
    "time": ("14:30", "16:00"),
    "expression": ("2 + 3", "4 * 5"),
    "text": ('"hello"', '"goodbye"'),
    "place": ("Tokyo", "Paris"),
}


def example_for(nearest: Tool | None, tools: list[Tool]) -> str:
    """A question that leads to a call, of the nearest tool if that can be. Empty if the rules can call no tool."""
    for tool in filter(None, [nearest, *tools[:_MOST_TOOLS]]):
        for question in _wordings(tool):
            readings = readings_of(question, tools)
            if [(one.tool, one.unknown, one.missing) for one in readings] == [(tool, [], [])]:
                return question
    return ""


def _wordings(tool: Tool) -> Iterator[str]:
    """The most natural first."""
    needed = tool.required
    kinds = [parameter.kind for parameter in needed]
    values = [_sample(parameter, number % 2) for number, parameter in enumerate(needed)]
    words = tool.words
    order = " ".join(words).capitalize()
    if len(words) > 1 and words[0] in LOOKUP_VERBS and kinds in ([], ["place"]):
        yield " in ".join([f"What is the {' '.join(words[1:])}", *values]) + "?"
    if kinds == ["number"] and f" {needed[0].name} " in tool.description:
        yield tool.description.replace(f" {needed[0].name} ", f" {values[0]} {needed[0].name} ", 1)
    if not needed or (len(needed) == 1 and needed[0].words & set(words)):
        yield " ".join([order, *values]) + "."
    labelled = [f"{' '.join(words_in(own.name))} {value}" for own, value in zip(needed, values, strict=True)]
    yield f"{order} with {', '.join(labelled)}."


def _sample(parameter: Parameter, which: int) -> str:
    if parameter.options:
        return str(parameter.options[0])
    if parameter.kind == "number" and "minimum" in parameter.schema:
        return str(parameter.schema["minimum"])
    return _SAMPLES.get(parameter.kind, ('"Ada"', '"Ben"'))[which]
