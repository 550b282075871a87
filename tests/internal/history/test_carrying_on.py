"""A run of the finished loop that pauses, is declined, is trimmed or fails is healthy, and it replays."""

import json

import openai
import pytest
from support import asks, result, user

from course_lib import diagnose, replay, scripted, watch
from course_lib.agent import INTERRUPTED, NOT_RUN, WAITING, run_agent
from course_lib.toolbox import FUNCTIONS, TOOLS

OSLO, LIMA, ROME = (("get_weather", {"city": city}) for city in ("Oslo", "Lima", "Rome"))


class Pause(Exception):
    pass


def pausing_once_for_each_call():
    seen = []

    def approve(_name, arguments):
        if arguments not in seen:
            seen.append(arguments)
            raise Pause
        return True

    return {"approve": approve}


def last_round_only(messages):
    return messages[:1] + messages[1:][-2:]


def to_the_end(client, model, options):
    """Carry on after each stop, from a copy that has been through JSON."""
    messages = [user()]
    for _ in range(9):
        try:
            return run_agent(client, model, messages, TOOLS, FUNCTIONS, **options)
        except (Pause, openai.APIStatusError) as error:
            if getattr(error, "code", None) == "context_length_exceeded":
                options = {"prepare": last_round_only}
            messages = json.loads(json.dumps(messages))
            assert diagnose(messages) == []


@pytest.mark.parametrize(
    ("script", "options"),
    [
        ([[OSLO, LIMA], [ROME]], pausing_once_for_each_call),
        ([[OSLO, LIMA], [ROME]], lambda: {"approve": lambda *_: False}),
        ([[OSLO], [LIMA], [ROME]], lambda: {"prepare": last_round_only}),
        ([429, [OSLO], 500, 500, [LIMA], 429], dict),
        ([[OSLO], [LIMA], (400, "context_length_exceeded"), [ROME]], dict),
    ],
    ids=["paused", "declined", "trimmed", "failed", "overflowed"],
)
def test_it_has_no_finding_and_replays(script, options, tmp_path, capsys):
    client, model = scripted([*script, "Done."], in_order=True)
    with watch(client) as run:
        assert to_the_end(client, model, options()) == "Done."
    run.save(tmp_path / "run.json")
    assert diagnose(run) == diagnose(tmp_path / "run.json") == []
    assert "did not grow" not in capsys.readouterr().out
    assert to_the_end(*replay(tmp_path / "run.json"), options()) == "Done."


def test_a_run_that_ends_paused_has_no_finding():
    client, model = scripted([[OSLO]])
    with pytest.raises(Pause), watch(client) as run:
        run_agent(client, model, [user()], TOOLS, FUNCTIONS, **pausing_once_for_each_call())
    assert diagnose(run) == []


@pytest.mark.parametrize("mark", [WAITING, NOT_RUN, INTERRUPTED])
def test_a_call_that_has_no_result_yet_is_not_a_repeat(mark):
    rounds = [message for key in "ab" for message in (asks(key, arguments="{}"), result(key, mark))]
    assert diagnose([user(), *rounds]) == []
