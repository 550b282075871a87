"""Real models on this machine, with no key.

    client -> server.py (one for all kernels) -> text.py (history to prompt, text to calls) -> engine.py (Ollama)

In a browser, tab.py takes the place of server.py and engine.py.

This file imports the others late, since they need the extra `local` and the rest of the course does not.
"""

from functools import partial

import httpx2

from ...notebook import in_browser, needs_full_course
from ...transport.backend import Backend, Server, refuse_during_a_check
from ...transport.settings import setting
from . import tab
from .errors import LocalModelError, explained
from .model import GRANITE, Model

IF_UNREACHABLE = "Run the cell again: the local model's server starts by itself."


def local_backend(model: Model = GRANITE) -> Backend:
    """Prepare the model if this is its first use, and start its server if none is running."""
    refuse_during_a_check(Backend(model.label, model.id, Server("")))  # a check must not even start the download
    if in_browser() and model is GRANITE and not is_switched_off():
        tab.prepare()
        server = Server("http://127.0.0.1/v1", name="the local model", in_process=tab.respond)
    else:
        prepare = partial(point_at_the_server, model=model)
        server = Server(running_url(model), prepare=prepare, if_unreachable=IF_UNREACHABLE, name="the local model")
    return Backend(model.label, model.id, server, has_real_tokens=True)


def point_at_the_server(request: httpx2.Request, model: Model = GRANITE) -> None:
    """The server may have ended since the last request, and the next one may have another port."""
    request.url = request.url.copy_with(port=httpx2.URL(running_url(model)).port)
    request.headers["host"] = request.url.netloc.decode()


def is_switched_off() -> bool:
    return setting("COURSE_LOCAL_MODEL").lower() == "off"


def running_url(model: Model) -> str:
    with explained():
        if is_switched_off():
            raise LocalModelError("The local model is switched off here, since COURSE_LOCAL_MODEL is off.")
        if in_browser():
            raise LocalModelError(needs_full_course(f"The model {model.name}"))
        from . import preparation, sharing
        from .home import Home

        home = Home.of_this_user(model)
        preparation.prepare(home)
        return sharing.running_url(home)
