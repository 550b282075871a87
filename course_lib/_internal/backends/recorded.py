"""The recorded model: the local model, behind a shipped cache of its replies to the lessons' requests."""

import json
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

import httpx2

from ..json_data import Json, dig, listed
from ..notebook import in_browser
from ..transport.backend import Backend
from ..transport.bodies import body_of
from ..transport.failures import keep_short
from .local import is_switched_off, running_url
from .local.errors import LocalModelError
from .local.model import MODEL, TITLE

RECORDED_MODEL = "recorded"
LABEL = f"recorded model: replies recorded from {TITLE}, a very small real model"
FOLDER = Path(__file__).parents[2] / "recorded"


class NotRecorded(LocalModelError):
    """A request needs the live local model, where that cannot run."""


def recorded_backend() -> Backend:
    return Backend(LABEL, MODEL, _answer, has_real_tokens=True)


def read_recordings(paths: Iterable[Path]) -> dict[str, Json]:
    """The exchanges in these files, by `request_key`. Each line is one, with url_path, request and response."""
    exchanges = [json.loads(line) for path in paths for line in path.read_bytes().splitlines()]
    return {request_key(exchange["url_path"], exchange["request"]): exchange for exchange in exchanges}


def request_key(url_path: str, request: Any) -> str:
    """Equal for equal requests. A message's empty fields do not count: they depend on how it was made a dict."""
    if messages := listed(dig(request, "messages")):
        request = request | {"messages": list(map(_without_empty_fields, messages))}
    return json.dumps([url_path, request], sort_keys=True)


def _without_empty_fields(message: Any) -> Any:
    if not isinstance(message, dict):
        return message
    return {name: value for name, value in message.items() if value not in (None, [])}


@cache
def _shipped() -> dict[str, Json]:
    return read_recordings(sorted(FOLDER.glob("*.jsonl")))


def _answer(url_path: str, request: Any) -> tuple[int, Any]:
    if exchange := _shipped().get(request_key(url_path, request)):
        return 200, exchange["response"]
    _require_the_live_model()
    response = httpx2.post(
        httpx2.URL(running_url()).copy_with(path=url_path), json=request, timeout=None, trust_env=False
    )
    return response.status_code, body_of(response.text)


def _require_the_live_model() -> None:
    if in_browser():
        reason = "cannot run in a browser tab: undo your change, or install the full course (see the front page)"
    elif is_switched_off():
        reason = "is switched off here (COURSE_LOCAL_MODEL is off): send the request as the lesson wrote it"
    else:
        return
    raise keep_short(NotRecorded(f"This request was not recorded, and the live model {reason}."))
