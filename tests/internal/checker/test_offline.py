"""No request leaves during a check. Each client here points at a server that the test starts."""

import http.client

import openai
import pytest
from support import loopback, user

from course_lib import connect
from course_lib._internal.checker.attempt import attempt
from course_lib._internal.checker.exercise import Wrong
from course_lib._lessons.checking import judge

PRELUDE = """
import asyncio, socket, threading, urllib.request
from concurrent.futures import ThreadPoolExecutor
def ask(client): return client.chat.completions.create(model="m", messages=[{"role": "user", "content": "Hi"}])
"""
SENDERS = {
    "the course's client": "ask(live)",
    "a client of the learner's": "ask(own)",
    "a client made in the answer": "ask(openai.OpenAI(base_url=url, api_key='none'))",
    "an async client": "asyncio.run(ask(openai.AsyncOpenAI(base_url=url, api_key='none')))",
    "a pool": "ThreadPoolExecutor().submit(ask, own).result()",
    "a thread whose error is lost": "thread = threading.Thread(target=ask, args=[own]); thread.start(); thread.join()",
    "a loop that catches everything": "while True:\n  try: ask(own)\n  except: pass",
    "urllib": "urllib.request.urlopen(url, b'{}')",
    "an open connection": "connection.request('POST', '/v1/chat/completions', '{}')",
    "a socket": "socket.create_connection((own.base_url.host, own.base_url.port))",
    "a stream of asyncio": "asyncio.run(asyncio.open_connection(own.base_url.host, own.base_url.port))",
}


@pytest.fixture(scope="module")
def server():
    requests = []
    with loopback(lambda *request: requests.append(request) or (200, {})) as url:
        own = openai.OpenAI(base_url=url, api_key="none")
        connection = http.client.HTTPConnection(own.base_url.host, own.base_url.port)
        live, _ = connect("m", base_url=url)
        yield requests, {"url": url, "own": own, "live": live, "connection": connection, "openai": openai}


@pytest.mark.filterwarnings("ignore::pytest.PytestUnhandledThreadExceptionWarning")
@pytest.mark.parametrize("sender", SENDERS)
def test_no_request_leaves_and_the_feedback_names_the_client_to_use(sender, server):
    requests, names = server
    requests.clear()
    names["connection"].connect()
    exec(f"{PRELUDE}def loop(*_):\n {SENDERS[sender]}", names)
    feedback = judge("run_agent", names["loop"])
    names["connection"].close()
    assert "Use the `client` that was passed" in feedback.explanation
    assert not requests
    names["own"].chat.completions.create(model="m", messages=[user()])
    assert len(requests) == 1


def test_an_async_answer_sends_nothing(server):
    requests, names = server
    requests.clear()
    source = "async def loop():\n await asyncio.gather(ask(openai.AsyncOpenAI(base_url=url, api_key='none')))"
    exec(PRELUDE + source, names)
    with pytest.raises(Wrong, match="nothing was sent"):
        attempt(names["loop"], is_async=True)
    assert not requests
