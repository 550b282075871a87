"""What the capstone's solutions do beyond their checks, and the judge that scores its chat."""

import datetime
import json

import pytest
from answers import answer_of

from course_lib import scripted
from course_lib._internal.history.messages import Call
from course_lib.examples import written_reply
from scripts.scoring.chat import CONVERSATIONS, capstone_agent, play

LOOK_UP = [("find_products", {"name": "mug"})]
REFUND = [("refund_order", {"order_id": 102})]
PRICE = {"says": "How much is a mug?", "has": [r"\$12"]}
APPROVED = {"says": "Refund 102.", "has": [], "refund": 102, "lacks": "mug"}
REFUSED = APPROVED | {"refuses": True}


def test_a_refund_whose_result_is_not_json_is_no_error():
    [call] = written_reply(Call("call_1", "refund_order", "{}")).tool_calls
    functions = {"refund_order": lambda: {"paid": datetime.date(2020, 1, 2)}}
    assert json.loads(answer_of("run_call")(call, functions, lambda *_: True)["content"]) == {"paid": "2020-01-02"}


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
