"""The recorded model, where no thread, socket or live model is to be had."""

import asyncio
import socket
import threading

import pytest
from support import user

from course_lib import RECORDED, connect, connect_async, watch
from course_lib._internal.backends.recorded import NotRecorded, read_recordings, request_key
from course_lib.text_protocol import plain_text

FILES = sorted(RECORDED.glob("*.jsonl"))
CHAT = "/v1/chat/completions"


@pytest.fixture
def saved(monkeypatch):
    monkeypatch.setenv("COURSE_LOCAL_MODEL", "off")
    return next(iter(read_recordings([RECORDED / "11_real_models.jsonl"]).values()))


def test_a_recorded_reply_needs_no_thread_or_socket_and_shows_its_text(saved, monkeypatch, capsys):
    monkeypatch.setattr(threading.Thread, "start", lambda _: pytest.fail("a thread started"))
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("a socket connected"))
    client, _ = connect("recorded")
    with watch(client) as run:
        response = client.chat.completions.create(**saved["request"])
    assert plain_text(response)._asdict() == saved["response"]["plain_text"]
    assert run.exchanges[0].source == "recorded"
    assert "recorded reply" in capsys.readouterr().out


def test_an_async_client_gets_the_same_reply(saved):
    response = asyncio.run(connect_async("recorded")[0].chat.completions.create(**saved["request"]))
    assert response.id == saved["response"]["id"]


@pytest.mark.parametrize("change", [{"messages": [user("My own")]}, {"tools": None}, {"temperature": 1}])
def test_any_other_request_is_not_recorded(saved, change):
    with pytest.raises(
        NotRecorded, match=r"^This request was not recorded, and the live model is switched off[^.]*\.$"
    ):
        connect("recorded")[0].chat.completions.create(**saved["request"] | change)


def test_a_messages_empty_fields_and_the_order_of_keys_do_not_count():
    plain = {"model": "m", "messages": [{"role": "assistant", "content": "Hi"}]}
    dumped = {"messages": [{"content": "Hi", "role": "assistant", "refusal": None, "annotations": []}], "model": "m"}
    assert request_key(CHAT, plain) == request_key(CHAT, dumped) != request_key("/v1/responses", plain)


def test_no_two_lessons_hold_different_replies_to_one_request():
    everything = read_recordings(FILES)
    for path in FILES:
        for key, exchange in read_recordings([path]).items():
            assert exchange["response"] == everything[key]["response"], path.name
