"""Programs that follow the last release's docs keep working. That release wrote 0540bc7/: never edit it."""

import builtins
import importlib
import inspect
import json
from operator import attrgetter
from pathlib import Path

import nbformat
import pytest
from support import NOTEBOOKS, ROOT, executed

from course_lib import check, connect
from course_lib.solved import filled_in

RELEASE = Path(__file__).with_name("0540bc7")
NAMES = json.loads((RELEASE / "names.json").read_bytes())
LESSONS = json.loads((RELEASE / "notebooks.json").read_bytes())
STARTERS = {cell["exercise"]: cell["source"] for cells in LESSONS.values() for cell in cells if "exercise" in cell}
SCRIPTS = (
    "invented_tool broken_arguments empty_arguments invalid_arguments text_beside_calls stop_with_calls "
    "cut_off endless obey_results interleaved"
).split()
# Deliberate breaks. Each needs its upgrade step in the changelog.
REMOVED = []
CORRECTED_EXERCISES = []


def released_code(lesson):
    return [cell.get("solution", cell["source"]) for cell in LESSONS[lesson]]


def todays_code(lesson):
    cells = nbformat.reads(filled_in(NOTEBOOKS / f"{lesson}.ipynb"), as_version=4).cells
    return [cell.source for cell in cells if cell.cell_type == "code"]


def test_each_break_is_in_the_changelog():
    changelog = (ROOT / "CHANGELOG.md").read_text(encoding="utf-8")
    names = [path.split(":")[1] for path in REMOVED] + CORRECTED_EXERCISES
    assert [name for name in names if f"{name}`" not in changelog] == []


@pytest.mark.parametrize("path", [path for path in NAMES if path not in REMOVED])
def test_a_public_name_takes_the_arguments_that_it_took(path):
    module, name = path.split(":")
    thing, released = attrgetter(name)(importlib.import_module(module)), NAMES[path]
    if "caught_by" in released:
        assert all(issubclass(thing, getattr(builtins, base)) for base in released["caught_by"])
        assert issubclass(thing, Exception) == ("Exception" in released["caught_by"])
    elif "type" in released:
        assert released["type"] in [kind.__name__ for kind in type(thing).__mro__]
    else:
        parameters = list(inspect.signature(thing).parameters.values())
        now = [[p.name, p.kind.name, *([] if p.default is p.empty else [repr(p.default)])] for p in parameters]
        by_position = [parameter for parameter in released["parameters"] if "POSITIONAL" in parameter[1]]
        assert now[: len(by_position)] == by_position
        assert [parameter for parameter in released["parameters"] if parameter not in now] == []
        added = [parameter for parameter in now if parameter not in released["parameters"]]
        assert [name for name, kind, *default in added if not default and not kind.startswith("VAR_")] == []


def test_every_script_is_still_known():
    assert [connect(script=script)[1] for script in SCRIPTS] == ["practice"] * len(SCRIPTS)


# A lesson whose code has not changed is run by the tests of today's lessons.
@pytest.mark.slow
@pytest.mark.parametrize("lesson", [lesson for lesson in LESSONS if released_code(lesson) != todays_code(lesson)])
def test_a_notebook_runs_and_its_solutions_pass(lesson, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COURSE_MODEL", "practice")
    cells = [nbformat.v4.new_code_cell(source) for source in released_code(lesson)]
    for cell, released in zip(cells, LESSONS[lesson], strict=True):
        if released.get("may_raise") or any(f'check("{name}"' in cell.source for name in CORRECTED_EXERCISES):
            cell.metadata.tags = ["raises-exception"]
    cells = executed(nbformat.writes(nbformat.v4.new_notebook(cells=cells))).cells
    found = [output.get("metadata", {}).get("course_check") for cell in cells for output in cell.outputs]
    last = {verdict.name: verdict.status for verdict in found if verdict}
    exercises = {cell["exercise"] for cell in LESSONS[lesson] if "exercise" in cell}
    assert {name for name in exercises if last[name] != "passed"} == exercises & set(CORRECTED_EXERCISES)


@pytest.mark.parametrize("name", STARTERS)
def test_an_untouched_starter_does_not_stop_run_all(name, capsys):
    namespace = {"json": json}
    exec(STARTERS[name], namespace)
    check(name, namespace[name])
    assert capsys.readouterr().out.startswith("Not started")
