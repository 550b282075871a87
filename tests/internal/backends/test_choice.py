"""What choosing a model writes into `.env`, and how a reply is scored."""

import asyncio
import os
import stat
import threading

import pytest
from support import asks, completion, loopback, says

from course_lib import connect
from course_lib._internal.backends.choice import Choice, save
from course_lib._internal.backends.local.progress import say
from course_lib._internal.backends.practice import practice_backend
from course_lib._internal.transport.settings import OPENAI_URL, key_for, setting
from course_lib._internal.views.chooser import DEFAULT, HOSTED, LOCAL, OLLAMA, _Chooser
from scripts.scoring.models import is_right
from scripts.scoring.questions import QUESTIONS, TOOLS, Containing

ELSEWHERE = "https://models.invalid/v1"


@pytest.fixture(autouse=True)
def env_file(tmp_path, monkeypatch):
    for folder in ("course_lib", "notebooks"):
        (tmp_path / "course" / folder).mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "course" / "notebooks")
    for name in ("COURSE_MODEL", "OPENAI_API_KEY", "OPENAI_BASE_URL"):
        monkeypatch.delenv(name)
    return tmp_path / "course" / ".env"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", "COURSE_MODEL=practice\n"),
        ("# é\nA=1", "# é\nA=1\nCOURSE_MODEL=practice\n"),
        ("\ufeffcourse_model = x\r\nA=1\r\n", "\ufeffA=1\r\nCOURSE_MODEL=practice\r\n"),
        ("A=1\n\nexport COURSE_MODEL=x\nCOURSE_MODEL=y\n", "A=1\n\nCOURSE_MODEL=practice\n"),
        ("COURSE_MODEL=x # cheap\n", "# COURSE_MODEL=x # cheap\nCOURSE_MODEL=practice\n"),
        ("COURSE_MODEL=practice\nA='two\nlines'\n", "COURSE_MODEL=practice\nA='two\nlines'\n"),
    ],
)
def test_other_lines_stay_as_they_were(env_file, before, after):
    env_file.write_bytes(before.encode())
    assert save(Choice("practice")) == env_file
    assert env_file.read_bytes().decode() == after
    assert connect(default="local")[1] == "practice"


def test_a_key_is_never_lost_and_never_follows_to_another_server(env_file):
    save(Choice("big", ELSEWHERE, "first-key-0123"))
    assert (key_for(f"{ELSEWHERE}/"), key_for(OPENAI_URL)) == ("first-key-0123", "")
    assert os.name == "nt" or stat.S_IMODE(env_file.stat().st_mode) == 0o600
    save(Choice("local"))
    assert [setting(name) for name in ("COURSE_MODEL", "OPENAI_BASE_URL", "OPENAI_API_KEY")] == ["local", "", ""]
    assert "# OPENAI_API_KEY=first-key-0123" in env_file.read_text()


def test_nor_does_an_account_or_a_header(env_file):
    env_file.write_text('OPENAI_ORG_ID=org-1\nOPENAI_CUSTOM_HEADERS="A: 1\nB: 2"\n')
    save(Choice("big", OPENAI_URL, "first-key-0123"))
    assert setting("OPENAI_ORG_ID") == "org-1"
    save(Choice("big", ELSEWHERE, "second-key-0123"))
    assert setting("OPENAI_ORG_ID") == setting("OPENAI_CUSTOM_HEADERS") == ""
    assert "# OPENAI_ORG_ID=org-1" in env_file.read_text()


def test_an_odd_value_reads_back_and_the_default_unsets():
    save(Choice("it's a #1 \\ model", ELSEWHERE))
    assert setting("COURSE_MODEL") == "it's a #1 \\ model"
    save(Choice(""))
    assert setting("COURSE_MODEL") == ""


def test_an_exported_key_stays_out_of_the_file(env_file, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "exported-0123")
    save(Choice("big", OPENAI_URL, key_for(OPENAI_URL)))
    assert env_file.read_text() == "COURSE_MODEL=big\n"


@pytest.mark.parametrize("before", [None, b"# mine\r\nCOURSE_MODEL=old\r\n"])
@pytest.mark.parametrize(
    ("name", "choice"),
    [
        ("COURSE_MODEL", Choice("big", ELSEWHERE, "pasted-0123")),
        ("COURSE_MODEL", Choice("")),
        ("OPENAI_BASE_URL", Choice("big", ELSEWHERE, "pasted-0123")),
        ("OPENAI_BASE_URL", Choice("local")),
        ("OPENAI_API_KEY", Choice("big", OPENAI_URL, "pasted-0123")),
    ],
)
def test_a_choice_that_the_environment_would_split_is_not_saved(name, choice, before, env_file, monkeypatch):
    monkeypatch.setenv(name, "exported-0123")
    if before:
        env_file.write_bytes(before)
    with pytest.raises(ValueError, match=f"environment sets {name}, and wins"):
        save(choice)
    assert (env_file.read_bytes() if env_file.exists() else None) == before


def test_nor_is_one_that_a_second_file_would_hide(env_file):
    for path in (env_file, env_file.with_name(".env.txt")):
        path.write_text("COURSE_MODEL=old\n")
    with pytest.raises(ValueError, match=r"second \.env"):
        save(Choice(""))
    assert env_file.read_text() == "COURSE_MODEL=old\n"


def filled_in(url, key=""):
    chooser = _Chooser()
    chooser._kind.value, chooser._provider.value = HOSTED, "Another server"
    chooser._address.value, chooser._name.value, chooser._key.value = url, "big", key
    return chooser


async def tried(chooser):
    chooser._try.click()
    await chooser._work
    return chooser._news


def test_the_next_lesson_sends_the_pasted_key_and_not_the_exported_one(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "exported-0123")
    keys = []
    with loopback(lambda _, __, headers: keys.append(headers["authorization"]) or (200, completion(asks("a")))) as url:
        assert "It works" in asyncio.run(tried(filled_in(url, "pasted-0123")))
        client, model = connect()
        client.chat.completions.create(model=model, messages=[])
    assert keys == ["Bearer pasted-0123"] * 2


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (asks("a", arguments='{"city": "Tok'), "cannot be run"),
        (asks("a", arguments='{"town": "Tokyo"}'), "cannot be run"),
        (asks("a", arguments='{"city": "Tokyo", "unit": "C"}'), "cannot be run"),
        (asks("a", name="weather"), "cannot be run"),
        (says("Sunny."), "made no call"),
    ],
)
def test_it_does_not_say_that_a_garbled_call_works(reply, words):
    with loopback(lambda *_: (200, completion(reply))) as url:
        assert words in asyncio.run(tried(filled_in(url)))


def test_stop_does_not_wait_for_a_hung_server_and_its_late_reply_saves_nothing(env_file):
    asked, released = threading.Event(), threading.Event()

    async def try_and_stop(chooser):
        chooser._try.click()
        work = chooser._work
        await asyncio.to_thread(asked.wait, 60)
        chooser._stop.click()
        assert chooser._news.startswith("Stopped.")
        assert chooser._stop not in chooser._live._controls.children
        await asyncio.wait([work])
        assert work.cancelled()

    with loopback(lambda *_: (asked.set(), released.wait(60), (200, completion(asks("a"))))[-1]) as url:
        try:
            asyncio.run(try_and_stop(filled_in(url)))
        finally:
            released.set()
    assert not env_file.exists()


def test_stop_ends_a_download_at_its_next_report(env_file, monkeypatch):
    begun, stopped, steps = threading.Event(), threading.Event(), []

    def download(_model):
        for step in range(2):
            say(f"Step {step}")
            steps.append(step)
            begun.set()
            stopped.wait(60)

    async def try_and_stop(chooser):
        chooser._try.click()
        await asyncio.to_thread(begun.wait, 60)
        chooser._stop.click()
        stopped.set()

    monkeypatch.setattr("course_lib._internal.backends.choice.local_backend", download)
    chooser = _Chooser()
    chooser._kind.value = LOCAL
    asyncio.run(try_and_stop(chooser))
    assert (steps, chooser._news, env_file.exists()) == ([0], "Stopped. What was downloaded is kept.", False)


@pytest.mark.parametrize(
    ("choice", "kind", "provider"),
    [
        (Choice(""), DEFAULT, "OpenAI"),
        (Choice("local"), LOCAL, "OpenAI"),
        (Choice("tiny:1b", "http://localhost:11434/v1"), OLLAMA, "Another server"),
        (Choice("big", "https://api.groq.com/openai/v1", "saved-0123"), HOSTED, "Groq"),
        (Choice("big", OPENAI_URL, "saved-0123"), HOSTED, "OpenAI"),
        (Choice("local", ELSEWHERE), HOSTED, "Another server"),
    ],
)
def test_the_form_reopens_on_the_saved_choice(choice, kind, provider):
    save(choice)
    chooser = _Chooser()
    assert (chooser._kind.value, chooser._provider.value, chooser._choice()) == (kind, provider, choice)
    assert chooser._key.value == ""


def test_the_larger_model_gives_its_sizes_and_is_fetched_only_by_the_button(env_file, monkeypatch):
    fetched = []

    def download(model):
        fetched.append(model.name)
        return practice_backend([])

    async def press(chooser):
        chooser._try.click()
        await chooser._work

    monkeypatch.setattr("course_lib._internal.backends.choice.local_backend", download)
    chooser = _Chooser()
    chooser._kind.value = "local-large"
    assert "6.2 GB to download, 3.3 GB of disk to keep, and 4.0 GB of memory" in chooser._live._picture.value
    assert fetched == []
    asyncio.run(press(chooser))
    assert env_file.read_text() == "COURSE_MODEL=local-large\n"
    assert _Chooser()._kind.value == "local-large"
    assert fetched == ["local-large"]


def test_another_projects_file_above_the_course_is_left_alone(env_file, tmp_path):
    (tmp_path / ".env").write_text("THEIRS=1\n")
    assert save(Choice("practice")) == env_file
    assert (tmp_path / ".env").read_text() == "THEIRS=1\n"


def test_a_file_that_is_not_utf8_is_left_alone(env_file):
    env_file.write_text("A=1", encoding="utf-16")
    with pytest.raises(ValueError, match="not UTF-8"):
        save(Choice("practice"))
    assert env_file.read_text(encoding="utf-16") == "A=1"


@pytest.mark.parametrize("on_binder", [False, True])
def test_binder_asks_for_no_key(monkeypatch, on_binder):
    if on_binder:
        monkeypatch.setenv("BINDER_LAUNCH_HOST", "https://binder.invalid/")
    chooser = _Chooser()
    chooser._kind.value = HOSTED
    assert (chooser._key in chooser._live._controls.children) != on_binder


@pytest.mark.parametrize(
    ("calls", "expected"),
    [
        ([("g", {}), ("f", {"n": 2.0, "text": "The REPORT"})], True),
        ([("f", {"n": 2, "text": "report"})], False),
        ([("g", {}), ("f", {"n": "2", "text": "report"})], False),
        ([("g", {"made_up": 1}), ("f", {"n": 2, "text": "report"})], False),
        ([("g", None), ("f", {"n": 2, "text": "report"})], False),
    ],
)
def test_scoring(calls, expected):
    assert is_right(calls, [("f", {"n": 2, "text": Containing("report")}), ("g", {})]) == expected


def test_each_label_fits_its_tool():
    for group, questions in QUESTIONS.items():
        schemas = {tool["function"]["name"]: tool["function"]["parameters"] for tool in TOOLS[group]}
        for name, arguments in (call for calls in questions.values() for call in calls):
            assert set(schemas[name]["required"]) <= set(arguments) <= set(schemas[name]["properties"])
