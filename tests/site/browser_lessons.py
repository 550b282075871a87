"""What a solved lesson has to do, in any browser."""

import json

from course_lib._internal.checker.verdict import VERDICT_KEY
from course_lib._lessons import LESSONS
from course_lib.solved import SOLUTIONS
from scripts.website.browser import CELLS, RUN_ALL

SOLVE_AND_RUN = f"""(async () => {{
    const solutions = {json.dumps(SOLUTIONS)};
    for (const {{model}} of jupyterapp.shell.currentWidget.content.widgets) {{
        const solution = solutions[model.getMetadata('exercise')];
        if (solution) model.sharedModel.setSource(solution);
    }}
    await {RUN_ALL};
    return JSON.stringify({CELLS});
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
