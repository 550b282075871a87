"""Print a run as it goes, so that a script that hangs has already said where."""

import time

from ..history.run import Exchange, Run
from ..history.wire import finish_reason_of, history_of, reply_of
from ..json_data import dig
from ..wording import counted
from .cards import place_of
from .picture import NO_REQUEST
from .text import faults_text, item_text, printable
from .timeline import Card, Notice, RequestLine, Timeline, Timing


class Printer:
    def __init__(self, run: Run, least_seconds: float) -> None:
        self._run, self._least_seconds = run, least_seconds
        self._printed: dict[int, object] = {}  # by id. Holding each one keeps its id from being used again.
        self._requests = 0
        self._quiet_since = time.monotonic()
        _print(f"[{run.backend}]")

    def update(self, is_over: bool = False) -> None:
        for exchange in list(self._run.exchanges):
            if id(exchange) not in self._printed and (is_over or self._run.waiting or not _is_streaming(exchange)):
                self._printed[id(exchange)] = exchange
                self._print_time("The request")
                reply = reply_of(exchange.response)
                _print(item_text(Card(reply, "", source=exchange.source)) if reply else f"<- status {exchange.status}")
        for request in self._run.waiting:
            if id(request) not in self._printed:
                self._printed[id(request)], history = request, history_of(request)
                self._print_time("Your code")
                replies = [at for at, message in enumerate(history) if dig(message, "role") == "assistant"]
                start = replies[-1] + 1 if replies and self._requests else 0
                self._requests += 1
                _print(*(item_text(Card(message, "", at)) for at, message in enumerate(history[start:], start)))
                _print(f"-> request {self._requests}: {counted(len(history), 'message')}")

    def _print_time(self, what: str) -> None:
        seconds, self._quiet_since = time.monotonic() - self._quiet_since, time.monotonic()
        if seconds >= self._least_seconds and self._requests:
            _print(item_text(Timing(what, seconds)))

    def finish(self) -> None:
        """Add what only the whole run shows: what was wrong with it."""
        self.update(is_over=True)
        for item in Timeline.of_run(self._run).items:
            if isinstance(item, Card) and item.faults:
                _print(f"{place_of(item)} has a fault:", *faults_text(item))
            elif isinstance(item, Card) and item.share:
                _print(f"{place_of(item)} is {item.share}.")
            elif isinstance(item, Notice) and item.is_error:
                _print(item_text(item))
            elif isinstance(item, RequestLine) and item.is_stuck and not item.is_repeat:
                _print(f"!! Request {item.number} sent the same messages again: the history did not grow.")
        if not self._requests:
            _print(NO_REQUEST)


def _is_streaming(exchange: Exchange) -> bool:
    """Only the last line is read, since this runs after every line."""
    if not isinstance(sse := dig(exchange.response, "sse"), str):
        return False
    last = sse.rstrip().rpartition("\n")[2]
    return not last.endswith("[DONE]") and finish_reason_of({"sse": last}) is None


def _print(*lines: str) -> None:
    for line in lines:
        print(printable(line), flush=True)
