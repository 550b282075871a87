import json
import re
from html import unescape
from itertools import combinations

import pytest
from support import answering, asks, loopback, result, says, user

from course_lib import Exchange, Run, connect, show, watch
from course_lib._internal.history.run import Interruption
from course_lib._internal.views import play_app
from course_lib._internal.views.chart import chart_svg, dollars, plot_tokens
from course_lib._internal.views.picture import timeline_html
from course_lib._internal.views.switches import SWITCHES, run_source, source_without
from course_lib._internal.views.timeline import APPEND, ASK, DECIDE, RUN, Timeline
from course_lib.agent import run_agent
from course_lib.toolbox import FUNCTIONS, TOOLS


def words(html):
    return unescape(re.sub(r"<[^>]+>", "", html))


def run_of(*histories, reply=None):
    response = {"choices": [{"message": reply or says(), "finish_reason": "stop"}]}
    return Run("test", [Exchange("/chat/completions", {"messages": history}, 200, response) for history in histories])


def test_the_history_grows_step_by_step():
    client, model = connect("practice")
    with watch(client) as run:
        run_agent(client, model, [user("Weather in Tokyo and Paris?")], TOOLS, FUNCTIONS)
    timeline = Timeline.of_run(run).without_times()
    assert [step.phase for step in timeline.steps] == [ASK, DECIDE, RUN, APPEND, ASK, DECIDE]
    picture = timeline_html(timeline)
    assert re.findall(r'"loop-card"[^>]*data-step=.(\d)', picture) == ["0", "1", "3", "3", "5"]
    assert [step[0] for step in json.loads(unescape(re.search("data-steps='(.*?)'", picture)[1]))][2] == RUN
    last = words(picture)
    assert last.count("①") == last.count("②") == 2
    assert """asks for get_weather with '{"city": "Paris"}'""" in last
    assert "sends everything above: 4 messages, about" in last
    assert "rules, not a neural network" in last
    assert "messages[4]" not in last  # the wire cannot see whether the answer was appended


@pytest.mark.parametrize(
    ("off", "expected"),
    [
        ([], "so the loop ends"),
        (["Append the reply"], "orphan-result"),
        (["Append the result"], "← no result"),
        (["Append the reply", "Append the result"], "did not grow"),
        (["Make the result text"], "Request 2 was refused (400)"),
        (["Run the tool"], "stopped with NameError"),
        (["Stop on a text answer"], "In a text reply"),
    ],
)
def test_each_switch_shows_its_consequence(off, expected):
    assert expected in words(show(run_source(source_without(off)))._repr_html_())


def test_every_setting_of_the_switches_runs():
    for count in range(len(SWITCHES) + 1):
        for off in combinations(SWITCHES, count):
            assert source_without(off).count("# OFF") == count
            assert run_source(source_without(off)).exchanges


def test_an_exception_reaches_the_caller_and_is_the_last_step():
    client, _ = connect("practice")
    with pytest.raises(KeyError), watch(client) as run:
        raise KeyError("city")
    assert "The block stopped with KeyError" in words(show(run)._repr_html_())


def test_a_replaced_history_and_an_edited_reply_are_said_to_be_so():
    assert "opens another conversation" in repr(show(run_of([user("a")], [user("b")])))
    edited = run_of([user()], [user(), asks("a", arguments="{}"), result("a")], reply=asks("a"))
    assert "changed before it was sent back" in words(show(edited)._repr_html_())


def test_markup_stays_text_in_every_field():
    attack = '"><img src=x onerror=alert(1)>`<script>`'
    history = [
        user(attack),
        asks(attack, name=attack, arguments=attack),
        result(attack, attack * 50),
        {"role": attack},
        attack,
    ]
    run = run_of(history, reply=says(attack))
    run.backend, run.stopped_by = attack, Interruption(attack, attack)
    run.exchanges.append(Exchange(attack, {"messages": history, "model": attack}, 400, {"error": attack}))
    for html in (show(history)._repr_html_(), show(run)._repr_html_()):
        assert set(re.findall(r"<(\w+)", html)) <= {"div", "span", "b", "details", "summary", "pre"}
        assert "<img src=x" in words(html)


def test_a_long_run_is_abridged_and_says_so():
    history = [user()]
    for number in range(100):
        history += [asks(f"c{number}"), result("wrong" if number == 50 else f"c{number}")]
    history += [asks("big"), result("big", "<" * 1_000_000)]
    html = show(run_of(*(history[:end] for end in range(1, len(history) + 1, 2))))._repr_html_()
    assert len(html) < 120_000
    assert "998,000 more characters left out" in html
    assert "requests left out" in html
    assert "wrong-call-id" in html


def played(*presses, app=None):
    app = app or play_app.App(*connect("practice"), "What is the weather in Tokyo?")
    for button in presses:
        assert button in app.allowed()
        app.press(button)
    return app


GUIDED_ROUND = play_app.ASK, play_app.APPEND_REPLY, play_app.RUN, play_app.APPEND_RESULT


def test_the_guided_run_lets_the_room_ask_too_early_and_ends_with_the_answer_appended():
    assert played().allowed() == {play_app.ASK, play_app.RESTART}
    app = played(*GUIDED_ROUND[:3])
    assert app.allowed() == {play_app.ASK, play_app.APPEND_RESULT, play_app.RESTART}
    assert "Append the result" not in app.guide()
    assert "Not yet. The result is in your hands" in words(played(play_app.ASK, app=app).picture())
    assert "The model will read it" in played(play_app.APPEND_RESULT, app=app).news.text
    assert "18 °C" in played(play_app.ASK, app=app).news.text
    played(play_app.APPEND_REPLY, app=app)
    assert [message["role"] for message in app.messages] == ["user", "assistant", "tool", "assistant"]


def test_a_lenient_server_does_not_derail_the_guided_run():
    replies = iter([asks("a"), says("Invented.")])
    client = answering(lambda *_: (200, {"choices": [{"message": next(replies)}]}))
    app = played(*GUIDED_ROUND[:3], play_app.ASK, app=play_app.App(client, "m", "Weather?"))
    assert "accepted the request" in app.news.text
    assert app.allowed() == {play_app.APPEND_RESULT, play_app.RESTART}


@pytest.mark.parametrize(
    ("presses", "expected"),
    [
        ([play_app.RUN], "The same call again"),
        ([play_app.APPEND_REPLY], "did not have response messages"),
        ([play_app.RUN, play_app.APPEND_RESULT], "must be a response to a preceeding"),
    ],
)
def test_after_one_answer_the_app_allows_mistakes_and_promises_nothing_of_them(presses, expected):
    app = played(*GUIDED_ROUND, play_app.ASK, play_app.RESTART, play_app.ASK, *presses)
    assert "will read it" not in app.news.text
    assert expected in words(played(play_app.ASK, app=app).picture())


def test_the_app_promises_nothing_while_a_second_call_is_open():
    app = played(*GUIDED_ROUND, app=play_app.App(*connect("practice"), "Weather in Tokyo and Paris?"))
    assert app.news.text == "Another call still needs a result."
    assert "will read it" in played(play_app.RUN, play_app.APPEND_RESULT, app=app).news.text


def test_the_app_draws_a_spent_budget():
    app = play_app.App(*connect("practice", max_requests=1), "Hello")
    app.press(play_app.ASK)
    app.press(play_app.ASK)
    assert "Stopped after 1 request" in words(app.picture())


@pytest.mark.slow
def test_the_chart_says_where_its_numbers_come_from(monkeypatch):
    shown = []
    monkeypatch.setattr("IPython.display.publish_display_data", shown.append)
    reply = {"choices": [{"message": says()}], "usage": {"prompt_tokens": 250_000}}
    with loopback(lambda *_: (200, reply)) as url:
        for client, model in (connect("m", base_url=url), connect("practice")):
            with watch(client) as run:
                run_agent(client, model, [user()], TOOLS, FUNCTIONS)
            plot_tokens(run, 2)
    assert "from 250,000 tokens in the first" in shown[0]["text/html"]
    assert "250,000 input tokens: $0.5000 at $2 a million. counted by the server" in words(shown[0]["text/html"])
    assert "estimated" in shown[1]["text/html"]


@pytest.mark.parametrize(
    ("amount", "shown"), [(0, "$0.0000"), (0.05 * 385 / 1e6, "$0.000019"), (0.0065, "$0.0065"), (1234.5, "$1,234.5000")]
)
def test_a_small_cost_keeps_its_digits(amount, shown):
    assert dollars(amount) == shown


@pytest.mark.slow
def test_the_same_numbers_give_the_same_chart():
    assert chart_svg([100, 200]) == chart_svg([100, 200]) != chart_svg([100, 300])
