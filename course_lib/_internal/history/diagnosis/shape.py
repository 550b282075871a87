"""Faults that show in one message alone."""

import inspect
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from ...json_data import Json, dig, parse_json
from ...wording import shorten
from ..messages import Call, calls_of, text_of
from .findings import Fault
from .refusals import API_WORDS, Refusal, bad_name, bad_value, empty_array, missing, wrong_type

ROLES = ("system", "developer", "user", "assistant", "tool", "function")
TOOL_NAME = re.compile(r"[a-zA-Z0-9_-]+")
_PART_TYPES = ("text", "refusal", "image_url", "input_audio", "file", "input_text", "input_image", "input_file")
_COROUTINE = re.compile(r"(^|[\"'\[]|: )\s*(<coroutine object [\w.<>]+ at 0x|<(Task|Future) pending)")
_TAGGED_CALL = re.compile(
    r"<tool_call>\s*[{<]|<function=\w|\[TOOL_CALLS\]\s*[\[\w]|<\|python_tag\|>|^Action Input:"
    r"|<[^<>\n]{0,30}invoke\s+name\s*="  # Claude's tags, and DeepSeek's with DSML between bars
    r"|<[\s|\uff5c]*tool.calls?.(section.)?begin"  # the special tokens of DeepSeek and Kimi
    r"|(\bto=functions\.|commentary to=)[\w.-]{1,70}[^{\n]{0,60}\s?\{"  # the channels of gpt-oss
    r"|\A\s*\[\w+\(\w+=.*\)\]\s*\Z",
    re.MULTILINE,
)


def is_message(entry: Any) -> bool:
    return dig(entry, "role") in ROLES


def shape_faults(history: list[Any]) -> Iterator[Fault]:
    for index, message in enumerate(history):
        if not is_message(message):
            yield _not_a_message(index, message)
            continue
        yield from _content_faults(index, message)
        if message["role"] == "assistant":
            yield from _call_faults(index, message)


def _not_a_message(index: int, entry: Any) -> Fault:
    path = f"messages[{index}]"
    if not isinstance(entry, dict):
        kind = "a list or tuple" if isinstance(entry, list) else f"a bare `{type(entry).__name__}`"
        detail = "it is `None`" if entry is None else f"it is {kind}"
        return _malformed(index, detail, wrong_type(path, "an object", entry))
    if entry.get("role") is not None:
        role = shorten(entry["role"])
        refusal = bad_value(f"{path}.role", role, ", ".join(map(repr, ROLES)))
        return _malformed(index, f"there is no role called `{role}`", refusal)
    wrappers = {
        "choices": "it is the whole response, with the message inside it",
        "message": "it is the choice, with the message inside it",
        "function": "it is a call, taken out of its message",
        "call_id": "it has a `call_id`, so it is meant for the Responses API, where it needs the right `type`",
        "tool_use_id": "it is a `tool_result` block, outside any message",
    }
    detail = next((words for key, words in wrappers.items() if key in entry), "it has no `role`")
    return _malformed(index, detail, missing(f"{path}.role"))


def _malformed(index: int, detail: str, refusal: Refusal) -> Fault:
    return Fault("not-a-message", index, refusal, {"detail": detail})


def _content_faults(index: int, message: Json) -> Iterator[Fault]:
    content = message.get("content")
    if refusal := _content_refusal(index, message):
        detail = "`None`" if content is None else f"of type `{type(content).__name__}`"
        detail = "an empty list" if isinstance(content, list) and not content else detail
        kind = "unawaited-coroutine" if inspect.isawaitable(content) else "content-not-text"
        yield Fault(kind, index, refusal, {"detail": detail}, term="content" if message["role"] == "tool" else "")
    elif message["role"] == "tool" and _COROUTINE.search(text_of(message)[:100]):
        yield Fault("unawaited-coroutine", index)
    elif message["role"] == "assistant" and not calls_of(message) and _is_written_call(text_of(message)):
        yield Fault("call-written-as-text", index)


def _content_refusal(index: int, message: Json) -> Refusal | None:
    content = message.get("content")
    path = f"messages[{index}].content"
    if content is None:
        instead = ("tool_calls", "refusal", "function_call", "audio")
        if message["role"] == "assistant" and any(message.get(key) is not None for key in instead):
            return None
        return Refusal(API_WORDS["null"], f"messages.[{index}].content")
    if isinstance(content, str):
        return None
    if not isinstance(content, list):
        return wrong_type(path, "one of a string or array of objects", content)
    for number, part in enumerate(content):
        if not isinstance(part, dict):
            return wrong_type(f"{path}[{number}]", "an object", part)
        if "type" not in part:
            return missing(f"{path}[{number}].type")
        # A result's parts are most often data that should be JSON text. The rules for fields judge any other parts.
        if message["role"] != "tool":
            continue
        if part["type"] not in _PART_TYPES:
            return bad_value(f"{path}[{number}].type", shorten(part["type"]), "'text'")
        if part["type"] == "text" and not (isinstance(part.get("text"), str) or text_of(message)):
            return wrong_type(f"{path}[{number}].text", "a string", part.get("text"))
    return None if content or calls_of(message) else empty_array(path)


def _is_written_call(text: str) -> bool:
    if _TAGGED_CALL.search(text):
        return True
    # JSON counts only as the whole reply or its last line. An answer that explains a call may well quote one.
    data = parse_json(text.strip().strip("`").removeprefix("json")) or parse_json(text.strip().rpartition("\n")[2])
    call = dig(data, "tool_calls", 0) or dig(data, 0) or data
    call = call["function"] if isinstance(dig(call, "function"), dict) else call
    arguments = [dig(call, key) for key in ("arguments", "parameters", "args")]
    has_arguments = any(isinstance(value, dict) or isinstance(parse_json(value), dict) for value in arguments)
    return has_arguments and any(isinstance(dig(call, key), str) for key in ("name", "tool", "function"))


def _call_faults(index: int, message: Json) -> Iterator[Fault]:
    entries = message.get("tool_calls")
    path = f"messages[{index}].tool_calls"
    if entries is None:
        return
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        yield _malformed(
            index, "its `tool_calls` is not a list of calls", wrong_type(path, "an array of objects", entries)
        )
        return
    if not entries:
        yield Fault("empty-tool-calls", index, empty_array(path))
    calls = calls_of(message)
    for number, call in enumerate(calls):
        yield from _one_call_faults(index, f"{path}[{number}]", call, entries[number].get("type"))
    for call_id, uses in Counter(call.id for call in calls if isinstance(call.id, str)).items():
        if uses > 1:
            refusal = Refusal(API_WORDS["twice"].format(call_id, index + 1, index + 2), path)
            yield Fault("duplicate-call-id", index, refusal, {"id": shorten(call_id)})


def _one_call_faults(index: int, path: str, call: Call, kind: Any) -> Iterator[Fault]:
    def fault(name: str, refusal: Refusal | None, detail: str = "") -> Fault:
        return Fault(name, index, refusal, {"name": shorten(call.name), "detail": detail})

    if not isinstance(call.id, str):
        yield Fault("missing-call-id", index, missing(f"{path}.id"), {"detail": "A call here"}, term="call_id")
    if not isinstance(call.name, str):
        yield _malformed(index, "one of its calls has no `function` with a `name`", missing(f"{path}.function.name"))
        return
    if kind is None:
        yield fault("missing-call-type", missing(f"{path}.type"), "no `type`")
    elif kind not in ("function", "custom"):
        refusal = bad_value(f"{path}.type", shorten(kind), "'function' and 'custom'")
        yield fault("missing-call-type", refusal, f"the type `{shorten(kind)}`")
    if not TOOL_NAME.fullmatch(call.name):
        yield fault("bad-tool-name", bad_name(f"{path}.function.name"))
    if not isinstance(call.arguments, str):
        detail = "missing" if call.arguments is None else f"a `{type(call.arguments).__name__}`"
        yield fault("arguments-not-text", wrong_type(f"{path}.function.arguments", "a string", call.arguments), detail)
    elif kind != "custom" and not isinstance(parse_json(call.arguments), dict):
        yield fault("arguments-not-json", None, shorten(call.arguments))
