"""All that a lesson's file may use of the internals. docs/exercises.md describes each name."""

# ruff: noqa: F401
# mypy: implicit-reexport

from .._internal.backends.endpoint import refusal_for
from .._internal.backends.replay import RECORDED
from .._internal.backends.reply import Reply
from .._internal.backends.scripted import WrittenReply
from .._internal.checker.apis import CHAT, RESPONSES
from .._internal.checker.approval import judge_gate
from .._internal.checker.attempt import Outcome, attempt
from .._internal.checker.compiled import globals_of, is_untouched
from .._internal.checker.exercise import Exercise, Situation, Wrong, varied
from .._internal.checker.loops import judge_loop, loop_situations
from .._internal.checker.results import cause_of_crash, is_empty_result, judge_history, judge_results
from .._internal.checker.script import MODEL, MOST_REQUESTS, Script, as_reply
from .._internal.checker.stopping import stop_situations
from .._internal.checker.tools import MARK, Toolkit, mark_of
from .._internal.checker.trial import LOOP_PARAMETERS, Conversation, Trial
from .._internal.history.messages import Call, calls_of, gist, plain, text_of
from .._internal.history.run import ReplayError, Run
from .._internal.history.wire import reply_of
from .._internal.json_data import Json, dig, listed, parse_json, to_json
from .._internal.transport.recording import recording
from .._internal.wording import counted, shorten
