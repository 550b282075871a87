"""The warm-up of 00_start_here. It shows what feedback looks like, gives no later answer away, and is never marked."""

from typing import Any

from .kit import Exercise, Wrong, shorten


def _is_a_message(message: Any) -> None:
    if not isinstance(message, dict) or set(message) != {"role", "content"}:
        raise Wrong('A message is a dict with two keys, `"role"` and `"content"`.')
    if not isinstance(message["content"], str) or not message["content"].strip():
        raise Wrong("The `content` is the question itself, as a string.")


def _is_from_the_user(message: Any) -> None:
    _is_a_message(message)
    if message["role"] != "user":
        role = shorten(repr(message["role"]))
        raise Wrong(f"The role of your message is `{role}`. The person who asks always has the role `'user'`.")


WARM_UP = Exercise(
    name="warm_up",
    parameters=None,
    starter="my_question = ...  # TODO: a message that asks a question",
    hints=("Compare it with the messages in the cells above.", "One word has to change: the value of `role`."),
    solution='my_question = {"role": "user", "content": "What is the weather in Paris?"}',
    skeleton='my_question = {"role": ____, "content": "What is the weather in Paris?"}  # who is asking?',
    situations={"it is a message": _is_a_message, "it is from the user": _is_from_the_user},
)
