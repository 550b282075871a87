"""A small real model on this machine, with no key.

    client -> server.py (one for all kernels) -> text.py (history to prompt, text to calls) -> engine.py (Ollama)

This file imports the others late, since they need the extra `local` and the rest of the course does not.
"""

import httpx2

from ...notebook import in_browser, needs_full_course
from ...transport.backend import Backend, Server
from ...transport.lock import admit
from ...transport.settings import setting
from .errors import LocalModelError, explained
from .model import MODEL, TITLE

LABEL = f"local model: {TITLE}, a real model, and a very small one"


def local_backend() -> Backend:
    """Prepare the model if this is its first use, and start its server if none is running."""
    admit(_backend_at(""))  # a check must not so much as start the download
    return _backend_at(running_url())


def _backend_at(url: str) -> Backend:
    next_step = "Run the cell again: the local model's server starts by itself."
    server = Server(url, prepare=_point_at_the_server, if_unreachable=next_step, name="the local model")
    return Backend(LABEL, MODEL, server, has_real_tokens=True)


def _point_at_the_server(request: httpx2.Request) -> None:
    """The server may have left or died since the last request, and its successor may have another port."""
    request.url = request.url.copy_with(port=httpx2.URL(running_url()).port)
    request.headers["host"] = request.url.netloc.decode()


def is_switched_off() -> bool:
    return setting("COURSE_LOCAL_MODEL").lower() == "off"


def running_url() -> str:
    with explained():
        if in_browser():
            raise LocalModelError(needs_full_course("The live local model"))
        if is_switched_off():
            raise LocalModelError(
                "The local model is switched off here, as it is during grading: COURSE_LOCAL_MODEL is off. "
                'connect(default="local") follows COURSE_MODEL, and so runs without it.'
            )
        from .home import Home
        from .preparation import prepare
        from .sharing import running_url as shared_url

        home = Home.of_this_user()
        prepare(home)
        return shared_url(home)
