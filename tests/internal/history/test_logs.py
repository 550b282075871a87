"""Logs, through `diagnose`, `show` and the command."""

import json

import pytest
from hypothesis import given
from strategies import histories, junk, quick
from support import asks, completion, python, result, says, user
from test_formats import answer, call, output, text, use

from course_lib import Exchange, Run, diagnose, show
from course_lib.__main__ import main
from course_lib._internal.history import logs

HEALTHY = [user(), asks("a"), result("a"), says()]
BROKEN = [user("And in Łódź?"), asks("a"), result("x")]
BROKEN_ITEMS = [user(), call("a"), output("x")]
BROKEN_BLOCKS = [user(), says([use("a")]), user([answer("x")])]
KEY = "sk-" + "a1" * 15


def lines(*rows):
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def pair(messages, reply):
    return {"request": {"messages": messages}, "response": completion(reply)}


@pytest.fixture
def log(tmp_path):
    def write(content, encoding="utf-8"):
        (tmp_path / "log.jsonl").write_bytes(content.encode(encoding))
        return tmp_path / "log.jsonl"

    return write


@pytest.fixture
def command(capsys):
    return lambda *arguments: (main(["show", *map(str, arguments)]), "".join(capsys.readouterr()))


def found(source):
    return [(finding.kind, finding.index) for finding in diagnose(source)]


@pytest.mark.parametrize(
    ("key", "history"), [("messages", BROKEN), ("input", BROKEN_ITEMS), ("messages", BROKEN_BLOCKS)]
)
@pytest.mark.parametrize(
    "write",
    [
        lambda body, history: json.dumps(history, indent=2),
        lambda body, history: json.dumps(body, indent=2),
        lambda body, history: lines(*history),
        lambda body, history: "\ufeff\r\n" + lines(*history).replace("\n", "\r\n\r\n"),
        lambda body, history: lines({"request": body, "response": {"error": {"message": "No."}}}),
        lambda body, history: json.dumps([{"request": {"body": json.dumps(body)}, "response": {"status_code": 400}}]),
    ],
)
def test_each_layout_in_each_format(log, command, write, key, history):
    path = log(write({key: history}, history))
    assert found(path) == found(str(path)) == found({key: history}) == [("wrong-call-id", 2)]
    assert "wrong-call-id" in show(path)._repr_html_()
    code, printed = command(path)
    assert code == 1 and "1 finding.\nwrong-call-id at messages[2]" in printed


def test_a_saved_run(tmp_path, command):
    run = Run("test", [Exchange("/v1/chat/completions", {"messages": HEALTHY[:3]}, 200, completion(says()))])
    run.save(tmp_path / "run.json")
    code, printed = command(tmp_path / "run.json")
    assert (code, printed) == (0, f"{show(run)!r}\n\nNo findings.\n")


def test_many_conversations_get_a_line_each_and_one_can_be_opened(log, command):
    path = log(lines({"messages": HEALTHY}, {"messages": BROKEN}, HEALTHY))
    code, printed = command(path)
    assert (code, printed.splitlines()[:3]) == (
        1,
        [
            "3 conversations, 1 with findings.",
            "2. wrong-call-id (line 2, 3 messages): 'And in Łódź?'",
            "1. no findings (line 1, 4 messages): 'What is the weather in Tokyo?'",
        ],
    )
    assert [(finding.conversation, finding.index) for finding in diagnose(path)] == [(2, 2)]
    assert repr(show(path, conversation=2)) == repr(show(BROKEN))
    assert [command(path, "--conversation", number)[0] for number in (1, 2, 0, 4)] == [0, 1, 2, 2]


def test_users_who_ask_the_same_question_at_once_are_told_apart(log):
    rows = [pair([user()], asks(key)) for key in "ab"]
    rows += [pair([user(), asks(key), result(key)], says()) for key in "ab"]
    assert [(one.line, len(one.content.exchanges)) for one in logs.read_log(log(lines(*rows)))] == [(1, 2), (2, 2)]
    assert diagnose(log(lines(*rows))) == []


def test_a_loop_that_forgets_is_found_in_its_requests(log):
    [finding] = diagnose(log(lines(*(pair([user()], asks(key)) for key in "abc"))))
    assert (finding.kind, finding.request) == ("history-not-growing", 2)


def test_anthropics_pairs_are_one_conversation(log):
    history = [user(), says([use("a")]), user([answer("a")]), says([text("Done.")])]
    rows = [{"request": {"messages": history[:at]}, "response": history[at] | {"type": "message"}} for at in (1, 3)]
    assert (diagnose(log(lines(*rows))), repr(show(log(lines(*rows))))) == ([], repr(show(history)))


def test_a_request_that_continues_on_the_server_has_no_orphan():
    request = {"previous_response_id": "resp_1", "input": [output("a")]}
    assert diagnose(request) == [] and "orphan" not in show(request)._repr_html_()


def test_a_tool_that_would_be_refused_is_named(log, command):
    tools = [{"type": "function", "name": "ping", "parameters": {"type": "object"}}]
    code, printed = command(log(lines({"model": "m", "input": "Hi", "tools": tools})))
    assert code == 1 and "invalid-tool at tools[0]" in printed and "object schema missing properties" in printed


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (" \n", "is empty"),
        ("role,content\nuser,Hi\n", "line 1: what starts here is not valid JSON"),
        (lines(user()) + '{"role": "user"\n' + lines(user()), "line 2: what starts here is not valid JSON"),
        (lines(user(), {"level": "info", "token": "secret"}), "line 2: this is not a message"),
        (lines({"input": "2 + 2", "output": "4"}), "line 1: this is not a message"),
        (lines(user(), {"messages": HEALTHY}), "line 2: this is a conversation, but the file starts with a message"),
        ("[1, 2]", "line 1: this is not a message"),
        ("[" * 100_000, "not valid JSON"),
        (lines({"version": 99, "exchanges": []}), "format version 99"),
    ],
    ids=range(9),
)
def test_another_file_gets_its_line_and_the_cause(log, command, content, words):
    with pytest.raises(ValueError, match=words):
        diagnose(log(content))
    assert command(log(content))[0] == 2


def test_a_file_that_cannot_be_read(log, command, tmp_path, monkeypatch):
    assert "Cannot read" in command(tmp_path / "absent.json")[1]
    assert "line 2: this is not UTF-8" in command(log(lines(user(), user("Malmö?")), "cp1252"))[1]
    monkeypatch.setattr(logs, "MOST_BYTES", 10)
    assert "the limit is 10." in command(log("not even JSON"))[1]


def test_the_page(log, command, tmp_path):
    path, page = log(lines(HEALTHY, [user(f"<b>{KEY}\x1b[2J")])), tmp_path / "out.html"
    assert command(path, "--html", page) == (
        2,
        "A page holds one conversation, and this log has 2. Add --conversation N.\n",
    )
    for name in (path, tmp_path / "absent" / "out.html"):
        assert command(path, "--conversation", 2, "--html", name)[0] == 2
    page.write_bytes(b"<h1>My site</h1>")
    code, printed = command(path, "--conversation", 2, "--html", page)
    assert code == 2 and "left alone" in printed and page.read_bytes() == b"<h1>My site</h1>"
    page.unlink()
    assert command(path, "--conversation", 2, "--html", page)[0] == 0
    html = page.read_text(encoding="utf-8")
    assert "&lt;b&gt;[key hidden]" in html and KEY not in html
    for _, printed in (command(path), command(path, "--conversation", 2)):
        assert "[key hidden]" in printed and "\x1b" not in printed


@pytest.mark.slow
def test_the_command_on_a_pipe_that_cannot_encode_the_text(log):
    done = python("-m", "course_lib", "show", log(lines(HEALTHY, BROKEN)), PYTHONIOENCODING="ascii")
    assert (done.returncode, done.stderr) == (1, "")
    assert "\\u0141" in done.stdout


@pytest.mark.slow
@quick
@given(histories, junk)
def test_any_row_is_read_or_refused(tmp_path, history, response):
    rows = [{"request": {key: history}, "response": response} for key in ("messages", "input", "messages")]
    for content in (rows, [*history, response], [{"messages": history, "tools": response}]):
        (tmp_path / "log").write_text("\n".join(map(json.dumps, content)), encoding="utf-8")
        assert main(["show", str(tmp_path / "log")]) in (0, 1, 2)
