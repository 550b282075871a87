"""The lessons' pictures. Each lesson that has some has a file here, with a function for each picture."""

from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec
from inspect import getmembers, isfunction

from .canvas import Canvas


def pictures_of(lesson: str) -> dict[str, Callable[[], Canvas]]:
    module = f"{__name__}.l{lesson}"
    return dict(getmembers(import_module(module), isfunction)) if find_spec(module) else {}
