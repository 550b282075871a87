import json
import os
from pathlib import Path

import openai
import pytest
from support import loopback, result, user

from course_lib import ReplayError, Run, connect, replay, watch
from course_lib._internal.backends.practice import serve
from course_lib.agent import run_agent
from course_lib.toolbox import FUNCTIONS, TOOLS


def tokyo(client, model, functions=FUNCTIONS):
    return run_agent(client, model, [user()], TOOLS, functions)


@pytest.fixture
def saved(tmp_path):
    client, model = connect("practice")
    with watch(client) as run:
        tokyo(client, model)
    run.save(tmp_path / "tokyo.json")
    return tmp_path / "tokyo.json"


def test_a_run_comes_back_whole(saved):
    assert json.loads(saved.read_text())["version"] == 1
    client, model = replay(saved)
    with watch(client) as run:
        assert "18 °C" in tokyo(client, model)
    assert run.exchanges == Run.load(saved).exchanges
    assert run.backend == "replay of practice model: rules, not a neural network"
    with pytest.raises(ReplayError, match=r"request 3.*only 2 requests"):
        tokyo(client, model)


def test_a_different_history_is_located(saved):
    with pytest.raises(ReplayError, match=r"(?s)Request 2 differs .* messages\[2\].*hail.*clear"):
        tokyo(*replay(saved), {"get_weather": lambda city: "hail"})


def test_results_that_vary_can_be_left_out_of_the_comparison(saved):
    hail = {"get_weather": lambda city: "hail"}
    with pytest.raises(ReplayError, match="compare_results=False"):
        tokyo(*replay(saved), hail)
    assert "18 °C" in tokyo(*replay(saved, compare_results=False), hail)
    client, model = replay(saved, compare_results=False)
    asked = client.chat.completions.create(model=model, messages=[user()]).choices[0].message
    with pytest.raises(ReplayError, match=r"messages\[2\]"):
        client.chat.completions.create(model=model, messages=[user(), asked, result("another call")])


def test_a_run_without_times_opens_and_is_equal(saved):
    timed, data = Run.load(saved), json.loads(saved.read_bytes())
    for exchange in data["exchanges"]:
        del exchange["started"], exchange["seconds"], exchange["source"], exchange["is_concurrent"]
    del data["has_real_tokens"]
    saved.write_text(json.dumps(data), encoding="utf-8")
    assert Run.load(saved) == timed
    assert [(exchange.started, exchange.seconds) for exchange in Run.load(saved).exchanges] == [(None, None)] * 2


@pytest.mark.parametrize(("name", "start"), [("run.json", b"{"), ("run.HTML", b"<!doctype html>")])
def test_the_name_says_what_is_written_and_a_private_file_stays_private(saved, name, start):
    (path := saved.with_name(name)).touch()
    path.chmod(0o600)
    Run.load(saved).save(path)
    assert path.read_bytes().lower().startswith(start)
    assert os.name == "nt" or path.stat().st_mode & 0o777 == 0o600


def test_a_page_replaces_only_a_page_of_a_run(saved):
    run, page = Run.load(saved), saved.with_name("index.html")
    run.save(page)
    run.save(page)
    page.write_bytes(b"<h1>My site</h1>")
    with pytest.raises(FileExistsError, match="left alone"):
        run.save(page)
    assert page.read_bytes() == b"<h1>My site</h1>"


@pytest.mark.parametrize("tools", [TOOLS[:1], json.loads(json.dumps(TOOLS).replace("in a city", "in a town"))])
def test_tools_are_compared_on_request(saved, tools):
    assert "18 °C" in run_agent(*replay(saved), [user()], tools, FUNCTIONS)
    assert "18 °C" in tokyo(*replay(saved, compare_tools=True))
    with pytest.raises(ReplayError, match=r"Request 1 differs from the saved run at tools\[\d\]"):
        run_agent(*replay(saved, compare_tools=True), [user()], tools, FUNCTIONS)


def test_a_stream_replays(tmp_path):
    def chunks(client, model):
        return [
            chunk.to_dict()
            for chunk in client.chat.completions.create(model=model, messages=[user()], tools=TOOLS, stream=True)
        ]

    client, model = connect("practice")
    with watch(client) as run:
        first = chunks(client, model)
    run.save(tmp_path / "stream.json")
    assert chunks(*replay(tmp_path / "stream.json")) == first


@pytest.mark.parametrize("failures", [1, 3])
def test_a_replay_ends_as_the_retried_run_did(tmp_path, failures):
    def outcome(client, model):
        try:
            return tokyo(client, model)
        except openai.InternalServerError as error:
            return error.status_code

    statuses = iter([500] * failures)
    with loopback(lambda path, body, _: (500, {}) if next(statuses, 0) else serve(path, body)) as url:
        client, model = connect("m", base_url=url)
        with watch(client) as run:
            live = outcome(client, model)
    run.save(tmp_path / "run.json")
    assert outcome(*replay(tmp_path / "run.json")) == live
    assert (live == 500) == (failures == 3)


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda text: text[:200], "not valid JSON"),
        (lambda text: "", "not valid JSON"),
        (lambda text: "[]", "no format version"),
        (lambda text: text.replace('"version": 1', '"version": 2'), "format version 2"),
        (lambda text: text.replace('"status": 200', '"status": "ok"'), "exchange 1 has no valid 'status'"),
        (lambda text: text.replace('"started": 0.0,', '"started": NaN,'), "exchange 1 has no valid 'started'"),
        (lambda text: text.replace('"backend"', '"back end"'), "it has no valid 'backend'"),
        (lambda text: text.replace('"exchanges": [', '"exchanges": [7, '), "it has no valid 'exchanges'"),
    ],
)
def test_a_damaged_or_newer_file_is_named(saved, damage, words):
    saved.write_text(damage(saved.read_text()))
    with pytest.raises(ReplayError, match=words):
        replay(saved)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_again_on_windows(saved, encoding):
    saved.write_text(saved.read_text(), encoding=encoding, newline="\r\n")
    assert "18 °C" in tokyo(*replay(saved))


def test_a_failed_save_leaves_the_old_file(saved, monkeypatch):
    def disk_full(path, content):
        path.write_text(content[:10].decode(), encoding="utf-8")
        raise OSError("disk full")

    before = saved.read_bytes()
    monkeypatch.setattr(Path, "write_bytes", disk_full)
    with pytest.raises(OSError, match="disk full"):
        Run("other").save(saved)
    assert saved.read_bytes() == before
    assert list(saved.parent.iterdir()) == [saved]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("mine.ipynb", "my work"),
        ("ben.json", json.dumps([user()])),
        ("settings.json", '{"version": 1}'),
        ("later.json", '{"version": 99, "backend": "b", "exchanges": []}'),
        ("notes.html", "<title>Notes</title><iframe srcdoc='<title>A conversation with a model</title>'>"),
    ],
)
def test_a_run_replaces_only_a_saved_run(tmp_path, name, content):
    (path := tmp_path / name).write_text(content)
    with pytest.raises(FileExistsError, match="left alone"):
        Run("any").save(path)
    assert path.read_text() == content
    path.unlink()
    for label in ("first", "second"):
        Run(label).save(path)
    assert "second" in path.read_text(encoding="utf-8")


def test_a_watched_run_can_be_saved_as_a_page(tmp_path):
    with watch(connect("practice")[0]) as run:
        run.save(tmp_path / "run.html")
    assert isinstance(run, Run) and (tmp_path / "run.html").read_bytes().startswith(b"<!doctype html>")
