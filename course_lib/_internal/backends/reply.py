"""What an offline model says, apart from any wire format."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from ..json_data import Json


class Usage(NamedTuple):
    read: int = 0
    written: int = 0
    reasoning: int = 0  # a part of `written`


@dataclass(frozen=True)
class Reply:
    text: str | None = None
    calls: tuple[tuple[str, str], ...] = ()  # (name, arguments)
    finish_reason: str | None = None  # None: the usual one for a reply of this kind
    interleaves: bool = False  # in a stream of Chat Completions, the fragments of its calls take turns
    reasoning: str = ""
    usage: Usage | None = None  # the tokens that a real model counted. None: estimate them


# The body of a request -> the reply to it
Model = Callable[[Json], Reply]
