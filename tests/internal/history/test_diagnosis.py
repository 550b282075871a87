import re

import pytest
from hypothesis import given
from openai.types.chat import ChatCompletionMessage
from strategies import HEALTHY_ITEMS, HEALTHY_MESSAGES, histories, quick, spoiled
from support import HISTORIES, ROOT, asks, result, says, user

from course_lib import diagnose, show
from course_lib._internal.backends.endpoint import refusal_for
from course_lib._internal.history.diagnosis import request_faults
from course_lib._internal.history.diagnosis.findings import WORDS
from course_lib._internal.history.reading import terms_of
from course_lib._internal.history.terms import ANTHROPIC, CHAT, RESPONSES

PAST = [message for turn in range(40) for message in (user(f"q{turn}"), asks(f"p{turn}"), result(f"p{turn}"), says())]


def found(messages):
    return [(finding.kind, finding.index) for finding in diagnose(messages)]


@pytest.mark.parametrize("case", HISTORIES, ids=lambda case: case["id"])
def test_one_mistake_gives_one_finding_alone_or_deep_in_a_conversation(case):
    assert found(case["messages"]) == ([(case["kind"], case["index"])] if case["kind"] else [])
    past = [ChatCompletionMessage(**message) if message["role"] == "assistant" else message for message in PAST]
    assert found(past + case["messages"]) == ([(case["kind"], case["index"] + len(past))] if case["kind"] else [])


def test_the_docs_list_every_kind():
    page = (ROOT / "docs" / "diagnosis.md").read_text(encoding="utf-8")
    assert set(re.findall(r"^\| `([a-z]+(?:-[a-z]+)+)` \|", page, re.MULTILINE)) == set(WORDS)


@pytest.mark.parametrize(
    ("after_question", "expected"),
    [
        ([asks("a", "b"), result("a"), result("a")], [("duplicate-result", 3)]),
        ([asks("a"), result("a"), asks("b"), result("a")], [("duplicate-result", 4)]),
        ([asks("a"), result("a"), result("b")], [("orphan-result", 3)]),
        ([says(None), result("a"), result("b")], [("calls-dropped", 1)]),
        ([asks("a"), asks("a"), result("a")], [("request-appended-twice", 2)]),
        ([asks("a"), asks("b"), result("a"), result("b")], [("interrupted-results", 2)]),
        ([asks("a"), "18 degrees"], [("not-a-message", 2)]),
        ([asks("a"), result("a") | {"role": "user"}], [("wrong-result-role", 2)]),
        ([asks("a"), result("a", None)], [("content-not-text", 2)]),
        ([asks("a"), result("a", [{"sky": "clear"}])], [("content-not-text", 2)]),
        ([says('```json\n{"name": "f", "arguments": {}}\n```')], [("call-written-as-text", 1)]),
        ([asks("a"), user("Hm?"), asks("b"), result("x")], [("unanswered-call", 1), ("wrong-call-id", 4)]),
        ([says('Servers parse a <tool_call> tag, or {"name": "f", "arguments": {}}.')], []),
        ([asks(""), result("")], []),
        ([asks("a"), result("a"), user()], [("repeated-question", 3)]),
        ([says(), user()], []),
        ([asks("a") | {"content": []}, result("a")], []),
        ([says([])], [("content-not-text", 1)]),
        ([says('commentary to=functions.get_weather json{"city":"Oslo"}')], [("call-written-as-text", 1)]),
        ([says("<|channel|>commentary to=get_time <|constrain|>json<|message|>{}")], [("call-written-as-text", 1)]),
        ([says("That model addresses a call with to=functions.NAME in its header.")], []),
        ([says('Sure.\n{"tool": "get_tide", "args": {}}')], [("call-written-as-text", 1)]),
        ([says('<\uff5cDSML\uff5cinvoke name="get_tide">')], [("call-written-as-text", 1)]),
        ([says('One moment. < | | DSML | | invoke  name = "get_tide">')], [("call-written-as-text", 1)]),
        ([says("<\uff5ctool\u2581calls\u2581begin\uff5c>")], [("call-written-as-text", 1)]),
        ([says("If a < b, invoke the next step.")], []),
        ([says('{"name": "Llama", "parameters": "8B"}')], []),
        (
            [
                m
                for key, text in zip("abc", ["pending", "pending", "done"], strict=True)
                for m in (asks(key, arguments="{}"), result(key, text))
            ],
            [],
        ),
    ],
)
def test_other_shapes(after_question, expected):
    assert found([user(), *after_question]) == expected


def test_something_other_than_a_list_is_named():
    with pytest.raises(TypeError, match="list of messages, but got a dict"):
        diagnose(user())


def test_a_list_that_holds_itself():
    messages = [user()]
    messages.append(messages)
    assert found(messages) == [("not-a-message", 1)]
    assert "not-a-message" in show(messages)._repr_html_()


@pytest.mark.slow
@quick
@given(histories)
def test_any_list_is_diagnosed_and_drawn(messages):
    for finding in diagnose(messages):
        assert 0 <= finding.index < len(messages)
        assert finding.problem and finding.fix
    assert show(messages)._repr_html_().encode().count(b"loop-card") == len(messages)


def rounds(*steps):
    calls = [
        (asks(f"c{at}", name=name, arguments=f'{{"n": {n}}}'), result(f"c{at}", name))
        for at, (name, n) in enumerate(steps)
    ]
    return [user(), *(message for pair in calls for message in pair)]


def test_a_call_is_repeated_only_if_nothing_new_happened_in_between():
    assert found(rounds(*(step for n in range(4) for step in (("edit", n), ("test", 0))))) == []
    assert {kind for kind, _ in found(rounds(*[("edit", 0), ("test", 0)] * 4))} == {"repeated-call"}


def test_an_assistant_item_holds_no_input_part():
    items = [user(), says([{"type": "input_text", "text": "Hello."}])]
    refusal = refusal_for("/responses", {"model": "m", "input": items})
    assert (refusal.param, refusal.code) == ("input[1].content[0].type", "invalid_value")
    assert found(items) == [("invalid-field", 1)]
    items = [user(), says([{"type": "output_text", "text": "Hello."}])]
    assert refusal_for("/responses", {"model": "m", "input": items}) is None


def test_an_image_in_a_result():
    image = [{"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}]
    assert found([user(image), asks("a"), result("a", image)]) == [("media-in-result", 2)]


def assert_refusals_are_named(path, key, history):
    """A list without calls can be healthy in another API's format, so the list alone need not be faulted."""
    request = {"model": "m", key: history}
    refusal, findings = refusal_for(path, request), diagnose(request)
    if history and refusal and terms_of(history) is not ANTHROPIC:
        assert findings, refusal
        assert diagnose(history) or terms_of(history) is not (CHAT if key == "messages" else RESPONSES)
    if not refusal:
        assert not any(fault.refusal for fault in request_faults(request))


@pytest.mark.slow
@quick
@given(histories | spoiled(HEALTHY_MESSAGES), spoiled(HEALTHY_ITEMS))
def test_whatever_the_endpoint_refuses_in_a_history_is_named(messages, items):
    assert_refusals_are_named("/chat/completions", "messages", messages)
    assert_refusals_are_named("/responses", "input", items)


def test_the_histories_that_get_spoiled_are_healthy():
    assert diagnose(HEALTHY_MESSAGES) == diagnose(HEALTHY_ITEMS) == []
