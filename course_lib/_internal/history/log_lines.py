"""Read a file as JSON values, each with the line on which it starts."""

import json
import re
from codecs import getincrementaldecoder
from pathlib import Path
from typing import Any

from ..notebook import PlainError
from ..wording import shorten

MOST_BYTES = 100_000_000  # a log takes about eight times its size in memory
Rows = list[tuple[int, Any]]  # each value after the line on which it starts
_NOT_SPACE = re.compile(r"\S")


class LogError(PlainError, ValueError):
    """A file is no log that we can read, or does not hold the conversation that was asked for."""


def read_rows(path: Path) -> tuple[Rows, int]:
    """The values in a file, and the number of its last line if that was cut off, or else 0."""
    try:
        if (size := path.stat().st_size) > MOST_BYTES:
            raise LogError(f"{path} has {size:,} bytes, and the limit is {MOST_BYTES:,}. Split it into smaller files.")
        # This decoder leaves out half a character at the end, which a crash can leave there.
        text = getincrementaldecoder("utf-8-sig")().decode(path.read_bytes())
    except OSError as error:
        raise LogError(f"Cannot read {shorten(str(path), 300)}: {error.strerror}.") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise LogError(f"{path}, line {line}: this is not UTF-8 text. Save the file as UTF-8.") from None
    decoder = json.JSONDecoder()
    rows: Rows = []
    line = 1
    start = end = 0
    while found := _NOT_SPACE.search(text, end):
        line += text.count("\n", start, found.start())
        start = found.start()
        try:
            row, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            if rows and found[0] in "{[" and "\n" not in text[start:].rstrip():
                return rows, line
            raise LogError(f"{path}, line {line}: what starts here is not valid JSON. {error}.") from None
        rows.append((line, row))
    return rows, 0
