"""Conformance with exchanges that others recorded from real servers. They are read in place, never copied."""

import json
import re
from contextlib import suppress
from html import unescape

import openai
import pytest
from answers import answer_of
from support import ROOT, answering, user

from course_lib import Run, diagnose, replay, show, watch
from course_lib._internal.backends.practice import serve
from course_lib._internal.history.diagnosis import refusal_of
from course_lib._internal.history.messages import calls_of, text_of
from course_lib._internal.history.wire import events_of, reply_of
from course_lib.agent import AgentStopped, run_agent
from course_lib.toolbox import TOOLS

FOLDER = ROOT.parent / "shared" / "recordings"
FILES = {path.stem: json.loads(path.read_bytes())["exchanges"] for path in sorted(FOLDER.glob("*.json"))}
pytestmark = [
    pytest.mark.outside_the_project,
    pytest.mark.skipif(not FILES, reason="there is no shared/recordings folder beside the checkout"),
]


def exchanges(test):
    chosen = {
        f"{name}-{number}": one for name, all_ in FILES.items() for number, one in enumerate(all_) if test(name, one)
    }
    return pytest.mark.parametrize("exchange", chosen.values(), ids=chosen.keys())


def is_chat(exchange):
    return exchange["status"] == 200 and "messages" in exchange["request"]


@pytest.mark.parametrize("name", FILES)
def test_the_sdk_reads_it_through_replay_and_the_viewer_draws_it(name, tmp_path):
    (tmp_path / "run.json").write_text(json.dumps({"version": 1, "backend": name, "exchanges": FILES[name]}))
    client, _ = replay(tmp_path / "run.json")
    with watch(client) as run:
        for exchange in FILES[name]:
            request = exchange["request"]
            create = client.responses.create if "input" in request else client.chat.completions.create
            given = {key: request[key] for key in ("model", "messages", "input", "stream") if key in request}
            if exchange["status"] == 200:
                got, recorded = create(**given, extra_body=request), exchange["response"]
                if "sse" in recorded:
                    assert [event.to_dict(warnings=False) for event in got] == events_of(recorded["sse"])
                else:
                    assert got.to_dict(warnings=False) == recorded
            else:
                with pytest.raises(openai.APIStatusError, match=str(exchange["status"])):
                    create(**given, extra_body=request)
    assert [exchange.response for exchange in run.exchanges] == [exchange["response"] for exchange in FILES[name]]
    html = show(run)._repr_html_()
    for number, exchange in enumerate(FILES[name], 1):
        assert f"Request {number}" in html
        if exchange["status"] == 200:
            reply = reply_of(exchange["response"])
            assert text_of(reply) or calls_of(reply)
            assert text_of(reply).strip()[:15] in unescape(re.sub("▸ JSON.*?</details>", "", html, flags=re.DOTALL))
            assert all(f"<b>{call.name}</b>" in html for call in calls_of(reply))
    assert show(Run.load(tmp_path / "run.json"))._repr_html_().count("loop-card") == html.count("loop-card")


@exchanges(lambda _, exchange: exchange["status"] == 200)
def test_no_alarm_on_an_accepted_request(exchange):
    assert diagnose(exchange["request"]) == []


@pytest.mark.parametrize("name", FILES)
def test_a_log_of_its_pairs_has_no_finding_but_for_a_bad_ending(name, tmp_path):
    (tmp_path / "log.jsonl").write_text("\n".join(map(json.dumps, FILES[name])), encoding="utf-8")
    # The program that is named here went on with a rewritten history, which reads as a second conversation.
    ends_badly = name == "openai-responses-400-reasoning-item" or FILES[name][-1]["status"] >= 400
    failure = ["request-failed"] if ends_badly else []
    expected = ["reply-cut-off"] if "length" in name else failure
    assert [finding.kind for finding in diagnose(tmp_path / "log.jsonl")] == expected


@exchanges(lambda name, exchange: name.startswith("openai") and exchange["status"] == 200)
def test_the_practice_endpoint_accepts_what_openai_accepted(exchange):
    status, response = serve(exchange["url_path"], exchange["request"])
    assert status == 200, response


def fields(data, prefix=""):
    if isinstance(data, list):
        return {field for item in data for field in fields(item, prefix)}
    return (
        {f for key, value in data.items() for f in {prefix + key} | fields(value, f"{prefix}{key}.")}
        if isinstance(data, dict)
        else set()
    )


@pytest.mark.parametrize("stream", [False, True])
def test_the_practice_replies_have_the_fields_of_openais(stream):
    def fields_of(response):
        return fields(events_of(response["sse"]) if stream else response)

    real = [
        fields_of(one["response"])
        for name, all_ in FILES.items()
        for one in all_
        if name.startswith("openai")
        and is_chat(one)
        and ("sse" in one["response"]) == stream
        and calls_of(reply_of(one["response"]))
    ]
    request = {
        "model": "m",
        "messages": [user()],
        "tools": TOOLS,
        "stream": stream,
        "stream_options": {"include_usage": True} if stream else None,
    }
    assert set.intersection(*real) <= fields_of(serve("/chat/completions", request)[1]) <= set.union(*real)


@exchanges(lambda _, exchange: is_chat(exchange) and "sse" not in exchange["response"])
def test_the_finished_loop_survives_the_reply(exchange):
    reply = reply_of(exchange["response"])
    replies = iter([exchange["response"], {"choices": [{"message": {"role": "assistant", "content": "done"}}]}])
    client, messages, answer = answering(lambda *_: (200, next(replies))), [user()], None
    tools = exchange["request"].get("tools")
    with suppress(AgentStopped):
        answer = run_agent(client, "m", messages, tools, {call.name: lambda **_: "ran" for call in calls_of(reply)})
    if exchange["response"]["choices"][0]["finish_reason"] == "length":
        assert (answer, messages) == (None, [user()])
        return
    assert answer == ("done" if calls_of(reply) else reply["content"])
    assert [message["content"] for message in messages if message["role"] == "tool"] == ["ran"] * len(calls_of(reply))
    assert refusal_of(messages) is None and diagnose(messages) == []
    assert all(messages[1][key] == value for key, value in reply.items() if key != "tool_calls")


@exchanges(lambda _, exchange: is_chat(exchange) and "sse" in exchange["response"])
@pytest.mark.parametrize("has_index", [True, False])
def test_the_shown_solution_joins_the_stream(exchange, has_index):
    events = events_of(exchange["response"]["sse"])
    pieces = [
        piece for event in events for choice in event["choices"] for piece in choice["delta"].get("tool_calls") or []
    ]
    ids = list(dict.fromkeys(piece["id"] for piece in pieces if piece.get("id")))
    for piece in [] if has_index else pieces:
        del piece["index"]
    sse = "".join(f"data: {json.dumps(event)}\n\n" for event in events)
    client = answering(lambda *_: (200, {"sse": sse}))
    message = answer_of("join_stream")(client.chat.completions.create(model="m", messages=[], stream=True))
    assert [call.id for call in calls_of(message)] == ids
    assert all(isinstance(json.loads(call.arguments), dict) for call in calls_of(message))
    assert (text_of(message), calls_of(message)) == (text_of(reply := reply_of({"sse": sse})), calls_of(reply))
