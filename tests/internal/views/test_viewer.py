"""What `watch`, `show` and the saved page say about a real agent's run."""

import io
import json
import re
import threading
from contextlib import suppress
from dataclasses import replace
from html import unescape
from types import SimpleNamespace

import pytest
from openai import OpenAI
from support import answering, asks, completion, loopback, result, says, user

from course_lib import Exchange, Run, connect, scripted, show, watch, widgets
from course_lib._internal.views import viewer
from course_lib._internal.views.page import page_html
from course_lib._internal.views.timeline import Card, Notice, Timeline
from course_lib.agent import AgentStopped, run_agent
from course_lib.toolbox import FUNCTIONS, TOOLS


def words(html):
    return unescape(re.sub(r"<style.*?</style>|<pre.*?</pre>|<[^>]+>", "", html, flags=re.DOTALL))


def run_of(*rounds):
    """Each round is a history and its reply."""
    return Run(
        "test", [Exchange("/chat/completions", {"messages": sent}, 200, completion(got)) for sent, got in rounds]
    )


def cards_of(run):
    return [item for item in Timeline.of_run(run).items if isinstance(item, Card)]


@pytest.fixture
def notebook(monkeypatch):
    """Stands in for a kernel in which no thread can start and the clock stands still."""
    seen = SimpleNamespace(outputs=[], status="", picture="")

    def refuse(_):
        raise RuntimeError("can't start new thread")

    monkeypatch.setattr(threading.Thread, "start", refuse)
    monkeypatch.setattr(viewer, "kernel_shell", lambda: True)
    monkeypatch.setattr(viewer, "time", SimpleNamespace(monotonic=lambda: 100.0, sleep=lambda _: None))
    monkeypatch.setattr("IPython.display.publish_display_data", lambda data, **_: seen.outputs.append(data))
    monkeypatch.setattr(viewer.Live, "set_status", lambda _, text: setattr(seen, "status", text))
    monkeypatch.setattr(viewer.Live, "draw", lambda _, *parts: setattr(seen, "picture", "".join(parts)))
    return seen


def test_with_no_thread_the_screen_always_says_where_the_run_is(notebook):
    at_requests, at_tools = [], []

    def model(_path, body):
        at_requests.append(notebook.status or words(notebook.picture))
        number = len(at_requests)
        return 200, completion(asks(f"c{number}") if number < 5 else says())

    client = answering(model)
    tools = {"get_weather": lambda city: at_tools.append(notebook.status or words(notebook.picture))}
    with watch(client):
        run_agent(client, "m", [user()], TOOLS, tools)
    assert "Request 1 goes out. Waiting for the reply." in at_requests[0]
    assert '{"city": "c1"}' in at_tools[0]
    assert at_requests[3] == at_tools[3]
    assert at_requests[4].startswith("Waiting for the reply to request 5,")
    assert "data-steps" in notebook.picture


def test_the_game_the_switches_and_the_quiz_start_no_thread(notebook):
    widgets.play_the_app(*connect("practice"))
    assert "You are the app." in notebook.picture
    widgets.switchboard()
    assert "so the loop ends" in notebook.picture
    widgets.quiz("review")


def test_in_a_browser_tab_the_charts_and_the_chat_say_where_they_run(monkeypatch, capsys):
    monkeypatch.setattr("sys.platform", "emscripten")
    widgets.plot_tokens(Run("test"), 1)
    widgets.explore_cost(Run("test"), 1)
    widgets.chat(lambda messages: None, [])
    assert capsys.readouterr().out.count("install the full course") == 3


ROUND = [([user()], asks("a")), ([user(), asks("a"), result("a")], says())]


def slow_run():
    first, second = run_of(*ROUND).exchanges
    return Run("test", [replace(first, started=0.0, seconds=0.2), replace(second, started=12.5, seconds=0.05)])


def test_times_are_drawn_and_never_saved_with_the_notebook(notebook):
    show(slow_run())._ipython_display_()
    for timed in (notebook.picture, page_html(Timeline.of_run(slow_run()))):
        assert "Your code, running get_weather, took 12.3 s.  slowest" in words(timed)
        assert "Request 2 took 50 ms." in words(timed)
    assert "took" not in json.dumps(notebook.outputs)
    assert "took" not in words(page_html(Timeline.of_run(run_of(*ROUND))).split("<script>")[0])


def test_a_script_prints_as_it_goes_on_any_pipe(monkeypatch):
    pipe = io.BytesIO()
    monkeypatch.setattr("sys.stdout", io.TextIOWrapper(pipe, encoding="cp1252"))
    client, model = scripted([[("get_weather", {"city": "Oslo"})], "\x1b[2JCold."])
    before_the_tool = []

    def get_weather(city):
        before_the_tool.append(pipe.getvalue())
        return "x" * 1500 + "end"

    with watch(client) as run:
        run_agent(client, model, [user("Łódź?")], TOOLS, {"get_weather": get_weather})
    assert b"user: \\u0141\xf3d\\u017a?" in before_the_tool[0]
    assert b"asks for get_weather" in before_the_tool[0]
    assert b"x" * 1500 + b"end" in pipe.getvalue()
    print(show(run), flush=True)
    assert pipe.getvalue().count(b"\\x1b[2JCold.") == 2


def test_a_script_ends_with_what_was_wrong(capsys):
    client, model = connect("practice")
    with watch(client):
        for _ in range(2):
            client.chat.completions.create(model=model, messages=[user()], tools=TOOLS)
    assert "did not grow in request 2" in capsys.readouterr().out


def test_a_streamed_reply_is_printed_once_it_is_whole(capsys):
    client, model = scripted(["It is cold in Oslo today."])
    with watch(client):
        list(client.chat.completions.create(model=model, messages=[user()], stream=True))
        assert capsys.readouterr().out.endswith("reply assistant: It is cold in Oslo today.\n")


def test_watching_an_idle_client_of_your_own_points_to_the_recipes(capsys):
    with loopback(lambda *_: (200, {})) as url:
        for client in (connect("practice")[0], OpenAI(api_key="x", base_url=url)):
            with watch(client):
                pass
    printed = capsys.readouterr().out
    assert (printed.count("No request was sent."), printed.count("docs/clients.md")) == (2, 1)


def test_arguments_written_again_are_the_same_reply():
    again = asks("a", arguments='{"city":"a"}')
    cards = cards_of(run_of(([user()], asks("a")), ([user(), again, result("a")], says())))
    assert [(card.index, card.notes) for card in cards] == [(0, ()), (1, ()), (2, ()), (None, ())]


@pytest.mark.parametrize("old_round", [[], [asks("a"), result("a", "(removed)")]], ids=["trimmed", "stubbed"])
def test_a_history_that_is_made_smaller_is_no_fault_and_is_not_drawn_twice(old_round):
    run = run_of(
        ([user()], asks("a")),
        ([user(), asks("a"), result("a")], asks("b")),
        ([user(), *old_round, asks("b"), result("b")], says()),
    )
    shown = words(show(run)._repr_html_())
    assert "Request 3 sends a changed history." in shown
    assert "Your code appended 2" not in repr(Timeline.of_run(run).steps)
    assert "✗" not in shown
    assert shown.count("asks for get_weather") == 2


def test_asking_again_after_an_answer_is_no_fault():
    assert "✗" not in words(show(run_of(([user()], says()), ([user()], says())))._repr_html_())


def test_a_sub_agent_is_drawn_inside_its_call():
    call = asks("a", name="research", arguments='{"question": "Why?"}')
    run = run_of(([user()], call), ([user("Why?")], says("So.")), ([user(), call, result("a", "So.")], says()))
    assert [card.depth for card in cards_of(run)] == [0, 0, 1, 1, 0, 0]
    (notice,) = [item for item in Timeline.of_run(run).items if isinstance(item, Notice)]
    assert (notice.title, notice.is_error) == ("Inside the call to research (a):", False)


def test_indentation_and_the_end_of_a_long_result_are_in_sight():
    edit = asks("a", arguments=json.dumps({"old": "if x:\n  \ty = 1"}))
    log = "ok\n" * 4000 + "FAILED test_total"
    html = show(run_of(([user()], edit), ([user(), edit, result("a", log)], says())))._repr_html_()
    assert "if x:\n··→y = 1" in html
    assert "FAILED test_total" in words(html)
    assert re.search(r"9\d% of the next request", html)


def test_a_reply_says_whether_it_was_recorded():
    first, second = run_of(*ROUND).exchanges
    view = show(Run("test", [replace(first, source="recorded"), replace(second, source="live")]))
    for shown in (repr(view), view._repr_html_()):
        assert re.findall(r"(\w+) reply[)<]", shown) == ["recorded", "live"]


def test_without_styles_no_two_words_run_together():
    client, model = connect("practice")
    with watch(client) as run:
        run_agent(client, model, [user()], TOOLS, FUNCTIONS)
    text = words(show(run)._repr_html_())
    for phrase in ("YOUR APP ⇄ THE MODEL", "messages[0] user written by", "Request 1 sends", "model → ● Any"):
        assert phrase in text


def test_a_log_of_many_lists_them_and_opens_one(tmp_path):
    path = tmp_path / "log.jsonl"
    rows = [[user("Fine"), says()], [user("<b>Broken</b>"), result("lost")]]
    path.write_text("\n".join(json.dumps({"messages": row}) for row in rows), encoding="utf-8")
    assert repr(show(path)).index("Broken") < repr(show(path)).index("Fine")
    assert "&lt;b&gt;Broken" in show(path)._repr_html_()
    assert "orphan-result" in show(path, conversation=2)._repr_html_()


@pytest.mark.slow
def test_the_sliders_project_from_the_first_request(notebook):
    run = run_of(*ROUND)
    widgets.explore_cost(run, 1)
    total = 21 * run.tokens_of(run.exchanges[0])[0] + 550 * sum(range(21))
    assert f"21 requests, {total:,} input tokens" in words(notebook.picture)


def test_a_request_shows_what_is_wrong_with_its_tools():
    tool = {"type": "function", "function": {"name": "f", "parameters": {"type": "nonsense"}}}
    assert "✗ invalid-tool" in show({"messages": [user()], "tools": [tool]})._repr_html_()


def test_the_page_holds_all_of_a_long_history_as_text_and_no_key():
    key, text = "sk-" + "a1" * 12, "</script><img src=x> PICTURE SCRIPT"
    history = [user(f"{text} {key} number {number}.") for number in range(100)]
    for page in map(page_html, [Timeline.of_messages(history), Timeline.of_run(run_of((history, says())))]):
        assert (page.count("</script>"), page.count("<img"), page.count(key)) == (1, 0, 0)
        assert f"{text} [key hidden] number 50." in words(page)


def paused_run(approve):
    client, model = scripted([[("get_location", {}), ("get_location", {})], "Done."])
    messages = [user()]
    with pytest.raises(LookupError), watch(client) as run:
        run_agent(client, model, messages, TOOLS, FUNCTIONS, approve=approve)
    return run, messages


def test_a_paused_run_is_drawn_as_paused_and_not_as_broken(capsys):
    run, messages = paused_run(lambda *_: {}["ask a person"])
    for picture in capsys.readouterr().out, show(run)._repr_html_(), show(messages)._repr_html_(), repr(show(messages)):
        assert picture.count("Paused, with 2 calls held for approval.") == 1
        assert "✗" not in picture and "!!" not in picture
    assert "Paused" not in repr(show([*messages, user()]))


@pytest.mark.parametrize("reason", ["COMPLETE", "function_call", "eos", "MAX_TOKENS", "RECITATION", "length"])
def test_the_viewer_and_the_loop_agree_on_which_replies_are_whole(reason):
    client = answering(lambda *_: (200, completion(says(), reason)))
    messages = [user()]
    with watch(client) as run, suppress(AgentStopped):
        run_agent(client, "m", messages, TOOLS, FUNCTIONS)
    assert ("✗" in show(run)._repr_html_()) == (len(messages) == 1)
