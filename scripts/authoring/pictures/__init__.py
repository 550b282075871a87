"""The lessons' pictures. Each lesson that has some has a file here, with a dict `PICTURES` from name to function."""

from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec

from .canvas import Canvas


def pictures_of(lesson: str) -> dict[str, Callable[[], Canvas]]:
    module = f"{__name__}.l{lesson}"
    return dict(import_module(module).PICTURES) if find_spec(module) else {}
