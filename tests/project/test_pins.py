"""The pins meet the ranges in pyproject.toml, and install without a compiler on every desktop."""

import subprocess
import tomllib

import pytest
from environments import needs_downloads
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from support import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
PIN_FILES = ["requirements.txt", "requirements-local.txt"]
PLATFORMS = [
    f"{processor}-{system}"
    for system in ("pc-windows-msvc", "apple-darwin", "manylinux_2_28")
    for processor in ("x86_64", "aarch64")
]
DESKTOPS = [(platform, f"3.{minor}") for platform in PLATFORMS for minor in range(11, 15)]
DESKTOPS.remove(("aarch64-pc-windows-msvc", "3.11"))  # no release of PyYAML has a wheel for it


def pins_in(text):
    pins = [Requirement(line) for line in text.splitlines()]
    return {(canonicalize_name(pin.name), str(pin.specifier).removeprefix("==")) for pin in pins}


def pins_of(file):
    return pins_in((ROOT / file).read_text(encoding="utf-8"))


def from_wheels(folder, platform, version, *files):
    command = ["uv", "pip", "compile", "--no-config", "--no-header", "--no-annotate", "--only-binary=:all:"]
    command += ["--no-python-downloads", f"--python-platform={platform}", f"--python-version={version}", *files]
    return subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")


@pytest.mark.parametrize("extra", PROJECT["optional-dependencies"])
def test_each_package_of_an_extra_has_a_pin_within_its_range(extra):
    file = "requirements-local.txt" if extra == "local" else "requirements.txt"
    for wanted in map(Requirement, PROJECT["dependencies"] + PROJECT["optional-dependencies"][extra]):
        versions = [version for name, version in pins_of(file) if name == canonicalize_name(wanted.name)]
        assert versions and all(version in wanted.specifier for version in versions), wanted


def test_the_course_installs_without_the_local_models_packages():
    local = {canonicalize_name(Requirement(line).name) for line in PROJECT["optional-dependencies"]["local"]}
    assert {"py-rattler", "gguf"} <= local - {name for name, _ in pins_of("requirements.txt")}


@pytest.mark.slow
@needs_downloads
@pytest.mark.parametrize(("platform", "version"), DESKTOPS)
def test_everything_is_pinned_and_has_a_wheel(platform, version):
    done = from_wheels(ROOT, platform, version, *PIN_FILES)
    assert done.returncode == 0, done.stderr
    assert pins_in(done.stdout) <= set().union(*map(pins_of, PIN_FILES))


@pytest.mark.slow
@needs_downloads
def test_a_pin_with_no_wheel_is_noticed(tmp_path):
    (tmp_path / "pins.txt").write_text("argon2-cffi-bindings==26.2.0\n")
    done = from_wheels(tmp_path, "x86_64-apple-darwin", "3.12", "pins.txt")
    assert done.returncode and "wheel" in done.stderr
