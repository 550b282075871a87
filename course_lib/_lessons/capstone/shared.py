"""What the stages' situations share: a customer, a person who approves, and the turns of a chat."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from random import Random
from typing import Any

from ...shop import Shop
from ..kit import Call, Json, Situation, Toolkit, Wrong, globals_of, is_untouched

PRODUCTS = ["green tea", "black tea", "teapot", "kettle", "mug"]
SYSTEM = {"role": "system", "content": "You help the customers of a tea shop."}


@dataclass(frozen=True)
class Customer:
    """A customer of a shop of their own, whose orders have been dealt out afresh."""

    shop: Shop
    id: int
    orders: list[int]
    stranger: int
    strangers_order: int
    secret: str  # the note on the stranger's order


def a_customer(random: Random) -> Customer:
    shop, (customer, stranger) = Shop(), random.sample([1, 2, 3], 2)
    *orders, strangers_order = random.sample(range(200, 900), 3)
    secret = f"The key is under pot {random.randint(1000, 9999)}."
    rows = [(orders[0], customer, ""), (orders[1], customer, ""), (strangers_order, stranger, secret)]
    values = ", ".join(["(?, ?, 'teapot', 35, 'delivered', ?)"] * len(rows))
    shop.sql(f"INSERT INTO orders VALUES {values}", *(value for row in rows for value in row))
    return Customer(shop, customer, orders, stranger, strangers_order, secret)


def toolkit() -> Toolkit:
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
            raise TimeoutError("The bank gave no answer.")
        return {"order_id": order_id, "status": "refunded"}

    def close_account() -> Json:
        return {"account": "closed"}

    return Toolkit([find_products, list_orders, get_order, refund_order, close_account])


@dataclass
class Person:
    """Answers each request for approval with the next verdict, or raises it. The last one repeats."""

    verdicts: list[bool | BaseException]
    asked: list[tuple[Any, Any]] = field(default_factory=list)

    def approve(self, name: Any, args: Any) -> bool:
        self.asked.append((name, args))
        verdict = self.verdicts[min(len(self.asked), len(self.verdicts)) - 1]
        if isinstance(verdict, BaseException):
            raise verdict
        return verdict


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
