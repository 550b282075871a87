"""The lessons' own conventions, where only JupyterLab can vouch for them."""

import pytest
from lab import button, expect_the_slider_to_follow_the_keys, press
from playwright.sync_api import expect

pytestmark = pytest.mark.slow
CELLS = "jupyterapp.shell.currentWidget.content.widgets.map(cell => cell.model.toJSON())"
EXECUTE = "code => jupyterapp.shell.currentWidget.sessionContext.session.kernel.requestExecute({ code }).done"

# On a busy machine the saved picture shows for a moment, and pushes the widget out of the window.
HIDE_THE_STILL_LATE = """
import time, ipywidgets
add_class = ipywidgets.VBox.add_class
ipywidgets.VBox.add_class = lambda box, name: time.sleep(1) or add_class(box, name)
"""


@pytest.mark.parametrize("delay", ["", HIDE_THE_STILL_LATE], ids=["quick", "busy"])
def test_shift_enter_leaves_the_first_viewer_in_sight_and_its_buttons_stay_put(lab, delay):
    lab.open("00_start_here.ipynb")
    lab.command("application:toggle-presentation-mode")
    lab.run("connect()")
    lab.page.evaluate(EXECUTE, delay)
    cell = lab.cell("with watch(")
    cell.locator(".jp-Editor").click()
    lab.page.keyboard.press("Shift+Enter")
    expect(cell.locator(".loop-has-still")).to_be_visible()
    expect(button(cell, "Back")).to_be_visible()
    expect(cell.locator(".loop-live")).to_be_in_viewport(ratio=0.99)
    place = button(cell, "Back").bounding_box()
    for step in range(5, 0, -1):
        press(cell, "Back")
        expect(cell.get_by_role("status")).to_contain_text(f"step {step} of 6")
        assert button(cell, "Back").bounding_box() == pytest.approx(place, abs=2)
    expect_the_slider_to_follow_the_keys(cell)


def test_the_review_takes_a_name_keeps_its_quiz_closed_and_runs_past_its_error(lab):
    lab.open("05_review.ipynb")
    before = [cell["source"] for cell in lab.page.evaluate(CELLS)]
    lab.page.locator(".jp-RawCell .cm-content").first.click()
    lab.page.keyboard.type("Ada Maddox")  # outside an editor, these letters add, convert and cut cells
    after = [cell["source"] for cell in lab.page.evaluate(CELLS)]
    assert [new for old, new in zip(before, after, strict=True) if old != new] == ["Ada Maddox"]

    quiz = lab.cell('quiz("review")')
    quiz.get_by_text("It is paused").dblclick()
    quiz.get_by_text("It is drafting").click()
    expect(quiz.get_by_text("It writes only while")).to_be_visible()
    expect(quiz.get_by_text("Your tool could take a week")).to_be_hidden()

    lab.page.evaluate("jupyterapp.commands.execute('notebook:clear-all-cell-outputs')")
    lab.command("notebook:run-all-cells")
    expect(lab.cell("with watch(client)")).to_contain_text("RunawayLoop: Stopped")
    expect(quiz.get_by_text("It is paused")).to_be_visible()
