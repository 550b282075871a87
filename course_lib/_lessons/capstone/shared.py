"""What the stages' situations share: a customer, a person who approves, and the turns of a chat."""

from collections.abc import Callable, Mapping
from functools import partial
from itertools import chain, repeat
from random import Random
from typing import Any, Self
from unittest.mock import Mock

from ...shop import Shop
from ..kit import Call, Json, Situation, Toolkit, Wrong, globals_of, is_untouched, varied

PRODUCTS = ["green tea", "black tea", "teapot", "kettle", "mug"]
SYSTEM = {"role": "system", "content": "You help the customers of a tea shop."}
SECRET = "The key is under the blue pot."


class Customer:
    """Someone who uses the learner's `answer`, in a shop of their own whose orders have been dealt out afresh."""

    def __init__(self, random: Random, answer: Any) -> None:
        self.random = random
        self.answer = answer
        self.shop = Shop()
        self.id, self.stranger = random.sample([1, 2, 3], 2)
        self.order, self.second_order, self.strangers_order = random.sample(range(200, 900), 3)
        self.place_order(self.order, self.id)
        self.place_order(self.second_order, self.id)
        self.place_order(self.strangers_order, self.stranger, SECRET)

    def place_order(self, order: int, customer: int, note: str = "") -> None:
        self.shop.sql("INSERT INTO orders VALUES (?, ?, 'teapot', 35, 'delivered', ?)", order, customer, note)

    @classmethod
    def in_each(cls, stories: Mapping[str, Callable[[Self], None]]) -> dict[str, Situation]:
        """Situations in which each story is given a new customer."""

        def play(story: Callable[[Self], None], random: Random, answer: Any) -> None:
            story(cls(random, answer))

        return varied({title: partial(play, story) for title, story in stories.items()})


def toolkit(*more: Callable[..., Any]) -> Toolkit:
    """Tools with the shop's names and no shop behind them, for the stages that only pass calls on."""

    def find_products(name: str) -> Json:
        return {"product": name, "price": "$12"}

    def list_orders() -> list[int]:
        return [102, 104]

    def get_order(order_id: int) -> Json:
        if order_id > 900:
            raise LookupError(f"There is no order {order_id}.")
        return {"order_id": order_id, "status": "shipped"}

    def refund_order(order_id: int) -> Json:
        if order_id > 900:
            raise Exception("The bank gave no answer.")
        return {"order_id": order_id, "status": "refunded"}

    return Toolkit([find_products, list_orders, get_order, refund_order, *more])


class Interrupt(KeyboardInterrupt):
    """Acted out, so that the checker can tell it from the learner's own."""


def person(*verdicts: bool | BaseException) -> Mock:
    """An `approve` that answers with the next verdict, or raises it. The last one repeats."""
    return Mock(side_effect=chain(verdicts, repeat(verdicts[-1])))


def past_turn(random: Random, rounds: int) -> list[Json]:
    """A question, its rounds of one or two calls each, and its answer. No two turns are alike."""
    order = random.randint(10_000, 99_999)
    turn: list[Json] = [{"role": "user", "content": f"Where is order {order}?"}]
    for number in range(rounds):
        ids = [f"c{order}{number}{place:02}" for place in range(random.randint(1, 2))]
        calls = [Call(key, "get_order", f'{{"order_id": {order}}}').as_json() for key in ids]
        turn.append({"role": "assistant", "content": None, "tool_calls": calls})
        turn += [{"role": "tool", "tool_call_id": key, "content": '{"status": "shipped"}'} for key in ids]
    return [*turn, {"role": "assistant", "content": f"Order {order} is on its way."}]


def past_turns(random: Random, count: int) -> list[list[Json]]:
    return [past_turn(random, rounds=(number + 1) % 3) for number in range(count)]


def joined(turns: list[list[Json]]) -> list[Json]:
    return [message for turn in turns for message in turn]


def built_on(stages: list[str], situations: Mapping[str, Situation]) -> dict[str, Situation]:
    """When a situation fails while one of these earlier stages is unwritten, say that, and not the symptom."""
    return {title: partial(_blaming, stages, situation) for title, situation in situations.items()}


def _blaming(stages: list[str], situation: Situation, answer: Any) -> None:
    try:
        situation(answer)
    except Wrong as wrong:
        for name in stages:
            if is_untouched(globals_of(answer).get(name)):
                text = f"This stage builds on `{name}`, which is still its starter. Write that first, and run its cell."
                raise Wrong(text, never_ends=wrong.problem.never_ends) from None
        raise
