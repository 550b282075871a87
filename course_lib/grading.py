"""The pytest plugin behind `python start.py grade PATH` and `pytest --nbval-lax --graded PATH`."""

import pytest

# Lessons are stamped with their exercises, and these were added to a released lesson before that. A hand-in with no
# stamp that never mentions one is older, and is not marked on it.
ADDED_LATER = ["stub_old_results", "join_reply", "design_tool", "scripted_test"]


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("grading", "grading the course's notebooks").addoption
    add("--graded", action="store_true", help="grade the exercises in handed-in notebooks, offline")
    add("--lesson", metavar="NAME", help="what was set: a lesson, as in 05_review, or your master notebook")
    add("--gradebook", metavar="FILE", help="write the marks to this new CSV file")
    add("--graded-jobs", metavar="N", type=int, help="notebooks to run at once (default: one for each core)")


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    if early_config.known_args_namespace.graded:
        early_config.known_args_namespace.noconftest = True  # one among the hand-ins is a student's


def pytest_configure(config: pytest.Config) -> None:
    if config.option.graded:
        # Imported here because every pytest run in the environment loads this file.
        from ._internal.grading.plugin import GradingPlugin
        from ._lessons import LESSONS

        config.pluginmanager.register(GradingPlugin(config, LESSONS, ADDED_LATER))
    elif config.option.lesson or config.option.gradebook:
        raise pytest.UsageError("--lesson and --gradebook need --graded.")
