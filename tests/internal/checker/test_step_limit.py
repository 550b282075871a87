"""An answer runs in place, and no verdict depends on a clock."""

import logging
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

import pytest
from support import python

from course_lib._internal.checker import step_limit
from course_lib._internal.checker.attempt import attempt
from course_lib._internal.checker.exercise import Wrong

ENDLESS = {
    "plain": "while True: pass",
    "a bare except": "while True:\n try: len('')\n except: continue",
    "two bare excepts": "while True:\n try:\n  while True:\n   try: pass\n   except: pass\n except: pass",
    "keeps the errors": "kept = []\nwhile True:\n try:\n  while 1: pass\n except BaseException as e: kept.append(e)",
    "suppress": "while True:\n with suppress(BaseException):\n  while True:\n   with suppress(BaseException): pass",
    "starts again in finally": "while True:\n try:\n  while True: pass\n finally: return answer(given)",
    "recursion that retries": "try: answer(given)\nexcept: answer(given)",
    "a comprehension": "[None for _ in iter(int, 1)]",
    "a helper": "def spin():\n while True: pass\nwhile True:\n try: spin()\n except: pass",
    "sleeps": "while True: time.sleep(60)",
    "a list that doubles": "while True: given += given",
    "in a thread": "def spin(_):\n while True: pass\nwith ThreadPoolExecutor() as pool: list(pool.map(spin, [1]))",
    "returns once it is stopped": "try:\n while True: pass\nexcept: return 'fine'",
}
IMPORTS = """
import datetime as dt, time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import datetime
from time import monotonic as clock
"""


def function(body):
    names = {}
    exec(IMPORTS + "def answer(given):\n " + body.replace("\n", "\n "), names)
    return names["answer"]


@pytest.fixture(autouse=True)
def few_steps(monkeypatch):
    monkeypatch.setattr(step_limit, "MOST_STEPS", 5000)


@pytest.mark.filterwarnings("ignore::SyntaxWarning")
@pytest.mark.parametrize("kind", ENDLESS)
def test_an_endless_loop_is_stopped(kind):
    earlier = sys.gettrace(), threading.gettrace()
    with pytest.raises(Wrong, match="still running") as caught:
        attempt(function(ENDLESS[kind]), [1]).result()
    assert caught.value.problem.never_ends
    assert sys.exception() is None
    assert (sys.gettrace(), threading.gettrace()) == earlier


def test_a_stopped_answer_cleans_up():
    lock, notes = threading.Lock(), []
    body = "try:\n with given[0]:\n  while True: pass\nfinally: given[1].append('closed')"
    assert attempt(function(body), (lock, notes)).timed_out
    assert (lock.locked(), notes) == (False, ["closed"])


def test_a_loop_in_a_module_beside_the_notebook_is_stopped(monkeypatch, tmp_path):
    (tmp_path / "my_spinner.py").write_text("def spin():\n while True: pass", encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    assert attempt(function("import my_spinner\nmy_spinner.spin()"), None).timed_out


def test_a_thread_that_outlives_the_check_is_left_alone():
    body = "pool = ThreadPoolExecutor(1)\npool.submit(int).result()\nreturn pool, lambda: len([0 for _ in range(9999)])"
    pool, work = attempt(function(body), None).result()
    with pool:
        assert pool.submit(work).result() == 9999


def test_input_is_refused_in_words():
    with pytest.raises(Wrong, match="nobody can type"):
        attempt(function("try: input('Yes?')\nexcept Exception: pass"), None).result()


def test_the_stop_button_ends_the_check_and_is_no_verdict():
    with pytest.raises(KeyboardInterrupt):
        attempt(function("raise KeyboardInterrupt"), None)


def test_only_the_answers_time_is_fast(monkeypatch):
    slept = []
    monkeypatch.setattr(time, "sleep", slept.append)
    before = dict(vars(time))
    with ThreadPoolExecutor(1) as earlier_pool:
        earlier_pool.submit(int).result()
        kept = attempt(lambda: (time.sleep(3600), earlier_pool.submit(time.sleep, 7).result(), time.sleep)).result()[-1]
    kept(8)
    assert slept == [0, 7, 8]
    assert vars(time) == before


WAITS = {
    "monotonic": "end = time.monotonic() + 60\nwhile time.monotonic() < end: pass",
    "time, with sleeps": "end = time.time() + 60\nwhile time.time() < end: time.sleep(0.01)",
    "nanoseconds": "end = time.perf_counter_ns() + 10**10\nwhile time.perf_counter_ns() < end: pass",
    "imported by name": "end = clock() + 60\nwhile (left := end - clock()) > 0: time.sleep(left)",
    "datetime": "start = datetime.now()\nwhile (datetime.now() - start).seconds < 60: pass",
    "datetime's module": "end = dt.datetime.now(dt.UTC) + dt.timedelta(minutes=1)\n"
    "while dt.datetime.now(dt.UTC) < end: pass",
    "in a thread": "def wait(end):\n while time.time() < end: time.sleep(9)\n"
    "with ThreadPoolExecutor() as pool: pool.submit(wait, time.time() + 60).result()",
}


@pytest.mark.parametrize("kind", WAITS)
def test_a_wait_on_any_clock_ends(kind):
    answer = function(WAITS[kind] + "\nreturn isinstance(given, datetime)")
    before = dict(answer.__globals__)
    assert attempt(answer, datetime.now()).result() is True
    assert answer.__globals__ == before


def test_what_the_answer_logs_is_not_shown(caplog):
    attempt(logging.getLogger("learner").error, "during")
    logging.getLogger("learner").error("after")
    assert caplog.messages == ["after"]


PRINTS_ACROSS_THE_END = """
import gc, threading
from course_lib._internal.checker.attempt import attempt
has_begun, has_ended = threading.Event(), threading.Event()
class Slow:
    def __str__(self):
        has_begun.set()
        return str(has_ended.wait())
thread = threading.Thread(target=print, args=[Slow()])
attempt(lambda: thread.start() or has_begun.wait())
gc.collect()
has_ended.set()
thread.join()
"""


@pytest.mark.slow
def test_a_thread_that_is_printing_when_the_check_ends_does_not_crash_python():
    assert python("-c", PRINTS_ACROSS_THE_END, PYTHONMALLOC="debug").returncode == 0
