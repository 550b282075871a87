"""The lessons in JupyterLite. Python starts slowly there, so one visit proves several things."""

import json
import shutil

import pytest
from browser_lessons import SOLVE_AND_RUN, assert_ran_solved
from hand_in_kit import grade
from lab import cards, press
from playwright.sync_api import expect

from course_lib.solved import SOLUTIONS
from scripts.website.browser import CELLS, PYTHON_IS_IDLE, RUN_ALL, code_cell, run_cell
from scripts.website.sources import browser_lessons

IS_SAVED = "!jupyterapp.shell.currentWidget.context.model.dirty"
IS_OPEN = "window.jupyterapp?.shell.currentWidget?.context?.isReady"


def status(page):
    return page.locator(".course-bar [role=status]")


def open_lesson(page, server, name):
    page.goto(f"{server.url}lite/notebooks/index.html?path={name}")
    page.wait_for_function(PYTHON_IS_IDLE)


def sources(page):
    page.wait_for_function(IS_OPEN)
    return [cell["source"] for cell in page.evaluate(CELLS)]


def use_the_viewer(page):
    cell = run_cell(page, "with watch")
    for label, step, count in [("Back", 5, 3), ("Back", 4, 3), ("Back", 3, 2), ("Next", 4, 3), ("Play", 6, 4)]:
        press(cell, label)
        expect(cell.get_by_role("slider", name=f"step {step} of 6")).to_be_visible()
        expect(cards(cell)).to_have_count(count)


def play_the_game(page):
    cell = run_cell(page, "play_the_app(client")
    press(cell, "Ask the model", "Append its reply", "Run the tool", "Append the result", "Ask the model")
    expect(cell.locator(".loop-live")).to_contain_text("the temperature is 18 °C")


def use_a_switch(page):
    cell = run_cell(page, "switchboard()")
    expect(cell.locator(".loop-live")).not_to_contain_text("did not have response messages")
    cell.get_by_label("Append the result").click()
    expect(cell.locator(".loop-live")).to_contain_text("did not have response messages")


def answer_the_quiz(page):
    quiz = run_cell(page, 'quiz("review")')
    expect(quiz.get_by_text("It writes only while")).to_be_hidden()
    quiz.get_by_text("It is drafting").click()
    expect(quiz.get_by_text("It writes only while")).to_be_visible()


def try_what_cannot_run(page):
    attempts = [
        "from course_lib import *\nfrom course_lib.widgets import *\nchoose_model()",
        "connect('local')",
        "plot_tokens(Run.load(RECORDED / 'local_call.json'), 1)",
        "chat(print, [])",
        "import mcp",
        "import matplotlib.pyplot",
        "import threading\nthreading.Thread().start()",
        "import subprocess\nsubprocess.run(['python'])",
        "client, model = connect(default='recorded')\n"
        "client.chat.completions.create(model=model, messages=[{'role': 'user', 'content': 'Not recorded?'}])",
    ]
    for before, source in zip(["connect()", *attempts], attempts, strict=False):
        output = run_cell(page, before, source).locator(".jp-OutputArea")
        expect(output, source).to_contain_text("“Install” on the front page")
        expect(output, source).not_to_contain_text("Traceback")
        expect(output.locator("input")).to_have_count(0)


def stop_at_an_error_with_its_plain_name(page):
    run_cell(page, "connect()", "{}['city']")
    page.evaluate(RUN_ALL)
    first, second, *_ = [cell for cell in page.evaluate(CELLS) if cell["cell_type"] == "code"]
    assert [output["ename"] for output in first["outputs"]] == ["KeyError"]
    assert second["execution_count"] is None


def follow_a_link_to_the_docs(page):
    with page.context.expect_page(timeout=60_000) as opened:
        page.locator(".jp-MarkdownCell a[href*='models.md#the-local-model']").first.click()
    expect(opened.value.locator("#the-local-model h2")).to_be_in_viewport()


AFTERWARDS = {
    "00": use_the_viewer,
    "01": try_what_cannot_run,
    "02": play_the_game,
    "03": stop_at_an_error_with_its_plain_name,
    "04": use_a_switch,
    "05": answer_the_quiz,
    "11": follow_a_link_to_the_docs,
}


@pytest.mark.parametrize("lesson", browser_lessons(), ids=lambda lesson: lesson.stem)
def test_a_solved_lesson_runs_to_its_end(page, server, site, lesson):
    assert (site / "lite" / "files" / lesson.name).read_bytes() == lesson.read_bytes()
    open_lesson(page, server, lesson.name)
    assert_ran_solved(lesson, page.evaluate(SOLVE_AND_RUN))
    if use_it := AFTERWARDS.get(lesson.name[:2]):
        use_it(page)


def test_a_new_user_writes_the_loop_sees_it_drawn_and_has_it_checked(page, server, tmp_path):
    page.goto(server.url)
    page.get_by_role("link", name="Start lesson 00").click()
    expect(status(page)).to_contain_text("Python is loading")
    page.wait_for_function(PYTHON_IS_IDLE)
    expect(status(page)).to_have_text("Python is ready. Your work is saved in this browser only.")
    run_cell(page, "connect()")
    expect(cards(run_cell(page, "with watch"))).to_have_count(4)
    assert sum(size for _, size in server.sent) < 30e6

    with page.context.expect_page() as opened:  # this lesson cannot run here, so its link leads to its page
        page.locator(".jp-MarkdownCell").get_by_role("link", name="07 Cost").first.click()
    expect(opened.value).to_have_url(f"{server.url}notebooks/07_cost_and_context.html")
    opened.value.close()
    page.locator(".jp-MarkdownCell").get_by_role("link", name="03 The deep dive").first.click()
    page.wait_for_url("**/*path=03_deep_dive.ipynb")
    page.wait_for_function(PYTHON_IS_IDLE)
    run_cell(page, "connect()")
    code_cell(page, "def run_agent").locator(".cm-content").click()
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.insert_text(SOLUTIONS["run_agent"] + "  # Łódź")
    page.keyboard.press("Shift+Enter")
    expect(run_cell(page, 'check("run_agent"')).to_contain_text("Passed")
    expect(cards(run_cell(page, "where I am"))).to_have_count(6)

    with page.expect_download() as download:
        press(page.locator(".course-bar"), "Download")
    download.value.save_as(tmp_path / "in" / download.value.suggested_filename)
    _, rows = grade("in", "--lesson=03", cwd=tmp_path)
    assert rows["03_deep_dive.ipynb"]["score"] == "1"

    progress = run_cell(page, "connect()", "from course_lib.widgets import progress\nprogress()")
    expect(progress.get_by_text("✓ run_agent")).to_be_visible()


def test_work_survives_a_reload_and_a_new_build_and_a_fresh_copy_keeps_it(page, server, site, tmp_path):
    page.goto(f"{server.url}lite/notebooks/index.html?path=03_deep_dive.ipynb")
    code_cell(page, "def run_agent").locator(".cm-content").click()
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.type("mine = 1")
    page.wait_for_function(IS_SAVED)  # nobody pressed Save

    server.folder = shutil.copytree(site, tmp_path / "new", copy_function=shutil.copyfile)
    lesson = server.folder / "lite" / "files" / "03_deep_dive.ipynb"
    notebook = json.loads(lesson.read_bytes())
    notebook["cells"][0]["source"] = "# A new version"
    lesson.write_text(json.dumps(notebook))
    page.reload()
    assert "mine = 1" in sources(page) and "# A new version" not in sources(page)

    with page.expect_event("load"):
        press(page.locator(".course-bar"), "Fresh copy")
    assert "mine = 1" not in sources(page) and "# A new version" in sources(page)
    with page.context.expect_page() as files:
        page.get_by_role("link", name="My files").click()
    with page.context.expect_page() as old:
        files.value.get_by_text("03_deep_dive_old1.ipynb").dblclick()
    assert "mine = 1" in sources(old.value)


def test_a_python_that_fails_to_start_says_so(page, server, site, tmp_path):
    server.folder = shutil.copytree(site, tmp_path / "broken", ignore=shutil.ignore_patterns("packages-*"))
    page.goto(f"{server.url}lite/notebooks/index.html?path=00_start_here.ipynb")
    status(page).filter(has_text="Python did not start").wait_for()
