"""Fill in the README's links to Binder, the site and Colab from the git remote: python start.py binder"""

import argparse
import re
import subprocess
import sys
from pathlib import Path
from urllib.parse import quote

ROOT = Path(__file__).resolve().parents[2]
FIRST_LESSON = "notebooks/00_start_here.ipynb"

# Leaves out a user name or a token, which a remote's address can hold.
_REMOTE = re.compile(r"(?:\w+://)?(?:[^/]*@)?(?P<host>[\w.-]+\.\w+)(?::\d+(?=/))?[:/]+(?P<path>.+?)(?:\.git)?/*")
# Each matches the placeholder, and also an address that was filled in before.
_LINKS = {
    "Site": re.compile(r"https://[\w-]+\.github\.io/(?:[\w.-]+/)?index\.html"),
    "Binder": re.compile(r"https://mybinder\.org/v2/[^\s)>]+"),
    "Colab": re.compile(r"https://colab\.research\.google\.com/github/[^\s)>]+"),
    "Colab's install line": re.compile(r"""git\+https://[^\s`"]+"""),
}


def addresses(remote: str, branch: str) -> dict[str, str]:
    """The address for each of `_LINKS`. Those of the site and of Colab are known only for GitHub."""
    if not (parts := _REMOTE.fullmatch(remote)):
        sys.exit("The remote is a folder. The links need a public repository on the web.")
    host = parts["host"].lower()
    path = parts["path"]
    url = f"https://{host}/{path}"
    known = {"github.com": f"gh/{path}", "gitlab.com": f"gl/{quote(path, safe='')}"}
    repository = known.get(host, f"git/{quote(url, safe='')}")
    links = {
        "Binder": f"https://mybinder.org/v2/{repository}/{quote(branch, safe='')}?urlpath=lab/tree/{FIRST_LESSON}",
        "Colab's install line": f"git+{url}@{branch}",
    }
    if host == "github.com":
        owner, _, name = path.partition("/")
        domain = f"{owner.lower()}.github.io"
        links["Site"] = (
            f"https://{domain}/index.html" if name.lower() == domain else f"https://{domain}/{name}/index.html"
        )
        links["Colab"] = f"https://colab.research.google.com/github/{path}/blob/{quote(branch)}/{FIRST_LESSON}"
    return links


def git(folder: Path, *arguments: str) -> str:
    try:
        return subprocess.run(["git", *arguments], cwd=folder, capture_output=True, encoding="utf-8").stdout.strip()
    except FileNotFoundError:
        sys.exit("This needs git, and there is none on PATH.")


def fill_in(folder: Path, remote_name: str | None = None) -> str:
    branch = git(folder, "branch", "--show-current")
    remote_name = remote_name or git(folder, "config", f"branch.{branch}.remote") or "origin"
    if not (remote := git(folder, "config", f"remote.{remote_name}.url")):
        sys.exit(
            f"There is no git remote called {remote_name}. Publish the course, then: git remote add origin ADDRESS"
        )
    published = git(folder, "config", f"branch.{branch}.merge").removeprefix("refs/heads/")
    links = addresses(remote, published or branch or "HEAD")
    readme = folder / "README.md"
    text = readme.read_bytes().decode()
    report = []
    for name, pattern in _LINKS.items():
        if not pattern.search(text):
            report.append(f"{name}: README.md has no such link.")
        elif name not in links:
            report.append(f"{name}: not changed, because the remote is not on GitHub. Edit this link yourself.")
        else:
            text = links[name].join(pattern.split(text))
            report.append(f"{name}: {links[name]}")
    readme.write_bytes(text.encode())
    return "\n".join([*report, "Commit README.md, and push. The repository has to be public."])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python start.py binder", description="Fill in the README's links.")
    parser.add_argument("remote", nargs="?", help="default: the current branch's remote, or origin")
    print(fill_in(ROOT, parser.parse_args().remote))
