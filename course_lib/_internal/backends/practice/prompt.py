"""A request as the practice model sees it, apart from either wire format."""

import ast
import re
import warnings
from dataclasses import dataclass
from functools import cached_property
from math import inf
from typing import Any

from ...history.messages import Call, calls_of, looks_like_error, text_of
from ...history.wire import history_of
from ...json_data import Json, dig, listed, parse_json
from .words import FILLER, UNITS, stem, stems_in, words_in

_LONGEST_LITERAL = 20_000
LOOKUP_VERBS = set("get fetch find lookup look read check list current".split())
_HARMLESS_VERBS = LOOKUP_VERBS | set("return returns search show convert calculate compute".split())
# These are nouns too, so a question can hold one and ask for nothing: "What is the refund for order 7?"
_ACTIONS = set("book cancel create delete order pay place refund remove send set switch transfer turn update".split())
# A kind of string -> the words that mark it in a parameter's name, and its form. The first match wins.
_KINDS = {
    "email": ("email", r".+@.+"),
    "symbol": ("currency ticker symbol", r"[A-Z]{2,5}(\.[A-Z])?"),
    "id": ("id code sku isbn number zip path file filename url", r".*(\d|\w[./_]\w).*|[A-Z]{2,}"),
    "date": ("date day", r"\d{4}-\d\d-\d\d"),
    "time": ("time", r"\d\d?:\d\d|.*\d ?[ap]m"),
    "expression": ("expression formula", ""),
    "place": ("city cities location place town country destination origin region", ""),
    "text": ("query text message body content note title task question phrase sentence subject string", ""),
}


class Parameter:
    def __init__(self, name: str, schema: Any, root: Json) -> None:
        variants = [_resolved(variant, root) for variant in listed(dig(schema, "anyOf")) or [schema]]
        main = next((variant for variant in variants if _types(variant) != ["null"]), {})
        self.name = name
        self.description = str(dig(schema, "description") or "")
        self.words = set(words_in(name))
        self.named = stems_in(name)
        self.stems = stems_in(f"{name} {_first_sentence(self.description)}")
        self.is_list = "array" in _types(main)
        self.is_always_sent = name in listed(root.get("required"))
        self.is_required = self.is_always_sent and not any("null" in _types(variant) for variant in variants)
        self.schema = _resolved(main.get("items"), root) if self.is_list else main  # of one value
        self.options = [option for option in listed(self.schema.get("enum")) if isinstance(option, str | int | float)]
        self.kind = "option" if self.options else self._kind()
        self.form = _KINDS[self.kind][1] if self.kind in _KINDS else ""

    def _kind(self) -> str:
        declared = next((kind for kind in _types(self.schema) if kind != "null"), "string")
        if declared != "string":
            return declared.replace("integer", "number")
        kind = next((kind for kind, (names, _) in _KINDS.items() if self.words & set(names.split())), "name")
        # A description such as "IATA code" asks for a form that an ordinary name does not have.
        return "id" if kind in ("name", "place") and re.search(r"\bcode\b|\bIANA\b", self.description) else kind

    def allows(self, value: Any) -> bool:
        if self.kind != "number":
            return not {"pattern", "minLength", "maxLength"} & self.schema.keys()  # the rules do not test these
        rule = self.schema.get
        is_whole = isinstance(value, int) or "integer" not in _types(self.schema)
        is_inside = rule("exclusiveMinimum", -inf) < value < rule("exclusiveMaximum", inf)
        return bool(is_whole and is_inside and rule("minimum", value) <= value <= rule("maximum", value))


class Tool:
    def __init__(self, definition: Json) -> None:
        schema = definition.get("parameters") or {}
        self.name: str = definition["name"]
        self.description = _first_sentence(definition.get("description") or "")  # the rest often says when not to call
        self.parameters = [Parameter(name, found, schema) for name, found in schema.get("properties", {}).items()]
        self.required = [own for own in self.parameters if own.is_required]
        self.words = words_in(self.name)
        self.named = stems_in(self.name)
        described = words_in(self.description)
        self.stems = stems_in(f"{self.name} {self.description}").union(*(own.stems for own in self.parameters))
        # A word that only describes a parameter, such as "city", does not point to the tool.
        only_parameters = stems_in(" ".join(own.name for own in self.parameters)) | {"user", "given", "two"}
        self.topics = self.named | (stems_in(self.description) - only_parameters)
        verbs = {*[word for word in self.words if word not in FILLER - LOOKUP_VERBS][:1], *described[:1]}
        self.verbs = set(map(stem, verbs))
        self.is_harmless = bool(verbs & _HARMLESS_VERBS)
        self.acts = not self.is_harmless and bool(verbs & _ACTIONS or any("id" in own.words for own in self.parameters))
        sources = re.findall(r"(\w+) (?:in)?to ", " ".join([*self.words, ".", *described]))  # the "km" of `km_to_miles`
        self.sources = set(map(stem, sources)) - {"convert"}
        self.units = {unit for subject in UNITS if stems_in(subject) & self.topics for unit in UNITS[subject].split()}

    def of_kind(self, *kinds: str) -> list[Parameter]:
        return [parameter for parameter in self.parameters if parameter.kind in kinds]


def _resolved(schema: Any, root: Json) -> Json:
    if isinstance(reference := dig(schema, "$ref"), str):
        schema = dig(root, *reference.split("/")[1:])
    return schema if isinstance(schema, dict) else {}


def _types(schema: Json) -> list[str]:
    return [kind for kind in listed(schema.get("type")) or [schema.get("type")] if isinstance(kind, str)]


def _first_sentence(text: str) -> str:
    return re.split(r"(?<=\.)\s|\n", text.strip(), maxsplit=1)[0]


@dataclass(frozen=True)
class Observation:
    name: str
    arguments: Any
    text: str

    @cached_property
    def value(self) -> Any:
        """The data in the text, whether the loop wrote it with `json.dumps` or with `str`."""
        value = parse_json(self.text)
        if value is None and self.text.startswith(("{", "[", "(", "'")) and len(self.text) < _LONGEST_LITERAL:
            try:
                with warnings.catch_warnings(action="ignore"):
                    value = ast.literal_eval(self.text)  # reads literals only, and runs nothing
            except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
                value = None
        return self.text if value is None else value

    @property
    def failed(self) -> bool:
        return bool(dig(self.value, "error")) or (isinstance(self.value, str) and looks_like_error(self.text[:40]))


class Prompt:
    """The endpoint has accepted the request, so its tools are well formed and each call has a result."""

    def __init__(self, request: Json) -> None:
        self.tools = [Tool(tool.get("function") or tool) for tool in listed(request.get("tools"))]
        self.choice = request.get("tool_choice")
        self.forced_name = dig(self.choice, "function", "name") or dig(self.choice, "name")
        self.parallel = request.get("parallel_tool_calls") is not False
        self.questions: list[str] = []
        self.observations: list[Observation] = []  # since the last question
        self.earlier: list[Observation] = []  # those of the question before it
        self.rounds = 0  # since the last question
        waiting: dict[Any, Call] = {}
        for message in history_of(request):
            if message.get("role") == "user":
                self.questions.append(text_of(message))
                self.earlier = self.observations
                self.observations = []
                self.rounds = 0
            elif calls := calls_of(message):
                waiting = {call.id: call for call in calls}
                self.rounds += 1
            elif call := waiting.get(message.get("tool_call_id")):
                self.observations.append(Observation(call.name, parse_json(call.arguments), text_of(message)))
