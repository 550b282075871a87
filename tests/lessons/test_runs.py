"""Run every lesson with its starters and with its solutions, on its own default model and on one that makes no call."""

import copy
import json
import re
import shutil

import nbformat
import pytest
from lesson_files import NAMES, read, tags_of, text_of
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_notebook
from support import KERNEL_OPTIONS, NOTEBOOKS, ROOT, loopback, python

from course_lib import RECORDED
from course_lib._internal.backends.practice import serve
from course_lib._internal.checker.verdict import VERDICT_KEY
from course_lib._lessons import LESSONS
from scripts.authoring import record_runs
from scripts.authoring.record_runs import solved_cells, starter_cells, uses_the_recorded_model

MOST_LINES_OF_ERROR = 15
MEMORY = "import psutil; print(psutil.Process().memory_info().rss)"
# A cell that shows nothing can still add to a history, or to a list of tools.
LIST_SIZES = """print(sorted(
    (name, len(value)) for name, value in globals().items()
    if name[0] != "_" and isinstance(value, list) and any(isinstance(item, dict) for item in value)
))"""
FOLLOW_THE_SETTING = [
    name
    for name in NAMES
    if any(re.search(r"(?<!`)connect(_async)?\((\)|default=)", cell.source) for cell in read(name).cells)
]


@pytest.fixture(autouse=True)
def offline_in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COURSE_MODEL", "")
    monkeypatch.setenv("COURSE_LOCAL_MODEL", "off")


def run(cells):
    """The cells, run in order in one kernel and without their pauses. An error does not stop the run."""
    cells = [new_code_cell(cell.source, metadata=copy.deepcopy(cell.metadata)) for cell in cells]
    for cell in cells:
        cell.source = re.sub(r"pause=[\d.]+", "pause=0", cell.source).replace("sleep(0.", "sleep(0.00")
    options = {"timeout": 900, "allow_errors": True, "coalesce_streams": True}
    return NotebookClient(new_notebook(cells=cells), **KERNEL_OPTIONS, **options).execute().cells


def solved(lesson):
    return solved_cells(NOTEBOOKS / f"{lesson}.ipynb")


def not_recorded(cells):
    """An error counts in a cell that may fail too, and so does one that a tool or a widget has caught and shown."""
    return [cell.source for cell in cells if "request was not recorded" in json.dumps(cell.outputs)]


def errors_of(cell):
    return [text_of(output) for output in cell.outputs if output.output_type == "error"]


def accidents(cells):
    return [
        (cell.source, error) for cell in cells if "raises-exception" not in tags_of(cell) for error in errors_of(cell)
    ]


def verdicts(cells):
    found = [output.get("metadata", {}).get(VERDICT_KEY) for cell in cells for output in cell.outputs]
    return {verdict["name"]: verdict["status"] for verdict in found if verdict}


def assert_all_is_well(lesson, cells):
    assert not_recorded(cells) == []
    assert accidents(cells) == []
    assert verdicts(cells).items() >= {(exercise.name, "passed") for exercise in LESSONS[lesson]}


def twice_and_back(code):
    """Run each cell twice, and then all of them from the bottom up. Gives the first runs, and what differed."""
    probe = new_code_cell(LIST_SIZES)
    cells = run([each for cell in code for each in (cell, probe, cell, probe)] + code[::-1] + [new_code_cell(MEMORY)])
    first, sizes, second, sizes_again = (cells[start : 4 * len(code) : 4] for start in range(4))

    def seen(cell):
        return [
            output.ename
            if output.output_type == "error"
            else (text_of(output), output.get("data", {}).get("text/html"))
            for output in cell.outputs
            if "nbval-ignore-output" not in tags_of(cell)
        ]

    # From the bottom up, a cell can send a request that the lesson never sends. A learner would get a live reply.
    faults = [fault for fault in accidents(cells) if "NotRecorded" not in fault[1]]
    faults += [(source, "Its request is not recorded.") for source in not_recorded(first + second)]
    for one, two, size, size_again in zip(first, second, sizes, sizes_again, strict=True):
        if (seen(one), seen(size)) != (seen(two), seen(size_again)):
            faults.append((one.source, "A second run differs from the first."))
    return first, faults, int(cells[-1].outputs[0].text)


@pytest.mark.slow
def test_running_twice_finds_a_cell_that_is_not_repeatable_and_a_request_that_is_not_recorded():
    ask = """from course_lib import connect
client, MODEL = connect(default="recorded")
client.chat.completions.create(model=MODEL, messages=[{"role": "user", "content": "In no lesson"}])"""
    sources = ["messages, n = [], 0", "messages.append({'role': 'user'})", "n += 1\nn", "len(messages)", ask]
    _, faults, _ = twice_and_back([new_code_cell(source) for source in sources])
    assert {source for source, _ in faults} == {*sources[1:3], ask}


@pytest.mark.slow
@pytest.mark.parametrize("lesson", NAMES)
def test_with_the_starters_each_cell_can_be_run_again(lesson):
    cells, faults, memory = twice_and_back(starter_cells(NOTEBOOKS / f"{lesson}.ipynb"))
    assert faults == []
    assert memory < 300_000_000
    assert verdicts(cells).items() >= {(exercise.name, "not started") for exercise in LESSONS[lesson]}
    for cell in cells:
        if "may-fail" in tags_of(cell):
            assert "raises-exception" in tags_of(cell), cell.source
        elif "raises-exception" in tags_of(cell):  # nbval would let it pass without an error
            assert errors_of(cell), cell.source
        assert all(len(error.splitlines()) <= MOST_LINES_OF_ERROR for error in errors_of(cell)), cell.source


@pytest.mark.slow
@pytest.mark.parametrize("lesson", NAMES[7:])  # test_without_threads.py runs the first seven
def test_the_solutions_and_the_suggested_changes_run_with_no_live_model(lesson):
    assert_all_is_well(lesson, run(solved(lesson)))


@pytest.mark.slow
@pytest.mark.parametrize("lesson", FOLLOW_THE_SETTING)
def test_a_live_model_that_makes_no_call_gets_histories_that_any_provider_takes(lesson, monkeypatch):
    histories = []

    def shy(path, body, _):
        histories.append((body or {}).get("messages"))
        return serve(path, {key: value for key, value in (body or {}).items() if "tool" not in key})

    with loopback(shy) as url:
        monkeypatch.setenv("COURSE_MODEL", "shy")
        monkeypatch.setenv("OPENAI_BASE_URL", url)
        cells = run(solved(lesson))
    assert_all_is_well(lesson, cells)
    assert histories
    for history in filter(None, histories):  # Mistral's rules, which are the strictest
        roles = [message["role"] for message in history]
        assert roles[-1] != "assistant"
        assert "tool user" not in " ".join(roles)
        ids = [message["tool_call_id"] for message in history if message["role"] == "tool"]
        assert [key for key in ids if not re.fullmatch(r"[a-zA-Z0-9]{9}", key)] == []


def test_each_recording_belongs_to_a_lesson():
    lessons = {name for name in NAMES if uses_the_recorded_model(NOTEBOOKS / f"{name}.ipynb")}
    assert {path.stem for path in RECORDED.glob("*.jsonl")} == lessons


@pytest.mark.slow
def test_recording_again_asks_only_for_what_is_new_and_drops_what_is_unused(tmp_path, monkeypatch):
    ask = "client.chat.completions.create(model=MODEL, messages=[{'role': 'user', 'content': 'A'}])"
    start = new_code_cell('from course_lib import connect\nclient, MODEL = connect(default="recorded")')
    lesson, asked = tmp_path / "19_new.ipynb", []

    def recorded_with(edit):
        cell = new_code_cell(ask, metadata={"edits": [{"'A'": edit}]})
        nbformat.write(new_notebook(cells=[start, cell]), lesson)
        record_runs.record(lesson)
        lines = (tmp_path / "19_new.jsonl").read_bytes().splitlines()
        return [json.loads(line)["request"]["messages"][0]["content"] for line in lines]

    def model(path, body, _):
        asked.append(body["messages"][0]["content"])
        return serve(path, body)

    with loopback(model) as url:
        monkeypatch.setattr(record_runs, "RECORDED", tmp_path)
        monkeypatch.setattr(record_runs, "running_url", lambda _: url)
        assert recorded_with("'B'") == ["A", "B"]
        assert recorded_with("'C'") == ["A", "C"]
    assert asked == ["A", "B", "C"]


@pytest.mark.slow
def test_refreshing_gives_no_diff(tmp_path):
    lesson = shutil.copy(NOTEBOOKS / "02_mental_model.ipynb", tmp_path)
    done = python("-m", "scripts.authoring.refresh_outputs", lesson, cwd=ROOT, COURSE_MODEL="a-live-model")
    assert done.stdout.endswith("unchanged\n"), done.stderr
