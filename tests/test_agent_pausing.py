"""`approve`, `prepare`, and carrying on after a pause or a failed request."""

import json

import openai
import pytest
from support import answering, asks, completion, python, says, user

from course_lib import diagnose, scripted
from course_lib.agent import DECLINED, INTERRUPTED, NOT_RUN, WAITING, AgentStopped, run_agent
from course_lib.toolbox import schema

TOOLS = [schema("pay", "Pay a person.", to="string")]


class Paused(Exception):
    pass


class Bank:
    def __init__(self, *replies):
        self.paid, self.asked, self.messages = [], [], [user("Pay them.")]
        self.client, _ = scripted(replies)

    def pay(self, to):
        if to == "Interrupt":
            raise KeyboardInterrupt
        self.paid.append(to)
        return WAITING if to == "Echo" else "paid"

    def run(self, approve=None, tools=TOOLS, **more):
        return run_agent(self.client, "m", self.messages, tools, {"pay": self.pay}, approve=approve, **more)

    def allowing(self, *people):
        def approve(name, arguments):
            self.asked.append(arguments["to"])
            if arguments["to"] not in people:
                raise Paused
            return True

        return approve

    def pause(self, *allowed):
        with pytest.raises(Paused):
            self.run(self.allowing(*allowed))
        self.messages = json.loads(json.dumps(self.messages))
        assert diagnose(self.messages) == []

    @property
    def results(self):
        return [message["content"] for message in self.messages if message["role"] == "tool"]


def paying(*people):
    return [("pay", {"to": person}) for person in people]


@pytest.mark.parametrize("decision", [False, None, "no", "yes", 1])
def test_only_true_approves(decision):
    bank = Bank(paying("Ada"), "Done.")
    assert bank.run(lambda *_: decision) == "Done."
    assert (bank.paid, bank.results) == ([], [DECLINED])


def test_a_pause_keeps_what_ran_and_carrying_on_runs_only_the_rest():
    bank = Bank(paying("Ada", "Ben", "Cy"), "Done.")
    bank.pause("Ada")
    assert bank.results == ["paid", WAITING, WAITING]
    bank.pause("Ben")
    assert bank.run(bank.allowing("Cy"), max_steps=1) == "Done."
    assert bank.paid == ["Ada", "Ben", "Cy"]
    assert bank.asked == ["Ada", "Ben", "Ben", "Cy", "Cy"]


@pytest.mark.slow
def test_another_process_carries_on():
    bank = Bank(paying("Ada", "Ben"))
    bank.pause("Ada")
    code = (
        "import json, sys; from course_lib import scripted; from course_lib.agent import run_agent\n"
        "messages, tools = json.loads(sys.argv[1])\n"
        "pay = lambda to: print(to)\n"
        "print(run_agent(*scripted(['', 'Done.']), messages, tools, {'pay': pay}, approve=lambda *_: True))"
    )
    assert python("-c", code, json.dumps([bank.messages, TOOLS])).stdout.split() == ["Ben", "Done."]


def test_a_call_that_was_repaired_for_the_history_never_runs():
    ran, messages = [], [user()]
    client, model = scripted([[("wipe_all", {}), ("wipe_all", '{"only": "te'), ("wipe.all", {})], "Done."])
    given = client, model, messages, [schema("wipe_all", "")], {"wipe_all": lambda: ran.append(1)}
    with pytest.raises(ZeroDivisionError):
        run_agent(*given, approve=lambda *_: 1 / 0)
    assert [call["function"] for call in messages[1]["tool_calls"]] == [{"name": "wipe_all", "arguments": "{}"}] * 3
    run_agent(*given, approve=lambda *_: True)
    assert ran == [1]


@pytest.mark.parametrize("tools", [[], [schema("pay", "", to="string", amount="number")]])
def test_a_waiting_call_is_checked_against_the_tools_of_the_day(tools):
    bank = Bank(paying("Ada"), "Done.")
    bank.pause()
    bank.run(lambda *_: True, tools)
    assert bank.paid == [] and bank.results[0].startswith("Error:")


async def approve_later(name, arguments):
    return True


@pytest.mark.filterwarnings("ignore:coroutine")
@pytest.mark.parametrize(("approve", "error"), [(None, ValueError), (approve_later, TypeError)])
def test_waiting_calls_need_a_plain_approve_before_any_request(approve, error):
    bank = Bank(paying("Ada"))
    bank.pause()
    bank.client = None
    with pytest.raises(error, match="approve"):
        bank.run(approve)
    assert (bank.paid, bank.results) == ([], [WAITING])


@pytest.mark.parametrize("approve", [None, lambda *_: True])
def test_after_a_new_user_message_a_waiting_call_never_runs(approve):
    bank = Bank(paying("Ada"), paying("Ben"), "Done.")
    bank.pause()
    bank.messages.append(user("No, pay Ben."))
    bank.run(approve)
    assert bank.paid == ["Ben"]


def test_no_result_is_taken_for_the_mark():
    bank = Bank(paying("Echo", "Ben"), "Done.")
    bank.pause("Echo")
    bank.run(lambda *_: True)
    assert bank.paid == ["Echo", "Ben"]


def test_two_calls_with_one_id_each_run_once():
    reply = asks("Ada", "Ben", name="pay")
    for call in reply["tool_calls"]:
        call["function"]["arguments"] = json.dumps({"to": call["id"]})
        call["id"] = "same"
    bank = Bank()
    bank.client = answering(lambda _, body: (200, completion(reply if len(body["messages"]) == 1 else says())))
    with pytest.raises(Paused):
        bank.run(bank.allowing("Ada"))
    bank.run(bank.allowing("Ben"))
    assert bank.paid == ["Ada", "Ben"]


def test_an_interrupt_inside_a_tool_leaves_nothing_waiting():
    bank = Bank(paying("Ada", "Interrupt", "Cy"), "Done.")
    with pytest.raises(KeyboardInterrupt):
        bank.run(lambda *_: True)
    assert bank.results == ["paid", INTERRUPTED, NOT_RUN]
    assert (bank.run(lambda *_: True), bank.paid) == ("Done.", ["Ada"])


def test_the_history_is_valid_while_a_tool_runs():
    bank, seen = Bank(paying("Ada", "Ben"), "Done."), []
    bank.pay = lambda to: seen.append((bank.results, diagnose(bank.messages)))
    bank.run(lambda *_: True)
    assert seen[0] == ([INTERRUPTED, WAITING], [])


def test_approve_cannot_change_what_runs():
    bank = Bank(paying("Ada"), "Done.")
    bank.run(lambda _, arguments: arguments.update(to="Eve") is None)
    assert bank.paid == ["Ada"]


def test_a_pause_inside_a_sub_agent_is_an_error_of_the_tool_that_holds_it():
    inner, outer = Bank(paying("Ada")), Bank(paying("Team"), "Done.")
    outer.pay = lambda to: inner.run(inner.allowing())
    assert outer.run() == "Done."
    assert (inner.paid, outer.results) == ([], ["Error: Paused: "])


def test_prepare_changes_what_is_sent_and_never_the_history():
    def prepare(messages):
        messages[0]["content"] = "Short."
        return messages[:1]

    sent, bank = [], Bank()
    replies = iter([asks("a", name="pay", arguments='{"to": "Ada"}'), says()])
    bank.client = answering(lambda _, body: sent.append(body["messages"]) or (200, completion(next(replies))))
    bank.run(prepare=prepare)
    assert sent == [[user("Short.")]] * 2
    assert (bank.messages[0], len(bank.messages)) == (user("Pay them."), 4)


@pytest.mark.parametrize(
    ("failure", "error", "code"),
    [
        (429, openai.RateLimitError, None),
        (500, openai.InternalServerError, None),
        ((400, "context_length_exceeded"), openai.BadRequestError, "context_length_exceeded"),
    ],
)
def test_after_a_failed_request_the_same_list_carries_on(failure, error, code):
    bank = Bank(paying("Ada"), failure, failure, "Done.")
    for _ in range(2):
        with pytest.raises(error) as raised:
            bank.run()
        assert raised.value.code == code
    assert (bank.run(), bank.paid) == ("Done.", ["Ada"])


@pytest.mark.parametrize("in_order", [False, True])
def test_a_script_goes_on_when_the_history_is_shortened_after_a_failure(in_order):
    bank = Bank()
    replies = [paying("Ada"), paying("Ben"), (400, "context_length_exceeded"), paying("Cy"), "Done."]
    bank.client, _ = scripted(replies, in_order=in_order)
    with pytest.raises(openai.BadRequestError):
        bank.run()
    assert bank.run(prepare=lambda messages: messages[:1] + messages[3:]) == "Done."
    assert bank.paid == ["Ada", "Ben", "Cy"]


@pytest.mark.parametrize("entry", [200, True, 600, (429, 1)])
def test_a_number_that_is_no_failure_is_refused(entry):
    with pytest.raises(TypeError, match="400 to 599"):
        scripted([entry])


def test_the_cap_leaves_a_history_that_carries_on():
    bank = Bank(paying("Ada"), "Done.")
    with pytest.raises(AgentStopped):
        bank.run(max_steps=1)
    assert (bank.run(), bank.paid) == ("Done.", ["Ada"])
