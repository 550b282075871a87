"""Exercises of 05_review."""

from .l03_deep_dive import loop_exercise, repair_exercise

INTERVIEW_LOOP = loop_exercise(
    "interview_loop",
    starter="interview_loop = ...  # TODO: replace this line with your function",
    hints=(
        (
            "First say the steps in words: "
            "ask, append the reply, stop if there are no calls, answer each call, and repeat."
        ),
        (
            "The reply is `response.choices[0].message`. "
            "A result has `role`, `tool_call_id` and `content`, and the content is a string."
        ),
    ),
)

JUNIOR_AGENT = repair_exercise(
    "junior_agent",
    starter="""\
def junior_agent(client, model, messages, tools, functions):
    history = list(messages)  # a copy, so the caller's list stays as it was
    while True:
        response = client.chat.completions.create(
            model=model, messages=messages, tools=tools
        )
        msg = response.choices[0].message
        history.append(msg)
        if not msg.tool_calls:
            return msg.content
        for call in msg.tool_calls:
            args = json.loads(call.function.arguments)
            content = json.dumps(functions[call.function.name](**args))
            history.append(
                {"role": "tool", "tool_call_id": call.id, "content": content}
            )""",
    bug="messages=messages, tools=tools",
    fix="messages=history, tools=tools  # send the list that grows",
    gap="messages=____, tools=tools  # which list holds the replies and the results?",
    hints=(
        "The code appends both the reply and the result, yet the viewer says that the history did not grow.",
        "There are two lists. Which one is appended to, and which one is sent?",
    ),
)

EXERCISES = [INTERVIEW_LOOP, JUNIOR_AGENT]
