"""The little that the library needs to know about the notebook around it."""

import sys
from typing import Any


def kernel_shell() -> Any:
    """The running Jupyter shell, or None in a script. Asking does not import IPython."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return shell if hasattr(shell, "kernel") else None


class PlainError(BaseException):
    """An error that a notebook shows as one sentence, since its traceback would be all library code."""

    def _render_traceback_(self) -> list[str]:
        return [f"{type(self).__name__}: {self}"]


def in_browser() -> bool:
    """Whether this is the browser edition, where no thread, process or socket can start."""
    return sys.platform == "emscripten"


def needs_full_course(what: str) -> str:
    return f"{what} cannot run in a browser tab, so install the full course to use it: see “Install” on the front page."
