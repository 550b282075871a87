"""The finished tool-call loop. It needs only the `openai` package, so copy it into your own project."""

import dataclasses
import inspect
import json
import math
import re
import sqlite3
from collections import deque
from collections.abc import Callable, Mapping, Set, ValuesView
from typing import Any

from openai import OpenAI, OpenAIError, omit
from openai.types.chat.chat_completion_message_function_tool_call import Function

Functions = Mapping[str, Callable[..., Any]]

# What providers call a reply that is whole. Any other finish_reason means that it was cut off, blocked or garbled.
FINISHED = ("", "stop", "tool_calls", "tool_call", "tool_use", "end_turn", "stop_sequence", "eos", "eos_token")
NO_ARGUMENTS = ("", '""', '"{}"', "[]", "null", "None")  # the ways in which they write {}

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
    **options: Any,
) -> str:
    """Ask the model and run its calls until it answers in text. `messages` grows in place."""
    for _ in range(max_steps):
        reply = ask(client, model=model, messages=messages, tools=tools or omit, **options)
        if reply.tool_calls:
            run_round(reply, messages, functions)
            continue
        if not (answer := answer_in(reply)).strip():
            raise AgentStopped("The model's reply was empty: it held no text and no call.")
        # A later request would be refused for an empty list of calls, or for null content.
        reply.tool_calls, reply.content = None, reply.content or ""
        messages.append(reply)
        return answer
    raise AgentStopped(f"The model gave no answer within the cap of {max_steps} steps (max_steps).")


def ask(client: OpenAI, **request: Any) -> Any:
    """The model's reply, provided that there is one and that it is whole."""
    if request.get("stream"):
        raise ValueError("run_agent reads whole replies, so it cannot take stream=True.")
    try:
        response = client.chat.completions.create(**request)
    except json.JSONDecodeError as error:  # a sign-in page, or a body that was cut short
        response = error.doc
    choice = (getattr(response, "choices", None) or [None])[0]
    if (reason := str(getattr(choice, "finish_reason", None) or "")).lower() not in FINISHED:
        raise AgentStopped(f"The reply was cut off (finish_reason is {reason!r}).")
    reply: Any = getattr(choice, "message", None)
    if not hasattr(reply, "tool_calls") or not all(hasattr(call, "id") for call in reply.tool_calls or []):
        said = str(getattr(response, "error", response)).replace(client.api_key or "\0", "[key hidden]")[:300]
        raise OpenAIError(f"{client.base_url.host} sent no reply. Try again, or check its address. It said: {said}")
    return reply


def answer_in(reply: Any) -> str:
    if isinstance(reply.content, list):  # some reasoning models send their thinking and their text as parts
        return "".join(part["text"] for part in reply.content if part.get("type") == "text")
    return str(reply.content or reply.refusal or "")


def run_round(reply: Any, messages: list[Any], functions: Functions) -> None:
    """Run the reply's calls. Even after an interrupt, the history says what happened to each one."""
    asked = [read_call(call, f"call_{len(messages)}_{number}") for number, call in enumerate(reply.tool_calls)]
    results = [{"role": "tool", "tool_call_id": call.id, "content": NOT_RUN} for call in reply.tool_calls]
    try:
        for (name, arguments), result in zip(asked, results, strict=True):
            result["content"] = INTERRUPTED  # this stays only if the next line never finishes
            # A file's name can hold bytes that are not text, and no request could carry them.
            result["content"] = observe(name, arguments, functions).encode(errors="backslashreplace").decode()
    finally:
        messages += [reply, *results]  # the reply goes back whole, since some providers need their extra fields


def read_call(call: Any, spare_id: str) -> tuple[str, str]:
    """The name and the arguments. The call is also repaired: servers refuse odd calls, even ones that they sent."""
    call.id = call.id or spare_id  # Gemini can leave the id empty,
    call.type = call.type or "function"  # and Mistral the type
    if call.type == "custom":
        return f"{call.custom.name} (this loop runs only function tools)", "{}"
    name = getattr(call.function, "name", None) or "unnamed"
    arguments = getattr(call.function, "arguments", None)
    arguments = arguments if isinstance(arguments, str) else json.dumps(arguments)
    arguments = "{}" if arguments.strip() in NO_ARGUMENTS else arguments
    call.function = call.function or Function(name=name, arguments=arguments)
    call.function.name = re.sub(r"[^a-zA-Z0-9_-]", "_", name)
    call.function.arguments = "{}" if json_object(arguments) is None else arguments
    return name, arguments


def observe(name: str, written: str, functions: Functions) -> str:
    """Run one call. A failure becomes text for the model, which can then try something else."""
    if (arguments := json_object(written)) is None:
        return f"Error: the arguments must be a JSON object, but were: {written}"
    if name not in functions:
        return f"Error: there is no tool called {name}. The tools are: {', '.join(functions)}."
    try:
        result = functions[name](**arguments)
    except Exception as error:
        return f"Error: {type(error).__name__}: {error}"
    if inspect.iscoroutine(result) or inspect.isgeneratorfunction(functions[name]):
        result.close()
        return "Error: the tool is `async` or uses `yield`, so it did not run. This loop needs `def` and `return`."
    try:
        return result if isinstance(result, str) else json.dumps(as_data(result), ensure_ascii=False)
    except Exception as error:  # "Error" would invite the model to repeat a call that has had its effect
        return f"The tool ran, so do not repeat the call. But its result cannot be sent: {error}"


def json_object(text: str) -> dict[str, Any] | None:
    try:
        value = json.loads(text)
    except ValueError:
        return None
    return value if isinstance(value, dict) else None


def as_data(value: Any) -> Any:
    """A result as what JSON can hold. A date, a Decimal and their like become their text."""
    if value is None or isinstance(value, str | int) or (isinstance(value, float) and math.isfinite(value)):
        return value
    if hasattr(value, "model_dump"):  # pydantic
        return as_data(value.model_dump())
    if hasattr(value, "tolist"):  # numpy
        return as_data(value.tolist())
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
