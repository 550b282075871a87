"""A learner picks a model in the notebook. Every server here is one that the test started."""

import json
import threading

import psutil
import pytest
from lab import button, press
from playwright.sync_api import expect
from support import asks, completion, loopback

pytestmark = pytest.mark.slow
KEY = "pasted/0123456789-secret"
CELL = """\
import os
from course_lib.widgets import choose_model
for name in ("COURSE_MODEL", "OPENAI_API_KEY", "OPENAI_BASE_URL"):
    del os.environ[name]
os.chdir({folder!r})
choose_model()
"""


def open_chooser(lab, folder):
    name = lab.open_new(CELL.format(folder=str(folder)), "os.getpid()")
    lab.run("choose_model()")
    return lab.cell("choose_model()"), name


def provider(path, body, headers):
    if headers["authorization"] != f"Bearer {KEY}":
        return 401, {"error": {"message": f"<b>Wrong</b> key in {headers['authorization']}"}}
    return 200, completion(asks("Tokyo"), "tool_calls")


def name_the_server(cell, url):
    cell.get_by_label("Use", exact=True).select_option("A hosted provider")
    cell.get_by_label("Provider").select_option("Another server")
    expect(cell.get_by_label("Address")).to_have_value("")
    cell.get_by_label("Address").fill(url)
    cell.get_by_label("Model").fill("big-model")


def saved_with_widget_state(lab, name):
    lab.command("@jupyter-widgets/jupyterlab-manager:saveWidgetState")
    try:
        for _ in range(2):  # the state is gathered while the first save is under way
            lab.page.wait_for_timeout(500)
            lab.command("docmanager:save")
    finally:
        lab.command("@jupyter-widgets/jupyterlab-manager:saveWidgetState")
    saved = (lab.root / name).read_text()
    assert "PasswordModel" in json.dumps(json.loads(saved)["metadata"]["widgets"])
    return saved


def test_a_key_reaches_the_file_of_settings_and_nothing_that_a_notebook_saves(lab, tmp_path):
    (tmp_path / ".env").write_text("# mine\nOTHER=1\n")
    cell, name = open_chooser(lab, tmp_path)
    with loopback(provider) as url:
        name_the_server(cell, url)
        cell.get_by_label("API key").press_sequentially("a-wrong-key-0123")
        press(cell, "Try it and save")
        expect(cell.get_by_role("status")).to_contain_text("Nothing was saved")
        assert "a-wrong-key-0123" not in cell.inner_text()
        assert (tmp_path / ".env").read_text() == "# mine\nOTHER=1\n"

        expect(button(cell, "Stop")).to_have_count(0)
        cell.get_by_label("API key").press_sequentially(KEY)
        press(cell, "Try it and save")
        expect(cell.get_by_role("status")).to_contain_text("It works")
    expected = f"# mine\nOTHER=1\nCOURSE_MODEL=big-model\nOPENAI_BASE_URL={url}\nOPENAI_API_KEY={KEY}\n"
    assert (tmp_path / ".env").read_text() == expected

    expect(cell.get_by_label("API key")).to_have_value("")
    saved = saved_with_widget_state(lab, name)
    assert KEY not in saved
    assert "a-wrong-key-0123" not in saved


def test_a_key_that_the_kernel_has_not_yet_taken_is_not_saved_and_not_lost(lab, tmp_path):
    cell, name = open_chooser(lab, tmp_path)
    lab.run("getpid")
    kernel = psutil.Process(int(lab.cell("getpid").locator(".jp-OutputArea-output").inner_text()))
    with loopback(provider) as url:
        name_the_server(cell, url)
        kernel.suspend()
        try:
            cell.get_by_label("API key").press_sequentially(KEY)
            press(cell, "Try it and save")
            assert KEY not in saved_with_widget_state(lab, name)
        finally:
            kernel.resume()
        expect(cell.get_by_role("status")).to_contain_text("It works")
    assert KEY not in saved_with_widget_state(lab, name)


def test_stop_frees_the_form_while_a_server_hangs_and_the_next_choice_is_saved(lab, tmp_path):
    asked, released = threading.Event(), threading.Event()

    def ollama(_path, body, _headers):
        if body["model"] == "hung":
            asked.set()
            released.wait(600)
        return 200, completion(asks(body["model"]), "tool_calls")

    cell, _ = open_chooser(lab, tmp_path)
    cell.get_by_label("Use", exact=True).select_option("Your own Ollama")
    with loopback(ollama) as url:
        try:
            expect(cell.get_by_label("Address")).to_have_value("http://localhost:11434/v1")
            cell.get_by_label("Address").fill(url)
            cell.get_by_label("Model").fill("hung")
            press(cell, "Try it and save")
            expect(button(cell, "Stop")).to_be_visible()
            assert asked.wait(120)
            press(cell, "Stop")
            expect(cell.get_by_role("status")).to_contain_text("Stopped")
            assert not (tmp_path / ".env").exists()
            cell.get_by_label("Model").fill("tiny:1b")
            press(cell, "Try it and save")
            expect(cell.get_by_role("status")).to_contain_text('get_weather({"city": "tiny:1b"})')
        finally:
            released.set()
    assert (tmp_path / ".env").read_text() == f"COURSE_MODEL=tiny:1b\nOPENAI_BASE_URL={url}\n"
