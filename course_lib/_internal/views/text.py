"""Draw a run as plain text, for a terminal or a log."""

import re
import sys
import time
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
    if isinstance(item, RequestLine):
        return [f"-> request {item.number}: {counted(item.messages, 'message')}"]
    if isinstance(item, Timing):
        return [f"   {item}"]
    if not isinstance(item, Card):
        return [f"-- {item.title} {item.text}"] if type(item) is Notice and not item.is_error else []
    said = []
    for part in messages_in(item.message):
        calls = calls_of(part)[:MOST_CALLS]
        said += [text_of(part), *(f"asks for {call.name} with '{call.arguments}'" for call in calls)]
    words = "\n    ".join("; ".join(clipped(text) for text in said if text).splitlines())
    return [f"{item.place} {title_of(item.message)}{f' ({item.source} reply)' if item.source else ''}: {words}"]


def _problems(item: Item) -> list[str]:
    if isinstance(item, Card):
        found = [f"!! {item.place}: {each.finding.problem} {each.finding.fix}" for _, each in item.faults[:MOST_FAULTS]]
        return found + ([f"-- {item.place} is {item.share}."] if item.share else [])
    if isinstance(item, Paused):
        return [f"-- {item.title} {item.text}"]
    if isinstance(item, Notice) and item.is_error:
        return [f"!! {item.title} {clipped(item.server_words or item.text)}"]
    return (
        [f"!! The history did not grow in request {item.number}."]
        if isinstance(item, RequestLine) and item.is_stuck
        else []
    )


class Printer:
    """Prints a run as it goes, so that a script that hangs has already said where."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._requests = 0
        self._printed_at = time.monotonic()
        self._printed: dict[int, object] = {}  # by id. Holding each one keeps its id from being used again.
        self._print([f"[{run.backend}]"])

    def update(self, is_over: bool = False) -> None:
        for exchange in list(self._run.exchanges):
            if id(exchange) not in self._printed and (is_over or self._run.waiting or _has_ended(exchange.response)):
                self._printed[id(exchange)] = exchange
                reply = reply_of(exchange.response)
                self._print(_lines(Card(reply, "", source=exchange.source)) if reply else [], "The request")
        for request in self._run.waiting:
            if id(request) not in self._printed:
                self._printed[id(request)] = request
                history = history_of(request)
                replies = [at for at, message in enumerate(history) if dig(message, "role") == "assistant"]
                new = range(replies[-1] + 1 if replies and self._requests else 0, len(history))
                lines = [line for at in new for line in _lines(Card(history[at], "", at))]
                self._print(
                    [*lines, f"-> request {self._requests + 1}: {counted(len(history), 'message')}"], "Your code"
                )
                self._requests += 1

    def finish(self) -> None:
        """Add what only the whole run shows: what was wrong with it."""
        self.update(is_over=True)
        items = [item for item in abridged(Timeline.of_run(self._run).items, True) if isinstance(item, Item)]
        self._print([line for item in items for line in _problems(item)] if self._requests else [NO_REQUEST])

    def _print(self, lines: list[str], what_ran: str = "") -> None:
        timing = Timing(what_ran, time.monotonic() - self._printed_at)
        self._printed_at = time.monotonic()
        is_slow = what_ran and self._requests and timing.seconds >= NOTICEABLE_SECONDS
        for line in (_lines(timing) if is_slow else []) + lines:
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
