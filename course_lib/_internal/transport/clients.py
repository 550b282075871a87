"""Make an `openai` client for a back end: the SDK's own, on our transport, with errors in plain words."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import httpx2
import openai

from ..json_data import dig, listed
from ..keys import remember_keys_of
from ..notebook import in_browser
from . import advice
from .adapter import skip_the_platform_lookup
from .backend import Backend, Server
from .budget import Budget
from .failures import explain, keep_short, refuse_an_odd_key
from .interception import AsyncTransport, Interceptor, Transport

_SECONDS_TO_CONNECT = 5.0


class _Explained:
    """`request` is above the SDK's retries, so it sees the error that the caller will get."""

    def __init__(self: Any, *, http_client: Any, **options: Any) -> None:
        super().__init__(http_client=http_client, **options)  # type: ignore[call-arg]
        self.interceptor = getattr(http_client, "interceptor", None)  # `with_options` passes the HTTP client on
        skip_the_platform_lookup(self)
        remember_keys_of(self)

    @contextmanager
    def _explaining(self: Any, body: Any) -> Iterator[None]:
        refuse_an_odd_key(self.api_key)
        for tool in filter(callable, listed(dig(body, "tools"))):
            raise keep_short(TypeError(advice.FUNCTION_AS_TOOL.format(name=getattr(tool, "__name__", "one"))))
        try:
            yield
        except openai.OpenAIError as error:
            explain(error, backend_of(self))
            raise


class CourseOpenAI(_Explained, openai.OpenAI):
    def request(self, cast_to: Any, options: Any, **keywords: Any) -> Any:
        with self._explaining(options.json_data):
            return super().request(cast_to, options, **keywords)


class AsyncCourseOpenAI(_Explained, openai.AsyncOpenAI):
    async def request(self, cast_to: Any, options: Any, **keywords: Any) -> Any:
        with self._explaining(options.json_data):
            return await super().request(cast_to, options, **keywords)


# Clients that serve as transports, because only a client reads the proxy settings and follows redirects.
class _Network(openai.DefaultHttpxClient):
    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        return self.send(request, stream=True)


class _AsyncNetwork(openai.DefaultAsyncHttpxClient):
    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        return await self.send(request, stream=True)


def client_for(backend: Backend, max_requests: int | None = None, timeout: float | None = None) -> openai.OpenAI:
    interceptor = Interceptor(backend, Budget(max_requests))
    network = _network(backend, _Network, httpx2.HTTPTransport) or httpx2.BaseTransport()
    http = openai.DefaultHttpxClient(transport=Transport(interceptor, network))
    return CourseOpenAI(**_options(http, interceptor, timeout))


def async_client_for(
    backend: Backend, max_requests: int | None = None, timeout: float | None = None
) -> openai.AsyncOpenAI:
    interceptor = Interceptor(backend, Budget(max_requests))
    network = _network(backend, _AsyncNetwork, httpx2.AsyncHTTPTransport) or httpx2.AsyncBaseTransport()
    http = openai.DefaultAsyncHttpxClient(transport=AsyncTransport(interceptor, network))
    return AsyncCourseOpenAI(**_options(http, interceptor, timeout))


def backend_of(client: openai.OpenAI | openai.AsyncOpenAI) -> Backend:
    if not isinstance(client, openai.OpenAI | openai.AsyncOpenAI):
        hint = advice.PAIR_AS_CLIENT if isinstance(client, tuple) else advice.FRAMEWORK_AS_CLIENT
        problem = f"This needs an OpenAI or AsyncOpenAI client, and got a {type(client).__name__}."
        raise keep_short(TypeError(f"{problem} {hint}"))
    if isinstance(interceptor := getattr(client, "interceptor", None), Interceptor):
        return interceptor.backend
    return Backend(f"live model at {client.base_url.host}", "", Server(str(client.base_url)), has_real_tokens=True)


def _network(backend: Backend, by_proxy: Any, direct: Any) -> Any:
    if not backend.server or in_browser():
        return None
    # A school's proxy cannot reach a server on the learner's own machine.
    return direct() if advice.is_on_this_machine(httpx2.URL(backend.server.url)) else by_proxy()


def _options(http: Any, interceptor: Interceptor, timeout: float | None) -> dict[str, Any]:
    if timeout is not None and not (isinstance(timeout, int | float) and 0 < timeout < 1e6):
        raise ValueError(f"timeout is a number of seconds above 0, such as 30, not {timeout!r}.")
    http.interceptor = interceptor
    if not (server := interceptor.backend.server):
        return {"http_client": http, "api_key": "offline", "base_url": "http://offline.invalid/v1", "max_retries": 0}
    limit = httpx2.Timeout(timeout, connect=min(timeout, _SECONDS_TO_CONNECT)) if timeout else openai.DEFAULT_TIMEOUT
    return {"http_client": http, "api_key": server.key or "no-key", "base_url": server.url, "timeout": limit}
