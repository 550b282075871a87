"""The one place where requests are intercepted: an `httpx2` transport that counts them and records them."""

import asyncio
import json
import sys
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import httpx2
import openai

from ..history.wire import has_ended, reply_of
from ..json_data import dig, parse_json
from ..keys import remember, without_keys, without_streamed_keys
from .advice import is_out_of_credit
from .backend import Backend, Server, body_of, refuse_during_a_check, response_from
from .budget import Budget
from .failures import explain
from .recorder import Recorder, owners_among
from .waiting import Waiting

# Is entered around each request. A widget stops its work with it: it may raise before the request, or after it.
around_request: ContextVar[Callable[[], AbstractContextManager[Any]]] = ContextVar("around", default=nullcontext)


@dataclass
class Interceptor:
    backend: Backend
    budget: Budget | None = None  # None for a user's own client, whose requests are recorded and nothing more
    recorders: list[Recorder] = field(default_factory=list)


@dataclass(eq=False)
class Transport(httpx2.BaseTransport, httpx2.AsyncBaseTransport):
    """Serves a sync or an async client, according to the kind of transport inside it."""

    interceptor: Interceptor
    inner: Any

    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        with around_request.get()(), _Attempt(self.interceptor, request) as attempt:
            response = attempt.answer_in_place()
            if response is None:
                if attempt.prepare:
                    attempt.prepare(request)
                with attempt.waiting():
                    response = self.inner.handle_request(request)
                    if attempt.asks_a_model and not _is_stream(response):
                        response.read()
            return attempt.receive(response)

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        with around_request.get()(), _Attempt(self.interceptor, request) as attempt:
            response = attempt.answer_in_place()
            if response is None:
                if attempt.prepare:
                    await asyncio.to_thread(attempt.prepare, request)  # it may have a server to start
                with attempt.waiting():
                    response = await self.inner.handle_async_request(request)
                    if attempt.asks_a_model and not _is_stream(response):
                        await response.aread()
            else:
                await asyncio.sleep(0)  # as with a real server, other tasks get their turn and this one can be stopped
            return attempt.receive(response)

    def close(self) -> None:
        self.inner.close()

    async def aclose(self) -> None:
        await self.inner.aclose()


class _Attempt:
    """One try at one request. It does no I/O, so it serves sync and async code."""

    def __init__(self, interceptor: Interceptor, request: httpx2.Request) -> None:
        self.request = request
        self.backend = interceptor.backend
        self.budget = interceptor.budget
        self.asks_a_model = request.method == "POST" and request.url.path.endswith(("/chat/completions", "/responses"))
        self.prepare = self.backend.server and self.backend.server.prepare
        self._content = request.read() if self.asks_a_model else b""
        self._is_announced = False
        self._source = ""
        remember(request.headers.get("api-key") or request.headers.get("authorization", "").removeprefix("Bearer "))
        is_retry = request.headers.get("x-stainless-retry-count", "0") != "0"
        if self.budget and not is_retry:
            refuse_during_a_check(self.backend)
            self.budget.spend(self._content)
        recorders = owners_among(interceptor.recorders) if self.asks_a_model else []
        self.records = [(recorder, recorder.begin(request, is_retry)) for recorder in recorders]

    def __enter__(self) -> "_Attempt":
        return self

    def __exit__(self, _kind: Any, error: BaseException | None, _traceback: Any) -> None:
        for recorder, exchange in self.records:
            recorder.end(exchange)
        if self.budget and isinstance(error, httpx2.ReadTimeout):
            # Raised here, it is not retried: `timeout=30` means 30 seconds, and a slow reply is paid for once.
            raise openai.APITimeoutError(self.request) from error

    def answer_in_place(self) -> httpx2.Response | None:
        """The response of a model in this process, or of a cache. None means that a socket is needed."""
        server = self.backend.reached_by
        if not isinstance(server, Server):
            return response_from(*server(self.request.url.path, parse_json(self._content)))
        if server.cache:
            answer = server.cache(self.request.url.path, parse_json(self._content))
            self._source = "recorded" if answer else "live"
            if answer:
                return response_from(*answer)
        if server.in_process:
            return server.in_process(self.request)
        self._is_announced = bool(self.budget)
        return None

    def waiting(self) -> AbstractContextManager[Any]:
        return Waiting(self.backend.server_name(self.request.url)) if self._is_announced else nullcontext()

    def receive(self, response: httpx2.Response) -> httpx2.Response:
        if not self.asks_a_model or response.has_redirect_location:
            return response
        response.request = self.request
        # A client may be built on `httpx`, the older library, which takes only streams of its own classes.
        library = httpx2 if isinstance(response, httpx2.Response) else sys.modules["httpx"]
        if _is_stream(response):
            stream = _stream_class(library)(response, self)
            self._record(response, stream.copy)
        else:
            self._inspect(response)
            if library is httpx2:
                return response
            stream = library.ByteStream(response.content)  # `httpx` times only a response that it has read itself
        headers = [pair for pair in response.headers.multi_items() if pair[0] != "content-encoding"]  # it is decoded
        return type(response)(response.status_code, headers=headers, stream=stream, extensions=response.extensions)

    def _inspect(self, response: httpx2.Response) -> None:
        body = body_of(response.text)
        if self.records:
            # Written out again first, because a server may echo the key with JSON escapes in it.
            self._record(response, parse_json(without_keys(json.dumps(body))))
        if self.budget and response.is_success:
            reply = reply_of(body)
            wants_a_stream = b'"stream":true' in self._content and dig(parse_json(self._content), "stream") is True
            if reply is None or dig(body, "status") == "failed" or wants_a_stream != (dig(body, "sse") is not None):
                raise openai.APIResponseValidationError(response, dig(body, "error") or body)
            self.budget.note(reply)
        elif self.budget and is_out_of_credit(response.status_code, response.text):
            response.headers["x-should-retry"] = "false"

    def _record(self, response: httpx2.Response, body: Any) -> None:
        for _, exchange in self.records:
            exchange.status = response.status_code
            exchange.response = body
            exchange.source = self._source


class _CopiedStream:
    """Passes each line on as soon as it is whole, and keeps a copy. Its errors arise outside any SDK call."""

    def __init__(self, response: httpx2.Response, attempt: _Attempt) -> None:
        self._response = response
        self._attempt = attempt
        self._async_pieces = response.aiter_bytes()  # the SDK iterates a second time, to empty the connection
        self._unfinished = b""
        self._has_ended = False
        self.copy = {"sse": ""}

    def __iter__(self) -> Iterator[bytes]:
        pieces = self._response.iter_bytes()
        while not self._has_ended:
            with self._reading():
                piece = next(pieces, None)
            yield from self._lines(piece)

    async def __aiter__(self) -> AsyncIterator[bytes]:
        while not self._has_ended:
            with self._reading():
                piece = await anext(self._async_pieces, None)
            for line in self._lines(piece):
                yield line

    def close(self) -> None:
        self._finish()
        self._response.close()

    async def aclose(self) -> None:
        self._finish()
        await self._response.aclose()

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            with self._attempt.waiting():
                yield
        except httpx2.RequestError as cause:
            if not self._attempt.budget or "[DONE]" in self.copy["sse"][-20:]:  # the SDK ignores what follows that
                raise
            raise self._broken(cause) from cause

    def _lines(self, piece: bytes | None) -> Iterator[bytes]:
        """The lines that a piece completes. None stands for the end of the stream."""
        self._has_ended = piece is None
        lines = (self._unfinished + (piece or b"")).splitlines(keepends=True)
        self._unfinished = lines.pop() if piece and not piece.endswith((b"\n", b"\r")) else b""
        for line in lines:
            self.copy["sse"] += line.decode(errors="replace")
            if line.strip():
                for recorder, _ in self._attempt.records:
                    recorder.report_change()
            if self._attempt.budget and b'"error"' in line and (said := dig(parse_json(line[5:]), "error")):
                error = openai.APIError(str(dig(said, "message") or said), self._attempt.request, body=said)
                raise explain(error, self._attempt.backend)
            yield line
        if self._has_ended and self._attempt.budget and not has_ended(self.copy):
            raise self._broken(httpx2.RemoteProtocolError("the stream ended before the reply did"))

    def _broken(self, cause: httpx2.RequestError) -> openai.APIError:
        kind = openai.APITimeoutError if isinstance(cause, httpx2.TimeoutException) else openai.APIConnectionError
        error = kind(request=self._attempt.request)
        error.__cause__ = cause
        return explain(error, self._attempt.backend)

    def _finish(self) -> None:
        if self._attempt.budget and has_ended(self.copy):
            self._attempt.budget.note(reply_of(self.copy))
        if self._attempt.records:
            self.copy["sse"] = without_streamed_keys(self.copy["sse"])
        for recorder, exchange in self._attempt.records:
            recorder.stop_the_clock(exchange)


@cache
def _stream_class(library: Any) -> Any:
    return type("CopiedStream", (_CopiedStream, library.SyncByteStream, library.AsyncByteStream), {})


def _is_stream(response: httpx2.Response) -> bool:
    return response.is_success and "text/event-stream" in response.headers.get("content-type", "")
