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
from ..json_data import Json, listed, to_json
from ..transport.backend import Backend
from ..transport.clients import async_client_for, client_for
from .exercise import CheckError
from .step_limit import Stop
from .tools import Toolkit, expected_mark, mark_of

MODEL = "scripted-under-check"  # not the notebook's MODEL, so that a hard-coded name shows
MOST_REQUESTS = 30


@dataclass(frozen=True)
class Turn:
    url_path: str
    request: Json
    history: list[Any]  # as Chat Completions messages, in either API
    scripted: Reply
    response: Json
    tools_run: int  # before this request
    has_stored_items: bool  # the server put them in, for `previous_response_id`

    @property
    def reply(self) -> Json:
        return reply_of(self.response) or {}

    @property
    def calls(self) -> list[Call]:
        return calls_of(self.reply)


def as_reply(written: WrittenReply | Reply) -> Reply:
    return written if isinstance(written, Reply) else read_reply(written, 1)


class Script:
    """`replies` are written as for `scripted`, or as `Reply`. The last one repeats. A number fails once.

    The reply that is due follows the latest one that the request still holds, so a loop that forgets is not rewarded.
    With `in_order`, each request gets the next reply whatever it holds. With `reasons`, each reply of the Responses
    API starts with two reasoning items.
    """

    def __init__(
        self,
        replies: Sequence[WrittenReply | Reply | int],
        toolkit: Toolkit | None = None,
        *,
        in_order: bool = False,
        reasons: bool = False,
    ) -> None:
        self.turns: list[Turn] = []
        self.most_requests = MOST_REQUESTS
        self._replies = [reply if isinstance(reply, int) else as_reply(reply) for reply in replies]
        self._toolkit = toolkit or Toolkit()
        self._in_order = in_order
        self._reasons = reasons
        self._signs: list[set[str]] = [set() for _ in replies]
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
        history = history_of(request)
        given = len(self.turns) if self._in_order else self._replies_held(history)
        due = min(given, len(self._replies) - 1)
        reply = self._replies[due]
        if isinstance(reply, int):
            del self._replies[due]
            return reply, {"error": {"message": "The check makes this request fail."}}
        response = answer(url_path, request, lambda _request: reply)
        if self._reasons and "output" in response:
            response["output"][:0] = [_reasoning_item(mark_of(response["id"], number)) for number in (1, 2)]
        turn = Turn(url_path, request, history, reply, response, len(self._toolkit.runs), request is not sent)
        signs = [sign for call in turn.calls for sign in (call.id, expected_mark(call))]
        self._signs[due].update(signs or [to_json(reply.text)])
        self.turns.append(turn)
        return 200, response

    def _replies_held(self, history: list[Any]) -> int:
        sent = to_json(history)
        held = [count for count, signs in enumerate(self._signs, 1) if any(sign in sent for sign in signs)]
        return max(held, default=0)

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
