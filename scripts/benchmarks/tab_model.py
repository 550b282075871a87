"""Time the local model in a browser tab, against bare wllama: python -m scripts.benchmarks.tab_model [FOLDER]"""

import json
import sys
from pathlib import Path

from scripts.website.browser import PYTHON_IS_IDLE, chromium, run_cell, serving
from scripts.website.sources import ROOT

TARGET_RATIO = 1.2
BARE_PAGE = ROOT / "scripts/benchmarks/bare_wllama.html"
# The download is not timed. The first run follows connect() at once, so it includes the engine's start.
THREE_RUNS = """\
import json, time
from course_lib import connect, watch
from course_lib.agent import run_agent
from course_lib.toolbox import FUNCTIONS, WEATHER_TOOL

client, MODEL = connect("local")
seconds = []
runs = []
for city in ["Tokyo", "Paris", "Oslo"]:
    messages = [{"role": "user", "content": f"What is the weather in {city}?"}]
    start = time.perf_counter()
    with watch(client) as run:
        run_agent(client, MODEL, messages, [WEATHER_TOOL], FUNCTIONS)
    seconds.append(time.perf_counter() - start)
    runs.append([exchange.response["plain_text"] for exchange in run.exchanges])
print(json.dumps({"seconds": seconds, "runs": runs}))
"""
# Bare wllama has threads only where the host sends these. The course needs no header.
FOR_THREADS = {"Cross-Origin-Opener-Policy": "same-origin", "Cross-Origin-Embedder-Policy": "require-corp"}


def main() -> None:
    folder = Path(sys.argv[1]) if sys.argv[1:] else ROOT / "site"
    if not (folder / "model/licences").is_dir():
        sys.exit(f"There is no site with a model in {folder}. Build it first: python start.py site")
    with serving(folder) as server, chromium() as browser:
        page = browser.new_page()
        page.set_default_timeout(300_000)
        page.goto(f"{server.url}lite/notebooks/index.html?path=00_start_here.ipynb")
        page.wait_for_function(PYTHON_IS_IDLE)
        ours = json.loads(run_cell(page, "connect()", THREE_RUNS).get_by_text('{"seconds": [').inner_text())

        page.route("**/bare*", lambda route: route.fulfill(path=BARE_PAGE, headers=FOR_THREADS))
        rows = {"course": ours["seconds"]}
        for name in ["bare", "bare-one-thread"]:
            page.goto(server.url + name)
            rows[name] = page.evaluate("runs => timeRuns(runs)", ours["runs"])
    for name, (first, *later) in rows.items():
        print(f"{name:16} first run: {first:5.1f} s   two more: {sum(later):5.1f} s")
    ratio = sum(ours["seconds"]) / sum(rows["bare"])
    print(f"The course against bare wllama: {ratio:.2f} (target: {TARGET_RATIO})")
    sys.exit(ratio > TARGET_RATIO)


if __name__ == "__main__":
    main()
