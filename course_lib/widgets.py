"""The interactive pieces that single lessons use."""

from ._internal.views.chart import explore_cost, plot_tokens
from ._internal.views.chat import chat
from ._internal.views.chooser import choose_model
from ._internal.views.play_app import play_the_app
from ._internal.views.switches import switchboard
from ._lessons.l18_debugging_drills import drill
from ._lessons.progress import progress
from ._lessons.quizzes import quiz

__all__ = [
    "chat",
    "choose_model",
    "drill",
    "explore_cost",
    "play_the_app",
    "plot_tokens",
    "progress",
    "quiz",
    "switchboard",
]
