"""Find the statements that a learner ran to make a function and all that it uses.

Only text that they wrote is copied. A live value may be a secret or today's date, so it is never written out.
"""

import ast
import gc
import inspect
import linecache
import re
import symtable
from collections.abc import Iterator
from copy import copy
from functools import partial
from types import CellType, CodeType, FunctionType, MethodType
from typing import Any

from ..._internal.notebook import kernel_shell

_DEFINITIONS = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
_IMPORTS = ast.Import | ast.ImportFrom
_HOLDERS = (dict, list, tuple, partial, CellType, MethodType, property, staticmethod, classmethod)
_MUTATORS = set("append extend insert remove pop clear sort reverse update setdefault add discard".split())


class Statement:
    """One statement at the top level of a cell, with the global names that it uses."""

    def __init__(self, node: ast.stmt, text: str, cell: int) -> None:
        self.node = node
        self.text = text
        self.cell = cell
        top = symtable.symtable(ast.unparse(node), "<cell>", "exec")
        self.binds = {name.get_name() for name in top.get_symbols() if name.is_assigned() or name.is_imported()}
        self.reads = {name.get_name() for name in top.get_symbols() if name.is_referenced()}
        self.reads_later = set(_globals_inside(top))  # when a function that it defines is called
        if not isinstance(node, _DEFINITIONS):  # a comprehension has a scope too, but runs at once
            self.reads |= self.reads_later
        self.changes = set() if isinstance(node, _DEFINITIONS) else _changed_in(node)
        self.may_change: set[str] = set()
        # After any other statement the earlier value still matters: `import a.b` and `import a.c` both add to `a`.
        self.replaces = self.binds if isinstance(node, _DEFINITIONS | ast.Assign | ast.AnnAssign) else set()


def statements_for(name: str, namespace: dict[str, Any]) -> tuple[list[Statement], list[Statement]]:
    """What gave `name` its present value in the notebook or module of `namespace`, in the order in which it ran.

    The second list holds calls that are left out although they may have changed something. Running them again
    could repeat a trial, such as sending a mail.
    """
    history = [statement for cell in _cells(namespace) for statement in _statements(*cell)]
    _add_effects_of_helpers(history)
    wanted = [(name, len(history))]
    chosen = set()
    for needed, before in wanted:  # the list grows as further names are found
        for place in _places_of(needed, history[:before]):
            chosen.add(place)
            needs = {(read, place) for read in history[place].reads}
            needs |= {(read, when) for read in history[place].reads_later for when in (before, len(history))}
            wanted += needs.difference(wanted)
    made: set[str] = set()
    copied = []
    doubtful = []
    for place, statement in enumerate(history):
        if place in chosen:
            copied.append(statement)
            if not isinstance(statement.node, _IMPORTS):
                made |= statement.binds
        elif made & (statement.may_change | {_receiver_of(statement.node)}):
            doubtful.append(statement)
    return copied, doubtful


def is_made_by(statements: list[Statement], value: Any, namespace: dict[str, Any]) -> bool:
    """Whether each of the learner's functions in a live value was written by one of these statements.

    The history of cells does not say which lines ran, or what ran under `%%time`. A function knows its own source.
    """
    copied = {ast.dump(statement.node) for statement in statements}
    seen = set()
    found = [value]
    for each in found:  # the list grows, to reach a function inside a wrapper, a class, an object or a dict
        if id(each) in seen:
            continue
        seen.add(id(each))
        if isinstance(each, FunctionType):
            # Python itself writes the methods of a dataclass.
            is_written = each.__globals__ is namespace and each.__code__.co_filename != "<string>"
            if is_written and _origin_of(each.__code__) not in copied:
                return False
            found += each.__closure__ or ()
        elif isinstance(each, type):
            found += vars(each).values()
        elif isinstance(each, _HOLDERS) or type(each).__module__ == namespace.get("__name__"):
            found += gc.get_referents(each)
        found += filter(None, [inspect.getattr_static(each, "__wrapped__", None)])  # as `functools.cache` keeps it
    return True


def _origin_of(code: CodeType) -> str:
    """The top-level statement that holds this code, or an empty string if its text was not kept."""
    nodes = ast.parse("".join(linecache.getlines(code.co_filename))).body
    return next((ast.dump(node) for node in nodes if code.co_firstlineno <= (node.end_lineno or 0)), "")


def _places_of(name: str, history: list[Statement]) -> list[int]:
    """Where `name` last got a new value, and where that value was changed afterwards."""
    start = max((place for place, statement in enumerate(history) if name in statement.replaces), default=0)
    places = []
    home = None
    for place, statement in enumerate(history[start:], start):
        if name in statement.binds:
            home = statement.cell
        # `log.setLevel(...)` beside `log = ...` sets it up. In another cell, `mailer.send(...)` is a trial.
        is_set_up = statement.cell == home and _receiver_of(statement.node) == name
        if name in statement.binds | statement.changes or is_set_up:
            places.append(place)
    return places


def _cells(namespace: dict[str, Any]) -> list[tuple[int, str, bool]]:
    """Each cell's number, its code, and whether it failed. A module is one cell."""
    shell = kernel_shell()
    if shell is None or shell.user_ns is not namespace:
        path = namespace.get("__file__", "")
        linecache.checkcache(path)
        return [(0, "".join(linecache.getlines(path)), False)]
    failed = getattr(shell.history_manager, "exceptions", {})  # IPython keeps these from version 9
    return [(number, code, number in failed) for number, code in enumerate(shell.history_manager.input_hist_parsed)]


def _statements(cell: int, code: str, has_failed: bool) -> Iterator[Statement]:
    try:
        nodes = ast.parse(code).body
        symtable.symtable(code, "<cell>", "exec")
    except SyntaxError:
        return
    lines = code.split("\n")
    done = 0
    for node, following in zip(nodes, [*nodes[1:], None], strict=False):
        shares_a_line = node.col_offset > 0 or (following is not None and following.lineno == node.end_lineno)
        # Whole lines bring the decorators and the comments along.
        text = ast.unparse(node) if shares_a_line else "\n".join(lines[done : node.end_lineno]).strip()
        done = node.end_lineno or done
        if isinstance(node, _IMPORTS):  # one for each name, since the others may be the course's
            for alias in node.names:
                single = copy(node)
                single.names = [alias]
                yield Statement(single, ast.unparse(single), cell)
        elif isinstance(node, _DEFINITIONS) or not has_failed:
            yield Statement(node, text, cell)


def _add_effects_of_helpers(history: list[Statement]) -> None:
    """`@tool` above a function changes whatever `tool` changes, such as the list of schemas. So may a call."""
    effects: dict[str, set[str]] = {}
    for statement in history:
        if isinstance(statement.node, _DEFINITIONS):
            for decorator in statement.node.decorator_list:
                statement.changes |= effects.get(_root_of(decorator), set())
            effects[statement.node.name] = _changed_in(statement.node) & statement.reads_later
        elif isinstance(statement.node, ast.Expr) and isinstance(statement.node.value, ast.Call):
            statement.may_change = effects.get(_root_of(statement.node.value), set())


def _changed_in(statement: ast.stmt) -> set[str]:
    """The names whose values are changed in place, as by `TOOLS.append(...)` or `SYSTEM["content"] = ...`."""
    targets: list[ast.expr] = []
    for node in ast.walk(statement):
        if isinstance(node, ast.Attribute | ast.Subscript) and not isinstance(node.ctx, ast.Load):
            targets.append(node.value)
        elif isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and node.func.attr in _MUTATORS:
            targets.append(node.func.value)
    changed = set(map(_root_of, targets))
    for loop in ast.walk(statement):  # `for tool in TOOLS: tool[...] = ...`
        if isinstance(loop, ast.For) and _root_of(loop.target) in changed:
            changed.add(_root_of(loop.iter))
    return changed


def _receiver_of(node: ast.stmt) -> str:
    """`log`, for the statement `log.setLevel(...)`."""
    match node:
        case ast.Expr(ast.Call(ast.Attribute(value))) if "(" not in ast.unparse(value):
            return _root_of(value)
    return ""


def _root_of(node: ast.expr) -> str:
    """The name that an expression starts with. The environment holds secrets, so setting it is never copied."""
    found = re.match(r"(?!(?:os\.)?environ\b)\w+", ast.unparse(node))
    return found[0] if found else ""


def _globals_inside(scope: symtable.SymbolTable) -> Iterator[str]:
    for inner in scope.get_children():
        yield from (name.get_name() for name in inner.get_symbols() if name.is_global())
        yield from _globals_inside(inner)
