"""A learner tries a test on lesson 13's own agent, so the check's right agent has to behave as that one does."""

import pytest
from answers import answer_of
from lesson_files import cells_of, read

from course_lib import scripted
from course_lib._lessons.l13_testing_agents import _agent
from course_lib.shop import Shop

SOURCES = [cell.source for cell in cells_of(read("13_testing_agents"), "code")]


def lessons_agent(is_mended):
    names = {}
    exec(SOURCES[0].replace("import matplotlib.pyplot as plt", ""), names)
    starts = ("def shop_tools", "def run_call(", "def agent", *["def run_calls"] * is_mended)
    for source in SOURCES:
        if source.startswith(starts):
            exec(source.partition("\ntest_")[0], names)
    return names["agent"]


def test_the_checks_right_agent_gives_the_lessons_history():
    calls = [("get_order", {"order_id": 9}), ("fly", {}), ("get_order", "{"), ("find_products", {"name": "mug"})]
    replies = [calls, *[[("refund_order", {"order_id": 102})]] * 5]
    ours, theirs = (agent(*scripted(replies), Shop(), "Go.") for agent in (_agent, lessons_agent(is_mended=True)))
    assert ours == theirs


def test_the_solution_finds_the_lessons_own_bug():
    with pytest.raises(Exception, match="did not have response messages"):
        answer_of("scripted_test")(lessons_agent(is_mended=False))
