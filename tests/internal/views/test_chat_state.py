"""The chat, without its buttons."""

import json
import sys
import threading
import time

import pytest
from support import answering, asks, completion, result, says, user

from course_lib import connect, diagnose, scripted
from course_lib._internal.views.chat_state import NO_RESULT, ChatState
from course_lib.agent import DECLINED, WAITING, run_agent
from course_lib.toolbox import schema

PAY = [schema("pay", "Pay someone.", who="string")]


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def after_a_turn(respond, messages=None):
    talk = ChatState(respond, [] if messages is None else messages)
    assert talk.send(" Hello ")
    until(lambda: not talk.is_busy)
    return talk


def said(talk):
    return [(line.kind, line.text) for line in talk.lines]


def test_a_resumed_history_is_shown_and_what_a_turn_prints_is_kept():
    def respond(messages):
        print("think", end="")
        print("ing", file=sys.stderr)
        messages.append(says("Hi"))

    stdout = sys.stdout
    talk = after_a_turn(respond, [user("Before"), asks("a"), result("a"), says("Then")])
    assert said(talk) == [
        ("user", "Before"),
        ("agent", "Then"),
        ("user", "Hello"),
        ("printed", "thinking\n"),
        ("agent", "Hi"),
    ]
    assert sys.stdout is stdout
    assert not talk.send("  ")


def test_an_async_function_is_awaited_and_an_answer_that_it_does_not_append_is_pointed_out():
    async def respond(messages):
        return "Hi"

    talk = after_a_turn(respond)
    assert said(talk)[1] == ("agent", "Hi")
    assert "not in `messages`" in talk.lines[2].text


def test_an_error_in_mid_round_leaves_a_history_that_can_go_on():
    def respond(messages):
        messages += [asks("a", "b"), result("a")]
        raise KeyError("city")

    talk = after_a_turn(respond)
    assert (talk.lines[1].text, talk.lines[1].code) == ("KeyError: 'city'", 'raise KeyError("city")')
    assert talk.messages == [user("Hello"), asks("a", "b"), result("a"), result("b", NO_RESULT)]
    assert diagnose(talk.messages) == []
    assert talk.can_retry


def test_trying_again_uses_the_mended_function():
    notebook = {}
    exec("def respond(messages): 1 / 0", notebook)
    talk = after_a_turn(notebook["respond"])
    exec("def respond(messages): return 'Mended'", notebook)
    talk.retry()
    until(lambda: not talk.is_busy)
    assert ("agent", "Mended") in said(talk)
    assert talk.messages == [user("Hello")]


def test_a_runaway_loop_is_drawn():
    client, model = connect("practice", max_requests=2)

    def respond(messages):
        while True:
            client.chat.completions.create(model=model, messages=messages)

    assert "RunawayLoop: Stopped after 2 requests" in after_a_turn(respond).lines[1].text


def test_a_reply_that_comes_after_stop_is_dropped():
    waiting, replied = threading.Event(), threading.Event()

    def slow_model(*_):
        waiting.set()
        replied.wait()
        return 200, completion(says("Late"))

    talk = ChatState(lambda messages: run_agent(answering(slow_model), "m", messages, [], {}), [])
    talk.send("Hello")
    assert waiting.wait(60)
    assert not talk.send("Meanwhile")
    talk.stop()
    replied.set()
    until(lambda: not talk.is_busy)
    assert talk.messages == [user("Hello")]


class Payments:
    """An agent whose one reply pays Ada, Ben and Chloe, each with approval."""

    def __init__(self, loop=run_agent):
        self.paid = []
        self.loop = loop
        self.client, _ = scripted([[("pay", {"who": who}) for who in ("Ada", "Ben", "Chloe")], "Done."])

    def respond(self, messages, approve):
        def pay(who):
            if not approve("pay", {"who": who}):
                return "Refused."
            self.paid.append(who)
            return f"Paid {who}."

        return self.loop(self.client, "m", messages, PAY, {"pay": pay})


def loop_that_holds_its_results(client, model, messages, tools, functions):
    while (reply := client.chat.completions.create(model=model, messages=messages).choices[0].message).tool_calls:
        results = [
            result(call.id, functions["pay"](**json.loads(call.function.arguments))) for call in reply.tool_calls
        ]
        messages += [reply, *results]
    messages.append(reply)


def at_the_second_question(respond, messages, file=None):
    talk = ChatState(respond, messages, file)
    talk.send("Pay them.")
    until(lambda: talk.approval)
    first = talk.approval
    first.answer(True)
    until(lambda: talk.approval)
    return talk, first


@pytest.mark.parametrize("loop", [run_agent, loop_that_holds_its_results])
def test_stop_keeps_each_result_and_trying_again_repeats_no_effect(loop):
    agent = Payments(loop)
    talk, first = at_the_second_question(agent.respond, [])
    first.answer(True)  # the second click of a double click
    assert "Ben" in talk.approval.arguments
    talk.stop()
    until(lambda: not talk.is_busy)
    assert [message["content"] for message in talk.messages[2:]] == ["Paid Ada.", "Refused.", "Refused."]
    assert talk.lines[-1].text == "Stopped."
    assert talk.retry()
    until(lambda: not talk.is_busy)
    assert (agent.paid, talk.lines[-1].text) == (["Ada"], "Done.")


def test_the_loops_own_approve_hook_can_be_stopped_and_a_kernel_that_ends_in_a_tool_repeats_nothing(tmp_path):
    file = tmp_path / "chat.json"
    client, _ = scripted([[("pay", {"who": "Ada"}), ("pay", {"who": "Ben"})], "Done."])
    saved_in_the_tool = []

    def pay(who):
        saved_in_the_tool.extend(json.loads(file.read_bytes()))
        return f"Paid {who}."

    def respond(messages, approve):
        return run_agent(client, "m", messages, PAY, {"pay": pay}, approve=approve)

    talk, _ = at_the_second_question(respond, [], file)
    assert [message["content"] for message in json.loads(file.read_bytes())[2:]] == ["Paid Ada.", WAITING]
    talk.stop()
    until(lambda: not talk.is_busy)
    assert [message["content"] for message in talk.messages[2:]] == ["Paid Ada.", DECLINED]
    assert saved_in_the_tool[-1]["content"] == NO_RESULT


def test_the_receipt_follows_every_turn_and_its_error_ends_nothing():
    paid = []

    def respond(messages):
        paid.append(len(paid))
        if len(paid) == 1:
            raise KeyError("after paying")
        messages.append(says("Nothing was paid."))

    talk = ChatState(respond, [], receipt=lambda: ["none", "one", "two"][len(paid)])
    for _ in range(3):
        talk.send("Pay.")
        until(lambda: not talk.is_busy)
    assert [line.text if line.kind == "receipt" else line.kind for line in talk.lines] == [
        "none",
        *("user", "error", "one"),
        *("user", "agent", "two"),
        *("user", "agent", "error"),
    ]


@pytest.mark.parametrize(("given", "due"), [(["New"], "New"), ([], "Old")])
def test_the_codes_system_prompt_replaces_the_saved_one(tmp_path, given, due):
    file = tmp_path / "chat.json"
    file.write_text(json.dumps([{"role": "system", "content": "Old"}, user("Hi"), says("Hello")]), encoding="utf-8")
    talk = ChatState(lambda messages: None, [{"role": "system", "content": text} for text in given], file)
    assert [message["content"] for message in talk.messages] == [due, "Hi", "Hello"]


def test_an_approved_call_is_on_record_when_the_loop_fails_before_it_appends():
    def respond(messages, approve):
        approve("pay", {"who": "Ada"})
        raise KeyError("receipt")

    talk = ChatState(respond, [])
    talk.send("Pay Ada.")
    until(lambda: talk.approval)
    talk.approval.answer(True)
    until(lambda: not talk.is_busy)
    assert talk.messages[1]["tool_calls"][0]["function"] == {"name": "pay", "arguments": '{"who": "Ada"}'}
    assert talk.messages[2]["content"] == NO_RESULT
    assert diagnose(talk.messages) == []


def test_a_loop_that_asks_until_it_is_approved_can_be_stopped():
    def respond(messages, approve):
        while not approve("pay", {}):
            pass

    talk = ChatState(respond, [])
    talk.send("Pay.")
    until(lambda: talk.approval)
    talk.stop()
    until(lambda: not talk.is_busy)
    assert talk.lines[-1].text == "Stopped."


def test_the_file_holds_an_approved_call_in_mid_round_and_a_new_chat_goes_on_from_it(tmp_path):
    agent, file = Payments(), tmp_path / "chat.json"
    old, _ = at_the_second_question(agent.respond, [], file)
    until(lambda: "Ada" in file.read_text(encoding="utf-8"))
    assert diagnose(json.loads(file.read_bytes())) == []  # as a kernel that ended now would leave it
    new = ChatState(agent.respond, [user("Not this.")], file)
    assert (old.is_busy, old.is_replaced, agent.paid) == (False, True, ["Ada"])
    assert [message["content"] for message in new.messages][::2] == ["Pay them.", "Paid Ada.", "Refused."]


@pytest.mark.parametrize("text", ["[{", '{"messages": []}', "[1]"])
def test_a_file_that_holds_no_history_is_left_alone(tmp_path, text):
    (file := tmp_path / "chat.json").write_text(text, encoding="utf-8")
    with pytest.raises(ValueError, match="does not hold a JSON list of messages"):
        ChatState(lambda messages: None, [], file)
    assert file.read_text(encoding="utf-8") == text


@pytest.mark.parametrize(
    ("respond", "messages", "words"),
    [
        ("Hi", [], "without brackets"),
        (lambda messages: None, (), "needs a list"),
        (lambda client, model, messages: None, [], r"a function of \(messages\)"),
    ],
)
def test_wrong_arguments_are_named(respond, messages, words):
    with pytest.raises(TypeError, match=words):
        ChatState(respond, messages)


def test_a_saved_summary_outlives_a_new_system_prompt(tmp_path):
    file = tmp_path / "chat.json"
    saved = [{"role": "system", "content": text} for text in ("Old", "So far: order 7 was refunded.")]
    file.write_text(json.dumps(saved), encoding="utf-8")
    talk = ChatState(lambda messages: None, [{"role": "system", "content": "New"}], file)
    assert [message["content"] for message in talk.messages] == ["New", "So far: order 7 was refunded."]
