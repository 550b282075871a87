"""Show that reading a log takes linear time and memory: python -m scripts.benchmarks.logs"""

import json
import sys
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from course_lib import show
from course_lib._internal.json_data import Json
from scripts.benchmarks.ratios import ANSWER, HEADINGS, compare, history

LARGE = 10_000  # conversations
SMALL = 1000  # in the baseline
TARGET = 13
BROKEN_EVERY = 10


def conversation(number: int) -> list[Json]:
    """They all open with the same words, which makes them as hard as possible to tell apart."""
    messages = history(range(3 * number, 3 * number + 3))
    if number % BROKEN_EVERY == 0:
        messages[-1]["tool_call_id"] = "other"
    return [*messages, ANSWER]


def histories(size: int) -> Iterator[Json]:
    return ({"messages": conversation(number)} for number in range(size))


def pairs(size: int) -> Iterator[Json]:
    """All the conversations are open at once, as in the log of a busy server."""
    for length in (1, 3, 5, 7):
        for messages in map(conversation, range(size)):
            yield {"request": {"messages": messages[:length]}, "response": {"choices": [{"message": messages[length]}]}}


def peak_megabytes(path: Path, size: int) -> float:
    tracemalloc.start()
    text = repr(show(path))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    if not text.startswith(f"{size:,} conversations, {size // BROKEN_EVERY:,} with findings."):
        sys.exit(f"The summary is wrong, so the time means nothing: {text[:100]}")
    return peak / 1e6


def measure(name: str, lines: Callable[[int], Iterator[Json]]) -> None:
    with TemporaryDirectory() as folder:
        large = Path(folder, "large.jsonl")
        small = Path(folder, "small.jsonl")
        large.write_text("\n".join(map(json.dumps, lines(LARGE))))
        small.write_text("\n".join(map(json.dumps, lines(SMALL))))
        compare(name, partial(show, large), partial(show, small), runs=3, target=TARGET)
        most = peak_megabytes(large, LARGE)
        least = peak_megabytes(small, SMALL)
    print(f"| its peak memory | {most:.0f} MB | {least:.0f} MB | {most / least:.2f} | {TARGET} |")


if __name__ == "__main__":
    print(HEADINGS)
    measure("a history a line", histories)
    measure("a request and response a line", pairs)
