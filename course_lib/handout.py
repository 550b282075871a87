"""Write the students' copy of a notebook: python -m course_lib.handout MASTER.ipynb COPY.ipynb"""

import argparse
import io
import sys
from pathlib import Path

from ._internal.grading.assignment import assignment_of_master
from ._internal.grading.marking import Grader
from ._internal.grading.notebooks import BadNotebook
from ._internal.wording import counted, in_words
from ._lessons import LESSONS


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python start.py handout", description="Write a notebook without its answers."
    )
    parser.add_argument("master", type=Path, help="your own notebook, or one of the course's lessons")
    parser.add_argument("copy", type=Path, help="the new file to write")
    paths = parser.parse_args()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a pipe on Windows cannot carry every letter of a file's name
    if paths.copy.exists():
        sys.exit(f"{paths.copy} exists, so nothing was written. Choose a new name for the copy.")
    try:
        assignment = assignment_of_master(paths.master, LESSONS)
        assert assignment.master
        text = assignment.master.handout()
        Grader(LESSONS, assignment).try_the_blank_copy(is_going_out=True)
        paths.copy.parent.mkdir(parents=True, exist_ok=True)
        with paths.copy.open("x", encoding="utf-8") as file:
            file.write(text)
    except (BadNotebook, RuntimeError) as fault:
        sys.exit(f"Nothing was written from {paths.master}. {fault}")
    except OSError as error:
        sys.exit(f"Nothing was written. {error.filename}: {error.strerror}.")
    changed = [copy for copy in assignment.master.copies if copy.removed]
    print(f"Wrote {paths.copy}, with no outputs. {'Taken out:' if changed else 'No cell had an answer to take out.'}")
    for copy in changed:
        print(f"  cell {copy.cell.number}: {in_words(list(copy.removed))}")
    if assignment.points:
        print(f"The copy was graded as it is, on {counted(len(assignment.points), 'exercise')}, and earned no point.")
    else:
        print("It has no test, so it could not be graded as a trial. Read it before you hand it out.")


if __name__ == "__main__":
    main()
