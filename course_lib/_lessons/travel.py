"""The tools and conversations that the checks of 01 to 11 share. They are not the toolbox's, so hard-coding shows."""

import json
from dataclasses import replace
from functools import partial
from random import Random

from .kit import Call, Conversation, Drawn, Json, Reply, Toolkit, mark_of

CITIES = (
    "Sapporo Nara Kobe Sendai Nagoya Naha Fukuoka Nikko Otaru Beppu Uji Hakone Toyama Gifu Ise Kanazawa Matsue Akita "
    "Aomori Nagano Okayama Kumamoto Niigata Himeji Takayama Kamakura Morioka Tottori Shizuoka Hakodate"
).split()
TRAINS = ("Hikari", "Nozomi", "Kodama", "Sakura", "Hayabusa", "Komachi")
_CLOSING_WORDS = ("That is all sorted out.", "Here you are.", "I hope that helps!", "Have a good trip.", "There we go.")
_ASIDES = ("Let me look that up.", "One moment, please.", "I will find out.", "Checking now.")


class TimetableDown(Exception):
    """A type that the learner cannot have listed, as with any real tool."""


def get_weather(city: str) -> Json:
    """Get the current weather in a city."""
    return {"city": city, "degrees": 4 + 3 * len(str(city))}


def get_fare(origin: str, destination: str, express: bool) -> Json:
    """Get the price of a train ticket."""
    return {"yen": (1500 if express else 900) * len(f"{origin}{destination}")}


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


def with_id(random: Random, asked: tuple[str, str]) -> Call:
    return Call(f"call_{mark_of(random.random())[1:].lower()}", *asked)


def calling(*calls: tuple[str, str], text: str | None = None, finish_reason: str | None = None) -> Reply:
    return Reply(text, calls, finish_reason)


def trip(random: Random, question: str, *rounds: Reply, earlier: tuple[Json, ...] = ()) -> Conversation:
    return Conversation(question, rounds, toolkit, earlier, closing_words=random.choice(_CLOSING_WORDS))


def _no_tool(random: Random) -> Conversation:
    return trip(random, f"{random.choice(['Good morning', 'Hello', 'Greetings'])} from {random.choice(CITIES)}.")


def _one_call(random: Random) -> Conversation:
    city = random.choice(CITIES)
    question = random.choice(["What is the weather in {}?", "Is it warm in {}?", "Do I need a coat in {}?"])
    return trip(random, question.format(city), calling(ask("get_weather", city=city)))


def _another_tool(random: Random) -> Conversation:
    origin, destination = random.sample(CITIES, 2)
    return trip(
        random,
        f"What is the express fare from {origin} to {destination}?",
        calling(ask("get_fare", destination=destination, origin=origin, express=True)),  # not the function's order
        earlier=({"role": "system", "content": "You help travellers in Japan."},),
    )


def _three_rounds(random: Random) -> Conversation:
    city = random.choice(CITIES)
    return trip(
        random,
        f"Check the time, then the weather in {city}, then find a hotel there.",
        calling(ask("get_time")),
        calling(ask("get_weather", city=city)),
        calling(ask("find_hotel", city=city, nights=random.randint(1, 9))),
    )


def _two_calls(random: Random) -> Conversation:
    cities = random.sample(CITIES, 2)
    calls = (ask("get_weather", city=city) for city in cities)
    return trip(random, f"What is the weather in {' and '.join(cities)}?", calling(*calls))


def _text_beside_calls(random: Random) -> Conversation:
    city = random.choice(CITIES)
    calls = ask("find_hotel", city=city, nights=random.randint(1, 9)), ask("get_time"), ask("get_weather", city=city)
    question = f"Find me a hotel in {city}, and tell me the time and the weather."
    return trip(random, question, calling(*calls, text=random.choice(_ASIDES)))


def _same_call_twice(random: Random) -> Conversation:
    origin, city = random.sample(CITIES, 2)
    room = ask("find_hotel", city=city, nights=random.randint(1, 9))
    fare = ask("get_fare", origin=origin, destination=city, express=False)
    return trip(random, f"Find two rooms in {city}, and the cheap fare from {origin}.", calling(room, fare, room))


def _asked_again(random: Random) -> Conversation:
    first, second = random.sample(CITIES, 2)
    old_call = with_id(random, ask("get_time"))
    conversation = trip(
        random,
        f"Give me the weather in {first} and {second}, and then see whether {first}'s has changed.",
        calling(ask("get_weather", city=first), ask("get_weather", city=second)),
        calling(
            ask("get_weather", city=first),
            text=f"Both are mild today, and {second} is the milder of the two by some way.",
        ),
        earlier=(
            {"role": "user", "content": "What time is it?"},
            {"role": "assistant", "content": None, "tool_calls": [old_call.as_json()]},
            {"role": "tool", "tool_call_id": old_call.id, "content": '{"time": "09:40"}'},
            {"role": "assistant", "content": "It is 09:40."},
        ),
    )
    return replace(conversation, results_change=True)


CONVERSATIONS: dict[str, Drawn] = {
    "no tool needed": _no_tool,
    "one call": _one_call,
    "another tool": _another_tool,
    "three rounds": _three_rounds,
    "two calls at once": _two_calls,
    "text beside calls": _text_beside_calls,
    "the same call twice": _same_call_twice,
    "a longer chat": _asked_again,
}
