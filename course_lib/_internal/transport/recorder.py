"""Write the requests of one block into its run, and tell which blocks a request belongs to."""

import threading
import time
from collections.abc import Callable
from contextvars import ContextVar

import httpx2

from ..history.run import Exchange, Run
from ..json_data import Json, parse_json
from ..keys import without_keys

# The blocks that the running code is inside. A task inherits them, and a pool's thread does not.
enclosing: ContextVar[tuple["Recorder", ...]] = ContextVar("enclosing", default=())


def owners_among(recorders: list["Recorder"]) -> list["Recorder"]:
    """Those that the current request belongs to. One from outside all blocks is kept only if one block is open."""
    if blocks := enclosing.get():
        return [recorder for recorder in recorders if recorder in blocks]
    return list(recorders) if len(recorders) == 1 else []


class Recorder:
    def __init__(self, run: Run, on_change: Callable[[], None]) -> None:
        self._run = run
        self._on_change = on_change
        self._in_flight: list[Exchange] = []
        self._failed: list[Exchange] = []
        self._last_body: Json = {}
        self._zero = 0.0  # when the first request began, plus the time that drawing has taken since
        self._changing = threading.Lock()

    def begin(self, request: httpx2.Request, is_retry: bool) -> Exchange:
        """An exchange with the status 0, for the transport to fill in."""
        exchange = Exchange(without_keys(request.url.path), self._parse(request), 0, None)
        with self._changing:
            exchange.started = self._now() if self._zero else 0.0
            self._zero = self._zero or time.perf_counter()
            if is_retry:
                self._replace_failure_with(exchange)
            self._in_flight.append(exchange)
            if len(self._in_flight) > 1:
                for each in self._in_flight:
                    each.is_concurrent = True
            self._run.waiting = [each.request for each in self._in_flight]
        self.report_change()
        return exchange

    def end(self, exchange: Exchange) -> None:
        """With no response, the request is drawn as waiting until another goes out."""
        self.stop_the_clock(exchange)
        with self._changing:
            self._in_flight = [each for each in self._in_flight if each is not exchange]
            if not 200 <= exchange.status < 300:
                self._failed.append(exchange)
            if not exchange.status:
                return
            self._run.exchanges.append(exchange)
            self._run.waiting = [each.request for each in self._in_flight]
        self.report_change()

    def stop_the_clock(self, exchange: Exchange) -> None:
        exchange.seconds = round(max(0, self._now() - (exchange.started or 0)), 3)

    def report_change(self) -> None:
        before = time.perf_counter()
        self._on_change()
        self._zero += time.perf_counter() - before

    def _now(self) -> float:
        return round(max(0, time.perf_counter() - self._zero), 3)

    def _replace_failure_with(self, retry: Exchange) -> None:
        """The caller sees only the SDK's last attempt, so that is the one to keep. Its time covers them all."""
        for at, failure in reversed(list(enumerate(self._failed))):
            if failure.request == retry.request:
                retry.started = self._failed.pop(at).started
                self._run.exchanges[:] = [each for each in self._run.exchanges if each is not failure]
                return

    def _parse(self, request: httpx2.Request) -> Json:
        body = parse_json(without_keys(request.content.decode(errors="replace")))
        if not isinstance(body, dict):
            return {}
        # Each request repeats the last. Sharing the equal messages keeps a long run's memory linear.
        for name in ("messages", "input"):
            before = self._last_body.get(name)
            now = body.get(name)
            if isinstance(before, list) and isinstance(now, list) and now[: len(before)] == before:
                now[: len(before)] = before
        self._last_body = body
        return body
