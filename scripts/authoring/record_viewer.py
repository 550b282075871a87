"""Remake the README's picture, by stepping through a run in a real JupyterLab. It needs Chromium.

Usage: python -m scripts.authoring.record_viewer
"""

import sys
import tempfile
from io import BytesIO
from pathlib import Path

from PIL import Image
from playwright.sync_api import expect

from scripts.catalog import ROOT

GIF = ROOT / "docs" / "viewer.gif"
CELL = """\
from course_lib import connect, watch
from course_lib.agent import run_agent
from course_lib.toolbox import FUNCTIONS, TOOLS

client, MODEL = connect("practice")
messages = [{"role": "user", "content": "What is the weather in Tokyo and Paris?"}]
with watch(client):
    run_agent(client, MODEL, messages, TOOLS, FUNCTIONS)"""
STEPS = 6
MILLISECONDS = [1800] * (STEPS - 1) + [4500]  # the answer stays longer


def frames() -> list[Image.Image]:
    sys.path.append(str(ROOT / "tests"))
    from lab import jupyterlab, press

    shots = []
    with tempfile.TemporaryDirectory() as folder, jupyterlab(Path(folder), Path(folder)) as lab:
        lab.page.set_viewport_size({"width": 1280, "height": 1000})
        lab.open_new(CELL)
        lab.run("with watch")
        viewer = lab.page.locator(".loop-live")
        viewer.get_by_role("slider").press("Home")
        for step in range(1, STEPS + 1):
            expect(viewer.get_by_role("status")).to_contain_text(f"step {step} of {STEPS}")
            viewer.get_by_role("slider").blur()
            shots.append(Image.open(BytesIO(viewer.screenshot(animations="disabled"))).convert("RGB"))
            press(viewer, "Next")
    return shots


def main() -> None:
    shots = frames()
    # A GIF has 256 colours. Taking them from one frame keeps a card's colour the same in all.
    palette = shots[-1].quantize(method=Image.Quantize.MAXCOVERAGE, kmeans=3)
    first, *rest = (shot.quantize(palette=palette, dither=Image.Dither.NONE) for shot in shots)
    first.save(GIF, save_all=True, append_images=rest, duration=MILLISECONDS, loop=0)
    print(f"Wrote {GIF}")


if __name__ == "__main__":
    main()
