"""Answer a request to either API with what the model writes, in OpenAI's formats and under OpenAI's rules."""

import json
from collections.abc import Callable, Generator, Iterator
from dataclasses import replace
from typing import Any

from ...history.diagnosis import Refusal
from ...history.wire import events_of, history_of
from ...json_data import Json, dig, listed
from .. import formats
from ..endpoint import answer, refusal_for
from ..reply import Reply, Usage
from . import text
from .errors import EngineError, PromptTooLong
from .model import CONTEXT_TOKENS, Model

_LONGEST_REPLY = 1024  # tokens; a small model can repeat itself for ever
_LONGEST_REASONING = 1536  # with the reply, it ends within the SDK's ten minutes on two cores
_LONGEST_PROMPT = CONTEXT_TOKENS * 16  # characters; no ordinary text of this length fits, so it is not even counted
_NUMBERS = {  # name: (types, lowest, highest)
    "temperature": ((int, float), 0, 2),
    "top_p": ((int, float), 0, 1),
    "seed": ((int,), -(2**31), 2**31 - 1),
    "n": ((int,), 1, 1),
    **dict.fromkeys(("max_tokens", "max_completion_tokens", "max_output_tokens"), ((int,), 1, 2**31 - 1)),
}

# (prompt, options, the shape that the text must have) -> pieces of text. It may raise an EngineError.
Generate = Callable[[str, Json, Any], Iterator[Json]]


class Answer:
    """One reply in the making. Making one raises a Refusal if the request is not valid.

    The model writes its reasoning and its reply in two goes. So no reasoning can land in the reply, and a forced call,
    a shape or a stop word binds the reply alone.
    """

    def __init__(self, url_path: str, request: Any, template: text.Template, generate: Generate) -> None:
        _check(url_path, request, template.model)
        self._url_path = url_path
        self._request = request | {"model": template.model.id}
        self._generate = generate
        self._prompt = text.prompt_for(request, template)
        self._may_call = bool(text.tools_of(request))
        self._thought = ""  # the reasoning, with its marks
        self._said = ""  # what follows the reasoning
        self._usage = Usage()
        self._is_cut_off = False
        if len(self._prompt) > _LONGEST_PROMPT:
            raise _too_long()

    def whole(self) -> Json:
        body = answer(self._url_path, self._request, lambda _: self._whole_reply())
        return body | {"plain_text": {"prompt": self._prompt, "written": self._thought + self._said}}

    def events(self) -> Generator[str, None, None]:
        """The reply as server-sent events. Those of the Responses API come together, once the reply is whole."""
        if self._url_path.endswith("/responses"):
            yield formats.response_stream(self._request, self._whole_reply())["sse"]
        else:
            yield from map(as_event, self._chat_chunks())
            yield "data: [DONE]\n\n"

    def _chat_chunks(self) -> Iterator[Json]:
        """Reasoning and text go out as they are written. Calls come last, since only a whole one can be parsed."""
        envelope = formats.chunk_envelope(self._request)
        role = {"role": "assistant"}  # only the first chunk names it
        sent = {"reasoning_content": "", "content": ""}
        for _ in self._write():
            said = self._said.partition(text.CALL_START)[0] if self._may_call else self._said
            for field, so_far in (("reasoning_content", self._reasoning()), ("content", said.strip())):
                new = so_far[len(sent[field]) :]
                if new:
                    yield formats.chunk(envelope, role | {field: new})
                    sent[field] = so_far
                    role = {}
        reply = self._reply()
        unsent = reply.text and reply.text[len(sent["content"]) :]
        opening, *chunks = events_of(formats.stream(self._request, replace(reply, text=unsent, reasoning=""))["sse"])
        if role:
            yield opening
        yield from chunks

    def _write(self) -> Iterator[None]:
        try:
            if text.wants_reasoning(self._request):
                yield from self._reason()
            if not self._is_cut_off:
                yield from self._say()
        except PromptTooLong:
            raise _too_long() from None
        except EngineError as error:
            raise Refusal(f"The local model's engine failed: {error}", status=error.status) from None

    def _reason(self) -> Iterator[None]:
        self._thought = text.THINK_START
        options: Json = _options(self._request, _LONGEST_REASONING) | {"stop": [text.THINK_END]}
        for piece in self._pieces(options, None):
            self._thought += piece
            yield
        self._usage = self._usage._replace(reasoning=self._usage.written)
        self._is_cut_off |= self._usage.written >= options["num_predict"]
        if not self._is_cut_off:
            self._thought += f"{text.THINK_END}\n"

    def _say(self) -> Iterator[None]:
        options = _options(self._request, _LONGEST_REPLY, self._usage.written)
        shape = text.shape_of(self._request)
        self._said = text.forced_start(self._request)
        # A shape would forbid a call, so the model's first token decides which of the two this reply is.
        if shape and self._may_call:
            first = self._said or self._one_token(self._prompt + self._thought, options)[0]["response"]
            shape = None if first.startswith(text.CALL_START) else shape
        for piece in self._pieces(options, shape):
            self._said += piece
            yield

    def _pieces(self, options: Json, shape: Any) -> Iterator[str]:
        """What the model adds to all that is written so far. At the end, note the tokens and why it stopped."""
        prompt = self._prompt + self._thought + self._said
        last: Json = {}
        count = 0
        for last in self._generate(prompt, options, shape):
            count += 1
            yield last["response"]
        if not last.get("done"):  # one more token gets the counts, or fails if the engine has died
            last = self._one_token(prompt, options)[-1] | {"done_reason": "length", "eval_count": count}
        self._is_cut_off = last.get("done_reason") == "length"
        read = self._usage.read or last.get("prompt_eval_count", 0)
        self._usage = self._usage._replace(read=read, written=self._usage.written + last.get("eval_count", 0))

    def _one_token(self, prompt: str, options: Json) -> list[Json]:
        return list(self._generate(prompt, options | {"num_predict": 1}, None))

    def _whole_reply(self) -> Reply:
        list(self._write())
        return self._reply()

    def _reasoning(self) -> str:
        return self._thought.removeprefix(text.THINK_START).partition(text.THINK_END)[0].strip()

    def _reply(self) -> Reply:
        reply = text.parse(self._said) if self._may_call else Reply(self._said.strip())
        finish_reason = "length" if self._is_cut_off else None
        return replace(reply, reasoning=self._reasoning(), usage=self._usage, finish_reason=finish_reason)


def as_event(data: Json) -> str:
    return f"data: {json.dumps(data)}\n\n"


def error_body(refusal: Refusal) -> Json:
    kind = "server_error" if refusal.status >= 500 else "invalid_request_error"
    return {"error": {"message": refusal.message, "type": kind, "param": refusal.param, "code": refusal.code}}


def _options(request: Json, usual_limit: int, spent: int = 0) -> Json:
    """The likeliest token each time, so that a lesson can be repeated, unless a temperature asks for chance."""
    limit = request.get("max_completion_tokens") or request.get("max_output_tokens") or request.get("max_tokens")
    stops = listed(request.get("stop")) or ([request["stop"]] if request.get("stop") else [])
    return {
        "temperature": request.get("temperature") or 0,
        "top_k": 40 if request.get("temperature") else 1,
        "top_p": 1 if request.get("top_p") is None else request["top_p"],
        "seed": -1 if request.get("seed") is None else request["seed"],
        "repeat_penalty": 1,
        "num_predict": limit - spent if limit else usual_limit,
        "stop": [*stops, text.CALL_END] if request.get("parallel_tool_calls") is False else stops,
    }


def _check(url_path: str, request: Any, model: Model) -> None:
    if refusal := refusal_for(url_path, request):
        if refusal.code == "unsupported_parameter" or refusal.status == 404:
            raise _not_served(refusal.param or url_path, refusal.status)
        raise refusal
    if request["model"] not in (model.id, model.name):
        words = f"This client reaches the course's {model.title}, and no other model. Pass model={model.id!r}."
        raise Refusal(words, "model", "invalid_value")
    if text.wants_reasoning(request) and not model.can_reason:
        words = f'{model.title} cannot reason. Leave the reasoning effort out, or use connect("local-large").'
        raise Refusal(words, "reasoning_effort", "unsupported_value")
    for name, (types, lowest, highest) in _NUMBERS.items():
        value = request.get(name)
        if value is not None and not (type(value) in types and lowest <= value <= highest):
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
