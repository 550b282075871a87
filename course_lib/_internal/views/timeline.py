"""Lay a run out as things to draw, each with the step at which it appears. It claims only what the wire shows."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from ...agent import is_whole
from ..history.conversations import Chain, Place, chains_in
from ..history.diagnosis import Fault, faults_as_given, faults_in
from ..history.items import is_aside
from ..history.messages import calls_of, count_waiting, same_message, shared_start, text_of, thinking_of
from ..history.reading import is_langchain, is_partial, messages_in
from ..history.run import Exchange, Interruption, Run, request_tokens
from ..history.terms import CHAT, RESPONSES
from ..history.wire import error_of, finish_reason_of, reply_of
from ..json_data import Json, dig, estimate_tokens
from ..wording import counted, in_words, shorten
from .html import LONGEST_TEXT

ASK = "Ask the model"
DECIDE = "Any tool calls?"
RUN = "Run the tools"
APPEND = "Append the results"
PHASES = (ASK, DECIDE, RUN, APPEND)
NOTICEABLE_SECONDS = 0.5


class Step(NamedTuple):
    phase: str
    title: str
    text: str = ""


@dataclass(kw_only=True, slots=True)
class Item:
    step: int = 0
    depth: int = 0  # how many tool calls it is inside
    is_repeat: bool = False  # of a request that has been drawn twice already


@dataclass(slots=True)
class Card(Item):
    message: Any
    author: str
    index: int | None = None  # None for a reply that has not been sent back
    indexed_at: int = 0
    pairs: dict[str, int] = field(default_factory=dict)  # call id -> the number that a call and its result share
    source: str = ""  # "recorded" or "live", where one run can have both
    reasoning: str = ""  # of a reply, which a loop may send back without it
    share: str = ""  # of a request, if this message is most of it
    notes: tuple[tuple[int, str], ...] = ()  # each with the step from which it shows
    faults: tuple[tuple[int, Fault], ...] = ()
    explains_faults: bool = True

    @property
    def place(self) -> str:
        return "reply" if self.index is None else f"messages[{self.index}]"


@dataclass
class RequestLine(Item):
    number: int
    request: Json
    messages: int
    tokens: int
    is_exact: bool
    is_stuck: bool


@dataclass
class Notice(Item):
    title: str
    text: str = ""
    is_error: bool = False
    server_words: str = ""


class Paused(Notice):
    def __init__(self, calls: int) -> None:
        title = f"Paused, with {counted(calls, 'call')} held for approval."
        super().__init__(title, "To carry on, give the same list to `run_agent` again.")


@dataclass(frozen=True)
class Pause(Interruption):
    """The exception came from `approve`, so the run can be carried on."""

    waiting: int = 0


@dataclass
class Timing(Item):
    what: str
    seconds: float

    def __str__(self) -> str:
        time = f"{self.seconds:.1f} s" if self.seconds >= 0.1 else f"{self.seconds * 1000:.0f} ms"
        return f"{self.what} took {time}."


@dataclass
class Timeline:
    backend: str = ""
    holds_items: bool = False
    items: list[Item] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    calls: int = 0

    @classmethod
    def of_messages(cls, history: list[Any], diagnosed: bool = True) -> "Timeline":
        layout = _Layout(cls())
        cards = [layout.card(message, "written by the model", index) for index, message in enumerate(history)]
        for fault in faults_as_given(history) if diagnosed else []:
            cards[fault.index].faults += ((0, fault),)
        if waiting := count_waiting(history):
            layout.add(Paused(waiting))
        return layout.timeline

    @classmethod
    def of_run(cls, run: Run) -> "Timeline":
        timeline = cls(run.backend)
        exchanges = list(run.exchanges)
        for chain in chains_in(exchanges, list(run.waiting)):
            _Layout(timeline).follow(chain, run)
        stop = run.stopped_by
        if isinstance(stop, Pause):
            _Layout(timeline).add(Paused(stop.waiting))
            timeline.steps.append(Step(RUN, "Your code waits for a person.", "The history is valid, and can be saved."))
        # A refusal is drawn already, and the error itself follows the picture.
        elif stop and not (stop.is_refusal and exchanges and reply_of(exchanges[-1].response) is None):
            _Layout(timeline).add(Notice(f"The block stopped with {stop.name}.", stop.words, is_error=True))
            timeline.steps.append(Step("", ""))
        return timeline

    def without_times(self, unless_slow: bool = False) -> "Timeline":
        if unless_slow and any(isinstance(item, Timing) and item.seconds >= NOTICEABLE_SECONDS for item in self.items):
            return self
        return replace(self, items=[item for item in self.items if not isinstance(item, Timing)])


class _Layout:
    """Adds one conversation to a timeline."""

    def __init__(self, timeline: Timeline, depth: int = 0) -> None:
        self.timeline = timeline
        self._depth = depth
        self._cards: list[Card] = []  # those of the latest history, in order
        self._last = Place(0, {}, None)  # the latest request
        self._reply: Card | None = None
        self._pairs: dict[str, int] = {}
        self._requests = self._results = self._repeats = self._asked_at = 0

    def follow(self, chain: Chain, run: Run) -> None:
        first = chain.places[0].number
        if call := chain.started_by:
            title = f"Inside the call to {shorten(call.name)} ({shorten(call.id, 12)}):"
            self.add(Notice(title, f"request {first} starts a conversation with a history of its own."))
        elif self.timeline.items:
            self.add(Notice(f"Request {first} opens another conversation."))
        for place in chain.places:
            self._ask(place, run)
            if place.exchange:
                self._receive(place.number, place.exchange)
            for nested in place.nested:
                _Layout(self.timeline, self._depth + 1).follow(nested, run)
        self._place_faults()

    def add(self, item: Item) -> None:
        """The item appears with the next step."""
        item.step = len(self.timeline.steps)
        item.depth = self._depth
        item.is_repeat = self._repeats > 1
        self.timeline.items.append(item)

    def card(self, message: Any, if_assistant: str, index: int | None = None) -> Card:
        parts = messages_in(message)
        role = dig(parts, 0, "role")
        ids = [str(call.id) for part in parts for call in calls_of(part)]
        if not self._repeats or not all(call_id in self._pairs for call_id in ids):
            self._pairs.update({call_id: number for number, call_id in enumerate(ids, self.timeline.calls + 1)})
            self.timeline.calls += len(ids)
        ids += [str(dig(part, "tool_call_id")) for part in parts]
        author = if_assistant if role == "assistant" else "written by your code"
        card = Card(message, "" if is_aside(message) or is_langchain(message) else author, index)
        card.pairs = {key: self._pairs[key] for key in ids if key in self._pairs}
        self.add(card)
        return card

    def _step(self, phase: str, title: str, text: str = "") -> None:
        self.timeline.steps.append(Step(phase, title, text))

    def _ask(self, place: Place, run: Run) -> None:
        request = place.request
        history = place.history
        tokens, is_exact = run.tokens_of(place.exchange) if place.exchange else (request_tokens(request), False)
        shared = shared_start(self._last.history, history)
        is_same = self._requests > 0 and shared == len(history) == len(self._cards)
        calls = calls_of(self._reply.message) if self._reply else []
        self._requests += 1
        self._repeats = self._repeats + 1 if is_same else 0
        cards = self._find_cards(history, shared, place.number)
        new = [at for at in range(shared, len(history)) if at not in cards]
        reply_at = self._reply and self._reply.index  # a result before it is an old one, written again
        results = sum(dig(history[at], "role") == "tool" for at in new if at >= (reply_at or 0))
        self._time_since_the_reply(place.exchange, [shorten(call.name) for call in calls])
        if calls and results:
            self._step(RUN, "Your code runs the tools.", "They run on your machine, and the model sees none of it.")
        author = "already in the history" if self._requests == 1 else "put here by your code"
        for at in new:
            cards[at] = self.card(history[at], author, at)
            cards[at].share = _share_of(history[at], request)
        if calls and results:
            self._step(APPEND, f"Your code appended {counted(results, 'result')}.", "The model has not seen any yet.")
        self._cards[shared:] = [cards[at] for at in sorted(cards)]
        self._last = place
        self._reply = None
        self._asked_at = len(self.timeline.steps)
        self._results += results
        self.timeline.holds_items = "input" in request
        # To ask again after an answer or an error is a choice. To ask again after a call is the bug.
        is_stuck = is_same and bool(calls)
        self.add(RequestLine(place.number, request, len(history), tokens, is_exact, is_stuck))
        if is_stuck:
            self._step(ASK, "The history did not grow.", "The model gets the same messages again.")
        else:
            whole = f"It carries the whole history: {counted(len(history), 'message')}."
            self._step(ASK, f"Request {place.number} goes out.", whole if place.exchange else "Waiting for the reply.")

    def _find_cards(self, history: list[Any], shared: int, number: int) -> dict[int, Card]:
        """The cards that already show a message after the shared ones, by its index."""
        reply = self._reply
        step = len(self.timeline.steps)
        left = self._cards[shared:] + ([reply] if reply else [])
        known = {}
        for index, message in enumerate(history[shared:], shared):
            if card := next((card for card in left if same_message(card.message, message)), None):
                known[index] = card
                left.remove(card)
                if card is reply:
                    card.index = index
                    card.indexed_at = step
                    card.message = message
        if shared < len(self._cards):
            self._place_faults()
            lost = counted(sum(card is not reply for card in left), "earlier message")
            self.add(Notice(f"Request {number} sends a changed history.", f"Your code left out or replaced {lost}."))
        elif reply and left and (history[shared:] or calls_of(reply.message)):
            was_changed = any(dig(message, "role") == "assistant" for message in history[shared:])
            reply.notes += ((step, "changed before it was sent back" if was_changed else "not in the next request"),)
        return known

    def _time_since_the_reply(self, exchange: Exchange | None, tools: list[str]) -> None:
        last = self._last.exchange
        if exchange and last and exchange.started and last.started is not None:
            what = f"Your code, running {in_words(list(dict.fromkeys(tools)))}," if tools else "Your code"
            self.add(Timing(what, max(0, exchange.started - last.started - (last.seconds or 0))))

    def _receive(self, number: int, exchange: Exchange) -> None:
        reply = reply_of(exchange.response)
        if exchange.seconds is not None:
            self.add(Timing(f"Request {number}", exchange.seconds))
        if exchange.status >= 400 or reply is None:
            outcome = "was refused" if 400 <= exchange.status < 500 else "got no reply"
            causes = [self._cards[fault.index] for fault in self._place_faults() if fault.refusal]
            is_marked = causes and exchange.status == 400
            text = f"The model never saw it. The cause is marked at `messages[{causes[0].index}]`." if is_marked else ""
            title = f"Request {number} {outcome} ({exchange.status})."
            self.add(Notice(title, text, is_error=True, server_words=error_of(exchange.response)))
            self._step(ASK, "The server answered with an error, not a reply.")
            return
        self._reply = card = self.card(reply, "written by the model")
        card.source = exchange.source
        card.reasoning = thinking_of(reply)
        calls = calls_of(reply)
        reason = finish_reason_of(exchange.response)
        if reason is None and "sse" in exchange.response:
            self._step(DECIDE, "The stream is unfinished.", "This is as much as your code has read.")
        elif not is_whole(reason):
            note = "cut off at the token limit" if reason == "length" else f"ended by the server: {reason}"
            card.notes += ((card.step, note),)
            title = "The reply was cut off." if reason == "length" else "The reply was broken off."
            self._step(DECIDE, title, "It is neither an answer nor a call to run.")
        elif calls:
            title = f"The reply asks for {counted(len(calls), 'call')}."
            self._step(DECIDE, title, "A call is only text: the model runs nothing.")
        else:
            total = f"{counted(self._requests, 'request')}, {counted(self._results, 'result')} sent."
            self._step(DECIDE, "No tool calls in this reply, so the loop ends.", total)

    def _place_faults(self) -> list[Fault]:
        """Diagnose the latest history. This runs only where one ends, which keeps a long run cheap."""
        if is_partial(self._last.request):
            return []  # the server holds the earlier messages, so nothing can be said about pairing
        answer = [self._reply] if self._reply and not calls_of(self._reply.message) else []
        cards = self._cards + answer
        faults = faults_in([card.message for card in cards], RESPONSES if self.timeline.holds_items else CHAT)
        for fault in faults:
            card = cards[fault.index]
            if not (fault.refusal and card is self._reply) and all(fault.kind != old.kind for _, old in card.faults):
                card.faults += ((self._asked_at, fault),)
        return faults


def _share_of(message: Any, request: Json) -> str:
    """Points out a long result that takes most of the request in which it is first sent."""
    if dig(message, "role") != "tool" or len(text_of(message)) <= LONGEST_TEXT:
        return ""
    share = estimate_tokens(message) / request_tokens(request)
    return f"{share:.0%} of the next request" if share > 0.5 else ""
