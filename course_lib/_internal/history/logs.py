"""Read whatever `show` and `diagnose` are given, a file included, as a list of conversations."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from ...agent import is_whole
from ..json_data import Json, dig, listed, parse_json
from ..keys import remember_set_keys
from ..wording import counted, shorten
from .blocks import has_tool_blocks
from .conversations import all_places, chains_in
from .diagnosis import Fault, Finding, faults_as_given, request_faults, run_faults
from .log_lines import LogError, Rows, read_rows
from .messages import count_waiting, plain, text_of
from .reading import (
    ANTHROPIC_PATH,
    is_entry,
    is_partial,
    messages_of,
    plain_history,
    sign_of_another_format,
    terms_of_request,
)
from .run import Exchange, ReplayError, Run
from .terms import ANTHROPIC
from .wire import reply_of

_LABEL = "from a log"
# The fields in which an envelope names its conversation. A sub-agent's messages can stand among its caller's.
_THREAD_FIELDS = ("sessionId", "session_id", "conversation_id", "isSidechain", "agentId", "parent_tool_use_id")


@dataclass(frozen=True)
class LogFinding(Finding):
    """A finding in one of several histories."""

    conversation: int
    request: int | None = None  # its number in the conversation, where the requests are known


@dataclass
class Logged:
    """One conversation."""

    number: int  # from 1
    line: int  # where it starts in its file
    source: Run | Json | list[Any]  # requests with their responses, the body of one request, or a history
    file_faults: list[Fault] = field(default_factory=list)
    lines_left_out: int = 0  # of other kinds, in a log of envelopes

    @property
    def exchanges(self) -> list[Exchange]:
        return self.source.exchanges if isinstance(self.source, Run) else []

    @property
    def messages(self) -> list[Any]:
        """The history, or the one in the last request."""
        last = self.exchanges[-1].request if isinstance(self.source, Run) else self.source
        return messages_of(last) if isinstance(last, dict) else last

    @property
    def unanswered(self) -> int:
        """How many of its requests failed, or have no reply in the log."""
        return sum(reply_of(exchange.response) is None for exchange in self.exchanges)

    @cached_property
    def content(self) -> Run | list[Any]:
        """What to draw. A run is drawn in OpenAI's formats, so one of Anthropic's becomes its last history."""
        source = self.source
        if isinstance(source, dict):
            return Run(_LABEL, waiting=[source]) if is_partial(source) else messages_of(source)
        if any(exchange.url_path == ANTHROPIC_PATH for exchange in self.exchanges):
            reply = reply_of(self.exchanges[-1].response)
            answer = [reply] if text_of(reply) and not has_tool_blocks(reply) else []
            return self.messages + answer
        return source

    @cached_property
    def faults(self) -> list[Fault]:
        """Each once, where it first shows."""
        if isinstance(self.source, Run):
            firsts: dict[Finding, Fault] = {}
            for fault in run_faults(self.source):
                firsts.setdefault(fault.finding, fault)
            faults = list(firsts.values())
        else:
            faults = request_faults(self.source) if isinstance(self.source, dict) else faults_as_given(self.source)
        return faults + self.file_faults


Source = Run | str | os.PathLike[str] | Json | Iterable[Any]


def diagnose(messages: Source) -> list[Finding]:
    """What is wrong with a history, a request, a run or a log, root cause first. A healthy one gives an empty list."""
    log = conversations_of(messages)
    return [
        LogFinding(**vars(fault.finding), conversation=one.number, request=fault.request)
        if fault.request or len(log) > 1
        else fault.finding
        for one in log
        for fault in one.faults
    ]


def conversations_of(source: Source) -> list[Logged]:
    if isinstance(source, str | os.PathLike):
        return read_log(source)
    remember_set_keys()
    if isinstance(source, dict) and _is_request(request := plain(source, depth=7)):
        return [Logged(1, 1, request)]
    return [Logged(1, 1, source if isinstance(source, Run) else plain_history(source))]


def pick(log: list[Logged], number: int) -> Logged:
    if type(number) is not int or not 1 <= number <= len(log):
        raise LogError(f"There is no conversation {number!r}. Choose a number from 1 to {len(log)}.")
    return log[number - 1]


def summary(log: list[Logged]) -> list[str]:
    """A heading, and then a line for each conversation, those with findings first."""
    lines = [f"{counted(len(log), 'conversation')}, {sum(bool(one.faults) for one in log):,} with findings."]
    for one in sorted(log, key=lambda one: not one.faults):
        size = counted(len(one.messages), "message")
        if one.exchanges:
            size = counted(len(one.exchanges), "request")
            size += f", {one.unanswered} with no reply" if one.unanswered else ""
        question = next((text_of(message) for message in one.messages if dig(message, "role") == "user"), "")
        kinds = ", ".join(dict.fromkeys(fault.kind for fault in one.faults))
        kinds = kinds or ("paused" if count_waiting(one.messages) else "no findings")
        lines.append(f"{one.number:>{len(str(len(log)))}}. {kinds} (line {one.line}, {size}): {shorten(question)!r}")
    return lines + [fault.finding.problem for fault in log[-1].file_faults]


def read_log(path: str | os.PathLike[str]) -> list[Logged]:
    path = Path(path)
    remember_set_keys()
    remember_set_keys(path.parent)
    rows, torn_line = read_rows(path)
    if len(rows) == 1 and dig(rows[0][1], "exchanges") is not None:
        try:
            return [Logged(1, 1, Run.load(path))]
        except ReplayError as error:
            raise LogError(str(error)) from None
    if len(rows) == 1 and listed(rows[0][1]) and _kind(rows[0][1]) != "conversation":
        rows = [(rows[0][0], row) for row in rows[0][1]]  # the rows of a log, written as one JSON list
    if not rows:
        raise LogError(f"{path} is empty.")
    log = _from_envelopes(rows) or _from_rows(path, rows)
    # In a log of many, an odd conversation gets findings, and does not keep the others from being read.
    odd = [one for one in log if sign_of_another_format(one.messages)]
    if 2 * len(odd) > len(log):
        sign = sign_of_another_format(odd[0].messages)
        raise LogError(
            f"{path}, line {odd[0].line}: this history is not in OpenAI's or Anthropic's format, since {sign}."
        )
    if torn_line:
        log[-1].file_faults.append(Fault("torn-line", len(log[-1].messages), details={"line": torn_line}))
    return log


def _from_envelopes(rows: Rows) -> list[Logged]:
    """The conversations of a log that has each message under `message` or `payload`. Any other log gives none."""
    threads: dict[str, Rows] = {}
    has_envelopes = False
    for line, row in rows:
        entry = next(filter(is_entry, [dig(row, "message"), dig(row, "payload"), row]), None)
        if entry is None and _kind(row):
            return []
        if entry:
            has_envelopes |= entry is not row
            threads.setdefault(str([row.get(name) or None for name in _THREAD_FIELDS]), []).append((line, entry))
    left_out = len(rows) - sum(map(len, threads.values()))
    log = [
        Logged(number, thread[0][0], [entry for _, entry in thread], lines_left_out=left_out)
        for number, thread in enumerate(threads.values() if has_envelopes else (), 1)
    ]
    last = rows[-1][1]
    for one in log:
        if not is_whole(reason := dig(one.messages[-1], "stop_reason")):
            one.file_faults.append(Fault("reply-cut-off", len(one.messages) - 1, details={"detail": shorten(reason)}))
    if log and (error := dig(last, "error") or dig(last, "message", "error") or dig(last, "payload", "error")):
        details = {"status": "not logged", "detail": shorten(str(error), 200)}
        log[-1].file_faults.append(Fault("request-failed", len(log[-1].messages), details=details))
    return log


def _from_rows(path: Path, rows: Rows) -> list[Logged]:
    kind = _kind(rows[0][1])
    for line, row in rows:
        if not _kind(row):
            expected = 'a message, a list of messages, an object with "messages" or "input", or a request and response'
            raise LogError(f"{path}, line {line}: this is not {expected}.")
        if _kind(row) != kind:
            raise LogError(f"{path}, line {line}: this is a {_kind(row)}, but the file starts with a {kind}.")
    if kind == "message":
        return [Logged(1, rows[0][0], [row for _, row in rows])]
    if kind == "conversation":
        return [Logged(number, line, _as_conversation(row)) for number, (line, row) in enumerate(rows, 1)]
    log = []
    for number, chain in enumerate(chains_in([_exchange(row) for _, row in rows], []), 1):
        run = Run(_LABEL, [place.exchange for place in all_places([chain]) if place.exchange], has_real_tokens=True)
        log.append(Logged(number, rows[chain.places[0].number - 1][0], run))
    return log


def _as_conversation(row: Any) -> Any:
    """Some programs write what came back into the request's own object."""
    has_outcome = isinstance(dig(row, "response"), dict) or dig(row, "error")
    return Run(_LABEL, [_exchange(row)], has_real_tokens=True) if has_outcome else row


def _kind(row: Any) -> str:
    if _is_request(_body(dig(row, "request"))):
        return "request and response"
    if _is_request(row) or any(map(is_entry, listed(row))):
        return "conversation"
    return "message" if is_entry(row) else ""


def _is_request(row: Any) -> bool:
    has_input = isinstance(dig(row, "input"), str | list if dig(row, "model") else list)
    return isinstance(dig(row, "messages"), list) or (has_input and not is_entry(row))


def _body(part: Any) -> Any:
    """Loggers write a body as data or as text, alone or beside its headers."""
    body = dig(part, "body") or part
    if isinstance(body, str):
        return {"sse": body} if body.startswith(("data:", "event:")) else parse_json(body) or {"text": body}
    return body


def _exchange(row: Json) -> Exchange:
    request = _body(row.get("request", row))
    response = _body(row.get("response")) or (row.get("error") and {"error": row["error"]})
    stated = (dig(holder, key) for holder in (row, row.get("response")) for key in ("status", "status_code"))
    status = next((status for status in stated if type(status) is int), 400 if dig(response, "error") else 200)
    path = "/v1/chat/completions" if "messages" in request else "/v1/responses"
    is_anthropic = dig(response, "type") == "message" or terms_of_request(request) is ANTHROPIC
    if is_anthropic and dig(response, "sse"):
        response = None  # its streams are not read
    return Exchange(ANTHROPIC_PATH if is_anthropic else path, request, status, response or {})
