"""Run a lesson in a browser, and say what a solved one has to do there."""

import json

from course_lib._internal.checker.verdict import VERDICT_KEY
from course_lib._lessons import LESSONS
from course_lib.solved import SOLUTIONS
from scripts.website.browser import CELLS, PYTHON_IS_IDLE, RUN_ALL

# Python and `openai` take longer to start than a lesson takes to run. So lessons share them, and nothing else.
FORGET_THE_LAST_LESSON = """
import sys
for name in [name for name in sys.modules if name.startswith("course_lib")]:
    del sys.modules[name]
get_ipython().reset()
"""


def wait_for_python(page):
    page.wait_for_function(PYTHON_IS_IDLE, polling=200)  # to ask on every frame would slow the start


def solve_and_run(lesson):
    """A script that puts the site's copy of the lesson into the open notebook, solves it, runs it and saves it."""
    return f"""(async () => {{
        const {{model, sessionContext}} = jupyterapp.shell.currentWidget;
        await sessionContext.session.kernel.requestExecute({{code: {json.dumps(FORGET_THE_LAST_LESSON)}}}).done;
        const notebook = await (await fetch('../files/{lesson.name}')).json();
        const solutions = {json.dumps(SOLUTIONS)};
        for (const cell of notebook.cells) cell.source = solutions[cell.metadata.exercise] ?? cell.source;
        model.sharedModel.deleteCellRange(0, model.cells.length);
        model.sharedModel.insertCells(0, notebook.cells);
        await {RUN_ALL};
        const content = {{...notebook, cells: {CELLS}}};
        const {{contents}} = jupyterapp.serviceManager;
        await contents.save('solved_{lesson.name}', {{type: 'notebook', format: 'json', content}});
        return JSON.stringify(content.cells);
    }})()"""


def errors_of(cell):
    plain = [output["traceback"] for output in cell["outputs"] if output["output_type"] == "error"]
    tagged = [output.get("data", {}).get("application/vnd.jupyter.stderr") for output in cell["outputs"]]
    return plain + list(filter(None, tagged))


def assert_ran_solved(lesson, result):
    """Every cell ran, only those that are meant to fail did, and every exercise passed."""
    cells = [cell for cell in json.loads(result) if cell["cell_type"] == "code" and cell["source"]]
    exercises = {exercise.name for exercise in LESSONS.get(lesson.stem, [])}
    for cell in cells:
        tags = cell["metadata"].get("tags", [])
        is_mended = any(f"{name}(" in cell["source"] for name in exercises)  # it failed with the starter's bug
        is_meant_to_fail = "raises-exception" in tags and "may-fail" not in tags and not is_mended
        assert bool(errors_of(cell)) == is_meant_to_fail, (cell["source"], errors_of(cell))
        assert cell["execution_count"], cell["source"]
        assert "cannot run in a browser" not in str(errors_of(cell))
    verdicts = [output.get("metadata", {}).get(VERDICT_KEY) for cell in cells for output in cell["outputs"]]
    passed = {verdict["name"] for verdict in verdicts if verdict and verdict["status"] == "passed"}
    assert passed >= exercises
