"""Notice when other programs leave the engine too little of the machine to use more than one thread.

The engine's threads wait for each other by spinning. While one of them has no core, a reply that took a second can
take a minute. A single thread waits for nobody.
"""

import time
from contextlib import suppress

import psutil

_SAMPLE_SECONDS = 2.0
_MARGIN = 0.3  # cores; a change of threads loads the model again, so it must not follow every small change


def is_busy(cores: int, used_by_others: float, was_busy: bool) -> bool:
    return cores - used_by_others < max(1.3, cores / 4) + (_MARGIN if was_busy else 0)


class CpuLoad:
    def __init__(self, engine_pid: int) -> None:
        self._engine = psutil.Process(engine_pid)
        self._cores = psutil.cpu_count() or 1
        self.is_busy = is_busy(self._cores, psutil.cpu_percent(0.2) / 100 * self._cores, False)
        self._sampled_at = time.monotonic()
        self._engine_seconds = self._cpu_seconds_of_the_engine()

    def sample(self) -> None:
        """Call it from the thread that made this object, since psutil keeps its last reading for each thread."""
        elapsed = time.monotonic() - self._sampled_at
        if elapsed < _SAMPLE_SECONDS:
            return
        before = self._engine_seconds
        now = self._cpu_seconds_of_the_engine()
        used_by_engine = sum(seconds - before.get(pid, 0) for pid, seconds in now.items()) / elapsed
        used_by_all = psutil.cpu_percent() / 100 * self._cores
        self.is_busy = is_busy(self._cores, used_by_all - used_by_engine, self.is_busy)
        self._sampled_at = time.monotonic()
        self._engine_seconds = now

    def _cpu_seconds_of_the_engine(self) -> dict[int, float]:
        with suppress(psutil.Error):
            return {process.pid: sum(process.cpu_times()[:2]) for process in [self._engine, *self._engine.children()]}
        return {}
