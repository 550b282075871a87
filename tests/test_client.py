"""Which model `connect` gives."""

import asyncio
import socket

import openai
import pytest
from support import KEY, ask, completion, loopback, says, user

from course_lib import connect, connect_async, scripted_async, watch
from course_lib._internal.backends.practice import serve
from course_lib._internal.notebook import needs_full_course
from course_lib.agent import run_agent
from course_lib.toolbox import FUNCTIONS, TOOLS


def test_a_key_alone_opens_no_socket(monkeypatch):
    monkeypatch.setenv("COURSE_MODEL", "")
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.delattr(socket, "socket")
    client, model = connect()
    assert (isinstance(client, openai.OpenAI), model) == (True, "practice")
    assert "18 °C" in run_agent(client, model, [user()], TOOLS, FUNCTIONS)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({}, "no API key is set"),
        ({"api_key": f"“{KEY}”"}, "curly quote"),
        ({"base_url": "localhost:1/v1"}, "must start with http"),
    ],
)
def test_a_bad_setting_is_named_before_any_request(settings, words):
    with pytest.raises(openai.OpenAIError, match=words) as caught:
        connect("some-model", **settings)
    assert KEY not in str(caught.value)


@pytest.mark.parametrize("timeout", [0, -1, "30", float("nan")])
def test_a_timeout_is_a_number_of_seconds(timeout):
    with pytest.raises(ValueError, match="timeout is a number of seconds"):
        connect(timeout=timeout)


def test_an_address_with_no_model_warns():
    with loopback(None) as url, pytest.warns(UserWarning, match="base_url and api_key are unused"):
        assert connect(base_url=url)[1] == "practice"


def test_the_setting_wins_over_the_default():
    assert connect(default="local")[1] == "practice"


@pytest.mark.parametrize(("name", "by_setting"), [("local", False), ("local", True), ("recorded", False)])
def test_with_an_address_our_names_are_that_servers_models(name, by_setting, monkeypatch):
    models = []
    with loopback(lambda path, body, _: models.append(body["model"]) or serve(path, body)) as url:
        if by_setting:
            monkeypatch.setenv("OPENAI_BASE_URL", url)
        client, model = connect(name, base_url=None if by_setting else url)
        run_agent(client, model, [user()], TOOLS, FUNCTIONS)
    assert models == [name, name]


def test_the_default_local_is_always_the_courses_own(monkeypatch):
    monkeypatch.setenv("COURSE_MODEL", "")
    monkeypatch.setattr("course_lib._internal.backends.local.local_backend", lambda _: pytest.exit("ours"))
    with loopback(None) as url, pytest.raises(pytest.exit.Exception, match="ours"):
        monkeypatch.setenv("OPENAI_BASE_URL", url)
        connect(default="local")


def test_the_async_clients_are_the_sdks_own():
    async def first_calls():
        clients = [connect_async()[0], scripted_async([[("get_location", {})]])[0]]
        assert all(isinstance(client, openai.AsyncOpenAI) for client in clients)
        with watch(clients[0]) as run:
            replies = [await ask(client) for client in clients]
        assert len(run.exchanges) == 1
        return [reply.choices[0].message.tool_calls[0].function.name for reply in replies]

    assert asyncio.run(first_calls()) == ["get_weather", "get_location"]


def test_a_live_model_in_a_browser_tab_says_so_and_asks_for_no_key(monkeypatch):
    monkeypatch.setattr("course_lib._internal.backends.live.in_browser", lambda: True)
    with pytest.raises(openai.OpenAIError) as caught:
        connect("some-model")
    assert caught.value._render_traceback_() == [f"OpenAIError: {needs_full_course('A model at a server')}"]


@pytest.mark.parametrize("connector", [connect, connect_async])
def test_a_server_on_this_machine_is_reached_without_the_proxy(connector, monkeypatch):
    def answering(text):
        return loopback(lambda *_: (200, completion(says(text))))

    def text_from(url):
        reply = ask(connector("m", base_url=url)[0])
        return (asyncio.run(reply) if connector is connect_async else reply).choices[0].message.content

    with answering("server") as url, answering("proxy") as proxy:
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("http_proxy", proxy.removesuffix("/v1"))
        assert text_from(url) == "server"
        monkeypatch.setattr("course_lib._internal.transport.advice.is_on_this_machine", lambda _: False)
        assert text_from(url) == "proxy"


def test_a_function_among_the_tools_is_told_where_it_belongs():
    def get_time():
        return "noon"

    with pytest.raises(TypeError, match=r"put a schema in `TOOLS`.*FUNCTIONS\['get_time'\]"):
        run_agent(*connect(), [user()], [*TOOLS, get_time], FUNCTIONS)
