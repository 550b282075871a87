"""Judge a loop's requests. Each is the one before it, then the reply, then that reply's results."""

from typing import Any, NamedTuple

from ..backends.endpoint import refusal_for
from ..history.messages import calls_of, text_of
from ..json_data import dig, listed
from .exercise import Wrong
from .results import judge_results, named
from .script import MODEL, Turn
from .tools import expected_mark
from .trial import Trial


def judge_requests(trial: Trial, count: int | None = None) -> None:
    """Judge them all, or the first `count`."""
    for number, turn in enumerate(trial.turns[:count], 1):
        if not turn.url_path.endswith(trial.api.path):
            raise Wrong(f"Your loop sent its request to the other API. This exercise uses `{trial.api.create}`.")
        if turn.request.get("previous_response_id"):
            raise Wrong("`previous_response_id` names no response that the server has stored. It takes `response.id`.")
        if number > 1:
            _judge_next(trial, trial.turns[number - 2], turn)
            _judge_items(trial, trial.turns[: number - 1], turn)
        elif _conversation_in(trial, turn.history) != _conversation_in(trial, trial.opening):
            text = f"Your first request should hold each message of `{trial.api.history}` once, in order,"
            raise Wrong(f"{text} and nothing from an earlier conversation. Send that list as it is.", turn.history)
        _judge_settings(trial, number, turn)


class _Said(NamedTuple):
    role: Any
    words: str
    call_ids: list[Any]
    result_id: Any


def _said(message: Any) -> _Said:
    call_ids = [call.id for call in calls_of(message)]
    return _Said(dig(message, "role"), text_of(message), call_ids, dig(message, "tool_call_id"))


def _conversation_in(trial: Trial, history: list[Any]) -> list[_Said]:
    """What was said. A loop may add instructions of its own, as new messages or inside the system prompt."""
    given = list(map(_said, trial.opening))
    conversation = []
    for said in map(_said, history):
        if said.role == "system":
            conversation += [prompt for prompt in given if prompt.role == "system" and prompt.words in said.words]
        elif said in given or said.role in ("assistant", "tool"):
            conversation.append(said)
    return conversation


def _judge_next(trial: Trial, before: Turn, turn: Turn) -> None:
    history = turn.history
    everything = list(map(_said, history))
    old = _conversation_in(trial, before.history)
    new = _conversation_in(trial, history)
    if not before.calls:
        raise Wrong("The model answered, and your loop asked again. Return the text of a reply with no calls.", history)
    if history == before.history:
        text = "This request holds exactly the same messages as the last, so the model asks for the same tool again."
        raise Wrong(f"{text} Neither its reply nor your result reached the list that you send.", history)
    if everything.count(_said(trial.opening[-1])) > 1:
        reason = (
            "`previous_response_id` supplies it" if "previous_response_id" in turn.request else "It is in the history"
        )
        raise Wrong(f"Your loop sends the question again. {reason} already.", history)
    if lost := [said for said in old if said not in new]:
        text = f"This request has lost an earlier {lost[0].role} message: the history is reset or cut between rounds."
        raise Wrong(f"{text} The model remembers nothing, so keep one list, and only add to it.", history, 0)
    judge_results(before.calls, history, trial.toolkit, turn.tools_run, trial.api)
    # The API accepts all that is faulted from here on, and a model is misled by it.
    for at, said in enumerate(everything):
        if said.call_ids and said in everything[:at]:
            raise Wrong("This request holds the same round twice. Add each message once.", history, at)
    if new[: len(old)] != old:
        raise Wrong("This request is out of order. The model reads from the top, so add to the end.", history)
    asked = {call.id: call for call in before.calls}
    for said in new[len(old) :]:
        is_reply = said.role == "assistant" and said.words in ("", text_of(before.reply))
        if not (is_reply and set(said.call_ids) <= set(asked)) and said.result_id not in asked:
            raise Wrong(f"The model never said this. {trial.api.keep_reply}.", history, everything.index(said))
    for sent in (call for message in history for call in calls_of(message)):
        call = asked.get(sent.id, sent)
        if expected_mark(sent) != expected_mark(call) and not trial.toolkit.mishap_of(call):  # that may be repaired
            raise Wrong(f"The model asked for {named(call)}, and your history says {named(sent)}.", history)


def _judge_items(trial: Trial, earlier: list[Turn], turn: Turn) -> None:
    """A reply of the Responses API is several items, and a message shows only some of them."""
    sent = listed(turn.request.get("input"))
    if any(dig(item, "role") == "tool" for item in sent):
        raise Wrong(f"This API has no `tool` role. A result is {trial.api.terms.result_form}.", turn.history)
    places = [dig(item, "call_id") or dig(item, "encrypted_content") for item in sent]
    for past in earlier:
        for item in listed(past.response.get("output")):
            key = item.get("encrypted_content")
            if key and (places.count(key) != 1 or past.calls[0].id in places[: places.index(key)]):
                text = "Each `reasoning` item has to go back whole and once, before the calls that it led to."
                raise Wrong(f"{text} {trial.api.keep_reply}, in order.", turn.history)
    if sent and text_of(earlier[-1].reply) not in ["", *map(text_of, turn.history)]:
        text = "Your loop sent the calls back, but not the other items of the reply."
        raise Wrong(f"{text} {trial.api.keep_reply}.", turn.history)


def _judge_settings(trial: Trial, number: int, turn: Turn) -> None:
    if turn.request.get("model") != MODEL:
        raise Wrong("Your request does not name the model that your function was given. Pass `model=model`.")
    choice = turn.request.get("tool_choice")
    if (choice not in (None, "auto", "none") and number > 1) or (choice == "none" and turn.calls):
        raise Wrong("With your `tool_choice`, a model could not choose between a call and an answer. Leave it out.")
    fix = "" if trial.conversation.arguments else " Pass `tools=tools`, unchanged, with every request."
    offered = [dig(tool, "function", "name") or dig(tool, "name") for tool in listed(turn.request.get("tools"))]
    for name in trial.toolkit.functions:
        if name not in offered:
            raise Wrong(f"Request {number} does not offer `{name}` in its `tools`.{fix}", turn.history)
    if refusal := refusal_for(turn.url_path, turn.request):
        fix = fix if str(refusal.param).startswith("tools") else ""
        raise Wrong(f"The API would refuse request {number}: {refusal.message}{fix}", turn.history)
