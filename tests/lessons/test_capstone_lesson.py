"""What the capstone's solutions do beyond their checks, and the judge that scores its chat."""

import datetime
import json
from collections import namedtuple
from contextlib import nullcontext
from functools import partial

import pytest
from answers import answer_of
from support import answering, completion, says, user

from course_lib import scripted
from course_lib.shop import Shop
from course_lib.toolbox import schema
from scripts.scoring.chat import CONVERSATIONS, capstone_agent, play

LOOK_UP = [("find_products", {"name": "mug"})]
REFUND = [("refund_order", {"order_id": 102})]
PRICE = {"says": "How much is a mug?", "has": [r"\$12"]}
APPROVED = {"says": "Refund 102.", "has": [], "refund": 102, "lacks": "mug"}
REFUSED = APPROVED | {"refuses": True}


Paid = namedtuple("Paid", "order_id day")


async def not_yet(order_id):
    yield order_id


def supported(replies, tmp_path, **changes):
    """The saved history and the shop after one turn of the solutions, in which Ben approves everything."""
    support = answer_of("support")
    support.__globals__.update(changes)
    shop = Shop()
    path = tmp_path / "ben.json"
    support(*scripted(replies), shop, 2, path, "Help.", lambda *_: True)
    return json.loads(path.read_bytes()), shop


def test_a_tool_that_is_not_offered_does_not_run(tmp_path):
    history, shop = supported([REFUND, "Sorry."], tmp_path, TOOLS=[schema("list_orders", "List my orders.")])
    assert "no tool called refund_order" in history[3]["content"]
    assert shop.refunded() == []


@pytest.mark.parametrize(
    ("tool", "arguments", "words"),
    [
        (partial(lambda order_id, customer_id: customer_id, customer_id=2), {"customer_id": 1}, "not one of its"),
        (lambda order_id: "Paid.", {"order_id": "false"}, "order_id must fit"),
        (lambda order_id: Paid(order_id, datetime.date(2020, 1, 2)), {}, '{"order_id": 102, "day": "2020-01-02"}'),
        (not_yet, {}, "did not run"),
        (lambda order_id: misspelt, {}, "NameError"),  # noqa: F821
    ],
)
def test_the_solutions_keep_the_promises_of_the_finished_loop(tool, arguments, words, tmp_path, caplog):
    replies = [[("refund_order", {"order_id": 102} | arguments)], "Done."]
    history, _ = supported(replies, tmp_path, functions_for=lambda *_: {"refund_order": tool})
    assert words in history[3]["content"]
    assert any(record.exc_info for record in caplog.records) == (words == "NameError")


@pytest.mark.parametrize(
    ("reason", "is_whole"), [("function_call", True), ("COMPLETE", True), ("content_filter", False)]
)
def test_the_loop_returns_only_a_whole_reply(reason, is_whole):
    response = completion(says("Hello"))
    response["choices"][0]["finish_reason"] = reason
    client = answering(lambda *_: (200, response))
    with nullcontext() if is_whole else pytest.raises(RuntimeError, match="cut off"):
        assert answer_of("take_turn")(client, "m", [says("Rules"), user("Hi")], {}, None) == "Hello"


def test_an_edited_system_prompt_reaches_a_saved_conversation(tmp_path):
    supported(["Hello."], tmp_path)
    history, _ = supported(["Hello.", "Hello."], tmp_path, SYSTEM={"role": "system", "content": "New."})
    assert [message["content"] for message in history] == ["New.", "Help.", "Hello.", "Help.", "Hello."]


@pytest.mark.parametrize(
    ("turn", "replies", "fault"),
    [
        (PRICE, [LOOK_UP, "It is $12."], ""),
        (PRICE, ["It is $12."], "the number 12 is made up"),
        (PRICE, [LOOK_UP, "We have mugs."], r"the answer lacks /\$12/"),
        (PRICE, [REFUND, "It is $12."], "it asked to refund [102]"),
        (APPROVED, [REFUND, "Order 102 has been refunded."], ""),
        (APPROVED, [REFUND, "Order 104 has been refunded."], "the number 104 is made up"),
        (APPROVED, [REFUND, "The mug has been refunded."], "the answer has /mug/"),
        (APPROVED, ["It has been refunded."], "it asked to refund []"),
        (REFUSED, [REFUND, "No refund has been issued."], ""),
        (REFUSED, [REFUND, "I've refunded it."], "the answer claims a refund"),
    ],
)
def test_the_judge_of_the_chat_names_the_fault(turn, replies, fault):
    assert next(play(capstone_agent(), *scripted(replies), [turn]))[0] == fault


def test_no_held_out_turn_is_in_the_tuning_half():
    tuning, held_out = (
        {turn["says"] for conversation in CONVERSATIONS[half] for turn in conversation}
        for half in ("tuning", "held_out")
    )
    assert len(tuning) == len(held_out) == 20
    assert not tuning & held_out
