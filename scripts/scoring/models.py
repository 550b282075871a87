"""Score the rules, the local model and its reference on scripts/scoring/questions.py, and compare their speeds."""

import argparse
import json
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import permutations
from pathlib import Path
from typing import Any

from course_lib import connect
from course_lib._internal.backends.local.model import GRANITE
from course_lib._internal.history.messages import calls_of, plain
from course_lib._internal.json_data import Json, parse_json
from scripts.scoring.questions import QUESTIONS, TOOLS, Containing

SPEED_TARGET = 3
Calls = list[tuple[str, Any]]
Ask = Callable[[Json], Calls]


@dataclass(frozen=True)
class Result:
    question: str
    calls: Calls
    is_right: bool
    seconds: float


def fits(value: Any, wanted: Any) -> bool:
    """Letter case does not count, and types do."""
    if isinstance(wanted, tuple):
        return any(fits(value, option) for option in wanted)
    if isinstance(wanted, dict):
        return isinstance(value, dict) and all(fits(value.get(key), wanted.get(key)) for key in wanted | value)
    if isinstance(wanted, list):
        return isinstance(value, list) and len(value) == len(wanted) and all(map(fits, value, wanted))
    if isinstance(wanted, Containing):
        return isinstance(value, str) and wanted.casefold() in value.casefold()
    if isinstance(wanted, str):
        return isinstance(value, str) and value.casefold() == wanted.casefold()
    return bool(value == wanted)


def is_right(calls: Calls, wanted: Calls) -> bool:
    return any(fits([list(call) for call in calls], [list(call) for call in order]) for order in permutations(wanted))


def through_a_client(name: str) -> Ask:
    client, model = connect(name, max_requests=None)

    def ask(request: Json) -> Calls:
        reply = client.chat.completions.create(model=model, **request).choices[0].message
        return [(call.name, parse_json(call.arguments)) for call in calls_of(plain(reply))]

    return ask


@contextmanager
def reference(python: str) -> Iterator[Ask]:
    from course_lib._internal.backends.local.text import parse

    command = [python, str(Path(__file__).with_name("reference.py")), GRANITE.repository, GRANITE.revision]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:

        def ask(request: Json) -> Calls:
            assert process.stdin and process.stdout
            print(json.dumps(request), file=process.stdin, flush=True)
            line = process.stdout.readline() or sys.exit(
                f"The reference stopped. {python} needs torch and transformers."
            )
            return [(name, parse_json(arguments)) for name, arguments in parse(json.loads(line)).calls]

        yield ask


def score(models: dict[str, Ask], every: int = 1) -> dict[str, list[Result]]:
    """The models take turns on each question, after one request each to load them."""
    cases = [(TOOLS[group], *case) for group in QUESTIONS for case in QUESTIONS[group].items()][::every]
    results: dict[str, list[Result]] = {name: [] for name in models}
    for tools, question, wanted in [(TOOLS["bank"], "Hello.", []), *cases]:
        for name, ask in models.items():
            start = time.perf_counter()
            calls = ask({"messages": [{"role": "user", "content": question}], "tools": tools, "max_tokens": 200})
            results[name].append(Result(question, calls, is_right(calls, wanted), time.perf_counter() - start))
    return {name: rows[1:] for name, rows in results.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--reference", metavar="PYTHON", help="a Python that has torch and transformers")
    parser.add_argument("--rules-only", action="store_true")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="for a quick try: only each Nth question")
    parser.add_argument("--misses", action="store_true", help="also list each wrong reply")
    options = parser.parse_args()
    with ExitStack() as stack:
        models = {"The rules": through_a_client("practice")}
        if not options.rules_only:
            models["The local model"] = through_a_client("local")
        if options.reference:
            models["The reference"] = stack.enter_context(reference(options.reference))
        results = score(models, options.every)

    print("| Model | Right | A wrong call | No call, where one was due | Seconds a question |\n|---|--:|--:|--:|--:|")
    seconds = {name: sum(row.seconds for row in rows) / len(rows) for name, rows in results.items()}
    for name, rows in results.items():
        misses = [row for row in rows if not row.is_right]
        wrong = sum(bool(row.calls) for row in misses)
        right = f"{len(rows) - len(misses)} of {len(rows)}"
        print(f"| {name} | {right} | {wrong} | {len(misses) - wrong} | {seconds[name]:.2f} |")
    for name, rows in results.items() if options.misses else ():
        print(f"\n{name}:", *(f"{row.question}  {row.calls}" for row in rows if not row.is_right), sep="\n  ")
    if {"The local model", "The reference"} <= results.keys():
        pairs = zip(results["The local model"], results["The reference"], strict=True)
        print(f"\nThe same calls as the reference: {sum(ours.calls == theirs.calls for ours, theirs in pairs)}")
        ratio = seconds["The reference"] / seconds["The local model"]
        print(f"Speed against the reference: {ratio:.1f} times; the target is {SPEED_TARGET}")
        sys.exit(ratio < SPEED_TARGET)


if __name__ == "__main__":
    main()
