"""Put an `openai` error into words: the server, what it said, and the next step. Its class stays as it is."""

import json
import linecache
import logging
import re
import traceback
from typing import Any, TypeVar

import httpx2
import openai

from ... import agent
from ..history.wire import error_of, reply_of
from ..json_data import dig, parse_json
from ..keys import remember_set_keys, without_keys
from ..notebook import kernel_shell
from ..wording import shorten
from . import advice
from .backend import Backend, body_of, response_from

Error = TypeVar("Error", bound=BaseException)
_LONGEST_QUOTE = 700
_LINES_OF_CODE = 3


def explain(error: Error, backend: Backend) -> Error:
    if hasattr(error, "_render_traceback_") or not isinstance(error, openai.APIError):
        return keep_short(error)  # it is in our words already
    server = backend.server_name(error.request.url) or "The server"
    if isinstance(error, openai.APIStatusError):
        text = error.response.text
        problem = f"Error code: {error.status_code} - {_words_of(body_of(text)) or 'the server gave no reason.'}"
        next_step = advice.for_status(error.status_code, error.request.url.path, text)
        next_step = f"That is from {server}. {next_step}" if backend.server else ""
    elif isinstance(error, openai.APIResponseValidationError):
        problem, next_step = _no_reply(error, server)
    elif isinstance(error, openai.APIConnectionError):
        problem, next_step = _no_connection(error, backend, server)
    else:
        problem = f"{server} broke off its reply with an error: {shorten(str(error), _LONGEST_QUOTE)}"
        next_step = advice.for_words(str(error.body)) or advice.TRY_AGAIN
    error.message = without_keys(f"{problem}\n\n{next_step}".strip())
    error.args = (error.message,)
    _hide_keys(error)
    return keep_short(error)


def keep_short(error: Error) -> Error:
    """Have a notebook show the learner's own lines and the message, in place of pages of library code."""
    vars(error)["_render_traceback_"] = lambda: _short_traceback(error)
    return error


def _short_traceback(error: BaseException) -> list[str]:
    cells = getattr(kernel_shell(), "user_global_ns", None)
    lines = []
    for frame, number in traceback.walk_tb(error.__traceback__):
        if frame.f_globals is cells:
            source = linecache.getline(frame.f_code.co_filename, number)
            lines.append(f"line {number}: {shorten(source.strip(), 160)}")
    return [*lines[-_LINES_OF_CODE:], without_keys(f"{type(error).__name__}: {error}")]


def _tidy(record: logging.LogRecord) -> bool:
    """Write out the traceback of a tool that failed: without keys, and in a notebook without the library's lines."""
    if record.exc_info and (error := record.exc_info[1]):
        remember_set_keys()
        lines = _short_traceback(error) if kernel_shell() else map(str.rstrip, traceback.format_exception(error))
        record.exc_text = without_keys("\n".join(lines))
    return True


agent.logger.addFilter(_tidy)


def refuse_an_odd_key(key: str) -> None:
    """The HTTP library would refuse it too, in an error that quotes it."""
    if not (key.isascii() and key.isprintable()) or " " in key:
        raise keep_short(openai.OpenAIError(advice.ODD_KEY))


def _no_reply(error: openai.APIResponseValidationError, server: str) -> tuple[str, str]:
    text = error.response.text
    body = body_of(text)
    if text.lstrip().startswith("<"):
        return f"{server} sent a web page in place of a reply: {_words_of(body)}", advice.WEB_PAGE
    if dig(body, "error") or dig(body, 0, "error"):
        problem = f"{server} sent an error in place of a reply, with status {error.status_code}: {_words_of(body)}"
        return problem, advice.for_words(text) or advice.TRY_AGAIN
    if dig(body, "sse") is not None:
        return f"{server} sent a stream, which was not asked for.", "Pass stream=True, and read it as in lesson 09."
    if reply_of(body) is not None:
        return f"{server} sent a whole reply where a stream was asked for.", "Leave stream=True out for this server."
    quote = shorten(text.strip(), _LONGEST_QUOTE) or "nothing at all."
    fault = "a body that is cut off, or is not JSON" if parse_json(text) is None else "no reply from a model"
    return f"{server} sent {fault}. It said: {quote}", advice.NO_REPLY


def _no_connection(error: openai.APIConnectionError, backend: Backend, server: str) -> tuple[str, str]:
    cause = error.__cause__
    words = shorten(str(cause or ""), 300).rstrip(".") or type(cause).__name__
    if isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError):
        own_advice = backend.server and backend.server.if_unreachable
        return f"Could not connect to {server}: {words}.", own_advice or advice.if_unreachable(error.request.url, words)
    if isinstance(error, openai.APITimeoutError):
        seconds = dig(error.request.extensions, "timeout", "read")
        return f"{server} took the request, and then said nothing for {seconds or 0:g} seconds.", advice.TOO_SLOW
    return f"{server} hung up before its reply was complete: {words}.", advice.HUNG_UP


def _words_of(body: Any) -> str:
    words = error_of(body) if body else ""
    if words.lstrip().startswith("<"):
        without_code = re.sub(r"(?is)<(script|style)\b.*?(</\1>|\Z)", " ", without_keys(words)[:50_000])
        words = re.sub(r"<[^<>]*>", " ", without_code)
    if isinstance(relayed := dig(body, "error", "metadata", "raw"), str):  # OpenRouter keeps the provider's words here
        words += f": {relayed}"
    return shorten(" ".join(words.split()), _LONGEST_QUOTE)


def _hide_keys(error: openai.APIError) -> None:
    written = json.dumps(error.body, default=str)
    if (hidden := without_keys(written)) != written:
        error.body = parse_json(hidden)
        if isinstance(error, openai.APIStatusError | openai.APIResponseValidationError):
            echo = error.response
            error.response = response_from(echo.status_code, {"text": without_keys(json.dumps(body_of(echo.text)))})
            error.response.request = error.request
            error.response.headers = echo.headers
    if error.__cause__ and without_keys(str(error.__cause__)) != str(error.__cause__):
        error.__cause__ = None
