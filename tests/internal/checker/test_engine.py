"""The checker serves exercises that it has never heard of: other tools, state, and async answers."""

import gc
import sqlite3
from dataclasses import FrozenInstanceError

import nbformat
import pytest
from support import ROOT, executed, user

from course_lib._internal.checker.exercise import Exercise, Wrong
from course_lib._internal.checker.loops import judge_loop, loop_situations
from course_lib._internal.checker.script import MODEL, Script
from course_lib._internal.checker.tools import Toolkit
from course_lib._internal.checker.trial import LOOP_PARAMETERS, Conversation
from course_lib._internal.checker.verdict import feedback_on
from course_lib._lessons import EXERCISES, travel
from course_lib.agent import run_agent

ASYNC_LOOP = """
import asyncio, json, threading
async def loop(client, model, messages, tools, functions):
    while True:
        msg = (await client.chat.completions.create(model=model, messages=messages, tools=tools)).choices[0].message
        messages.append(msg)
        if not msg.tool_calls:
            return msg.content
        for call in msg.tool_calls:
            result = functions[call.function.name](**json.loads(call.function.arguments))
            messages.append({"role": "tool", "tool_call_id": call.id, "content": json.dumps(result)})
"""


def count_books(shelf: dict[str, int]) -> list[int]:
    """Count the books on a shelf."""
    return [shelf["row"]]


def counting(random):
    calls = [("count_books", {"shelf": {"row": row}}) for row in random.sample(range(99), 2)]
    return Conversation("How many books?", [calls], lambda: Toolkit([count_books]), is_async=True)


LIBRARY = Exercise(
    "loop", LOOP_PARAMETERS, "async def loop(*_): ...", ("", ""), ASYNC_LOOP, loop_situations({"two": counting})
)


def feedback_for(old="", new=""):
    namespace = {}
    exec(ASYNC_LOOP.replace(old, new), namespace)
    return feedback_on(LIBRARY, namespace["loop"])


@pytest.mark.parametrize(
    "wait",
    [
        "pass",
        "await asyncio.sleep(900)",
        "await asyncio.wait_for(asyncio.to_thread(threading.Event().wait, 0.02), 900)",
        "await asyncio.to_thread(int); await asyncio.sleep(900)",
    ],
)
def test_an_async_answer_passes(wait, recwarn):
    assert feedback_for("result =", f"{wait}; result =").status == "passed"
    assert [warning for warning in recwarn if warning.category is RuntimeWarning] == []


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("await client", "client", "only when you `await` it"),
        ("messages.append(msg)", "pass", "but not the model's request"),
        ("return msg.content", "continue", "your loop asked again"),
        ("return msg.content", "await asyncio.Event().wait()", "still waiting"),
        ("return msg.content", "while True: await asyncio.sleep(9)", "never ends"),
    ],
)
def test_an_async_answer_is_told_its_bug(old, new, words, monkeypatch, recwarn):
    monkeypatch.setattr("course_lib._internal.checker.step_limit.MOST_STEPS", 4000)
    assert words in feedback_for(old, new).explanation
    gc.collect()
    assert [warning for warning in recwarn if warning.category is RuntimeWarning] == []


def test_each_kind_of_function_is_told_when_the_other_is_wanted():
    assert "`async def`" in feedback_on(LIBRARY, lambda *_: "Two.").explanation
    namespace = {}
    exec(ASYNC_LOOP, namespace)
    assert "plain `def`" in feedback_on(EXERCISES["run_agent"], namespace["loop"]).explanation


@pytest.mark.slow
def test_an_async_answer_is_checked_inside_a_notebooks_event_loop():
    check = """
from dataclasses import replace
from course_lib._internal.checker.loops import judge_loop
from course_lib._lessons.travel import CONVERSATIONS
asyncio.get_running_loop()
print(len(judge_loop(replace(CONVERSATIONS["three rounds"], is_async=True), loop).turns))
"""
    cells = [nbformat.v4.new_code_cell(source) for source in (ASYNC_LOOP, check)]
    notebook = executed(nbformat.writes(nbformat.v4.new_notebook(cells=cells)))
    assert [output.text for output in notebook.cells[1].outputs] == ["4\n"]


def test_a_situation_judges_the_state_of_its_own_tools():
    database = sqlite3.connect(":memory:", check_same_thread=False)
    database.execute("create table loans (title text)")

    def lend(title: str, days: int = 7) -> str:
        """Lend a book."""
        database.execute("insert into loans values (?)", [title])
        return "Lent."

    trial = judge_loop(
        Conversation("Lend me Emma.", [[("lend", {"title": "Emma"})]], lambda: Toolkit([lend])), run_agent
    )
    assert database.execute("select title from loans").fetchall() == [("Emma",)]
    assert trial.turns[0].request["tools"][0]["function"]["parameters"]["required"] == ["title"]
    database.close()


def test_each_request_gets_the_next_reply_whatever_it_holds():
    client = Script(["One.", "Two.", "Three."]).client()

    def say(*messages):
        return client.chat.completions.create(model=MODEL, messages=messages).choices[0].message

    assert say(user(), say(user()), user("And?")).content == "Two."
    assert [say(user("And then?")).content for _ in range(2)] == ["Three.", "Three."]


def test_feedback_cannot_be_changed():
    feedback = feedback_for("messages.append(msg)", "pass")
    assert isinstance(feedback.results, tuple)
    with pytest.raises(FrozenInstanceError):
        feedback.problem.text = ""
    assert isinstance(Wrong("", [user()]).problem.history, tuple)


def test_the_checker_names_no_lessons_tool_or_exercise():
    source = "".join(path.read_text(encoding="utf-8") for path in (ROOT / "course_lib/_internal/checker").glob("*.py"))
    named = [*travel.toolkit().functions, "city", "temp_c", *(f'"{name}"' for name in EXERCISES)]
    assert [name for name in named if name in source] == []
