"""A first visit, from the front page to a checked loop. Python starts slowly, so one visit proves several things."""

from browser_lessons import wait_for_python
from hand_in_kit import grade
from lab import cards, press
from playwright.sync_api import expect

from course_lib.solved import SOLUTIONS
from scripts.website.browser import run_cell


def start_from_the_front_page(page, server):
    errors = []
    page.on("console", lambda message: message.type == "error" and errors.append((message.text, message.location)))
    page.goto(server.url)
    page.get_by_role("link", name="Start lesson 00").click()
    status = page.locator(".course-bar [role=status]")
    expect(status).to_contain_text("Python is loading")
    wait_for_python(page)
    expect(status).to_have_text("Python is ready. Your work is saved in this browser only.")
    expect(page.locator(".jp-OutputArea-output")).to_have_count(0)
    assert errors == []


def run_a_cell_too_early_and_catch_up(page):
    cell = run_cell(page, "with watch")
    expect(cell).to_contain_text("NameError")
    press(page.locator(".course-bar"), "Run them now")
    cell.locator(".loop-live").wait_for()
    expect(cards(cell)).to_have_count(4)
    expect(page.get_by_role("button", name="Run them now")).to_be_hidden()


def follow_the_links(page, server):
    page.get_by_role("link", name="choose a real model").click()
    expect(page.get_by_role("heading", name="Choose a real model")).to_be_in_viewport()
    with page.context.expect_page() as opened:  # this lesson cannot run here, so its link leads to its page
        page.locator(".jp-MarkdownCell").get_by_role("link", name="07 Cost").first.click()
    expect(opened.value).to_have_url(f"{server.url}notebooks/07_cost_and_context.html")
    opened.value.close()
    page.locator(".jp-MarkdownCell").get_by_role("link", name="03 The deep dive").first.click()
    page.wait_for_url("**/*path=03_deep_dive.ipynb")
    wait_for_python(page)


def write_the_loop_and_hand_it_in(page, folder):
    run_cell(page, "connect()")
    page.locator(".jp-CodeCell .cm-content", has_text="def run_agent").first.click()
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.insert_text(SOLUTIONS["run_agent"] + "  # Łódź")
    page.keyboard.press("Shift+Enter")
    expect(run_cell(page, 'check("run_agent"')).to_contain_text("Passed")
    expect(cards(run_cell(page, "where I am"))).to_have_count(6)
    with page.expect_download() as download:
        press(page.locator(".course-bar"), "Download")
    download.value.save_as(folder / "in" / download.value.suggested_filename)
    _, rows = grade("in", "--lesson=03", cwd=folder)
    assert rows["03_deep_dive.ipynb"]["score"] == "1"


def come_back_for_the_progress(page, server):
    page.goto(f"{server.url}lite/notebooks/index.html?path=00_start_here.ipynb#Your-progress")
    wait_for_python(page)
    expect(page.get_by_role("heading", name="Your progress")).to_be_in_viewport()
    expect(run_cell(page, "progress()").get_by_text("✓ run_agent")).to_be_visible()
    saved_run = page.locator(".jp-CodeCell", has=page.locator(".loop-card")).first
    saved_run.scroll_into_view_if_needed()
    expect(cards(saved_run)).to_have_count(4)
    assert "widget" not in saved_run.inner_text()


def test_a_new_user_writes_the_loop_sees_it_drawn_and_has_it_checked(page, server, tmp_path):
    start_from_the_front_page(page, server)
    run_a_cell_too_early_and_catch_up(page)
    assert sum(size for _, size in server.sent) < 30e6
    follow_the_links(page, server)
    write_the_loop_and_hand_it_in(page, tmp_path)
    come_back_for_the_progress(page, server)
