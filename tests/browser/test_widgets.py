"""What a learner sees, in real JupyterLab."""

import shutil

import pytest
from lab import cards, press
from playwright.sync_api import expect

from course_lib._lessons import EXERCISES

from .gallery import SET_UP

pytestmark = pytest.mark.slow


def test_a_fresh_clone_shows_histories_and_spoils_no_prediction(lab):
    lab.open("04_common_mistakes.ipynb")
    expect(cards(lab.cell("switchboard()"))).to_have_count(5)
    prediction = lab.cell("The assistant says")
    expect(prediction.get_by_text("None")).to_be_hidden()
    for text in ("import json", "def ask", "The assistant says"):
        lab.run(text)
    expect(prediction.get_by_text("None")).to_be_visible()


def test_the_history_grows_steps_and_survives_reopening(lab):
    name = lab.open_new(SET_UP, "'Tokyo?'")
    lab.run("connect(")
    # The tool waits for the test, so what is on screen meanwhile was drawn while the cell ran.
    lab.start(
        "Tokyo?",
        "import os, threading, time\n"
        "threading.Thread.start = None\n"
        "def held(city):\n"
        "    while not os.path.exists('go'): time.sleep(0.05)\n"
        "    return '<b>$1 and $2</b>'\n"
        "with watch(client):\n"
        "    print('from the block')\n"
        "    run_agent(client, MODEL, [{'role': 'user', 'content': "
        "'Weather in Tokyo?'}], TOOLS, {'get_weather': held})",
    )
    cell = lab.cell("def held")
    expect(cards(cell)).to_have_count(2)
    (lab.root / "go").touch()
    expect(cell.get_by_role("slider", name="step 6 of 6")).to_be_visible()
    expect(cards(cell)).to_have_count(4)
    for label, step, count in [("Back", 5, 3), ("Back", 4, 3), ("Back", 3, 2), ("Next", 4, 3), ("Play", 6, 4)]:
        press(cell, label)
        expect(cell.get_by_role("slider", name=f"step {step} of 6")).to_be_visible()
        expect(cards(cell)).to_have_count(count)
    cell.get_by_role("slider").press("Home")
    expect(cards(cell)).to_have_count(1)
    press(cell, "Next")
    expect(cards(cell).last).to_contain_text("reply assistant")  # it has no index until it is sent back
    press(cell, "Back")
    cards(cell).get_by_text("JSON").click()
    expect(cards(cell).get_by_text('"role": "user"')).to_be_visible()

    lab.command("docmanager:save")
    lab.end_kernels()
    lab.open(name)
    expect(cell.get_by_text("model not found")).to_be_attached()
    expect(cell.get_by_text("model not found")).to_be_hidden()
    expect(cards(cell)).to_have_count(4)
    expect(cards(cell).nth(2)).to_contain_text("<b>$1 and $2</b>", use_inner_text=True)
    expect(cell.locator(".jp-OutputArea").get_by_text("from the block")).to_be_visible()


def test_playing_the_app_restarts_the_budget_on_each_click(lab):
    lab.open("02_mental_model.ipynb")
    lab.run("connect()")
    lab.run("play_the_app(client", "play_the_app(*connect('practice', max_requests=1))")
    cell = lab.cell("play_the_app(*")
    expect(cell.get_by_role("button", name="Run the tool")).to_be_disabled()
    for label in ("Ask the model", "Append its reply", "Run the tool", "Append the result", "Ask the model"):
        press(cell, label)
    expect(cell.locator(".loop-live")).to_contain_text("the temperature is 18 °C")
    for label in ("Start again", "Ask the model", "Append its reply", "Ask the model"):
        press(cell, label)
    expect(cell.locator(".loop-live")).to_contain_text("did not have response messages")


def test_an_untrusted_lesson_shows_its_picture_and_a_saved_pass_shows_in_the_progress(lab):
    (lab.root / "returning").mkdir()
    shutil.copy(lab.root / "03_deep_dive.ipynb", lab.root / "returning")
    lab.open("returning/03_deep_dive.ipynb")
    picture = lab.page.get_by_alt_text("The loop's code beside what each part does")
    picture.scroll_into_view_if_needed()
    expect(picture).to_have_js_property("naturalWidth", 1520)
    assert 600 < picture.bounding_box()["width"] <= 760

    lab.run("connect()")
    lab.run("def run_agent", EXERCISES["run_agent"].solution)
    lab.run('check("run_agent"')
    lab.command("docmanager:save")
    lab.run("connect()", "from course_lib.widgets import progress\nprogress()")
    expect(lab.cell("progress()").get_by_text("✓ run_agent")).to_be_visible()
    expect(lab.cell("progress()")).to_contain_text("The core: 1 of ")


def test_a_long_run_stays_steppable_and_small_and_pause_holds_a_step(lab):
    long_run = """
results = iter([*range(50), '<' * 1_000_000, *range(9)])
client, MODEL = connect('practice', script='endless', max_requests=None)
question = {'role': 'user', 'content': 'Weather in Tokyo?'}
with watch(client):
    run_agent(client, MODEL, [question], TOOLS, {'get_weather': lambda city: next(results)}, 60)"""
    name = lab.open_new(SET_UP, long_run, "with watch(client, pause=60): respond([question])")
    lab.run("def respond")
    lab.run("range(50)")
    cell = lab.cell("range(50)")
    cell.get_by_role("slider").fill("100")
    expect(cards(cell).last).to_contain_text("messages[50]")
    expect(cell.locator(".loop-live")).to_contain_text("998,000 more characters left out")
    lab.start("pause=60")
    expect(lab.cell("pause=60").get_by_text("● Ask the model")).to_be_visible()
    expect(lab.cell("pause=60").get_by_role("slider")).to_have_count(0)
    lab.command("docmanager:save")
    saved = (lab.root / name).read_bytes()
    assert b"requests left out" in saved
    assert len(saved) < 200_000
