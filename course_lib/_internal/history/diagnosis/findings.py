"""Each fault that a history can have, and our words for it."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from ..terms import ANTHROPIC, CHAT, RESPONSES, Terms
from .refusals import Refusal


@dataclass(frozen=True)
class Finding:
    kind: str
    index: int
    problem: str
    fix: str


@dataclass(frozen=True)
class Fault:
    """What a rule found, as data. `finding` puts it into words."""

    kind: str
    index: int
    refusal: Refusal | None = None  # the API's reaction, where it has one
    details: dict[str, Any] = field(default_factory=dict)
    call_ids: tuple[str, ...] = ()
    other: int = 0  # the index of a second message, for the kinds whose words name one
    term: str = ""  # the entry of `terms` that names the field at fault
    terms: Terms = CHAT
    request: int | None = None  # its number in a run

    @cached_property
    def finding(self) -> Finding:
        words = _OWN_WORDS.get((self.terms, self.kind)) or WORDS[self.kind]
        named = getattr(self.terms, self.term) if self.term else "content"
        problem, fix = (text.format(t=self.terms, other=self.other, field=named, **self.details) for text in words)
        return Finding(self.kind, self.index, problem, fix)


# kind: (problem, fix). `t` holds the terms of the history's format.
WORDS = {
    "not-a-message": (
        "This entry is not a message: {detail}.",
        "Append `response.choices[0].message` itself, or a dict with a `role`, one message at a time.",
    ),
    "langchain-message": (
        "This is a LangChain message, which has a format of its own, so the history was not examined.",
        "Pass `convert_to_openai_messages(messages)`, from `langchain_core.messages`.",
    ),
    "content-not-text": (
        "The `{field}` of this message is {detail}, and the API takes only text.",
        "Turn the value into a string, for example with `json.dumps(result)`.",
    ),
    "media-in-result": (
        "This result holds a part of type `{detail}`, and a `tool` message takes only text.",
        "Answer the call with text, and send an image or a file in a `user` message after the last result.",
    ),
    "words-under-value": (
        "A part of this message keeps its words under `value`. The API reads them only from `text`.",
        'Before you send it, write each such part in the history as `{{"type": "text", "text": "..."}}`.',
    ),
    "invalid-field": ("The API refuses a field of this entry. {detail}", "Correct that field, or leave it out."),
    "invalid-tool": ("The API refuses `tools[{number}]`. {detail}", "Correct the definition of that tool."),
    "stranded-reasoning": (
        "This reasoning item is not followed by the call or the message that came with it.",
        "Keep or drop a reasoning item together with the rest of its `response.output`.",
    ),
    "unawaited-coroutine": (
        "This result describes a coroutine. The tool is `async` and was never awaited, so it did not run.",
        "`await` the tool, and send what it returns.",
    ),
    "empty-tool-calls": (
        "`tool_calls` is an empty list, which the API refuses.",
        "Leave `tool_calls` out of a message that has no calls.",
    ),
    "missing-call-type": (
        'The call to `{name}` has {detail}, and the API requires `"type": "function"`.',
        "Keep `type` when you rebuild a call, and add it where the server left it out.",
    ),
    "arguments-not-text": (
        "The `arguments` of the call to `{name}` are {detail}, where the API wants a string of JSON.",
        'Parse the arguments into a variable of your own and leave the string in the message. Use `"{{}}"` for none.',
    ),
    "arguments-not-json": (
        "The `arguments` of the call to `{name}` are not a JSON object: `'{detail}'`.",
        (
            'Answer the call with an error that says so, and store `"{{}}"` in their place: '
            "some servers refuse broken JSON."
        ),
    ),
    "bad-tool-name": (
        "`{name}` cannot be the name of a tool. A name holds only letters, digits, `_` and `-`.",
        (
            "Replace the other characters before you resend the call, and answer "
            "it with an error that lists the real tools."
        ),
    ),
    "duplicate-call-id": (
        "Two calls in this message share the id `{id}`, so their results cannot be told apart.",
        "Give each call an id of its own before you append the message, and use those ids in the results.",
    ),
    "call-written-as-text": (
        "The model wrote a call as ordinary text. The reply has no {t.calls}, so a loop takes this for the answer.",
        "Send `tools` with every request, and check that the model and the server support tool calling.",
    ),
    "repeated-question": (
        "This user message repeats the last one, which has not been answered yet.",
        (
            "Append the question once, outside the loop and outside any retry. "
            "In a notebook, rebuild the list in the same cell."
        ),
    ),
    "unanswered-call": (
        "The model asked for {detail}, and no result answers {them}.",
        "Every call needs its own {t.result}, with the call's id, before you ask again.",
    ),
    "orphan-result": (
        "This result answers `{id}`, but no message before it asks for that call.",
        "Append the model's reply before its results. When you trim a history, keep or drop the two together.",
    ),
    "calls-dropped": (
        "A result follows this assistant message, but the message has no {t.calls}: only its text was kept.",
        "{t.keep_reply}",
    ),
    "request-appended-twice": (
        "This is a second copy of the model's request in `messages[{other}]`.",
        "Append the reply once, before the `for` over its calls, and not once for each call.",
    ),
    "wrong-call-id": (
        "This result has the id `{id}`, but the call that is waiting has the id `{detail}`.",
        "{t.copy_id} The id is the only link between a call and its result.",
    ),
    "missing-call-id": (
        "{detail} has no `{field}`, so a call and its result cannot be matched.",
        'Keep the `{t.call_id}` of every call, and give each result `"{t.result_id}": call.{t.call_id}`.',
    ),
    "wrong-result-role": (
        "This message carries a result but has the role `{detail}`, so it answers no call.",
        "Send a result as {t.result_form}.",
    ),
    "interrupted-results": (
        "This message stands between the calls in `messages[{other}]` and their results.",
        "Put the results straight after the reply that asks for them. A reply's text and calls belong in one message.",
    ),
    "duplicate-result": (
        "The call `{id}` already has a result, in `messages[{other}]`.",
        "Append one result for each call, under that call's own id. In a notebook, running a cell twice does this too.",
    ),
    "history-not-growing": (
        "The model asked for a tool, and the next request ends here again, with neither the call nor a result.",
        "Append the model's reply and a result for each of its calls before you ask again.",
    ),
    "request-failed": (
        "The last request got no reply that can be read. The status was {status}, with the words `{detail}`.",
        "Mend what they name. After a 429 or a 5xx, send the same history again.",
    ),
    "reply-cut-off": (
        "The last reply is not whole: its finish reason is `{detail}`.",
        "Do not take it for an answer or a call. Allow more tokens, or ask again.",
    ),
    "torn-line": (
        "Line {line} of the file stops in the middle, and was left out.",
        "The program that wrote it may have crashed, or may still be running.",
    ),
    "repeated-call": (
        "The model asks again for {detail}, and gets the result that it already had.",
        "Make the result say clearly what happened, and cap the number of rounds so that the loop must end.",
    ),
}

# Where another format's rule differs, and not just its names.
_OWN_WORDS = {
    (RESPONSES, "not-a-message"): (
        "This entry is not an item: {detail}.",
        "`response.output` is a list, so add it with `+=`. A result is {t.result_form}.",
    ),
    (ANTHROPIC, "not-a-message"): (
        "This entry is not a message: {detail}.",
        'Append `{{"role": "assistant", "content": response.content}}`, and put blocks inside a message.',
    ),
    (ANTHROPIC, "arguments-not-json"): (
        "The `input` of the call to `{name}` is not an object: `{detail}`.",
        "Leave `input` as a dict. This API does not wrap arguments in a string.",
    ),
    (ANTHROPIC, "interrupted-results"): (
        "Something else stands here between the calls in `messages[{other}]` and their results.",
        "Put the `tool_result` blocks first in the very next message. Any text goes after them.",
    ),
}
