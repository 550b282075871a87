"""The page of licences. It is filled in last, from the files that the site holds."""

import json
from collections.abc import Iterator
from html import escape
from importlib.metadata import distributions
from pathlib import Path

from scripts.website.tools import PACKAGES, TOOL_PACKAGES

MARK = "<!-- licences.py adds the list -->"
# The build tools that copy scripts or styles of their own into the site.
COPYING_TOOLS = (
    "sphinx myst-nb pydata-sphinx-theme sphinx-book-theme snowballstemmer "
    "jupyterlite-core jupyterlite-pyodide-kernel jupyterlab-widgets jupyterlab-pygments"
)


def write_licences(site: Path) -> None:
    html = ""
    for name, text in dict(_licences(site)).items():
        html += f"<details><summary>{escape(name)}</summary><pre>{escape(text)}</pre></details>"
    page = site / "licences.html"
    page.write_text(page.read_text("utf-8").replace(MARK, html), "utf-8")


def _licences(site: Path) -> Iterator[tuple[str, str]]:
    """Each piece's name, and the text of its licence."""
    for path in [*site.glob("model/licences/*.txt"), *site.glob("_static/**/*.LICENSE.txt")]:
        yield path.stem.removesuffix(".LICENSE"), path.read_text("utf-8")
    packages = list(distributions(path=[str(PACKAGES)]))
    for name in COPYING_TOOLS.split():
        packages += distributions(name=name, path=[str(TOOL_PACKAGES)])
    for package in packages:
        files = [file for file in package.files or [] if file.name.upper().startswith(("LICEN", "COPYING", "NOTICE"))]
        yield f"{package.name} {package.version}", "\n\n".join(file.read_text("utf-8") for file in files)
    for path in site.rglob("third-party-licenses.json"):  # each of Jupyter's bundles lists what went into it
        for entry in json.loads(path.read_bytes())["packages"]:
            yield "{name} {versionInfo}".format_map(entry), "{licenseId}\n\n{extractedText}".format_map(entry)
