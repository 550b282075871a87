"""Draw a timeline as plain text, for a terminal or a log."""

import re
import sys
from textwrap import indent

from ..history.messages import calls_of, text_of
from ..history.reading import messages_in
from ..keys import without_keys
from ..wording import counted, shorten
from .cards import MOST_CALLS, MOST_FAULTS, duration, place_of, title_of
from .html import clipped
from .picture import NO_REQUEST, abridged, left_out
from .timeline import Card, Item, Notice, RequestLine, Timeline, Timing


def timeline_text(timeline: Timeline, is_whole: bool = False) -> str:
    lines = [f"[{timeline.backend}]"] if timeline.backend else []
    for item in abridged(timeline.items, is_whole):
        if isinstance(item, list):
            lines.append(f"... {left_out(item)} ...")
        else:
            lines.append(indent("\n".join([item_text(item), *faults_text(item)]), "  | " * item.depth))
    if timeline.backend and not timeline.steps:
        lines.append(NO_REQUEST)
    return printable("\n".join(lines))


def item_text(item: Item) -> str:
    if isinstance(item, RequestLine):
        stuck = " (did not grow)" if item.is_stuck else ""
        return f"-> request {item.number}: {counted(item.messages, 'message')}{stuck}"
    if isinstance(item, Timing):
        return f"   {item.what} took {duration(item.seconds)}."
    if isinstance(item, Notice):
        return f"{'!!' if item.is_error else '--'} {item.title} {clipped(item.server_words or item.text)}".rstrip()
    assert isinstance(item, Card)
    said = []
    for part in messages_in(item.message):
        said.append(clipped(text_of(part)))
        for call in calls_of(part)[:MOST_CALLS]:
            said.append(f"asks for {shorten(call.name)} with '{clipped(shorten(call.arguments, sys.maxsize))}'")
    remark = f" ({item.remark})" if item.remark else ""
    words = "\n    ".join("; ".join(filter(None, said)).splitlines())
    return f"{place_of(item)} {title_of(item.message)}{remark}: {words}"


def faults_text(item: Item) -> list[str]:
    faults = item.faults[:MOST_FAULTS] if isinstance(item, Card) else ()
    return [f"   !! {fault.finding.problem} {fault.finding.fix}" for _, fault in faults]


def printable(text: str) -> str:
    """With escapes for what would control a terminal, and for what the output cannot encode, as on a Windows pipe."""
    text = re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", lambda found: f"\\x{ord(found[0]):02x}", without_keys(text))
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    return text.encode(encoding, "backslashreplace").decode(encoding)
