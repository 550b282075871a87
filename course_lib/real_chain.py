"""A real model's recorded chain of two calls, which any correct loop can run."""

from functools import partial

from openai import OpenAI

from ._internal.backends.endpoint import serve
from ._internal.backends.replay import RECORDED
from ._internal.backends.reply import Reply
from ._internal.history.diagnosis import Refusal
from ._internal.history.messages import calls_of, text_of
from ._internal.history.run import Run
from ._internal.history.wire import history_of, reply_of
from ._internal.json_data import Json
from ._internal.transport.backend import Backend
from ._internal.transport.clients import client_for


def recorded_chain() -> tuple[OpenAI, str]:
    """A client and a model name. Unlike `replay`, it lets a loop add a system prompt, reword results, or stream."""
    run = Run.load(RECORDED / "local_chain.json")
    model = run.exchanges[0].request["model"]
    server = partial(serve, model=partial(_reply_that_is_due, run))
    return client_for(Backend(f"recorded replies of the {run.backend}", model, server)), model


def _reply_that_is_due(run: Run, request: Json) -> Reply:
    question = run.exchanges[0].request["messages"][0]["content"]
    replies = [reply_of(exchange.response) or {} for exchange in run.exchanges]
    answer = text_of(replies[-1])
    history = history_of(request)
    results = sum(message["role"] == "tool" for message in history)
    said = " ".join(map(text_of, history))
    if question not in said or answer in said or results >= len(replies):
        raise Refusal(f'This recording answers only "{question}", and only once in a history.')
    reply = replies[results]
    return Reply(reply["content"], tuple((call.name, call.arguments) for call in calls_of(reply)))
