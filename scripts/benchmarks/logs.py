"""Show that reading a log takes linear time and memory: python -m scripts.benchmarks.logs"""

import argparse
import json
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from course_lib import show

TARGET = 1.3  # the cost of a conversation in the large log, against one in the small log
BROKEN_EVERY = 10


def history(number: int) -> list[dict[str, Any]]:
    """Every conversation opens with the same words, which makes them as hard as possible to tell apart."""
    messages: list[dict[str, Any]] = [{"role": "user", "content": "Where are my orders?"}]
    for step in range(3):
        call_id = f"call_{number}_{step}"
        function = {"name": "get_order", "arguments": json.dumps({"id": step})}
        is_broken = step == 2 and number % BROKEN_EVERY == 0
        messages += [
            {"role": "assistant", "tool_calls": [{"id": call_id, "type": "function", "function": function}]},
            {"role": "tool", "tool_call_id": "other" if is_broken else call_id, "content": "shipped " * 20},
        ]
    return [*messages, {"role": "assistant", "content": "They are on their way."}]


def histories(size: int) -> Iterator[Any]:
    return ({"messages": history(number)} for number in range(size))


def pairs(size: int) -> Iterator[Any]:
    """All the conversations are open at once, as in the log of a busy server."""
    for length in (1, 3, 5, 7):
        for messages in map(history, range(size)):
            yield {"request": {"messages": messages[:length]}, "response": {"choices": [{"message": messages[length]}]}}


def cost(path: Path, rows: Callable[[int], Iterator[Any]], size: int) -> tuple[float, float]:
    """The best time of three in seconds, and the peak of Python's memory in MB."""
    path.write_text("\n".join(map(json.dumps, rows(size))), encoding="utf-8")
    times = []
    for _ in range(3):
        start = time.perf_counter()
        text = repr(show(path))
        times.append(time.perf_counter() - start)
    if not text.startswith(f"{size:,} conversations, {size // BROKEN_EVERY:,} with findings."):
        sys.exit(f"The summary is wrong, so the time means nothing: {text[:100]}")
    tracemalloc.start()
    repr(show(path))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return min(times), peak / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=1000, help="conversations in the small log, a multiple of 10")
    size = parser.parse_args().size
    ratios = []
    print("| Log | Conversations | File, MB | Seconds | Peak memory, MB |\n|---|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "log.jsonl")
        for title, rows in {"A history a line": histories, "A request and response a line": pairs}.items():
            costs = []
            for count in (size, 10 * size):
                costs.append(cost(path, rows, count))
                seconds, peak = costs[-1]
                print(f"| {title} | {count:,} | {path.stat().st_size / 1e6:.1f} | {seconds:.2f} | {peak:.0f} |")
            ratios += [large / small / 10 for small, large in zip(*costs, strict=True)]
    print(f"\nTime and memory a conversation, large log against small: {', '.join(f'{one:.2f}' for one in ratios)}")
    print(f"The target is at most {TARGET}.")
    sys.exit(max(ratios) > TARGET)


if __name__ == "__main__":
    main()
