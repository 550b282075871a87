"""The pages to read."""

import re
from urllib.parse import unquote, urlsplit

import pytest
from bs4 import BeautifulSoup
from lab import cards, press
from playwright.sync_api import expect

from course_lib._internal.views.picture import NO_REQUEST
from scripts import catalog
from scripts.website.sources import ROOT, SITE_FILES, browser_lessons

LESSONS = [lesson.path for lesson in catalog.lessons()]


@pytest.fixture(scope="module")
def pages(site):
    paths = [*site.glob("*.html"), *site.glob("notebooks/*.html"), *site.glob("docs/*.html")]
    return {path.resolve(): BeautifulSoup(path.read_bytes(), "html.parser") for path in paths}


def test_every_link_and_picture_leads_somewhere(pages):
    broken = []
    for path, page in pages.items():
        broken += [(path.name, link.text) for link in page.select(".xref.myst:not(.download)")]
        for element in page.select("article a[href], img[src], script[src]"):
            address = urlsplit(element.get("href") or element["src"])
            if address.scheme:
                continue
            target = (path.parent / unquote(address.path)).resolve() if address.path else path
            has_anchor = not address.fragment or (target in pages and pages[target].find(id=unquote(address.fragment)))
            if not (target.is_file() and has_anchor):
                broken.append((path.name, address.geturl()))
    assert broken == []


def test_every_lesson_and_doc_is_in_the_navigation(site, pages):
    links = {link["href"] for link in pages[site.resolve() / "index.html"].select(".bd-docs-nav a")}
    assert links >= {f"{path.parent.name}/{path.stem}.html" for path in [*LESSONS, *ROOT.glob("docs/*.md")]}


def test_a_lesson_has_its_button_its_diagrams_and_no_empty_run(site, pages):
    for lesson in LESSONS:
        page = pages[site.resolve() / "notebooks" / f"{lesson.stem}.html"]
        ending = f"?path={lesson.name}" if lesson in browser_lessons() else "index.html#install"
        assert page.select_one(".course-button")["href"].endswith(ending)
        assert len(page.select(f"img[src*='{lesson.stem}']")) == lesson.read_text("utf-8").count("(attachment:")
        assert NO_REQUEST not in page.text
        assert ("with the exercise solved" in page.text) == (NO_REQUEST in lesson.read_text("utf-8"))
    assert pages[site.resolve() / "index.html"].select_one("#install h2").text.startswith("Install")


def test_a_prediction_is_folded_and_a_solved_run_can_be_stepped(page, server):
    page.goto(f"{server.url}notebooks/03_deep_dive.html")
    prediction = page.locator(".cell", has_text="full of frogs").first
    expect(cards(prediction)).to_have_count(0)
    prediction.get_by_text("Show what happens").click()
    expect(cards(prediction)).to_have_count(4)
    solved = page.locator(".cell", has_text="with the exercise solved").first
    solved.get_by_text("Show the run").click()
    expect(cards(solved)).to_have_count(6)
    press(solved, "Back")
    expect(cards(solved)).to_have_count(5)


def test_the_front_page_steps_a_run_and_searches(page, server):
    page.goto(server.url)
    press(page.locator("article"), "Back")
    expect(cards(page)).to_have_count(3)
    page.goto(f"{server.url}search.html?q=frogs")
    expect(page.locator("#search-results").get_by_role("link", name="The deep dive").first).to_be_visible()


def test_on_a_phone_no_page_is_too_wide_and_no_diagram_too_small(page, server, site, pages):
    page.set_viewport_size({"width": 360, "height": 740})
    widths = {}
    diagrams = []
    for path in pages:
        page.goto(server.url + path.relative_to(site.resolve()).as_posix())
        widths[path.name] = page.evaluate("document.documentElement.scrollWidth")
        diagrams += page.locator(f"article img[src*='{path.stem}']").evaluate_all("all => all.map(one => one.width)")
    assert {name: width for name, width in widths.items() if width > 360} == {}
    assert min(diagrams) >= 600


def test_the_menu_opens_on_a_phone(page, server):
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto(server.url)
    page.locator(".primary-toggle:visible").click()
    page.locator(".bd-docs-nav").get_by_role("link", name="The deep dive").click(timeout=30_000)
    expect(page).to_have_url(f"{server.url}notebooks/03_deep_dive.html")


def test_the_front_page_links_the_licence_of_everything_that_is_given_out(site, pages):
    assert pages[site.resolve() / "index.html"].select_one("article a[href='licences.html']")
    page = pages[site.resolve() / "licences.html"]
    licences = {fold.summary.text: fold.pre.text for fold in page.select(".course-licences details")}
    assert [name for name, text in licences.items() if not text.strip()] == []
    names = {name.split()[0].lower().replace("_", "-") for name in licences}
    pinned = re.findall(r"^([\w-]+)==", (SITE_FILES / "packages.txt").read_text("utf-8"), re.MULTILINE)
    assert names >= {*pinned, "sphinx", "bootstrap.js", "@jupyterlab/notebook", "@jupyter-widgets/base"}
    assert ({"granite-4.0-350m", "wllama"} <= names) == any(site.glob("model/*.bin"))
    assert "Pyodide is under the Mozilla Public License" in page.text
