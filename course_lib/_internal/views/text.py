"""Draw a run as plain text, for a terminal or a log."""

import re
import sys
import time
from itertools import chain
from textwrap import indent

from ..history.messages import calls_of, text_of
from ..history.reading import messages_in
from ..history.run import Run
from ..history.wire import history_of, reply_of
from ..json_data import dig
from ..keys import without_keys
from ..wording import counted
from .cards import MOST_CALLS, MOST_FAULTS, title_of
from .html import clipped
from .picture import NO_REQUEST, abridged, left_out
from .timeline import NOTICEABLE_SECONDS, Card, Item, Notice, Paused, RequestLine, Timeline, Timing


def timeline_text(timeline: Timeline, is_whole: bool = False) -> str:
    lines = [f"[{timeline.backend}]"] if timeline.backend else []
    for item in abridged(timeline.items, is_whole):
        if isinstance(item, list):
            lines.append(f"... {left_out(item)} ...")
        else:
            lines.append(indent("\n".join([*_lines(item), *_problems(item)]), "  | " * item.depth))
    if timeline.backend and not timeline.steps:
        lines.append(NO_REQUEST)
    return printable("\n".join(lines))


def _lines(item: Item) -> list[str]:
    match item:
        case RequestLine():
            return [_request_line(item.number, item.messages)]
        case Timing():
            return [f"   {item}"]
        case Notice(is_error=False) if not isinstance(item, Paused):
            return [f"-- {item.title} {item.text}"]
        case Card():
            return [_card_line(item)]
    return []


def _request_line(number: int, messages: int) -> str:
    return f"-> request {number}: {counted(messages, 'message')}"


def _card_line(card: Card) -> str:
    said = []
    for part in messages_in(card.message):
        said += [text_of(part), *calls_in_words(part)[:MOST_CALLS]]
    words = "\n    ".join("; ".join(clipped(text) for text in said if text).splitlines())
    source = f" ({card.source} reply)" if card.source else ""
    return f"{card.place} {title_of(card.message)}{source}: {words}"


def calls_in_words(message: object) -> list[str]:
    return [f"asks for {call.name} with '{call.arguments}'" for call in calls_of(message)]


def _problems(item: Item) -> list[str]:
    match item:
        case Card(place=place):
            found = [f"!! {place}: {each.finding.problem} {each.finding.fix}" for _, each in item.faults[:MOST_FAULTS]]
            return found + ([f"-- {place} is {item.share}."] if item.share else [])
        case Paused():
            return [f"-- {item.title} {item.text}"]
        case Notice(is_error=True):
            return [f"!! {item.title} {clipped(item.server_words or item.text)}"]
        case RequestLine(is_stuck=True):
            return [f"!! The history did not grow in request {item.number}."]
    return []


class Printer:
    """Prints a run as it goes, so that a script that hangs has already said where."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._requests = 0
        self._printed: dict[int, object] = {}  # by id. Holding each one keeps its id from being used again.
        self._print(f"[{run.backend}]")

    def update(self, is_over: bool = False) -> None:
        for exchange in list(self._run.exchanges):
            if id(exchange) not in self._printed and (is_over or self._run.waiting or _has_ended(exchange.response)):
                self._begin(exchange, "The request")
                if reply := reply_of(exchange.response):
                    self._print(_card_line(Card(reply, "", source=exchange.source)))
        for request in self._run.waiting:
            if id(request) not in self._printed:
                self._begin(request, "Your code")
                history = history_of(request)
                replies = [at for at, message in enumerate(history) if dig(message, "role") == "assistant"]
                for at in range(replies[-1] + 1 if replies and self._requests else 0, len(history)):
                    self._print(_card_line(Card(history[at], "", at)))
                self._requests += 1
                self._print(_request_line(self._requests, len(history)))

    def finish(self) -> None:
        """Add what only the whole run shows: what was wrong with it."""
        self.update(is_over=True)
        items = [item for item in abridged(Timeline.of_run(self._run).items, True) if isinstance(item, Item)]
        for line in chain.from_iterable(map(_problems, items)) if self._requests else [NO_REQUEST]:
            self._print(line)

    def _begin(self, news: object, what_ran: str) -> None:
        self._printed[id(news)] = news
        seconds = time.monotonic() - self._printed_at
        if self._requests and seconds >= NOTICEABLE_SECONDS:
            self._print(f"   {Timing(what_ran, seconds)}")

    def _print(self, line: str) -> None:
        self._printed_at = time.monotonic()
        print(printable(line), flush=True)


def _has_ended(response: object) -> bool:
    """A search is used in place of parsing, since this runs after every line of a stream."""
    stream = dig(response, "sse")
    return not isinstance(stream, str) or "\ndata: [DONE]" in stream or '"response.completed"' in stream


def printable(text: str) -> str:
    """With escapes for what would control a terminal, and for what the output cannot encode, as on a Windows pipe."""
    text = re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", lambda found: f"\\x{ord(found[0]):02x}", without_keys(text))
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    return text.encode(encoding, "backslashreplace").decode(encoding)
