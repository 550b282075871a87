"""Histories and replies in formats other than plain Chat Completions."""

import json
import re

import openai
import pytest
from pydantic import BaseModel
from support import asks, result, says, user

from course_lib import Exchange, Run, connect, diagnose, items_to_messages, show, watch
from course_lib._internal.history.messages import calls_of, text_of, thinking_of
from course_lib._internal.history.wire import history_of, reply_of


class Block(BaseModel, extra="allow"):
    type: str


def text(words="Let me look.", make=dict):
    return make(type="text", text=words)


def use(key, make=dict, **changes):
    return make(**{"type": "tool_use", "id": key, "name": "get_weather", "input": {"city": key}} | changes)


def answer(key, content="18 degrees"):
    return {"type": "tool_result", "tool_use_id": key, "content": content}


def call(key):
    return {"type": "function_call", "call_id": key, "name": "get_weather", "arguments": json.dumps({"city": key})}


def output(key):
    return {"type": "function_call_output", "call_id": key, "output": "18 degrees"}


SEARCH = {"type": "web_search_call", "id": "ws_1", "status": "completed", "action": {"type": "search"}}
COMPACTION = {"type": "compaction", "encrypted_content": "abc"}


def found(messages):
    return [(finding.kind, finding.index) for finding in diagnose(messages)]


def seen(what):
    """The text of the picture, without the JSON that is folded into each header."""
    html = re.sub(r"▸ JSON.*?</details>", "", show(what)._repr_html_(), flags=re.DOTALL)
    return " ".join(re.sub("<[^>]+>", "", html).split())


def run_of(*pairs, path="/v1/chat/completions"):
    return Run("test", [Exchange(path, request, 200, response) for request, response in pairs])


@pytest.mark.parametrize("make", [dict, Block])
def test_anthropics_blocks_are_drawn_in_the_messages_that_hold_them(make):
    reply = says([text(make=make), use("Oslo", make), use("Lima", make)])
    history = [user(), reply, user([answer("Lima", [text("warm")]), answer("Oslo")]), says([text("Done.", make)])]
    assert diagnose(history) == []
    picture = seen(history)
    assert re.findall(r"messages\[(\d)\] ([a-z]+) written", picture) == [
        ("0", "user"),
        ("1", "assistant"),
        ("2", "user"),
        ("3", "assistant"),
    ]
    assert """Let me look.① Oslo asks for get_weather with '{"city": "Oslo"}'""" in picture
    assert "② Lima warm① Oslo 18 degrees" in picture
    assert "messages[2] user: warm; 18 degrees" in repr(show(history))


@pytest.mark.parametrize(
    ("rest", "expected", "words"),
    [
        ([says([use("c")]), user([answer("x")])], ("wrong-call-id", 4), "`tool_use` block into `tool_use_id`"),
        ([says([use("c"), use("d")]), user([answer("c")])], ("unanswered-call", 3), "own `tool_result` block"),
        ([says([use("c")]), user([text(), answer("c")])], ("interrupted-results", 4), "calls in `messages[3]`"),
        ([says([use("c")]), user([answer("c"), answer("c")])], ("duplicate-result", 4), "in `messages[4]`"),
        ([says("Hm."), user([answer("c")])], ("calls-dropped", 3), "`response.content`"),
        ([says([use("c")]), user([answer("c", {"sky": "clear"})])], ("content-not-text", 4), "json.dumps"),
        ([says([use("c")]), user([{"type": "tool_result"}])], ("missing-call-id", 4), "no `tool_use_id`"),
        ([says([use("c")]), result("c")], ("wrong-result-role", 4), "inside a `user` message"),
        ([says([use("c")]), says([answer("c")])], ("wrong-result-role", 4), "role `assistant`"),
        ([says([use("c")]), answer("c")], ("not-a-message", 4), "outside any message"),
        ([says([use("c", input="{}")]), user([answer("c")])], ("arguments-not-json", 3), "Leave `input` as a dict"),
    ],
)
def test_a_fault_among_anthropics_blocks_has_its_index_and_its_terms(rest, expected, words):
    history = [user(), says([use("a"), use("b")]), user([answer("a"), answer("b")]), *rest]
    [finding] = diagnose(history)
    assert (finding.kind, finding.index) == expected
    assert words in f"{finding.problem} {finding.fix}"
    assert "tool_call" not in f"{finding.problem} {finding.fix}"
    assert f"✗ {finding.kind}" in seen(history).partition(f"messages[{finding.index}]")[2]


@pytest.mark.parametrize("content", ["", [], [{"type": "image", "source": {}}]])
def test_anthropic_allows_results_without_text(content):
    assert diagnose([user(), says([use("a")]), user([answer("a", content), text("And?")])]) == []


def test_a_block_among_openais_messages_is_the_fault():
    assert found([user(), asks("a"), user([answer("a")])]) == [("wrong-result-role", 2)]
    assert found([user(), asks("a"), output("a")]) == [("not-a-message", 2)]


def test_langchain_messages_get_one_finding():
    class Message(BaseModel):
        content: str
        additional_kwargs: dict = {}
        type: str = "system"

    history = [Message(content="Be brief."), Message(content="Weather?", type="human")]
    [finding] = diagnose(history)
    assert finding.index == 0 and "convert_to_openai_messages" in finding.fix
    assert "human Weather?" in seen(history)


@pytest.mark.parametrize("convert", [list, items_to_messages])
def test_items_that_we_do_not_model_are_shown_plainly(convert):
    items = convert([COMPACTION, user(), call("a"), SEARCH, call("b"), output("a"), output("b")])
    assert diagnose(items) == []
    assert "web_search_call" in seen(items) and "✗" not in seen(items) and "no role" not in seen(items)
    assert [kind for kind, _ in found(convert([user(), {"type": "function_result"}]))] == ["not-a-message"]


def test_what_the_model_wrote_is_on_its_side_in_every_format():
    def sides(history):
        margins = re.findall(r"margin:(5px 0 5px 18%|5px 18% 5px 0)", show(history)._repr_html_())
        return ["model" if margin.endswith("%") else "app" for margin in margins]

    assert sides([COMPACTION, SEARCH, call("a"), output("a")]) == ["app", "model", "model", "app"]
    assert sides([{"type": "human", "content": "Hi"}, {"type": "ai", "content": "Hello"}]) == ["app", "model"]


def test_a_part_that_is_not_text_is_named():
    assert "What is this?also holds: image_url" in seen([user([text("What is this?"), {"type": "image_url"}])])


def test_a_refusal_is_drawn_once():
    client, model = connect("practice")
    with pytest.raises(openai.BadRequestError), watch(client) as run:
        client.chat.completions.create(model=model, messages=[user(), asks("a")])
    assert "Request 1 was refused" in seen(run) and "stopped" not in seen(run)


def test_a_result_that_was_in_the_history_from_the_start_is_counted():
    client, model = connect("practice")
    with watch(client) as run:
        client.chat.completions.create(model=model, messages=[user(), asks("a"), result("a")])
    assert "1 request, 1 result sent." in seen(run)


def test_items_are_diagnosed_where_they_stand():
    assert found([user(), SEARCH, call("a"), call("b"), output("a")]) == [("unanswered-call", 3)]
    assert found([user(), call("a"), user("Hurry."), output("a")]) == []
    [finding] = diagnose([user(), call("a"), output("fc_a")])
    assert (finding.index, "`call_id`, not its `id`" in finding.fix) == (2, True)


def test_a_run_follows_a_reply_that_starts_with_a_web_search():
    first = {"input": [user()]}, {"status": "completed", "output": [SEARCH, call("a")]}
    second = {"input": [user(), SEARCH, call("a"), output("a")]}, {"status": "completed", "output": [says()]}
    picture = seen(run_of(first, second, path="/v1/responses"))
    assert "✗" not in picture
    assert (picture.count("asks for"), "messages[1] web_search_call" in picture) == (1, True)


def test_a_run_of_items_is_advised_in_their_terms():
    run = run_of(({"input": [user(), call("a"), output("a") | {"output": 5}]}, {"output": []}), path="/v1/responses")
    assert "The output of this message is of type int" in seen(run)


@pytest.mark.parametrize(("reason", "words"), [("model_length", "cut off"), ("error", "ended by the server")])
def test_half_a_reply_is_not_drawn_as_the_answer(reason, words):
    picture = seen(run_of(({"messages": [user()]}, {"choices": [{"message": says(), "finish_reason": reason}]})))
    assert words in picture and "the loop ends" not in picture


def streamed(*deltas):
    return reply_of({"sse": "".join(f"data: {json.dumps({'choices': [{'delta': delta}]})}\n\n" for delta in deltas)})


A, B = '{"n": 1}', '{"n": 2}'


@pytest.mark.parametrize(
    "fragments",
    [
        [(0, "a", "f", A), (0, "b", "f", B)],
        [(0, "a", "f", A[:3]), (0, None, None, A[3:]), (0, "b", "f", ""), (0, None, None, B)],
        [(None, "", "f", A), (None, "", "f", B)],
        [(0, "", "f", ""), (0, "", "", A), (0, "", "f", ""), (0, "", "", B)],
        [(0, "a", "f", A[:3]), (1, "b", "f", B[:3]), (0, None, None, A[3:]), (1, None, None, B[3:])],
        [(0, "a", "f", A[:3]), (0, "a", "f", A[3:]), (0, "a", "f", ""), (1, "a", "f", B)],
        [(None, "a", "f", A[:3]), (None, "b", "f", B), (None, "a", None, A[3:])],
        [(0, "a", "f", {"n": 1}), (0, "b", "f", {"n": 2})],
    ],
)
def test_streamed_calls_stay_separate(fragments):
    deltas = [
        {"tool_calls": [{"index": index, "id": key, "function": {"name": name, "arguments": piece}}]}
        for index, key, name, piece in fragments
    ]
    assert [(call.name, call.arguments) for call in calls_of(streamed(*deltas))] == [("f", A), ("f", B)]


def test_thinking_is_kept_apart_from_the_answer():
    thinking = {"type": "thinking", "thinking": [text("Hmm.")]}
    reply = streamed({"content": [thinking]}, {"content": [text("It "), text("ra")]}, {"content": "ins."})
    assert reply == says("It rains.") | {"reasoning_content": "Hmm."}
    assert seen([says([thinking, text("It rains.")])]).endswith("reasoningHmm.It rains.")
    assert "reasoningHmm.① a asks for" in seen([asks("a") | {"content": [thinking]}, result("a")])
    assert "[]" not in seen([asks("a") | {"content": []}, result("a")])


@pytest.mark.parametrize(
    ("turn", "expected"),
    [
        ([[use("a")], [use("b")]], []),
        ([[use("a"), use("b")], "One moment."], []),
        (["Let me look.", [use("a")], [text(), use("b")]], []),
        ([[use("a"), use("b")], [use("c")]], [("unanswered-call", 2)]),
        ([[use("a"), use("b")], [use("a"), use("b")]], [("request-appended-twice", 2)]),
    ],
)
def test_anthropic_joins_neighbouring_assistant_messages(turn, expected):
    assert found([user(), *map(says, turn), user([answer("a"), answer("b")])]) == expected


@pytest.mark.parametrize("part", [{"type": "image", "source": {}}, {"type": "input_text", "text": "Hi"}])
def test_a_part_tells_the_format_of_a_history_without_calls(part):
    assert found([user([part]), says()]) == []
    assert found([user([part]), asks("a"), result("a")]) == [("invalid-field", 0)]


@pytest.mark.parametrize("field", ["reasoning_content", "reasoning"])
def test_reasoning_in_a_field_of_the_message(field):
    for reply in (says() | {field: "Hm, yes."}, streamed({field: "Hm,"}, {field: " yes."}, says() | {field: None})):
        assert (thinking_of(reply), text_of(reply)) == ("Hm, yes.", "Done.")


@pytest.mark.parametrize(
    ("fields", "thought"),
    [
        ({"content": [{"type": "reasoning_text", "text": "Hm."}]}, "Hm."),
        ({"summary": [{"type": "summary_text", "text": "Hm."}]}, "Hm."),
        ({"encrypted_content": "abc"}, "(hidden)"),
    ],
)
def test_a_reasoning_item_goes_with_its_reply(fields, thought):
    item = {"type": "reasoning", "summary": []} | fields
    reply = reply_of({"output": [item, call("a")]})
    sent_back = history_of({"input": [user(), item, call("a"), output("a"), says()]})
    assert (thinking_of(item), thinking_of(reply), text_of(reply)) == (thought, thought, "")
    assert list(map(thinking_of, sent_back)) == ["", thought, "", ""]
    assert items_to_messages([item, says()]) == [says()]


def test_reasoning_is_folded_even_if_the_loop_does_not_send_it_back():
    first = {"messages": [user()]}, {"choices": [{"message": asks("a") | {"reasoning": "Hm."}}]}
    second = {"messages": [user(), asks("a"), result("a")]}, {"choices": [{"message": says()}]}
    assert "reasoningHm.① a asks for" in seen(run_of(first, second))
    assert "reasoningHm." in seen([user(), {"type": "reasoning", "summary": [text("Hm.")]}, says()])


def test_reasoning_in_an_unfinished_stream_of_items():
    added = {"type": "response.output_item.added", "item": {"type": "reasoning", "summary": []}}
    events = [{"response": {}}, added, {"delta": "Hm,"}, {"delta": " yes."}]
    reply = reply_of({"sse": "".join(f"data: {json.dumps(event)}\n\n" for event in events)})
    assert (thinking_of(reply), text_of(reply)) == ("Hm, yes.", "")


def test_a_streamed_function_call():
    reply = streamed({"function_call": {"name": "f", "arguments": ""}}, {"function_call": {"arguments": A}})
    assert [(call.name, call.arguments) for call in calls_of(reply)] == [("f", A)]


def test_reasoning_without_its_call():
    reasoning = {"type": "reasoning", "id": "rs_1", "summary": []}
    assert found([user(), reasoning, user("And?")]) == [("stranded-reasoning", 1)]
