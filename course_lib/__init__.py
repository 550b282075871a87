"""The helper library of the tool-call loop course. Read agent.py, toolbox.py and client.py first.

docs/library.md describes each name. A name is loaded when it is first used, so that a script pays
for no checker, and a pytest run that only meets the grading plugin pays for no `openai`.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:  # for editors and type checkers, which do not run __getattr__
    from ._internal.backends.replay import RECORDED as RECORDED
    from ._internal.checker.verdict import CheckFailed as CheckFailed
    from ._internal.history.diagnosis import Finding as Finding
    from ._internal.history.items import items_to_messages as items_to_messages
    from ._internal.history.logs import diagnose as diagnose
    from ._internal.history.run import Exchange as Exchange
    from ._internal.history.run import ReplayError as ReplayError
    from ._internal.transport.budget import RunawayLoop as RunawayLoop
    from ._internal.views.page import Run as Run
    from ._internal.views.viewer import show as show
    from ._internal.views.viewer import watch as watch
    from ._lessons.capstone.take_home import take_home as take_home
    from ._lessons.checking import check as check
    from .client import connect as connect
    from .client import connect_async as connect_async
    from .client import replay as replay
    from .client import scripted as scripted
    from .client import scripted_async as scripted_async

_HOMES = {
    ".client": ["connect", "connect_async", "replay", "scripted", "scripted_async"],
    "._internal.views.viewer": ["show", "watch"],
    "._internal.history.diagnosis": ["Finding"],
    "._internal.history.logs": ["diagnose"],
    "._internal.history.items": ["items_to_messages"],
    "._internal.history.run": ["Exchange", "ReplayError"],
    "._internal.views.page": ["Run"],
    "._internal.backends.replay": ["RECORDED"],
    "._internal.transport.budget": ["RunawayLoop"],
    "._internal.checker.verdict": ["CheckFailed"],
    "._lessons.capstone.take_home": ["take_home"],
    "._lessons.checking": ["check"],
}
__all__ = [name for names in _HOMES.values() for name in names]


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(module, __name__), name)
    raise AttributeError(f"course_lib has no name {name!r}")


def __dir__() -> list[str]:
    return __all__
