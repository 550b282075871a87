"""The life of the server that kernels share. It is the real one, with a stand-in for Ollama behind it."""

import asyncio
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx2
import openai
import psutil
import pytest
from support import loopback, python, user

from course_lib import RECORDED, connect, connect_async
from course_lib._internal.backends.local import server
from course_lib._internal.backends.local.__main__ import main
from course_lib._internal.backends.local.cpu_load import is_busy
from course_lib._internal.backends.local.home import read_json
from course_lib._internal.backends.local.model import GRANITE
from course_lib._internal.backends.local.preparation import prepare
from course_lib._internal.backends.local.sharing import running_url, server_stopped
from course_lib._internal.backends.recorded import read_recordings
from course_lib._internal.transport.recording import recording

from .conftest import events, eventually


def ask(client, text="Hi", **options):
    return client.chat.completions.create(model=GRANITE.id, messages=[user(text)], **options)


def engine_of(home):
    return psutil.Process(events(home, "serve")[-1]["pid"])


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_processes_share_one_server_on_loopback_which_outlives_them(home):
    prepare(home)
    code = "from course_lib import connect; print(connect('local')[0].base_url)"
    with ThreadPoolExecutor() as threads:
        urls = {done.stdout.strip() for done in threads.map(lambda _: python("-c", code), range(2))}
    assert urls == {f"{running_url(home)}/"}
    assert len(events(home, "serve")) == 2  # one to prepare, and one to serve
    for process in (engine_of(home), engine_of(home).parent()):
        assert {each.laddr.ip for each in process.net_connections()} == {"127.0.0.1"}


def test_a_client_carries_on_whichever_process_dies(home):
    client, _ = connect("local")
    for victim in (lambda engine: engine, lambda engine: engine.parent()):
        engine = engine_of(home)
        victim(engine).kill()
        assert ask(client).choices[0].message.content == "Hello there."
        assert has_ended(engine)


def test_a_runner_whose_ollama_was_killed_is_ended_and_another_ollama_is_not(home, tmp_path, monkeypatch):
    theirs = os.environ | {"OLLAMA_MODELS": str(tmp_path / "theirs")}
    with subprocess.Popen([tmp_path / "bin" / "ollama", "runner"], env=theirs) as another:
        try:
            monkeypatch.setenv("FAKE_HAS_A_RUNNER", "1")
            connect("local")
            runner, engine = psutil.Process(events(home, "runner")[-1]["pid"]), engine_of(home)
            engine.parent().kill()  # so that only `stop` can clean up
            engine.kill()
            assert not has_ended(runner)
            main(["stop"])
            eventually(lambda: has_ended(runner))
            assert another.poll() is None
        finally:
            another.kill()


def test_the_server_is_no_descendant_of_the_kernel_that_started_it(home):
    """On Windows, ipykernel ends each of `psutil.Process().children(recursive=True)` when it restarts."""
    connect("local")
    assert not {engine_of(home), engine_of(home).parent()} & set(psutil.Process().children(recursive=True))


def test_a_reply_that_ollama_ends_for_repeating_is_a_cut_off_and_its_errors_get_advice(home):
    client = connect("local")[0].with_options(max_retries=0)
    for text in ("REPEAT", "REPEAT, on a LATER VERSION"):
        response = ask(client, text)
        assert (response.choices[0].message.content, response.choices[0].finish_reason) == ("Hello there.", "length")
        assert (response.usage.prompt_tokens, response.usage.completion_tokens) == (7, 2)
    assert list(ask(client, "REPEAT", stream=True))[-1].choices[0].finish_reason == "length"
    for text in ("LONG", "LONG, on a LATER VERSION"):
        with pytest.raises(openai.BadRequestError, match="8,192 tokens"):
            ask(client, text)
    with pytest.raises(openai.InternalServerError, match=r"more system memory.*Shut down the kernels"):
        ask(client, "FULL")


def test_the_recorded_model_goes_live_only_for_a_new_request_and_labels_each_reply(home):
    (saved, *_) = read_recordings([RECORDED / "11_real_models.jsonl"]).values()
    client, _ = connect("recorded")
    with recording(client) as run:
        client.chat.completions.create(**saved["request"])
        assert not home.folder.exists()
        assert ask(client, "A question of my own").choices[0].message.content == "Hello there."
    assert [exchange.source for exchange in run.exchanges] == ["recorded", "live"]


def test_a_server_whose_start_was_interrupted_does_not_block_the_next(home, monkeypatch):
    prepare(home)
    monkeypatch.setenv("FAKE_SECONDS_TO_SERVE", "2")
    with ThreadPoolExecutor() as threads:
        threads.submit(server.main, str(home.folder), "local", idle_seconds=150)
        eventually(lambda: len(events(home, "serve")) == 2)
        assert ask(connect("local")[0]).choices[0].message.content == "Hello there."
        home.address.unlink()


def test_an_engine_that_dies_on_each_try_gives_an_error_in_words(home):
    client, _ = connect("local")
    with pytest.raises(openai.InternalServerError, match="Ollama, stopped during the reply"):
        ask(client.with_options(max_retries=0), "DIE")
    assert ask(client).usage.prompt_tokens == 7


def test_an_idle_server_leaves_with_its_engine_and_the_next_request_brings_it_back(home):
    async def ask_async():
        return await ask(client)

    client, _ = connect_async("local")
    with server_stopped(home):
        pass
    server.main(str(home.folder), "local", idle_seconds=0.5)
    assert not home.address.exists()
    assert not psutil.pid_exists(events(home, "serve")[-1]["pid"])
    assert asyncio.run(ask_async()).choices[0].message.content == "Hello there."


def test_the_users_own_ollama_and_a_stranger_on_the_old_port_get_no_prompt(home, tmp_path, monkeypatch):
    seen = []
    with loopback(lambda path, *_: (seen.append(path), (200, {}))[1]) as url:
        theirs = httpx2.URL(url)
        monkeypatch.setenv("OLLAMA_HOST", theirs.netloc.decode())
        monkeypatch.setenv("OLLAMA_MODELS", str(tmp_path / "theirs"))
        monkeypatch.setenv("OLLAMA_ORIGINS", "*")
        prepare(home)
        home.address.write_text(json.dumps({"port": theirs.port, "identity": "gone"}))
        assert ask(connect("local")[0]).choices[0].message.content == "Hello there."
    assert set(seen) == {"/identity"}
    assert not (tmp_path / "theirs").exists()
    assert theirs.netloc.decode() not in (home.folder / "events").read_text()
    assert "OLLAMA_ORIGINS" not in events(home, "serve")[-1]["environment"]


def test_giving_up_stops_the_engine_whether_it_reads_or_writes(home):
    client, _ = connect("local")

    def is_at_rest(requests):
        return len(events(home, "request")) == requests and not any(
            each.status == psutil.CONN_ESTABLISHED for each in engine_of(home).net_connections()
        )

    async def cancel_once_it_runs(text, requests):
        task = asyncio.create_task(ask(connect_async("local")[0], text))
        await asyncio.to_thread(eventually, lambda: len(events(home, "request")) == requests)
        task.cancel()

    with ask(client, "ENDLESS", stream=True) as stream:
        next(iter(stream))
    eventually(lambda: is_at_rest(2))
    asyncio.run(cancel_once_it_runs("ENDLESS", 3))
    eventually(lambda: is_at_rest(3))
    asyncio.run(cancel_once_it_runs("SILENT", 4))
    eventually(lambda: is_at_rest(4) and events(home, "unload"))
    assert ask(client).choices[0].message.content == "Hello there."


def test_serve_gives_an_address_to_a_script_that_has_only_openai(home):
    prepare(home)
    command = [sys.executable, "-m", "course_lib._internal.backends.local", "serve"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as serving:
        try:
            said = dict(serving.stdout.readline().strip().split("=") for _ in range(2))
        finally:
            serving.terminate()
    client = openai.OpenAI(base_url=said["OPENAI_BASE_URL"], api_key="any")
    assert [model.id for model in client.models.list()] == [said["COURSE_MODEL"]] == [GRANITE.id]
    assert ask(client).choices[0].message.content == "Hello there."

    url = f"http://127.0.0.1:{read_json(home.address)['port']}/v1/chat/completions"
    body = json.dumps({"model": GRANITE.id, "messages": [user()]})
    assert httpx2.post(url, content=body, headers={"origin": "http://page.invalid"}, trust_env=False).status_code == 403
    assert httpx2.post(url, content=body[:-1], trust_env=False).status_code == 400


@pytest.mark.parametrize(
    ("cores", "taken", "was_busy", "expected"),
    [(2, 0.2, False, False), (2, 1, False, True), (2, 0.6, False, False), (2, 0.6, True, True), (8, 3, False, False)],
)
def test_one_thread_only_on_a_busy_machine(cores, taken, was_busy, expected):
    assert is_busy(cores, taken, was_busy) == expected
