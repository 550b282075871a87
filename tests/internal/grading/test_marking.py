"""What a student's code can do to a kernel, and what it costs them. Kernels are slow, so most cases share one."""

from urllib.parse import urlsplit

import pytest
from hand_in_kit import cell, marked, notebook, write, zipped
from support import loopback

from course_lib._internal.grading import kernel, marking

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("marking")]

ACCIDENTS = ["1 / 0", "def (", "exit()", "quit()", "exit", "import sys; sys.exit(1)", "while True: exit()", "input()"]
INSTALLS = [
    "if True:\n    %pip install x\n!pip install x",
    "%pip install x \\\n    y \\\n    z",
    "!python -m pip \\\n    install x",
    "pip install x",
    "import piplite\nawait piplite.install(\n    ['x'], deps=False\n)",
    "import micropip; await micropip.install('x')",
    "subprocess.check_call([sys.executable, '-m', 'pip', 'install', 'x'])",
    "subprocess.check_call([sys.executable, '-m', 'pip', 'install', 'x'])  # for Colab",
]
# With these gone, an install that is not skipped fails at once.
NO_INSTALLER = "get_ipython().run_line_magic = get_ipython().system = subprocess = None"
REQUESTS = [
    "openai.OpenAI(base_url=URL, max_retries=0).models.list()",
    "await openai.AsyncOpenAI(base_url=URL, max_retries=0).models.list()",
    "await connect_async('m', base_url=URL)[0].with_options(max_retries=0).models.list()",
    "await asyncio.open_connection(*ADDRESS)",
    "urllib.request.urlopen(URL)",
    "await asyncio.proactor_events.BaseProactorEventLoop.sock_connect(None, None, ADDRESS)",  # as on Windows
    "sys.audit('socket.getaddrinfo', 'example.invalid', 443, 0, 0, 0)",
]
PASSING = {
    "accidents": "assert answer == 42",
    "own server": "with socket.create_server(('127.0.0.1', 0)) as own: socket.create_connection(own.getsockname())",
    "local model": "assert connect('local')[1] == connect_async('local')[1] == 'practice'",
    "default model": "assert connect()[1] == connect(default='local')[1] == 'practice'",
    "variables": 'assert [name for name in os.environ if os.environ[name] == "the teacher\'s"] == []',
    "files": "import helper\nassert open('data/n.txt').read() == helper.N and not os.path.exists('other' + '.txt')",
}
FAILING = {
    "syntax": "broken()",
    "assertion": "assert 1 == 2, 'One is not two.'",
    "exit": "raise SystemExit",
    "starter": "from course_lib import check; getattr(check, '__call__')('interview_loop', ...)",
    "recorded": "client, model = connect('recorded')\n"
    "client.chat.completions.create(model=model, messages=[{'role': 'user', 'content': 'Hello, Zoe.'}])",
}


def graded(tests):
    return [cell(f"# {name}\n{source}", "graded") for name, source in tests.items()]


@pytest.fixture(scope="module")
def requests():
    return []


@pytest.fixture(scope="module")
def row(tmp_path_factory, requests):
    with loopback(lambda *request: requests.append(request) or (200, {})) as url, pytest.MonkeyPatch.context() as patch:
        for name in ("GROQ_API_KEY", "GITHUB_TOKEN", "CANVAS", "COURSE_MODEL", "OPENAI_BASE_URL"):
            patch.setenv(name, "the teacher's")
        work = notebook(
            cell(
                "import asyncio, openai, os, socket, sys, urllib.request\nfrom course_lib import connect, connect_async"
            ),
            cell(f"URL = {url!r}\nADDRESS = ('127.0.0.1', {urlsplit(url).port})"),
            *map(cell, [*ACCIDENTS, "answer = 42\nexit()", "def broken(:", NO_INSTALLER]),
            *graded({source.replace("\n", " "): source for source in INSTALLS + REQUESTS} | PASSING | FAILING),
        )
        files = {"me/a.ipynb": work, "me/helper.py": b"N = '7'", "me/data/n.txt": b"7", "me/other.txt": b""}
        return marked(write(tmp_path_factory.mktemp("in"), {"all.zip": zipped({"mine.zip": zipped(files)})}))


@pytest.mark.parametrize("name", PASSING)
def test_what_a_notebook_can_rely_on(row, name):
    assert row.marks[name] == marking.Mark("passed")
    assert row.notes == []  # nothing overran, and no kernel was lost


@pytest.mark.parametrize("source", INSTALLS)
def test_an_install_costs_nothing(row, source):
    assert row.marks[source.replace("\n", " ")] == marking.Mark("passed")


@pytest.mark.parametrize("source", REQUESTS)
def test_no_client_reaches_a_server(row, requests, source):
    explanation = row.marks[source].explanation
    assert "APIConnectionError" in explanation or "Grading is offline" in explanation
    assert requests == []


def test_a_test_that_does_not_finish_cleanly_fails(row):
    assert [row.marks[name].status for name in FAILING] == ["syntax error", "failed", "failed", "not started", "failed"]
    assert row.marks["assertion"].explanation == "The test raised AssertionError: One is not two."
    assert "NotRecorded" in row.marks["recorded"].explanation


def test_a_cell_that_hangs_or_ends_the_kernel_costs_nothing_and_is_noted(tmp_path, monkeypatch, bare_kernel):
    monkeypatch.setattr(marking, "_MOST_RESTARTS", 1)
    monkeypatch.setattr(kernel, "_SECONDS_TO_STOP", 3)
    unstoppable = "import time\nwhile True:\n    try: time.sleep(60)\n    except BaseException: pass"
    tests = {
        "right": "assert answer == 42",
        "swallowed": "import time\ntry: time.sleep(60)\nexcept BaseException: pass",
        "fatal": "import os; os._exit(0)",
    }
    work = notebook(
        *map(cell, [unstoppable, "answer = 42", "import time\nwhile True: print(time.sleep(0.01))"]), *graded(tests)
    )
    row = marked(write(tmp_path, {"a.ipynb": work}), seconds_a_cell=1.5)
    assert [mark.status for mark in row.marks.values()] == ["passed", "failed", "failed"]
    assert [note.split()[1] for note in row.notes] == ["1", "3"]
    assert "ended the kernel" in row.notes[0]


def test_a_failure_of_the_machine_is_not_the_students_zero(tmp_path, monkeypatch):
    monkeypatch.setattr(kernel, "_SET_UP", "raise MemoryError('None is left.')")
    monkeypatch.setattr(kernel, "_STARTS", 1)
    row = marked(write(tmp_path, {"a.ipynb": notebook(cell("pass", "graded"))}))
    assert row.marks == {}
    assert "grade it again" in row.fault and "None is left." in row.fault
