"""What the benchmarks share: a history of any length, and the timing of some work against its baseline."""

import gc
import json
from collections.abc import Callable
from statistics import median
from timeit import Timer

from course_lib._internal.history.messages import Call
from course_lib._internal.json_data import Json

HEADINGS = "| Work | Time | Baseline | Ratio | Target |\n|---|--:|--:|--:|--:|"
QUESTION = {"role": "user", "content": "What is the weather?"}
ANSWER = {"role": "assistant", "content": "Done."}


def asking(number: int) -> Json:
    call = Call(f"call_{number}", "get_weather", json.dumps({"city": f"City {number}"}))
    return {"role": "assistant", "content": None, "tool_calls": [call.as_json()]}


def history(rounds: range) -> list[Json]:
    messages: list[Json] = [QUESTION]
    for number in rounds:
        messages += [asking(number), {"role": "tool", "tool_call_id": f"call_{number}", "content": "clear " * 25}]
    return messages


def compare(name: str, work: Callable[[], object], baseline: Callable[[], object], runs: int, target: float) -> None:
    """Print a row of the table. The two take turns, after one run each to warm up, and their medians are compared."""
    timers = Timer(work, gc.enable), Timer(baseline, gc.enable)  # or a Timer would switch the collector off
    turns = [[timer.timeit(1) * 1000 for timer in timers] for _ in range(runs + 1)]
    ours, plain = map(median, zip(*turns[1:], strict=True))
    verdict = "" if ours / plain <= target else " MISSED"
    print(f"| {name} | {ours:,.1f} ms | {plain:,.1f} ms | {ours / plain:.2f} | {target}{verdict} |", flush=True)
