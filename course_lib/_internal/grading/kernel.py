"""Run cells in a fresh, offline kernel, and keep only their errors and verdicts."""

import os
import queue
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from subprocess import DEVNULL
from typing import Literal

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import KernelManager

from ..checker.verdict import VERDICT_KEY
from ..json_data import Json, dig

_SECONDS_TO_START = 120
_SECONDS_TO_STOP = 5
_STARTS = 3  # two kernels that start together can be given the same port
_SET_UP = f"__import__('importlib').import_module('{__package__}.kernel_setup').set_up()"
_NO_HISTORY = "--HistoryManager.enabled=False"
_SETTINGS = {"COURSE_MODEL": "practice", "COURSE_LOCAL_MODEL": "off", "OPENAI_API_KEY": "offline", "PIP_NO_INDEX": "1"}
# What Python needs to start. Any other variable may hold one of the teacher's secrets.
_INHERITED = (
    "PATH HOME USER LANG LC_ALL LC_CTYPE TZ TMPDIR PYTHONHOME PYTHONPATH PYTHONUTF8 LD_LIBRARY_PATH CONDA_PREFIX "
    "SYSTEMROOT SYSTEMDRIVE WINDIR COMSPEC PATHEXT TEMP TMP USERNAME USERPROFILE APPDATA LOCALAPPDATA"
).split()


@dataclass
class CellResult:
    ending: Literal["finished", "overran", "fatal"] = "finished"
    error_type: str = ""
    error_text: str = ""
    verdicts: list[Json] = field(default_factory=list)


class Kernel:
    def __init__(self, manager: KernelManager, cancelled: threading.Event) -> None:
        self._manager = manager
        self._cancelled = cancelled
        self.client = manager.blocking_client()

    def run(self, source: str, seconds: float) -> CellResult:
        result = CellResult()
        request = self.client.execute(source, allow_stdin=False, stop_on_error=False)
        if not self._follow(request, result, seconds):
            if self._manager.is_alive():
                self._manager.interrupt_kernel()
            result.ending = "overran" if self._follow(request, result, _SECONDS_TO_STOP) else "fatal"
        return result

    def _follow(self, request: str, result: CellResult, seconds: float) -> bool:
        """Whether the cell ended in time, with the kernel alive."""
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            if self._cancelled.is_set():
                raise InterruptedError("Nobody is waiting for the result any more.")
            try:
                message = self.client.get_iopub_msg(timeout=0.2)
            except queue.Empty:
                if self._manager.is_alive():
                    continue
                return False
            if dig(message, "parent_header", "msg_id") != request:
                continue
            if verdict := dig(message, "content", "metadata", VERDICT_KEY):
                result.verdicts.append(verdict)
            elif dig(message, "content", "execution_state") == "idle":
                # The reply tells of every error, and the outputs do not: a widget can swallow one.
                replies = iter(lambda: self.client.get_shell_msg(timeout=_SECONDS_TO_START), None)
                reply = next(one["content"] for one in replies if dig(one, "parent_header", "msg_id") == request)
                if reply["status"] != "ok":
                    result.error_type = reply.get("ename", "Error")
                    result.error_text = reply.get("evalue", "")
                return True
        return False


@contextmanager
def kernel_in(folder: Path, settings_folder: Path, cancelled: threading.Event) -> Iterator[Kernel]:
    inherited = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    env = inherited | _SETTINGS | {"IPYTHONDIR": str(settings_folder)}
    for _ in range(_STARTS):
        # With no folders to search, "python3" is this environment's kernel.
        manager = KernelManager(kernel_name="python3", kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
        manager.start_kernel(cwd=str(folder), env=env, extra_arguments=[_NO_HISTORY], stdout=DEVNULL, stderr=DEVNULL)
        kernel = Kernel(manager, cancelled)
        try:
            kernel.client.start_channels(stdin=False, hb=False, control=False)
            result = CellResult("fatal")
            with suppress(RuntimeError):  # it ended, or never answered
                kernel.client.wait_for_ready(_SECONDS_TO_START)
                result = kernel.run(_SET_UP, _SECONDS_TO_START)
            if result == CellResult():
                yield kernel
                return
        finally:
            kernel.client.stop_channels()
            manager.shutdown_kernel(now=True)
    raise RuntimeError(f"No kernel starts. {result.error_text}")
