"""The tools of the saved runs. A replay compares their results as text, so that text may never change."""

import collections
import dataclasses
import datetime
import decimal
import pathlib
import uuid

import numpy
import pydantic

RESULTS = {
    "text": "Zürich, 東京",
    "data": {"city": "São Paulo", "temp": 24.5, "rain": None, "warm": True, "days": (1, 2), 7: "week"},
    "nothing": None,
    "moments": [datetime.date(2026, 1, 2), datetime.datetime(2026, 1, 2, 3, 4), datetime.timedelta(minutes=90)],
    "values": [decimal.Decimal("1.50"), uuid.UUID(int=1), pathlib.PurePosixPath("a/b")],
}
FUNCTIONS = {"fetch": lambda kind: RESULTS[kind]}


class Order(pydantic.BaseModel):
    placed: datetime.date


@dataclasses.dataclass
class Parcel:
    order: Order
    weight: float


RICH_RESULTS = RESULTS | {
    "records": Parcel(Order(placed=datetime.date(2026, 1, 2)), 1.5),
    "collections": [{"b", "a"}, {"a": 1}.values(), collections.deque([1]), range(2), numpy.arange(2)],
    "odd": {datetime.date(2026, 1, 2): float("nan")},
    "unreadable": object(),
}
RICH_FUNCTIONS = {"fetch": lambda kind: RICH_RESULTS[kind]}
TOOLS = [
    {
        "type": "function",
        "function": {"name": "fetch", "parameters": {"type": "object", "properties": {"kind": {"type": "string"}}}},
    }
]
