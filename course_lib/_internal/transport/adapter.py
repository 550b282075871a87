"""All that the library does with private parts of `openai` and `httpx2`. A test names each one."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from openai import AsyncOpenAI, OpenAI

from .interception import AsyncTransport, Interceptor, Transport

_swapping = threading.Lock()


@contextmanager
def intercepting(client: OpenAI | AsyncOpenAI, interceptor: Interceptor) -> Iterator[None]:
    """Put our transport over those of a client that the user made."""
    layer = AsyncTransport if isinstance(client, AsyncOpenAI) else Transport
    _swap_transports(client._client, lambda inner: layer(interceptor, inner))
    try:
        yield
    finally:
        _swap_transports(client._client, _without_idle_layers)


def skip_the_platform_lookup(client: OpenAI | AsyncOpenAI) -> None:
    """The SDK would start a thread to find the name of the operating system, which it only sends as a header."""
    client._platform = "Unknown"


def _swap_transports(http: Any, change: Callable[[Any], Any]) -> None:
    with _swapping:
        http._transport = change(http._transport)
        http._mounts = {pattern: proxy and change(proxy) for pattern, proxy in http._mounts.items()}


def _without_idle_layers(top: Any) -> Any:
    """Blocks in different tasks can end in any order, so a layer stays until those over it have gone."""
    while isinstance(top, Transport | AsyncTransport) and not (top.interceptor.recorders or top.interceptor.budget):
        top = top.inner
    return top
