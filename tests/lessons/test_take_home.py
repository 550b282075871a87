"""The agent that a learner takes home from the capstone."""

import io
import json
import os
import runpy
import secrets
import subprocess
import sys
from importlib import import_module
from importlib.metadata import version
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

import nbformat
import pytest
from answers.l16_capstone import PRELUDE
from environments import needs_downloads, new_environment
from nbformat.v4 import new_code_cell, new_notebook
from support import NOTEBOOKS, executed, loopback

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
        ("from math import *", "floor", "your present `floor` cannot be found"),
        (f"KEY = 'sk-proj-{'a1B2' * 10}'", "KEY", r"KEY = '\[key hidden\]'`. Read it from `os.environ`"),
        ("SHIPPING_API_KEY = 'open sesame'", "SHIPPING_API_KEY", "^`SHIPPING_API_KEY` looks like a secret, and its v"),
        ("db_password: str = 'hunter2'", "db_password", "`db_password` looks like a secret"),
        ("HEADERS = {'Authorization': 'Bearer abc'}", "HEADERS", "`Authorization` looks like a secret"),
        ("HEADERS = {}\nHEADERS['X-Api-Key'] = 'abc'", "HEADERS", "`X-Api-Key` looks like a secret"),
        ("import os", "os.environ.get('MAIL_TOKEN', 'abc')", "`MAIL_TOKEN` looks like a secret"),
        ("import os\nAPI_KEY: str | None = os.getenv('X') or 'abc123xyz'", "API_KEY", "`API_KEY` looks like a s"),
        ("API_KEYS_PROD = ['abc123xyz']", "API_KEYS_PROD", "`API_KEYS_PROD` looks like a secret"),
        ("URL = 'https://ship.invalid/?api_key=abc123xyz'", "URL", "`api_key` looks like a secret"),
        ("", "dict(client_secret='abc')", "`client_secret` looks like a secret"),
    ],
)
def test_what_cannot_come_along_is_named(before, use, words):
    with pytest.raises(ValueError, match=words):
        take_home(module_of(f"{before}\n{using(use)}").support)
    assert not AGENT.exists()


@pytest.fixture
def untried(monkeypatch):
    """Skips the trial in a new process, which other tests cover."""

    def no_failure(folder, _values):
        Path(folder, "different.txt").touch()

    monkeypatch.setattr(import_module("course_lib._lessons.capstone.take_home"), "_failure_in", no_failure)


def test_what_only_looks_like_a_secret_or_like_other_code_comes_along(untried):
    before = """\
import dataclasses, functools, os
API_KEY = os.environ.get("SHIPPING_API_KEY", "")
HEADERS = {"Authorization": "Bearer " + API_KEY, "X-Api-Key": f"{API_KEY}", "key": "price"}
PAY = dict(idempotency_key="string", sort_key="price", max_tokens=9, model="gpt-5-mini")
@dataclasses.dataclass
class Parcel:
    grams: int
    def is_heavy(self): return self.grams > 900
@functools.cache
def rate(): return 3
def helper(): return 1
FIRST = helper()
def helper(): return 2
"""
    take_home(module_of(before + using("HEADERS, PAY, Parcel, rate, FIRST")).support)
    assert AGENT.exists()


@pytest.mark.parametrize(
    "holder",
    [
        *("extra = newer", "extra = {'a': [newer]}", "extra = cache(newer)", "extra = wrap(newer)", "extra.f = newer"),
        *("extra.f = property(newer)", "extra = extra(); extra.f = newer", "extra = [newer.__get__(1)]"),
    ],
)
def test_a_function_that_other_code_made_is_found_wherever_it_is_held(holder):
    before = "from functools import cache\ndef wrap(f): return lambda: f()\nclass extra: g = wrap(len)\n"
    module = module_of(before + using("extra"))
    exec(compile(f"def newer(): ...\n{holder}", "<timed exec>", "exec"), vars(module))
    with pytest.raises(ValueError, match="your present `extra` cannot be found"):
        take_home(module.support)


def test_nothing_is_overwritten(untried, capsys):
    support = module_of(SOLVED).support
    take_home(support)
    take_home(support)
    assert "in my_agent already" in capsys.readouterr().out
    (AGENT / "support.py").write_text("# my changes", encoding="utf-8")
    take_home(support)
    assert "to my_agent_2." in capsys.readouterr().out
    assert (AGENT / "support.py").read_text(encoding="utf-8") == "# my changes"


@pytest.mark.parametrize("answer", [None, "support", lambda messages: None])
def test_it_needs_the_right_function(answer):
    with pytest.raises(ValueError, match="needs your function"):
        take_home(answer)


def test_an_unwritten_stage_writes_nothing(capsys):
    take_home(module_of(SOLVED + EXERCISES["run_call"].starter).support)
    assert "`run_call` is still its starter" in capsys.readouterr().out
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
def test_the_script_keeps_a_paid_refund_through_a_failure_and_a_restart(untried):
    take_home(module_of(SOLVED).support)
    calls = (("get_order", '{"order_id": 999}'), *(("refund_order", f'{{"order_id": {n}}}') for n in (102, 104)))

    def server(path, body, _headers):
        if body["messages"][-1]["content"] == "Hello?":
            return 404, {"error": {"message": "no such model"}}
        is_first = len(body["messages"]) == 2
        return serve(path, body, lambda _: Reply(calls=calls) if is_first else Reply("I see one refund."))

    with loopback(server) as url, loopback(lambda *_: (403, {})) as proxy:
        behind_a_proxy = {"HTTP_PROXY": proxy, "http_proxy": proxy, "NO_PROXY": "", "no_proxy": ""}
        stopped = chat("Refund both.\n Y \n", "any", "--base-url", url, **behind_a_proxy)
        assert 'refund_order with {"order_id": 104, "product": "green tea", "amount": "$9"}?' in stopped.stdout
        assert "Receipt: Refunded so far: order 102 (teapot, $35)." in stopped.stdout
        assert "in get_order" in (AGENT / "errors.log").read_text(encoding="utf-8")
        resumed = chat("Hello?\nDid it work?\n", "any", "--base-url", url).stdout
    assert "no such model" in resumed and "Shop: I see one refund." in resumed
    assert Shop(AGENT / "shop.db").refunded() == [102]
    assert "amount_usd" in (AGENT / "conversation_2.json").read_text(encoding="utf-8")


def test_the_terminal_leaves_a_broken_conversation_alone_and_misses_its_shop(untried, monkeypatch, capsys):
    support = module_of(SOLVED).support
    take_home(support)
    monkeypatch.setitem(sys.modules, "shop", import_module("course_lib.shop"))
    monkeypatch.setattr("logging.basicConfig", lambda **_: None)
    monkeypatch.setattr("sys.stdin", io.StringIO("Hi\n"))
    main = runpy.run_path(AGENT / "terminal.py")["main"]
    Shop(AGENT / "shop.db")
    saved = AGENT / "conversation_2.json"
    saved.write_text("[{", encoding="utf-8")
    with loopback(lambda *_: (404, {})) as url:
        monkeypatch.setattr("sys.argv", ["support.py", "any", "--base-url", url])
        main(support)
        assert "conversation_2.json" in capsys.readouterr().out
        assert saved.read_text(encoding="utf-8") == "[{"
        (AGENT / "shop.db").unlink()
        with pytest.raises(SystemExit):
            main(support)
    assert "a shop.db that is gone" in capsys.readouterr().err


@pytest.mark.slow
def test_a_notebook_goes_home_as_the_learner_wrote_it(monkeypatch):
    monkeypatch.setenv("MAIL_API_KEY", "open sesame")
    wrapping = "def audited(run):\n    return lambda call, *rest: LOG.append(call.id) or run(call, *rest)"
    trimming = EXERCISES["recent_turns"].solution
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
        "%%time\n" + trimming.replace("turns):", "turns=3):"),
        "take_home(support)",
        trimming,
        "a_mistake\n" + trimming.replace("turns):", "turns=4):"),
        "take_home(support)",
        trimming,
        "take_home(support)",
        "del get_ipython().history_manager.input_hist_parsed[1:]  # as under nbval\ntake_home(support)",
    ]
    notebook = new_notebook(cells=[new_code_cell(cell, metadata={"tags": ["raises-exception"]}) for cell in cells])
    after_timing, after_failing, written, without_history = (
        "".join(each.get("text") or each.evalue for each in cell.outputs)
        for cell in executed(nbformat.writes(notebook)).cells
        if cell.source.endswith("take_home(support)")
    )
    assert "your present `recent_turns` cannot be found" in after_timing
    assert after_failing == after_timing
    assert "to my_agent. Its tests pass" in written and "Look at `SAFE`" in written and written.count("Look at") == 1
    assert "Left out as a trial: `log.warning('A trial')`" in written
    assert "no history" in without_history
    script = (AGENT / "support.py").read_text(encoding="utf-8")
    assert "run_call = audited(run_call)" in script and "os.environ['MAIL_API_KEY']" in script
    assert [text for text in ("open sesame", "TODO", "a_mistake", "A trial", "course_lib") if text in script] == []


@pytest.mark.slow
@needs_downloads
def test_the_notebooks_agent_runs_on_the_local_model_with_only_openai_and_pytest(local_model):
    Path("conftest.py").write_text("collect_ignore_glob = ['my_agent*']", encoding="utf-8")  # as in the course
    executed(filled_in(NOTEBOOKS / "16_capstone.ipynb"))
    clean = new_environment(Path("clean").absolute(), f"openai=={version('openai')}", "pytest")
    assert subprocess.run([clean, "-c", "import course_lib"], capture_output=True).returncode == 1
    assert "7 passed" in its_tests(clean).stdout

    client, model = connect("local")
    done = chat("What have I ordered?\n", model, "--base-url", str(client.base_url), interpreter=clean)
    assert (done.returncode, done.stderr) == (0, "")
    saved = json.loads((AGENT / "conversation_2.json").read_bytes())
    assert f"Shop: {saved[-1]['content']}" in done.stdout
