"""One run of a learner's loop through one conversation."""

import copy
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..backends.reply import Reply
from ..backends.scripted import WrittenReply
from ..json_data import Json
from .apis import CHAT, RESPONSES, Api
from .attempt import attempt
from .script import MODEL, Script
from .tools import Toolkit, mark_of

LOOP_PARAMETERS = ("client", "model", "messages", "tools", "functions")
_SPARE_REQUESTS = 4  # a right loop needs none. What a wrong one does next helps to name its bug


@dataclass(frozen=True)
class Conversation:
    question: str
    rounds: Sequence[WrittenReply | Reply] = ()  # the replies that come before the answer
    toolkit: Callable[[], Toolkit] = Toolkit  # called for each run, so that tools with state start afresh
    earlier: Sequence[Json] = ()  # the messages before the question
    # What the loop is given after the client, the model and the messages. None: the schemas and the functions.
    arguments: Callable[[Toolkit], Sequence[Any]] | None = None
    keywords: Json = field(default_factory=dict)
    api: Api = CHAT
    is_async: bool = False
    reasons: bool = False  # as for `Script`
    results_change: bool = False  # so a repeated call has to run again

    @property
    def answer(self) -> str:
        return f"That is all sorted out. Your reference is {mark_of(self.question)}."


class Trial:
    def __init__(self, conversation: Conversation, loop: Any) -> None:
        self.conversation = conversation
        self.api = conversation.api
        self.toolkit = toolkit = conversation.toolkit()
        self.opening = [*conversation.earlier, {"role": "user", "content": conversation.question}]
        self.messages = copy.deepcopy(self.opening)  # the list that the loop is given
        replies = [*conversation.rounds, conversation.answer]
        script = Script(replies, toolkit, reasons=conversation.reasons)
        script.most_requests = min(script.most_requests, len(replies) + _SPARE_REQUESTS)
        if conversation.arguments:
            rest = conversation.arguments(toolkit)
        else:
            rest = toolkit.schemas(flat=self.api.path == RESPONSES.path), dict(toolkit.functions)
        client = script.client(conversation.is_async)
        self.outcome = attempt(
            loop, client, MODEL, self.messages, *rest, is_async=conversation.is_async, **conversation.keywords
        )
        self.turns = script.turns
        self.history = script.history
