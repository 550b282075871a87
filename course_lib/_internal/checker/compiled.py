"""What an answer's compiled code tells. An answer may have no source to read."""

import dis
import inspect
import sys
from bisect import bisect_left
from collections.abc import Iterator
from functools import partial
from types import CodeType, FunctionType, ModuleType
from typing import Any

_LIBRARY = __name__.partition(".")[0]
_EMPTY = [
    f"{keyword} empty(): {body}"
    for keyword in ("def", "async def")
    for body in ("pass", "raise NotImplementedError", "raise NotImplementedError()")
]


def is_untouched(answer: Any, starter: str = "") -> bool:
    """Whether a function is empty or does just what the starter does."""
    if answer is Ellipsis:
        return True
    modules = (compile(source, "<starter>", "exec") for source in [starter, *_EMPTY])
    known = [_instructions(code) for module in modules for code in _nested(module)]
    written = [_instructions(function.__code__) for function in _functions_of(answer)]
    return bool(written) and all(instructions in known for instructions in written)


def has_gap(answer: Any) -> bool:
    return any("____" in _names(function) for function in _functions_of(answer))


def is_library_function(answer: Any, parameters: tuple[str, ...]) -> bool:
    """Whether the answer is one of the library's functions, or calls the one that does the whole exercise."""
    functions = _functions_of(answer)
    if any(map(_is_ours, functions)):
        return True
    used = [thing for function in functions for thing in _things_named(function) if _is_ours(thing)]
    starts = [tuple(inspect.signature(function).parameters)[: len(parameters)] for function in used]
    return bool(parameters) and parameters in starts


def globals_of(answer: Any) -> dict[str, Any]:
    """The names of the notebook in which the answer was written."""
    return next((function.__globals__ for function in _functions_of(answer)), {})


def _is_ours(thing: Any) -> bool:
    return isinstance(thing, FunctionType) and str(thing.__globals__.get("__name__")).startswith(f"{_LIBRARY}.")


def _things_named(function: FunctionType) -> list[Any]:
    names = _names(function)
    things = [function.__globals__.get(name, sys.modules.get(name)) for name in names]
    for thing in things:  # the list grows, to follow `course_lib.agent.run_agent`
        if isinstance(thing, ModuleType) and thing.__name__.startswith(_LIBRARY):
            inside = (vars(thing).get(name) for name in names)
            things += [found for found in inside if all(found is not other for other in things)]
    return things


def _functions_of(answer: Any) -> list[FunctionType]:
    while isinstance(answer, partial):
        answer = answer.func
    members = getattr(answer, "__func__", answer), vars(type(answer)).get("__call__")
    unwrapped = (inspect.unwrap(member) for member in members if callable(member))
    return [member for member in unwrapped if isinstance(member, FunctionType)]


def _names(function: FunctionType) -> set[str]:
    return {name for code in [function.__code__, *_nested(function.__code__)] for name in code.co_names}


def _nested(code: CodeType) -> Iterator[CodeType]:
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield constant
            yield from _nested(constant)


def _instructions(code: CodeType) -> list[Any]:
    """What the code does, whatever its comments, docstring and line numbers."""
    # Python compiles `json.loads(...)` in two ways, by whether the same cell imports `json`.
    steps = [step for step in dis.get_instructions(code) if step.opname not in ("NOP", "EXTENDED_ARG", "PUSH_NULL")]
    offsets = [step.offset for step in steps]
    return [
        (
            step.opname.replace("LOAD_METHOD", "LOAD_ATTR"),
            bisect_left(offsets, step.argval) if step.opcode in dis.hasjrel else _operand(step.argval),
        )
        for step in steps
    ]


def _operand(value: Any) -> Any:
    if isinstance(value, CodeType):
        return _instructions(value)
    return sorted(map(repr, value)) if isinstance(value, frozenset) else repr(value)
