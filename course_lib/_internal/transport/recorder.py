"""Turn the requests and responses of one client into exchanges. It does no I/O, so it serves sync and async alike."""

import json
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import httpx2

from ..history.run import Exchange, Run
from ..json_data import Json, parse_json
from ..keys import remember, without_keys
from .bodies import body_of, key_of
from .stream_filter import StreamFilter
from .streams import follow, is_stream


@dataclass(eq=False)
class Attempt:
    request: httpx2.Request
    body: Json
    is_concurrent: bool
    began: float


class Recorder:
    def __init__(self, run: Run, on_change: Callable[[], None]) -> None:
        self._run, self._on_change = run, on_change
        self._in_flight: list[Attempt] = []
        self._last_body: Json = {}
        self._began = 0.0
        self._changing = threading.Lock()

    def begin(self, request: httpx2.Request) -> Attempt:
        remember(key_of(request))
        body = self._parse(request)
        with self._changing:
            if request.headers.get("x-stainless-retry-count", "0") != "0":
                self._forget_failure_of(body)
            for other in self._in_flight:
                other.is_concurrent = True
            attempt = Attempt(request, body, is_concurrent=bool(self._in_flight), began=time.perf_counter())
            self._began = self._began or attempt.began
            self._in_flight.append(attempt)
            self._run.waiting = [each.body for each in self._in_flight]
        self._on_change()
        return attempt

    def end(self, attempt: Attempt, response: httpx2.Response | None) -> None:
        """With no response, the request is drawn as waiting until another goes out."""
        received = None if response is None else _copy_of(response, key_of(attempt.request))
        with self._changing:
            self._in_flight.remove(attempt)
            if response is None:
                return
            path = attempt.request.url.path
            times = round(attempt.began - self._began, 3), round(time.perf_counter() - attempt.began, 3)
            self._run.exchanges.append(
                Exchange(
                    without_keys(path), attempt.body, response.status_code, received, attempt.is_concurrent, *times
                )
            )
            self._run.waiting = [each.body for each in self._in_flight]
        self._on_change()

    def _forget_failure_of(self, body: Json) -> None:
        """The caller sees only the SDK's last attempt, so that is the one to keep and to replay."""
        for at, exchange in reversed(list(enumerate(self._run.exchanges))):
            if exchange.status >= 400 and exchange.request == body:
                del self._run.exchanges[at]
                return

    def _parse(self, request: httpx2.Request) -> Json:
        body = parse_json(without_keys(request.content.decode(errors="replace")))
        if not isinstance(body, dict):
            return {}
        # Each request repeats the last. Sharing the equal messages keeps a long run's memory linear.
        for name in ("messages", "input"):
            before, now = self._last_body.get(name), body.get(name)
            if isinstance(before, list) and isinstance(now, list) and now[: len(before)] == before:
                now[: len(before)] = before
        self._last_body = body
        return body


def _copy_of(response: httpx2.Response, key: str) -> Any:
    if not is_stream(response):
        # Written out again first, because a server may echo the key with JSON escapes in it.
        return parse_json(without_keys(json.dumps(body_of(response.text))))
    copy, key_filter = {"sse": ""}, StreamFilter(key)

    def keep(lines: str) -> None:
        copy["sse"] += "\n".join(map(key_filter.line, lines.split("\n")))

    follow(response, keep)
    return copy
