"""Look in a students' copy for what may still be an answer."""

import re
from itertools import zip_longest

from .answers import STUBS, StudentCell
from .notebooks import ANSWER, WRITTEN, BadNotebook, Cell

HOW_TO_MARK = "Put an answer between `### BEGIN SOLUTION` and `### END SOLUTION`, or tag its cell `solution`."

_TITLE = re.compile(
    r"""^[>\s]*\#(.*)                               # a heading, or a comment on a line of its own
      | <(?:h\d|summary|!--)[^>\w]*>?(.*)           # the same in HTML, or the summary of a fold
      | ^[\W\d]*?(?:\w{1,3}[.):]\s*)?[*_]{1,3}([^\s*_][^*_]*)  # a bold or italic lead, also after (a)""",
    re.IGNORECASE | re.VERBOSE,
)
_MOST_WORDS_IN_A_TITLE = 6
_ANSWER_WORD = re.compile(r"(?i)(?<![a-z])(solutions?|soln|answers?|hidden tests?|mark(ing)? scheme|rubric)(?![a-z])")
_LAYOUT_TAG = re.compile(r"(?i)</\w+>|<(?!h\d|summary)\w[^<>]*>")
# In prose, and in a comment after code, these words are ordinary. There a mark is a bare label, or is in capitals.
_LABEL = re.compile(
    r"(?i:(^|#|'{3}|\"{3})\W*((your|my|model|sample|example|reference|correct|teacher|instructor|worked) )?"
    r"(solution|answer)s?( (here|below|key|(to|for) \w+))?[ \d'\"]*(:|$))"
    r"|(#|<!--|^=)\W*(BEGIN|START|END)\b|\bSOLUTION\b"
)
_TEXT_AFTER_A_LABEL = re.compile(r"(solution|answer).*[:.*_][\W_]*[^\W_]", re.IGNORECASE)
_BLANK = re.compile(r"pass|raise NotImplementedError\W*|# YOUR CODE HERE|YOUR ANSWER HERE")
_SECRET_TAG = re.compile(r"solution|answer|teacher|instructor|hidden|remove")
_SHORTEST_COPY = 25  # characters, without spaces. A shorter answer can stand in another cell by chance.


def refuse_unknown_markers(copies: list[StudentCell]) -> None:
    for copy, below in zip_longest(copies, copies[1:]):
        cell = copy.cell
        if copy.is_the_lessons or not cell.source.strip():
            continue
        if tags := sorted(filter(_SECRET_TAG.search, cell.tags - {ANSWER, WRITTEN})):
            raise BadNotebook(f"Cell {cell.number} has the unknown tag `{tags[0]}`. {HOW_TO_MARK} Or remove that tag.")
        lines = [line.strip() for line in cell.source.splitlines() if re.search(r"[^\W_]", line)]
        end = STUBS["markdown"] if below and below.cell.tags & {ANSWER, WRITTEN} else ""
        for line, following in zip_longest(lines, lines[1:], fillvalue=end):
            text = _LAYOUT_TAG.sub("", re.sub(r"</?(b|strong|i|em)>", "**", line))
            is_a_new_stub = copy.solutions and _BLANK.fullmatch(line)
            if _has_a_mark(text, cell) and not (is_a_new_stub or _is_an_empty_prompt(text, following, cell)):
                raise BadNotebook(
                    f"Cell {cell.number} has `{line[:60]}`, which looks like the mark of an answer. {HOW_TO_MARK} "
                    "If it is not one, reword that line."
                )


def _has_a_mark(line: str, cell: Cell) -> bool:
    if cell.kind == "code" and not line.startswith("#"):
        remark = re.search(r"(#|'{3}|\"{3}).*", line)
        return bool(remark and _LABEL.search(remark[0]) and "your" not in remark[0].lower())
    for title in _TITLE.findall(line):
        for part in re.split(r"[:.] ", "".join(title)):
            if _ANSWER_WORD.search(part) and len(re.findall(r"[^\W\d]+", part)) <= _MOST_WORDS_IN_A_TITLE:
                return True
    return bool(_LABEL.search(line))


def _is_an_empty_prompt(line: str, following: str, cell: Cell) -> bool:
    """A bare "Solution" at the end of a cell is no prompt: it may head the next cell."""
    ends_a_section = not following or (cell.kind != "code" and re.match(r"#|\d+[.)] .*\?$", following))
    is_empty = _BLANK.fullmatch(following) or (ends_a_section and "your" in line.lower())
    return bool(is_empty) and not _TEXT_AFTER_A_LABEL.search(line)


def refuse_answers_in_other_cells(copies: list[StudentCell]) -> None:
    """Such as a draft of the answer, or a function that it calls. A blank copy earns no point from those."""
    for answer in (copy for copy in copies if copy.solutions):
        texts = ["".join(solution.split()) for solution in answer.solutions]
        used = set(re.findall(r"\w+", " ".join(answer.solutions))) if answer.cell.kind == "code" else set()
        for other in (copy.cell for copy in copies if not copy.solutions and not copy.is_the_lessons):
            defined = other.defined_functions
            rest = " ".join(copy.cell.source for copy in copies if copy.cell is not other) if defined & used else ""
            if any(len(text) >= _SHORTEST_COPY and text in "".join(other.source.split()) for text in texts):
                fault = "repeats"
                way_out = "Or reword one of the two."
            elif names := defined & answer.cell.defined_names:
                fault = f"defines `{min(names)}`, and so does"
                way_out = "Or rename one of the two."
            elif names := (defined & used) - set(re.findall(r"\w+", rest)):
                fault = f"defines `{min(names)}`, which is used only by"
                way_out = "Or name it in the task."
            else:
                continue
            raise BadNotebook(
                f"Cell {other.number} {fault} the answer in cell {answer.cell.number}. {HOW_TO_MARK} {way_out}"
            )
