"""The widget in which the learner is the app, and does each line of the loop with a button."""

import json
from functools import partial
from typing import Any, NamedTuple

import openai

from ...toolbox import FUNCTIONS, TOOLS
from ..history.diagnosis import faults_in
from ..history.messages import Call, calls_of, plain, text_of
from ..json_data import dig, parse_json
from ..transport.budget import RunawayLoop
from ..transport.clients import backend_of
from ..wording import shorten
from . import html
from .html import BLUE, GREEN, GREY, ORANGE, RED, Html, banner, bold, div, scrolling
from .outputs import Live
from .picture import items_html
from .text import calls_in_words
from .timeline import Timeline

ASK = "Ask the model"
APPEND_REPLY = "Append its reply"
RUN = "Run the tool"
APPEND_RESULT = "Append the result"
RESTART = "Start again"


class News(NamedTuple):
    """What the last press did."""

    colour: str
    title: str
    text: str


class App:
    """The state of the game. It guides the first run, and after one answer allows any order."""

    def __init__(self, client: openai.OpenAI, model: str, question: str) -> None:
        self.client = client
        self.model = model
        self.question = question
        self.is_guided = True
        self.was_refused = False
        self.moves = {
            ASK: self._ask,
            APPEND_REPLY: self._append_reply,
            RUN: self._run,
            APPEND_RESULT: self._append_result,
            RESTART: self._restart,
        }
        self._restart()

    def allowed(self) -> set[str]:
        if self.is_guided:
            return {self.next_move(), RESTART} | ({ASK} if self._is_open_question() else set())
        possible = {APPEND_REPLY: self.reply, RUN: self.calls, APPEND_RESULT: self.result}
        return {button for button in self.moves if possible.get(button, True)}

    def press(self, button: str) -> None:
        if button in self.allowed():
            self.was_refused = False
            self.moves[button]()

    def next_move(self) -> str:
        if self._is_held(self.reply):
            return APPEND_REPLY
        if self._is_held(self.result):
            return APPEND_RESULT
        return RUN if self.runs < len(self.calls) else ASK

    def _is_held(self, message: Any) -> bool:
        return bool(message) and message not in self.messages

    def _is_open_question(self) -> bool:
        """Whether to ask as soon as the tool has run is the one choice that the guide leaves to the player."""
        return self.is_guided and self.next_move() == APPEND_RESULT and not self._has_asked_early

    def _restart(self) -> None:
        self.messages: list[Any] = [{"role": "user", "content": self.question}]
        self.reply: Any = None
        self.calls: list[Call] = []
        self.result: Any = None
        self.runs = 0
        self._has_asked_early = False
        self.news = News(GREY, "You are the app.", "The history holds one question, and the model has not seen it.")

    def _ask(self) -> None:
        is_early = self._is_open_question()
        try:
            response = self.client.chat.completions.create(model=self.model, messages=self.messages, tools=TOOLS)
        except (openai.OpenAIError, RunawayLoop) as error:
            self.was_refused = isinstance(error, openai.BadRequestError)
            title = f"✗ The request {'was refused (400)' if self.was_refused else 'failed'}."
            self.news = News(RED, title, str(dig(getattr(error, "body", None), "message") or error))
            if is_early and self.was_refused:
                self._say_too_early("The server refused the request (400).")
            return
        if is_early:
            return self._say_too_early("This server accepted the request, so its model answered without the result.")
        self._take(plain(response.choices[0].message))

    def _say_too_early(self, outcome: str) -> None:
        self._has_asked_early = True
        self.news = News(RED, "✗ Not yet.", f"The result is in your hands, and only the history is sent. {outcome}")

    def _take(self, reply: Any) -> None:
        asked_before = calls_in_words(self.reply)
        self.reply = reply
        self.calls = calls_of(reply)
        self.runs = 0
        if not self.calls:
            self.is_guided = False
            self.news = News(BLUE, "The model answers in text, so the loop ends:", text_of(reply))
        elif asked_before == calls_in_words(reply):
            self.news = News(RED, "✗ The same call again.", "The model knows only what is in the history.")
        else:
            self.news = News(GREY, "The model asks for a tool.", "Its reply is in your hands, and nothing has run.")

    def _append_reply(self) -> None:
        self.messages.append(self.reply)
        then = "Each of its calls needs a result." if self.calls else "It would be sent again with the next question."
        self.news = News(GREY, "The reply is in the history.", then)

    def _run(self) -> None:
        call = self.calls[self.runs % len(self.calls)]
        self.runs += 1
        try:
            content = json.dumps(FUNCTIONS[call.name](**parse_json(call.arguments or "{}")))
        except (KeyError, TypeError) as error:  # a live model can ask for anything
            content = f"Error: {error!r}"
        self.result = {"role": "tool", "tool_call_id": call.id, "content": content}
        self.news = News(GREY, "The tool ran, on your machine.", "The result is in your hands.")

    def _append_result(self) -> None:
        self.messages.append(self.result)
        if not any(fault.refusal for fault in faults_in(self.messages)):
            then = "The model will read it when you next ask."
        elif self.is_guided:
            then = "Another call still needs a result."
        else:
            then = "Will the server accept this history? Ask the model to find out."
        self.news = News(GREY, "The result is in the history.", then)

    def guide(self) -> str:
        if self._is_open_question():
            return "Can you ask the model now? Decide, then press."
        if self.is_guided:
            return f"Next, press “{self.next_move()}”."
        is_answer_held = self._is_held(self.reply) and not self.calls
        return ("Append its reply, to keep it. " if is_answer_held else "") + "Any order is allowed now."

    def picture(self) -> Html:
        # A call that waits for its result is no fault until a request is refused for it.
        timeline = Timeline.of_messages(self.messages, diagnosed=self.was_refused)
        reply = calls_in_words(self.reply) or [text_of(self.reply)]
        held = [(ORANGE, "reply", text) for text in reply if self._is_held(self.reply)]
        held += [(GREEN, "result", self.result["content"])] if self._is_held(self.result) else []
        hands = div(
            "",
            banner(self.news.colour, self.news.title, html.folded_text(self.news.text)),
            div("", bold("In your hands, "), html.prose("not in `messages`:"), "" if held else " nothing"),
            *(banner(colour, kind, html.span(html.MONO, shorten(text, 120))) for colour, kind, text in held),
        )
        return div(
            "",
            html.chip(GREY, backend_of(self.client).label),
            html.columns((2, scrolling(hands)), (3, scrolling(items_html(timeline.items)))),
        )


def play_the_app(client: openai.OpenAI, model: str, question: str = "What is the weather in Tokyo?") -> None:
    app = App(client, model, question)
    live = Live("loop-game")

    def press(label: str) -> None:
        if label == ASK and label in app.allowed():
            live.draw(app.picture(), div("", "Waiting for the model…", css_class="loop-working"))
        app.press(label)
        refresh()

    def refresh() -> None:
        picture = app.picture()
        guide = app.guide()
        live.draw(picture, div("", bold(guide)), html.spoken(f"{app.news.title} {html.clipped(app.news.text)} {guide}"))
        live.keep(picture, "To play")
        # Enabling comes first, so that the focus has the next button to move to.
        for label in sorted(buttons, key=lambda label: label not in app.allowed()):
            buttons[label].disabled = label not in app.allowed()

    buttons = {label: live.button(label, partial(press, label)) for label in app.moves}
    refresh()
    live.offer(*buttons.values())
