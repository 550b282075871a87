"""`watch` on the learner's own clients: plain, async, concurrent, and under a framework."""

import asyncio
import gzip
import json
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx2
import openai
import pytest
from support import ask, events, loopback, user

from course_lib import connect, connect_async, replay, show, watch
from course_lib._internal.backends.practice import serve
from course_lib._internal.history.wire import reply_of
from course_lib._internal.transport.recording import recording
from course_lib._internal.views.timeline import Card, Notice, Timeline
from course_lib.agent import run_agent
from course_lib.toolbox import FUNCTIONS, TOOLS, get_weather

CITIES = ["Tokyo", "Oslo", "Paris"]


@pytest.fixture
def url():
    with loopback(lambda path, body, _: serve(path, body)) as url:
        yield url


def question(city):
    return [user(f"What is the weather in {city}?")]


async def answer(client, messages):
    while True:
        reply = (await client.chat.completions.create(model="m", messages=messages, tools=TOOLS)).choices[0].message
        if not reply.tool_calls:
            return reply.content
        messages.append(reply)
        for call in reply.tool_calls:
            weather = get_weather(**json.loads(call.function.arguments))
            messages.append({"role": "tool", "tool_call_id": call.id, "content": json.dumps(weather)})


def assert_each_city_is_drawn_whole(run):
    items = Timeline.of_run(run).items
    cards = [item for item in items if isinstance(item, Card)]
    assert [card.message["role"] for card in cards] == ["user", "assistant", "tool", "assistant"] * 3
    assert [card for card in cards if card.faults or card.notes] == []
    for at in (0, 4, 8):
        (city,) = [city for city in CITIES if city in cards[at].message["content"]]
        assert city in cards[at + 3].message["content"]
    assert ["another conversation" in item.title for item in items if isinstance(item, Notice)] == [True, True]


def test_a_plain_client_is_left_as_it_was_found(url):
    client = openai.OpenAI(base_url=url, api_key="x")
    client.chat.completions  # noqa: B018 (the SDK caches it on first use)
    before = dict(vars(client)), dict(vars(client._client))
    with pytest.raises(ZeroDivisionError), watch(client) as run:
        run_agent(client.with_options(timeout=30), "m", [user()], TOOLS, FUNCTIONS)
        raise ZeroDivisionError
    ask(client)
    assert len(run.exchanges) == 2
    assert run.backend == "live model at 127.0.0.1"
    assert vars(client) == before[0]
    assert (client._client._transport, client._client._mounts) == (before[1]["_transport"], before[1]["_mounts"])
    assert vars(client._client).keys() == before[1].keys()


def test_blocks_can_nest(url):
    client = openai.OpenAI(base_url=url, api_key="x")
    with watch(client) as outer:
        with watch(client) as inner:
            ask(client)
        ask(client)
    assert (len(outer.exchanges), len(inner.exchanges)) == (2, 1)


def test_blocks_can_end_in_any_order(url):
    client = openai.OpenAI(base_url=url, api_key="x")
    transport = client._client._transport
    blocks = recording(client), recording(client)
    first, second = (block.__enter__() for block in blocks)
    blocks[0].__exit__(None, None, None)
    ask(client)
    blocks[1].__exit__(None, None, None)
    assert (len(first.exchanges), len(second.exchanges)) == (0, 1)
    assert client._client._transport is transport


def test_a_client_that_goes_through_a_proxy_is_recorded(url):
    http = openai.DefaultHttpxClient(proxy=url.removesuffix("/v1"))
    client = openai.OpenAI(base_url=url, api_key="x", http_client=http)
    with watch(client) as run:
        ask(client)
    assert len(run.exchanges) == 1


def test_a_compressed_stream_is_copied_and_a_redirect_is_no_exchange(url):
    def respond(request):
        if request.url.path.startswith("/v1"):
            return httpx2.Response(307, headers={"location": "/v2/chat/completions"})
        packed = gzip.compress(b"".join(events([{"content": "Łódź"}])))
        headers = {"content-type": "text/event-stream", "content-encoding": "gzip"}
        return httpx2.Response(200, headers=headers, content=iter([packed[:30], packed[30:]]))

    http = openai.DefaultHttpxClient(transport=httpx2.MockTransport(respond))
    client = openai.OpenAI(base_url=url, api_key="x", http_client=http)
    with watch(client) as run:
        assert [chunk.choices[0].delta.content for chunk in ask(client, stream=True)] == ["Łódź", None]
    assert [reply_of(exchange.response)["content"] for exchange in run.exchanges] == ["Łódź"]


def test_other_requests_pass_unrecorded():
    with loopback(lambda *_: (200, {"data": [{"id": "m"}]})) as url:
        client = openai.OpenAI(base_url=url, api_key="x")
        with watch(client) as run:
            assert client.models.list().data[0].id == "m"
    assert run.exchanges == []


def test_the_pair_that_connect_returns_is_named():
    with pytest.raises(TypeError, match="returns two things"), watch(connect()):
        pass


@pytest.mark.parametrize("is_plain", [True, False])
def test_concurrent_tasks_are_drawn_one_conversation_at_a_time(is_plain, url, tmp_path):
    async def all_cities(client):
        with watch(client) as run:
            await asyncio.gather(*(answer(client, question(city)) for city in CITIES))
        return run

    run = asyncio.run(all_cities(openai.AsyncOpenAI(base_url=url, api_key="x") if is_plain else connect_async()[0]))
    assert_each_city_is_drawn_whole(run)
    run.save(tmp_path / "run.json")
    client, model = replay(tmp_path / "run.json")
    assert all(city in run_agent(client, model, question(city), TOOLS, FUNCTIONS) for city in reversed(CITIES))


@pytest.mark.parametrize("is_plain", [True, False])
def test_tasks_that_each_watch_one_client_record_only_their_own_requests(is_plain, url):
    async def one_city(client, city):
        with watch(client) as run:
            await answer(client, question(city))
        return [exchange.request["messages"][0] for exchange in run.exchanges]

    async def all_cities(client):
        with watch(client) as outer:
            return outer, await asyncio.gather(*(one_city(client, city) for city in CITIES))

    client = openai.AsyncOpenAI(base_url=url, api_key="x") if is_plain else connect_async()[0]
    outer, questions = asyncio.run(all_cities(client))
    assert questions == [question(city) * 2 for city in CITIES]
    assert len(outer.exchanges) == 6


def test_a_task_that_outlives_its_block_is_not_recorded_by_the_next():
    async def two_blocks(client):
        with recording(client):
            late = asyncio.create_task(ask(client))
        with recording(client) as second:
            await late
        return second

    assert asyncio.run(two_blocks(connect_async()[0])).exchanges == []


def test_a_pool_threads_request_is_recorded_only_while_it_can_have_one_owner(url):
    client = openai.OpenAI(base_url=url, api_key="x")
    with recording(client) as first, ThreadPoolExecutor(1) as pool:
        pool.submit(ask, client).result()
        with recording(client) as second:
            pool.submit(ask, client).result()
    assert (len(first.exchanges), len(second.exchanges)) == (1, 0)


def test_threads_are_drawn_one_conversation_at_a_time():
    together = threading.Barrier(3)
    with loopback(lambda path, body, _: (together.wait(30), serve(path, body))[1]) as url:
        client = openai.OpenAI(base_url=url, api_key="x")
        with watch(client) as run, ThreadPoolExecutor(3) as pool:
            list(pool.map(lambda city: run_agent(client, "m", question(city), TOOLS, FUNCTIONS), CITIES))
    assert_each_city_is_drawn_whole(run)


@pytest.mark.parametrize(
    "make", [lambda url: connect("m", base_url=url)[0], lambda url: openai.OpenAI(base_url=url, api_key="x")]
)
def test_a_stream_is_copied_without_being_held_back(make):
    first_was_read = threading.Event()

    def chunks():
        yield from events([{"content": "one"}], finish_reason=None)
        yield from events([{"content": " two" if first_was_read.wait(30) else " late"}])

    with loopback(lambda *_: (200, chunks())) as url:
        client = make(url)
        with watch(client) as run:
            for _ in ask(client, stream=True):
                first_was_read.set()
    assert "one two" in repr(show(run))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("api", "is_streamed"), [("OpenAIChatCompletionsModel", True), ("OpenAIResponsesModel", False)]
)
def test_an_agent_framework(api, is_streamed, url):
    import agents

    agents.set_tracing_disabled(True)
    client = openai.AsyncOpenAI(base_url=url, api_key="x")
    agent = agents.Agent(
        "Forecaster", model=getattr(agents, api)("m", client), tools=[agents.function_tool(get_weather)]
    )

    async def final_output(text):
        if not is_streamed:
            return (await agents.Runner.run(agent, text)).final_output
        result = agents.Runner.run_streamed(agent, text)
        [event async for event in result.stream_events()]
        return result.final_output

    with watch(client) as run:
        assert "18 °C" in asyncio.run(final_output("What is the weather in Tokyo?"))
    cards = [item for item in Timeline.of_run(run).items if isinstance(item, Card)]
    assert [card.message["role"] for card in cards] == ["user", "assistant", "tool", "assistant"]
    assert [card for card in cards if card.faults or card.notes] == []
