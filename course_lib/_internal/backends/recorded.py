"""The recorded model: the local model, behind a shipped cache of its replies to the lessons' requests."""

import json
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

from ..json_data import Json, dig, listed
from ..notebook import in_browser
from ..transport.backend import Backend, Server
from .local import IF_UNREACHABLE, is_switched_off, point_at_the_server, tab
from .local.errors import LocalModelError
from .local.model import GRANITE
from .replay import RECORDED

LABEL = f"recorded model: real replies of {GRANITE.title}, a very small model"
_NEEDS_LIVE = "This request was not recorded, and the live model"


class NotRecorded(LocalModelError):
    """A request needs the live local model, where that cannot run."""


def recorded_backend() -> Backend:
    server = Server(
        "http://127.0.0.1/v1",
        prepare=point_at_the_server,
        if_unreachable=IF_UNREACHABLE,
        name="the local model",
        cache=_look_up,
        in_process=tab.respond if in_browser() else None,
    )
    return Backend(LABEL, GRANITE.id, server, has_real_tokens=True)


def read_recordings(paths: Iterable[Path]) -> dict[str, Json]:
    """The exchanges in these files, by `request_key`. Each line is one, with url_path, request and response."""
    exchanges = [json.loads(line) for path in paths for line in path.read_bytes().splitlines()]
    return {request_key(exchange["url_path"], exchange["request"]): exchange for exchange in exchanges}


def request_key(url_path: str, request: Any) -> str:
    """Equal for equal requests. A message's empty fields do not count: they depend on how it was made a dict."""
    messages = listed(dig(request, "messages"))
    if messages and all(isinstance(message, dict) for message in messages):
        request = request | {"messages": list(map(_without_empty_fields, messages))}
    return json.dumps([url_path, request], sort_keys=True)


def _without_empty_fields(message: Json) -> Json:
    return {name: value for name, value in message.items() if value not in (None, [])}


@cache
def _shipped() -> dict[str, Json]:
    return read_recordings(sorted(RECORDED.glob("*.jsonl")))


def _look_up(url_path: str, request: Any) -> tuple[int, Any] | None:
    if exchange := _shipped().get(request_key(url_path, request)):
        return 200, exchange["response"]
    if is_switched_off():
        raise NotRecorded(f"{_NEEDS_LIVE} is switched off, so undo your change or unset COURSE_LOCAL_MODEL.")
    try:
        # Nobody has asked for the live model by name, so a browser's download waits for a button.
        if not in_browser() or tab.prepare(offer=f"{_NEEDS_LIVE} can answer it. {tab.ABOUT}"):
            return None
    except LocalModelError as error:
        raise NotRecorded(f"This request was not recorded. {error}") from None
    raise NotRecorded(f"{_NEEDS_LIVE} was not downloaded, so undo your change, or run it again and press Download.")
