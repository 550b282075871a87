"""The local model in a browser tab. Requests are answered as on a desktop, and only the engine differs.

The page downloads the model and runs the engine, wllama. Its side is in scripts/website/model_files.
"""

import asyncio
import json
import sys
import zipfile
from collections.abc import AsyncIterator, Generator, Iterator
from contextlib import closing
from functools import cache, partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

import httpx2

from ...history.diagnosis import Refusal
from ...json_data import Json, parse_json
from ...transport.backend import response_from
from ...transport.failures import keep_short
from .errors import LocalModelError, PromptTooLong
from .model import CONTEXT_TOKENS, GRANITE

if TYPE_CHECKING:
    from .text import Template

ABOUT = f"{GRANITE.title} can run in this tab, slowly, after one download that this browser keeps."
_UNFIT_BROWSER = "This browser cannot run the local model, so use a current Chrome or Edge."
# Jinja and the template come with the model, so that a first visit does not pay for them. Each kernel has its own /tmp.
_ARCHIVE = Path("/tmp/local-model.zip")


def prepare(offer: str = "") -> bool:
    """Have the model at hand. With an `offer`, a download waits for a button, and False means that it was declined."""
    if not _ARCHIVE.exists():
        for archive in _ask_the_page(job="prepare", offer=offer, context=CONTEXT_TOKENS):
            _ARCHIVE.write_bytes(archive)
            sys.path.append(str(_ARCHIVE))
    return _ARCHIVE.exists()


def respond(request: httpx2.Request) -> httpx2.Response:
    """What the desktop's server would send. The model has to be prepared."""
    from .answering import Answer, error_body

    body = parse_json(request.read())
    generate = partial(_generate, request.extensions["timeout"]["read"])
    try:
        answer = Answer(request.url.path, body, _template(), generate)
        if not body.get("stream"):
            return response_from(200, answer.whole())
        return httpx2.Response(200, headers={"content-type": "text/event-stream"}, stream=_Events(answer.events()))
    except Refusal as refusal:
        return response_from(refusal.status, error_body(refusal))


@cache
def _template() -> "Template":
    from .text import Template

    return Template(GRANITE, zipfile.Path(_ARCHIVE, GRANITE.template.name).read_text(encoding="utf-8"))


class _Events(httpx2.SyncByteStream, httpx2.AsyncByteStream):
    def __init__(self, events: Generator[str, None, None]) -> None:
        self._first = next(events)  # until this comes, a refusal can still have its status
        self._rest = events

    def __iter__(self) -> Iterator[bytes]:
        return map(str.encode, chain([self._first], self._rest))

    async def __aiter__(self) -> AsyncIterator[bytes]:
        for event in self:
            yield event

    def close(self) -> None:
        self._rest.close()

    async def aclose(self) -> None:
        self.close()


def _generate(seconds: float | None, prompt: str, options: Json, shape: Any) -> Iterator[Json]:
    pieces = _ask_the_page(seconds, job="generate", prompt=prompt, options=options, shape=shape, context=CONTEXT_TOKENS)
    for piece in filter(None, pieces):  # an empty one is only a sign of life
        if piece.get("is_too_long"):
            raise PromptTooLong("The prompt does not fit.")
        yield piece


def _ask_the_page(seconds: float | None = None, **job: Any) -> Iterator[Any]:
    """Each thing that the page sends for the job. `seconds` is the longest wait for one."""
    import js  # type: ignore[import-not-found]
    from pyodide.ffi import run_sync, to_js  # type: ignore[import-not-found]

    if not hasattr(js.WebAssembly, "Suspending"):  # without it, ordinary Python code cannot wait for the page
        raise keep_short(LocalModelError(_UNFIT_BROWSER))
    messages: asyncio.Queue[Json] = asyncio.Queue()
    channel = js.MessageChannel.new()
    channel.port1.onmessage = lambda event: messages.put_nowait(event.data.to_py())
    js.postMessage(to_js({"localModel": json.dumps(job)}), to_js([channel.port2]))
    with closing(channel.port1) as port:
        try:
            while "data" in (message := run_sync(asyncio.wait_for(messages.get(), seconds))):
                yield message["data"]
        except TimeoutError:
            raise httpx2.ReadTimeout("The local model said nothing.") from None
        finally:
            port.postMessage("stop")
    if "error" in message:
        raise keep_short(LocalModelError(message["error"]))
