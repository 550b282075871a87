"""One run of a learner's loop through one conversation."""

import copy
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..backends.reply import Reply
from ..backends.scripted import WrittenReply
from ..json_data import Json
from .apis import CHAT, RESPONSES, Api
from .attempt import attempt, attempt_async
from .script import MODEL, Script
from .tools import Toolkit, mark_of

LOOP_PARAMETERS = ("client", "model", "messages", "tools", "functions")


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
    reasons: bool = False
    results_change: bool = False  # so a repeated call has to run again
    closing_words: str = "That is all sorted out."

    @property
    def answer(self) -> str:
        return f"{self.closing_words} Your reference is {mark_of(self.question)}."


class Trial:
    def __init__(self, conversation: Conversation, loop: Any) -> None:
        self.conversation, self.api = conversation, conversation.api
        self.toolkit = toolkit = conversation.toolkit()
        self.opening = [*conversation.earlier, {"role": "user", "content": conversation.question}]
        script = Script([*conversation.rounds, conversation.answer], toolkit, reasons=conversation.reasons)
        self.turns = script.turns
        is_flat = self.api.path == RESPONSES.path
        client = script.async_client() if conversation.is_async else script.client()
        rest = (
            conversation.arguments(toolkit)
            if conversation.arguments
            else (toolkit.schemas(is_flat), dict(toolkit.functions))
        )
        run = attempt_async if conversation.is_async else attempt
        self.outcome = run(loop, client, MODEL, copy.deepcopy(self.opening), *rest, **conversation.keywords)

    @property
    def history(self) -> list[Any]:
        """The last request's messages, and the reply to it."""
        return [message for turn in self.turns[-1:] for message in [*turn.history, turn.reply]]
