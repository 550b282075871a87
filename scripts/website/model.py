"""The local model for a browser tab: the desktop's weights and template, and wllama to run them."""

import hashlib
import io
import json
import shutil
import sys
import zipfile
from collections.abc import Iterator
from importlib.metadata import distribution
from pathlib import Path

from course_lib._internal.backends.local.errors import LocalModelError, explained
from course_lib._internal.json_data import Json
from scripts.website.tools import WLLAMA

PART_SIZE = 20_000_000  # some hosts refuse a file over 25 MB, and a failed download loses only the part it was in


def write_model(target: Path, with_weights: bool) -> None:
    """Without the weights, the page's scripts are still there, to tell a kernel so."""
    shutil.copytree(Path(__file__).with_name("model_files"), target)
    contents = {}
    if with_weights:
        contents = {name: list(_write_parts(content, target)) for name, content in _files(target / "licences").items()}
    else:
        shutil.rmtree(target / "licences")
    (target / "contents.json").write_text(json.dumps(contents))


def _files(licences: Path) -> dict[str, bytes]:
    """The weights and the template are those that `python start.py model` prepares, so both editions run the same."""
    try:
        with explained():
            from course_lib._internal.backends.local.home import Home
            from course_lib._internal.backends.local.preparation import prepare

            home = Home.of_this_user()
            prepare(home)
    except LocalModelError as error:
        sys.exit(f"{error}\nThe site was not written. To build it without the model, add --no-model.")
    shutil.copy(WLLAMA / "LICENCE", licences / "wllama.txt")
    return {
        "model.gguf": max(home.store.glob("blobs/*"), key=lambda path: path.stat().st_size).read_bytes(),
        "wllama.js": (WLLAMA / "esm/index.min.js").read_bytes(),
        "wllama.wasm": (WLLAMA / "esm/wasm/wllama.wasm").read_bytes(),
        "python.zip": _python_archive(home.template, licences),
    }


def _python_archive(template: Path, licences: Path) -> bytes:
    """The template, and Jinja to run it. MarkupSafe has no wheel for a browser, and needs none of its compiled code."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        # A ZipInfo has a fixed date, so a new build of the same files needs no new download.
        archive.writestr(zipfile.ZipInfo(template.name), template.read_bytes())
        for name in ("Jinja2", "MarkupSafe"):
            for file in distribution(name).files or []:
                if file.suffix == ".py":
                    archive.writestr(zipfile.ZipInfo(file.as_posix()), file.read_binary())
                elif file.name == "LICENSE.txt":
                    (licences / f"{name}.txt").write_bytes(file.read_binary())
    return content.getvalue()


def _write_parts(content: bytes, folder: Path) -> Iterator[Json]:
    for start in range(0, len(content), PART_SIZE):
        part = content[start : start + PART_SIZE]
        sha256 = hashlib.sha256(part).hexdigest()
        (folder / f"{sha256}.bin").write_bytes(part)
        yield {"sha256": sha256, "size": len(part)}
