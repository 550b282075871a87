"""Logs, through `diagnose`, `show` and the command."""

import json

import pytest
from hypothesis import given
from strategies import histories, junk, quick
from support import asks, completion, python, result, says, user
from test_formats import answer, call, output, text, use

from course_lib import Exchange, Run, diagnose, show
from course_lib.__main__ import main
from course_lib._internal.history import log_lines, logs
from course_lib.agent import WAITING
from course_lib.toolbox import TOOLS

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


def old_call(name="get_weather"):
    return {"role": "assistant", "content": None, "function_call": {"name": name, "arguments": '{"city": "Oslo"}'}}


def old_result(name="get_weather"):
    return {"role": "function", "name": name, "content": "18"}


def test_the_old_function_call_is_drawn_and_paired_by_name(log, command):
    history = [user(), old_call(), old_result(), says()]
    for content in (lines(*history), lines(pair(history[:1], old_call()), pair(history[:3], says()))):
        code, printed = command(log(content))
        assert code == 0 and """asks for get_weather with '{"city": "Oslo"}'""" in printed and "!!" not in printed
    [finding] = diagnose([user(), old_call(), user("Well?")])
    assert (finding.kind, "`function` message" in finding.fix) == ("unanswered-call", True)
    assert found([user(), old_call(), old_result("get_time")]) == [("wrong-call-id", 2)]
    assert found(log(lines(*[pair([user()], old_call())] * 2))) == [("history-not-growing", 0)]


@pytest.mark.parametrize("part", [lambda words: {"value": words}, lambda words: {"text": {"value": words}}])
def test_words_under_value_are_drawn_and_named_once(log, command, part):
    path = log(lines(*(make([{"type": "text"} | part(words)]) for make, words in [(user, "Rain?"), (says, "No.")])))
    assert found(path) == [("words-under-value", 0)]
    assert "user: Rain?" in command(path)[1] and "assistant: No." in command(path)[1]


def test_a_field_that_a_logger_adds_to_every_item_is_named_once():
    items = [user(), call("a"), output("a"), says()]
    assert found([item | {"logged_at": 1} for item in items]) == [("invalid-field", 0)]


@pytest.mark.parametrize(
    "sign", [{"system": "Be brief."}, {"tools": [{"name": "f", "input_schema": {"type": "object"}}]}]
)
def test_an_anthropic_request_with_no_call_yet_is_not_held_to_openais_parts(sign):
    request = {"messages": [user([{"type": "a_new_kind"}, text()])]}
    assert found(request) == [("invalid-field", 0)]
    assert found(request | sign) == [] and "✗" not in show(request | sign)._repr_html_()
    assert found([user([{"type": "container_upload", "file_id": "f"}])]) == []


def test_nor_is_a_request_with_openais_tools_excused_by_anthropics_parts():
    assert found({"messages": [user([{"type": "image"}])], "tools": TOOLS}) == [("invalid-field", 0)]


@pytest.mark.parametrize(
    "rows", [HEALTHY, [HEALTHY, HEALTHY], [pair(HEALTHY[:1], asks("a")), pair(HEALTHY[:3], says())]], ids=range(3)
)
def test_a_last_line_that_was_cut_anywhere_is_named(log, command, tmp_path, rows):
    last = lines(user("Łódź?")).encode()
    for length in (1, 12, last.index("Ł".encode()) + 1, len(last) - 2):
        (path := tmp_path / "torn.jsonl").write_bytes(lines(*rows).encode() + last[:length])
        code, printed = command(path)
        assert [finding.kind for finding in diagnose(path)] == ["torn-line"]
        assert code == 1 and "Tokyo" in printed and f"Line {len(rows) + 1} of the file stops" in printed
    assert f"Line {len(rows) + 1} of the file stops" in show(path)._repr_html_()


def enveloped(message, **fields):
    return {"type": message["role"], "sessionId": "s1", "message": message} | fields


def test_anthropics_messages_in_envelopes(log, command):
    thinking = {"type": "thinking", "thinking": "Two cities.", "signature": "x"}
    replies = [says([block]) | {"id": "msg_1", "type": "message"} for block in (thinking, use("a"), use("b"))]
    rows = [{"type": "summary", "summary": "Weather"}, enveloped(user()), *map(enveloped, replies)]
    rows += [enveloped(message, isSidechain=True) for message in (user("Look up Oslo."), says("Mild."))]
    rows += [{"type": "progress", "message": "Working"}, enveloped(user([answer("a")]), isSidechain=False)]
    assert found(log(lines(*rows))) == [("unanswered-call", 3)]
    path = log(lines(*rows, enveloped(user([answer("b")])), enveloped(says([text("Done.")]))))
    assert command(path)[1].startswith("2 conversations, 0 with findings.")
    code, printed = command(path, "--conversation", 1)
    assert code == 0 and "messages[6] assistant: Done." in printed and "left out: 2." in printed


def test_items_in_envelopes(log, command):
    reasoning = {"type": "reasoning", "summary": [], "content": None, "encrypted_content": "x"}
    question = {"type": "message"} | user([{"type": "input_text", "text": "Rain?"}])
    rows = [{"type": "session", "payload": {"cwd": "."}}, {"type": "event", "payload": {"message": "Rain?"}}]
    rows += [{"type": "item", "payload": item} for item in (question, reasoning, call("a"), output("a"))]
    code, printed = command(log(lines(*rows)))
    assert code == 0 and printed.count("Rain?") == 1 and "asks for get_weather" in printed
    assert found(log(json.dumps([*rows[:-1], {"payload": output("x")}]))) == [("wrong-call-id", 3)]


@pytest.mark.parametrize(
    ("history", "sign"),
    [
        ([{"role": role, "parts": [{"text": "Hi"}]} for role in ("user", "model")], "under `content`"),
        ([{"role": role, "content": text()} for role in ("user", "assistant")], "under `content`"),
        ([{"role": role, "content": "Hi"} for role in ("human", "ai")], "the role `ai`"),
        ([user([{"text": "Hi"}]), says([{"toolUse": {"name": "f"}}])], "toolUse"),
        ([user(), says([{"type": "tool-call", "toolName": "f"}])], "tool-call"),
        ([{"from": "human", "value": "Hi"}, {"from": "gpt", "value": "Hello"}], "has a `role`"),
    ],
)
def test_a_history_in_another_format_is_refused_in_one_sentence(log, command, history, sign):
    for content in (lines({"messages": history}), lines(pair(history, says()))):
        code, printed = command(log(content))
        assert code == 2 and sign in printed and printed.count("\n") == 1
    assert command(log(lines(*({"message": message} for message in history))))[0] == 2
    assert command(log(lines(HEALTHY, {"messages": history}, HEALTHY)))[0] == 1


@pytest.mark.parametrize(
    ("ending", "kind"),
    [
        ({"status": 429, "response": {"error": {"message": "Slow down."}}}, "request-failed"),
        ({"status": 500}, "request-failed"),
        ({"response": {"output_text": "A form that we do not know."}}, "request-failed"),
        ({"response": completion(says(), "length")}, "reply-cut-off"),
        ({"response": 'data: {"choices": [{"delta": {"content": "It"}}]}'}, "reply-cut-off"),
        ({"response": says([text()]) | {"type": "message", "stop_reason": "max_tokens"}}, "reply-cut-off"),
    ],
)
def test_no_findings_never_stands_under_a_failure(log, command, ending, kind):
    row = {"request": {"messages": [user()]}} | ending
    assert found(log(lines(row))) == [(kind, 1)]
    assert kind in command(log(lines(row)))[1]
    if kind == "request-failed":
        code, printed = command(log(lines(row, pair([user()], says()))))
        assert code == 0 and printed.endswith("The messages have no fault, but 1 request had no reply.\n")


def test_a_file_that_cannot_be_read(log, command, tmp_path, monkeypatch):
    assert "Cannot read" in command(tmp_path / "absent.json")[1]
    assert "line 2: this is not UTF-8" in command(log(lines(user(), user("Malmö?")), "cp1252"))[1]
    monkeypatch.setattr(log_lines, "MOST_BYTES", 10)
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


def test_the_list_of_conversations_names_a_paused_one(log, command):
    code, printed = command(log(lines(HEALTHY, [user(), asks("a"), result("a", WAITING)])))
    assert code == 0 and "1. no findings (" in printed and "2. paused (" in printed


CUT_OFF = {"choices": [{"message": says("It is"), "finish_reason": "length"}]}


@pytest.mark.parametrize(
    ("rows", "kind", "words"),
    [
        ([{"messages": [user()], "error": {"message": "Slow down"}, "status": 429}], "request-failed", "Slow down"),
        ([{"request": {"messages": [user()]}, "error": "Timeout"}], "request-failed", "Timeout"),
        ([{"messages": [user()], "response": CUT_OFF}], "reply-cut-off", "length"),
        ([enveloped(user()), enveloped(says() | {"stop_reason": "max_tokens"})], "reply-cut-off", "max_tokens"),
        ([enveloped(user()), {"type": "error", "message": {"error": "Overloaded"}}], "request-failed", "Overloaded"),
    ],
)
def test_a_failure_is_found_wherever_a_logger_writes_it(log, rows, kind, words):
    [finding] = diagnose(log(lines(*rows)))
    assert finding.kind == kind and words in finding.problem
