"""The examples in docs/clients.md, run exactly as they are written."""

import re

import environments
import pytest
from support import ROOT, loopback

from course_lib._internal.backends.practice import serve

PAGE = (ROOT / "docs" / "clients.md").read_text(encoding="utf-8")
NO_TRACING = dict.fromkeys(["LANGSMITH_TRACING", "LANGCHAIN_TRACING_V2", "LOGFIRE_SEND_TO_LOGFIRE"], "false")
RECORDED_WHOLE = """
from course_lib import Run, diagnose
runs = [value for value in list(globals().values()) if isinstance(value, Run)]
assert [(len(each.exchanges), diagnose(each)) for each in runs] == [(2, [])] * {runs}
"""
WRONG_OBJECT = """
try:
    watch({name}).__enter__()
    raise AssertionError("no error")
except TypeError as error:
    assert "`.{attribute}`" in str(error) and "docs/clients.md" in str(error)
"""
ON_THE_OLDER_HTTPX = """
import httpx, openai
from course_lib import watch
client, request = openai.OpenAI(http_client=httpx.Client()), {"model": "m", "input": "Hello"}
with watch(client) as run:
    assert client.responses.with_raw_response.create(**request).elapsed
    assert list(client.responses.create(**request, stream=True))[-1].type == "response.completed"
assert "response.completed" in run.exchanges[1].response["sse"]
"""


def section(title):
    return PAGE.partition(f"### {title}\n")[2]


def example(title):
    return re.search(r"```python\n(.*?)```", section(title), re.DOTALL)[1]


@pytest.mark.slow
@environments.needs_downloads
def test_the_frameworks(tmp_path):
    packages = [
        name for title in ("LangChain", "pydantic-ai") for name in re.findall("`(.*?)`", section(title).split(".")[0])
    ]
    python = environments.new_environment(tmp_path / "venv", "-r", ROOT / "pyproject.toml", "httpx", *packages)
    programs = [
        example("LangChain") + RECORDED_WHOLE.format(runs=2) + WRONG_OBJECT.format(name="llm", attribute="root_client"),
        example("pydantic-ai") + RECORDED_WHOLE.format(runs=1) + WRONG_OBJECT.format(name="model", attribute="client"),
        ON_THE_OLDER_HTTPX,
    ]
    with loopback(lambda path, body, _: serve(path, body)) as url:
        settings = {"OPENAI_BASE_URL": url, "OPENAI_API_KEY": "x", "NO_PROXY": "127.0.0.1", "PYTHONUTF8": "1"}
        for program in programs:
            printed = environments.run(
                python, "-c", program, cwd=tmp_path, PYTHONPATH=str(ROOT), **settings, **NO_TRACING
            )
            assert "request 2" in printed and "!!" not in printed
