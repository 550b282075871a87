"""A run is the list of exchanges between a client and a model. It can be saved and loaded."""

import json
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, TypeAdapter, ValidationError

from ..files import replace_file
from ..json_data import Json, dig, estimate_tokens
from ..keys import remember_set_keys, without_keys, without_streamed_keys
from ..wording import counted
from .wire import input_tokens_of

FORMAT_VERSION = 1
PRACTICE_LABEL = "practice model: rules, not a neural network"
Seconds = Annotated[float, Field(ge=0, lt=1e9)]


class ReplayError(Exception):
    """A saved run cannot be read, or does not hold the request that was just made."""


@dataclass
class Exchange:
    """One request and its response, as JSON data. A stream is kept as `{"sse": text}`."""

    url_path: str
    request: Json
    status: int
    response: Any
    is_concurrent: bool = False  # another request was in flight at the same time
    # Both are None in a run that was saved without times. They differ on every run, so they are not compared.
    started: Seconds | None = field(default=None, compare=False, repr=False)  # seconds after the first request began
    seconds: Seconds | None = field(default=None, compare=False, repr=False)  # until the reply, or its stream, ended
    source: str = field(default="", compare=False)  # "recorded" or "live", for the model that gives both kinds


@dataclass(frozen=True)
class Interruption:
    """The exception that ended a watched block."""

    name: str
    words: str
    is_refusal: bool = False  # it repeats what the server said in the last exchange

    @classmethod
    def of(cls, error: BaseException) -> "Interruption":
        return cls(type(error).__name__, without_keys(str(error)), hasattr(error, "status_code"))


@dataclass(repr=False)
class Run:
    """The exchanges of one block. Users get the subclass in `views/page.py`, which can also be saved as a page."""

    backend: str
    exchanges: list[Exchange] = field(default_factory=list)
    has_real_tokens: bool | None = field(default=None, kw_only=True)
    # The viewer draws these two. They are not saved, since neither is an exchange.
    waiting: list[Json] = field(default_factory=list, compare=False)
    stopped_by: Interruption | None = field(default=None, compare=False)

    def __post_init__(self) -> None:
        if self.has_real_tokens is None:  # a file may leave it out. The practice model reports our own estimate.
            self.has_real_tokens = any(
                input_tokens_of(one.response) not in (None, request_tokens(one.request)) for one in self.exchanges
            )

    def __repr__(self) -> str:
        return f"<Run of {counted(len(self.exchanges), 'exchange')}; {self.backend}>"

    def tokens_of(self, exchange: Exchange) -> tuple[int, bool]:
        """The input tokens of a request, and whether a real server counted them."""
        reported = input_tokens_of(exchange.response)
        if reported is None:
            return request_tokens(exchange.request), False
        return reported, bool(self.has_real_tokens)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the run to a file. It may replace a file of the same kind, and no other."""
        target = Path(path)
        if not target.parent.is_dir():
            raise FileNotFoundError(f"Cannot save {target.name}: there is no folder {target.parent}.")
        remember_set_keys()
        self._write(target)

    def _write(self, path: Path) -> None:
        if path.exists() and not _is_free_for_a_run(path):
            raise FileExistsError(f"{path} exists and is not a saved run, so it was left alone. Choose another name.")
        data = {
            "version": FORMAT_VERSION,
            "backend": self.backend,
            "has_real_tokens": self.has_real_tokens,
            "exchanges": list(map(_as_saved, self.exchanges)),
        }
        replace_file(path, f"{without_keys(json.dumps(data, indent=1))}\n".encode())

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        try:
            data = json.loads(Path(path).read_bytes())
        except (ValueError, RecursionError) as error:
            raise ReplayError(f"{path} is damaged or is not a saved run: it is not valid JSON ({error}).") from None
        version = dig(data, "version")
        if type(version) is not int or version < 1:
            raise ReplayError(f"{path} is not a saved run: it has no format version.")
        if version > FORMAT_VERSION:
            raise ReplayError(
                f"{path} has format version {version}, and this copy of the course reads up to "
                f"version {FORMAT_VERSION}. Open it with a newer copy."
            )
        saved = {name: data.get(name) for name in ("backend", "exchanges", "has_real_tokens")}
        try:
            return TypeAdapter(cls).validate_python(saved)
        except ValidationError as error:
            place = error.errors()[0]["loc"]
            subject, name = (f"exchange {int(place[1]) + 1}", place[2]) if len(place) > 2 else ("it", place[0])
            raise ReplayError(f"{path} is damaged: {subject} has no valid {name!r}.") from None


def _is_free_for_a_run(path: Path) -> bool:
    try:
        Run.load(path)
    except (ReplayError, OSError):
        return path.is_file() and not path.stat().st_size
    return True


def request_tokens(request: Json) -> int:
    return estimate_tokens([request[key] for key in ("instructions", "messages", "input", "tools") if key in request])


def _as_saved(exchange: Exchange) -> Json:
    sse = dig(exchange.response, "sse")  # it may be unfinished, and so still hold a key
    return vars(exchange) | ({"response": {"sse": without_streamed_keys(sse)}} if isinstance(sse, str) else {})
