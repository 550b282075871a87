"""The decks, at a projector's size, driven with one key."""

import re

import nbformat
import pytest
from hand_in_kit import MASTER
from lab import PROJECTOR, chromium
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from playwright.sync_api import sync_playwright
from support import user

from course_lib import scripted, show, watch
from course_lib.agent import run_agent
from course_lib.toolbox import FUNCTIONS, TOOLS
from scripts.catalog import lessons
from scripts.slides.build import deck_of, main

CORE = [lesson.path for lesson in lessons("core")]
# Presses the key to the deck's end, and describes each slide as it is when the key leaves it.
WALK = """() => {
    const seen = [];
    for (let presses = 0; presses < 1000; presses++) {
        const [slide, number] = [slides[at], at];
        const state = () => [at, stepsOf(slide).filter(isShown).length].join();
        const scrolls = (part) => part.scrollHeight > part.clientHeight + 1 || part.scrollWidth > part.clientWidth + 1;
        const describe = () => ({
            text: slide.innerText,
            size: parseFloat(slide.style.fontSize),
            scrolls: [slide, ...slide.querySelectorAll("*")].some(
                (part) => scrolls(part) && part.checkVisibility() && getComputedStyle(part).overflow !== "visible"),
            isWhole: [...slide.querySelectorAll("img")].every((image) => image.naturalWidth),
            hasCode: Boolean(slide.querySelector(".highlight")),
        });
        const now = stepsOf(slide).every(isShown) ? describe() : {isWhole: false};
        const before = state();
        dispatchEvent(new KeyboardEvent("keydown", {key: "PageDown"}));
        if (state() === before) return [...seen, now];
        if (at > number) seen.push(now);
    }
}"""


@pytest.fixture(scope="module")
def page():
    if not chromium():
        pytest.skip("Chromium is not on PATH, and CHROMIUM does not name it")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium()).new_page(viewport=PROJECTOR)


def typed(cell, kind, *tags):
    cell.metadata.update(slideshow={"slide_type": kind}, tags=list(tags))
    return cell


def opened(page, folder, notebook):
    (folder / "deck.html").write_text(deck_of(notebook, "deck"), encoding="utf-8")
    page.goto((folder / "deck.html").as_uri())
    return page


def text_of(notebook):
    html = deck_of(notebook, "deck").partition("<main>")[2].partition("</main>")[0]
    return re.sub(r"<[^>]*>", "", html)


@pytest.mark.slow
@pytest.mark.parametrize("path", CORE, ids=lambda path: path.stem)
def test_one_key_shows_a_core_lesson_in_slides_that_suit_a_room(page, tmp_path, path):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    slides = opened(page, tmp_path, nbformat.read(path, 4)).evaluate(WALK)
    assert len(slides) == page.locator("main > section").count()
    for slide in slides:
        assert slide["isWhole"] and not slide["scrolls"] and slide["size"] >= 16 and slide["text"].strip(), slide
        assert "saved picture" not in slide["text"], slide
        assert slide["hasCode"] or "Predict:" not in slide["text"], slide
        assert not re.search(
            r"(?i)\brun (the|this|these|that)\b[^.]*\bcells?\b|Shift\+Enter|No request was", slide["text"]
        )
    assert [url for url in requests if not url.startswith("data:")] == [(tmp_path / "deck.html").as_uri()]


@pytest.mark.slow
def test_a_long_run_grows_a_step_at_a_time_and_goes_on_to_further_slides(page, tmp_path):
    client, model = scripted([*([("get_weather", {"city": f"City {number}"})] for number in range(8)), "Done."])
    with watch(client) as run:
        run_agent(client, model, [user()], TOOLS, FUNCTIONS)
    picture = new_output("display_data", data={"text/html": show(run)._repr_html_()})
    opened(page, tmp_path, new_notebook(cells=[new_code_cell("run", outputs=[picture])]))
    while not page.locator("section.current .loop-card").count():
        page.keyboard.press("Space")
    for shown in (1, 2, 3):
        assert page.locator("section.current .loop-card:visible").count() == shown
        page.keyboard.press("Space")
    page.keyboard.press("Home")
    slides = page.evaluate(WALK)
    assert all(slide["size"] >= 16 and not slide["scrolls"] for slide in slides)
    assert page.locator(".loop-card").count() == 18


def test_no_deck_shows_a_marked_answer_or_the_feedback_of_a_check(tmp_path, monkeypatch):
    monkeypatch.setattr("sys.argv", ["slides", str(MASTER), f"--to={tmp_path}"])
    main()
    deck = (tmp_path / "homework.html").read_text(encoding="utf-8")
    assert "Count the calls" in deck and "Count every round" not in deck and "invent a shelf" not in deck
    feedback = new_output("display_data", data={"text/html": "SECRET"}, metadata={"course_check": {}})
    assert text_of(new_notebook(cells=[new_code_cell("check", outputs=[feedback])])).split() == ["check"]


def test_a_prediction_brings_its_code_and_no_sentence_needs_a_notebook():
    prose = "Run the tool first. Run the cell, then set `pause=1`.\n\n**Predict:** how many?"
    cells = [typed(new_markdown_cell(prose), "slide"), typed(new_code_cell("question"), "skip")]
    assert text_of(new_notebook(cells=cells)).split() == "Run the tool first. Predict: how many? question".split()


@pytest.mark.slow
def test_a_prediction_and_its_explanation_wait_for_the_key(page, tmp_path):
    cells = [
        typed(new_markdown_cell("# Title"), "slide"),
        typed(new_code_cell("set_up()"), "skip"),
        typed(new_code_cell("guess()", outputs=[new_output("stream", text="<b>four</b>")]), "-", "predict"),
        typed(new_markdown_cell("<details><summary>Why</summary>Two and two.</details>"), "-"),
        typed(new_markdown_cell("The end"), "subslide"),
    ]
    opened(page, tmp_path, new_notebook(cells=cells))
    assert "set_up" not in page.content()
    for text in ("<b>four</b>", "Two and two.", "The end"):
        assert text not in page.locator("section.current").inner_text()
        page.keyboard.press("ArrowRight")
        assert text in page.locator("section.current").inner_text()
    page.keyboard.press("ArrowLeft")
    assert "Two and two." in page.locator("section.current").inner_text()
