"""While a check runs, no request leaves for a server, whatever client or thread sends it."""

import pkgutil
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any
from unittest.mock import patch

from ..transport.backend import Backend, Server, checks_only, refuse_during_a_check

_WAYS_OUT = [
    # Any new connection.
    "socket:getaddrinfo",
    "asyncio:BaseEventLoop.create_connection",
    # A connection that an earlier cell has left open, and a browser's `fetch`.
    "http.client:HTTPConnection.putrequest",
    "httpx2:HTTPTransport.handle_request",
    "httpx2:AsyncHTTPTransport.handle_async_request",
    "httpx:HTTPTransport.handle_request",
    "httpx:AsyncHTTPTransport.handle_async_request",
]


@contextmanager
def offline() -> Iterator[None]:
    with checks_only(), ExitStack() as patches:
        for way in _WAYS_OUT:
            if way.partition(":")[0] in sys.modules:
                patches.enter_context(patch(way.replace(":", "."), _refusing(pkgutil.resolve_name(way))))
        yield


def _refusing(send: Callable[..., Any]) -> Callable[..., Any]:
    """It still works after the check, since a module that is imported meanwhile may keep it."""

    def refuse_or_send(*arguments: Any, **keywords: Any) -> Any:
        refuse_during_a_check(Backend("", "", Server("")))
        return send(*arguments, **keywords)

    return refuse_or_send
