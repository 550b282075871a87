"""The lessons as the tests read them."""

import nbformat
from support import NOTEBOOKS

from scripts.catalog import lessons

NAMES = [path.stem for path in sorted(NOTEBOOKS.glob("*.ipynb"))]
CORE = [lesson.lesson for lesson in lessons("core")]


def read(lesson):
    return nbformat.read(NOTEBOOKS / f"{lesson}.ipynb", as_version=4)


def cells_of(notebook, kind):
    return [cell for cell in notebook.cells if cell.cell_type == kind]


def tags_of(cell):
    return cell.metadata.get("tags", [])


def text_of(output):
    if output.output_type == "error":
        return "\n".join(output.traceback)
    return output.get("text") or output.get("data", {}).get("text/plain", "")
