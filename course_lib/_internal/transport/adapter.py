"""All that the library does with private parts of `openai` and `httpx2`. A test names each one."""

import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from openai import AsyncOpenAI, OpenAI

from .backend import Backend
from .interception import Interceptor, Transport
from .recorder import Recorder

_swapping = threading.Lock()


def skip_the_platform_lookup(client: OpenAI | AsyncOpenAI) -> None:
    """The SDK would start a thread to find the name of the operating system, which it only sends as a header."""
    client._platform = "Unknown"


def replace_custom_headers(client: OpenAI | AsyncOpenAI, headers: Mapping[str, str]) -> None:
    """The SDK adds those of OPENAI_CUSTOM_HEADERS to every client, whichever server they were set for."""
    client._custom_headers = headers


@contextmanager
def intercepted(client: Any, backend: Backend, recorder: Recorder) -> Iterator[None]:
    """Give a client's requests to a recorder. A user's own client has our transport while any block is open."""
    with _swapping:
        top = client._client._transport
        interceptor = top.interceptor if isinstance(top, Transport) else Interceptor(backend)
        if not isinstance(top, Transport):
            _swap_transports(client, lambda inner: Transport(interceptor, inner))
        interceptor.recorders.append(recorder)
    if interceptor.budget:
        interceptor.budget.restart_after_an_answer()
    try:
        yield
    finally:
        with _swapping:
            interceptor.recorders.remove(recorder)
            if not (interceptor.recorders or interceptor.budget):
                _swap_transports(client, lambda top: top.inner if isinstance(top, Transport) else top)


def _swap_transports(client: Any, change: Callable[[Any], Any]) -> None:
    http = client._client
    http._transport = change(http._transport)
    http._mounts = {pattern: proxy and change(proxy) for pattern, proxy in http._mounts.items()}
