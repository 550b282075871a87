"""The widgets at a projector, on a narrow page, by keyboard and with a screen reader."""

from pathlib import Path

import pytest
from lab import button, press
from playwright.sync_api import expect

from .gallery import WIDGETS, effect_in, open_gallery, use

AXE = Path(__file__).with_name("node_modules") / "axe-core" / "axe.min.js"
pytestmark = pytest.mark.slow
WHOLLY = 0.99  # a box may stand on a fraction of a pixel


def test_every_widget_by_keyboard_in_presentation_mode_on_a_narrow_page_and_under_axe(lab):
    """These share one gallery, since opening it takes most of the time."""
    open_gallery(lab)
    expect_each_control_on_screen_with_its_effect(lab)
    expect_legible_charts(lab)
    if not AXE.exists():
        pytest.skip("for axe-core, run: npm install --no-package-lock --prefix tests/browser")
    expect_no_fault_from_axe(lab)


def expect_each_control_on_screen_with_its_effect(lab):
    lab.command("application:toggle-presentation-mode")
    for widget in WIDGETS:
        cell = use(lab, widget)
        expect(cell.locator(".loop-live")).to_be_in_viewport(ratio=WHOLLY)
        expect(effect_in(cell, widget)).to_be_in_viewport(ratio=WHOLLY)
        expect(cell.get_by_role("status")).to_contain_text(widget.heard)
    history = lab.cell("switchboard()").get_by_role("group", name="Messages")
    end = history.evaluate("box => box.scrollTop")
    history.press("ArrowUp")
    lab.page.wait_for_function("end => document.activeElement.scrollTop < end", arg=end)
    expect(history).to_be_focused()
    expect(lab.cell("switchboard()").locator(".loop-off:visible")).to_contain_text('OFF: messages.append({"role"')
    lab.command("application:toggle-presentation-mode")


def test_shift_enter_leaves_the_first_viewer_in_sight_and_its_buttons_stay_put(lab):
    lab.open("00_start_here.ipynb")
    lab.command("application:toggle-presentation-mode")
    lab.run("connect()")
    cell = lab.cell("with watch(")
    cell.locator(".jp-Editor").click()
    lab.page.keyboard.press("Shift+Enter")
    expect(button(cell, "Back")).to_be_visible()
    expect(cell.locator(".loop-live")).to_be_in_viewport(ratio=WHOLLY)
    place = button(cell, "Back").bounding_box()
    for step in range(5, 0, -1):
        press(cell, "Back")
        expect(cell.get_by_role("status")).to_contain_text(f"step {step} of 6")
        assert button(cell, "Back").bounding_box() == pytest.approx(place, abs=2)
    for key, step in ("ArrowRight", 2), ("ArrowUp", 3), ("ArrowLeft", 2), ("ArrowDown", 1):
        cell.get_by_role("slider").press(key)
        expect(cell.get_by_role("status")).to_contain_text(f"step {step} of 6")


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
