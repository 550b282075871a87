"""Small pieces of HTML. Text is escaped in one place, `tag`, and only `Html` passes through it.

Styles are inline, with translucent backgrounds and no text colour. That is what an untrusted
notebook keeps, and it reads in the light and the dark theme alike.
"""

import re
from functools import partial
from html import escape
from typing import Any

from ..keys import without_keys

BLUE = "0,114,178"
ORANGE = "213,94,0"
GREEN = "0,158,115"
RED = "220,50,60"
GREY = "128,128,128"
AMBER = "230,159,0"
MONO = "font-family:Menlo,Consolas,monospace;font-size:0.9em;"
SMALL = "font-size:0.85em;"
FOLD_AFTER = 280
FOLD_AFTER_LINES = 6
LONGEST_TEXT = 2000


class Html(str):
    """Markup that this package built."""


_SPACE = Html(" ")


def tag(name: str, style: str, *children: str, css_class: str = "", **data: object) -> Html:
    """`data` becomes the `data-*` attributes that stepper.js reads."""
    attributes = (f' class="{css_class}"' if css_class else "") + (f' style="{style}"' if style else "")
    for key, value in data.items():
        if value is not None:
            text = value if isinstance(value, int) else _escaped(str(value)).replace("'", "&#39;")
            attributes += f" data-{key}='{text}'"
    if name == "pre":
        attributes += ' tabindex="0"'  # so that a keyboard can scroll it
    inner = "".join([child if isinstance(child, Html) else _escaped(child) for child in children])
    return Html(f"<{name}{attributes}>{inner}</{name}>")


def _escaped(text: str) -> str:
    # A lone surrogate is legal in JSON and cannot be written to a notebook.
    return escape(without_keys(text).encode(errors="replace").decode(), quote=False) if text else ""


div = partial(tag, "div")
span = partial(tag, "span")


def bold(*children: str) -> Html:
    return tag("b", "", *children)


def link(address: str, text: str) -> Html:
    return Html(f'<a href="{escape(address)}" style="text-decoration:underline">{_escaped(text)}</a>')


def tint(colour: str, strength: float = 0.13) -> str:
    return f"background-color:rgba({colour},{strength});"


def chip(colour: str, *children: str, style: str = "") -> Html:
    return span(f"{tint(colour, 0.22)}border-radius:1em;padding:1px 0.6em;{SMALL}{style}", *children)


def spaced(*children: str) -> list[str]:
    """Without styles, nothing else would keep the parts of a row apart."""
    return [part for child in children if child for part in (child, _SPACE)]


def row(*children: str, style: str = "") -> Html:
    return div(f"display:flex;flex-wrap:wrap;align-items:center;gap:4px 8px;{style}", *spaced(*children))


def columns(*shares: tuple[int, Html]) -> Html:
    """Parts side by side, each with its share of the width. On a narrow page they stack."""
    parts = (div(f"flex:{share} 1 {share * 7}em;min-width:0", part) for share, part in shares)
    return div("display:flex;flex-wrap:wrap;gap:4px 16px", *parts)


def scrolling(*children: str) -> Html:
    """In a widget, this part is held to the window's height and starts scrolled to its end."""
    return div("", *children, css_class="loop-items")


def spoken(text: str) -> Html:
    """Words that a widget has a screen reader say, and that take no room."""
    return div("display:none", text, css_class="loop-spoken")


def prose(text: str) -> Html:
    """One of our own sentences, with `backticks` set as code."""
    parts = re.split(r"`([^`]+)`", text)
    return span("", *(span(MONO, part) if number % 2 else part for number, part in enumerate(parts)))


def clipped(text: str, limit: int = LONGEST_TEXT) -> str:
    """Both ends are kept, since a log or a traceback says what matters last."""
    text = without_keys(text)  # before the cut, which could leave half a key
    half = limit // 2
    if len(text) <= limit:
        return text
    return f"{text[:half]}\n[{len(text) - 2 * half:,} more characters left out]\n{text[-half:]}"


def listing(text: str, limit: int = LONGEST_TEXT) -> Html:
    box = "overflow:auto;max-height:26em;border:0;padding:6px 8px;margin:4px 0"
    return tag("pre", f"{MONO}{tint(GREY, 0.1)}white-space:pre-wrap;word-break:normal;{box}", clipped(text, limit))


def fold(summary: str, *children: str) -> Html:
    return tag("details", "margin:3px 0", tag("summary", "cursor:pointer;display:list-item", summary), *children)


def folded_text(text: str, style: str = "", room: int = 1) -> Html:
    """Text in full if it is short. Otherwise its two ends, with more a click away. `room` multiplies "short"."""
    text = without_keys(text)
    style = f"white-space:pre-wrap;{style}"
    if len(text) <= room * FOLD_AFTER and text.count("\n") < room * FOLD_AFTER_LINES:
        return span(style, text)
    start = "\n".join(text[: FOLD_AFTER // 2].split("\n")[: FOLD_AFTER_LINES // 2])
    end = "\n".join(text[len(start) :].rstrip()[-FOLD_AFTER // 2 :].split("\n")[-FOLD_AFTER_LINES // 2 :])
    more = fold(span(SMALL, f"… more ({len(text):,} characters in all)"), listing(text))
    return Html(span(style, start) + more + span(style, end))


def banner(colour: str, title: str, *children: str, **data: Any) -> Html:
    style = f"{tint(colour)}border-radius:6px;padding:7px 10px;margin:6px 0;overflow:auto"
    return div(style, bold(title), " ", *children, css_class="loop-banner", **data)


def panel(*children: str, css_class: str = "", framed: bool = True) -> Html:
    frame = f"border:1px solid rgba({GREY},0.35);border-radius:8px;padding:10px 14px;max-width:62em;" if framed else ""
    # Without the two ignore classes, MathJax would typeset whatever stands between two dollar signs.
    return div(
        f"{frame}line-height:1.45", *children, css_class=f"loop-view tex2jax_ignore mathjax_ignore {css_class}".strip()
    )
