"""Every widget: at a projector, on a narrow page, by keyboard, with a screen reader, and once its kernel is gone."""

from pathlib import Path

import nbformat
import pytest
from lab import PROJECTOR, cards, expect_the_slider_to_follow_the_keys
from nbconvert import HTMLExporter
from playwright.sync_api import expect

from .gallery import PICTURES, SET_UP, WIDGETS, effect_in, use

AXE = Path(__file__).with_name("node_modules") / "axe-core" / "axe.min.js"
pytestmark = pytest.mark.slow
WHOLLY = 0.99  # a box may stand on a fraction of a pixel
NOTE = "This is a saved picture."
VIEWER, GAME = WIDGETS[:2]


def test_the_life_of_every_widget(lab):
    """The stages share one gallery, since opening it and using its widgets takes most of the time."""
    name = lab.open_new(SET_UP, *(widget.source for widget in WIDGETS), *PICTURES)
    lab.command("notebook:run-all-cells")
    expect_each_control_on_screen_with_its_effect(lab)
    expect_legible_charts(lab)
    if AXE.exists():
        expect_no_fault_from_axe(lab)
    lab.page.set_viewport_size(PROJECTOR)
    expect_pictures_after_a_restart_and_a_reload(lab, name)
    expect_pictures_in_an_export(lab, name)
    expect_no_dead_buttons(lab, end=lambda: lab.start("def respond", "import os; os._exit(1)"))
    if not AXE.exists():
        pytest.skip("for axe-core, run: npm install --no-package-lock --prefix tests/browser")


def test_notebook_7_steps_by_keyboard_and_leaves_no_dead_buttons(lab):
    pytest.importorskip("notebook")
    lab.open_new(SET_UP, VIEWER.source, GAME.source, front_end="notebook")
    lab.run("def respond")
    lab.run(VIEWER.source)
    cell = use(lab, VIEWER)
    expect(cell.get_by_text(NOTE)).to_be_hidden()
    expect_the_slider_to_follow_the_keys(cell)
    expect_no_dead_buttons(lab, end=lab.end_kernels)


def expect_each_control_on_screen_with_its_effect(lab):
    lab.command("application:toggle-presentation-mode")
    for widget in WIDGETS:
        cell = use(lab, widget)
        expect(cell.locator(".loop-live")).to_be_in_viewport(ratio=WHOLLY)
        expect(effect_in(cell, widget)).to_be_in_viewport(ratio=WHOLLY)
        expect(cell.get_by_role("status")).to_contain_text(widget.heard)
        expect(cell.get_by_text(NOTE)).to_be_hidden()
    history = lab.cell("switchboard()").get_by_role("group", name="Messages")
    end = history.evaluate("box => box.scrollTop")
    history.press("ArrowUp")
    lab.page.wait_for_function("end => document.activeElement.scrollTop < end", arg=end)
    expect(history).to_be_focused()
    expect(lab.cell("switchboard()").locator(".loop-off:visible")).to_contain_text('OFF: messages.append({"role"')
    lab.command("application:toggle-presentation-mode")


def expect_legible_charts(lab):
    lab.page.set_viewport_size({"width": 800, "height": 720})
    for source in ("explore_cost(", "plot_tokens("):
        lab.cell(source).scroll_into_view_if_needed()
        pixels_of_type = (
            lab.cell(source)
            .locator("img:visible")
            .evaluate(
                """async (chart) => {
                await chart.decode();
                const svg = atob(chart.src.split(",")[1]);
                const [width, height] = svg.match(/viewBox="0 0 (.+?) (.+?)"/).slice(1);
                const sizes = [...svg.matchAll(/font[^"]*?([\\d.]+)px/g)].map((found) => found[1]);
                return Math.min(...sizes) * Math.min(chart.width / width, chart.height / height);
            }"""
            )
        )
        assert 11 <= pixels_of_type < 20


def expect_no_fault_from_axe(lab):
    lab.page.add_script_tag(path=AXE)
    lab.page.set_viewport_size({"width": 1280, "height": 9000})  # axe skips what is scrolled away
    for theme in ("JupyterLab Dark", "JupyterLab Light"):
        lab.command("apputils:change-theme", theme=theme)
        expect(lab.page.locator("body")).to_have_attribute("data-jp-theme-name", theme)
        expect(lab.page.locator("#jupyterlab-splash")).to_be_hidden()
        lab.page.evaluate("document.querySelectorAll('.loop-view details').forEach(fold => fold.open = true)")
        found = lab.page.evaluate("axe.run('.loop-live, .loop-view', {resultTypes: ['violations']})")
        assert {"color-contrast", "image-alt", "button-name"} <= {rule["id"] for rule in found["passes"]}
        faults = [
            (rule["id"], node["html"][:150], node["failureSummary"])
            for rule in found["violations"]
            for node in rule["nodes"]
        ]
        assert not faults, "\n".join(map(str, faults))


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


def expect_pictures_after_a_restart_and_a_reload(lab, name):
    lab.restart_kernel()
    expect_saved_pictures(lab, WIDGETS[1:])
    expect(use(lab, VIEWER).get_by_text(NOTE)).to_be_hidden()  # stepping needs no kernel

    lab.command("docmanager:save")
    lab.end_kernels()
    lab.reload(name)
    expect_saved_pictures(lab, WIDGETS)
    lab.run("def respond")
    lab.run("switchboard()")
    expect(lab.cell("switchboard()").get_by_text(NOTE)).to_be_hidden()
    expect(lab.cell("chat(respond").get_by_text(NOTE)).to_be_visible()


def expect_pictures_in_an_export(lab, name):
    # An export loads scripts from the internet, which the pictures must not need.
    page = lab.page.context.browser.new_page(offline=True, java_script_enabled=False)
    page.set_content(HTMLExporter().from_notebook_node(nbformat.read(lab.root / name, 4))[0])
    expect(page.get_by_text(NOTE).locator("visible=true")).to_have_count(len(WIDGETS))
    expect(cards(page.locator(".jp-CodeCell", has_text="as run"))).to_have_count(6)
    expect(page.get_by_alt_text("A bar for each request").locator("visible=true")).to_have_count(2)
    page.close()


def expect_no_dead_buttons(lab, end):
    lab.run(GAME.source)
    expect(use(lab, GAME).get_by_text(NOTE)).to_be_hidden()
    end()
    expect_saved_pictures(lab, [GAME])
    expect(lab.cell(GAME.source).locator(".loop-live")).to_be_hidden()
