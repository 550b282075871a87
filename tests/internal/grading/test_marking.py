"""What a student's code can do to a kernel, and what it costs them."""

import pytest
from hand_in_kit import cell, marked, notebook, write, zipped
from support import loopback, python

from course_lib._internal.grading import kernel

pytestmark = pytest.mark.slow


@pytest.fixture
def mark(tmp_path):
    return lambda *cells, **options: marked(write(tmp_path, {"a.ipynb": notebook(*cells)}) / "a.ipynb", **options)


def assert_full_marks(row):
    assert row.earned == row.points != {}, row


def test_errors_exits_and_installs_in_other_cells_cost_nothing(mark):
    others = ["1 / 0", "def (", "exit()", "quit()", "exit", "import sys; sys.exit(1)", "while True: exit()", "input()"]
    row = mark(
        *map(cell, others),
        cell("answer = 42\nexit()"),
        cell("get_ipython().run_line_magic = get_ipython().system = None"),
        cell("if True:\n    %pip install x\n!pip install x\nreached = True"),
        cell("assert answer == 42 and reached", "graded"),
    )
    assert_full_marks(row)
    assert row.notes == []  # nothing overran, and no kernel was lost


def test_a_cell_that_hangs_or_ends_the_kernel_costs_nothing_and_is_noted(mark):
    swallows = "# swallowed\ntry:\n    while True: pass\nexcept BaseException: pass"
    unstoppable = "import time\nwhile True:\n    try: time.sleep(60)\n    except BaseException: pass"
    cells = map(cell, [unstoppable, "answer = 42", "while True: print('again')"])
    row = mark(*cells, cell("# right\nassert answer == 42", "graded"), cell(swallows, "graded"), seconds_a_cell=2)
    assert row.earned == {"right": 1, "swallowed": 0}
    assert [note.split()[1] for note in row.notes] == ["1", "3"]
    assert "ended the kernel" in row.notes[0]


def test_a_test_that_does_not_finish_cleanly_fails(mark):
    row = mark(
        cell("def broken(:"),
        cell("# syntax\nbroken()", "graded"),
        cell("# assertion\nassert 1 == 2, 'One is not two.'", "graded"),
        cell("# exit\nraise SystemExit", "graded"),
        cell("# starter\nfrom course_lib import check; getattr(check, '__call__')('interview_loop', ...)", "graded"),
        cell("# fatal\nimport os; os._exit(0)", "graded"),
    )
    assert {name: one.status for name, one in row.marks.items()} == {
        "syntax": "syntax error",
        "assertion": "failed",
        "exit": "failed",
        "starter": "not started",
        "fatal": "failed",
    }
    assert row.marks["assertion"].explanation == "The test raised AssertionError: One is not two."


def test_no_client_reaches_a_server(mark):
    requests = []
    with loopback(lambda *request: requests.append(request) or (200, {})) as url:
        calls = [
            f"openai.OpenAI(base_url='{url}', max_retries=0).models.list()",
            f"await openai.AsyncOpenAI(base_url='{url}', max_retries=0).models.list()",
            f"await connect_async('m', base_url='{url}')[0].with_options(max_retries=0).models.list()",
            f"await asyncio.open_connection('127.0.0.1', {url.split(':')[2][:-3]})",
            f"urllib.request.urlopen('{url}')",
        ]
        set_up = cell("import asyncio, openai, urllib.request\nfrom course_lib import connect_async")
        row = mark(set_up, *(cell(call, "graded") for call in calls))
    assert (list(row.earned.values()), requests) == ([0] * 5, [])
    for one in row.marks.values():
        assert "APIConnectionError" in one.explanation or "Grading is offline" in one.explanation, one


def test_going_offline_covers_names_and_the_event_loop_of_windows():
    code = """
import asyncio, socket, sys
from asyncio.proactor_events import BaseProactorEventLoop as Loop
from course_lib._internal.grading.kernel_setup import go_offline
go_offline()
for attempt in (
    lambda: sys.audit("socket.getaddrinfo", "example.invalid", 443, 0, 0, 0),
    lambda: asyncio.run(Loop.sock_connect(None, None, ("127.0.0.1", 1))),
):
    try: attempt()
    except OSError as error: print(error)
with socket.create_server(("127.0.0.1", 0)) as own, socket.create_connection(own.getsockname()): print("Its own.")
"""
    assert python("-c", code).stdout.splitlines() == ["Grading is offline."] * 2 + ["Its own."]


def test_no_real_model_is_started_and_no_variable_of_the_teachers_is_in_reach(mark, monkeypatch):
    for name in ("GROQ_API_KEY", "GITHUB_TOKEN", "CANVAS", "COURSE_MODEL", "OPENAI_BASE_URL"):
        monkeypatch.setenv(name, "the teacher's")
    row = mark(
        cell("import os\nfrom course_lib import connect, connect_async"),
        cell("assert connect('local')[1] == connect_async('local')[1] == 'practice'", "graded"),
        cell("assert connect()[1] == connect(default='local')[1] == 'practice'", "graded"),
        cell("import pytest\nclient, model = connect('recorded')\nnew = [{'role': 'user', 'content': 'Hello, Zoe.'}]"),
        cell(
            "with pytest.raises(BaseException, match='not recorded'):\n"
            "    client.chat.completions.create(model=model, messages=new)",
            "graded",
        ),
        cell('assert [name for name in os.environ if os.environ[name] == "the teacher\'s"] == []', "graded"),
    )
    assert_full_marks(row)


def test_a_notebook_gets_copies_of_the_files_that_it_names(tmp_path):
    test = "import os, helper\nassert open('data/n.txt').read() == helper.N and not os.path.exists('other' + '.txt')"
    files = {"me/a.ipynb": notebook(cell(test, "graded")), "me/helper.py": b"N = '7'", "me/data/n.txt": b"7"}
    write(tmp_path, {"all.zip": zipped({"mine.zip": zipped(files | {"me/other.txt": b""})})})
    assert_full_marks(marked(tmp_path))


def test_a_failure_of_the_machine_is_not_the_students_zero(mark, monkeypatch):
    monkeypatch.setattr(kernel, "_SET_UP", "raise MemoryError('None is left.')")
    monkeypatch.setattr(kernel, "_STARTS", 1)
    row = mark(cell("pass", "graded"))
    assert row.marks == {}
    assert "grade it again" in row.fault and "None is left." in row.fault
