"""The lessons' own conventions, where only JupyterLab can vouch for them."""

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.slow
CELLS = "jupyterapp.shell.currentWidget.content.widgets.map(cell => cell.model.toJSON())"


def test_a_picture_shows_in_an_untrusted_notebook(lab):
    lab.open("03_deep_dive.ipynb")
    picture = lab.page.get_by_alt_text("The loop's code beside what each part does")
    picture.scroll_into_view_if_needed()
    expect(picture).to_have_js_property("naturalWidth", 1520)
    assert 600 < picture.bounding_box()["width"] <= 760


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
