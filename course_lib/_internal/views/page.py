"""One HTML file that steps through a run. It needs nothing installed, and makes no request."""

from pathlib import Path
from typing import Any

from ..history.reading import plain_history
from ..history.run import Run
from .picture import timeline_html
from .timeline import Timeline


def page_html(source: Run | list[Any]) -> str:
    timeline = Timeline.of_run(source) if isinstance(source, Run) else Timeline.of_messages(plain_history(source))
    page, script = (Path(__file__).with_name(name).read_text(encoding="utf-8") for name in ("page.html", "stepper.js"))
    before, after = page.split("PICTURE")
    return before + timeline_html(timeline, is_whole=True) + after.replace("SCRIPT", script)
