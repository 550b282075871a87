"""The exercise of 15_frameworks."""

import copy
from collections.abc import Callable
from functools import partial
from itertools import zip_longest
from random import Random
from typing import Any

from .kit import Call, Exercise, Json, Wrong, attempt, counted, dig, listed, shorten, to_json, varied

# Some messages, and the same in Anthropic's form. Both are written from the same values, so neither is derived.
Passage = tuple[list[Json], list[Json]]

_FIELDS = {
    "text": {"text": "the message's `content`"},
    "tool_use": {
        "id": "the call's `id`",
        "name": "the function's `name`",
        "input": "the function's `arguments`, parsed with `json.loads`",
    },
    "tool_result": {"tool_use_id": "the message's `tool_call_id`", "content": "the message's `content`, as it is"},
}


def _said(role: str, text: str, **more: Any) -> Passage:
    return [{"role": role, "content": text, **more}], [{"role": role, "content": text}]


def _question(random: Random, **more: Any) -> Passage:
    return _said("user", f"What has become of my orders from week {random.randint(1, 52)}?", **more)


def _answer(random: Random, **more: Any) -> Passage:
    return _said("assistant", f"It will all be with you in {random.randint(2, 30)} days.", **more)


def _round_of(answered: list[tuple[str, str, Json, str]], **reply: Any) -> Passage:
    """`answered` holds each call's id, name, arguments and result."""
    calls = []
    results = []
    uses = []
    blocks = []
    for key, name, arguments, content in answered:
        calls.append(Call(key, name, to_json(arguments)).as_json())
        results.append({"role": "tool", "tool_call_id": key, "content": content})
        uses.append({"type": "tool_use", "id": key, "name": name, "input": arguments})
        blocks.append({"type": "tool_result", "tool_use_id": key, "content": content})
    words = [{"type": "text", "text": reply["content"]}] if reply.get("content") else []
    return (
        [{"role": "assistant", **reply, "tool_calls": calls}, *results],
        [{"role": "assistant", "content": words + uses}, {"role": "user", "content": blocks}],
    )


def _round(random: Random, count: int, **reply: Any) -> Passage:
    answered = []
    for number in random.sample(range(100, 1000), count):
        name = random.choice(["get_order", "track_parcel", "get_bill"])
        result = to_json({"number": number, "status": "shipped"})
        answered.append((f"call00{number}", name, {"number": number, "in_full": True}, result))
    return _round_of(answered, **reply)


def _plain_round(name: str, arguments: Json, content: str) -> Passage:
    """Its call always has the same id, as with a server that numbers the calls of each reply from 0."""
    return _round_of([("call_0", name, arguments, content)], content=None, refusal=None)


_HISTORIES: dict[str, Callable[[Random], list[Passage]]] = {
    "a question and its answer": lambda random: [_question(random), _answer(random)],
    "one call": lambda random: [_question(random), _round(random, 1, content=None), _answer(random)],
    "text that comes with a call": lambda random: [
        _question(random),
        _round(random, 1, content=f"Give me {random.randint(2, 60)} seconds."),
        _answer(random),
    ],
    "several calls at once": lambda random: [_question(random), _round(random, 3, content=None), _answer(random)],
    "a history that ends on its results": lambda random: [_question(random), _round(random, 2, content=None)],
    "a chain, with every way to say no text": lambda random: [
        _question(random),
        _round(random, 2, content=""),
        _round(random, 1),
        _round(random, 2, content=None),
        _answer(random),
    ],
    "a system message and a second question": lambda random: [
        ([{"role": "system", "content": "You answer questions for a tea shop."}], []),
        _question(random),
        _round(random, 2, content=None),
        _answer(random, tool_calls=None),
        _question(random, name="Ben"),
        _round(random, 1, content=None),
        _answer(random, refusal=None),
    ],
    "messages and ids that repeat": lambda random: [
        _said("user", "yes"),
        _plain_round("list_orders", {}, f"Error: try again in {random.randint(2, 30)} seconds."),
        _plain_round("list_orders", {}, "[]"),
        _said("assistant", "You have no orders. Shall I look again?\n"),
        _said("user", "yes"),
        _plain_round("list_orders", {}, "[]"),
    ],
    "a user who speaks straight after a result": lambda random: [
        _question(random),
        _plain_round("place_order", {"items": [{"product": "mug", "count": random.randint(2, 9)}]}, ""),
        _question(random),
        ([{"role": "system", "content": "Keep your answer short."}], []),
        _answer(random),
    ],
}


def _judge(drawn: Callable[[Random], list[Passage]], random: Random, translate: Any) -> None:
    passages = drawn(random)
    history = [message for messages, _ in passages for message in messages]
    expected = [message for _, messages in passages for message in messages]
    given = copy.deepcopy(history)
    outcome = attempt(translate, given)
    is_absent = isinstance(outcome.error, KeyError) and outcome.error.args in (("content",), ("tool_calls",))
    value = outcome.result(history, "Not every message has that key. Read it with `.get`." if is_absent else "")
    if not isinstance(value, list):
        found = "nothing" if value is None else f"a `{type(value).__name__}`"
        raise Wrong(f"Your function returned {found}. End with `return` and the new list of messages.", history)
    if given != history or value is given:
        text = "Your function changed or returned the history that it was given. Build a new list, of new dicts."
        raise Wrong(text, history)
    for index, (got, due) in enumerate(zip_longest(value, expected, fillvalue=...)):
        if problem := _difference(got, due, later=value[index + 1 :]):
            raise Wrong(f"For the history below, look at `[{index}]` of your list. {problem}", history)


def _difference(got: Any, due: Any, later: list[Any]) -> str:
    """What is wrong with one translated message, if anything. `...` stands for one that is not there."""
    if got is ...:
        if "tool_result" in _types(due):
            return "The list ends before it, and the last results are lost. A history can end on a tool message."
        return f"The list ends before it, so this is lost: `{shorten(to_json(due), 120)}`."
    if not isinstance(got, dict) or "role" not in got:
        return f"It is `{shorten(repr(got))}`, and should be a dict with a `role` and a `content`."
    if got["role"] == "system":
        return "It is a system message. Leave it out: Anthropic takes that text as `system=`."
    if got["role"] == "tool":
        return "Anthropic has no `tool` role. A result is a `tool_result` block, in a `user` message."
    if due is ...:
        return f"It is one message too many: `{shorten(repr(got), 120)}`."
    if got["role"] != due["role"]:
        return f"Its role is `{got['role']}`, where the `{due['role']}` message with {_described(due)} is due."
    if extra := [key for key in got if key not in due]:
        return (
            f"It still has `{extra[0]}`, which Anthropic does not know. A message has a `role` and a `content` alone."
        )
    if isinstance(due["content"], list):
        return _difference_in_blocks(got, due, later)
    if got.get("content") in (due["content"], [{"type": "text", "text": due["content"]}]):
        return ""
    return f"It should keep its text, `{due['content']!r}`, and holds `{shorten(repr(got.get('content')))}`."


def _difference_in_blocks(got: Json, due: Json, later: list[Any]) -> str:
    blocks = got.get("content")
    kinds = _types(got)
    due_kinds = _types(due)
    if not isinstance(blocks, list):
        return f"Its `content` should be a list, of {_described(due)}, and is `{shorten(repr(blocks))}`."
    if "text" in kinds and "text" not in due_kinds:
        return "It has a `text` block, though the history has no text here. The API refuses an empty one."
    if "text" in due_kinds and kinds[:1] != ["text"]:
        return "The reply has text as well as calls. Keep it, as a `text` block in front of the `tool_use` blocks."
    is_short = set(kinds) == {"tool_result"} and len(kinds) < len(due_kinds)
    if is_short and later and "tool_result" in _types(later[0]):
        return "The results of one reply are spread over several messages. Put them all in one `user` message."
    if kinds != due_kinds:
        return f"It should hold {_described(due)}, and holds {_described(got)}."
    for block, due_block in zip(blocks, due["content"], strict=True):
        kind = due_block["type"]
        for field, source in _FIELDS[kind].items():
            if block.get(field) != due_block[field]:
                found = f"is `{shorten(repr(block[field]))}`" if field in block else "is missing"
                return f"In a `{kind}` block, `{field}` {found}. It should be {source}: `{due_block[field]!r}`."
        extra = [key for key in block if key not in due_block and (key, block[key]) != ("is_error", False)]
        if extra:
            return f"A `{kind}` block has no `{extra[0]}` here. Its keys are `{'`, `'.join(due_block)}`."
    return ""


def _types(message: Any) -> list[str]:
    return [str(dig(block, "type")) for block in listed(dig(message, "content"))]


def _described(message: Json) -> str:
    if isinstance(message["content"], str):
        return f"the text `{message['content']}`"
    kinds = _types(message)
    counts = [
        counted(kinds.count(kind), "block") + (" without a `type`" if kind == "None" else f" of type `{kind}`")
        for kind in dict.fromkeys(kinds)
    ]
    return " and ".join(counts) or "no block"


TO_ANTHROPIC = Exercise(
    name="to_anthropic",
    parameters=("messages",),
    starter='''\
def to_anthropic(messages):
    """Return the same history, with calls and results as Anthropic's blocks."""
    ...  # TODO''',
    hints=(
        (
            "Go through the messages with one branch for each of the four rules. "
            'In a dict, a call\'s name is `call["function"]["name"]`, and its arguments are still a string.'
        ),
        (
            "At a tool message, look at the message before it. If that was a tool message too, "
            "add your block to the `content` of the last message that you built. If not, start a new `user` message."
        ),
    ),
    solution="""\
def to_anthropic(messages):
    translated = []
    for message in messages:
        if message["role"] == "tool":
            if translated[-1]["role"] == "assistant":  # the first result of this reply
                translated.append({"role": "user", "content": []})
            result = {
                "type": "tool_result",
                "tool_use_id": message["tool_call_id"],
                "content": message["content"],
            }
            translated[-1]["content"].append(result)
        elif message.get("tool_calls"):
            blocks = []
            if message.get("content"):
                blocks.append({"type": "text", "text": message["content"]})
            for call in message["tool_calls"]:
                use = {
                    "type": "tool_use",
                    "id": call["id"],
                    "name": call["function"]["name"],
                    "input": json.loads(call["function"]["arguments"]),
                }
                blocks.append(use)
            translated.append({"role": "assistant", "content": blocks})
        elif message["role"] != "system":
            translated.append({"role": message["role"], "content": message["content"]})
    return translated""",
    skeleton="""\
def to_anthropic(messages):
    translated = []
    for message in messages:
        if message["role"] == "tool":
            if ____:  # this is the first result of its reply
                translated.append({"role": "user", "content": []})
            translated[-1]["content"].append(____)  # a tool_result block
        elif message.get("tool_calls"):
            blocks = []
            if message.get("content"):
                blocks.append(____)  # a text block
            for call in message["tool_calls"]:
                blocks.append(____)  # a tool_use block, with its arguments parsed
            translated.append({"role": "assistant", "content": blocks})
        elif message["role"] != "system":
            translated.append(____)  # a new dict, with only the role and the content
    return translated""",
    situations=varied({title: partial(_judge, drawn) for title, drawn in _HISTORIES.items()}),
)

EXERCISES = [TO_ANTHROPIC]
