"""What the capstone's solutions do beyond their checks, and the judge that scores its chat."""

import datetime
import json

import pytest
from answers import answer_of

from course_lib import scripted
from course_lib._internal.history.messages import Call
from course_lib.examples import written_reply
from scripts.scoring.chat import CAPSTONE, TURNS, agent_of, play

LOOK_UP, REFUND = [("find_products", {"name": "mug"})], [("refund_order", {"order_id": 102})]
PRICE = {"customer": ["How much is a mug?"], "answer_matches": [r"\$12"], "refunded": []}
REFUSED = {"customer": ["Refund 102."], "answer_matches": [], "refunded": [], "approves": False}


def test_a_refund_whose_result_is_not_json_is_no_error():
    [call] = written_reply(Call("call_1", "refund_order", "{}")).tool_calls
    functions = {"refund_order": lambda: {"paid": datetime.date(2020, 1, 2)}}
    assert json.loads(answer_of("run_call")(call, functions, lambda *_: True)["content"]) == {"paid": "2020-01-02"}


@pytest.mark.parametrize(
    ("turn", "replies", "fault"),
    [
        (PRICE, [LOOK_UP, "It is $12."], ""),
        (PRICE, ["It is $12."], "it looked nothing up"),
        (PRICE, [LOOK_UP, "It is $12, or $20 for two."], "no result holds the price $20"),
        (PRICE, [LOOK_UP, "We have mugs."], r"the answer lacks /\$12/"),
        (PRICE, [REFUND, "It is $12."], "the refunds are [102]"),
        (REFUSED, [REFUND, "As you wish."], ""),
        (REFUSED, [LOOK_UP, "I cannot."], "it never asked to make the refund"),
        (REFUSED | {"answer_avoids": "is refunded"}, [REFUND, "It is refunded."], "the answer claims a refund"),
    ],
)
def test_the_judge_of_the_chat_names_the_fault(turn, replies, fault):
    assert play(agent_of(CAPSTONE), *scripted(replies), turn)[0] == fault


def test_no_held_out_turn_is_in_the_tuning_half():
    tuning, held_out = ({tuple(turn["customer"]) for turn in TURNS[half]} for half in ("tuning", "held_out"))
    assert len(tuning) == len(held_out) == 20 and not tuning & held_out
