"""Settings for the unit tests and the notebooks alike."""

import os

import pytest

# The environment wins over .env, so neither a developer's model nor their key reaches a test.
os.environ.update(COURSE_MODEL="practice", OPENAI_API_KEY="", OPENAI_BASE_URL="")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Under pytest-xdist, the cells of a notebook need one kernel, and the local model's users take turns."""
    for item in items:
        if item.path.suffix == ".ipynb":
            item.add_marker(pytest.mark.xdist_group(item.path.stem))
        elif "local_model" in item.fixturenames:
            item.add_marker(pytest.mark.xdist_group("local_model"))
            item.add_marker(pytest.mark.slow)
        elif "tmp_path" in item.fixturenames or hasattr(item.module, "loopback"):
            item.add_marker(pytest.mark.uses_the_system)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    """A notebook runs on its own default model, as it was saved. A request that is not recorded fails there."""
    is_notebook = item.path.suffix == ".ipynb"
    os.environ.update(COURSE_MODEL="" if is_notebook else "practice", COURSE_LOCAL_MODEL="off" if is_notebook else "")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """`.ci/run` installs all that can be installed, so there a skip means that something is broken."""
    report = yield
    if report.skipped and os.environ.get("COURSE_NO_SKIPS") and not item.get_closest_marker("outside_the_project"):
        report.outcome = "failed"
        report.longrepr = f"Nothing may skip in CI: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def local_model():
    """The folder of the prepared local model. A test never starts the download."""
    pytest.importorskip("filelock", reason="the extra `local` is not installed")
    from course_lib._internal.backends.local.home import Home
    from course_lib._internal.backends.local.preparation import is_prepared

    if not is_prepared(home := Home.of_this_user()):
        pytest.skip("the local model is not prepared: run `python start.py model`")
    return home
