"""Look in a students' copy for what may still be an answer."""

import re
from collections.abc import Iterable

from .answers import STUBS, StudentCell
from .notebooks import ANSWER, WRITTEN, BadNotebook, Cell

HOW_TO_MARK = "Put an answer between `### BEGIN SOLUTION` and `### END SOLUTION`, or tag its cell `solution`."

_SECRET = set("solution solutions soln answer answers hidden scheme rubric".split())
_AROUND_IT = _SECRET | set(
    "begin begins start starts end ends stop here below of to for a b c q part exercise question task "
    "my model sample example reference correct teacher instructor s only key code test tests mark marking".split()
)
_IN_CAPITALS = re.compile(r"^(#|<!--|=)\W*(BEGIN|START|END)\b|(?<!YOUR )\bSOLUTION\b")
_SECRET_TAG = re.compile(r"solution|answer|teacher|instructor|hidden|remove")
_SHORTEST_COPY = 25  # characters, without spaces. A shorter answer can stand in another cell by chance.


def refuse_unknown_markers(cells: Iterable[Cell]) -> None:
    for cell in cells:
        if cell.source.strip() and (tags := sorted(filter(_SECRET_TAG.search, cell.tags - {ANSWER, WRITTEN}))):
            raise BadNotebook(f"Cell {cell.number} has the unknown tag `{tags[0]}`. {HOW_TO_MARK} Or remove that tag.")
        lines = [line.strip() for line in cell.source.splitlines() if line.strip()]
        for line, following in zip(lines, [*lines[1:], ""], strict=False):
            is_above_a_stub = following and any(stub.startswith(following) for stub in STUBS.values())
            comments = re.findall(r"(?:#|<!--|'''|\"\"\").*", line)
            texts = comments if cell.kind == "code" else [line, *comments]
            if any(map(_looks_like_a_marker, texts)) and not is_above_a_stub:
                raise BadNotebook(
                    f"Cell {cell.number} has `{line[:60]}`, which looks like the mark of an answer. {HOW_TO_MARK} "
                    "If it is not one, reword that line."
                )


def _looks_like_a_marker(text: str) -> bool:
    label = set(re.findall(r"[a-z]+", text.partition(":")[0].lower()))
    ends_a_sentence = text[:1].islower() and ":" not in text
    return bool(_IN_CAPITALS.search(text) or (label & _SECRET and label <= _AROUND_IT and not ends_a_sentence))


def refuse_answers_in_other_cells(copies: list[StudentCell]) -> None:
    """Such as a draft of the answer, or a function that it calls. A blank copy earns no point from those."""
    for answer in (copy for copy in copies if copy.solutions):
        texts = [text for solution in answer.solutions if len(text := "".join(solution.split())) >= _SHORTEST_COPY]
        used = set(re.findall(r"\w+", " ".join(answer.solutions))) if answer.cell.kind == "code" else set()
        for other in (copy.cell for copy in copies if not copy.solutions and not copy.cell.exercise):
            defined = other.defined_functions
            rest = " ".join(copy.cell.source for copy in copies if copy.cell is not other) if defined & used else ""
            if any(text in "".join(other.source.split()) for text in texts):
                fault, way_out = "repeats", "Or reword one of the two."
            elif names := defined & answer.cell.defined_names:
                fault, way_out = f"defines `{min(names)}`, and so does", "Or rename one of the two."
            elif names := (defined & used) - set(re.findall(r"\w+", rest)):
                fault, way_out = f"defines `{min(names)}`, which is used only by", "Or name it in the task."
            else:
                continue
            raise BadNotebook(
                f"Cell {other.number} {fault} the answer in cell {answer.cell.number}. {HOW_TO_MARK} {way_out}"
            )
