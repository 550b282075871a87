"""Faults in how results answer calls. Pairing goes round by round, because some servers reuse ids."""

from dataclasses import dataclass
from itertools import islice
from typing import Any

from ...json_data import dig, listed
from ...wording import in_words, shorten
from ..messages import Call, calls_of, text_of
from .findings import Fault
from .refusals import API_WORDS, Refusal
from .shape import is_message

_RESULT_ROLES = ("function", "tools", "tool_result", "tool_response", "observation", "ipython", "Tool")


@dataclass
class _Round:
    index: int
    calls: list[Call]
    open: dict[str, Call]
    copy_of: int | None = None
    interrupter: int | None = None
    # Results that were meant for this round and missed. Each is reported where it stands,
    # so the call that it leaves open is not reported as well.
    misses: int = 0
    interruption_reported: bool = False

    def is_waiting(self) -> bool:
        return len(self.open) > self.misses


def pairing_faults(history: list[Any]) -> list[Fault]:
    walk = _Walk(history)
    for index, message in enumerate(history):
        walk.read(index, message)
    for round_ in walk.open_rounds.values():
        if round_.is_waiting():
            walk.report_unanswered(round_)
    return walk.faults


class _Walk:
    def __init__(self, history: list[Any]) -> None:
        self.history = history
        self.faults: list[Fault] = []
        self.open_rounds: dict[int, _Round] = {}
        self.current: _Round | None = None  # the round that a result may answer at this point
        self.speaker = -1  # the index of the last message that was not a result
        self.asked: dict[str, _Round] = {}
        self.answered: dict[str, int] = {}
        self.orphans: set[str] = set()
        self.blamed = -1

    def read(self, index: int, message: Any) -> None:
        if dig(message, "role") == "tool":
            self.read_result(index, message.get("tool_call_id"))
        elif self.current and self.current.open and _is_disguised_result(message):
            refusal = _unanswered(self.current, index)
            self.report("wrong-result-role", index, refusal, detail=shorten(message["role"]))
            self.current.misses += max(1, len(listed(message.get("content"))))
        elif not is_message(message) and self.current and self.current.is_waiting():
            self.current.misses = len(self.current.open)  # most likely the bare result, or a list of them
        else:
            self.read_speaker(index, message)

    def read_speaker(self, index: int, message: Any) -> None:
        calls = calls_of(message) if dig(message, "role") == "assistant" else []
        previous = self.current
        if previous and previous.is_waiting() and calls == previous.calls:
            self.report("request-appended-twice", index, _unanswered(previous, index), other=previous.index)
            return
        if previous:
            previous.interrupter = index
        self.speaker = index
        self.current = None
        if calls:
            # A call whose result came too early has been reported already, as an orphan.
            waiting = {call.id: call for call in calls if isinstance(call.id, str) and call.id not in self.orphans}
            self.current = _Round(index, calls, waiting)
            if previous and calls == previous.calls:
                self.current.copy_of = previous.index
            self.open_rounds[index] = self.current
            self.asked.update(dict.fromkeys(waiting, self.current))
            if len(waiting) < len(calls):
                self.blamed = index  # its ids are at fault, so its results cannot be judged
        elif not is_message(message) or dig(message, "tool_calls"):
            self.blamed = index  # the calls are probably in there, out of reach
        self.orphans.clear()

    def read_result(self, index: int, call_id: Any) -> None:
        key = call_id if isinstance(call_id, str) else shorten(call_id)
        if owner := self.asked.pop(key, None):
            del owner.open[key]
            if not owner.open:
                del self.open_rounds[owner.index]
            self.answered[key] = index
            if owner.interrupter is not None and not owner.interruption_reported:
                owner.interruption_reported = True
                refusal = Refusal(API_WORDS["unanswered"].format(key), f"messages.[{owner.interrupter}].role")
                self.report("interrupted-results", owner.interrupter, refusal, other=owner.index)
            return
        if self.speaker < 0 or self.blamed != self.speaker:
            self.report_stray(index, key, has_id=call_id not in (None, ""))
        if self.current and self.current.is_waiting():
            self.current.misses += 1

    def report_stray(self, index: int, key: str, has_id: bool) -> None:
        """Explain a result that answers no open call."""
        id_path = f"messages.[{index}].tool_call_id"
        if not has_id:
            refusal = Refusal(API_WORDS["no id"], id_path)
            self.faults.append(Fault("missing-call-id", index, refusal, {"detail": "This result"}, term="result_id"))
            return
        if self.current is None:
            refusal = Refusal(API_WORDS["orphan"], f"messages.[{index}].role")
        elif self.answered.get(key, -1) > self.current.index:
            refusal = Refusal(API_WORDS["twice"].format(key, self.answered[key], index), id_path)
        else:
            refusal = Refusal(API_WORDS["wrong id"].format(key), id_path)
        speaker = self.history[self.speaker] if self.speaker >= 0 else None
        lost_calls = self.current is None and dig(speaker, "role") == "assistant"
        if key in self.answered and not (lost_calls and not text_of(speaker)):
            self.report("duplicate-result", index, refusal, key, id=shorten(key), other=self.answered[key])
        elif self.current and self.current.is_waiting():
            expected = shorten(next(iter(self.current.open)))
            self.report("wrong-call-id", index, refusal, key, id=shorten(key), detail=expected)
        elif lost_calls:
            self.report("calls-dropped", self.speaker, refusal, key)
            self.blamed = self.speaker
        else:
            self.report("orphan-result", index, refusal, key, id=shorten(key))
            self.orphans.add(key)

    def report_unanswered(self, round_: _Round) -> None:
        refusal = _unanswered(round_, round_.interrupter)
        if round_.copy_of is not None:
            self.report("request-appended-twice", round_.index, refusal, other=round_.copy_of)
            return
        named = [
            f"`{shorten(call.name)}` with `'{shorten(call.arguments)}'`" for call in islice(round_.open.values(), 3)
        ]
        more = [f"{len(round_.open) - 3} more"] if len(round_.open) > 3 else []
        them = "it" if len(round_.open) == 1 else "them"
        self.report("unanswered-call", round_.index, refusal, *round_.open, detail=in_words(named + more), them=them)

    def report(self, kind: str, index: int, refusal: Refusal, *call_ids: str, other: int = 0, **details: Any) -> None:
        self.faults.append(Fault(kind, index, refusal, details, call_ids, other))


def _unanswered(round_: _Round, interrupter: int | None) -> Refusal:
    param = "messages" if interrupter is None else f"messages.[{interrupter}].role"
    return Refusal(API_WORDS["unanswered"].format(", ".join(islice(round_.open, 128))), param)


def _is_disguised_result(message: Any) -> bool:
    if dig(message, "role") is None or calls_of(message):
        return False
    return (
        message["role"] in _RESULT_ROLES
        or message.get("tool_call_id") is not None
        or dig(message, "content", 0, "type") == "tool_result"
    )
