"""The transport: what it needs of its dependencies, its times, its cache, and its work without threads."""

import ast
import asyncio
import threading
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import httpx2
import openai
import pytest
from support import ask, completion, events, loopback, says

from course_lib import Run, connect, connect_async, replay, scripted, scripted_async
from course_lib._internal import transport
from course_lib._internal.transport import recorder
from course_lib._internal.transport.backend import Backend, Server
from course_lib._internal.transport.clients import async_client_for, client_for
from course_lib._internal.transport.interception import around_request
from course_lib._internal.transport.recording import recording

PRIVATE_PARTS = {"_client", "_platform", "_transport", "_mounts", "_custom_headers"}


def test_the_adapter_alone_uses_private_parts_and_these_are_all():
    used = {
        (path.name, node.attr)
        for path in Path(transport.__file__).parent.glob("*.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Attribute) and node.attr[0] == "_" and node.attr[:2] != "__"
        if ast.unparse(node.value) != "self"
    }
    assert used == {("adapter.py", name) for name in PRIVATE_PARTS}


@pytest.mark.parametrize("kind", [openai.OpenAI, openai.AsyncOpenAI])
def test_each_private_part_is_still_what_the_adapter_takes_it_for(kind):
    with loopback(None) as url:
        client = kind(base_url=url, api_key="x")
    assert client._platform is None
    assert client.with_options(default_headers={"a": "b"})._custom_headers == {"a": "b"}
    assert isinstance(client._client, httpx2.Client | httpx2.AsyncClient)
    assert isinstance(client._client._transport, httpx2.BaseTransport | httpx2.AsyncBaseTransport)
    assert isinstance(client._client._mounts, dict)


def texts_from(client, stream):
    """The text of one reply, from a sync or an async client."""

    async def texts_async():
        response = await ask(client, stream=stream)
        return [chunk async for chunk in response] if stream else response

    response = asyncio.run(texts_async()) if isinstance(client, openai.AsyncOpenAI) else ask(client, stream=stream)
    if stream:
        return "".join(chunk.choices[0].delta.content or "" for chunk in response)
    return response.choices[0].message.content


@pytest.fixture
def no_threads(monkeypatch):
    def refuse(_):
        raise RuntimeError("can't start new thread")

    return lambda: monkeypatch.setattr(threading.Thread, "start", refuse)


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("is_async", [False, True])
def test_no_offline_model_needs_a_thread(is_async, stream, no_threads, tmp_path):
    no_threads()
    client, _ = (scripted_async if is_async else scripted)(["Hello there."])
    with recording(client) as run:
        assert texts_from(client.with_options(timeout=9), stream) == "Hello there."
    run.save(tmp_path / "run.json")
    assert texts_from(replay(tmp_path / "run.json")[0], stream) == "Hello there."
    assert not texts_from((connect_async if is_async else connect)("practice")[0], stream)


@pytest.mark.parametrize("make", [client_for, async_client_for])
def test_a_cache_is_asked_first_and_the_run_says_who_answered(make, no_threads, tmp_path):
    prepared, cached = [], [(200, completion(says("from the cache"))), None]
    with loopback(lambda *_: (200, completion(says("from the server")))) as url:
        client = make(Backend("test", "m", Server(url, prepare=prepared.append, cache=lambda *_: cached.pop())))
        with recording(client) as run:
            assert texts_from(client, False) == "from the server"
            no_threads()
            assert texts_from(client, False) == "from the cache"
    run.save(tmp_path / "run.json")
    assert [exchange.source for exchange in Run.load(tmp_path / "run.json").exchanges] == ["live", "recorded"]
    assert len(prepared) == 1


@pytest.mark.parametrize("make", [client_for, async_client_for])
def test_a_server_in_this_process_needs_no_thread(make, no_threads):
    with loopback(None) as url:
        reply = httpx2.Response(200, json=completion(says("from here")))
        client = make(Backend("test", "m", Server(url, cache=lambda *_: None, in_process=lambda _: reply)))
        no_threads()
        with recording(client) as run:
            assert texts_from(client, False) == "from here"
    assert run.exchanges[0].source == "live"


@pytest.fixture
def clock(monkeypatch):
    now = [100.0]
    monkeypatch.setattr(recorder, "time", SimpleNamespace(perf_counter=lambda: now[0]))
    return lambda seconds: now.append(now.pop() + seconds)


def test_times_cover_retries_and_whole_streams_and_leave_drawing_out(clock, tmp_path):
    replies = [(500, {}), (200, completion(says())), (200, events([{"content": "a"}, {"content": "b"}]))]
    with loopback(lambda *_: clock(2) or replies.pop(0)) as url:
        client, _ = connect("m", base_url=url)
        with recording(client, on_change=lambda: clock(60)) as run:
            ask(client)
            clock(7)  # a slow tool
            for _ in ask(client, stream=True):
                clock(1)
    run.save(tmp_path / "run.json")
    times = [(exchange.started, exchange.seconds) for exchange in Run.load(tmp_path / "run.json").exchanges]
    assert times == [(0, 4), (11, 5)]


def test_a_widget_can_drop_a_late_reply():
    class Stop(BaseException):
        pass

    @contextmanager
    def stop_afterwards():
        yield
        raise Stop

    client, _ = scripted(["Hello."])
    token = around_request.set(stop_afterwards)
    try:
        with pytest.raises(Stop):
            ask(client)
    finally:
        around_request.reset(token)
    assert texts_from(client, False) == "Hello."
