"""Clean Python environments, for the tests that download packages."""

import os
import shutil
import subprocess
import sys

import pytest

needs_downloads = pytest.mark.skipif(
    not (os.environ.get("COURSE_TEST_INSTALLS") and shutil.which("uv")),
    reason="needs COURSE_TEST_INSTALLS=1, and uv on PATH",
)


def run(*command, cwd, **env):
    """Run a command that must succeed, and give all that it printed."""
    done = subprocess.run(list(map(str, command)), cwd=cwd, env=os.environ | env, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def new_environment(folder, *packages, interpreter=sys.executable):
    """Give the Python of a new environment. uv fills it, since pip takes several times as long."""
    run("uv", "venv", "--python", interpreter, folder, cwd=folder.parent)
    python = folder / ("Scripts" if os.name == "nt" else "bin") / "python"
    run("uv", "pip", "install", "--no-config", "--python", python, *packages, cwd=folder.parent)
    return python
