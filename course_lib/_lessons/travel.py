"""The tools and conversations that the checks of 01 to 11 share. They are not the toolbox's, so hard-coding shows."""

import json
from functools import partial
from typing import Any

from .kit import Call, Conversation, Json, Reply, Toolkit, mark_of


class TimetableDown(Exception):
    """A type that the learner cannot have listed, as with any real tool."""


def get_weather(city: str) -> Json:
    """Get the current weather in a city."""
    return {"city": city, "degrees": 16}


def get_fare(origin: str, destination: str, express: bool) -> Json:
    """Get the price of a train ticket."""
    return {"yen": 9000}


def find_hotel(city: str, nights: int) -> Json:
    """Find a hotel for a number of nights."""
    return {"hotel": f"{city} Station Inn", "nights": nights}


def get_time() -> Json:
    """Get the local time."""
    return {"time": "09:41"}


def get_platform(train: str) -> Json:
    """Find the platform that a train leaves from."""
    raise TimetableDown(f"the timetable for {train} is offline")


def book_seat(train: str) -> Json:
    """Reserve a seat on a train."""
    raise RuntimeError  # an error can have no message


def cancel_ticket(ticket: str) -> Json:
    """Cancel a ticket for good."""
    return {"cancelled": ticket}


toolkit = partial(Toolkit, [get_weather, get_fare, find_hotel, get_time, get_platform, book_seat, cancel_ticket])


def ask(name: str, /, **arguments: object) -> tuple[str, str]:
    return name, json.dumps(arguments, ensure_ascii=False)


def with_ids(*asked: tuple[str, str]) -> list[Call]:
    return [Call(f"call_{mark_of(place, call)[1:].lower()}", *call) for place, call in enumerate(asked)]


def calling(*calls: tuple[str, str], text: str | None = None, finish_reason: str | None = None) -> Reply:
    return Reply(text, calls, finish_reason)


def weather_in(city: str) -> tuple[str, str]:
    return ask("get_weather", city=city)


def trip(question: str, *rounds: Reply, **options: Any) -> Conversation:
    return Conversation(question, rounds, toolkit, **options)


TIME = ask("get_time")
_ROOM = ask("find_hotel", city="Beppu", nights=2)

CONVERSATIONS = {
    "no tool needed": trip("Good morning from Otaru."),
    "one call": trip("Do I need a coat in Sapporo?", calling(weather_in("Sapporo"))),
    "another tool": trip(
        "What is the express fare from Kobe to Sendai?",
        calling(ask("get_fare", destination="Sendai", origin="Kobe", express=True)),  # not the function's order
        earlier=[{"role": "system", "content": "You help travellers in Japan."}],
    ),
    "three rounds": trip(
        "Check the time, then the weather in Nikko, then find a hotel there.",
        calling(TIME),
        calling(weather_in("Nikko")),
        calling(ask("find_hotel", city="Nikko", nights=1)),
    ),
    "two calls at once": trip("What is the weather in Nara and Naha?", calling(weather_in("Nara"), weather_in("Naha"))),
    "text beside calls": trip(
        "Find me a hotel in Ise, and tell me the time and the weather.",
        calling(ask("find_hotel", city="Ise", nights=4), TIME, weather_in("Ise"), text="Let me look that up."),
    ),
    "the same call twice": trip(
        "Find two rooms in Beppu, and the cheap fare from Gifu.",
        calling(_ROOM, ask("get_fare", origin="Gifu", destination="Beppu", express=False), _ROOM),
    ),
    "a longer chat": trip(
        "Give me the weather in Uji and Akita, and then see whether Uji's has changed.",
        calling(weather_in("Uji"), weather_in("Akita")),
        calling(weather_in("Uji"), text="Both are mild today, and Akita is the milder of the two by some way."),
        earlier=[
            {"role": "user", "content": "What time is it?"},
            {"role": "assistant", "content": None, "tool_calls": [Call("call_old", *TIME).as_json()]},
            {"role": "tool", "tool_call_id": "call_old", "content": '{"time": "09:40"}'},
            {"role": "assistant", "content": "It is 09:40."},
        ],
        results_change=True,
    ),
}
