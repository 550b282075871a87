"""All that the library does with private parts of `openai` and `httpx2`. A test names each one."""

import threading
from collections.abc import Callable
from typing import Any

from openai import AsyncOpenAI, OpenAI

from .interception import AsyncTransport, Interceptor, Transport

_swapping = threading.Lock()


def skip_the_platform_lookup(client: OpenAI | AsyncOpenAI) -> None:
    """The SDK would start a thread to find the name of the operating system, which it only sends as a header."""
    client._platform = "Unknown"


def add_layer(client: OpenAI | AsyncOpenAI, interceptor: Interceptor) -> None:
    """Put our transport over those of a client that the user made."""
    layer = AsyncTransport if isinstance(client, AsyncOpenAI) else Transport
    _swap_transports(client, lambda inner: layer(interceptor, inner))


def remove_idle_layers(client: OpenAI | AsyncOpenAI) -> None:
    """Blocks in different tasks can end in any order, so a layer stays until those over it have gone."""

    def first_in_use(top: Any) -> Any:
        is_ours = isinstance(top, Transport | AsyncTransport)
        return first_in_use(top.inner) if is_ours and not (top.interceptor.recorders or top.interceptor.budget) else top

    _swap_transports(client, first_in_use)


def _swap_transports(client: Any, change: Callable[[Any], Any]) -> None:
    with _swapping:
        client._client._transport = change(client._client._transport)
        client._client._mounts = {pattern: proxy and change(proxy) for pattern, proxy in client._client._mounts.items()}
