"""The two things that stand between messages and a model that knows only text: a template and a parser."""

import json
import re
from functools import partial
from typing import Any

from jinja2.sandbox import ImmutableSandboxedEnvironment

from ...history.messages import calls_of, text_of, thinking_of
from ...history.wire import history_of
from ...json_data import Json, dig, listed, parse_json
from ..reply import Reply
from .model import Model

CALL_START = "<tool_call>"
CALL_END = "</tool_call>"
THINK_START = "<think>\n"
THINK_END = "</think>"
_CALL = re.compile(f"{CALL_START}(.*?)(?:{CALL_END}|\\Z)", re.DOTALL)
_TURN_MARK = re.compile(r"<\|(\w+)\|>")
# SmolLM3's template takes "/think" and the like for switches, and cuts them out of a system prompt, even out of a path.
_HIDDEN_SLASH = "\uffff"


class Template:
    """A model's own template, run with the settings that its makers' library uses."""

    def __init__(self, model: Model, source: str) -> None:
        self.model = model
        environment = ImmutableSandboxedEnvironment(trim_blocks=True, lstrip_blocks=True)
        environment.filters["tojson"] = partial(json.dumps, ensure_ascii=False)
        # Today's date would change the replies from day to day, and a fixed one would be false.
        environment.globals["strftime_now"] = lambda _: "unknown"
        # Plain Jinja lacks these tags, which only mark text for training.
        source = source.replace("{% generation %}", "{% if true %}").replace("{% endgeneration %}", "{% endif %}")
        self._template = environment.from_string(source)

    def render(self, messages: list[Json], tools: list[Json], reasons: bool) -> str:
        if not self.model.template_writes_calls:
            messages = _with_calls_in_the_text(messages, reasons)
        prompt = self._template.render(
            messages=messages, tools=tools, enable_thinking=reasons, add_generation_prompt=True
        )
        return prompt.replace(_HIDDEN_SLASH, "/")


def prompt_for(request: Json, template: Template) -> str:
    messages = [_message(message) for message in history_of(request)]
    schema = shape_of(request)
    if isinstance(schema, dict):
        # The engine only forbids what does not fit. The model has to be told what the fields mean.
        demand = f"Give your final answer as JSON that fits this schema: {json.dumps(schema, ensure_ascii=False)}"
        if messages and messages[0]["role"] == "system":
            messages[0]["content"] += f"\n\n{demand}"
        else:
            messages.insert(0, {"role": "system", "content": demand})
    return template.render(_as_text(messages), _as_text(tools_of(request)), wants_reasoning(request))


def wants_reasoning(request: Json) -> bool:
    return (request.get("reasoning_effort") or dig(request, "reasoning", "effort")) not in (None, "none")


def tools_of(request: Json) -> list[Json]:
    """The tools that the model may call, in the form of Chat Completions."""
    functions = [tool.get("function", tool) for tool in listed(request.get("tools"))]
    tools = [{"type": "function", "function": _described(function)} for function in functions]
    return [] if request.get("tool_choice") == "none" else tools


def forced_start(request: Json) -> str:
    """A model is made to call a tool by writing the start of the call for it."""
    choice = request.get("tool_choice")
    if name := dig(choice, "function", "name") or dig(choice, "name"):
        return _start_of_call(name)
    return CALL_START if choice == "required" else ""


def shape_of(request: Json) -> Any:
    """The schema that the answer must fit, "json" for any JSON, or None."""
    wanted = request.get("response_format") or dig(request, "text", "format")
    if dig(wanted, "type") not in ("json_schema", "json_object"):
        return None
    return dig(wanted, "json_schema", "schema") or dig(wanted, "schema") or "json"


def parse(written: str) -> Reply:
    """A call that cannot be read stays in the text, where the learner sees it."""
    calls: list[tuple[str, str]] = []

    def take(match: re.Match[str]) -> str:
        call = parse_json(match[1])
        if not isinstance(dig(call, "name"), str):
            return match[0]
        arguments = call.get("arguments", {})
        if not isinstance(arguments, str):
            arguments = json.dumps(arguments, ensure_ascii=False)
        calls.append((call["name"], arguments))
        return ""

    text = _CALL.sub(take, written).strip()
    return Reply(text or (None if calls else ""), tuple(calls))


def _described(function: Json) -> Json:
    described = {key: function[key] for key in ("name", "description", "parameters") if function.get(key)}
    if not dig(function, "parameters", "properties"):
        # It means the same, and without `required` the model makes up an argument for a tool that takes none.
        described["parameters"] = {"type": "object", "properties": {}, "required": []} | described.get("parameters", {})
    return described


def _message(message: Json) -> Json:
    role = "system" if message.get("role") == "developer" else message.get("role")
    calls = [{"name": call.name, "arguments": call.arguments} for call in calls_of(message)]
    return {"role": role, "content": text_of(message), "tool_calls": calls, "reasoning": thinking_of(message)}


def _with_calls_in_the_text(messages: list[Json], reasons: bool) -> list[Json]:
    """For a template that writes only `content`, and of the system messages only the first."""
    instructions = [message["content"] for message in messages if message["role"] == "system"]
    rewritten = [{"role": "system", "content": "\n\n".join(instructions).replace("/", _HIDDEN_SLASH)}]
    for message in messages:
        content = message["content"]
        if message["role"] == "tool":
            content = f"<tool_response>\n{content}\n</tool_response>"
        for call in message.get("tool_calls", []):
            content += f"\n{_start_of_call(call['name'])} {call['arguments']}}}\n{CALL_END}"
        if reasons and message.get("reasoning"):
            content = f"{THINK_START}{message['reasoning']}\n{THINK_END}\n{content.lstrip()}"
        if message["role"] != "system":
            rewritten.append({"role": message["role"], "content": content})
    return rewritten


def _start_of_call(name: str) -> str:
    return f'{CALL_START}\n{{"name": "{name}", "arguments":'


def _as_text(data: list[Json]) -> Any:
    """Spoil the marks that end a turn, so that a tool's result cannot pose as the system prompt."""
    return json.loads(_TURN_MARK.sub(r"<| \1 |>", json.dumps(data)))
