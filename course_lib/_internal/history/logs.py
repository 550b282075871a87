"""Read whatever `show` and `diagnose` are given, a file included, as a list of conversations."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from ..json_data import Json, dig, listed, parse_json
from ..notebook import PlainError
from ..wording import counted, shorten
from .blocks import has_tool_blocks
from .conversations import chains_in
from .diagnosis import Finding, faults_as_given, request_faults, run_faults
from .messages import plain, text_of
from .reading import is_entry, is_partial, messages_of, plain_history, terms_of
from .run import Exchange, ReplayError, Run
from .terms import ANTHROPIC
from .wire import reply_of

MOST_BYTES = 100_000_000  # a log takes about eight times its size in memory
Source = Run | str | os.PathLike[str] | Json | Iterable[Any]
_LABEL, _ANTHROPIC_PATH = "from a log", "/v1/messages"
_NOT_SPACE = re.compile(r"\S")


class LogError(PlainError, ValueError):
    """A file is no log that we can read, or does not hold the conversation that was asked for."""


@dataclass(frozen=True)
class LogFinding(Finding):
    """A finding in one of several histories."""

    conversation: int
    request: int | None = None  # its number in the conversation, where the requests are known


@dataclass(frozen=True)
class Logged:
    """One conversation."""

    number: int  # from 1
    line: int  # where it starts in its file
    source: Run | Json | list[Any]  # requests with their responses, the body of one request, or a history

    @property
    def request(self) -> Json | None:
        return self.source if isinstance(self.source, dict) else None

    @cached_property
    def content(self) -> Run | list[Any]:
        """What to draw. A run is drawn in OpenAI's formats, so one of Anthropic's becomes its last history."""
        source = self.source
        if isinstance(source, dict):
            return Run(_LABEL, waiting=[source]) if is_partial(source) else messages_of(source)
        if isinstance(source, Run) and any(exchange.url_path == _ANTHROPIC_PATH for exchange in source.exchanges):
            reply = reply_of(source.exchanges[-1].response)
            answer = [reply] if text_of(reply) and not has_tool_blocks(reply) else []
            return messages_of(source.exchanges[-1].request) + answer
        return source

    @cached_property
    def findings(self) -> list[Finding]:
        source = self.source
        if isinstance(source, Run):
            requests: dict[Finding, int] = {}
            for number, fault in run_faults(source):
                requests.setdefault(fault.finding, number)
            return [LogFinding(**vars(one), conversation=self.number, request=at) for one, at in requests.items()]
        faults = request_faults(source) if isinstance(source, dict) else faults_as_given(source)
        return [fault.finding for fault in faults]


def diagnose(messages: Source) -> list[Finding]:
    """What is wrong with a history, a request, a run or a log, root cause first. A healthy one gives an empty list."""
    log = conversations_of(messages)
    if len(log) == 1:
        return log[0].findings
    fields: Iterable[Json] = (vars(finding) | {"conversation": one.number} for one in log for finding in one.findings)
    return [LogFinding(**each) for each in fields]


def conversations_of(source: Source) -> list[Logged]:
    if isinstance(source, str | os.PathLike):
        return read_log(source)
    if isinstance(source, dict) and _is_request(request := plain(source, depth=7)):
        return [Logged(1, 1, request)]
    return [Logged(1, 1, source if isinstance(source, Run) else plain_history(source))]


def pick(log: list[Logged], number: int) -> Logged:
    if type(number) is not int or not 1 <= number <= len(log):
        raise LogError(f"There is no conversation {number!r}. Choose a number from 1 to {len(log)}.")
    return log[number - 1]


def summary(log: list[Logged]) -> list[str]:
    """A heading, and then a line for each conversation, those with findings first."""
    lines = [f"{counted(len(log), 'conversation')}, {sum(bool(one.findings) for one in log):,} with findings."]
    for one in sorted(log, key=lambda one: not one.findings):
        source = one.source
        first = source.exchanges[0].request if isinstance(source, Run) else source
        messages = messages_of(first) if isinstance(first, dict) else first
        size = counted(len(messages), "message")
        if isinstance(source, Run):
            failed = sum(exchange.status >= 400 for exchange in source.exchanges)
            size = counted(len(source.exchanges), "request") + (f", {failed} failed" if failed else "")
        question = next((text_of(message) for message in messages if dig(message, "role") == "user"), "")
        kinds = ", ".join(dict.fromkeys(finding.kind for finding in one.findings)) or "no findings"
        lines.append(f"{one.number:>{len(str(len(log)))}}. {kinds} (line {one.line}, {size}): {shorten(question)!r}")
    return lines


def read_log(path: str | os.PathLike[str]) -> list[Logged]:
    path = Path(path)
    rows = list(_rows(path))
    if len(rows) == 1 and dig(rows[0][1], "exchanges") is not None:
        try:
            return [Logged(1, 1, Run.load(path))]
        except ReplayError as error:
            raise LogError(str(error)) from None
    if len(rows) == 1 and listed(rows[0][1]) and _kind(rows[0][1]) != "conversation":
        rows = [(rows[0][0], row) for row in rows[0][1]]  # the rows of a log, written as one JSON list
    if not rows:
        raise LogError(f"{path} is empty.")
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
        return [Logged(number, line, row) for number, (line, row) in enumerate(rows, 1)]
    log = []
    for number, chain in enumerate(chains_in([_exchange(row) for _, row in rows], []), 1):
        run = Run(_LABEL, [place.exchange for place in chain.all_places() if place.exchange])
        log.append(Logged(number, rows[chain.places[0].number - 1][0], run))
    return log


def _rows(path: Path) -> Iterator[tuple[int, Any]]:
    """Each JSON value in a file, after the line on which it starts."""
    try:
        if (size := path.stat().st_size) > MOST_BYTES:
            raise LogError(f"{path} has {size:,} bytes, and the limit is {MOST_BYTES:,}. Split it into smaller files.")
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise LogError(f"Cannot read {shorten(str(path), 300)}: {error.strerror}.") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise LogError(f"{path}, line {line}: this is not UTF-8 text. Save the file as UTF-8.") from None
    decoder, line, start, end = json.JSONDecoder(), 1, 0, 0
    while found := _NOT_SPACE.search(text, end):
        line, start = line + text.count("\n", start, found.start()), found.start()
        try:
            row, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            raise LogError(f"{path}, line {line}: what starts here is not valid JSON. {error}.") from None
        yield line, row


def _kind(row: Any) -> str:
    if _is_request(_body(dig(row, "request"))):
        return "request and response"
    if _is_request(row) or any(map(is_entry, listed(row))):
        return "conversation"
    return "message" if is_entry(row) else ""


def _is_request(row: Any) -> bool:
    has_input = isinstance(dig(row, "input"), list) or (isinstance(dig(row, "input"), str) and "model" in row)
    return isinstance(dig(row, "messages"), list) or (has_input and not is_entry(row))


def _body(part: Any) -> Any:
    """Loggers write a body as data or as text, alone or beside its headers."""
    body = dig(part, "body") or part
    if isinstance(body, str):
        return {"sse": body} if body.startswith(("data:", "event:")) else parse_json(body) or {"text": body}
    return body


def _exchange(row: Json) -> Exchange:
    request, response = _body(row["request"]), _body(row.get("response"))
    stated = (dig(holder, key) for holder in (row, row.get("response")) for key in ("status", "status_code"))
    status = next((status for status in stated if type(status) is int), 400 if dig(response, "error") else 200)
    path = "/v1/chat/completions" if "messages" in request else "/v1/responses"
    is_anthropic = dig(response, "type") == "message" or terms_of(messages_of(request)) is ANTHROPIC
    return Exchange(_ANTHROPIC_PATH if is_anthropic else path, request, status, response or {})
