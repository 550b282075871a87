"""The offline server: a path and a JSON body in, a status and a JSON body out."""

from typing import Any

from ..history.diagnosis import Refusal
from ..json_data import Json
from . import formats
from .reply import Model
from .validation import first_refusal, not_served


def serve(url_path: str, request: Any, model: Model) -> tuple[int, Json]:
    try:
        if refusal := refusal_for(url_path, request):
            raise refusal
        return 200, answer(url_path, request, model)
    except Refusal as refusal:
        details = {"type": "invalid_request_error", "param": refusal.param, "code": refusal.code}
        return refusal.status, {"error": {"message": refusal.message} | details}


def answer(url_path: str, request: Json, model: Model) -> Json:
    """The model's reply in the format that was asked for, whether or not the request is valid."""
    if url_path.endswith("/responses"):
        write = formats.response_stream if request.get("stream") else formats.response
    else:
        write = formats.stream if request.get("stream") else formats.completion
    return write(request, model(request))


def refusal_for(url_path: str, request: Any) -> Refusal | None:
    if not url_path.endswith(("/chat/completions", "/responses")):
        return Refusal(not_served(url_path).message, status=404)
    if not isinstance(request, dict):
        return Refusal("The body of the request must be a JSON object.")
    return first_refusal(url_path, request)
