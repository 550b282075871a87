"""The page around a lesson: its saved work, its bar and its layout. None of it needs Python, so that is left out."""

import json
import os
import shutil

import pytest
from lab import press
from playwright.sync_api import expect

from scripts.website.browser import CELLS, serving

LESSON = "03_deep_dive.ipynb"
ADDRESS = f"lite/notebooks/index.html?path={LESSON}"
IS_SAVED = "!jupyterapp.shell.currentWidget.context.model.dirty"
IS_OPEN = "window.jupyterapp?.shell.currentWidget?.context?.isReady"
# As if the learner changed tabs between a key and its automatic save.
TYPE_AS_THE_LESSON_IS_TAKEN = """addEventListener("storage", ({key}) => {
    if (key.includes("owner")) jupyterapp.shell.currentWidget.model.cells.get(0).sharedModel.setSource("not_yet_saved");
})"""


@pytest.fixture
def server(site, tmp_path):
    without_python = shutil.ignore_patterns("packages-*", "pyodide.asm.js")
    with serving(shutil.copytree(site, tmp_path / "site", ignore=without_python, copy_function=os.symlink)) as server:
        yield server


def sources(page):
    page.wait_for_function(IS_OPEN)
    return [cell["source"] for cell in page.evaluate(CELLS)]


def retype(page, old, new):
    page.locator(".jp-CodeCell .cm-content", has_text=old).first.click()
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.insert_text(new)


def saved_text(page, name):
    return json.dumps(page.evaluate("name => jupyterapp.serviceManager.contents.get(name, {content: true})", name))


def test_work_survives_a_new_build_and_a_fresh_copy_and_the_front_page_leads_back_to_it(page, server):
    page.add_init_script("navigator.storage.persist = async () => (window.hasAskedToPersist = true)")
    page.goto(server.url + ADDRESS)
    retype(page, "def run_agent", "mine = 1")
    page.wait_for_function(IS_SAVED)  # nobody pressed Save
    assert page.evaluate("window.hasAskedToPersist")

    lesson = server.folder / "lite" / "files" / LESSON
    notebook = json.loads(lesson.read_bytes())
    notebook["cells"][0]["source"] = "# A new version"
    lesson.unlink()  # it is a link to the real site's file
    lesson.write_text(json.dumps(notebook))
    page.goto(server.url)
    page.get_by_role("link", name="Continue lesson 03").click()
    assert "mine = 1" in sources(page) and "# A new version" not in sources(page)
    expect(page.locator(".cm-content", has_text="mine = 1")).to_be_in_viewport()

    with page.expect_event("load"):
        press(page.locator(".course-bar"), "Fresh copy")
    assert "mine = 1" not in sources(page) and "# A new version" in sources(page)
    with page.context.expect_page() as files:
        page.get_by_role("link", name="My files").click()
    with page.context.expect_page() as old:
        files.value.get_by_text("03_deep_dive_old1.ipynb").dblclick()
    assert "mine = 1" in sources(old.value)


def test_one_tab_owns_a_lesson_and_the_work_of_both_is_kept(page, server):
    page.goto(server.url + ADDRESS)
    retype(page, "def run_agent", "first_tab = 1")
    page.wait_for_function(IS_SAVED)
    second = page.context.new_page()
    second.add_init_script(TYPE_AS_THE_LESSON_IS_TAKEN)
    second.goto(server.url + ADDRESS)
    expect(page.get_by_role("dialog")).to_contain_text("opened in another tab")
    retype(second, "first_tab = 1", "second_tab = 2")
    second.wait_for_function(IS_SAVED)

    press(page, "Work here instead")
    expect(second.get_by_role("dialog")).to_contain_text("kept in My files, as 03_deep_dive_old1.ipynb")
    assert "not_yet_saved" in saved_text(page, "03_deep_dive_old1.ipynb")
    retype(page, "second_tab = 2", "first_tab = 3")
    page.wait_for_function(IS_SAVED)
    second.evaluate("jupyterapp.shell.currentWidget.context.save()")
    assert "first_tab = 3" in saved_text(second, LESSON)


def test_on_a_phone_a_lesson_can_be_read_and_run_and_a_python_that_fails_says_so(page, server):
    page.set_viewport_size({"width": 390, "height": 844})
    page.goto(f"{server.url}lite/notebooks/index.html?path=02_mental_model.ipynb")
    page.locator(".course-bar [role=status]", has_text="Python did not start").wait_for()
    for width in (760, 390):
        page.set_viewport_size({"width": width, "height": 844})
        page.locator("[data-command='notebook:run-cell-and-select-next']").click(trial=True, timeout=60_000)
    diagram = page.locator(".jp-RenderedMarkdown img").first
    diagram.scroll_into_view_if_needed()
    assert diagram.bounding_box()["width"] >= 600
    table = page.locator(".jp-RenderedMarkdown table").first
    table.scroll_into_view_if_needed()
    assert table.evaluate("table => getComputedStyle(table).overflowX") == "auto"
    assert page.evaluate("document.documentElement.scrollWidth") == 390
