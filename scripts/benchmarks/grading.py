"""Time the grading of a class on all cores, against one hand-in at a time: python -m scripts.benchmarks.grading"""

import csv
import os
import subprocess
import sys
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

from course_lib.solved import SOLUTIONS, filled_in
from scripts.benchmarks.ratios import HEADINGS, compare
from scripts.catalog import NOTEBOOKS

LESSON = "05_review"
FIRST = "interview_loop"
FORGETFUL = SOLUTIONS[FIRST].replace("for call in msg.tool_calls:", "for call in []:")
# The answers and the score. Of four students, two solve both exercises, one only the first, and one sends no results.
STUDENTS = [(SOLUTIONS, "2"), ({FIRST: SOLUTIONS[FIRST]}, "1"), (SOLUTIONS, "2"), (SOLUTIONS | {FIRST: FORGETFUL}, "1")]
CLASS = STUDENTS * 4


def grade(*options: str) -> None:
    gradebook = Path("marks.csv")
    command = [sys.executable, "-m", "pytest", "--graded", ".", f"--lesson={LESSON}", f"--gradebook={gradebook}"]
    subprocess.run([*command, "--tb=no", *options], stdout=subprocess.DEVNULL)
    with gradebook.open(encoding="utf-8-sig", newline="") as file:
        if [row["score"] for row in csv.DictReader(file)] != [score for _, score in CLASS]:
            sys.exit("The marks are wrong, so the time means nothing.")
    gradebook.unlink()


def main() -> None:
    with TemporaryDirectory() as folder, chdir(folder):
        for number, (answers, _) in enumerate(CLASS):
            Path(f"{number:04}.ipynb").write_text(filled_in(NOTEBOOKS / f"{LESSON}.ipynb", answers), encoding="utf-8")
        print(HEADINGS)
        name = f"grading {len(CLASS)} hand-ins of {LESSON} on {os.cpu_count()} cores, against one by one"
        compare(name, grade, lambda: grade("--graded-jobs=1"), runs=1, target=0.65)


if __name__ == "__main__":
    main()
