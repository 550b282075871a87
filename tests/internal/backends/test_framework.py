"""A real agent framework, which builds its own requests, on both offline back ends."""

import asyncio

import pytest

from course_lib import connect_async, scripted_async
from course_lib.toolbox import get_weather

SCRIPT = [[("get_weather", {"city": "Tokyo"}), ("get_weather", {"city": "Paris"})], "In Paris it is 11 °C."]


@pytest.mark.slow
@pytest.mark.parametrize("is_streamed", [False, True])
@pytest.mark.parametrize("api", ["OpenAIChatCompletionsModel", "OpenAIResponsesModel"])
@pytest.mark.parametrize("make", [lambda: connect_async("practice"), lambda: scripted_async(SCRIPT)])
def test_openai_agents_runs_its_loop(make, api, is_streamed):
    import agents

    agents.set_tracing_disabled(True)
    client, model = make()
    agent = agents.Agent(
        "Forecaster",
        instructions="Be brief.",
        model=getattr(agents, api)(model, client),
        tools=[agents.function_tool(get_weather)],
    )

    async def run(question):
        if not is_streamed:
            return await agents.Runner.run(agent, question)
        result = agents.Runner.run_streamed(agent, question)
        assert len([event async for event in result.stream_events()]) > 10
        return result

    result = asyncio.run(run("What is the weather in Tokyo and Paris?"))
    outputs = [item.output["city"] for item in result.new_items if item.type == "tool_call_output_item"]
    assert outputs == ["Tokyo", "Paris"]
    assert "11 °C" in result.final_output
