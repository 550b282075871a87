"""The local model in a tab. Python and the model start slowly there, so one visit proves everything."""

import json
import shutil

import pytest
from browser_lessons import wait_for_python
from lab import button, cards, press
from playwright.sync_api import expect

from scripts.website.browser import run_cell
from scripts.website.model import write_model

SLOW = 300_000  # milliseconds
TRY_AN_ANIMATION = """() => {
    noAnimation.disabled = true; // the tests' own rule, which a visitor does not have
    const dot = document.body.appendChild(document.createElement("div"));
    dot.style.animation = "course-spin 1s infinite";
    const states = dot.getAnimations().map(animation => animation.playState);
    dot.remove();
    noAnimation.disabled = false;
    return states;
}"""
# On a busy machine, threads spend most of their time waiting for each other.
ONE_CORE = "Object.defineProperty(navigator, 'hardwareConcurrency', { value: 1 })"
SET_UP = """\
import js, openai
from course_lib import connect, watch
from course_lib.toolbox import WEATHER_TOOL
request = {"messages": [{"role": "user", "content": "What is the weather in Tokyo?"}], "tools": [WEATHER_TOOL]}
"""
CONNECT = 'connect("local")'
IN_AN_OLD_BROWSER = """\
suspending = js.WebAssembly.Suspending
del js.WebAssembly.Suspending
try:
    connect("local")
finally:
    js.WebAssembly.Suspending = suspending
"""
NOT_RECORDED = """\
client, model = connect("recorded")
client.chat.completions.create(model=model, seed=1, **request)
"""
# The engine still holds the chooser's question, so it has next to nothing to read.
STREAMED_AND_REFUSED = """\
client, model = connect()
with watch(client):
    chunks = list(client.chat.completions.create(model=model, stream=True, max_tokens=1, **request))
print(model, "stopped for", chunks[-1].choices[0].finish_reason)
try:
    client.chat.completions.create(model=model, messages=[{"role": "user", "content": "1 " * 5000}], stream=True)
except openai.BadRequestError as error:
    print(error.code)
"""
# What a kernel sends for connect("local"). It gives the last message of the answer.
PREPARE = """async () => {
    const { serve } = await import("./host.js");
    const { port1, port2 } = new MessageChannel();
    serve({ job: "prepare" }, port2, new AbortController().signal);
    return new Promise((resolve) => (port1.onmessage = ({ data }) => data.data || resolve(data)));
}"""

HOLD_THE_ENGINE = "void (navigator.serviceWorker.register = () => new Promise((resolve) => (window.goOn = resolve)))"


@pytest.fixture
def parts(site):
    contents = json.loads((site / "model/contents.json").read_bytes())
    if not contents:
        pytest.skip("the site was built with --no-model")
    return [f"{part['sha256']}.bin" for parts in contents.values() for part in parts]


def run(page, source):
    return run_cell(page, "import", SET_UP + source).locator(".jp-OutputArea")


def downloads(server):
    return [path.rpartition("/")[2] for path, _ in server.sent if path.endswith(".bin")]


def assert_told(output, words):
    expect(output).to_contain_text(words)
    expect(output).not_to_contain_text("Traceback")


def have_no_room(page, server):
    origin = f"http://127.0.0.1:{server.server_port}"
    tools = page.context.new_cdp_session(page)
    tools.send("Storage.overrideQuotaForOrigin", {"origin": origin, "quotaSize": 30_000_000})
    assert_told(run(page, CONNECT), "no room for the local model's 388 MB")
    tools.send("Storage.overrideQuotaForOrigin", {"origin": origin})


def decline_the_offer(page):
    run(page, "")
    page.evaluate(
        """source => {
            jupyterapp.shell.currentWidget.content.activeCell.model.sharedModel.setSource(source);
            jupyterapp.commands.execute("notebook:run-cell").catch(() => {});
        }""",
        SET_UP + NOT_RECORDED,
    )
    expect(button(page, "Download 388 MB")).to_be_visible()
    press(page, "Not now")
    assert_told(page.locator(".jp-CodeCell").first, "was not recorded, and the live model was not downloaded")


def get_a_damaged_part(page, server, parts, folder):
    site = server.folder
    good, damaged, *_ = parts
    shutil.copytree(site / "model", folder / "model", ignore=shutil.ignore_patterns("*.bin"))
    shutil.copy(site / "model" / good, folder / "model")
    (folder / "model" / damaged).write_bytes((site / "model" / damaged).read_bytes()[::-1])
    server.folder = folder
    assert_told(run(page, CONNECT), "a part arrived damaged")
    server.folder = site


def choose_the_model(page):
    cell = run_cell(page, "choose_model()")
    cell.get_by_label("Use", exact=True).select_option("The local model")
    expect(cell).to_contain_text("can run in this tab")
    press(cell, "Try it and save")
    press(page, "Download 368 MB")  # the good part was kept
    box = page.get_by_role("complementary", name="The local model")
    expect(box).to_contain_text("of 368 MB", timeout=SLOW)
    expect(box).to_contain_text("is reading", timeout=SLOW)
    assert page.evaluate(TRY_AN_ANIMATION) == ["paused"], "an animation takes a core from the engine"
    expect(box).to_be_hidden(timeout=SLOW)
    expect(cell.get_by_role("status")).to_contain_text('get_weather({"city": "Tokyo"})')


def fail_while_the_engine_starts(page):
    """An engine that nobody can reach would hold its memory until a reload."""
    page.evaluate("Object.defineProperty(navigator, 'deviceMemory', { value: 1 }) && null")
    assert "2 GB of memory" in page.evaluate(PREPARE)["error"]
    page.evaluate("goOn({ active: true })")
    assert page.locator("iframe").count() == 0


def test_the_model_is_fetched_once_when_asked_for_and_answers(page, server, parts, tmp_path):
    page.context.add_init_script(ONE_CORE)
    page.goto(f"{server.url}lite/notebooks/index.html?path=00_start_here.ipynb")
    wait_for_python(page)
    assert_told(run(page, IN_AN_OLD_BROWSER), "This browser cannot run the local model")
    have_no_room(page, server)
    decline_the_offer(page)
    assert downloads(server) == []

    get_a_damaged_part(page, server, parts, tmp_path)
    choose_the_model(page)
    assert page.frames[-1].evaluate("crossOriginIsolated"), "the engine can have no threads"
    output = run(page, STREAMED_AND_REFUSED)
    expect(output).to_contain_text("granite-4.0-350m stopped for length")
    expect(output).to_contain_text("context_length_exceeded")
    expect(cards(output)).to_have_count(2)

    page.goto(f"{server.url}model/")  # another page of the site, which needs no Python
    page.evaluate(HOLD_THE_ENGINE)
    assert page.evaluate(PREPARE) == {"end": True}
    assert downloads(server) == parts[:2] + parts[1:]
    fail_while_the_engine_starts(page)


def test_a_site_without_the_model_says_so(page, server, tmp_path):
    write_model(tmp_path / "model", with_weights=False)
    server.folder = tmp_path
    page.goto(f"{server.url}model/")
    assert page.evaluate(PREPARE)["error"].startswith("This site was built without the local model")


def test_the_page_of_licences_has_the_weights_and_the_engine(site, parts):
    text = (site / "licences.html").read_text(encoding="utf-8")
    for owner in ["ibm-granite/granite-4.0-350m", "Xuan Son NGUYEN", "The ggml authors", "<summary>Jinja2"]:
        assert owner in text
