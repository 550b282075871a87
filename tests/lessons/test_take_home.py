"""The agent that a learner takes home from the capstone."""

import json
import os
import secrets
import subprocess
import sys
from importlib.metadata import version
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

import nbformat
import pytest
from answers.l16_capstone import PRELUDE
from environments import needs_downloads, new_environment
from nbformat.v4 import new_code_cell, new_notebook
from support import NOTEBOOKS, executed, loopback, python

from course_lib import connect, take_home
from course_lib._internal.backends.endpoint import serve
from course_lib._internal.backends.reply import Reply
from course_lib._lessons import EXERCISES
from course_lib._lessons.capstone.source import statements_for
from course_lib.shop import Shop
from course_lib.solved import filled_in

SOLVED = f"import json\n{PRELUDE}\n"
AGENT = Path("my_agent")
FIRST_LINE = '    messages.append({"role": "user", "content": question})\n'


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def module_of(source):
    """A file that stands in for the learner's notebook."""
    path = Path(f"cells_{secrets.token_hex(4)}.py").resolve()
    path.write_text(source, encoding="utf-8")
    spec = spec_from_file_location(path.stem, path)
    spec.loader.exec_module(module := module_from_spec(spec))
    return module


def using(line):
    """The solutions, with this line in `support`."""
    return SOLVED.replace(FIRST_LINE, f"{FIRST_LINE}    {line}\n")


def chat(typed, *arguments, interpreter=sys.executable, **env):
    command = [interpreter, AGENT / "support.py", *arguments]
    return subprocess.run(command, input=typed, env=os.environ | env, capture_output=True, text=True, timeout=900)


def its_tests(interpreter=sys.executable):
    return subprocess.run([interpreter, "-m", "pytest", "-q"], cwd=AGENT, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("copied", "left"),
    [
        ("import os\nx = os.environ.get('PATH')", "os.environ['A_SETTING'] = ''; os.environ.pop('A_SETTING')"),
        ("import email.mime.text\nimport email.utils\nx = email", "import json"),
        ("import datetime\nx = str(datetime.date.today())  # not its value", "y = x"),
        ("def x(): ...\ndef audited(f): return f\nx = audited(x)", "x()"),
        ("x = [{}]\nx.append({})\nx[0]['a'] = 1\nx += [{}]\nfor each in x:\n    each['b'] = 2", "print(x)"),
        ("x = {}\ndef tool(f): x[f.__name__] = f\n# Why.\n@tool\ndef refund(): ...", "def unused(): ..."),
        ("import logging\nx = logging.getLogger('shop')\nx.setLevel(10)", "print(x.level)"),
        ("class x:\n    def size(self): return LIMIT\nLIMIT = 4", "x().size()"),
        ("n = 1\ndef f(): return n\nx = f()\nn = 2", "m = n"),
    ],
)
def test_what_made_a_value_is_copied_as_it_was_written(copied, left):
    namespace = vars(module_of(f"x = 'an older value'\n{copied}\n{left}\n"))
    assert "\n".join(statement.text for statement in statements_for("x", namespace)[0]) == copied


def test_a_call_that_may_have_changed_a_value_is_reported():
    namespace = vars(module_of("x = {}\ndef add(f): x[f.__name__] = f\nadd(len)\nlen(x)"))
    assert [[each.text for each in found] for found in statements_for("x", namespace)] == [["x = {}"], ["add(len)"]]


@pytest.mark.parametrize(
    ("before", "use", "words"),
    [
        ("from course_lib import watch", "watch", "import watch`, which stays with the course"),
        ("import course_lib", "course_lib.show", "`import course_lib`, which stays with the course"),
        ("", "from course_lib import show", "import show`, which stays"),
        ("from course_lib import scripted\nCLIENT, LLM = scripted([])", "LLM", "starts with `CLIENT, LLM ="),
        ("from math import *", "floor", "The code that made `floor` cannot be found"),
        (f"KEY = 'sk-proj-{'a1B2' * 10}'", "KEY", r"KEY = '\[key hidden\]'`. Read it from `os.environ`"),
    ],
)
def test_what_cannot_come_along_is_named(before, use, words):
    with pytest.raises(ValueError, match=words):
        take_home(module_of(f"{before}\n{using(use)}").support)
    assert not AGENT.exists()


@pytest.mark.parametrize("answer", [None, "support", lambda messages: None])
def test_it_needs_the_right_function(answer):
    with pytest.raises(ValueError, match="needs your function"):
        take_home(answer)


def test_an_unwritten_stage_writes_nothing(capsys):
    take_home(module_of(SOLVED + EXERCISES["run_call"].starter).support)
    assert "`run_call` is still its starter" in capsys.readouterr().out
    assert not AGENT.exists()


@pytest.mark.slow
def test_a_solved_notebook_passes_under_nbval_which_keeps_no_history():
    cells = [new_code_cell(SOLVED), new_code_cell("from course_lib import take_home\ntake_home(support)")]
    nbformat.write(new_notebook(cells=cells), "solved.ipynb")
    done = python("-m", "pytest", "--nbval-lax", "--nbval-current-env", "solved.ipynb")
    assert done.returncode == 0, done.stdout
    assert not AGENT.exists()


@pytest.mark.slow
def test_an_agent_that_forgets_a_refund_is_not_written(capsys):
    forgetful = SOLVED.replace("    finally:", "    except ZeroDivisionError:").replace(
        "return take_turn(client, model, messages, functions, approve)",
        "answer = take_turn(client, model, messages, functions, approve)\n"
        "        path.write_text(json.dumps(messages))\n        return answer",
    )
    take_home(module_of(forgetful).support)
    said = capsys.readouterr().out
    assert "Nothing was written" in said and "The refund was paid, and the conversation lacks it" in said
    assert not AGENT.exists()


@pytest.mark.slow
def test_the_script_keeps_a_paid_refund_through_a_failure_and_a_restart():
    take_home(module_of(SOLVED).support)
    calls = tuple(("refund_order", json.dumps({"order_id": order})) for order in (102, 104))

    def server(path, body, _headers):
        if body["messages"][-1]["content"] == "Hello?":
            return 404, {"error": {"message": "no such model"}}
        is_first = len(body["messages"]) == 2
        return serve(path, body, lambda _: Reply(calls=calls) if is_first else Reply("I see one refund."))

    with loopback(server) as url, loopback(lambda *_: (403, {})) as proxy:
        behind_a_proxy = {"HTTP_PROXY": proxy, "http_proxy": proxy, "NO_PROXY": "", "no_proxy": ""}
        stopped = chat("Refund both.\n Y \n", "any", "--base-url", url, **behind_a_proxy)
        assert 'May I run refund_order with {"order_id": 104}?' in stopped.stdout
        assert "Receipt: order 102 was refunded." in stopped.stdout
        resumed = chat("Hello?\nDid it work?\n", "any", "--base-url", url).stdout
        assert "no such model" in resumed and "Shop: I see one refund." in resumed
        assert Shop(AGENT / "shop.db").refunded() == [102]
        saved = AGENT / "conversation_2.json"
        assert "amount_usd" in saved.read_text(encoding="utf-8")

        saved.write_text("[{", encoding="utf-8")
        assert "conversation_2.json" in chat("Hi\n", "any", "--base-url", url).stdout
        assert saved.read_text(encoding="utf-8") == "[{"
        (AGENT / "shop.db").unlink()
        assert "a shop.db that is gone" in chat("Hi\n", "any", "--base-url", url).stderr


@pytest.mark.slow
def test_a_notebook_goes_home_as_the_learner_wrote_it(monkeypatch):
    monkeypatch.setenv("MAIL_API_KEY", "open sesame")
    Path("conftest.py").write_text("collect_ignore_glob = ['my_agent*']", encoding="utf-8")  # as in the course
    wrapping = "def audited(run):\n    return lambda call, *rest: LOG.append(call.id) or run(call, *rest)"
    cells = [
        "import os, logging\nfrom course_lib import take_home\nfrom course_lib.agent import AgentStopped",
        EXERCISES["support"].starter,
        "KEY, LOG = os.environ['MAIL_API_KEY'], []\nlog = logging.getLogger('shop')",
        using("KEY, open, log, AgentStopped, 'Grüß Gott'"),
        "TOOLS.append(a_mistake)",
        "def broken(:",
        "log.warning('A trial')",
        f"{wrapping}\nrun_call = audited(run_call)",
        "alias = SAFE\nalias.add('track_parcel')",
        "take_home(support)",
        "open('my_agent/support.py', 'a').write('# my changes')\ntake_home(support)",
    ]
    notebook = new_notebook(cells=[new_code_cell(cell, metadata={"tags": ["raises-exception"]}) for cell in cells])
    first, second = (
        "".join(each.text for each in cell.outputs) for cell in executed(nbformat.writes(notebook)).cells[-2:]
    )
    assert "to my_agent. Its tests pass" in first and "Look at `SAFE`" in first and first.count("Look at") == 1
    assert "Left out as a trial: `log.warning('A trial')`" in first
    assert "to my_agent_2." in second
    script = (AGENT / "support.py").read_text(encoding="utf-8")
    assert script.endswith("# my changes")
    assert "run_call = audited(run_call)" in script and "os.environ['MAIL_API_KEY']" in script
    assert [text for text in ("open sesame", "TODO", "a_mistake", "A trial", "course_lib") if text in script] == []
    assert "7 passed" in its_tests().stdout


@pytest.mark.slow
@needs_downloads
def test_the_notebooks_agent_runs_on_the_local_model_with_only_openai_and_pytest(local_model):
    executed(filled_in(NOTEBOOKS / "16_capstone.ipynb"))
    clean = new_environment(Path("clean").absolute(), f"openai=={version('openai')}", "pytest")
    assert subprocess.run([clean, "-c", "import course_lib"], capture_output=True).returncode == 1
    assert "7 passed" in its_tests(clean).stdout

    client, model = connect("local")
    done = chat("What have I ordered?\n", model, "--base-url", str(client.base_url), interpreter=clean)
    assert (done.returncode, done.stderr) == (0, "")
    saved = json.loads((AGENT / "conversation_2.json").read_bytes())
    assert f"Shop: {saved[-1]['content']}" in done.stdout
