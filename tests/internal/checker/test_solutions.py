"""Learners copy the shown solutions, so these hold on real servers, beyond what their exercises ask."""

import pytest
from answers import answer_of

from course_lib._internal.history.messages import Call, calls_of
from course_lib._lessons import travel
from course_lib.examples import chunks_of, written_reply

OSLO, LIMA = (Call(f"call_{city}", "get_weather", f'{{"city": "{city}"}}') for city in ("Oslo", "Lima"))


def joined(*deltas):
    return answer_of("join_stream")(chunks_of(list(deltas)))


def test_join_stream_keeps_geminis_thought_signature():
    signed = OSLO.as_json() | {"extra_content": {"google": {"thought_signature": "c2ln"}}}
    message = joined({"tool_calls": [signed]}, {"tool_calls": [LIMA.as_json()]})
    assert message["tool_calls"] == [signed, LIMA.as_json()]


def test_join_stream_keeps_deepseeks_reasoning():
    message = joined(
        {"reasoning_content": "Look "}, {"reasoning_content": "it up.", "content": None}, {"content": "Hm."}
    )
    assert message == {"role": "assistant", "content": "Hm.", "reasoning_content": "Look it up."}


def test_join_stream_parts_calls_that_share_an_index():
    fragments = [
        fragment
        for call in (OSLO, LIMA)
        for fragment in ({"id": call.id, "function": {"name": call.name}}, {"function": {"arguments": call.arguments}})
    ]
    assert calls_of(joined(*({"tool_calls": [{"index": 0} | fragment]} for fragment in fragments))) == [OSLO, LIMA]


def test_join_stream_gives_an_id_to_each_call_that_has_none():
    first, second = calls_of(joined(*({"tool_calls": [call.as_json() | {"id": ""}]} for call in (OSLO, LIMA))))
    assert (first.arguments, second.arguments) == (OSLO.arguments, LIMA.arguments)
    assert "" != first.id != second.id != ""


@pytest.mark.parametrize(
    ("name", "arguments", "words", "is_asked"),
    [
        ("search_web", "{}", "KeyError('search_web'). The tools are ['get_weather', ", False),
        ("cancel_ticket", '{"ticket": "T', "Error: JSONDecodeError", False),
        ("cancel_ticket", '{"number": 1}', "Error: TypeError", True),
        ("get_platform", '{"train": "Hikari"}', "is offline", True),
        ("get_time", "", "09:41", True),
    ],
)
def test_the_gate_answers_a_call_that_goes_wrong(name, arguments, words, is_asked):
    asked = []
    [call] = written_reply(Call("call_1", name, arguments)).tool_calls
    result = answer_of("gated_result")(call, travel.toolkit().functions, set(), lambda *_: asked.append(1) or True)
    assert (result["tool_call_id"], bool(asked)) == ("call_1", is_asked)
    assert words in result["content"]
