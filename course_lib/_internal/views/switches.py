"""The widget that switches lines of the loop off, and runs exactly the code that it shows."""

import json
from collections.abc import Collection

from openai import APIError

from ...toolbox import FUNCTIONS, TOOLS
from ..backends.practice import PRACTICE, practice_backend
from ..history.run import Interruption, Run
from ..transport.budget import RunawayLoop
from ..transport.clients import client_for
from ..transport.recording import recording
from .html import GREY, MONO, RED, Html, bold, chip, columns, div, scrolling, spoken, tint
from .outputs import Live
from .picture import items_html
from .text import timeline_text
from .timeline import Timeline

_LOOP = """\
question = "Weather in Tokyo and Paris?"
messages = [{"role": "user", "content": question}]
while True:
    response = client.chat.completions.create(
        model=MODEL, messages=messages, tools=TOOLS)
    msg = response.choices[0].message
    messages.append(msg)
    if not msg.tool_calls: break
    for call in msg.tool_calls:
        function = FUNCTIONS[call.function.name]
        args = json.loads(call.function.arguments)
        result = function(**args)
        result = json.dumps(result)
        messages.append({"role": "tool", "tool_call_id": call.id, "content": result})"""

# label: how its line starts
SWITCHES = {
    "Append the reply": "messages.append(msg)",
    "Stop on a text answer": "if not msg.tool_calls",
    "Run the tool": "result = function",
    "Make the result text": "result = json.dumps",
    "Append the result": 'messages.append({"role": "tool"',
}
_OFF = "pass  # OFF: "
_REQUESTS = 5


def source_without(off: Collection[str]) -> str:
    source = _LOOP
    for label in off:
        source = source.replace(SWITCHES[label], _OFF + SWITCHES[label])
    return source


def run_source(source: str) -> Run:
    client = client_for(practice_backend(), _REQUESTS)
    with recording(client) as run:
        try:
            # The source is the constant above with some lines commented out. Nobody's text reaches it.
            exec(source, {"client": client, "MODEL": PRACTICE, "TOOLS": TOOLS, "FUNCTIONS": FUNCTIONS, "json": json})
        except (APIError, RunawayLoop, NameError) as error:
            run.stopped_by = Interruption.of(error)
        except TypeError as error:
            why = "In a text reply `tool_calls` is `None`, and a `for` loop over `None` fails."
            run.stopped_by = Interruption("TypeError", f"{error}. {why}")
    return run


def code_html(source: str) -> Html:
    """The source, with its switched-off lines marked. A line that wraps hangs from its own indent."""
    lines = []
    for line in source.replace("    ", "\N{NO-BREAK SPACE}" * 2).splitlines():  # an indent that needs no style
        hang = len(line) - len(line.lstrip()) + 2
        style = f"padding-left:{hang + 1}ch;text-indent:-{hang}ch;"
        marked = div(f"{style}{tint(RED, 0.22)}font-weight:bold", line, css_class="loop-off")
        lines.append(marked if _OFF in line else div(style, line))
    return div(f"{MONO}{tint(GREY, 0.1)}font-size:0.8em;padding:4px 0;margin:4px 0;overflow:auto", *lines)


def switchboard() -> None:
    import ipywidgets as widgets

    live = Live("loop-switches")
    boxes = [widgets.Checkbox(True, description=label, indent=False, layout=live.layout) for label in SWITCHES]

    def redraw(_change: object = None) -> None:
        source = source_without([box.description for box in boxes if not box.value])
        timeline = Timeline.of_run(run_source(source)).without_times()
        last = timeline.steps[-1]
        code = div("", code_html(source), chip(GREY, timeline.backend))
        outcome = div("margin-top:6px", bold(last.title), " ", last.text)
        picture = columns((3, div("", code, outcome)), (3, scrolling(items_html(timeline.items))))
        live.draw(picture, spoken(f"{last.title} {timeline_text(Timeline(items=timeline.items[-1:]))}"))
        live.keep(picture, "To use the switches", timeline_text(timeline))

    for box in boxes:
        box.observe(redraw, "value")
    redraw()
    live.offer(*boxes)
