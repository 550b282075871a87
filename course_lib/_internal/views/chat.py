"""The widget in which the learner types to their own agent, and watches the history grow beside it."""

import sys
import threading
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from ..history.reading import plain_history
from ..json_data import dig
from ..notebook import in_browser, kernel_shell, needs_full_course
from ..wording import counted, shorten
from . import html
from .chat_state import Approval, ChatState, Line, Receipt, Respond
from .html import RED, SMALL, Html, banner, bold, clipped, div, listing, prose, scrolling
from .outputs import Live
from .picture import items_html
from .timeline import Timeline

LINES_SHOWN = 60
_SPOKEN = ("agent", "error", "note", "receipt")
_SECONDS_A_FRAME = 0.1
_SECONDS_OF_A_DOUBLE_CLICK = 0.7


def chat_html(state: ChatState) -> Html:
    # The turn's thread may change the state while this draws it.
    lines = list(state.lines)
    history = plain_history(list(state.messages))
    is_busy = state.is_busy
    transcript = [_line_html(line) for line in lines[-LINES_SHOWN:]]
    if len(lines) > LINES_SHOWN:
        transcript.insert(0, div(SMALL, f"⋯ {counted(len(lines) - LINES_SHOWN, 'earlier line')} left out ⋯"))
    if is_busy and not state.approval:
        transcript.append(div(f"{SMALL}margin:6px 0", _news(state), css_class="loop-working"))
    # While a turn runs, a call that waits for its result is no fault.
    cards = Timeline.of_messages(history, diagnosed=not is_busy).items
    return html.columns(
        (2, div("", bold("The chat"), scrolling(*transcript or [div("margin:6px 0", "Nothing has been said yet.")]))),
        (3, div("", bold("The history: "), counted(len(history), "message"), scrolling(items_html(cards)))),
    )


def _line_html(line: Line) -> Html:
    if line.kind in ("user", "agent"):
        speaker, colour, margin = ("You", html.BLUE, "right") if line.kind == "user" else ("Agent", html.ORANGE, "left")
        style = f"{html.tint(colour)}border-radius:10px;padding:4px 10px;margin:6px 0;margin-{margin}:12%;overflow:auto"
        words = html.span("white-space:pre-wrap", clipped(line.text))
        return div(style, div(SMALL, bold(speaker)), words, css_class=f"loop-{line.kind}")
    if line.kind == "printed":
        return div("margin:4px 0", div(SMALL, "Your code printed"), html.folded_text(line.text.rstrip(), html.MONO))
    if line.kind == "error":
        code = listing(line.code) if line.code else ""
        return banner(RED, "✗ The turn ended in an error.", div("", prose(clipped(line.text))), code)
    if line.kind == "receipt":
        return div(
            "margin:6px 0", html.chip(html.GREY, bold("Receipt: "), clipped(line.text)), css_class="loop-receipt"
        )
    if line.kind == "note":
        return div(f"{SMALL}margin:6px 0", prose(line.text))
    colour, verdict = (html.GREEN, "✓ You approved") if line.kind == "approved" else (RED, "✗ You refused")
    return div("margin:6px 0", html.chip(colour, f"{verdict} {shorten(line.text, 200)}"))


def _news(state: ChatState) -> str:
    """What a screen reader says: the question that waits, or all that followed the user's last message."""
    if approval := state.approval:
        return f"May your agent run {approval.name} with {approval.arguments}? Approve or refuse."
    if state.is_busy:
        return "Your agent is working…" if state.stopped_at is None else "Stopping, after the current request or tool…"
    last = max((at for at, line in enumerate(state.lines) if line.kind == "user"), default=0)
    return " ".join(clipped(line.text) for line in state.lines[last:] if line.kind in _SPOKEN)


def chat(respond: Respond, messages: list[Any], file: str | Path | None = None, receipt: Receipt | None = None) -> None:
    """Type to your agent. Each message is appended to `messages`, and then `respond(messages, approve)` is called.

    `respond` grows `messages` in place, and may return the answer. `approve(name, arguments)`, which it need not
    take, waits for a click on Approve or Refuse and gives True or False. Each turn runs in a thread of its own.
    With `file`, the history is kept in that JSON file, and is loaded from it if it exists. The system prompt in
    `messages` replaces the saved one. `receipt()` says what has really been done, and is shown after each turn.
    """
    if in_browser():
        return print(needs_full_course("The chat"))
    _Chat(ChatState(respond, messages, file, receipt))


class _Chat:
    def __init__(self, state: ChatState) -> None:
        import ipywidgets as widgets

        self._state = state
        self._page = _page()
        self._variables = getattr(kernel_shell(), "user_ns", {})
        self._name = next((name for name, value in self._variables.items() if value is state.messages), "_")
        self._drawn: tuple[Any, ...] = ()
        self._drawing = threading.Lock()
        self._live = live = Live("loop-chat")
        # It is never disabled: the focus would fall to the notebook, which runs typed letters as shortcuts.
        self._entry = widgets.Text(description="Your message", continuous_update=False)
        self._send = live.button("Send", partial(self._start, self._send_entry), is_primary=True)
        self._retry = live.button("Try again", partial(self._start, state.retry))
        self._stop = live.button("Stop", state.stop)
        self._questions: dict[Approval, Any] = {}
        self._draw()

    def _why_it_cannot_go_on(self) -> str:
        if self._page and _page(self._page) != self._page:
            # Jupyter lets only the page that ran a cell update its outputs.
            return "This page was reloaded, so the notebook would not save new turns."
        if not self._name.startswith("_") and self._variables.get(self._name) is not self._state.messages:
            return f"`{self._name}` is a new list now, and this chat still holds the old one."
        return "This conversation has moved to a newer chat." if self._state.is_replaced else ""

    def _start(self, start_turn: Callable[[], bool]) -> None:
        def follow() -> None:
            while self._state.is_busy:
                self._draw()
                time.sleep(_SECONDS_A_FRAME)
            self._draw()

        if reason := self._why_it_cannot_go_on():
            advice = banner(html.AMBER, "Run this cell again to go on.", prose(reason))
            self._live.draw(chat_html(self._state), advice, html.spoken(f"{reason} Run this cell again to go on."))
        elif start_turn():
            threading.Thread(target=follow, daemon=True).start()

    def _send_entry(self) -> bool:
        if has_started := self._state.send(self._entry.value):
            self._entry.value = ""
        return has_started

    def _question(self, approval: Approval) -> Any:
        import ipywidgets as widgets

        # Nothing is cut, since what a person approves has to be what they saw.
        arguments = listing(approval.arguments, limit=sys.maxsize)
        words = widgets.HTML(html.panel(bold(f"May your agent run {approval.name}?"), arguments, framed=False))
        answers = {"Approve": True, "Refuse": False}
        buttons = [self._live.button(label, partial(approval.answer, answers[label])) for label in answers]
        # They start disabled. The second click of a double click would otherwise answer a question that nobody read.
        for button in buttons:
            button.disabled = True
            threading.Timer(_SECONDS_OF_A_DOUBLE_CLICK, setattr, [button, "disabled", False]).start()
        return widgets.HBox([words, *buttons], _dom_classes=["loop-question"])

    def _draw(self) -> None:
        with self._drawing:
            state = self._state
            approval = state.approval
            is_busy = state.is_busy
            seen = (is_busy, state.stopped_at, approval, list(state.lines), repr(state.messages))
            if seen == self._drawn:
                return
            self._drawn = seen
            if approval not in self._questions:
                self._questions = {approval: self._question(approval)} if approval else {}
            buttons = [self._stop] if is_busy else []
            if state.can_retry:
                buttons = [self._retry]
            # Send keeps its place, so that a double click on it does not land on Stop.
            self._send.disabled = is_busy
            picture = chat_html(state)
            self._live.draw(picture, html.spoken(_news(state)))
            # The field comes first, since a control after a new one is made again and would lose what was typed.
            self._live.offer(self._entry, *self._questions.values(), *buttons, self._send)
            if not is_busy:
                self._live.keep(picture, "To chat with your agent")


def _page(known: str = "") -> str:
    """The id of the browser page that sent the current cell or click. JupyterLab and Notebook mark their cells."""
    shell = kernel_shell()
    message = shell.kernel.get_parent() if shell else {}
    return str(dig(message, "header", "session")) if known or dig(message, "metadata", "cellId") else ""
