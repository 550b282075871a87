"""One HTML file that steps through a run. It needs nothing installed, and makes no request."""

from pathlib import Path
from typing import Any

from ..files import replace_file
from ..history.reading import plain_history
from ..history.run import Run
from .picture import timeline_html
from .timeline import Timeline

TITLE = b"<title>A conversation with a model</title>"  # as in page.html


def save_page(source: Run | list[Any], path: Path) -> None:
    """Write the page. It may replace an earlier page of this kind, and no other file."""
    if path.is_file() and path.stat().st_size and TITLE not in path.read_bytes():
        raise FileExistsError(f"{path} exists and is not the page of a run, so it was left alone. Choose another name.")
    replace_file(path, page_html(source).encode(errors="replace"))


def page_html(source: Run | list[Any]) -> str:
    timeline = Timeline.of_run(source) if isinstance(source, Run) else Timeline.of_messages(plain_history(source))
    page, script = (Path(__file__).with_name(name).read_text(encoding="utf-8") for name in ("page.html", "stepper.js"))
    before, after = page.split("PICTURE")
    return before + timeline_html(timeline, is_whole=True) + after.replace("SCRIPT", script)
