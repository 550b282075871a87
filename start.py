"""Set the course up in .venv, and then:

  python start.py                       open the first lesson in JupyterLab
  python start.py model                 download the local model now, ahead of a class
  python start.py model large           download the larger local model: 6.2 GB, and it takes 4 GB of memory
  python start.py slides                make a deck of each core lesson
  python start.py handout MASTER COPY   write the students' copy of a notebook
  python start.py grade PATH            mark hand-ins; takes --lesson=NAME and --gradebook=FILE
  python start.py site [FOLDER]         write the course as a static site, to run in a browser; takes --no-model
  python start.py binder                fill in the README's links to Binder, the site and Colab from the git remote
  python start.py test                  run the course's tests, on every processor core
  python start.py test quick            run the quick ones: no notebook, kernel, browser or model

Further arguments go to the program that does the work.
"""

# The syntax is plain enough for any Python 3, so that an old one reaches the version check.
import hashlib
import os
import subprocess
import sys

if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit("This course needs Python 3.11 or newer, and this is Python " + sys.version.split()[0] + ".")

from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = str(VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python"))
PIP = [PYTHON, "-m", "pip", "install", "--disable-pip-version-check"]
NEWS_PROMPT = "@jupyterlab/apputils-extension:announcements"
STEPS = [
    ("Making a virtual environment in .venv", [sys.executable, "-m", "venv", str(VENV)]),
    ("Installing the packages, which takes a minute or two", PIP + ["-r", "requirements.txt"]),
    ("Installing the course's library", PIP + ["--no-deps", "-e", "."]),
    ("Setting JupyterLab up", [PYTHON, "-m", "jupyterlab.labextensions", "disable", NEWS_PROMPT]),
]
LOCAL_STEP = ("Installing the local model's packages", PIP + ["--only-binary=:all:", "-r", "requirements-local.txt"])
NO_LOCAL = "The local model's packages did not install, for the reason above. `python start.py model` tries again."

LAB = ["-m", "jupyterlab", "--LabApp.default_url=/lab/tree/notebooks/00_start_here.ipynb"]
PYTEST = ["-m", "pytest", "-rsfE", "-n", "auto", "--dist", "loadgroup"]
QUICK_TESTS = PYTEST + ["-m", "not slow", "-o", "testpaths=tests"]  # so that a path of the user's narrows the run
# -P keeps a file in the current folder, such as a student's json.py, from standing in for a module.
COMMANDS = {
    "model": ["-P", "-m", "course_lib._internal.backends.local"],
    "slides": ["-P", "-m", "scripts.slides.build"],
    "site": ["-P", "-m", "scripts.website.build"],
    "handout": ["-P", "-m", "course_lib.handout"],
    "grade": ["-P", "-m", "pytest", "--graded", "--rootdir=.", "--no-header", "--tb=no", "-rN", "-pno:cacheprovider"],
    "test": PYTEST + ["--nbval", "--nbval-current-env", "--nbval-cell-timeout=60"],
}


def succeeds(title: str, step: list[str]) -> bool:
    print("==> " + title)
    sys.stdout.flush()
    return subprocess.call(step, cwd=ROOT) == 0


def set_up(needs_the_model: bool) -> None:
    """A stamp is written last, so an interrupted install is taken up again. New pins or a moved folder outdate it."""
    stamp = VENV / "installed.txt"
    local_stamp = VENV / "installed-local.txt"
    inputs = [(ROOT / name).read_bytes() for name in ("requirements.txt", "requirements-local.txt", "pyproject.toml")]
    fingerprint = hashlib.sha256(b"".join(inputs) + bytes(ROOT)).hexdigest()
    is_outdated = not (os.path.exists(PYTHON) and stamp.exists() and stamp.read_text() == fingerprint)
    if is_outdated:
        local_stamp.unlink(missing_ok=True)
        if not all(succeeds(*step) for step in STEPS):
            sys.exit("That step failed, for the reason above. Fix it and run this again: it will resume.")
    if is_outdated or (needs_the_model and not local_stamp.exists()):
        if succeeds(*LOCAL_STEP):
            local_stamp.touch()
        else:
            print(NO_LOCAL + " The rest of the course works without them.")
        stamp.write_text(fingerprint)
    if needs_the_model and not local_stamp.exists():
        sys.exit(1)


def run(arguments: list[str], folder: Path) -> int:
    sys.stdout.flush()
    process = subprocess.Popen([PYTHON] + arguments, cwd=folder)
    while True:
        try:
            return process.wait()
        except KeyboardInterrupt:
            pass  # Ctrl+C reaches the child too, and JupyterLab asks before it shuts down


def main(arguments: list[str]) -> int:
    name = arguments[0] if arguments else ""
    if name in ("help", "-h", "--help"):
        print(__doc__)
        return 0
    if name == "binder":  # it needs nothing installed
        return subprocess.call([sys.executable, str(ROOT / "scripts" / "website" / "readme_links.py")] + arguments[1:])
    if name.isalpha() and name not in COMMANDS and not (ROOT / name).exists():
        sys.exit("There is no command called " + name + ".\n\n" + __doc__)
    try:
        set_up(name == "model" or (name == "site" and "--no-model" not in arguments))
    except KeyboardInterrupt:
        sys.exit("Interrupted. Run this again to resume.")
    if arguments[:2] == ["test", "quick"]:
        return run(QUICK_TESTS + arguments[2:], ROOT)
    if name in ("slides", "site"):  # scripts/ is not installed, and the command may be run from any folder
        os.environ["PYTHONPATH"] = str(ROOT)
    if name in COMMANDS:
        return run(COMMANDS[name] + arguments[1:], ROOT if name == "test" else Path.cwd())
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    return run(LAB + arguments + (["--allow-root"] if is_root else []), ROOT)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
