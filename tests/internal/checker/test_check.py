import threading
from dataclasses import replace
from functools import partial

import pytest
from answers import PRELUDE, WRONG, answer_of, source_of

from course_lib import CheckFailed, check
from course_lib._internal.checker import attempt
from course_lib._internal.checker.compiled import is_untouched
from course_lib._internal.checker.exercise import CheckError
from course_lib._internal.checker.panel import feedback_html
from course_lib._internal.checker.script import MOST_REQUESTS
from course_lib._internal.checker.verdict import feedback_on, report
from course_lib._lessons import EXERCISES
from course_lib._lessons.checking import judge
from course_lib.agent import run_agent


def complaint(name, answer):
    with pytest.raises(CheckFailed) as caught:
        check(name, answer)
    return str(caught.value)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["run_agent", "robust_agent"])
def test_accepts_the_finished_loop(name):
    assert judge(name, run_agent).status == "passed"


def test_the_feedback_marks_the_history_and_folds_the_help():
    html = feedback_html(judge("run_agent", answer_of("run_agent", *WRONG["run_agent", "first call"][1:])))
    for expected in ("4 of 8", "✓ one call", "✗ two calls at once", "look here", "← no result", "The API's own words"):
        assert expected in html
    for folded in ("Hint 1", "Hint 2", "A skeleton with gaps", "A solution"):
        assert f">{folded}</summary>" in html
    assert " open" not in html


def test_an_exception_shows_the_learners_line():
    def loop(client, model, messages, tools, functions):
        return client.chat.completions.create(model=model, mesages=messages)

    said = complaint("run_agent", loop)
    assert "mesages=messages" in said
    assert "course_lib" not in said and "site-packages" not in said


def test_a_bare_except_does_not_carry_a_loop_past_the_request_limit():
    tries = []

    def loop(client, model, messages, tools, functions):
        while True:
            try:
                tries.append(1)
                client.chat.completions.create(model=model, messages=messages, tools=tools)
            except:  # noqa: E722
                continue

    assert "your loop asked again" in complaint("run_agent", loop)
    assert 1 < len(tries) < MOST_REQUESTS


def test_no_thread_is_needed_but_for_an_async_answer(monkeypatch):
    def refuse(_thread):
        raise RuntimeError("can't start new thread")

    monkeypatch.setattr(threading.Thread, "start", refuse)
    assert judge("run_calls", answer_of("run_calls")).status == "passed"
    assert "still running" in complaint("read_call", answer_of("read_call", "return", "while True: pass\n    return"))
    exercise = replace(EXERCISES["read_call"], situations={"async": partial(attempt.attempt, is_async=True)})
    feedback = feedback_on(exercise, lambda call: call)
    assert (feedback.status, "install the full course" in feedback.explanation) == ("not checked", True)


def test_an_untouched_repair_shows_its_symptom_and_not_its_cause():
    namespace = {}
    exec(PRELUDE + EXERCISES["repair_a"].starter, namespace)
    html = feedback_html(judge("repair_a", namespace["repair_a"]))
    assert "Not started" in html and "get_weather" in html
    assert "second copy" not in html


def test_plain_messages_for_misuse():
    assert "Did you mean 'run_agent'?" in complaint("run_agnet", run_agent)
    assert "must take the parameters" in complaint("run_agent", lambda question: question)
    assert "without brackets" in complaint("run_agent", "an answer")


def test_an_empty_function_is_not_started(capsys):
    def unwritten(client, model, messages, tools, functions):
        raise NotImplementedError

    check("run_agent", unwritten)
    assert "Not started" in capsys.readouterr().out


def test_the_cases_vary_and_do_not_depend_on_the_answers_code():
    def calls_given_to(source):
        answer = answer_of("read_call", "seen = []\n" + source)
        judge("read_call", answer)
        return answer.__globals__["seen"]

    source = source_of("read_call", "return", "seen.append(call.function.arguments); return")
    calls = calls_given_to(source)
    assert calls == calls_given_to(source.replace("(call)", "(asked)").replace("call.", "asked."))
    assert len(set(calls)) == len(EXERCISES["read_call"].situations)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("from course_lib.agent import run_agent as interview_loop", True),
        ("import functools, course_lib.agent as a\ninterview_loop = functools.partial(a.run_agent, max_steps=9)", True),
        ("from course_lib.agent import run_agent\ndef interview_loop(*given): return run_agent(*given)", True),
        ("import course_lib.agent\ninterview_loop = lambda *given: course_lib.agent.run_agent(*given)", True),
        ("def interview_loop(*given):\n from course_lib.agent import run_agent\n return run_agent(*given)", True),
        (source_of("run_agent") + "\ndef interview_loop(*given): return run_agent(*given)", False),
        (
            "from course_lib import diagnose\n" + source_of("interview_loop", "msg = ", "diagnose(messages); msg = "),
            False,
        ),
    ],
)
def test_tells_an_answer_that_is_just_the_librarys_function(source, expected):
    exercise = EXERCISES["interview_loop"]
    exercise = replace(exercise, situations={"one call": exercise.situations["one call"]})
    feedback = feedback_on(exercise, answer_of("interview_loop", source))
    assert (feedback.status, feedback.is_library_function) == ("passed", expected)


def test_a_fault_in_a_situation_is_not_blamed_on_the_learner():
    exercise = replace(EXERCISES["two_results"], situations={"a careless one": lambda answer: answer[5]})
    feedback = feedback_on(exercise, [])
    assert (feedback.status, feedback.headline) == ("not checked", "Not checked: two_results")
    assert "a fault in the course" in feedback_html(feedback) and "IndexError" in feedback.explanation
    with pytest.raises(CheckError):
        report(feedback)


def test_a_check_whose_package_is_not_in_the_browser_says_so(monkeypatch):
    monkeypatch.setattr("course_lib._internal.checker.exercise.in_browser", lambda: True)
    exercise = replace(EXERCISES["two_results"], situations={"one": lambda _: __import__("absent_package")})
    assert feedback_on(exercise, []).explanation.startswith("This check cannot run in a browser tab")


def test_a_fault_behind_the_client_is_not_blamed_on_the_learner(monkeypatch):
    monkeypatch.setattr("course_lib._internal.checker.script.answer", lambda *_: 1 / 0)
    assert judge("run_agent", answer_of("run_agent")).status == "not checked"


@pytest.mark.parametrize("is_nbval", [False, True])
def test_a_notebook_shows_the_reason_once_and_the_error_still_holds_it(is_nbval, monkeypatch):
    shown = []
    monkeypatch.setattr("course_lib._internal.checker.verdict.kernel_shell", object)
    monkeypatch.setattr("IPython.display.publish_display_data", lambda data, _: shown.append(data["text/html"]))
    if not is_nbval:
        monkeypatch.delenv("PYTEST_VERSION")
    with pytest.raises(CheckFailed, match="Return two things") as caught:
        check("read_call", lambda call: 7)
    assert shown[0].count("Return two things") == 1
    assert ("Return two things" in caught.value._render_traceback_()[0]) == is_nbval


def test_indenting_a_line_is_an_attempt_and_an_import_above_is_not():
    starter = "def f(a):\n    if a:\n        json.loads(a)\n    print(a)\n    return a"
    assert is_untouched(answer_of("read_call", f"import json\n{starter}\nread_call = f"), starter)
    indented = starter.replace("    print", "        print")
    assert not is_untouched(answer_of("read_call", f"{indented}\nread_call = f"), starter)
