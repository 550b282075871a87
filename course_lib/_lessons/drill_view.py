"""Draw the transcript of a drill."""

from dataclasses import dataclass

from .._internal.history.messages import calls_of
from .._internal.json_data import Json
from .._internal.views import html
from .._internal.views.html import GREY, MONO, SMALL, Html, bold, chip, div, fold, panel, prose, row, span, tint
from .transcripts import CAUSES

_COLOURS = {"system": GREY, "user": html.BLUE, "assistant": html.ORANGE, "tool": html.GREEN}


@dataclass(frozen=True, repr=False)
class Drill:
    """It is not drawn by the viewer, whose marks and paired ids would show the fault."""

    number: int
    run: int
    messages: list[Json]

    def _repr_html_(self) -> str:
        title = row(bold(f"Drill {self.number}, run {self.run}"), chip(GREY, "scripted: written out, not a model"))
        causes = (div("", span(MONO, f'"{name}"'), " ", prose(cause.meaning)) for name, cause in CAUSES.items())
        form = f'drill_{self.number} = {{"run": {self.run}, "message": ..., "cause": "..."}}'
        return panel(
            title,
            *map(_message_html, range(len(self.messages)), self.messages),
            fold("The causes", div("margin:2px 1em 6px", *causes)),
            div(SMALL, "Answer in this form: ", span(MONO, form)) if self.number else "",
        )

    def __repr__(self) -> str:
        lines = (f"{at} {message['role']}: {' '.join(_lines(message))}" for at, message in enumerate(self.messages))
        return "\n".join([f"Drill {self.number}, run {self.run}", *lines])


def _lines(message: Json) -> list[str]:
    lines = [f"tool_call_id={message['tool_call_id']}"] if "tool_call_id" in message else []
    lines += [] if message["content"] is None else [repr(message["content"])]
    return lines + [f"id={call.id} calls {call.name} with {call.arguments!r}" for call in calls_of(message)]


def _message_html(index: int, message: Json) -> Html:
    colour = _COLOURS[message["role"]]
    label = div("flex:0 0 7em", bold(str(index)), f" {message['role']}")
    body = div("flex:1 1 16em;min-width:0", *(div(MONO, line) for line in _lines(message)))
    box = f"{tint(colour)}border-left:5px solid rgb({colour});border-radius:6px;padding:2px 10px;margin:3px 0"
    return row(label, body, style=f"{box};align-items:baseline;overflow:auto")
