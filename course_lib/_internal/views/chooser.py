"""The widget that picks the course's model, tries it, and writes the choice into `.env`."""

import asyncio
import os
import re
from collections.abc import Callable
from typing import Any

import openai

from ..backends import choice as choices
from ..backends.choice import OLLAMA_URL, PROVIDERS, QUESTION, Choice
from ..backends.local import tab
from ..backends.local.model import GRANITE, MODELS, SMOLLM3
from ..backends.local.progress import listener, needs
from ..history.messages import Call, calls_of, plain, text_of
from ..json_data import dig, parse_json
from ..keys import remember
from ..notebook import in_browser
from ..transport.advice import SUGGESTED_MODEL
from ..transport.settings import OPENAI_URL, key_for, setting
from ..wording import shorten
from .html import AMBER, BLUE, GREEN, GREY, RED, SMALL, Html, banner, bold, clipped, div, prose, span, spoken
from .outputs import Live

DEFAULT = "default"
LOCAL = GRANITE.name
OLLAMA = "ollama"
HOSTED = "hosted"
_KINDS = {
    DEFAULT: (
        "Each lesson's default",
        "The practice model: rules, not a neural network. From lesson 11 on, recorded replies of the local model.",
    ),
    LOCAL: (
        "The local model",
        f"{GRANITE.title}, a very small real model, in every lesson. No key. It needs {needs(GRANITE)}.",
    ),
    SMOLLM3.name: (
        "The larger local model",
        f"{SMOLLM3.title}, which can reason, and is much slower. No key. It needs {needs(SMOLLM3)}.",
    ),
    OLLAMA: ("Your own Ollama", "Type the name of a model that you have pulled, and that supports tools."),
    HOSTED: ("A hosted provider", "It needs an API key, and its requests may cost money."),
}
if in_browser():
    _KINDS = {
        DEFAULT: _KINDS[DEFAULT],
        LOCAL: ("The local model", f"{tab.ABOUT} It is a very small real model, and needs no key."),
    }
_ON_BINDER = "A key is not safe on a public Binder, so none is asked for here. Run the course on your own machine."


def choose_model() -> None:
    """Pick the model that `connect()` gives. It is tried with one request, and saved in `.env` if that works."""
    _Chooser()


class _Chooser:
    def __init__(self) -> None:
        import ipywidgets as widgets

        self._live = live = Live("loop-chooser")
        self._typed_key = ""
        self._work: asyncio.Task[None] | None = None
        self._outcome = Html("")
        self._news = ""
        self._kind = widgets.Dropdown(description="Use", options=[(name, kind) for kind, (name, _) in _KINDS.items()])
        self._provider = widgets.Dropdown(description="Provider", options=list(PROVIDERS))
        self._address = widgets.Text(description="Address")
        self._name = widgets.Text(description="Model")
        self._key = widgets.Password(description="API key", continuous_update=False)
        self._try = live.button("Try it and save", self._on_try, is_primary=True)
        self._stop = live.button("Stop", self._on_stop)
        self._show_the_setting()
        for control in (self._kind, self._provider):
            control.observe(self._on_change, "value")
        self._key.observe(self._on_key, "value")
        # The same on every machine, so that nothing of a learner's settings is saved with the notebook.
        rows = [div("margin:3px 0", bold(f"{name}. "), words) for name, words in _KINDS.values()]
        live.keep(div("", *rows), "To choose one")

    def _show_the_setting(self) -> None:
        model = setting("COURSE_MODEL")
        url = setting("OPENAI_BASE_URL").rstrip("/")
        name = model.lower()
        is_ours = name in ("", "practice") or (name in ("recorded", *MODELS) and not url)
        if is_ours or in_browser():
            self._kind.value = name if name in MODELS and name in _KINDS else DEFAULT
            return self._on_change()
        self._kind.value = OLLAMA if ":11434" in url else HOSTED
        self._address.value = url = url or OPENAI_URL
        self._provider.value = next((name for name, known in PROVIDERS.items() if known == url), "Another server")
        self._name.value = clipped(model, 200)
        self._hold_key("")
        self._draw()

    def _on_change(self, _: Any = None) -> None:
        is_hosted = self._kind.value == HOSTED
        self._address.value = PROVIDERS[self._provider.value] if is_hosted else OLLAMA_URL
        self._name.value = SUGGESTED_MODEL if self._address.value == OPENAI_URL else ""
        self._hold_key("")
        self._tell(Html(""), "")

    def _on_key(self, change: Any) -> None:
        """A widget's value can be saved with the notebook, so the key leaves the widget at once."""
        if change["new"]:
            self._key.value = ""
            self._hold_key(change["new"].strip())

    def _hold_key(self, key: str) -> None:
        remember(key)
        self._typed_key = key
        without_one = "saved already for this address" if key_for(self._address.value or "none") else "paste it here"
        self._key.placeholder = "received, and hidden" if key else without_one

    def _on_try(self) -> None:
        """The work is a task of the kernel's event loop, so a click on Stop can cancel it at once."""
        if not self._work:  # a second click would be a second request
            self._work = asyncio.create_task(self._try_and_save())
            self._say(BLUE, "Asking…", "The box in the page's corner shows each step." if in_browser() else "")

    def _on_stop(self) -> None:
        if self._work:
            self._work.cancel()
            self._work = None
            self._say(GREY, "Stopped.", "What was downloaded is kept." if self._kind.value in MODELS else "")

    async def _try_and_save(self) -> None:
        listener.set(self._progress_listener())
        try:
            choice = self._choice()
            if in_browser() and choice.model and not tab.prepare(offer=tab.ABOUT):
                return self._say(GREY, "Nothing was downloaded.", "")
            reply = plain(await choices.try_out(choice))
            self._report(reply, os.path.relpath(choices.save(choice)))
        except (openai.OpenAIError, OSError, ValueError) as error:
            self._say(RED, "✗ Nothing was saved.", str(error))
        finally:
            if self._work is asyncio.current_task():
                self._work = None
                self._draw()

    def _report(self, reply: Any, path: str) -> None:
        calls = calls_of(reply)
        written = ", ".join(f"`{shorten(call.name)}({shorten(call.arguments)})`" for call in calls[:3])
        said = f"replied with the call {written}." if calls else f"said: {shorten(text_of(reply), 200)}"
        lines = f'To "{QUESTION}" it {said}\nThe choice is saved in `{path}`. Run a lesson\'s set-up cell to use it.'
        if calls and all(map(_can_be_run, calls)):
            self._say(GREEN, "✓ It works.", lines)
        else:
            title = "It answers, but its call cannot be run." if calls else "It answers, but it made no call."
            self._say(AMBER, title, f"{lines}\nThe lessons need a model that calls tools correctly.")

    def _choice(self) -> Choice:
        kind = self._kind.value
        if kind not in (OLLAMA, HOSTED):
            return Choice("" if kind == DEFAULT else kind)
        url = self._address.value.strip().rstrip("/")
        name = self._name.value.strip()
        if not url:
            raise ValueError("Type the server's address, which usually ends in /v1.")
        if not name or name.lower() == "practice":
            raise ValueError("Type the model's name as the server spells it. For Ollama, `ollama list` shows them.")
        key = self._typed_key or key_for(url)
        if not key and url in PROVIDERS.values():
            raise ValueError("Paste the provider's API key first.")
        return Choice(name, url, key)

    def _progress_listener(self) -> Callable[[str, bool], None]:
        lasting: list[str] = []
        work = self._work

        def listen(text: str, is_passing: bool) -> None:
            if work is not self._work:
                raise asyncio.CancelledError  # the download has a thread, which only it can end
            words = span("white-space:pre-wrap", "\n".join([*lasting, text]))
            self._tell(banner(BLUE, "Please wait.", div("", words)), self._news if is_passing else text)
            if not is_passing:
                lasting.append(text)

        return listen

    def _say(self, colour: str, title: str, words: str) -> None:
        lines = [div("margin-top:3px", prose(line)) for line in clipped(words).split("\n") if line]
        self._tell(banner(colour, title, *lines), f"{title} {words}")

    def _tell(self, outcome: Html, news: str) -> None:
        self._outcome = outcome
        self._news = news
        self._draw()

    def _draw(self) -> None:
        kind = self._kind.value
        name, words = _KINDS[kind]
        form = [self._address, self._name]
        fields = {OLLAMA: form, HOSTED: [self._provider, *form, self._key]}.get(kind, [])
        controls = [*fields, self._try]
        if self._work and not in_browser():  # there, the page has the Stop button
            controls.append(self._stop)
        if kind == HOSTED and any(re.fullmatch("BINDER_.*(URL|HOST)", name) for name in os.environ):
            words = _ON_BINDER
            controls = []
        for control in (self._kind, self._provider):
            control.disabled = bool(self._work)
        model = clipped(setting("COURSE_MODEL"), 80)
        in_use = div(SMALL, prose(f"The setting is now `{model}`." if model else "No model has been chosen yet."))
        self._live.draw(div("", bold(f"{name}. "), words), self._outcome or in_use, spoken(self._news or words))
        self._live.offer(self._kind, *controls)


def _can_be_run(call: Call) -> bool:
    arguments = parse_json(call.arguments)
    return call.name == "get_weather" and isinstance(dig(arguments, "city"), str) and len(arguments) == 1
