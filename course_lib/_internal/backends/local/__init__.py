"""A small real model on this machine, with no key.

    client -> server.py (one for all kernels) -> text.py (history to prompt, text to calls) -> engine.py (Ollama)

This file imports the others late, since they need the extra `local` and the rest of the course does not.
"""

import httpx2

from ...notebook import in_browser, needs_full_course
from ...transport.backend import Backend, Server, refuse_during_a_check
from ...transport.settings import setting
from .errors import LocalModelError, explained
from .model import MODEL, TITLE

LABEL = f"local model: {TITLE}, a real model, and a very small one"
IF_UNREACHABLE = "Run the cell again: the local model's server starts by itself."


def local_backend() -> Backend:
    """Prepare the model if this is its first use, and start its server if none is running."""
    refuse_during_a_check(Backend(LABEL, MODEL, Server("")))  # a check must not even start the download
    server = Server(running_url(), prepare=point_at_the_server, if_unreachable=IF_UNREACHABLE, name="the local model")
    return Backend(LABEL, MODEL, server, has_real_tokens=True)


def point_at_the_server(request: httpx2.Request) -> None:
    """The server may have ended since the last request, and the next one may have another port."""
    request.url = request.url.copy_with(port=httpx2.URL(running_url()).port)
    request.headers["host"] = request.url.netloc.decode()


def is_switched_off() -> bool:
    return setting("COURSE_LOCAL_MODEL").lower() == "off"


def running_url() -> str:
    with explained():
        if in_browser():
            raise LocalModelError(needs_full_course("The live local model"))
        if is_switched_off():
            raise LocalModelError("The local model is switched off here, since COURSE_LOCAL_MODEL is off.")
        from . import home, preparation, sharing

        preparation.prepare(folder := home.Home.of_this_user())
        return sharing.running_url(folder)
