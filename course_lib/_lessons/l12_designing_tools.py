"""The exercises of 12_designing_tools."""

import inspect
import re
from collections.abc import Callable, Mapping
from functools import partial
from random import Random
from typing import Any, Literal, get_args

from .kit import Exercise, Json, Outcome, Wrong, attempt, dig, listed, parse_json, refusal_for, shorten, to_json, varied


def _inside_of(schema: Any) -> Any:
    """The schema's `function`, as a server reads it. So a tuple is as good as a list."""
    schema = parse_json(to_json(schema))
    if dig(schema, "type") != "function" or not isinstance(dig(schema, "function"), dict):
        raise Wrong(
            f"Your schema is `{shorten(repr(schema))}`. "
            'A whole schema is `{"type": "function", "function": {...}}`, with the rest inside.'
        )
    if dig(schema, "function", "parameters", "type") != "object":
        raise Wrong('`parameters` describes one object: `{"type": "object", "properties": ..., "required": ...}`.')
    return schema["function"]


def _judge_as_the_api(schema: Json) -> None:
    request = {"model": "m", "messages": [{"role": "user", "content": "Hello"}], "tools": [schema]}
    if refusal := refusal_for("/chat/completions", parse_json(to_json(request))):
        raise Wrong(f"The API would refuse your schema: {refusal.message}")


_WEEK = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]
_NO_SUCH_DAY = 604
_TOO_FEW_SEATS = 617


def _call_the_tool(random: Random, design_tool: Any, days: list[str], day: str, reply: Json) -> Outcome:
    """Judge the schema, and call the function as a loop would. The booking system answers with `reply`."""
    customer = random.randint(20, 99)
    seats = random.randint(2, 6) + reply.get("free", 0)
    reserved = []

    def reserve(customer_id: Any, day: Any, seats: Any) -> Json:
        reserved.append((customer_id, day, seats))
        return dict(reply)

    made = attempt(design_tool, reserve, list(days), customer).result()
    if not (isinstance(made, tuple | list) and len(made) == 2 and callable(made[1])):
        raise Wrong(f"You returned `{shorten(repr(made))}`. Return the schema and then the function, uncalled.")
    schema, function = made
    names = _parameters_by_type(schema, days)
    arguments = {names["string"]: day, names["integer"]: seats}
    outcome = attempt(function, **arguments)
    if isinstance(outcome.error, TypeError) and not reserved:
        outcome.result(cause=f"The loop calls your function with the schema's names: `{arguments}`.")
    due = (customer, day, seats)
    if reserved != [due] and day in days:  # a tool may refuse another day without asking
        raise Wrong(
            f"Customer {customer} is signed in, and the model sent `{arguments}`. Your tool should call "
            f"`reserve{due}` once. Its calls were `{shorten(repr(reserved))}`.",
            code=outcome.line,
        )
    return outcome


def _parameters_by_type(schema: Any, days: list[str]) -> dict[str, str]:
    """The names are the learner's to choose, so each parameter is known by its type."""
    described = _inside_of(schema)
    _judge_as_the_api(schema)
    if not (described.get("description") or "").strip():
        raise Wrong("Your tool has no description. Say what it does, and when to use it.")
    properties = described["parameters"].get("properties", {})
    names = {str(dig(shape, "type") or "string"): name for name, shape in properties.items()}  # an enum needs no type
    if len(properties) != 2 or set(names) != {"string", "integer"}:
        raise Wrong(
            f"Your parameters are `{shorten(repr(properties), 200)}`. Ask the model only for what the customer "
            "has to say: a day, as a string, and a whole number of seats. Your code knows who is signed in."
        )
    if sorted(listed(dig(properties, names["string"], "enum")), key=str) != sorted(days):
        raise Wrong(f"The model has to guess what `{names['string']}` can be. Give it `days` as an `enum`.")
    if set(described["parameters"].get("required", [])) != set(properties):
        raise Wrong("A booking needs both values, so `required` should name both parameters.")
    return names


def _words_of_the_error(outcome: Outcome, code: int) -> str:
    if not isinstance(outcome.error, ValueError):
        advice = f"`reserve` answered with code {code}, so nothing is booked. Raise a `ValueError`."
        raise Wrong(f"Your tool returned `{shorten(repr(outcome.result(cause=advice)))}`. {advice}")
    words = str(outcome.error)
    if code in _numbers_in(words):
        raise Wrong(f"Your error says `{words!r}`. The model cannot know what {code} means, so say that instead.")
    return words


def _numbers_in(text: str) -> set[float]:
    return set(map(float, re.findall(r"\d+(?:\.\d+)?", text)))


def _books(random: Random, design_tool: Any) -> None:
    days = random.sample(_WEEK, 4)
    booking = random.randint(10_000, 99_999)
    cents = random.randrange(2050, 9050, 100)
    note = "Pays late"
    reply = {"code": 0, "booking": booking, "cents": cents, "staff_note": note}
    outcome = _call_the_tool(random, design_tool, days, days[1], reply)
    result = to_json(outcome.result(cause=f"`reserve` answered `{reply}`, so the booking is made."))
    shown = f"The model would read `{shorten(result, 200)}`."
    numbers = _numbers_in(result)
    if booking not in numbers:
        raise Wrong(f"{shown} It cannot tell the customer the booking's number, {booking}.")
    if cents in numbers or cents / 100 not in numbers:
        raise Wrong(f"{shown} The price is {cents} cents. Give it only in dollars, as ${cents / 100:.2f}.")
    if note in result:
        raise Wrong(f"{shown} It could pass the staff's note on to the customer, so leave that out.")


def _has_too_few_seats(random: Random, design_tool: Any) -> None:
    free = random.randint(1, 9)
    outcome = _call_the_tool(random, design_tool, _WEEK, "Friday", {"code": _TOO_FEW_SEATS, "free": free})
    words = _words_of_the_error(outcome, _TOO_FEW_SEATS)
    if free not in _numbers_in(words):
        raise Wrong(f"Your error says `{words!r}`. Give the number of free seats from the reply: {free}.")


def _has_no_such_day(random: Random, design_tool: Any) -> None:
    days = random.sample(_WEEK, 4)
    outcome = _call_the_tool(random, design_tool, days, "tomorrow", {"code": _NO_SUCH_DAY})
    words = _words_of_the_error(outcome, _NO_SUCH_DAY)
    if not all(day in words for day in days):
        raise Wrong(
            f"The model sent the day `tomorrow`, and your error says `{words!r}`. List `days`, for its next try."
        )


DESIGN_TOOL = Exercise(
    name="design_tool",
    parameters=("reserve", "days", "signed_in"),
    starter='''\
def design_tool(reserve, days, signed_in):
    """Return a schema, and the function that runs the model's calls to it."""
    ...  # TODO''',
    hints=(
        (
            "Define a function inside `design_tool`. It can use `reserve`, `days` and `signed_in`, so its own "
            "parameters are only the two that the model fills in. `schema(...)` builds the other half."
        ),
        (
            'The day is `{"type": "string", "enum": days}`. In the inner function, look at `reply["code"]`, and '
            "raise for 604 and 617. Otherwise build a new result from two of the reply's fields."
        ),
    ),
    solution="""\
def design_tool(reserve, days, signed_in):
    def book_tasting(day, seats):
        reply = reserve(signed_in, day, seats)
        if reply["code"] == 604:
            raise ValueError(f"Nothing is booked. Tastings are only on {days}.")
        if reply["code"] == 617:
            raise ValueError(f"Nothing is booked. Only {reply['free']} seats are free.")
        dollars = reply["cents"] / 100
        return f"Booked, as number {reply['booking']}. The total is ${dollars:.2f}."

    tool = schema(
        "book_tasting",
        "Book seats at a tea tasting for the user.",
        day={"type": "string", "enum": days},
        seats="integer",
    )
    return tool, book_tasting""",
    skeleton="""\
def design_tool(reserve, days, signed_in):
    def run(day, seats):
        reply = ____  # book for the customer who is signed in
        if reply["code"] == 604:
            raise ValueError(____)  # say what is wrong, and list the days
        if reply["code"] == 617:
            raise ValueError(____)  # say what is wrong, and how many seats are free
        return ____  # the booking's number, and the price in dollars

    tool = schema(
        ____,  # a name that says what the tool does
        ____,  # a sentence that says when to use it
        day=____,  # a string, with an enum
        seats="integer",
    )
    return tool, run""",
    situations=varied(
        {
            "the schema, and a booking": _books,
            "too few seats": _has_too_few_seats,
            "a day with no tasting": _has_no_such_day,
        }
    ),
)


def track_parcel(code: str) -> None:
    """Find out where a parcel is."""


def rate_product(name: str, stars: int, price_paid: float, would_buy_again: bool) -> None:
    """Leave a review of a product."""


def opening_hours() -> None:
    """Say when the shop is open."""


def join_club(months: int, boxes: int = 1, note: str = "", is_gift: bool = False) -> None:
    """Sign the customer up for a monthly box."""


def brew_tea(kind: Literal["green", "Earl Grey"], guest: str, style: Literal["hot, with milk", "250"] = "250") -> None:
    """Make a cup of tea."""


def pay_bill(currency: Literal["USD"]) -> None:
    """Pay what the customer owes."""


def leave_tip(amount: float = 1, message: str = None) -> None:  # type: ignore[assignment]  # noqa: RUF013
    """Thank the staff."""


def send_card(text: str, copies: int = 1, *, address: str, is_urgent: bool = False) -> None:
    """Post a greeting card."""


def close_account(reason: str):  # type: ignore[no-untyped-def]
    """Close the customer's account.

    Use it only if the customer asks for it.
    """
    a_local_variable = reason
    return a_local_variable


_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "one string": track_parcel,
    "every type": rate_product,
    "no parameters": opening_hours,
    "defaults": join_club,
    "a Literal": brew_tea,
    "a Literal of one value": pay_bill,
    "defaults of another type": leave_tip,
    "parameters that are passed only by name": send_card,
    "a long docstring, and no return type": close_account,
}
_TYPES = {str: "string", int: "integer", float: "number", bool: "boolean"}


def _describes(function: Callable[..., Any], schema_for: Any) -> None:
    signature = inspect.signature(function)
    try:
        schema = attempt(schema_for, function).result()
        described = _inside_of(schema)
        _judge_words(described, function)
        _judge_parameters(described["parameters"], signature.parameters)
        _judge_as_the_api(schema)
    except Wrong as wrong:
        raise wrong.having(text=f"The function is `{function.__name__}{signature}`. {wrong}") from None


def _judge_words(described: Json, function: Callable[..., Any]) -> None:
    for key, attribute in ("name", "__name__"), ("description", "__doc__"):
        given = described.get(key)
        due = getattr(function, attribute)
        if str(given).split() != due.split():  # `inspect.getdoc` takes a docstring's indentation away
            raise Wrong(f"Your `{key}` is `{shorten(repr(given))}`. It should be `{due!r}`, from `{attribute}`.")


def _judge_parameters(given: Json, parameters: Mapping[str, inspect.Parameter]) -> None:
    properties = given.get("properties")
    if not isinstance(properties, dict) or set(properties) != set(parameters):
        raise Wrong(
            f"Your `properties` are `{shorten(repr(properties), 200)}`. Make a dict with one entry for each "
            f"parameter that `inspect.signature` gives, and no other: `{list(parameters)}`."
        )
    for name, parameter in parameters.items():
        due: Json = {"type": _TYPES.get(parameter.annotation, "string")}
        if choices := get_args(parameter.annotation):
            due["enum"] = list(choices)
        if any(dig(properties, name, key) != due.get(key) for key in ("type", "enum")):
            raise Wrong(f"You describe `{name}` as `{shorten(repr(properties[name]), 90)}`. It should be `{due}`.")
    required = given.get("required", [])
    needed = [name for name, parameter in parameters.items() if parameter.default is parameter.empty]
    if not isinstance(required, list) or sorted(required, key=str) != sorted(needed):
        raise Wrong(
            f"Your `required` is `{shorten(repr(required))}`. It should be a list of the parameters that have no "
            f"default: `{needed}`. Test `parameter.default is parameter.empty`."
        )


SCHEMA_FOR = Exercise(
    name="schema_for",
    parameters=("function",),
    starter='''\
def schema_for(function):
    """Return the whole schema of a function that has types and a docstring."""
    ...  # TODO''',
    hints=(
        (
            "Loop over the parameters, and fill a dict `properties` and a list `required`. "
            'A dict such as `{str: "string", ...}` translates the types.'
        ),
        (
            "A `Literal` is where `get_origin(parameter.annotation) is Literal`, and `get_args` gives its values. "
            "A parameter is required if `parameter.default is parameter.empty`."
        ),
    ),
    solution="""\
def schema_for(function):
    types = {str: "string", int: "integer", float: "number", bool: "boolean"}
    properties = {}
    required = []
    for name, parameter in inspect.signature(function).parameters.items():
        if get_origin(parameter.annotation) is Literal:
            choices = get_args(parameter.annotation)
            properties[name] = {"type": "string", "enum": list(choices)}
        else:
            properties[name] = {"type": types[parameter.annotation]}
        if parameter.default is parameter.empty:
            required.append(name)
    return {
        "type": "function",
        "function": {
            "name": function.__name__,
            "description": function.__doc__,
            "parameters": {"type": "object", "properties": properties, "required": required},
        },
    }""",
    skeleton="""\
def schema_for(function):
    types = {str: "string", int: "integer", float: "number", bool: "boolean"}
    properties = {}
    required = []
    for name, parameter in inspect.signature(function).parameters.items():
        if get_origin(parameter.annotation) is Literal:
            properties[name] = {"type": "string", "enum": ____}  # a list of the Literal's values
        else:
            properties[name] = {"type": ____}  # look the annotation up in `types`
        if ____:  # the parameter has no default
            required.append(name)
    return {
        "type": "function",
        "function": {
            "name": ____,  # the function's own name
            "description": ____,  # its docstring
            "parameters": {"type": "object", "properties": properties, "required": required},
        },
    }""",
    situations={title: partial(_describes, function) for title, function in _FUNCTIONS.items()},
)

EXERCISES = [DESIGN_TOOL, SCHEMA_FOR]
