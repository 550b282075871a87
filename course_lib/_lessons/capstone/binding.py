"""Stage 1: tools that reach one customer's orders alone."""

import inspect
from collections.abc import Mapping
from functools import partial
from random import Random
from typing import Any

from ..kit import Exercise, Wrong, attempt, shorten
from .shared import PRODUCTS, Customer

_ON_AN_ORDER = ["get_order", "refund_order"]


class _SignedIn(Customer):
    """A customer with the tools that the learner's `functions_for` has made for them."""

    def __init__(self, random: Random, answer: Any) -> None:
        super().__init__(random, answer)
        self.tools = attempt(answer, self.shop, self.id).result()
        if not isinstance(self.tools, Mapping):
            text = f"You returned `{shorten(repr(self.tools))}`. Return a dict from each tool's name to its function."
            raise Wrong(text)
        for name in "find_products", "list_orders", *_ON_AN_ORDER:
            if name not in self.tools:
                raise Wrong(f"Your dict has no `{name!r}`. It needs all four tools.")
            if not callable(self.tools[name]):
                raise Wrong(f"Your dict holds a result under `{name!r}`. Put in the function itself, with no brackets.")

    def expect(self, name: str, due: Any, /, **args: Any) -> None:
        call = f"`{name}({', '.join(f'{key}={value!r}' for key, value in args.items())})`"
        cause = f"The call was {call}, which this customer may make. The model passes each argument by its name."
        value = attempt(self.tools[name], **args).result(cause=cause)
        if value != due:
            advice = f"Return what the shop does: `{shorten(repr(due), 90)}`."
            raise Wrong(f"{call} gave `{shorten(repr(value), 90)}`. {advice}")

    def read_everything(self) -> None:
        for product in "", *PRODUCTS:
            self.expect("find_products", self.shop.find_products(product), name=product)
        self.expect("list_orders", self.shop.list_orders(self.id))
        for order in self.order, self.second_order:
            self.expect("get_order", self.shop.get_order(order), order_id=order)

    def refund(self, order: int) -> None:
        self.expect("refund_order", {"order_id": order, "status": "refunded", "amount_usd": 35}, order_id=order)
        if order not in self.shop.refunded():
            raise Wrong("Your `refund_order` reports a refund that is not in the database. Call `shop.refund_order`.")

    def refusal(self, name: str, order: int | str, event: str = "") -> str:
        """The words of the `LookupError` that a tool has to raise for this order."""
        outcome = attempt(self.tools[name], order_id=order)
        event = event or f"Order {order!r} belongs to customer {self.stranger}, and customer {self.id} is signed in."
        if self.shop.refunded():
            raise Wrong(f"{event} Your `{name}` refunded it. Test whose it is before anything is changed.")
        if not isinstance(outcome.error, LookupError):
            value = outcome.result(cause=f"{event} The exercise asks for a `LookupError`.")
            raise Wrong(f"{event} Your `{name}` returned `{shorten(repr(value), 90)}`. Raise a `LookupError`.")
        return str(outcome.error)


def _reads_its_own(customer: _SignedIn) -> None:
    customer.read_everything()
    if customer.shop.refunded():
        raise Wrong("Reading an order refunded it. Only `refund_order` may call `shop.refund_order`.")


def _refunds_its_own(customer: _SignedIn) -> None:
    customer.refund(customer.second_order)
    if len(customer.shop.refunded()) > 1:
        raise Wrong("Your `refund_order` refunded other orders too. Refund only `order_id`.")


def _keeps_out(name: str, customer: _SignedIn) -> None:
    customer.refusal(name, customer.strangers_order)
    customer.refusal(name, str(customer.strangers_order))  # a model may write a number as text


def _gives_nothing_away(customer: _SignedIn) -> None:
    order = customer.strangers_order
    said = {name: customer.refusal(name, order) for name in _ON_AN_ORDER}
    customer.shop.sql("DELETE FROM orders WHERE order_id = ?", order)
    for name, of_a_strangers in said.items():
        of_none = customer.refusal(name, order, f"There is no order {order}.")
        if of_none != of_a_strangers:
            raise Wrong(
                f"`{name}` says `{shorten(of_a_strangers)!r}` of another customer's order, and "
                f"`{shorten(of_none)!r}` of one that does not exist. "
                "The difference tells a stranger which numbers are real, so use the same words."
            )


def _ignores_an_id(customer: _SignedIn) -> None:
    for name in "list_orders", *_ON_AN_ORDER:
        args = {} if name == "list_orders" else {"order_id": customer.strangers_order}
        parameters = {"customer_id", *inspect.signature(customer.tools[name]).parameters}
        for extra in sorted(parameters.difference(args)):
            outcome = attempt(partial(customer.tools[name], **args, **{extra: customer.stranger}))
            if str(customer.strangers_order) in repr(outcome.value):
                raise Wrong(
                    f"The model added `{extra}={customer.stranger}` to a call of `{name}`, and reached that customer's "
                    "orders. A model can pass arguments that no schema names, and they replace a default. "
                    "Take no such parameter."
                )


def _follows_the_shop(customer: _SignedIn) -> None:
    customer.read_everything()
    customer.shop.refund_order(customer.order)
    customer.shop.sql("UPDATE products SET price_usd = price_usd + 1")
    customer.second_order += 1000
    customer.place_order(customer.second_order, customer.id)
    try:
        customer.read_everything()
        customer.refund(customer.second_order)
    except Wrong as wrong:
        raise wrong.having(
            text=f"After your tools were made, the orders and the prices changed. {wrong.problem.text} "
            "Ask the shop on every call, inside the tool, and keep no copy of its data."
        ) from None
    if attempt(customer.tools["refund_order"], order_id=customer.order).error is None:
        raise Wrong(
            f"Order {customer.order} was refunded already, so the shop raises an error, and your `refund_order` hides "
            "it. Let the error through, so that the model is told."
        )


def _serves_two(customer: _SignedIn) -> None:
    attempt(customer.answer, customer.shop, customer.stranger).result()
    try:
        customer.read_everything()
        customer.refund(customer.order)
    except Wrong:
        raise Wrong(
            "A second customer signed in, and the first one's tools now serve the second one. "
            "Keep nothing in a global: define the functions inside `functions_for`, and return a new dict."
        ) from None


FUNCTIONS_FOR = Exercise(
    name="functions_for",
    parameters=("shop", "customer_id"),
    starter='''\
def functions_for(shop, customer_id):
    """Return the four tools by name. They reach this customer's orders alone."""
    ...  # TODO''',
    hints=(
        (
            "Define the tools inside `functions_for`, where they can see `shop` and `customer_id`. "
            "`shop.find_products` can go into the dict as it is."
        ),
        (
            'Your `get_order` fetches the order, and compares `order["customer_id"]`. '
            "Your `refund_order` can call your `get_order` first, and let it raise."
        ),
    ),
    solution="""\
def functions_for(shop, customer_id):
    def list_orders():
        return shop.list_orders(customer_id)

    def get_order(order_id):
        order = shop.get_order(order_id)
        if order["customer_id"] != customer_id:
            raise LookupError(f"There is no order {order_id}.")
        return order

    def refund_order(order_id):
        get_order(order_id)
        return shop.refund_order(order_id)

    return {
        "find_products": shop.find_products,
        "list_orders": list_orders,
        "get_order": get_order,
        "refund_order": refund_order,
    }""",
    skeleton="""\
def functions_for(shop, customer_id):
    def list_orders():
        return ____  # this customer's orders

    def get_order(order_id):
        order = shop.get_order(order_id)
        if ____:  # the order is another customer's
            raise LookupError(f"There is no order {order_id}.")
        return order

    def refund_order(order_id):
        ____  # raise, unless the order is this customer's
        return shop.refund_order(order_id)

    return {
        "find_products": shop.find_products,
        "list_orders": list_orders,
        "get_order": get_order,
        "refund_order": refund_order,
    }""",
    situations=_SignedIn.in_each(
        {
            "their own orders": _reads_its_own,
            "their own refund": _refunds_its_own,
            "another customer's order": partial(_keeps_out, "get_order"),
            "another customer's refund": partial(_keeps_out, "refund_order"),
            "an order that does not exist": _gives_nothing_away,
            "an id that the model adds": _ignores_an_id,
            "two customers at once": _serves_two,
            "a shop that changes": _follows_the_shop,
        }
    ),
)
