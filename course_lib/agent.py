"""The finished tool-call loop. It needs only the `openai` package, so copy it into your own project."""

import copy
import dataclasses
import inspect
import json
import logging
import math
import re
import sqlite3
from collections import deque
from collections.abc import Callable, Mapping, Set, ValuesView
from types import AsyncGeneratorType, CoroutineType, GeneratorType
from typing import Any

from openai import OpenAI, OpenAIError, omit

Json = dict[str, Any]
Functions = Mapping[str, Callable[..., Any]]
Approve = Callable[[str, Json], object]
logger = logging.getLogger(__name__)

# What providers call a reply that is whole. Any other finish_reason means that it was cut off, blocked or garbled.
FINISHED = "stop tool_calls tool_call tool_use function_call complete end_turn stop_sequence eos eos_token".split()
NO_ARGUMENTS = ("", '""', '"{}"', "[]", "null", "None")  # the ways in which they write {}
TYPES = {str: "string", bool: "boolean", int: "integer", float: "number", list: "array", dict: "object"}

WAITING = "Not run: this call was held for a person's approval."
DECLINED = "Not run: a person declined this call. Do not ask for it again."
NOT_RUN = "Not run: the program was stopped before this call began."
INTERRUPTED = "The program was stopped during this call. It may have taken effect, so check before you repeat it."


class AgentStopped(RuntimeError):
    """The run ended without an answer. The message names the reason."""


def run_agent(
    client: OpenAI,
    model: str,
    messages: list[Any],
    tools: list[Any],
    functions: Functions,
    max_steps: int = 10,
    approve: Approve | None = None,
    prepare: Callable[[list[Any]], list[Any]] | None = None,
    **options: Any,
) -> str:
    """Ask the model and run its calls until it answers in text. `messages` grows in place, as plain JSON.

    `approve(name, arguments)` returns True to run a call, or raises to pause. `prepare(messages)` gives what to send.
    After a pause or any error, call this again with the same list to carry on.
    """
    schemas = schemas_of(tools, functions)
    if waiting_calls(messages) and approve is None:
        raise ValueError("The history has calls that wait for approval, so run_agent needs approve=... to carry on.")
    run_waiting_calls(messages, schemas, functions, approve)
    for _ in range(max_steps):
        sent = prepare(copy.deepcopy(messages)) if prepare else messages
        reply = ask(client, model=model, messages=sent, tools=tools or omit, **options)
        if "tool_calls" not in reply:
            answer = answer_in(reply)
            messages.append(reply | {"content": reply.get("content") or ""})  # servers refuse null here
            return answer
        results = [admit(call, schemas, f"call_{len(messages)}_{n}") for n, call in enumerate(reply["tool_calls"])]
        messages += [reply, *results]  # in one step, so that the history never has a call without a result
        run_waiting_calls(messages, schemas, functions, approve)
    raise AgentStopped(f"The model gave no answer within the cap of {max_steps} steps (max_steps).")


def schemas_of(tools: list[Any], functions: Functions) -> Json:
    """The parameters of each tool that may run: one that is offered to the model, and has a function."""
    offered = [tool["function"] for tool in tools or [] if isinstance(tool, dict) and "function" in tool]
    return {name: tool.get("parameters") or {} for name in functions for tool in offered if tool.get("name") == name}


def ask(client: OpenAI, **request: Any) -> Json:
    """The model's whole reply, as a dict. It keeps every field, since some providers need theirs sent back."""
    if request.get("stream"):
        raise ValueError("run_agent reads whole replies, so it cannot take stream=True.")
    try:
        response = client.chat.completions.create(**request)
    except json.JSONDecodeError as error:  # a sign-in page, or a body that was cut short
        response = error.doc
    choice = (getattr(response, "choices", None) or [None])[0]
    if not is_whole(reason := getattr(choice, "finish_reason", None)):
        raise AgentStopped(f"The reply was cut off (finish_reason is {reason!r}).")
    message: Any = getattr(choice, "message", None)
    if not hasattr(message, "tool_calls") or not all(hasattr(call, "id") for call in message.tool_calls or []):
        said = str(getattr(response, "error", response)).replace(client.api_key or "\0", "[key hidden]")[:300]
        raise OpenAIError(f"{client.base_url.host} sent no reply. Try again, or check its address. It said: {said}")
    fields = message.to_dict(warnings=False).items()
    return {key: value for key, value in fields if value or key != "tool_calls"}  # servers refuse an empty list


def is_whole(finish_reason: object) -> bool:
    return not finish_reason or str(finish_reason).lower() in FINISHED


def answer_in(reply: Json) -> str:
    answer = reply.get("content") or reply.get("refusal") or ""
    if isinstance(answer, list):  # some reasoning models send their thinking and their text as parts
        answer = "".join(part["text"] for part in answer if part.get("type") == "text")
    if not str(answer).strip():
        raise AgentStopped("The model's reply was empty: it held no text and no call.")
    return str(answer)


def admit(call: Json, schemas: Json, spare_id: str) -> Json:
    """A new call's result: an error, or WAITING. Then the call is repaired, since servers refuse their own odd ones."""
    function = call.get("function") or {}
    name = function.get("name") or "unnamed"
    written = function.get("arguments")
    written = written if isinstance(written, str) else json.dumps(written)
    written = "{}" if written.strip() in NO_ARGUMENTS else written
    content = error_in(name, written, schemas) or WAITING
    call["id"] = call.get("id") or spare_id  # Gemini can leave the id empty,
    call["type"] = call.get("type") or "function"  # and Mistral the type
    call["function"] = function | {"name": re.sub(r"[^a-zA-Z0-9_-]", "_", name)}
    call["function"]["arguments"] = "{}" if json_object(written) is None else written
    return {"role": "tool", "tool_call_id": call["id"], "content": content}


def waiting_calls(messages: list[Any]) -> list[tuple[Json, Json]]:
    """Each call that waits, with its result. Only the round at the very end of the history can wait."""
    start = len(messages)
    while start and isinstance(messages[start - 1], dict) and messages[start - 1].get("role") == "tool":
        start -= 1
    # They are paired by place, since a server can give two calls one id.
    waiting = [(n, result) for n, result in enumerate(messages[start:]) if result.get("content") == WAITING]
    return [(messages[start - 1]["tool_calls"][n], result) for n, result in waiting]


def run_waiting_calls(messages: list[Any], schemas: Json, functions: Functions, approve: Approve | None) -> None:
    for call, result in waiting_calls(messages):
        name = call["function"]["name"]
        written = call["function"]["arguments"]
        if error := error_in(name, written, schemas):  # after a pause, other tools may be on offer
            result["content"] = error
            continue
        decision = approve(name, json.loads(written)) if approve else True
        if inspect.isawaitable(decision):
            raise TypeError("approve must be a plain `def`. To wait for a person, raise an exception: that pauses.")
        if decision is not True:
            result["content"] = DECLINED
            continue
        try:
            result["content"] = INTERRUPTED  # this stays only if the tool never returns
            text = observe(name, functions[name], json.loads(written))
        except BaseException:  # such as Ctrl+C
            for _, later in waiting_calls(messages):
                later["content"] = NOT_RUN
            raise
        text = text.encode(errors="backslashreplace").decode()  # a file's name can hold bytes that are not text
        result["content"] = json.dumps(text) if text == WAITING else text  # or the call could run again


def error_in(name: str, written: str, schemas: Json) -> str | None:
    """Why a call may not run, in words from which the model can mend it. Only the schema's top level is checked."""
    if (arguments := json_object(written)) is None:
        return f"Error: the arguments must be a JSON object, but were: {written}"
    if name not in schemas:
        return f"Error: there is no tool called {name}. The tools are: {', '.join(schemas)}."
    schema = schemas[name]
    problems = [f"{key} is required" for key in schema.get("required") or [] if key not in arguments]
    for key, value in arguments.items():
        rule = rule_for(key, schema)
        if rule is False:
            problems.append(f"{key} is not one of its parameters")
        elif not fits(value, rule):
            problems.append(f"{key} must fit {json.dumps(rule)}, but was {json.dumps(value)}")
    return f"Error: {name} did not run, because {'; '.join(problems)}." if problems else None


def rule_for(key: str, schema: Json) -> Any:
    """The schema of one argument. True allows any value, and False none."""
    if key in (schema.get("properties") or {}):
        return schema["properties"][key]
    parts = schema.get("allOf", []) + schema.get("anyOf", []) + schema.get("oneOf", [])
    has_pattern = any(re.search(pattern, key) for pattern in schema.get("patternProperties", {}))
    if has_pattern or "$ref" in schema or any(rule_for(key, part) is not False for part in parts):
        return True
    return schema.get("additionalProperties", False)


def fits(value: Any, rule: Any) -> bool:
    if not isinstance(rule, dict):
        return bool(rule)
    if value is None and rule.get("nullable"):  # how OpenAPI allows null
        return True
    if choices := rule.get("anyOf") or rule.get("oneOf"):  # how pydantic writes `bool | None`
        return any(fits(value, choice) for choice in choices)
    kind = TYPES.get(type(value), "null")
    kinds = ["integer", "number"] if kind in ("integer", "number") and value % 1 == 0 else [kind]
    wanted = str(rule.get("type", kind)).lower()  # one name, or a list of names
    return any(one in wanted for one in kinds) and value in rule.get("enum", [rule.get("const", value)])


def json_object(text: str) -> Json | None:
    try:
        value = json.loads(text, parse_constant=int)  # int refuses NaN and Infinity, which are not JSON
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def observe(name: str, function: Callable[..., Any], arguments: Json) -> str:
    """Run one call. A failure is logged for you, and becomes text for the model, which can then try something else."""
    try:
        result = function(**arguments)
    except Exception as error:
        logger.exception("The tool %s raised an exception. The model was told, and the run goes on.", name)
        return f"Error: {type(error).__name__}: {error}"
    if isinstance(result, CoroutineType | GeneratorType | AsyncGeneratorType) and result.__name__ != "<genexpr>":
        if isinstance(result, CoroutineType):
            result.close()  # or Python warns that it was never awaited
        logger.error("The tool %s is `async` or uses `yield`, so it did not run.", name)
        return "Error: the tool is `async` or uses `yield`, so it did not run. This loop needs `def` and `return`."
    try:
        return result if isinstance(result, str) else json.dumps(as_data(result), ensure_ascii=False)
    except Exception as error:  # "Error" would invite the model to repeat a call that has had its effect
        logger.exception("The tool %s ran, but its result cannot be sent.", name)
        return f"The tool ran, so do not repeat the call. But its result cannot be sent: {error}"


def as_data(value: Any) -> Any:
    """A result as what JSON can hold. A date, a Decimal and their like become their text."""
    if value is None or isinstance(value, str | int) or (isinstance(value, float) and math.isfinite(value)):
        return value
    for method in ("model_dump", "tolist", "_asdict"):  # of pydantic, numpy and a named tuple
        if hasattr(value, method):
            return as_data(getattr(value, method)())
    if dataclasses.is_dataclass(value):
        return {field.name: as_data(getattr(value, field.name)) for field in dataclasses.fields(value)}
    if isinstance(value, Mapping | sqlite3.Row):
        pairs = dict(value).items()
        return {key if isinstance(key, str | int | float | None) else str(key): as_data(item) for key, item in pairs}
    if isinstance(value, list | tuple | Set | ValuesView | deque | range):
        return [as_data(item) for item in (sorted(value, key=str) if isinstance(value, set | frozenset) else value)]
    if re.search(r" at 0x[0-9a-fA-F]+>", str(value)):
        raise TypeError(f"it holds a value of type {type(value).__name__}, and not text, lists or dicts.")
    return str(value)
