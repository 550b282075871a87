"""These tests use a site that `python start.py site` has built. Each visitor is new, and can reach no other host."""

import os
from contextlib import contextmanager
from pathlib import Path

import pytest
from browser_lessons import wait_for_python

from scripts.website.browser import chromium, serving
from scripts.website.sources import ROOT

PATIENCE = 300_000  # milliseconds; Python starts slowly on a busy machine
# With no graphics card, a spinner takes the processor from the Python that it waits for.
NO_ANIMATION = """window.noAnimation = new CSSStyleSheet();
noAnimation.replaceSync("*, ::before, ::after { animation: none !important }");
document.adoptedStyleSheets.push(noAnimation);"""


@pytest.fixture(scope="session")
def site():
    folder = Path(os.environ.get("COURSE_SITE", ROOT / "site"))
    if not (folder / "lite").is_dir():
        pytest.skip(f"there is no site in {folder}: run `python start.py site`")
    return folder


@pytest.fixture
def server(site):
    with serving(site) as server:
        yield server


@pytest.fixture(scope="session")
def browser():
    with chromium() as browser:
        yield browser


@contextmanager
def new_visitor(browser, server):
    addresses = []
    with browser.new_context(viewport={"width": 1280, "height": 720}) as context:
        context.set_default_timeout(PATIENCE)
        context.add_init_script(NO_ANIMATION)
        context.on("request", lambda request: addresses.append(request.url))
        context.on("dialog", lambda dialog: dialog.accept())
        yield context.new_page()
    this_host = f"http://127.0.0.1:{server.server_port}/"
    in_the_page = ("blob:", "data:", "attachment:")
    assert [address for address in addresses if not address.startswith((this_host, *in_the_page))] == []


@pytest.fixture
def page(browser, server):
    with new_visitor(browser, server) as page:
        yield page


@pytest.fixture(scope="module")
def running_page(browser, site):
    """One notebook with its Python started, for all the tests of a file."""
    with serving(site) as server, new_visitor(browser, server) as page:
        page.goto(f"{server.url}lite/notebooks/index.html?path=00_start_here.ipynb")
        wait_for_python(page)
        yield page
