"""Rows as a table for the terminal, and as a CSV file for a spreadsheet."""

import csv
import itertools
import re
from pathlib import Path

from .marking import PASSED, Row

_WIDEST_COLUMN = 60
# A number, a date, a time or a truth value, as a spreadsheet reads them: `1e5`, `5 March`, `3 pm`, `TRUE`.
_LIKE_A_VALUE = re.compile(
    r"true|false|#N/A|\W+|(?=.*\d)([\W\d_]|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*|[etz]|[ap]m?)++",
    re.IGNORECASE,
)


def table_lines(rows: list[Row]) -> list[str]:
    file_width = max((len(row.file) for row in rows if len(row.file) <= _WIDEST_COLUMN), default=0)
    lesson_width = max(len(row.lesson) for row in rows)
    lines = [f"{row.file:{file_width}}  {row.lesson:{lesson_width}}  {_summary(row)}" for row in rows]
    return ["".join(letter if letter.isprintable() else " " for letter in line) for line in lines]


def write_gradebook(rows: list[Row], wanted: Path) -> Path:
    """Gives the path that was written. If `wanted` has appeared during the grading, that is one beside it."""
    paths = itertools.chain([wanted], (wanted.with_stem(f"{wanted.stem}-{number}") for number in itertools.count(2)))
    path = next(path for path in paths if not path.exists())
    exercises = list(dict.fromkeys(name for row in rows for name in row.marks))
    written = [f"written_{number + 1}" for number in range(max(len(row.written) for row in rows))]
    other = ["other_text"] if any(row.other_text for row in rows) else []
    columns = ["file", "name", "lesson", "score", "out_of", *exercises, *written, *other, "note"]
    # Without the byte order mark, Excel takes the file for the system's own encoding.
    with path.open("x", encoding="utf-8-sig", errors="replace", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(map(_as_text, columns))
        for row in rows:
            total = _total(row) if row.marks else ["", ""]
            points = [f"{row.earned[name]:g}" if name in row.marks else "" for name in exercises]
            texts = row.written + [""] * (len(written) - len(row.written))
            texts += [row.other_text, _note(row)] if other else [_note(row)]
            writer.writerow([*map(_as_text, [row.file, row.name, row.lesson]), *total, *points, *map(_as_text, texts)])
    return path


def _total(row: Row) -> list[str]:
    return [f"{sum(points.values()):g}" for points in (row.earned, row.points)]


def _summary(row: Row) -> str:
    if not row.marks:
        return f"not graded: {row.fault}" if row.fault else "no exercises"
    unit = "passed" if set(row.points.values()) == {1} else "points"
    missed = ", ".join(f"{name}: {mark.status}" for name, mark in row.marks.items() if mark.status != PASSED)
    return "  ".join(filter(None, [f"{'/'.join(_total(row))} {unit}", row.fault or missed, *row.notes]))


def _note(row: Row) -> str:
    missed = [f"{name}: {mark.status}. {mark.explanation}" for name, mark in row.marks.items() if mark.status != PASSED]
    return row.fault or "\n".join(map(str.strip, row.notes + missed))


def _as_text(text: str) -> str:
    """A spreadsheet would run `=1+1`, and make a number of `007` and a date of `1/2`. An apostrophe stops it."""
    text = text.replace("\0", "").strip()
    is_at_risk = text.startswith(("=", "+", "-", "@")) or (len(text) < 100 and _LIKE_A_VALUE.fullmatch(text))
    return f"'{text}" if is_at_risk else text
