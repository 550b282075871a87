"""One HTML file that steps through a run. It needs nothing installed, and makes no request."""

from pathlib import Path

from ..files import replace_file
from ..history import run
from .picture import timeline_html
from .timeline import Timeline

TITLE = b"<title>A conversation with a model"  # as in page.html


class Run(run.Run):
    """The exchanges of one block. `save` writes them as JSON, or as a page if the name ends in `.html`."""

    def _write(self, path: Path) -> None:
        if is_page(path):
            save_page(Timeline.of_run(self), path)
        else:
            super()._write(path)


def is_page(path: Path) -> bool:
    return path.suffix.lower() in (".html", ".htm")


def save_page(timeline: Timeline, path: Path) -> None:
    """Write the page. It may replace an earlier page of this kind, but not one that only holds such a page."""
    old = path.read_bytes() if path.exists() else b""
    if old and not old.partition(b"</title>")[0].endswith(TITLE):
        raise FileExistsError(f"{path} exists and is not the page of a run, so it was left alone. Choose another name.")
    replace_file(path, page_html(timeline).encode(errors="replace"))


def page_html(timeline: Timeline) -> str:
    before, after = Path(__file__).with_name("page.html").read_text(encoding="utf-8").split("PICTURE")
    script = Path(__file__).with_name("stepper.js").read_text(encoding="utf-8")
    return before + timeline_html(timeline, is_whole=True) + after.replace("SCRIPT", script)
