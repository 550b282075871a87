"""Write the learner's agent to a folder of its own, once its tests have passed in a new process."""

import ast
import builtins
import inspect
import os
import re
import shlex
import subprocess
import sys
import tempfile
from importlib import import_module
from importlib.resources import files
from itertools import count
from pathlib import Path
from typing import Any

from ..._internal.checker.compiled import is_untouched
from ..._internal.keys import without_keys
from ..._internal.notebook import PlainError, kernel_shell
from ..._internal.wording import shorten
from ..l16_capstone import EXERCISES
from .source import Statement, is_made_by, statements_for
from .support import SUPPORT

_PORTABLE = {f"course_lib.{name}": name for name in ("shop", "agent", "toolbox")}
_SECONDS_FOR_TESTS = 300
_HEAD = '"""A support agent for the tea shop. To chat with it, start with `python support.py --help`."""\n\n'
_TAIL = 'if __name__ == "__main__":\n    from terminal import main\n\n    main(support)\n'
_PYTEST_INI = "# With this file, pytest ignores the settings of the folders above.\n[pytest]\n"
# It notes which of the notebook's values are different in the script, and then runs the tests.
_TRIAL = """\
import ast, pathlib, pytest, support
data = ast.literal_eval(input())
different = [name for name in data if getattr(support, name, None) != data[name]]
pathlib.Path("different.txt").write_text(" ".join(different))
raise SystemExit(pytest.main(["-q", "--tb=short", "--color=no", "--exitfirst"]))"""
# Text that is given a secret's name, in code as `ast.unparse` writes it. Other keys are known by their look.
_SECRET = re.compile(
    r"""((?:[\w-]*(?:(?<!sort)(?<!primary)(?<!foreign)[_-]key|apikey|token|secret|password)|authorization))
    (?: '?]?(?::\ \w+)?\ ?=\ ?  # a variable, a keyword or an item
      | ':\                    # a dict
      | ',\ (?='[^']*'\)))     # the default of os.environ.get
    b?'(?!string')[^']*[^' ]'  # neither a type in a schema, nor a start such as 'Bearer '
    # or a secret's name, and anywhere in its value a long word with small letters and digits
    | \b(\w*(?:keys?|token|secret|password)(?:_\w+)?)(?::[^=\n]+)?(?:\ =\ .*'|=)
      (?=[\w-]*\d)(?=[\w-]*(?-i:[a-z]))[\w-]{8,}['&]""",
    re.IGNORECASE | re.VERBOSE,
)


class CannotTakeHome(PlainError, ValueError):
    """The code uses something that only the notebook has."""


def take_home(support: Any, folder: str | os.PathLike[str] = "my_agent") -> None:
    """Write the code of `support`, and of all that it uses, as a script with tests. Nothing is overwritten."""
    namespace, own_name = _home_of(support)
    statements, doubtful = statements_for(own_name, namespace)
    values = {name: namespace[name] for each in statements for name in sorted(each.binds) if name in namespace}
    for stage in reversed(EXERCISES):
        if is_untouched((values | {"support": support}).get(stage.name)):
            print(f"Nothing was written, because `{stage.name}` is still its starter. Come back when the checks pass.")
            return
    shell = kernel_shell()
    if shell and not any(shell.history_manager.input_hist_parsed):
        print("Nothing was written, because the cells were run with no history, as nbval runs them. Use JupyterLab.")
        return
    used_in_a_turn = {own_name}.union(*(each.reads_later for each in statements))
    used = used_in_a_turn.union(*(each.reads for each in statements))
    for name in sorted(used & namespace.keys()):
        is_found = name in values or hasattr(builtins, name) or name.startswith("__")
        is_stale = name in used_in_a_turn and not is_made_by(statements, namespace[name], namespace)
        if is_stale or not is_found:
            raise CannotTakeHome(
                f"The code that made your present `{name}` cannot be found, so define it again, or import it by its "
                "name, in a cell that runs without an error and has no `%%` line."
            )

    texts = _files(statements, own_name)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as trial:
        _write(texts, Path(trial))
        if failure := _failure_in(trial, values):
            print(f"Nothing was written, because the script's tests fail in a new process:\n\n{failure}\n")
            print("Make sure that the checks pass. Then restart the kernel, run all the cells, and try again.")
            return
        different = Path(trial, "different.txt").read_text(encoding="utf-8").split()

    target = _free_folder(Path(folder), texts)
    if target.exists():
        print(f"This agent is in {target} already.")
    else:
        _write(texts, target)
        print(f"Wrote {', '.join(texts)} to {target}. Its tests pass in a new process.")
    for line in dict.fromkeys(ast.unparse(statement.node) for statement in doubtful):
        print(f"Left out as a trial: `{shorten(line)}`. If your agent needs that line, add it to support.py.")
    for name in different:
        print(
            f"Look at `{name}` in support.py: it starts with a different value from the one in this notebook. "
            "That is right for a time or a log. Otherwise, make your change where it is defined, and try again."
        )
    print(f"\nIn a terminal:\n\n{_terminal_steps(target)}")


def _home_of(support: Any) -> tuple[dict[str, Any], str]:
    """The globals in which the function was written, and its name there."""
    parameters = SUPPORT.parameters or ()
    namespace = getattr(inspect.unwrap(support), "__globals__", {})
    names = [name for name, value in namespace.items() if value is support and not name.startswith("_")]
    try:
        inspect.signature(support).bind(*parameters)
        return namespace, "support" if "support" in names else names[0]
    except (TypeError, IndexError):
        raise CannotTakeHome(
            f"take_home needs your function `support({', '.join(parameters)})`, with no brackets."
        ) from None


def _files(statements: list[Statement], own_name: str) -> dict[str, str]:
    script = _HEAD
    copied = {"course_lib.shop"}
    for statement in statements:
        text = _portable(statement, statements, copied)
        if not isinstance(statement.node, ast.Import | ast.ImportFrom):
            script += f"\n\n{text}\n"
        elif text not in script.splitlines():
            script += f"{text}\n"
    if own_name != "support":
        script += f"\n\nsupport = {own_name}\n"
    texts = {"support.py": f"{script}\n\n{_TAIL}"}
    for name in ("terminal", "test_support"):
        texts[f"{name}.py"] = files(__package__).joinpath(f"{name}.txt").read_text(encoding="utf-8")
    for module in sorted(copied):
        texts[f"{_PORTABLE[module]}.py"] = inspect.getsource(import_module(module))
    return texts | {"pytest.ini": _PYTEST_INI}


def _portable(statement: Statement, statements: list[Statement], copied: set[str]) -> str:
    """The statement's text, with no import from the course. A module that has to go along is added to `copied`."""
    text = statement.text
    if without_keys(text) != text:
        raise CannotTakeHome(
            f"A key is written in your code: `{shorten(without_keys(text))}`. Read it from `os.environ` instead."
        )
    if secret := _SECRET.search(ast.unparse(statement.node)):
        raise CannotTakeHome(
            f"`{secret[1] or secret[2]}` looks like a secret, and its value is written in your code. "
            "Read it from `os.environ` instead, or give it another name if it is no secret."
        )
    for node in ast.walk(statement.node):
        modules = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
        if isinstance(node, ast.ImportFrom) and node.module in _PORTABLE:
            copied.add(node.module)
            text = text.replace(f"from {node.module} ", f"from {_PORTABLE[node.module]} ")
        elif isinstance(node, ast.ImportFrom):
            modules = [node.module or ""]
        if any(module.partition(".")[0] == "course_lib" for module in modules):
            users = (each for each in statements if statement.binds & (each.reads | each.reads_later))
            line = next(users, statement).text.splitlines()[0]
            raise CannotTakeHome(
                f"Your agent needs `{ast.unparse(node)}`, which stays with the course. The code that uses it starts "
                f"with `{shorten(line)}`. Take that use out, or pass the value in as a parameter."
            )
    return text


def _write(texts: dict[str, str], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in texts.items():
        (folder / name).write_text(text, encoding="utf-8", newline="\n")


def _failure_in(folder: str, values: dict[str, Any]) -> str:
    """What pytest says of the failures, or an empty string if there are none."""
    # Code can change a value in more ways than any reader of it can follow, so the results are compared.
    data = {name: value for name, value in values.items() if _is_plain_data(value)}
    settings = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTEST_ADDOPTS": "", "PYTHONUTF8": "1", "COLUMNS": "250"}
    try:
        done = subprocess.run(
            [sys.executable, "-c", _TRIAL],
            cwd=folder,
            env=os.environ | settings,
            input=ascii(data),
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_SECONDS_FOR_TESTS,
        )
    except subprocess.TimeoutExpired:
        return f"They were still running after {_SECONDS_FOR_TESTS} seconds."
    if done.returncode == 0:
        return ""
    causes = [line for line in done.stdout.splitlines() if line.startswith(("E ", "FAILED", "support.py:"))]
    return without_keys("\n".join(shorten(line, 250) for line in causes[-8:]) or done.stderr or done.stdout)


def _is_plain_data(value: Any) -> bool:
    try:
        return bool(ast.literal_eval(ascii(value)) == value)
    except (ValueError, SyntaxError):
        return False


def _free_folder(wanted: Path, texts: dict[str, str]) -> Path:
    """The first of `my_agent`, `my_agent_2` and so on that does not exist, or that holds just these texts."""
    folders = (wanted if number == 1 else Path(f"{wanted}_{number}") for number in count(1))
    return next(folder for folder in folders if not os.path.lexists(folder) or _holds(folder, texts))


def _holds(folder: Path, texts: dict[str, str]) -> bool:
    return all(
        (folder / name).is_file() and (folder / name).read_bytes() == text.encode() for name, text in texts.items()
    )


def _terminal_steps(folder: Path) -> str:
    """They name this Python in full, because a new terminal may find another one, or none."""
    if os.name == "nt":  # PowerShell, which is the terminal that JupyterLab opens
        place = f'"{folder.resolve()}"'
        python = f'& "{sys.executable}"'
    else:
        place = shlex.quote(str(folder.resolve()))
        python = shlex.quote(sys.executable)
    return f"    cd {place}\n    {python} -m pytest\n    {python} support.py MODEL --base-url URL"
