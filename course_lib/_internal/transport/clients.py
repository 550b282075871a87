"""Make an `openai` client for a back end: the SDK's own, on our transport, with errors in plain words."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar

import httpx2
import openai

from ..json_data import dig, listed
from ..keys import remember_keys_of
from ..notebook import in_browser
from . import advice
from .adapter import replace_custom_headers, skip_the_platform_lookup
from .backend import Backend, Server
from .budget import Budget
from .failures import explain, keep_short, refuse_an_odd_key
from .interception import Interceptor, Transport
from .settings import ACCOUNT_SETTINGS

Client = TypeVar("Client", bound="_Explained")
_SECONDS_TO_CONNECT = 5.0


class _Explained:
    """`request` is above the SDK's retries, so it sees the error that the caller will get."""

    def __init__(self: Any, *, http_client: Any, **options: Any) -> None:
        super().__init__(http_client=http_client, **options)  # type: ignore[call-arg]
        self.interceptor = getattr(http_client, "interceptor", None)  # `with_options` passes the HTTP client on
        # For an option that is left out, the SDK takes the environment's value, which may be another server's.
        for name in ACCOUNT_SETTINGS:
            setattr(self, name, options.get(name))
        replace_custom_headers(self, options.get("default_headers") or {})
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


class _NoNetwork(httpx2.BaseTransport, httpx2.AsyncBaseTransport):
    """For a model in this process. It can only be closed."""


def backend_of(client: openai.OpenAI | openai.AsyncOpenAI) -> Backend:
    if not isinstance(client, openai.OpenAI | openai.AsyncOpenAI):
        hint = advice.PAIR_AS_CLIENT if isinstance(client, tuple) else advice.FRAMEWORK_AS_CLIENT
        problem = f"This needs an OpenAI or AsyncOpenAI client, and got a {type(client).__name__}."
        raise keep_short(TypeError(f"{problem} {hint}"))
    if isinstance(interceptor := getattr(client, "interceptor", None), Interceptor):
        return interceptor.backend
    return Backend(f"live model at {client.base_url.host}", "", Server(str(client.base_url)), has_real_tokens=True)


def _make_client(
    client_class: type[Client],
    http_class: Any,
    direct: Any,
    backend: Backend,
    max_requests: int | None = None,
    timeout: float | None = None,
) -> Client:
    """The first three arguments are the classes for sync or for async code."""
    if timeout is not None and not (isinstance(timeout, int | float) and 0 < timeout < 1e6):
        raise ValueError(f"timeout is a number of seconds above 0, such as 30, not {timeout!r}.")
    server = backend.server
    if not server or in_browser():
        network = _NoNetwork()
    elif advice.is_on_this_machine(httpx2.URL(server.url)):
        network = direct()  # a school's proxy cannot reach a server on the learner's own machine
    else:
        network = http_class()
    interceptor = Interceptor(backend, Budget(max_requests))
    http = http_class(transport=Transport(interceptor, network))
    http.interceptor = interceptor
    if not server:
        return client_class(http_client=http, api_key="offline", base_url="http://offline.invalid/v1", max_retries=0)
    limit = httpx2.Timeout(timeout, connect=min(timeout, _SECONDS_TO_CONNECT)) if timeout else openai.DEFAULT_TIMEOUT
    key = server.key or "no-key"
    return client_class(http_client=http, api_key=key, base_url=server.url, timeout=limit, **server.account)


client_for = partial(_make_client, CourseOpenAI, _Network, httpx2.HTTPTransport)
async_client_for = partial(_make_client, AsyncCourseOpenAI, _AsyncNetwork, httpx2.AsyncHTTPTransport)
