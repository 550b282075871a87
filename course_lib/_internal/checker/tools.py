"""Hand a situation's tools to the learner's code. Each notes when it runs, and marks its result."""

import hashlib
import inspect
import json
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache, wraps
from typing import Any

from pydantic import TypeAdapter

from ..history.messages import Call, arguments_of
from ..json_data import Json, parse_json
from .step_limit import Stop

MARK = re.compile(r"\bR[0-9A-F]{8}\b")
MOST_RUNS = 100


@dataclass
class ToolRun:
    name: str
    arguments: Json
    mark: str
    error: Exception | None = None

    @property
    def has_failed(self) -> bool:
        return self.error is not None


def mark_of(*parts: Any) -> str:
    """A code that appears in one result alone, so that the result can be found however it is wrapped."""
    return "R" + hashlib.sha256(ascii(parts).encode()).hexdigest()[:8].upper()


def expected_mark(call: Call) -> str:
    return mark_of(call.name, arguments_of(call))


class Toolkit:
    """The tools of one run: annotated functions or bound methods."""

    def __init__(self, tools: Iterable[Callable[..., Any]] = ()) -> None:
        self.runs: list[ToolRun] = []
        self._tools = {tool.__name__: tool for tool in tools}
        self.functions = {name: self._noted(tool) for name, tool in self._tools.items()}

    def schemas(self, flat: bool = False) -> list[Json]:
        functions = [
            {"name": name, "description": inspect.getdoc(tool) or "", "parameters": json.loads(_schema_of(tool))}
            for name, tool in self._tools.items()
        ]
        return [{"type": "function"} | (function if flat else {"function": function}) for function in functions]

    def parameters_of(self, name: str) -> list[str]:
        return list(inspect.signature(self._tools[name]).parameters)

    def mishap_of(self, call: Call) -> str:
        """Why a call did not succeed, where the learner is not to blame. Otherwise an empty string."""
        arguments = parse_json(call.arguments or "{}")
        if call.name not in self._tools:
            return "names a tool that does not exist"
        if not isinstance(arguments, dict):
            return "has arguments that are not a JSON object"
        try:
            inspect.signature(self._tools[call.name]).bind(**arguments)
        except TypeError:
            return "has arguments that do not fit the tool"
        has_failed = any(run.has_failed and run.mark == expected_mark(call) for run in self.runs)
        return "raises an exception" if has_failed else ""

    def _noted(self, tool: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(tool)
        def noted(*values: Any, **named: Any) -> Any:
            if len(self.runs) >= MOST_RUNS:
                raise Stop
            name = tool.__name__
            arguments = dict(zip([*self.parameters_of(name), "one too many"], values, strict=False)) | named
            run = ToolRun(name, arguments, mark_of(name, sorted(arguments.items())))
            self.runs.append(run)
            try:
                return _marked(tool(*values, **named), run.mark)
            except Exception as error:
                run.error = error
                raise

        noted.__module__ = "builtins"  # keeps a module's name out of the learner's error messages
        return noted


@lru_cache(maxsize=64)
def _schema_of(function: Any) -> str:
    return json.dumps(TypeAdapter(function).json_schema())


def _marked(result: Any, mark: str) -> Any:
    if isinstance(result, str):
        return f"{result} (reference {mark})"
    return (result if isinstance(result, dict) else {"result": result}) | {"reference": mark}
