"""Draw one message, one request or one notice."""

import re
from functools import lru_cache
from typing import Any

from ..history.items import is_aside
from ..history.messages import Call, calls_of, other_parts_of, text_of, thinking_of
from ..history.reading import is_langchain, messages_in
from ..json_data import dig, parse_json, to_json
from ..wording import counted, shorten
from . import html
from .html import GREY, MONO, RED, SMALL, Html, banner, bold, chip, clipped, div, fold, folded_text, listing, span, tint
from .timeline import Card, Notice, Paused, RequestLine, Timing

MOST_CALLS = 10
MOST_FAULTS = 3
_ROLE_COLOURS = {"user": html.BLUE, "assistant": html.ORANGE, "tool": html.GREEN}
_PAIR_COLOURS = ("204,121,167", "86,180,233", "230,159,0", "148,103,189")


def card_html(card: Card) -> Html:
    parts = messages_in(card.message)
    place = card.place
    role = shorten(dig(parts[0], "role"))  # that of Chat Completions, so that a result is green in every format
    colour = _ROLE_COLOURS.get(role, GREY)
    remark = f"{card.source} reply" if card.source else card.share
    header = _json_fold(
        to_json(card.message, indent=2),
        span(MONO, place, step=card.indexed_at, before="reply") if card.indexed_at else span(MONO, place),
        bold(title_of(card.message)),
        span("", card.author),
        chip(html.AMBER, remark) if remark else "",
        *(span("", chip(RED, bold(f"✗ {note}")), step=step) for step, note in card.notes),
    )
    unanswered = {key: at for at, fault in card.faults if fault.kind == "unanswered-call" for key in fault.call_ids}
    marks = []
    for at, fault in card.faults[:MOST_FAULTS] if card.explains_faults else ():
        words = html.prose(f"{fault.finding.problem} {fault.finding.fix}")
        marks.append(banner(RED, f"✗ {fault.kind}", words, step=at, mark=f"✗ {fault.kind} at {place}"))
    is_models = role == "assistant" or re.fullmatch(r"reasoning|\w+_call|ai|AIMessageChunk", title_of(card.message))
    margin = "5px 0 5px 18%" if is_models else "5px 18% 5px 0"
    style = (
        f"{tint(colour)}border:2px solid rgba({RED},{0.7 if card.faults else 0});border-left:5px solid rgb({colour});"
        f"border-radius:6px;padding:3px 10px 5px;overflow:auto;margin:{margin}"
    )
    body = [line for part in parts for line in _body(part, card, unanswered)]
    return div(style, header, *body, *marks, css_class="loop-card", step=card.step)


def title_of(entry: Any) -> str:
    return shorten(dig(entry, "role") or dig(entry, "type") or "no role", 30)


def _body(message: Any, card: Card, unanswered: dict[str, int]) -> list[Html]:
    if is_langchain(message) and text_of(message) and not message.get("tool_calls"):
        return [div("", folded_text(text_of(message)))]
    thinking = thinking_of(message) or card.reasoning
    lines = [fold(span(SMALL, "reasoning"), listing(thinking))] if thinking else []
    if dig(message, "role") is None or is_aside(message):
        return lines or [div("", folded_text(to_json(message), MONO))]
    content = message.get("content")
    calls = calls_of(message)
    is_blank = bool(thinking) or content in (None, "") or (content == [] and bool(calls))
    text = text_of(message) or ("" if is_blank else to_json(content)) or str(message.get("refusal") or "")
    if message["role"] == "tool":
        return [div("", _pair_chip(message.get("tool_call_id"), card), " ", folded_text(text or "(empty)", MONO))]
    if text or not calls:
        room = 3 if message["role"] == "assistant" else 1  # the answer is what the reader came for
        lines.append(div("", folded_text(text or "(no content)", room=room)))
    if (others := other_parts_of(message)) and (text_of(message) or thinking):
        lines.append(div(SMALL, f"also holds: {shorten(', '.join(map(str, others)), 200)}"))
    lines += [_call_line(call, card, unanswered.get(str(call.id))) for call in calls[:MOST_CALLS]]
    if len(calls) > MOST_CALLS:
        lines.append(div(SMALL, f"{counted(len(calls) - MOST_CALLS, 'more call')} left out"))
    return lines


def _call_line(call: Call, card: Card, unanswered_at: int | None) -> Html:
    text = f"'{call.arguments}'" if isinstance(call.arguments, str) else to_json(call.arguments)
    arguments = span(f"{MONO}white-space:pre-wrap", clipped(text, 300))
    return div(
        "margin:1px 0",
        _pair_chip(call.id, card),
        " asks for ",
        bold(shorten(call.name)),
        " with ",
        "no arguments field" if call.arguments is None else arguments,
        "" if unanswered_at is None else span("white-space:nowrap", " ", bold("← no result"), step=unanswered_at),
        *_layouts(parse_json(call.arguments)),
    )


def _layouts(arguments: Any) -> list[Html]:
    """Each argument whose layout matters, such as code, as lines. A dot is a space at an end, and an arrow a tab."""
    return [
        div("", span(SMALL + MONO, f"{shorten(name)}:"), listing(_visible(clipped(value)), 2 * html.LONGEST_TEXT))
        for name, value in list(arguments.items() if isinstance(arguments, dict) else [])[:MOST_CALLS]
        if isinstance(value, str) and (value != value.strip() or "\n" in value or "\t" in value)
    ]


def _visible(text: str) -> str:
    return re.sub(r"(?m)^[ \t]+|[ \t]+$", lambda found: found[0].replace(" ", "·"), text).replace("\t", "→")


def _pair_chip(call_id: Any, card: Card) -> Html:
    number = card.pairs.get(str(call_id))
    label = shorten(call_id, 12) if call_id else "no id"
    if number is None:
        return chip(RED, f"? {label}", style=MONO)
    symbol = chr(ord("①") + number - 1) if number <= 20 else f"({number})"
    return chip(_PAIR_COLOURS[(number - 1) % len(_PAIR_COLOURS)], f"{symbol} {label}", style=MONO)


def request_html(line: RequestLine, most_tokens: int, is_all_above: bool) -> Html:
    messages = counted(line.messages, "message")
    tokens = f"{'' if line.is_exact else 'about '}{line.tokens:,} tokens"
    if line.is_stuck:
        words = span("", chip(RED, bold("✗ did not grow")), f" the same {messages} again, {tokens}")
    else:
        words = span("", f"sends {'everything above: ' if is_all_above else ''}{messages}, {tokens}")
    width = max(3, round(100 * line.tokens / max(most_tokens, 1)))
    body = line.request | {"messages": "<the messages drawn above>"} if "messages" in line.request else line.request
    summary = _json_fold(
        _indented(to_json(body)),
        bold(f"Request {line.number}"),
        words,
        span(f"{tint(GREY, 0.55)}width:{width}px;height:7px;border-radius:4px"),
        span(f"flex:1;border-top:1px dashed rgba({GREY},0.7)"),
        span("", "→"),
    )
    return div("margin:7px 12px 7px 0", summary, css_class="loop-request", step=line.step)


def timing_html(timing: Timing, most_seconds: float) -> Html:
    bar = span(f"{tint(html.AMBER, 0.9)}width:{12 * timing.seconds / (most_seconds or 1):.2f}em;height:7px")
    if timing.seconds < most_seconds:
        return div(SMALL, html.row(str(timing), bar), css_class="loop-time", step=timing.step)
    line = html.row(bold(str(timing)), bar, chip(html.AMBER, "slowest"))
    return div(SMALL, line, css_class="loop-time", step=timing.step, mark=f"Slowest: {timing}")


def notice_html(notice: Notice) -> Html:
    words = listing(notice.server_words) if notice.server_words else ""
    words = fold("The server's own words", words) if words and notice.text else words
    colour = RED if notice.is_error else html.AMBER if isinstance(notice, Paused) else GREY
    mark = f"✗ {notice.title}" if notice.is_error else None
    return banner(colour, mark or notice.title, html.prose(clipped(notice.text)), words, step=notice.step, mark=mark)


@lru_cache(maxsize=1)
def _indented(text: str) -> str:
    """Indenting is slow, and the requests of a run differ only in their messages."""
    return to_json(parse_json(text), indent=2)


def _json_fold(text: str, *header: str) -> Html:
    style = f"display:flex;flex-wrap:wrap;align-items:center;gap:0 8px;cursor:pointer;{SMALL}"
    summary = html.tag("summary", style, *html.spaced(*header), span("margin-left:auto", "▸ JSON"))
    return html.tag("details", "margin:0", summary, listing(text))
