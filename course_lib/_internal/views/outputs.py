"""Show a widget and a still picture of it, so that a saved notebook keeps the picture.

They are two outputs, because one output that holds both reopens as "model not found".
Two rules of live.css leave exactly one in sight.
"""

import atexit
from collections.abc import Callable
from functools import cache
from html import escape
from pathlib import Path
from typing import Any
from uuid import uuid4
from weakref import WeakSet

from .html import SMALL, Html, bold, div, panel

_WIDGET = "application/vnd.jupyter.widget-view+json"
# Reopened with a new kernel, JupyterLab and Notebook write "model not found" where the widget was.
# After a restart the page still has stepper.js, which needs no kernel to step through the saved picture.
_HEAD_OF_A_STILL = Html(
    '<style onload="window.loopStepper?.(this.parentNode)">'
    ".jp-OutputArea:has(.loop-still) .jp-OutputArea-output.jupyter-widgets:not(:has(*)){display:none}</style>"
)


class Live:
    """A picture with a row of controls under it, and the still that takes their place when the kernel is gone."""

    def __init__(self, css_class: str = "") -> None:
        import ipywidgets as widgets
        from IPython.display import publish_display_data

        # Every layout and style is a widget with a channel of its own, so sharing them makes the start quicker.
        head = _head()
        self.layout = head.layout
        self._still_id = ""
        self._controls: Any = None
        self._picture = widgets.HTML(layout=self.layout, style=head.style)
        classes = ["loop-live", *css_class.split()]
        self._box = widgets.VBox([head, self._picture], layout=self.layout, _dom_classes=classes)
        _LIVE.add(self._box)
        # The empty text is what an untrusted notebook shows here, in place of the widget's repr.
        view = {"version_major": 2, "version_minor": 0, "model_id": self._box.model_id}
        publish_display_data({_WIDGET: view, "text/plain": ""})

    def button(self, label: str, action: Callable[[], None], is_primary: bool = False) -> Any:
        import ipywidgets as widgets

        button = widgets.Button(description=label, button_style="primary" if is_primary else "", layout=self.layout)
        button.on_click(lambda _: action())
        return button

    def offer(self, *controls: Any) -> None:
        import ipywidgets as widgets

        self._controls = self._controls or widgets.HBox(layout=self.layout)
        self._controls.children = controls
        self._box.children = [_head(), self._picture, self._controls]

    def set_status(self, words: str) -> None:
        """One line under the picture, until the next is drawn. It costs far less to send than a picture does."""
        self._picture.description = words

    def draw(self, *picture: str) -> None:
        with self._picture.hold_sync():
            self._picture.value = panel(*picture, framed=False)
            self._picture.description = ""

    def keep(self, picture: Html, purpose: str = "", text: str = "") -> None:
        """Make this the picture that the notebook saves. The purpose is what running the cell is for: "To play"."""
        from IPython.display import publish_display_data

        # After a restart, running this cell alone would fail for lack of the names that earlier cells define.
        advice = f"{purpose}, run the cells above and then this one."
        note = div(f"{SMALL}margin-top:6px", bold("This is a saved picture. "), advice, css_class="loop-invitation")
        still = panel(_HEAD_OF_A_STILL, picture, note if purpose else "", css_class="loop-still")
        is_update = bool(self._still_id)
        self._still_id = self._still_id or uuid4().hex
        publish_display_data(
            {"text/html": still, "text/plain": text or advice},
            transient={"display_id": self._still_id},
            update=is_update,
        )
        self._box.add_class("loop-has-still")


@cache
def _head() -> Any:
    """The style and the scripts. A widget's HTML runs no script element, but it does run a handler."""
    import ipywidgets as widgets

    names = ("live.css", "stepper.js", "live.js")
    css, stepper, script = (Path(__file__).with_name(name).read_text(encoding="utf-8") for name in names)
    announcer = '<div class="loop-announcer" role="status"></div>'
    return widgets.HTML(f'{announcer}<style onload="{escape(stepper + script)}">{css}</style>')


_LIVE: WeakSet[Any] = WeakSet()


@atexit.register
def _close_all() -> None:
    """A front end does not always notice that a kernel has ended, and would leave buttons that do nothing."""
    for box in list(_LIVE):
        box.close()
