"""What users stored with any release opens whole. Never edit the files in the releases' folders."""

import json
import shutil
from pathlib import Path

import pytest
import released_tools
from support import python, user

from course_lib import Run, replay, show
from course_lib.agent import run_agent
from course_lib.toolbox import FUNCTIONS, TOOLS

HERE = Path(__file__).parent
RELEASES = FIRST, SECOND, THIRD = HERE / "33420bb", HERE / "504846a", HERE / "0540bc7"


@pytest.mark.slow
def test_the_grading_command_takes_the_hand_ins_of_each_release(tmp_path):
    for release in RELEASES:
        shutil.copy(release / "hand_in.json", tmp_path / f"{release.name}.ipynb")
    done = python("-m", "pytest", "--nbval-lax", "--graded", tmp_path, cwd=tmp_path)
    assert (done.returncode, done.stdout.count("2/2 passed")) == (0, len(RELEASES)), done.stdout


@pytest.mark.parametrize("path", sorted(HERE.glob("*/*_run.json")), ids=lambda path: path.name)
def test_a_saved_run_loses_nothing_when_it_is_saved_again(path, tmp_path):
    Run.load(path).save(tmp_path / "again.json")
    before, after = (json.loads(file.read_bytes()) for file in (path, tmp_path / "again.json"))
    assert after["backend"] == before["backend"]
    for old, new in zip(before["exchanges"], after["exchanges"], strict=True):
        assert old.items() <= ({"is_concurrent": False} | new).items()


def test_a_run_with_a_stream_and_both_apis_replays():
    client, model = replay(SECOND / "mixed_run.json")
    question = user("What is the weather where I am?")
    assert "Kyoto" in run_agent(client, model, [question], TOOLS, FUNCTIONS)
    chunks = list(client.chat.completions.create(model=model, messages=[question], tools=TOOLS, stream=True))
    assert chunks[-1].choices[0].finish_reason == "tool_calls"
    assert "no tool to use" in client.responses.create(model=model, input=[question]).output_text


def test_a_saved_practice_run_replays_and_its_tokens_stay_estimates():
    assert "18 °C" in run_agent(*replay(FIRST / "weather_run.json"), [user()], TOOLS, FUNCTIONS)
    html = show(Run.load(FIRST / "weather_run.json"))._repr_html_()
    assert "rules, not a neural network" in html
    assert "1 message, about " in html


def test_a_saved_live_run_replays_byte_for_byte_and_its_tokens_stay_exact():
    client, model = replay(FIRST / "results_run.json")
    messages = [user("Fetch everything.")]
    assert run_agent(client, model, messages, released_tools.TOOLS, released_tools.FUNCTIONS) == "All fetched."
    assert "1 message, 111 tokens" in show(Run.load(FIRST / "results_run.json"))._repr_html_()


def test_rich_results_and_errors_keep_the_text_that_a_saved_run_holds():
    client, model = replay(THIRD / "rich_results_run.json")
    messages = [user("Fetch everything.")]
    assert run_agent(client, model, messages, released_tools.TOOLS, released_tools.RICH_FUNCTIONS) == "All fetched."
