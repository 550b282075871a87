"""Grading as a pytest run: a test for each exercise of each hand-in, marked on all cores."""

import os
from collections.abc import Collection
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Any

import pytest

from ..wording import counted, in_words
from .assignment import assignment_named
from .digests import Lessons
from .gradebook import table_lines, write_gradebook
from .hand_ins import HandIn, content_of, hand_ins_at
from .marking import PASSED, SECONDS_A_CELL, Grader, Row
from .notebooks import BadNotebook, read

_NBVAL_DEFAULT_SECONDS = 2000


class GradedExercise(pytest.Item):
    file: HandIn
    row: Future[Row]

    def runtest(self) -> None:
        row = self.row.result()
        if row.fault:
            pytest.fail(row.fault, pytrace=False)
        if (mark := row.marks.get(self.name)) and mark.status != PASSED:
            pytest.fail(f"{self.name}: {mark.status}. {mark.explanation}", pytrace=False)

    def reportinfo(self) -> tuple[str, int, str]:
        return self.file.name, 0, f"{self.file.name}: {self.name}"


class GradingPlugin:
    def __init__(self, config: pytest.Config, lessons: Lessons, added_later: Collection[str]) -> None:
        self._gradebook = _free_path(config.option.gradebook) if config.option.gradebook else None
        if (jobs := config.option.graded_jobs) is not None and jobs < 1:
            raise pytest.UsageError("--graded-jobs is the number of notebooks to run at once, so it is 1 or more.")
        seconds = config.getoption("nbval_cell_timeout", _NBVAL_DEFAULT_SECONDS)
        seconds = SECONDS_A_CELL if seconds == _NBVAL_DEFAULT_SECONDS else seconds
        try:
            asked_for = assignment_named(config.option.lesson, lessons) if config.option.lesson else None
            self._grader = Grader(lessons, asked_for, seconds, added_later)
            self._grader.try_the_blank_copy()
        except (BadNotebook, OSError, RuntimeError) as fault:
            raise pytest.UsageError(f"Nothing was graded against {config.option.lesson}. {fault}") from None
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        self._pool = ThreadPoolExecutor(jobs or cores)
        self._files: list[HandIn] = []
        self._rows: dict[HandIn, Future[Row]] = {}
        self._master: Future[Row] | None = None

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection(self, session: pytest.Session) -> bool:
        """In place of pytest's own search, which cannot see into an archive and would run handed-in tests."""
        self._files = _hand_ins_in(session.config.args)
        session.items = []
        for file in (file for file in self._files if not file.is_other_file):
            assignment = None if file.fault else self._grader.assignment_of(read(content_of(file.file())), file.name)
            for name in (assignment and assignment.points) or ["notebook"]:
                item = GradedExercise.from_parent(session, name=name, nodeid=f"{file.name}::{name}")
                item.file = file
                session.items.append(item)
        session.config.hook.pytest_collectreport(report=pytest.CollectReport("", "passed", None, [*session.items]))
        session.config.hook.pytest_collection_modifyitems(session=session, config=session.config, items=session.items)
        session.testscollected = len(session.items)
        session.config.hook.pytest_collection_finish(session=session)
        return True

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: Any) -> None:
        if session.config.option.collectonly:
            return
        if (asked_for := self._grader.asked_for) and asked_for.graded and asked_for.master:
            on_its_own_tests = replace(self._grader, lessons={}, asked_for=None)
            self._master = self._pool.submit(on_its_own_tests.mark, HandIn("", asked_for.master.path))
        selected = {item.file for item in session.items}
        files = [file for file in self._files if file in selected or file.is_other_file]
        self._rows = {file: self._pool.submit(self._grader.mark, file) for file in files}
        for item in session.items:
            item.row = self._rows[item.file]

    @pytest.hookimpl(tryfirst=True)
    def pytest_unconfigure(self, config: pytest.Config) -> None:
        """Later than the summary hook, so that the table is the last thing on the screen."""
        is_cut_short = any(not (row.done() or file.fault) for file, row in self._rows.items())
        rows = [row.result() for row in self._rows.values() if row.done() or not is_cut_short]
        lines = table_lines(rows) if rows else []
        if not is_cut_short:
            lines += self._doubts_about_the_master()
        self._grader.cancelled.set()
        self._pool.shutdown(cancel_futures=True)
        if self._gradebook and is_cut_short:
            lines += ["", "Grading stopped early, so no gradebook was written."]
        elif self._gradebook and rows:
            lines += ["", f"Wrote {counted(len(rows), 'row')} to {write_gradebook(rows, self._gradebook)}"]
        if lines and (terminal := config.pluginmanager.get_plugin("terminalreporter")):
            terminal.write_sep("=", "exercises passed")
            terminal.write_line("\n".join(lines))

    def _doubts_about_the_master(self) -> list[str]:
        marks = self._master.result().marks if self._master else {}
        missed = {name: mark.explanation for name, mark in marks.items() if mark.status not in (PASSED, "not started")}
        return [f"\nDo not trust these marks yet: the master fails {name}. {why}" for name, why in missed.items()]


def _hand_ins_in(arguments: list[str]) -> list[HandIn]:
    paths = {Path(os.path.abspath(argument)): argument for argument in arguments}
    hand_ins: list[HandIn] = []
    for path, argument in paths.items():
        if not path.exists():
            raise pytest.UsageError(f"There is no file or folder called {argument}.")
        has_namesake = sum(other.name == path.name for other in paths) > 1
        name = Path(argument).as_posix() if has_namesake else path.name
        hand_ins += hand_ins_at(path, "" if len(paths) == 1 and path.is_dir() else name)
    if not hand_ins:
        raise pytest.UsageError(f"There are no files in {in_words(arguments)}.")
    return hand_ins


def _free_path(name: str) -> Path:
    """Checked now, and not after minutes of grading."""
    path = Path(name).expanduser().absolute()
    if path.exists():
        raise pytest.UsageError(f"{name} exists, and is never overwritten. Choose another name for the gradebook.")
    if path.suffix.lower() in (".xlsx", ".xls", ".ods"):
        raise pytest.UsageError(f"The gradebook is a CSV file, which a spreadsheet opens. Call it {path.stem}.csv.")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(exist_ok=False)
        path.unlink()
    except OSError as error:
        raise pytest.UsageError(f"The gradebook cannot be written to {name}: {error.strerror}.") from None
    return path
