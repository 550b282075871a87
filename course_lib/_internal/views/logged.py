"""Lay out one conversation of whatever `show` was given, with all that was found in it."""

from ..history.logs import Logged
from ..history.run import Run
from .timeline import Card, Notice, Timeline

_OF_NO_MESSAGE = ("invalid-tool", "request-failed", "reply-cut-off")


def timeline_of(one: Logged) -> Timeline:
    apart = list(one.file_faults)
    if isinstance(one.content, Run):
        timeline = Timeline.of_run(one.content)
    else:
        timeline = Timeline.of_messages(one.content, diagnosed=False)
        cards = [item for item in timeline.items if isinstance(item, Card)]
        for request, fault in one.faults:
            is_in_this_history = request in (None, len(one.exchanges)) and fault.index < len(cards)
            if fault.kind in _OF_NO_MESSAGE or not is_in_this_history:
                apart.append(fault)
            else:
                cards[fault.index].faults += ((0, fault),)
    for fault in apart:
        timeline.items.append(Notice(fault.kind, f"{fault.finding.problem} {fault.finding.fix}", is_error=True))
    if one.lines_left_out:
        timeline.items.append(Notice(f"Lines of the file that hold no message were left out: {one.lines_left_out:,}."))
    return timeline
