"""One run of a learner's loop through one conversation."""

import copy
import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..backends.reply import Reply
from ..backends.scripted import WrittenReply
from ..json_data import Json
from .apis import CHAT, RESPONSES, Api
from .attempt import attempt, attempt_async
from .exercise import Wrong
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
    in_order: bool = False  # as for `Script`
    reasons: bool = False
    results_change: bool = False  # so a repeated call has to run again
    closing_words: str = "That is all sorted out."

    @property
    def answer(self) -> str:
        return f"{self.closing_words} Your reference is {mark_of(self.question)}."


class Trial:
    def __init__(self, conversation: Conversation, loop: Any) -> None:
        try:
            inspect.signature(loop).bind_partial(**conversation.keywords)
        except TypeError:
            raise Wrong(f"Your function needs the starter's parameter `{', '.join(conversation.keywords)}`.") from None
        self.conversation = conversation
        self.api = conversation.api
        self.toolkit = toolkit = conversation.toolkit()
        self.opening = [*conversation.earlier, {"role": "user", "content": conversation.question}]
        self.messages = copy.deepcopy(self.opening)  # the list that the loop is given
        replies = [*conversation.rounds, conversation.answer]
        script = Script(replies, toolkit, in_order=conversation.in_order, reasons=conversation.reasons)
        script.most_requests = min(script.most_requests, len(replies) + _SPARE_REQUESTS)
        if conversation.arguments:
            rest = conversation.arguments(toolkit)
        else:
            rest = toolkit.schemas(flat=self.api.path == RESPONSES.path), dict(toolkit.functions)
        run = attempt_async if conversation.is_async else attempt
        client = script.client(conversation.is_async)
        self.outcome = run(loop, client, MODEL, self.messages, *rest, **conversation.keywords)
        self.turns = script.turns
        self.history = script.history
