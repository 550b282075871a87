"""Draw a timeline as HTML. Each part carries the step at which it appears, and stepper.js does the stepping."""

from itertools import groupby

from ..json_data import to_json
from ..wording import counted, shorten
from .cards import card_html, notice_html, request_html, timing_html
from .html import BLUE, GREY, SMALL, Html, bold, chip, div, row, scrolling, span
from .timeline import PHASES, Card, Item, Notice, RequestLine, Timeline, Timing

FIRST_SHOWN = 8
LAST_SHOWN = 32
MARKED_SHOWN = 8
NO_REQUEST = "No request was sent."


def timeline_html(timeline: Timeline, is_whole: bool = False, at: int | None = None, is_over: bool = True) -> Html:
    """The picture after the last step. With `at`, the script holds it at that step and offers no buttons."""
    items = scrolling(items_html(timeline.items, is_whole))
    label = shorten(timeline.backend, 160) + ("; Responses items, drawn as messages" if timeline.holds_items else "")
    backend = chip(GREY, label) if timeline.backend else ""
    if not timeline.steps:
        empty = NO_REQUEST if timeline.backend else "The history is empty."
        return div("", backend, items if timeline.items else div("", empty), css_class="loop-run")
    last = timeline.steps[-1]
    can_step = is_over and (is_whole or is_short(timeline))
    return div(
        "",
        row(_phases_html(last.phase), backend, style="justify-content:space-between"),
        items,
        div("margin-top:6px", bold(last.title), " ", last.text, css_class="loop-caption"),
        css_class="loop-run",
        steps=to_json(timeline.steps) if can_step else None,
        at=at,
    )


def is_short(timeline: Timeline) -> bool:
    """Whether the saved picture leaves out nothing but repeats."""
    return sum(not item.is_repeat for item in timeline.items) <= FIRST_SHOWN + LAST_SHOWN


def _phases_html(current: str) -> Html:
    parts = []
    for phase in PHASES:
        now = chip(BLUE, bold(f"● {phase}"), style=f"border:1px solid rgb({BLUE})")
        parts.append(span("", now if phase == current else chip(GREY, phase), phase=phase))
        parts.append(span("", "↺" if phase == PHASES[-1] else "→"))
    return row(*parts, style="gap:4px")


def items_html(items: list[Item], is_whole: bool = False) -> Html:
    most_tokens = max((item.tokens for item in items if isinstance(item, RequestLine)), default=0)
    most_seconds = max((item.seconds for item in items if isinstance(item, Timing)), default=0)
    sides = (span("", side) for side in ("YOUR APP", "⇄", "THE MODEL"))
    parts = [row(*sides, style="justify-content:space-between;font-size:0.75em;letter-spacing:0.06em;margin-top:6px")]
    cards_above = 0
    for item in abridged(items, is_whole):
        match item:
            case list():
                parts.append(div(f"{SMALL}text-align:center;margin:8px 0", f"⋯ {left_out(item)} ⋯", step=item[0].step))
                cards_above += sum(isinstance(hidden, Card) for hidden in item)
                continue
            case Card():
                part = card_html(item)
                cards_above += 1
            case RequestLine():
                part = request_html(item, most_tokens, is_all_above=cards_above == item.messages)
            case Timing():
                part = timing_html(item, most_seconds)
            case Notice():
                part = notice_html(item)
        for _ in range(item.depth):
            part = div(f"border-left:3px dotted rgb({GREY});padding:1px 0 1px 2%;margin-left:2%", part, step=item.step)
        parts.append(part)
    return div("", *parts)


def abridged(items: list[Item], is_whole: bool = False) -> list[Item | list[Item]]:
    """The items to draw, with each stretch that is left out gathered in a list."""
    last_request = max((at for at, item in enumerate(items) if isinstance(item, RequestLine)), default=0)
    fresh = [at for at, item in enumerate(items) if not item.is_repeat or at >= last_request]
    marked = [at for at in fresh if isinstance(item := items[at], Notice) or (isinstance(item, Card) and item.faults)]
    marked.sort(key=lambda at: isinstance(notice := items[at], Notice) and not notice.is_error)
    shown = set(fresh) if is_whole else {*fresh[:FIRST_SHOWN], *fresh[-LAST_SHOWN:], *marked[:MARKED_SHOWN]}
    parts: list[Item | list[Item]] = []
    for is_shown, places in groupby(range(len(items)), shown.__contains__):
        stretch = [items[at] for at in places]
        parts += stretch if is_shown else [stretch]
    return parts


def left_out(items: list[Item]) -> str:
    requests = sum(isinstance(item, RequestLine) for item in items)
    if all(item.is_repeat for item in items):
        return f"{counted(requests, 'more request')} with the same messages left out"
    messages = counted(sum(isinstance(item, Card) for item in items), "message")
    return f"{messages} and {counted(requests, 'request')} left out" if requests else f"{messages} left out"
