"""Lay out one conversation of whatever `show` was given, with all that was found in it."""

from ..history.logs import Logged
from ..history.run import Run
from ..json_data import dig
from .timeline import Card, Notice, Timeline

_OF_NO_MESSAGE = ("invalid-tool", "request-failed", "reply-cut-off", "torn-line")


def timeline_of(one: Logged) -> Timeline:
    if isinstance(one.content, Run):
        timeline = Timeline.of_run(one.content)
        apart = one.file_faults
    else:
        timeline = Timeline.of_messages(one.content, diagnosed=False)
        apart = []
        for fault in one.faults:
            card = dig(timeline.items, fault.index)
            is_of_this_history = fault.request in (None, len(one.exchanges))
            if isinstance(card, Card) and is_of_this_history and fault.kind not in _OF_NO_MESSAGE:
                card.faults += ((0, fault),)
            else:
                apart.append(fault)
    for fault in apart:
        timeline.items.append(Notice(fault.kind, f"{fault.finding.problem} {fault.finding.fix}", is_error=True))
    if one.lines_left_out:
        timeline.items.append(Notice(f"Lines of the file that hold no message were left out: {one.lines_left_out:,}."))
    return timeline
