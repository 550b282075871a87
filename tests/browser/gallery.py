"""A notebook with one of each widget, and a way to use each."""

from collections.abc import Callable
from dataclasses import dataclass

from lab import button, press
from playwright.sync_api import expect

SET_UP = """\
from course_lib import CheckFailed, check, connect, show, watch
from course_lib.agent import run_agent
from course_lib.toolbox import FUNCTIONS, TOOLS
from course_lib.widgets import *

client, MODEL = connect("practice")

def respond(messages):
    return run_agent(client, MODEL, messages, TOOLS, FUNCTIONS)
"""


@dataclass(frozen=True)
class Widget:
    source: str
    use: Callable  # by keyboard
    effect: str  # what the picture shows afterwards
    heard: str  # what a screen reader says
    is_effect_saved: bool = True


def _play(cell):
    button(cell, "Ask the model").focus()
    for label in ("Ask the model", "Append its reply", "Run the tool"):
        expect(button(cell, label)).to_be_focused()
        cell.page.keyboard.press("Enter")


def _chat(cell):
    cell.get_by_label("Your message").fill("Weather in Paris?")
    press(cell, "Send")


WIDGETS = [
    Widget(
        "with watch(client) as run: respond([{'role': 'user', 'content': 'Weather in Tokyo, Paris and Osaka?'}])",
        lambda cell: button(cell, "Back").press("Enter"),
        "Request 2 goes out.",
        "step 5 of 6. Request 2 goes out.",
        is_effect_saved=False,
    ),
    Widget("play_the_app(client, MODEL)", _play, "The tool ran, on your machine.", "Can you ask the model now?"),
    Widget(
        "switchboard()",
        lambda cell: cell.get_by_label("Append the result").press("Space"),
        "Request 2 was refused (400).",
        "Request 2 was refused (400).",
    ),
    Widget(
        "explore_cost(run, 0.05)",
        lambda cell: cell.get_by_role("slider", name="rounds").press("ArrowRight"),
        "estimated for 21 rounds",
        "22 requests",
    ),
    Widget("chat(respond, [])", _chat, "In Paris, the temperature is 11 °C", "In Paris, the temperature is 11 °C"),
    Widget(
        "choose_model()",
        lambda cell: cell.get_by_label("Use", exact=True).press("End"),
        "It needs an API key",
        "It needs an API key",
        is_effect_saved=False,
    ),
]
# These need no kernel once they are drawn.
PICTURES = [
    "plot_tokens(run, 0.05)",
    "quiz('review')",
    "progress()",
    "show([{'role': 'tool', 'tool_call_id': 'lost', 'content': 'x' * 3000}])",
    "held = [{'role': 'user', 'content': 'Weather in Oslo?'}]\n"
    "try: run_agent(client, MODEL, held, TOOLS, FUNCTIONS, approve=lambda name, arguments: 1 / 0)\n"
    "except ZeroDivisionError: display(show(held))",
    "try: check('run_agent', lambda client, model, messages, tools, functions: 'Sunny.')\nexcept CheckFailed: pass",
]


def use(lab, widget):
    """Use the widget, wait for its effect, and give its cell."""
    cell = lab.cell(widget.source)
    cell.scroll_into_view_if_needed()
    widget.use(cell)
    expect(effect_in(cell, widget)).to_be_visible()
    return cell


def effect_in(cell, widget):
    return cell.locator(".loop-view").get_by_text(widget.effect).locator("visible=true").last
