"""Scripted replies for code under check, and a record of everything that crossed the wire.

Unlike `scripted`, this never refuses a request. A refusal would end the loop at its first fault, and what the loop
does next is what tells one bug from another.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ..backends.endpoint import answer
from ..backends.reply import Reply
from ..backends.scripted import WrittenReply, read_reply
from ..history.messages import Call, calls_of
from ..history.wire import history_of, reply_of
from ..json_data import Json, listed
from ..transport.backend import Backend
from ..transport.clients import async_client_for, client_for
from .exercise import CheckError
from .step_limit import Stop
from .tools import Toolkit, mark_of

MODEL = "scripted-under-check"  # not the notebook's MODEL, so that a hard-coded name shows
MOST_REQUESTS = 30


@dataclass(frozen=True)
class Turn:
    url_path: str
    request: Json
    history: list[Any]  # as Chat Completions messages, in either API
    response: Json
    tools_run: int  # before this request

    @property
    def reply(self) -> Json:
        return reply_of(self.response) or {}

    @property
    def calls(self) -> list[Call]:
        return calls_of(self.reply)


def as_reply(written: WrittenReply | Reply) -> Reply:
    return written if isinstance(written, Reply) else read_reply(written, 1)


class Script:
    """Each request gets the next of `replies`, which are written as for `scripted`, or as `Reply`. The last repeats.

    With `reasons`, each reply of the Responses API starts with two reasoning items.
    """

    def __init__(
        self,
        replies: Sequence[WrittenReply | Reply | int],
        toolkit: Toolkit | None = None,
        *,
        reasons: bool = False,
    ) -> None:
        self.turns: list[Turn] = []
        self.most_requests = MOST_REQUESTS
        self._replies = [reply if isinstance(reply, int) else as_reply(reply) for reply in replies]
        self._toolkit = toolkit or Toolkit()
        self._reasons = reasons
        self._backend = Backend("scripted replies: written out, not a model", MODEL, self._respond)

    def client(self, is_async: bool = False) -> Any:
        return (async_client_for if is_async else client_for)(self._backend)

    @property
    def history(self) -> list[Any]:
        """The last request's messages, and the reply to it."""
        return [*self.turns[-1].history, self.turns[-1].reply] if self.turns else []

    def _respond(self, url_path: str, sent: Any) -> tuple[int, Any]:
        if len(self.turns) >= self.most_requests or not isinstance(sent, dict):
            raise Stop
        try:
            return self._take_turn(url_path, sent)
        except Exception as error:  # the answer would take this for the API's error, and be blamed for it
            raise CheckError.of(error) from error

    def _take_turn(self, url_path: str, sent: Json) -> tuple[int, Json]:
        request = self._with_stored_items(sent)
        reply = self._replies.pop(0) if len(self._replies) > 1 else self._replies[0]
        if isinstance(reply, int):
            return reply, {"error": {"message": "The check makes this request fail."}}
        response = answer(url_path, request, lambda _request: reply)
        if self._reasons and "output" in response:
            response["output"][:0] = [_reasoning_item(mark_of(response["id"], number)) for number in (1, 2)]
        self.turns.append(Turn(url_path, request, history_of(request), response, len(self._toolkit.runs)))
        return 200, response

    def _with_stored_items(self, request: Json) -> Json:
        """What a server that keeps the history makes of `previous_response_id`."""
        wanted = request.get("previous_response_id")
        for turn in self.turns:
            if turn.response.get("id", "") == wanted and turn.request.get("store") is not False:
                items = [*_items_of(turn.request), *listed(turn.response.get("output")), *_items_of(request)]
                return request | {"input": items, "previous_response_id": None}
        return request


def _reasoning_item(key: str) -> Json:
    return {"id": f"rs_{key}", "type": "reasoning", "summary": [], "encrypted_content": key}


def _items_of(request: Json) -> list[Any]:
    items = request.get("input")
    return [{"role": "user", "content": items}] if isinstance(items, str) else listed(items)
