"""The recording at the end of lesson 03 has to serve every loop that the lesson's check accepts."""

import openai
import pytest
from answers import RIGHT, answer_of
from support import user

from course_lib._internal.checker.no_waiting import no_waiting
from course_lib.real_chain import recorded_chain
from course_lib.toolbox import FUNCTIONS, TOOLS

QUESTION = "What is the weather where I am?"
LOOPS = {style: edits for (exercise, style), edits in RIGHT.items() if exercise == "run_agent"}


@pytest.mark.parametrize("style", LOOPS)
def test_every_right_loop_gets_the_chain_and_the_answer(style, monkeypatch):
    monkeypatch.setenv("COURSE_MODEL", "local-large")
    ran = []

    def noted(name):
        return lambda **arguments: ran.append((name, arguments)) or FUNCTIONS[name](**arguments)

    functions = {name: noted(name) for name in FUNCTIONS}
    with no_waiting({}):
        answer = answer_of("run_agent", *LOOPS[style])(*recorded_chain(), [user(QUESTION)], TOOLS, functions)
    assert ran == [("get_location", {}), ("get_weather", {"city": "Kyoto"})]
    assert "Kyoto is 16" in answer


def test_another_question_or_a_second_one_is_refused():
    loop = answer_of("run_agent")
    history = [user(QUESTION)]
    loop(*recorded_chain(), history, TOOLS, FUNCTIONS)
    for messages in ([user("And in Paris?")], [*history, user("And in Paris?")]):
        with pytest.raises(openai.BadRequestError, match="answers only"):
            loop(*recorded_chain(), messages, TOOLS, FUNCTIONS)
