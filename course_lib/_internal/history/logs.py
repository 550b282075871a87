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
from .conversations import Chain, chains_in
from .diagnosis import Finding, faults_as_given, request_faults, run_faults
from .messages import plain, text_of
from .reading import is_entry, messages_of, plain_history
from .run import Exchange, ReplayError, Run

MOST_BYTES = 200_000_000
Source = Run | str | os.PathLike[str] | Json | Iterable[Any]
_NOT_SPACE = re.compile(r"\S")


class LogError(PlainError, ValueError):
    """A file is no log that we can read, or does not hold the conversation that was asked for."""


@dataclass(frozen=True)
class LogFinding(Finding):
    conversation: int


@dataclass(frozen=True)
class Logged:
    """One conversation."""

    number: int  # from 1
    line: int  # where it starts in its file
    content: Run | list[Any]
    request: Json | None = None  # the body that held the messages, with its tools

    @cached_property
    def findings(self) -> list[Finding]:
        if isinstance(self.content, Run):
            faults = run_faults(self.content)
        else:
            faults = request_faults(self.request) if self.request else faults_as_given(self.content)
        return list(dict.fromkeys(fault.finding for fault in faults))


def diagnose(messages: Source) -> list[Finding]:
    """What is wrong with a history, a request, a run or a log, root cause first. A healthy one gives an empty list."""
    log = conversations_of(messages)
    if len(log) == 1:
        return log[0].findings
    return [LogFinding(**vars(finding), conversation=one.number) for one in log for finding in one.findings]


def conversations_of(source: Source) -> list[Logged]:
    if isinstance(source, str | os.PathLike):
        return read_log(source)
    if isinstance(source, dict) and _is_request(request := plain(source, depth=7)):
        return [Logged(1, 1, messages_of(request), request)]
    return [Logged(1, 1, source if isinstance(source, Run) else plain_history(source))]


def pick(log: list[Logged], number: int) -> Logged:
    if type(number) is not int or not 1 <= number <= len(log):
        raise LogError(f"There is no conversation {number!r}. Choose a number from 1 to {len(log)}.")
    return log[number - 1]


def summary(log: list[Logged]) -> list[str]:
    """A heading, and then a line for each conversation, those with findings first."""
    lines = [f"{counted(len(log), 'conversation')}, {sum(bool(one.findings) for one in log):,} with findings."]
    for one in sorted(log, key=lambda one: not one.findings):
        content = one.content
        messages = messages_of(content.exchanges[0].request) if isinstance(content, Run) else content
        size = (
            counted(len(content.exchanges), "request") if isinstance(content, Run) else counted(len(content), "message")
        )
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
            raise LogError(f"{path}, line {line}: expected {expected}, but found {shorten(row)}")
        if _kind(row) != kind:
            raise LogError(f"{path}, line {line}: this is a {_kind(row)}, but the file starts with a {kind}.")
    if kind == "message":
        return [Logged(1, rows[0][0], [row for _, row in rows])]
    if kind == "conversation":
        return [
            Logged(number, line, row) if isinstance(row, list) else Logged(number, line, messages_of(row), row)
            for number, (line, row) in enumerate(rows, 1)
        ]
    chains = chains_in([_exchange(row) for _, row in rows], [])
    return [_logged(number, rows[chain.places[0].number - 1][0], chain) for number, chain in enumerate(chains, 1)]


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
    return Exchange("/v1/responses" if "input" in request else "/v1/chat/completions", request, status, response or {})


def _logged(number: int, line: int, chain: Chain) -> Logged:
    last = chain.places[-1]
    if (last.exchange and dig(last.exchange.response, "role")) or any(map(has_tool_blocks, last.history)):
        # A run is drawn in OpenAI's formats, so one of Anthropic's is given as the history that it ended with.
        answer = [last.reply] if last.reply and not has_tool_blocks(last.reply) else []
        return Logged(number, line, last.history + answer)
    return Logged(number, line, Run("from a log", [place.exchange for place in chain.all_places() if place.exchange]))
