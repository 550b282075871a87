"""A key reaches nothing that is shown, saved or raised, and the program's own data is left alone."""

import gc
import json
import traceback
import weakref
from types import SimpleNamespace
from urllib.parse import quote

import openai
import pytest
from support import KEY, ask, asks, completion, events, loopback, result, says, user

from course_lib import ReplayError, Run, connect, diagnose, replay, scripted, show, watch
from course_lib.__main__ import main
from course_lib._internal import keys
from course_lib._internal.history.wire import reply_of
from course_lib._internal.transport import failures
from course_lib.agent import run_agent
from course_lib.toolbox import TOOLS


@pytest.fixture(autouse=True)
def no_key_known(monkeypatch):
    monkeypatch.setattr(keys, "_remembered", frozenset())
    monkeypatch.setattr(keys, "_clients", type(keys._clients)())


def everything_of(run, folder):
    run.save(folder / "run.json")
    run.save(folder / "run.html")
    saved = "".join((folder / name).read_text(encoding="utf-8") for name in ("run.json", "run.html"))
    return repr(show(run)) + show(run)._repr_html_() + saved


def run_with_a_tool(tool):
    client, model = scripted([[("get_weather", {"city": "Oslo"})], "Done."])
    with watch(client) as run:
        run_agent(client, model, [user()], TOOLS, {"get_weather": tool})
    return run


def test_an_unknown_key_is_hidden_after_any_character_in_any_escaping(tmp_path):
    key = "sk-" + "a1" * 16
    befores = [chr(code) for code in [*range(256), 0x200B, 0xFEFF, 0x4E2D] if not (code < 128 and chr(code).isalpha())]
    for before in [*befores, "\x1b[32m"]:
        text = f"key{before}{key}"
        for written in (text, json.dumps(text), json.dumps(json.dumps(text)), ascii(text), quote(text)):
            assert "a1a1" not in keys.without_keys(written), written
    glued = [f"Bearer{prefix}{'a1' * 16}" for prefix in ("sk-proj-", "gsk_", "AIza")]
    run = run_with_a_tool(lambda city: {"out": [f"keys:\n{key}", f"a%20{key}", f"a%2520{key}", *glued]})
    assert "a1a1" not in everything_of(run, tmp_path)


@pytest.mark.parametrize("before", ["", "\\n", "%20"])
@pytest.mark.parametrize(
    "name", ["task-" + "a1" * 16, "risk-assessment-for-2024-final", "Minsk-Warsaw-2024-01-15-express"]
)
def test_a_name_that_holds_the_letters_of_a_key_is_left_alone(before, name):
    assert keys.without_keys(before + name) == before + name


def test_a_known_key_is_hidden_in_an_address_and_in_json():
    keys.remember(key := 'pass/word+"1"')
    assert keys.without_keys(quote(key, safe="") + json.dumps(key)) == '[key hidden]"[key hidden]"'


@pytest.mark.parametrize("line", ["OPENAI_API_KEY={}", "# OPENAI_API_KEY = '{}'", 'export SHIPPING_API_KEY="{}"'])
@pytest.mark.parametrize("way", ["command", "command elsewhere", "show", "watch"])
def test_a_key_in_env_is_hidden_though_no_client_uses_it(line, way, tmp_path, monkeypatch, capsys):
    (tmp_path / ".env").write_text(line.format("plain-password"))
    (tmp_path / "log.json").write_text(json.dumps([user("It is plain-password.")]))
    if way != "command elsewhere":
        monkeypatch.chdir(tmp_path)
    if way == "show":
        print(show([user("It is plain-password.")]))
    elif way == "watch":
        run_with_a_tool(lambda city: "It is plain-password.")
    else:
        main(["show", str(tmp_path / "log.json")])
    assert "It is [key hidden]." in capsys.readouterr().out


@pytest.mark.parametrize(
    ("line", "text", "shown"),
    [
        ("HF_TOKEN=hf_abcdefg1", "hf_abcdefg1", "[key hidden]"),
        ('OPENAI_CUSTOM_HEADERS="Subscription-Key: 0f0f0f0f0f"', "0f0f0f0f0f", "[key hidden]"),
        ("MAPS_API_KEY=pa$sword#tail # mine", "pa$sword#tail", "[key hidden]"),
        ("# API key: available from your teacher", "available", "available"),
        ("# Bearer authentication is used", "authentication", "authentication"),
        ("OPENAI_API_KEY=${GROQ_API_KEY}", "${GROQ_API_KEY}", "${GROQ_API_KEY}"),
    ],
)
def test_a_secret_in_env_is_told_from_a_word(line, text, shown, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / ".env").write_text(line)
    assert f"It is {shown}." in str(show([user(f"It is {text}.")]))


@pytest.mark.parametrize("in_notebook", [True, False])
def test_a_tools_traceback_has_no_key_and_is_short_in_a_notebook(in_notebook, monkeypatch, caplog):
    def tool(city):
        raise KeyError(KEY)

    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    shell = SimpleNamespace(user_global_ns=globals()) if in_notebook else None
    monkeypatch.setattr(failures, "kernel_shell", lambda: shell)
    run_with_a_tool(tool)
    assert "raise KeyError(KEY)\nKeyError: '[key hidden]'" in caplog.text and "cdef" not in caplog.text
    assert ("test_keys.py" in caplog.text) != in_notebook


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
