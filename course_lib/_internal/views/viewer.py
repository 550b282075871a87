"""`watch` draws a run while it happens. `show` draws a list of messages, a run that is over, or a log."""

import threading
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, cast

from openai import APIError, AsyncOpenAI, OpenAI

from ...agent import AgentStopped, run_waiting_calls, waiting_calls
from ..history.logs import conversations_of, pick, summary
from ..history.run import Interruption, Run
from ..notebook import kernel_shell
from ..transport.clients import backend_of
from ..transport.failures import explain, keep_short
from ..transport.recording import recording
from . import page
from .html import listing, panel
from .logged import timeline_of
from .outputs import Live
from .picture import is_short, timeline_html
from .text import Printer, printable, timeline_text
from .timeline import Pause, Timeline

SECONDS_A_FRAME = 0.25
LONGEST_SUMMARY = 40_000
_OTHER_CLIENT = (
    "If a framework made the requests, it may have used another client: async code has one of its own. "
    "docs/clients.md shows which client to watch in LangChain and pydantic-ai."
)


class View:
    def __init__(self, timeline: Timeline) -> None:
        self._timeline = timeline

    def _repr_html_(self) -> str:
        return str(panel(timeline_html(self._timeline.without_times())))

    def __repr__(self) -> str:
        is_script = not kernel_shell()
        return timeline_text(self._timeline.without_times(unless_slow=is_script), is_whole=is_script)


class RunView(View):
    def _ipython_display_(self) -> None:
        if not kernel_shell():
            return print(self)
        _draw_finished(Live(), self._timeline)


class LogView(str):
    def _repr_html_(self) -> str:
        return str(panel(listing(self, LONGEST_SUMMARY)))

    def __repr__(self) -> str:
        return str(self)


def show(what: Any, conversation: int | None = None) -> View | LogView:
    """A picture of a history, a run or a file, with any faults marked. For a log of many, a line for each."""
    log = conversations_of(what)
    if conversation is None and len(log) > 1:
        return LogView(printable("\n".join([*summary(log), "Open one with show(path, conversation=N)."])))
    one = pick(log, 1 if conversation is None else conversation)
    return (RunView if isinstance(one.content, Run) else View)(timeline_of(one))


@contextmanager
def watch(client: OpenAI | AsyncOpenAI, pause: float = 0) -> Iterator[page.Run]:
    """Draw what the block sends through `client`. `pause` holds each step for that many seconds."""
    if not isinstance(pause, int | float) or not 0 <= pause <= 60:
        raise ValueError(f"pause is the number of seconds to hold each step, from 0 to 60, not {pause!r}.")
    drawing = threading.Lock()
    display = None

    def on_change() -> None:
        with drawing:  # a program may send from several threads
            if display:
                display.update()

    with recording(client, on_change, page.Run) as run:
        display = _Painter(run, pause) if kernel_shell() else Printer(run)
        try:
            yield cast(page.Run, run)
        except BaseException as error:
            if isinstance(error, APIError):
                explain(error, backend_of(client))  # the errors of a user's own client have had no advice yet
            elif isinstance(error, AgentStopped):
                keep_short(error)
            run.stopped_by = _pause_in(error) or Interruption.of(error)
            raise
        finally:
            with drawing:
                finished = display
                display = None  # a stream can still be read after the block
                finished.finish()
    if not (run.exchanges or run.waiting or hasattr(client, "interceptor")):
        print(_OTHER_CLIENT)


def _pause_in(error: BaseException) -> Pause | None:
    """A pause sends nothing, so only the history in the loop's own frame shows it. A copied agent.py counts too."""
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    for frame in frames[:-1]:  # an error that the loop raised itself is no pause
        if frame.f_code.co_name == run_waiting_calls.__name__:
            waiting = waiting_calls(frame.f_locals.get("messages", []))
            return Pause(type(error).__name__, "", waiting=len(waiting)) if waiting else None
    return None


class _Painter:
    """Redraws at most a few times a second. In between, one line says where the run is, since it may hang there."""

    def __init__(self, run: Run, pause: float) -> None:
        self._run = run
        self._pause = pause
        self._live = Live()
        self._steps_held = 0
        self._progress = (0, 0)
        self._due = 0.0

    def update(self) -> None:
        run = self._run
        now = time.monotonic()
        progress = len(run.exchanges), len(run.waiting)
        if self._pause and progress != self._progress:  # each line of a stream is an update too
            self._progress = progress
            timeline = Timeline.of_run(run).without_times()
            for step in range(self._steps_held, len(timeline.steps)):
                self._live.draw(timeline_html(timeline, is_whole=True, at=step))
                time.sleep(self._pause)
            self._steps_held = len(timeline.steps)
        # Two frames may come together, since an instant reply may be followed by a slow tool.
        elif now >= self._due - SECONDS_A_FRAME:
            self._live.draw(timeline_html(Timeline.of_run(run).without_times(unless_slow=True), is_over=False))
            # A long run takes longer to draw, so it is drawn less often.
            self._due = max(self._due, now) + SECONDS_A_FRAME * max(1, len(run.exchanges) / 10)
        elif run.waiting:
            number = len(run.exchanges) + len(run.waiting)
            self._live.set_status(f"Waiting for the reply to request {number}, or for the tools that it asks for.")

    def finish(self) -> None:
        _draw_finished(self._live, Timeline.of_run(self._run))


def _draw_finished(live: Live, timeline: Timeline) -> None:
    """The picture that the notebook saves has no times, so that it is the same on every run."""
    saved = timeline.without_times()
    shown = timeline.without_times(unless_slow=True)
    still = timeline_html(saved)
    live.draw(timeline_html(shown, is_whole=True) if shown is timeline or not is_short(saved) else still)
    live.keep(still, "To step through it" if len(saved.steps) > 1 else "", timeline_text(saved))
