"""Every lesson of the browser edition, solved, in one Python. Some then prove one thing more."""

import pytest
from browser_lessons import assert_ran_solved, solve_and_run
from lab import cards, press
from playwright.sync_api import expect

from scripts.website.browser import CELLS, RUN_ALL, run_cell
from scripts.website.sources import browser_lessons


def use_the_viewer(page):
    cell = run_cell(page, "with watch")
    for label, step, count in [("Back", 5, 3), ("Back", 4, 3), ("Back", 3, 2), ("Next", 4, 3), ("Play", 6, 4)]:
        press(cell, label)
        expect(cell.get_by_role("slider", name=f"step {step} of 6")).to_be_visible()
        expect(cards(cell)).to_have_count(count)
    cell.get_by_role("slider").focus()
    for key, step in [("ArrowLeft", 5), ("ArrowLeft", 4), ("ArrowRight", 5)]:
        page.keyboard.press(key)
        expect(cell.get_by_role("slider", name=f"step {step} of 6")).to_be_visible()


def save_a_run_as_a_page(page):
    source = """from course_lib import RECORDED, Run
Run.load(RECORDED / "local_call.json").save("run.html")"""
    expect(run_cell(page, "from course_lib import", source)).not_to_contain_text("Error")
    saved = page.evaluate("jupyterapp.serviceManager.contents.get('run.html', {content: true, format: 'text'})")
    assert "loop-card" in saved["content"]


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
        "from course_lib import *\nfrom course_lib.widgets import *\nconnect('local-large')",
        "plot_tokens(Run.load(RECORDED / 'local_call.json'), 1)",
        "chat(print, [])",
        "import mcp",
        "import matplotlib.pyplot",
        "import threading\nthreading.Thread().start()",
        "import subprocess\nsubprocess.run(['python'])",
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
    "06": save_a_run_as_a_page,
    "11": follow_a_link_to_the_docs,
}


@pytest.mark.parametrize("lesson", browser_lessons(), ids=lambda lesson: lesson.stem)
def test_a_solved_lesson_runs_to_its_end(running_page, lesson):
    assert_ran_solved(lesson, running_page.evaluate(solve_and_run(lesson)))
    if use_it := AFTERWARDS.get(lesson.name[:2]):
        use_it(running_page)
