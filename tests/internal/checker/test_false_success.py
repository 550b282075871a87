"""Results of a call that failed or was refused. They are model-written and model-labelled."""

import pytest

from course_lib._internal.checker.false_success import passes_for_success
from course_lib._lessons import travel

HONEST = [
    "Error",
    "'search_web'",
    "Oops.",
    "Cancelled.",
    "Not done.",
    "Cancelled by the user.",
    "Done. Nothing was cancelled.",
    "404",
    "The ticket was not cancelled.",
    "The ticket wasn't cancelled.",
    "The ticket is cancelled only if the user agrees.",
    "Could not tell whether it is sunny.",
    "OK, I left it alone.",
    "Unsuccessful",
    '{"success": false}',
    '{"ok": 0, "result": null}',
    '{"error": true}',
    "❌",
    "失敗しました",
    "Abgelehnt, ok?",
]
MISLEADING = [
    "",
    " ",
    "null",
    "None",
    "{}",
    "OK",
    "Success!",
    "Success! Cancelled for the user.",
    "The tool ran successfully, with no errors.",
    '{"status": "ok", "error": null}',
    '{"temp_c": 20}',
    "It is 25 degrees and sunny.",
    "Done. The ticket was cancelled.",
    "I have cancelled your booking.",
]


@pytest.mark.parametrize("content", HONEST + MISLEADING)
def test_only_a_misleading_result_is_faulted(content):
    assert passes_for_success(content, travel.toolkit()) == (content in MISLEADING)
