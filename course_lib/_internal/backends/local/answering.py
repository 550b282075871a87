"""Answer a request to either API with what the model writes, in OpenAI's formats and under OpenAI's rules."""

import json
import re
from collections.abc import Callable, Generator, Iterator
from dataclasses import replace
from typing import Any

from ...history.diagnosis import Refusal
from ...history.wire import events_of, history_of
from ...json_data import Json, dig, listed
from .. import formats
from ..endpoint import answer, refusal_for
from ..reply import Reply
from . import text
from .engine import EngineError
from .model import CONTEXT_TOKENS, MODEL

_LONGEST_REPLY = 1024  # tokens; a model this small can repeat itself for ever
_LONGEST_PROMPT = CONTEXT_TOKENS * 16  # characters; no ordinary text of this length fits, so it is not even counted
_NUMBERS = {  # name: (types, lowest, highest)
    "temperature": ((int, float), 0, 2),
    "top_p": ((int, float), 0, 1),
    "seed": ((int,), -(2**31), 2**31 - 1),
    "n": ((int,), 1, 1),
    **dict.fromkeys(("max_tokens", "max_completion_tokens", "max_output_tokens"), ((int,), 1, 2**31 - 1)),
}

# (prompt, options, the shape that the text must have) -> pieces of text
Generate = Callable[[str, Json, Any], Iterator[Json]]


class Answer:
    """One reply in the making. Making one raises a Refusal if the request is not valid."""

    def __init__(self, url_path: str, request: Any, template: text.Template, generate: Generate) -> None:
        _check(url_path, request)
        self._url_path, self._request, self._generate = url_path, request | {"model": MODEL}, generate
        self._prompt = text.prompt_for(request, template)
        self._written = text.forced_start(request)
        self._may_call = bool(text.tools_of(request))
        self._last_piece: Json = {}
        if len(self._prompt) > _LONGEST_PROMPT:
            raise _too_long()

    def whole(self) -> Json:
        body = answer(self._url_path, self._request, lambda _: self._whole_reply())
        plain_text = {"prompt": self._prompt, "written": self._written}
        return body | {"usage": self._usage(body["usage"]), "plain_text": plain_text}

    def events(self) -> Generator[str, None, None]:
        """The reply as server-sent events."""
        if self._url_path.endswith("/responses"):
            yield from (f"event: {event['type']}\n{as_event(event)}" for event in self._response_events())
        else:
            yield from map(as_event, self._chat_chunks())
            yield "data: [DONE]\n\n"

    def _response_events(self) -> list[Json]:
        """These come together, once the reply is whole."""
        events = events_of(formats.response_stream(self._request, self._whole_reply())["sse"])
        events[-1]["response"]["usage"] = self._usage(events[-1]["response"]["usage"])
        return events

    def _chat_chunks(self) -> Iterator[Json]:
        """Text goes out as it is written. Calls follow at the end, since only a whole one can be parsed."""
        opening = self._chunks(Reply(""))[0]
        sent = ""
        for _ in self._write():
            said = self._written.partition(text.CALL_START)[0].strip() if self._may_call else self._written.strip()
            if len(said) > len(sent):
                delta = {"content": said[len(sent) :]} | ({} if sent else {"role": "assistant"})
                yield opening | {"choices": [opening["choices"][0] | {"delta": delta}]}
                sent = said
        reply = self._reply()
        rest = (reply.text or "")[len(sent) :]
        chunks = self._chunks(replace(reply, text=rest or (None if reply.calls else "")))
        if sent and not rest:
            chunks = chunks[1:]  # the one that names the role
        if chunks[-1].get("usage"):
            chunks[-1]["usage"] = self._usage(chunks[-1]["usage"])
        yield from chunks

    def _write(self) -> Iterator[None]:
        options, shape = _options(self._request), text.shape_of(self._request)
        prompt = self._prompt + self._written
        try:
            # A shape would forbid a call, so the model's first token decides which of the two this reply is.
            if shape and self._may_call:
                first = self._written or self._one_token(prompt, options)[0]["response"]
                shape = None if first.startswith(text.CALL_START) else shape
            pieces = 0
            for piece in self._generate(prompt, options, shape):
                self._written += piece["response"]
                self._last_piece, pieces = piece, pieces + 1
                yield
            if not self._last_piece.get("done"):  # one more token gets the counts, or fails if the engine has died
                self._last_piece = self._one_token(prompt, options)[-1] | {
                    "done_reason": "length",
                    "eval_count": pieces,
                }
        except EngineError as error:
            if error.status == 400 and re.search("context (length|size)", str(error)):  # the words vary by version
                raise _too_long() from None
            raise Refusal(f"The local model's engine, Ollama, failed: {error}", status=error.status) from None

    def _one_token(self, prompt: str, options: Json) -> list[Json]:
        return list(self._generate(prompt, options | {"num_predict": 1}, None))

    def _whole_reply(self) -> Reply:
        list(self._write())
        return self._reply()

    def _reply(self) -> Reply:
        reply = text.parse(self._written) if self._may_call else Reply(self._written.strip())
        return replace(reply, finish_reason="length" if self._last_piece.get("done_reason") == "length" else None)

    def _chunks(self, reply: Reply) -> list[Json]:
        return events_of(formats.stream(self._request, reply)["sse"])

    def _usage(self, estimated: Json) -> Json:
        read, written = self._last_piece.get("prompt_eval_count", 0), self._last_piece.get("eval_count", 0)
        counts = {"prompt_tokens": read, "input_tokens": read, "completion_tokens": written, "output_tokens": written}
        counts["total_tokens"] = read + written
        return {name: counts.get(name, value) for name, value in estimated.items()}


def as_event(data: Json) -> str:
    return f"data: {json.dumps(data)}\n\n"


def _options(request: Json) -> Json:
    """The likeliest token each time, so that a lesson can be repeated, unless a temperature asks for chance."""
    limit = request.get("max_completion_tokens") or request.get("max_output_tokens") or request.get("max_tokens")
    stops = listed(request.get("stop")) or ([request["stop"]] if request.get("stop") else [])
    return {
        "temperature": request.get("temperature") or 0,
        "top_k": 40 if request.get("temperature") else 1,
        "top_p": 1 if request.get("top_p") is None else request["top_p"],
        "seed": -1 if request.get("seed") is None else request["seed"],
        "repeat_penalty": 1,
        "num_predict": limit or _LONGEST_REPLY,
        "stop": [*stops, text.CALL_END] if request.get("parallel_tool_calls") is False else stops,
    }


def _check(url_path: str, request: Any) -> None:
    if refusal := refusal_for(url_path, request):
        if refusal.code == "unsupported_parameter" or refusal.status == 404:
            raise _not_served(refusal.param or url_path, refusal.status)
        raise refusal
    if request["model"] not in (MODEL, "local"):
        words = f"This is the course's local model, and its server has no other. Pass model={MODEL!r}."
        raise Refusal(words, "model", "invalid_value")
    for name, (types, lowest, highest) in _NUMBERS.items():
        if request.get(name) is not None and not (type(request[name]) in types and lowest <= request[name] <= highest):
            kind = "a number" if float in types else "a whole number"
            raise Refusal(f"Invalid '{name}': expected {kind} from {lowest} to {highest}.", name, "invalid_value")
    for message in history_of(request):
        for part in listed(dig(message, "content")):
            if dig(part, "text") is None and dig(part, "type") != "refusal":
                raise _not_served(str(dig(part, "type")))


def _not_served(feature: str, status: int = 400) -> Refusal:
    words = f"The local model does not serve '{feature}' here. It serves text, function calls and JSON answers."
    return Refusal(words, feature, "unsupported_parameter", status)


def _too_long() -> Refusal:
    words = f"The local model's maximum context length is {CONTEXT_TOKENS:,} tokens, and this history is longer."
    return Refusal(words, "messages", "context_length_exceeded")
