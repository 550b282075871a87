"""The errors that the API answers with, in its own words."""

from typing import Any


class Refusal(Exception):
    """A request that the API answers with an error."""

    def __init__(self, message: str, param: str | None = None, code: str | None = None, status: int = 400) -> None:
        super().__init__(message)
        self.message = message
        self.param = param
        self.code = code
        self.status = status


# OpenAI's words, with its spelling, as its users have reported them.
API_WORDS = {
    "orphan": (
        "Invalid parameter: messages with role 'tool' must be a response to a preceeding message with 'tool_calls'."
    ),
    "unanswered": (
        "An assistant message with 'tool_calls' must be followed by tool messages responding to each "
        "'tool_call_id'. The following tool_call_ids did not have response messages: {}"
    ),
    "wrong id": "Invalid parameter: 'tool_call_id' of '{}' not found in 'tool_calls' of previous message.",
    "no id": "Missing parameter 'tool_call_id': messages with role 'tool' must have a 'tool_call_id'.",
    "twice": "Invalid parameter: Duplicate value for 'tool_call_id' of '{}', in messages[{}] and messages[{}].",
    "null": "Invalid value for 'content': expected a string, got null.",
}

JSON_TYPES = {
    str: "a string",
    bool: "a boolean",
    int: "an integer",
    float: "a decimal",
    list: "an array",
    dict: "an object",
}


def missing(path: str) -> Refusal:
    return Refusal(f"Missing required parameter: '{path}'.", path, "missing_required_parameter")


def wrong_type(path: str, expected: str, value: Any) -> Refusal:
    got = "null" if value is None else JSON_TYPES.get(type(value), "an object")
    return Refusal(f"Invalid type for '{path}': expected {expected}, but got {got} instead.", path, "invalid_type")


def empty_array(path: str) -> Refusal:
    words = "empty array. Expected an array with minimum length 1, but got an empty array instead."
    return Refusal(f"Invalid '{path}': {words}", path, "empty_array")


def bad_name(path: str) -> Refusal:
    words = "string does not match pattern. Expected a string that matches the pattern '^[a-zA-Z0-9_-]+$'."
    return Refusal(f"Invalid '{path}': {words}", path, "invalid_value")


def bad_value(path: str, value: str, supported: str) -> Refusal:
    return Refusal(f"Invalid value: '{value}'. Supported values are: {supported}.", path, "invalid_value")
