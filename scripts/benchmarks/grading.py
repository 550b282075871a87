"""Time the grading of a class on all cores, against one hand-in at a time: python -m scripts.benchmarks.grading"""

import argparse
import csv
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from course_lib._lessons import LESSONS
from course_lib.solved import SOLUTIONS, filled_in

LESSON = "05_review"
NOTEBOOK = Path(__file__).resolve().parents[2] / "notebooks" / f"{LESSON}.ipynb"
TARGET = 0.65


def write_class(folder: Path, size: int) -> list[int]:
    """Of every four students, two solve both exercises, one solves only the first, and one forgets the results."""
    first = LESSONS[LESSON][0].name
    forgetful = SOLUTIONS[first].replace("for call in msg.tool_calls:", "for call in []:")
    kinds = [(SOLUTIONS, 2), ({first: SOLUTIONS[first]}, 1), (SOLUTIONS, 2), (SOLUTIONS | {first: forgetful}, 1)]
    students = [kinds[number % len(kinds)] for number in range(size)]
    folder.mkdir()
    for number, (answers, _) in enumerate(students):
        (folder / f"{number:04}.ipynb").write_text(filled_in(NOTEBOOK, answers), encoding="utf-8")
    return [score for _, score in students]


def seconds_to_grade(folder: Path, scores: list[int], *options: str) -> float:
    gradebook = folder.with_name("marks.csv")
    command = [sys.executable, "-m", "pytest", "--graded", folder.name, f"--lesson={LESSON}", "--tb=no", *options]
    start = time.perf_counter()
    subprocess.run([*command, f"--gradebook={gradebook}"], cwd=folder.parent, stdout=subprocess.DEVNULL)
    seconds = time.perf_counter() - start
    with gradebook.open(encoding="utf-8-sig", newline="") as file:
        if [row["score"] for row in csv.DictReader(file)] != list(map(str, scores)):
            sys.exit("The marks are wrong, so the time means nothing.")
    gradebook.unlink()
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("size", nargs="?", type=int, default=80, help="the number of hand-ins (default: 80)")
    size = parser.parse_args().size
    with tempfile.TemporaryDirectory() as temporary:
        warm_up = Path(temporary, "warm-up")
        folder = Path(temporary, "class")
        seconds_to_grade(warm_up, write_class(warm_up, 1))
        scores = write_class(folder, size)
        together = seconds_to_grade(folder, scores)
        one_by_one = seconds_to_grade(folder, scores, "--graded-jobs=1")
    ratio = together / one_by_one
    print("| Work | Time | One by one | Ratio | Target |\n|---|--:|--:|--:|--:|")
    work = f"grading {size} hand-ins of {LESSON}, on {os.cpu_count()} cores"
    target = f"{TARGET} MISSED" if ratio > TARGET else TARGET
    print(f"| {work} | {together:.0f} s | {one_by_one:.0f} s | {ratio:.2f} | {target} |")


if __name__ == "__main__":
    main()
