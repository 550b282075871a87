"""One JupyterLab, in one page, serves every browser test."""

import shutil
from pathlib import Path

import pytest
from lab import PROJECTOR, chromium, jupyterlab
from support import NOTEBOOKS


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Under pytest-xdist, each worker that got one of these tests would start a server and a browser."""
    for item in items:
        if item.path.is_relative_to(Path(__file__).parent):
            item.add_marker(pytest.mark.xdist_group("browser"))


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    if not chromium():
        pytest.skip("Chromium is not on PATH, and CHROMIUM does not name it")
    home = tmp_path_factory.mktemp("lab")
    with jupyterlab(shutil.copytree(NOTEBOOKS, home / "notebooks"), home) as lab:
        yield lab


@pytest.fixture
def lab(server):
    server.page.set_viewport_size(PROJECTOR)
    yield server
    server.page.evaluate("jupyterapp.shell.presentationMode = false")
    server.end_kernels()
