import pytest

from course_lib._internal.grading import kernel


@pytest.fixture
def bare_kernel(monkeypatch):
    """A kernel's set-up imports most of the library, which cells of plain Python do not need."""
    monkeypatch.setattr(kernel, "_SET_UP", "pass")


@pytest.fixture
def run_pytest(tmp_path, monkeypatch):
    """Run pytest with the grading plugin in this process, which has imported the lessons already."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    return lambda *arguments: pytest.main([*arguments, "-p", "course_lib.grading", "--capture=no"])
