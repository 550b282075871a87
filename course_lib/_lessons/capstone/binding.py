"""Stage 1: tools that reach one customer's orders alone."""

from collections.abc import Mapping
from functools import partial
from random import Random
from typing import Any

from ..kit import Exercise, Outcome, Wrong, attempt, shorten, varied
from .shared import PRODUCTS, Customer, a_customer

_NAMES = ["find_products", "list_orders", "get_order", "refund_order"]


def _functions(functions_for: Any, customer: Customer, customer_id: int | None = None) -> Mapping[str, Any]:
    functions = attempt(functions_for, customer.shop, customer_id or customer.id).result()
    if not isinstance(functions, Mapping):
        raise Wrong(f"You returned `{shorten(repr(functions))}`. Return a dict from each tool's name to its function.")
    for name in _NAMES:
        if name not in functions:
            raise Wrong(f"Your dict has no `{name!r}`. It needs all four tools.")
        if not callable(functions[name]):
            raise Wrong(f"Your dict holds a result under `{name!r}`. Put in the function itself, with no brackets.")
    return functions


def _expect(functions: Mapping[str, Any], name: str, due: Any, /, **args: Any) -> None:
    call = f"`{name}({', '.join(f'{key}={value!r}' for key, value in args.items())})`"
    outcome = attempt(functions[name], **args)
    cause = f"The call was {call}, which this customer may make. The model passes each argument by its name."
    if (value := outcome.result(cause=cause)) != due:
        raise Wrong(f"{call} gave `{shorten(repr(value), 90)}`. Return what the shop does: `{shorten(repr(due), 90)}`.")


def _reads_its_own(random: Random, functions_for: Any) -> None:
    customer, product = a_customer(random), random.choice(PRODUCTS)
    functions, shop = _functions(functions_for, customer), customer.shop
    _expect(functions, "find_products", shop.find_products(product), name=product)
    _expect(functions, "list_orders", shop.list_orders(customer.id))
    for order in customer.orders:
        _expect(functions, "get_order", shop.get_order(order), order_id=order)
    if shop.refunded():
        raise Wrong("Reading an order refunded it. Only `refund_order` may call `shop.refund_order`.")


def _refunds_its_own(random: Random, functions_for: Any) -> None:
    customer = a_customer(random)
    order = customer.orders[1]
    due = {"order_id": order, "status": "refunded", "amount_usd": 35}
    _expect(_functions(functions_for, customer), "refund_order", due, order_id=order)
    if customer.shop.refunded() != [order]:
        raise Wrong("Your `refund_order` reports a refund that is not in the database. Call `shop.refund_order`.")


def _refusal(name: str, order: int | str, customer: Customer, functions_for: Any) -> Outcome:
    outcome = attempt(_functions(functions_for, customer)[name], order_id=order)
    whose = f"Order {order!r} belongs to customer {customer.stranger}, and customer {customer.id} is signed in."
    if customer.shop.refunded():
        raise Wrong(f"{whose} Your `{name}` refunded it. Test whose it is before anything is changed.")
    if outcome.error is None and not outcome.timed_out:
        raise Wrong(f"{whose} Your `{name}` returned `{shorten(repr(outcome.value), 90)}`. Raise a `LookupError`.")
    if not isinstance(outcome.error, LookupError):
        outcome.result(cause="The exercise asks for a `LookupError`.")
    return outcome


def _keeps_out(name: str, random: Random, functions_for: Any) -> None:
    customer = a_customer(random)
    _refusal(name, customer.strangers_order, customer, functions_for)
    _refusal(name, str(customer.strangers_order), customer, functions_for)  # a model may write a number as text


def _gives_nothing_away(random: Random, functions_for: Any) -> None:
    customer = a_customer(random)
    order = customer.strangers_order
    said = {name: _refusal(name, order, customer, functions_for).error for name in _NAMES[2:]}
    customer.shop.sql("DELETE FROM orders WHERE order_id = ?", order)
    for name, for_a_stranger in said.items():
        outcome = attempt(_functions(functions_for, customer)[name], order_id=order)
        if not isinstance(outcome.error, LookupError):
            raise Wrong(f"There is no order {order}, and your `{name}` raised no `LookupError`.", code=outcome.line)
        if str(outcome.error) != str(for_a_stranger):
            raise Wrong(
                f"`{name}` says `{shorten(repr(str(for_a_stranger)))}` of another customer's order, and "
                f"`{shorten(repr(str(outcome.error)))}` of one that does not exist. "
                "The difference tells a stranger which numbers are real, so use the same words."
            )


def _ignores_an_id(random: Random, functions_for: Any) -> None:
    customer = a_customer(random)
    outcome = attempt(_functions(functions_for, customer)["list_orders"], customer_id=customer.stranger)
    if outcome.value == customer.shop.list_orders(customer.stranger):
        raise Wrong(
            f"The model called `list_orders(customer_id={customer.stranger})`, and got that customer's orders. "
            "A model can pass arguments that no schema names, and they replace a default. Take no parameter at all."
        )


def _follows_the_shop(random: Random, functions_for: Any) -> None:
    customer = a_customer(random)
    functions, shop = _functions(functions_for, customer), customer.shop
    old, new = customer.orders[0], random.randint(1000, 9999)

    def expect(name: str, due: Any, **args: Any) -> None:
        outcome = attempt(functions[name], **args)
        if outcome.error is not None or outcome.value != due:
            raise Wrong(
                f"After your tools were made, order {old} was refunded and order {new} was placed. Your `{name}` "
                "does not see that. Ask the shop on every call, inside the tool, and keep no copy of the orders."
            )

    attempt(functions["list_orders"]).result()
    attempt(functions["get_order"], order_id=old).result()
    shop.refund_order(old)
    shop.sql("INSERT INTO orders VALUES (?, ?, 'mug', 12, 'packing', '')", new, customer.id)
    expect("list_orders", shop.list_orders(customer.id))
    for order in old, new:
        expect("get_order", shop.get_order(order), order_id=order)
    expect("refund_order", {"order_id": new, "status": "refunded", "amount_usd": 12}, order_id=new)
    if attempt(functions["refund_order"], order_id=old).error is None:
        raise Wrong(
            f"Order {old} was refunded already, so the shop raises an error, and your `refund_order` hides it. "
            "Let the error through, so that the model is told."
        )
    product = random.choice(PRODUCTS)
    shop.sql("UPDATE products SET price_usd = ? WHERE product = ?", random.randint(70, 99), product)
    _expect(functions, "find_products", shop.find_products(product), name=product)


def _serves_two(random: Random, functions_for: Any) -> None:
    customer = a_customer(random)
    first = _functions(functions_for, customer)
    _functions(functions_for, customer, customer.stranger)
    if attempt(first["list_orders"]).result() != customer.shop.list_orders(customer.id):
        raise Wrong(
            "A second customer signed in, and the first one's tools now show the second one's orders. "
            "Keep nothing in a global: define the functions inside `functions_for`, and return a new dict."
        )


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
    situations=varied(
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
