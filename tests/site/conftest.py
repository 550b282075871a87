"""These tests use a site that `python start.py site` has built. Each visitor is new, and can reach no other host."""

import os
from pathlib import Path

import pytest
from playwright.sync_api import expect

from scripts.website.browser import chromium, serving
from scripts.website.sources import ROOT

PATIENCE = 300_000  # milliseconds; Python starts slowly on a busy machine
expect.set_options(timeout=60_000)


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


@pytest.fixture
def page(browser, server):
    addresses = []
    with browser.new_context(viewport={"width": 1280, "height": 720}) as context:
        context.set_default_timeout(PATIENCE)
        context.on("request", lambda request: addresses.append(request.url))
        context.on("dialog", lambda dialog: dialog.accept())
        yield context.new_page()
    this_host = f"http://127.0.0.1:{server.server_port}/"
    in_the_page = ("blob:", "data:", "attachment:")
    assert [address for address in addresses if not address.startswith((this_host, *in_the_page))] == []
