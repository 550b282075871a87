"""A key reaches nothing that is shown, saved or raised, and the program's own data is left alone."""

import gc
import json
import traceback
import weakref

import openai
import pytest
from support import KEY, ask, asks, completion, events, loopback, result, says, user

from course_lib import ReplayError, Run, connect, diagnose, replay, scripted, show, watch
from course_lib._internal import keys
from course_lib._internal.history.wire import reply_of


@pytest.fixture(autouse=True)
def no_key_known(monkeypatch):
    monkeypatch.setattr(keys, "_remembered", frozenset())
    monkeypatch.setattr(keys, "_clients", type(keys._clients)())


def everything_of(run, folder):
    run.save(folder / "run.json")
    return repr(show(run)) + show(run)._repr_html_() + (folder / "run.json").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "reply",
    [
        (401, json.dumps({"error": {"message": KEY}}).replace("/", "\\/").encode()),
        (401, {"error": {"message": "Incorrect API key provided: sk-test*****cdef."}}),
        (502, f"<h1>{KEY}</h1>".encode()),
        (200, {"error": KEY}),
    ],
)
def test_a_key_that_an_error_echoes(reply, tmp_path):
    with loopback(lambda *_: reply) as url:
        client, _ = connect("m", base_url=url, api_key=KEY)
        with pytest.raises(openai.APIError) as caught, watch(client) as run:
            ask(client, user=KEY)
    everything = everything_of(run, tmp_path) + "".join(traceback.format_exception(caught.value))
    assert "[key hidden]" in everything
    assert "cdef" not in everything


@pytest.mark.parametrize("key", [KEY, "anything", "a-password-of-my-own"])
def test_the_program_gets_the_reply_as_it_was_sent(key):
    with loopback(lambda *_: (200, completion(says(f"Is there {key} else?")))) as url:
        client, _ = connect("m", base_url=url, api_key=key)
        with watch(client) as run:
            assert ask(client).choices[0].message.content == f"Is there {key} else?"
    assert (key in repr(show(run))) == (key == "anything")


@pytest.mark.parametrize(
    ("key", "where", "size"),
    [
        (KEY, "client", 1),
        (KEY, "client", 20),
        (KEY, "environment", 3),
        ("hunter22", "environment", 2),
        ("sk-" + "a1" * 20, "nowhere", 25),
    ],
)
def test_a_key_that_is_streamed_in_fragments(key, where, size, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", key if where == "environment" else "")
    text = f"It is {key}, not sk-test/0."
    pieces = [text[start : start + size] for start in range(0, len(text), size)]
    deltas = [{"content": piece} for piece in pieces]
    deltas += [{"tool_calls": [{"index": n, "function": {"arguments": piece}}]} for piece in pieces for n in (0, 1)]
    with loopback(lambda *_: (200, events(deltas))) as url:
        client, _ = connect("m", base_url=url, api_key=key if where == "client" else "")
        with watch(client) as run:
            assert "".join(chunk.choices[0].delta.content or "" for chunk in ask(client, stream=True)) == text
    run.save(tmp_path / "run.json")
    saved = reply_of(Run.load(tmp_path / "run.json").exchanges[0].response)
    texts = [saved["content"], *(call["function"]["arguments"] for call in saved["tool_calls"])]
    assert texts == ["It is [key hidden], not sk-test/0."] * 3
    assert reply_of(run.exchanges[0].response) == saved


def test_a_stream_that_is_left_in_the_middle_of_a_key(tmp_path):
    with loopback(lambda *_: (200, events([{"content": letter} for letter in KEY]))) as url:
        client, _ = connect("m", base_url=url, api_key=KEY)
        with watch(client) as run, ask(client, stream=True) as stream:
            assert "".join(next(stream).choices[0].delta.content for _ in KEY[:-1]) == KEY[:-1]
            assert KEY[:12] not in everything_of(run, tmp_path)
    assert reply_of(Run.load(tmp_path / "run.json").exchanges[0].response)["content"] == "[key hidden]"


@pytest.mark.parametrize(
    "make", [lambda url: connect("m", base_url=url)[0], lambda url: openai.OpenAI(base_url=url, api_key="x")]
)
def test_a_key_that_is_set_later(make, tmp_path):
    with loopback(lambda _, __, headers: (401, {"error": {"message": headers["authorization"]}})) as url:
        client = make(url)
        with pytest.raises(openai.AuthenticationError) as caught, watch(client) as run:
            client.api_key = KEY
            ask(client)
    assert "cdef" not in everything_of(run, tmp_path) + str(caught.value) + str(caught.value.body)


@pytest.mark.parametrize("model", ["sk-proj-" + "a1" * 20, "a1" * 16, f"tinyOPENAI_API_KEY={KEY}", KEY])
def test_a_key_in_place_of_the_models_name(model, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with loopback(None) as url, pytest.raises(openai.OpenAIError, match="looks like an API key") as caught:
        connect(model, base_url=url)
    assert model[-8:] not in str(caught.value)


def test_a_message_that_holds_the_key(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    history = [user(f"My key is {KEY}"), asks("a", arguments=json.dumps({"key": KEY})), result(KEY, "x" * 590 + KEY)]
    everything = repr(show(history)) + show(history)._repr_html_() + repr(diagnose(history))
    assert "[key hidden]" in everything
    assert "sk-test" not in everything


@pytest.mark.parametrize("is_known_later", [True, False])
def test_a_run_that_held_a_key_replays(is_known_later, tmp_path, monkeypatch):
    def answer(client, model, question):
        return client.chat.completions.create(model=model, messages=[user(question)]).choices[0].message.content

    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    client, model = scripted(["It is."])
    with watch(client) as run:
        answer(client, model, f"Is {KEY} a key?")
    assert "cdef" not in everything_of(run, tmp_path)
    with pytest.raises(ReplayError, match=r"messages\[0\]") as caught:
        answer(*replay(tmp_path / "run.json"), f"Was {KEY} a key?")
    assert "cdef" not in str(caught.value)
    monkeypatch.setenv("OPENAI_API_KEY", KEY if is_known_later else "")
    assert answer(*replay(tmp_path / "run.json"), f"Is {KEY} a key?") == "It is."


def test_a_new_key_that_holds_the_old_one_is_hidden_whole_and_its_client_is_not_kept_alive():
    with loopback(lambda *_: (200, completion(says()))) as url:
        client = openai.OpenAI(base_url=url, api_key="first-password")
        with watch(client):
            ask(client)
    history = [user("It is first-password-and-more.")]
    assert "It is [key hidden]-and-more." in repr(show(history))
    client.api_key = "first-password-and-more"
    assert "It is [key hidden]." in repr(show(history))

    held = weakref.ref(client)
    del client
    gc.collect()
    assert held() is None
    assert "first-password" not in repr(show(history))
