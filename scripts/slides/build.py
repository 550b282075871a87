"""Make a deck of each core lesson, from its slide metadata and saved outputs: python start.py slides

A deck is one file that needs no kernel and no network. nbconvert's own decks load their scripts from the web.
"""

import argparse
import re
import sys
from html import escape
from pathlib import Path
from typing import Any

import nbformat
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath
from pygments import highlight
from pygments.formatters.html import HtmlFormatter
from pygments.lexers.python import PythonLexer

from course_lib._internal.checker.verdict import VERDICT_KEY
from scripts.authoring.published import published
from scripts.catalog import ROOT, lessons

ASSETS = Path(__file__).parent
PAGE = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>{style}</style>
</head>
<body>
<main>{slides}</main>
<footer><span>{title}</span><span id="keys">Arrows or space to move · F for full screen</span>
<nav><button id="back" aria-label="Back">←</button><span id="place"></span>
<button id="next" aria-label="Next">→</button></nav>
</footer>
<script>{script}</script>
</body>
</html>
"""
_RUNS_A_CELL = re.compile(
    r"\b(re)?run\b.*\bcells?\b|\bcells?\b.*\brun (it|them)\b|\brun (it|them|this)\b.*\bagain\b|^Run (it|them|this)\b"
    r"|Shift\+Enter|\bclick\b|\bscroll",
    re.IGNORECASE | re.DOTALL,
)
PAUSE = '<div class="step"></div>'  # what follows it waits for the key


def deck_of(notebook: Any, name: str) -> str:
    slides: list[str] = []
    has_types = any("slideshow" in cell.metadata for cell in notebook.cells)
    was_asked_to_predict = False
    for cell in notebook.cells:
        starts_a_section = not has_types and cell.cell_type == "markdown" and cell.source.startswith("#")
        kind = cell.metadata.get("slideshow", {}).get("slide_type", "slide" if starts_a_section else "-")
        # A prediction is about the code that follows it, so that code is always shown.
        if cell.cell_type == "raw" or (kind in ("skip", "notes") and not (was_asked_to_predict and "outputs" in cell)):
            continue
        if (kind in ("slide", "subslide") and not was_asked_to_predict) or not slides:
            slides.append("")
        body = _markdown(cell) if cell.cell_type == "markdown" else _code(cell)
        slides[-1] += PAUSE + body if kind == "fragment" and body.strip() else body
        was_asked_to_predict = cell.cell_type == "markdown" and "**Predict:**" in cell.source
    heading = re.match(r"# (.*)", notebook.cells[0].source) if notebook.cells else None
    return PAGE.format(
        title=escape(heading[1] if heading else name),
        style=HtmlFormatter().get_style_defs(".highlight") + (ASSETS / "deck.css").read_text(encoding="utf-8"),
        slides="\n".join(f"<section>{slide}</section>" for slide in slides if slide.strip()),
        script=(ASSETS / "deck.js").read_text(encoding="utf-8"),
    )


def _markdown(cell: Any) -> str:
    renderer = IPythonRenderer(escape=False, attachments=cell.get("attachments", {}), exclude_anchor_links=True)
    html = MarkdownWithMath(renderer=renderer).render(cell.source)
    # A link to a notebook or a page of the docs leads nowhere from a deck.
    html = re.sub(r'<a href="(?!https?:)[^"]*">(.*?)</a>', r"\1", html, flags=re.DOTALL)
    return re.sub(r"<p>(.*?)</p>", _for_a_room, html, flags=re.DOTALL)


def _for_a_room(paragraph: re.Match[str]) -> str:
    """Leave out each sentence that tells a reader to use the notebook. A deck has no cell to run."""
    sentences = re.split(r"(?<=[.?!])\s+(?=[A-Z<])", paragraph[1])
    kept = " ".join(sentence for sentence in sentences if "<img" in sentence or not _RUNS_A_CELL.search(sentence))
    return f"<p>{kept}</p>" if kept else ""


def _code(cell: Any) -> str:
    if any(VERDICT_KEY in output.get("metadata", {}) for output in cell.outputs):
        cell.outputs = []  # the feedback of a check holds the solution
    has_picture = any("text/html" in output.get("data", {}) for output in cell.outputs)
    # A picture of a run explains its error better than the error does.
    outputs = "".join(_output(output) for output in cell.outputs if not (has_picture and output.output_type == "error"))
    code = str(highlight(cell.source, PythonLexer(), HtmlFormatter()))
    is_an_empty_run = "loop-run" in outputs and "loop-card" not in outputs  # it waits for an exercise to be solved
    if not outputs or is_an_empty_run:
        return code
    return f'{code}{PAUSE if "predict" in cell.metadata.get("tags", []) else ""}<div class="outputs">{outputs}</div>'


def _output(output: Any) -> str:
    data = output.get("data", {})
    if "text/html" in data:
        return str(data["text/html"])
    if "image/png" in data:
        return f'<img alt="The output of the cell" src="data:image/png;base64,{escape(data["image/png"])}">'
    if output.output_type == "error":
        return f'<pre class="error">{escape(f"{output.ename}: {output.evalue}")}</pre>'
    # What display() shows as plain text is a widget's stand-in. Its picture follows.
    text = "" if output.output_type == "display_data" else output.get("text") or data.get("text/plain", "")
    return f"<pre>{escape(text)}</pre>" if text.strip() else ""


def main() -> None:
    parser = argparse.ArgumentParser(prog="python start.py slides", description="Make a deck of each core lesson.")
    parser.add_argument("notebooks", nargs="*", type=Path, help="other notebooks, in place of 00 to 05")
    parser.add_argument("--to", type=Path, default=ROOT / "slides", metavar="FOLDER", help="default: slides")
    arguments = parser.parse_args()
    for path in arguments.notebooks or [lesson.path for lesson in lessons("core")]:
        deck = arguments.to / f"{path.stem}.html"
        try:
            notebook = nbformat.reads(published(path), as_version=4)
            arguments.to.mkdir(parents=True, exist_ok=True)
            deck.write_text(deck_of(notebook, path.stem), encoding="utf-8")
        except OSError as error:
            sys.exit(f"{error.filename}: {error.strerror}.")
        print(deck)
    print("Open a deck in a browser.")


if __name__ == "__main__":
    main()
