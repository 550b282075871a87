"""Keep API keys out of whatever is shown, saved or raised. What a program sends and receives is never changed."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any
from urllib.parse import quote
from weakref import ref

from .files import env_files
from .json_data import parse_json

HIDDEN = "[key hidden]"

_SHORTEST_KEY = 8  # "x" or "ollama" is no secret, and hiding it would garble replies
_TELLING_START = 12  # more than a prefix that many keys share, such as "sk-proj-"
_PLACEHOLDERS = frozenset(
    "anything whatever something placeholder required not-needed not-required not-used no-key-required "
    "sk-no-key-required lm-studio dummy-key paste-your-key-here".split()
)
# A key that no client has used yet can be known only by its look. The digit tells it from a hyphenated name.
_PREFIXES = ("sk-", "gsk_", "xai-", "AIza")
# A key may stand anywhere, but a bare "sk-" also ends words such as "task-". The last letter of an escape is no word:
# \n, %3D, \u00bb, or a terminal's colour code.
_NOT_IN_A_WORD = r"(?:(?<![A-Za-z])|(?<=[\\\d\[].)|(?<=%..)|(?<=\\x..)|(?<=\\u....))"
_START = rf"(?=[sgxA])(?:gsk_|xai-|AIza|sk-(?=proj-|svcacct-|ant-api|or-v1-)|{_NOT_IN_A_WORD}sk-)"
# The form with stars is how OpenAI echoes the two ends of a wrong key.
_LOOKS_LIKE_A_KEY = re.compile(rf"{_START}(?:[\w-]{{0,200}}\*{{3,}}[\w-]*|(?=[\w-]{{0,200}}\d)[\w-]{{20,}})", re.ASCII)
_KEY_IN_A_SETTING = re.compile(
    r"""(?: (?:API|ADMIN)_KEY\ *=\ *["']?
          | (?:(?:KEY|TOKEN|SECRET|PASSWORD)\ *[=:]\ *["']?|Bearer\ ) (?=[^\s"']*\d)  # with no digit, it may be a word
        ) (?![$\#]) ([^\s"'\\]+)""",
    re.IGNORECASE | re.VERBOSE,
)

_remembered: frozenset[str] = frozenset()
_clients: set[ref[Any]] = set()  # a WeakSet is slow to list, and each scrap of text in a picture lists these


def _is_secret(key: Any) -> bool:
    return isinstance(key, str) and len(key) >= _SHORTEST_KEY and key.lower() not in _PLACEHOLDERS


def remember(key: str) -> None:
    global _remembered
    if _is_secret(key) and key not in _remembered:
        _remembered |= {key}


def remember_keys_of(client: Any) -> None:
    """Hide this client's key, and any that it is given later."""
    _clients.add(ref(client, _clients.discard))
    remember(client.api_key)


def remember_set_keys(folder: Path = Path()) -> None:
    """Hide the keys in the environment and in `.env`, even one that is unused, or on a line that is a comment."""
    lines = [f"{name}={value}" for name, value in os.environ.items()]
    with suppress(OSError):
        lines += (path.read_text(encoding="utf-8", errors="replace") for path in env_files(folder))
    for key in _KEY_IN_A_SETTING.findall("\n".join(lines)):
        remember(key)


def without_keys(text: str) -> str:
    if len(text) < _SHORTEST_KEY:
        return text
    in_use = [getattr(client(), "api_key", "") for client in _clients.copy()]
    known = _longest_first(_remembered, os.environ.get("OPENAI_API_KEY"), *in_use)
    present = [key for key in known if key[:_TELLING_START] in text]
    for key in present:
        text = text.replace(key, HIDDEN)
    if any(map(text.__contains__, _PREFIXES)):
        text = _LOOKS_LIKE_A_KEY.sub(HIDDEN, text)
    for key in present:  # a stream may have delivered only its start so far
        for length in range(len(key), _TELLING_START - 1, -1):
            text = text.replace(key[:length], HIDDEN)
    return text


def without_streamed_keys(sse: str) -> str:
    """A key may arrive a few characters in each event. The whole text of such a field moves to its first event."""
    lines = sse.split("\n")
    events = {at: parse_json(line[5:]) for at, line in enumerate(lines) if line.startswith("data:")}
    fields: dict[str, list[tuple[int, Any, str]]] = {}
    for at, event in events.items():
        for field, holder, name in _texts_in(event, ""):
            fields.setdefault(field, []).append((at, holder, name))
    for places in fields.values():
        fragments = [holder[name] for _, holder, name in places]
        is_repeated = len(set(fragments)) == 1 and len(fragments) > 1  # such as the model's name
        if not is_repeated and (hidden := without_keys("".join(fragments))) != "".join(fragments):
            for at, holder, name in places:
                holder[name] = hidden
                hidden = ""
                lines[at] = f"data: {json.dumps(events[at])}"
    return without_keys("\n".join(lines))


def _texts_in(value: Any, field: str) -> Iterator[tuple[str, Any, str]]:
    for item in value if isinstance(value, list) else ():
        yield from _texts_in(item, field)
    for name, item in value.items() if isinstance(value, dict) else ():
        # Fragments of different calls take turns, and the index tells them apart.
        path = f"{field}/{value.get('index', value.get('output_index'))}/{name}"
        if isinstance(item, str):
            yield path, value, name
        else:
            yield from _texts_in(item, path)


@lru_cache(maxsize=1)
def _longest_first(remembered: frozenset[str], *in_use: str | None) -> list[str]:
    """One key can hold another, and hiding the short one first would leave the rest of the long one in sight."""
    keys = filter(_is_secret, (key.strip() for key in (*remembered, *in_use) if key))
    spellings = {form for key in keys for form in (key, quote(key, safe="", errors="replace"), json.dumps(key)[1:-1])}
    return sorted(spellings, key=len, reverse=True)


def stands_for(hidden: str, text: str) -> bool:
    """Whether hiding keys could have made `hidden` of `text`. Whoever replays a run may not know its key."""
    if HIDDEN not in hidden:
        return hidden == text
    a_key = rf"(?:\S*{re.escape(HIDDEN)}|\S{{{_SHORTEST_KEY},}})"
    return hidden == without_keys(text) or bool(re.fullmatch(a_key.join(map(re.escape, hidden.split(HIDDEN))), text))
