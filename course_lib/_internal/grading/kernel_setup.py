"""Runs first in each grading kernel. It prevents accidents, and is not a sandbox."""

import socket
import sys
import weakref
from asyncio.proactor_events import BaseProactorEventLoop
from contextlib import suppress
from types import ModuleType
from typing import Any

from ..backends import local
from ..backends.practice import practice_backend
from ..notebook import kernel_shell

_THIS_MACHINE = (None, "", "localhost", "127.0.0.1", "::1", b"localhost", b"127.0.0.1", b"::1")
_bound_here: weakref.WeakSet[socket.socket] = weakref.WeakSet()


def set_up() -> None:
    go_offline()
    # An error here would cost the rest of the cell, and no check depends on the model.
    local.local_backend = lambda *_: practice_backend([])
    kernel_shell().ask_exit = sys.exit  # so `exit()` ends its cell, and not the kernel
    for name in ("piplite", "micropip"):  # how a notebook from the browser edition installs a package
        sys.modules[name] = ModuleType(name)
        vars(sys.modules[name])["install"] = _install_nothing


async def _install_nothing(*_: Any, **__: Any) -> None:
    """Grading uses the course's packages."""


def go_offline() -> None:
    sys.addaudithook(_refuse_the_network)
    connect = BaseProactorEventLoop.sock_connect

    async def audited_connect(loop: Any, sock: socket.socket, address: Any) -> None:
        """The event loop of Windows connects without the audit event that every other way raises."""
        _refuse_the_network("socket.connect", (sock, address))
        await connect(loop, sock, address)

    BaseProactorEventLoop.sock_connect = audited_connect  # type: ignore[assignment]


def _refuse_the_network(event: str, arguments: tuple[Any, ...]) -> None:
    if event == "socket.bind":
        _bound_here.add(arguments[0])
    asks_for_a_host = event in ("socket.getaddrinfo", "socket.gethostbyname") and arguments[0] not in _THIS_MACHINE
    if asks_for_a_host or (event in ("socket.connect", "socket.sendto") and not _is_served_here(arguments[1])):
        raise OSError("Grading is offline.")


def _is_served_here(address: Any) -> bool:
    """On Windows an event loop starts by connecting to itself."""
    for bound in list(_bound_here):
        with suppress(OSError):  # it has been closed
            if address[0] in _THIS_MACHINE and address[1] == bound.getsockname()[1]:
                return True
    return False
