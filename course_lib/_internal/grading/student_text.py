"""Find what a student wrote in words: their name, their written answers, and any other text of their own."""

import re
from dataclasses import dataclass
from itertools import pairwise

from ..json_data import dig, listed
from .digests import Lessons, lesson_cells, shipped
from .notebooks import NAME, WRITTEN, Cell, Notebook

# The first release's notebooks have no boxes: the student typed over a prompt in Markdown.
_OLD_PROMPT = re.compile(r"\*\*Your (name|explanation):?\*\*:?(.*)", re.DOTALL)


@dataclass(frozen=True)
class StudentText:
    answers: list[str]
    others: list[Cell] | None  # the cells of text that belong to no answer. None if nothing tells whose a cell is.


def name_in(notebook: Notebook) -> str:
    typed = [cell.source for cell in notebook.tagged(NAME)] or _after_old_prompt("name", notebook)
    return " ".join(" ".join(typed).split())


def student_text(notebook: Notebook, master: Notebook | None, lessons: Lessons) -> StudentText:
    """An answer is all that the student wrote from its question down to the next cell that they were given."""
    given = lesson_cells(notebook, lessons) | set(map(str, listed(dig(notebook.course, "cells"))))
    if master:
        given |= {cell.digest for cell in master.cells}
    starts = _starts_of_answers(notebook, master, lessons)
    answers = [""] * (max(starts.values(), default=-1) + 1)
    others = []
    number = None
    for cell in notebook.cells:
        is_box = WRITTEN in cell.tags
        is_given = not given or NAME in cell.tags or (cell.digest in given and cell.source.strip())
        if cell in starts or (is_given and not is_box):
            number = starts.get(cell)
        # A new cell is a code cell until it is changed, and a student may type sentences or a string into it.
        is_own_text = not (is_given or cell.exercise or cell.defined_functions or cell.checks) and cell.source.strip()
        if not (is_box or is_own_text):
            continue
        is_words = cell.kind != "code" or cell.source.lstrip().startswith(("#", '"', "'"))
        if number is not None:
            answers[number] = f"{answers[number]}\n\n{cell.source}".strip()
        elif is_box or (is_words and (starts or not _OLD_PROMPT.search(cell.source))):
            others.append(cell)
    return StudentText(answers or _after_old_prompt("explanation", notebook), others if given else None)


def _starts_of_answers(notebook: Notebook, master: Notebook | None, lessons: Lessons) -> dict[Cell, int]:
    """The number of the answer that each box, and the question above it, belongs to. Either may have been deleted."""
    if master and (boxes := master.tagged(WRITTEN)):
        asked = {above: boxes.index(box) for above, box in pairwise(master.cells) if box in boxes}
        asked |= {box: number for number, box in enumerate(boxes)}
        return {copy: asked[cell] for cell, copy in master.copies_in(notebook).items() if cell in asked}
    lesson = str(dig(notebook.course, "lesson"))
    prompts = shipped(lesson)["prompts"] if lesson in lessons else []
    starts = {cell: prompts.index(cell.digest) for cell in notebook.cells if cell.digest in prompts}
    return starts | {box: number for number, box in enumerate(notebook.tagged(WRITTEN))}


def _after_old_prompt(label: str, notebook: Notebook) -> list[str]:
    texts = []
    for cell in notebook.cells:
        found = _OLD_PROMPT.search(cell.source)
        if found and found[1] == label:
            text = re.sub(r"\*?double-click here to \w+ it\*?", "", found[2]).strip()
            texts.append(re.sub(r"^\*([^*]*)\*$", r"\1", text))
    return texts
