"""Each widget is drawn exactly once, live or as a saved picture, whatever became of the kernel or the file."""

import nbformat
import pytest
from lab import cards
from nbconvert import HTMLExporter
from playwright.sync_api import expect

from .gallery import SET_UP, WIDGETS, effect_in, open_gallery, use

pytestmark = pytest.mark.slow
NOTE = "This is a saved picture."


def expect_saved_pictures(lab, widgets):
    for widget in widgets:
        cell = lab.cell(widget.source)
        cell.scroll_into_view_if_needed()
        expect(cell.get_by_text(NOTE)).to_be_visible()
        expect(
            cell.locator(".jupyter-widgets:visible").filter(has=lab.page.locator("button, input, svg"))
        ).to_have_count(0)
        expect(cell.get_by_text("model not found")).to_be_hidden()
        if widget.is_effect_saved:
            expect(effect_in(cell, widget)).to_be_visible()


def test_a_restart_a_reopening_and_an_export_leave_the_pictures(lab):
    name = open_gallery(lab)
    for widget in WIDGETS:
        expect(use(lab, widget).get_by_text(NOTE)).to_be_hidden()
    lab.restart_kernel()
    expect_saved_pictures(lab, WIDGETS[1:])
    expect(use(lab, WIDGETS[0]).get_by_text(NOTE)).to_be_hidden()  # stepping needs no kernel

    lab.command("docmanager:save")
    lab.end_kernels()
    lab.open(name)
    expect_saved_pictures(lab, WIDGETS)
    lab.run("def respond")
    lab.run("switchboard()")
    expect(lab.cell("switchboard()").get_by_text(NOTE)).to_be_hidden()
    expect(lab.cell("chat(respond").get_by_text(NOTE)).to_be_visible()

    # An export loads scripts from the internet, which the pictures must not need.
    page = lab.page.context.browser.new_page(offline=True, java_script_enabled=False)
    page.set_content(HTMLExporter().from_notebook_node(nbformat.read(lab.root / name, 4))[0])
    expect(page.get_by_text(NOTE).locator("visible=true")).to_have_count(len(WIDGETS))
    expect(cards(page.locator(".jp-CodeCell", has_text="as run"))).to_have_count(6)
    expect(page.get_by_alt_text("A bar for each request").locator("visible=true")).to_have_count(2)
    page.close()


@pytest.mark.parametrize(("front_end", "ending"), [("lab", "crash"), ("notebook", "shut down")])
def test_a_kernel_that_ends_leaves_no_dead_buttons(lab, front_end, ending):
    if front_end == "notebook":
        pytest.importorskip("notebook")
    viewer, game = WIDGETS[:2]
    lab.open_new(SET_UP, viewer.source, game.source, "import os; os._exit(1)", front_end=front_end)
    lab.run("def respond")
    for widget in (viewer, game):
        lab.run(widget.source)
        expect(use(lab, widget).get_by_text(NOTE)).to_be_hidden()
    lab.start("os._exit") if ending == "crash" else lab.end_kernels()
    expect_saved_pictures(lab, [game])
    expect(lab.cell(game.source).locator(".loop-live")).to_be_hidden()
