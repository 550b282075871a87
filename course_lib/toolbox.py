"""The course's tools and their schemas. All but `real_weather` make their data up, and need no network."""

import zlib
from collections.abc import Callable
from typing import Any

import httpx2

_WEATHER = {"tokyo": (18, "clear"), "paris": (11, "rainy"), "kyoto": (16, "cloudy"), "osaka": (19, "windy")}
_SKIES = ("clear", "cloudy", "rainy", "windy")


def get_weather(city: str) -> dict[str, Any]:
    """Made-up weather for any city, the same on every call."""
    if not isinstance(city, str):
        raise TypeError(f"city must be a string, not {type(city).__name__}")
    name = city.strip().casefold()
    seed = zlib.crc32(name.encode())
    temp_c, sky = _WEATHER.get(name, (5 + seed % 23, _SKIES[seed % len(_SKIES)]))
    return {"city": city, "temp_c": temp_c, "sky": sky}


def get_location() -> dict[str, str]:
    """The traveller in the course's story is always in Kyoto."""
    return {"city": "Kyoto"}


WEATHER_TOOL: Any = {
    "type": "function",
    "function": {
        "name": "get_weather",
        "description": "Get the current weather in a city.",
        "parameters": {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]},
    },
}
LOCATION_TOOL: Any = {
    "type": "function",
    "function": {
        "name": "get_location",
        "description": "Find the city where the user is.",
        "parameters": {"type": "object", "properties": {}},
    },
}

TOOLS = [WEATHER_TOOL, LOCATION_TOOL]
FUNCTIONS: dict[str, Callable[..., Any]] = {"get_weather": get_weather, "get_location": get_location}


def schema(name: str, description: str, /, **parameters: str | dict[str, Any]) -> dict[str, Any]:
    """A tool's schema. Each parameter is required, and is given as a JSON type, such as "string", or as a schema."""
    properties = {key: {"type": kind} if isinstance(kind, str) else kind for key, kind in parameters.items()}
    shape = {"type": "object", "properties": properties, "required": list(properties)}
    return {"type": "function", "function": {"name": name, "description": description, "parameters": shape}}


PLACES_URL = "https://geocoding-api.open-meteo.com/v1/search"
FORECAST_URL = "https://api.open-meteo.com/v1/forecast"


def real_weather(city: str) -> dict[str, Any]:
    """The temperature now in "Paris" or "Paris, Texas", from Open-Meteo. Its data is under CC BY 4.0."""
    name, *regions = (part.strip() for part in city.split(","))
    places = _fetch(PLACES_URL, name=name, count=100).get("results", [])
    for place in places:
        known_as = {place.get(key, "").casefold() for key in ("admin1", "admin2", "country", "country_code")}
        if all(region.casefold() in known_as for region in regions if region):
            now = _fetch(
                FORECAST_URL, latitude=place["latitude"], longitude=place["longitude"], current="temperature_2m"
            )
            return {"city": _full_name(place), "temp_c": now["current"]["temperature_2m"], "source": "Open-Meteo.com"}
    # The model reads this, and can ask again with one of the names.
    return {"error": f"no place called {city} was found", "similar": [_full_name(place) for place in places[:5]]}


def _fetch(url: str, **query: Any) -> Any:
    return httpx2.get(url, params=query, timeout=10).raise_for_status().json()


def _full_name(place: dict[str, Any]) -> str:
    return ", ".join(place[key] for key in ("name", "admin1", "country") if place.get(key))
