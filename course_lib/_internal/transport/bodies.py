"""Turn a response into the JSON data that a saved run holds, and back."""

import json
from typing import Any

import httpx2

from ..json_data import dig, parse_json


def body_of(text: str) -> Any:
    if text.lstrip().startswith(("data:", "event:")):
        return {"sse": text}
    data = parse_json(text)
    return {"text": text} if data is None else data


def response_from(status: int, body: Any) -> httpx2.Response:
    if isinstance(dig(body, "sse"), str):
        return httpx2.Response(status, headers={"content-type": "text/event-stream"}, content=body["sse"])
    content = body["text"] if isinstance(dig(body, "text"), str) and len(body) == 1 else json.dumps(body)
    return httpx2.Response(status, headers={"content-type": "application/json"}, content=content)
