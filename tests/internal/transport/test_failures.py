"""A failing server gives an `openai` error that names it, keeps its words, and gives the next step."""

import asyncio
import json
import re
import socket
import ssl
import threading
from contextlib import contextmanager

import httpx2
import openai
import pytest
import trustme
from support import KEY, ask, completion, events, executed, loopback, says, user

from course_lib import connect, connect_async, replay, show, watch
from course_lib._internal.transport import waiting
from course_lib.agent import run_agent
from course_lib.toolbox import FUNCTIONS, TOOLS

NO_REPLY = openai.APIResponseValidationError
SIGN_IN = b"<!doctype html><html><style>p {color: red}</style><body><p>Sign in to Campus Wi-Fi</p></body></html>"


def error(message, code=None):
    return {"error": {"message": message, "code": code}}


# status, body, class, the server's words, the next step, attempts
FAILURES = [
    (200, error("Upstream is busy.", 502), NO_REPLY, "Upstream is busy.", "again in a minute", 1),
    (200, {"error": "model not found"}, NO_REPLY, "model not found", "spelling of COURSE_MODEL", 1),
    (200, SIGN_IN, NO_REPLY, "Sign in to Campus Wi-Fi", "sign in to this network", 1),
    (200, {"choices": []}, NO_REPLY, '"choices": []', "Run the cell again", 1),
    (200, {"choices": [{"message": None}]}, NO_REPLY, '"message": null', "Run the cell again", 1),
    (200, b'{"choices": [{"mess', NO_REPLY, '[{"mess', "Run the cell again", 1),
    (200, b"", NO_REPLY, "nothing at all", "Run the cell again", 1),
    (400, [error("API key not valid.", 400)], openai.BadRequestError, "key not valid.", "Check OPENAI_API_KEY", 1),
    (400, error("Function tools with reasoning_effort are not"), openai.BadRequestError, "effort are", "lesson 10", 1),
    (400, error("tiny does not support tools"), openai.BadRequestError, "tiny does not", "not set up for tools", 1),
    (401, error(f"Incorrect key: {KEY}."), openai.AuthenticationError, "Incorrect key", "Check OPENAI_API_KEY", 1),
    (403, b"", openai.PermissionDeniedError, "gave no reason", "Access was denied", 1),
    (404, error("`m` is gone.", "model_not_found"), openai.NotFoundError, "`m` is gone.", "or retired", 1),
    (404, error("No endpoints found that support tool use."), openai.NotFoundError, "No endp", "set up for tools", 1),
    (404, b"404 page not found", openai.NotFoundError, "page not found", "Check OPENAI_BASE_URL", 1),
    (429, error("Over quota.", "insufficient_quota"), openai.RateLimitError, "Over quota.", "will not help", 1),
    (429, error("Slow down.", "rate_limit_exceeded"), openai.RateLimitError, "Slow down.", "Wait a minute", 3),
    (500, b"", openai.InternalServerError, "gave no reason", "server's side", 3),
    (502, b"<h1>Bad gateway</h1>" * 9000, openai.InternalServerError, "Bad gateway", "server's side", 3),
]


def fails(kind, client, **more):
    """The error of one request, sync or async, and the picture of it."""

    async def ask_async():
        response = await ask(client, **more)
        return [chunk async for chunk in response]

    with pytest.raises(kind) as caught, watch(client) as run:
        asyncio.run(ask_async()) if isinstance(client, openai.AsyncOpenAI) else list(ask(client, **more))
    assert type(caught.value) is kind
    assert len(str(caught.value)) < 1200
    assert len(caught.value._render_traceback_()) <= 4
    return str(caught.value), run


@pytest.mark.parametrize("number", range(len(FAILURES)))
def test_a_bad_reply(number):
    status, body, kind, words, step, attempts = FAILURES[number]
    connector = connect_async if number % 2 else connect
    seen = []
    with loopback(lambda *_: seen.append(1) or (status, body)) as url:
        text, run = fails(kind, connector("m", base_url=url, api_key=KEY)[0])
    assert [part for part in (httpx2.URL(url).netloc.decode(), words, step) if part not in text] == []
    assert (len(seen), len(run.exchanges)) == (attempts, 1)
    assert re.search(rf"!! Request 1 .*\({status}\)", repr(show(run)))


def test_an_error_keeps_the_fields_that_programs_read():
    refusal = 429, error("Over quota.", "insufficient_quota")
    with loopback(lambda *_: refusal) as url, pytest.raises(openai.RateLimitError) as caught:
        ask(connect("m", base_url=url)[0])
    assert (caught.value.code, caught.value.status_code) == ("insufficient_quota", 429)


def test_a_server_with_no_responses_api_is_not_told_that_its_address_is_wrong():
    with loopback(lambda *_: (404, b"")) as url, pytest.raises(openai.NotFoundError, match="no Responses API"):
        connect("m", base_url=url)[0].responses.create(model="m", input="Hello")


def test_a_plain_client_gets_the_advice_inside_watch():
    with loopback(lambda *_: (401, error("Who?"))) as url:
        text, _ = fails(openai.AuthenticationError, openai.OpenAI(base_url=url, api_key=KEY))
    assert "Check OPENAI_API_KEY" in text


@pytest.mark.parametrize("body", [error("Upstream is busy."), SIGN_IN, {"choices": []}, b'{"choices": [{"mess'])
def test_run_agent_on_a_plain_client_raises_an_openai_error(body):
    with (
        loopback(lambda *_: (200, body)) as url,
        pytest.raises(openai.OpenAIError, match=r"127\.0\.0\.1 sent no reply"),
    ):
        run_agent(openai.OpenAI(base_url=url, api_key=KEY), "m", [user()], TOOLS, FUNCTIONS)


@contextmanager
def raw_server(handle):
    """Gives the port, and the list of connections so far."""
    connections = []

    def accept(listener):
        while True:
            try:
                connection, _ = listener.accept()
            except OSError:
                return
            connections.append(connection)
            handle(connection)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=accept, args=[listener], daemon=True).start()
        yield listener.getsockname()[1], connections
    for connection in connections:
        connection.close()


@pytest.fixture
def no_backoff(monkeypatch):
    monkeypatch.setattr("openai._base_client.BaseClient._calculate_retry_timeout", lambda *_, **__: 0)


@pytest.mark.parametrize("connector", [connect, connect_async])
def test_a_server_that_hangs_up(connector, no_backoff):
    with raw_server(lambda connection: (connection.recv(9999), connection.close())) as (port, connections):
        text, _ = fails(openai.APIConnectionError, connector("m", base_url=f"http://127.0.0.1:{port}/v1")[0])
    assert f"127.0.0.1:{port} hung up" in text
    assert len(connections) == 3


@pytest.mark.slow
@pytest.mark.parametrize("connector", [connect, connect_async])
def test_a_server_that_never_answers(connector):
    with raw_server(lambda _: None) as (port, connections):
        client, _ = connector("m", base_url=f"http://127.0.0.1:{port}/v1", timeout=1)
        text, _ = fails(openai.APITimeoutError, client)
    assert f"127.0.0.1:{port} took the request, and then said nothing for 1 second" in text
    assert len(connections) == 1


def test_a_slow_server_is_named_while_we_wait(monkeypatch):
    told, notices = threading.Event(), []
    monkeypatch.setattr(waiting, "SECONDS_BEFORE_NOTICE", 0.01)
    monkeypatch.setattr(waiting, "_show_notice", lambda server: notices.append(server) or told.set() or notices.clear)

    def respond(*_):
        told.wait(30)
        return 200, completion(says(notices[0]))

    with loopback(respond) as url:
        assert ask(connect("m", base_url=url)[0]).choices[0].message.content in url
    assert notices == []


@pytest.mark.slow  # Windows takes seconds to refuse a connection
def test_a_server_that_is_down_is_tried_as_often_as_the_sdk_tries(no_backoff):
    with loopback(None) as url:
        client, _ = connect("m", base_url=url)
    tries = []
    client._client.event_hooks["request"].append(tries.append)
    text, run = fails(openai.APIConnectionError, client)
    assert "Start the server" in text
    assert "ollama" not in text.lower()
    assert len(tries) == 3
    assert "Could not connect" in show(run)._repr_html_()


def test_a_certificate_that_is_not_trusted(no_backoff):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)

    def shake_hands(connection):
        try:
            context.wrap_socket(connection, server_side=True).close()
        except OSError:
            return

    with raw_server(shake_hands) as (port, connections):
        text, _ = fails(openai.APIConnectionError, connect("m", base_url=f"https://127.0.0.1:{port}/v1")[0])
    assert "certificate is not trusted" in text
    assert len(connections) == 3


@pytest.mark.parametrize("connector", [connect, connect_async])
def test_a_cut_stream_fails_and_so_does_its_replay(connector, tmp_path):
    with loopback(lambda *_: (200, events([{"content": "It is"}], finish_reason=None))) as url:
        text, run = fails(openai.APIConnectionError, connector("m", base_url=url)[0], stream=True)
    assert "before its reply was complete" in text
    assert "It is" in repr(show(run))
    run.save(tmp_path / "cut.json")
    assert (
        "before its reply was complete"
        in fails(openai.APIConnectionError, replay(tmp_path / "cut.json")[0], stream=True)[0]
    )


@pytest.mark.parametrize("connector", [connect, connect_async])
def test_an_error_inside_a_stream(connector):
    with loopback(lambda *_: (200, iter([f"data: {json.dumps(error('Out of memory.'))}\n\n".encode()]))) as url:
        text, _ = fails(openai.APIError, connector("m", base_url=url)[0], stream=True)
    assert "broke off its reply with an error: Out of memory." in text


@pytest.mark.slow
def test_in_a_notebook_an_error_fits_on_a_screen():
    with loopback(lambda *_: (502, b"")) as url:
        source = [
            "from course_lib import connect\n",
            "from course_lib.agent import run_agent\n",
            f"run_agent(*connect('m', base_url={url!r}), [], [], {{}})",
        ]
        cell = {"cell_type": "code", "source": source, "outputs": [], "execution_count": None}
        cell["metadata"] = {"tags": ["raises-exception"]}
        done = executed(json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": [cell]}))
    lines = "\n".join(done.cells[0].outputs[-1].traceback).splitlines()
    assert len(lines) < 8
    assert "run_agent(" in lines[0]
    assert "InternalServerError" in lines[1]


@pytest.mark.slow
def test_stop_reaches_a_cell_that_awaits_a_silent_server():
    from jupyter_client.manager import start_new_kernel

    manager, kernel = start_new_kernel(startup_timeout=120)
    with raw_server(lambda _: threading.Timer(1, manager.interrupt_kernel).start()) as (port, _):
        cell = (
            "from course_lib import connect_async\n"
            "from course_lib._internal.transport import waiting\n"
            "waiting.SECONDS_BEFORE_NOTICE = 600  # the notice would wake the kernel too\n"
            f"client, _ = connect_async('m', base_url='http://127.0.0.1:{port}/v1')\n"
            "await client.chat.completions.create(model='m', messages=[])"
        )
        try:
            assert kernel.execute(cell, reply=True, timeout=60)["content"]["ename"] == "CancelledError"
        finally:
            kernel.stop_channels()
            manager.shutdown_kernel(now=True)
