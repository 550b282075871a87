"""Which requests belong together, and what is no fault between them."""

import json

import pytest
from support import asks, completion, result, says, user

from course_lib import Exchange, Run, diagnose
from course_lib._internal.history.conversations import chains_in
from course_lib._internal.history.messages import same_message

SYSTEM = {"role": "system", "content": "Be brief."}


def run_of(*pairs):
    return Run(
        "test", [Exchange("/v1/chat/completions", {"messages": sent}, 200, completion(got)) for sent, got in pairs]
    )


def outline(chains):
    """The numbers of each conversation's requests, with a nested run as {the id of its call: its outline}."""
    return [
        [
            part
            for place in chain.places
            for part in (place.number, *({inner.started_by.id: outline([inner])[0]} for inner in place.nested))
        ]
        for chain in chains
    ]


def delegates(**tasks):
    calls = [asks(key, name="research", arguments=json.dumps({"task": task})) for key, task in tasks.items()]
    return calls[0] | {"tool_calls": [one["tool_calls"][0] for one in calls]}


@pytest.mark.parametrize(
    ("one", "other", "is_same"),
    [
        (
            asks("a", arguments='{"x": 1, "y": "é"}'),
            asks("a", arguments='{"y":"\\u00e9","x":1}') | {"content": ""},
            True,
        ),
        (says("Hi"), says([{"type": "text", "text": "Hi"}]) | {"refusal": None}, True),
        (asks("a", arguments='{"code": "  x"}'), asks("a", arguments='{"code": " x"}'), False),
        (asks("a", arguments='{"x'), asks("a", arguments="{}"), False),
        (asks("a", arguments="{}"), asks("b", arguments="{}"), False),
        (user([{"type": "image_url", "image_url": "a"}]), user([{"type": "image_url", "image_url": "b"}]), False),
    ],
)
def test_messages_are_compared_by_what_they_mean(one, other, is_same):
    assert same_message(one, other) == is_same


TWO = delegates(a="Find the tides.", b="Find the ferries.")
ONE = delegates(a="Find the tides.")


@pytest.mark.parametrize(
    ("pairs", "expected"),
    [
        pytest.param(
            [
                ([user()], asks("a")),
                ([user(), asks("a"), result("a")], asks("b")),
                ([SYSTEM, user(), asks("b"), result("b")], says()),
            ],
            [[1, 2, 3]],
            id="trimmed, with a new prompt",
        ),
        pytest.param([([user()], says()), ([user("Give it a title.")], says("Tokyo"))], [[1], [2]], id="unrelated"),
        pytest.param(
            [
                ([user()], TWO),
                ([SYSTEM, user("Task: Find the ferries.")], asks("c")),
                ([SYSTEM, user("Task: Find the ferries."), asks("c"), result("c")], says("At 9.")),
                ([SYSTEM, user("Task: Find the tides.")], says("At 6.")),
                ([user(), TWO, result("a", "At 6."), result("b", "At 9.")], says()),
            ],
            [[1, {"b": [2, 3]}, {"a": [4]}, 5]],
            id="two sub-agents",
        ),
        pytest.param(
            [
                ([user()], ONE),
                ([user("Reworded.")], says("At 6.")),
                ([user(), ONE, result("a", '{"report": "At 6."}')], says()),
            ],
            [[1, {"a": [2]}, 3]],
            id="known by its answer",
        ),
        pytest.param([([user()], ONE), ([user("Find the tides.")], asks("c"))], [[1, {"a": [2]}]], id="ends inside"),
        pytest.param(
            [([user()], asks("a")), ([user("Hello")], says("Hi")), ([user(), asks("a"), result("a")], says())],
            [[1, 3], [2]],
            id="only at the same time",
        ),
    ],
)
def test_a_request_that_does_not_extend_the_last_is_no_fault(pairs, expected):
    run = run_of(*pairs)
    assert outline(chains_in(run.exchanges, [])) == expected
    assert diagnose(run) == []


def test_a_fault_in_a_sub_agent_has_its_request():
    inner = [user("Find the tides."), asks("c"), result("x")]
    run = run_of(([user()], ONE), (inner[:1], inner[1]), (inner, says()), ([user(), ONE, result("a")], says()))
    assert [(finding.kind, finding.request, finding.index) for finding in diagnose(run)] == [("wrong-call-id", 3, 2)]
