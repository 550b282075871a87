"""Runs when a kernel starts in the browser, and makes it act as the kernel of the full course does."""

import typing


def _set_up(shell: typing.Any) -> None:
    import sys

    from IPython.display import publish_display_data

    from course_lib._internal.notebook import needs_full_course

    missing_modules = {
        "matplotlib": "A chart",
        "mcp": "MCP",
        "agents": "The Agents SDK",
        "pytest": "pytest",
    }
    missing_features = {
        "can't start new thread": "A thread",
        "emscripten does not support processes": "Another program",
    }
    keep_error = shell._showtraceback

    def what_is_missing(error: BaseException) -> str | None:
        if isinstance(error, ModuleNotFoundError):
            return missing_modules.get(error.name or "")
        return next((what for words, what in missing_features.items() if words in str(error)), None)

    def show_error(kind: type[BaseException], error: BaseException, lines: list[str]) -> None:
        if what := what_is_missing(error):
            lines = [needs_full_course(what)]
        if shell.kernel.get_parent()["content"].get("stop_on_error", True):
            keep_error(kind.__name__, error, lines)  # JupyterLite would name it <class 'KeyError'>
        else:
            # JupyterLite ends Run All at any error, even in a cell that is tagged raises-exception.
            # So the error is drawn in the same way, but sent as an ordinary output.
            text = "\n".join(lines)
            data = {"application/vnd.jupyter.stderr": text, "text/plain": text}
            publish_display_data(data, metadata={"ename": kind.__name__})

    shell._showtraceback = show_error
    shell.Completer.use_jedi = False  # jedi would add 5 MB to the download
    # Each look into the notebooks' folder is a request to the page, so an import looks there last.
    sys.path.sort(key=lambda folder: folder == "")


_set_up(globals()["get_ipython"]())
del _set_up, typing  # this file runs in the learner's namespace
