"""What the library knows about whatever answers a client, and which back ends a check may use."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import httpx2

from ..json_data import dig, parse_json

# (URL path, request body) -> (status, response body). A stream's body is `{"sse": the raw events}`.
Endpoint = Callable[[str, Any], tuple[int, Any]]
_checks_running: list[None] = []  # shared by all threads, because the code under check may start its own


@dataclass(frozen=True)
class Server:
    url: str
    key: str = field(default="", repr=False)
    # Runs before each attempt. It may start the server, point the request at it, or raise an `openai` error.
    prepare: Callable[[httpx2.Request], None] | None = None
    if_unreachable: str = ""  # the next step, where the back end knows better than the general advice
    name: str = ""  # what messages call it, where that is not its host and port
    cache: Callable[[str, Any], tuple[int, Any] | None] | None = None  # is asked first, as an Endpoint is
    # Answers in place of a socket, where the server is a part of this process, as the model in a browser tab is.
    in_process: Callable[[httpx2.Request], httpx2.Response] | None = None
    account: dict[str, Any] = field(default_factory=dict, repr=False)  # the client's options that go with the key


@dataclass(frozen=True)
class Backend:
    label: str  # for people to read, and never searched
    model: str
    reached_by: Endpoint | Server  # a function in this process, or a socket
    has_real_tokens: bool = False

    @property
    def server(self) -> Server | None:
        return self.reached_by if isinstance(self.reached_by, Server) else None

    def server_name(self, url: httpx2.URL) -> str:
        """Only the host and the port, since the rest of an address can hold a password."""
        return (self.server.name or url.netloc.decode()) if self.server else ""


def body_of(text: str) -> Any:
    """A response's body, in the form that an Endpoint gives and a saved run holds."""
    if text.lstrip().startswith(("data:", "event:")):
        return {"sse": text}
    data = parse_json(text)
    return {"text": text} if data is None else data


def response_from(status: int, body: Any) -> httpx2.Response:
    if isinstance(dig(body, "sse"), str):
        return httpx2.Response(status, headers={"content-type": "text/event-stream"}, content=body["sse"])
    content = body["text"] if isinstance(dig(body, "text"), str) and len(body) == 1 else json.dumps(body)
    return httpx2.Response(status, headers={"content-type": "application/json"}, content=content)


class LiveRequestBlocked(BaseException):
    """Code under `check` used a server. A verdict has to be instant, free and repeatable, and no server is."""


@contextmanager
def checks_only() -> Iterator[None]:
    _checks_running.append(None)
    try:
        yield
    finally:
        _checks_running.pop()


def refuse_during_a_check(backend: Backend) -> None:
    if _checks_running and backend.server:
        raise LiveRequestBlocked
