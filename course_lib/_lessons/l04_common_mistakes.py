"""Exercises of 04_common_mistakes. Each starter has one bug that the lesson does not demonstrate."""

from .l03_deep_dive import repair_exercise

REPAIR_A = repair_exercise(
    "repair_a",
    starter="""\
def repair_a(client, model, messages, tools, functions):
    while True:
        msg = ask(client, model, messages, tools)
        if not msg.tool_calls:
            return msg.content
        for call in msg.tool_calls:
            messages.append(msg)
            messages.append(result_of(call, functions))""",
    bug="for call in msg.tool_calls:\n            messages.append(msg)",
    fix="messages.append(msg)  # once for the reply\n        for call in msg.tool_calls:",
    gap="____  # the line that must run only once for each reply\n        for call in msg.tool_calls:",
    hints=(
        "It works for one call. Count what is appended when a reply holds two.",
        "The reply belongs in the history once, however many calls it holds. Which line runs too often?",
    ),
)

REPAIR_B = repair_exercise(
    "repair_b",
    starter="""\
def repair_b(client, model, messages, tools, functions):
    while True:
        msg = ask(client, model, messages, tools)
        if msg.content:
            return msg.content
        messages.append(msg)
        for call in msg.tool_calls:
            messages.append(result_of(call, functions))""",
    bug="if msg.content:",
    fix="if not msg.tool_calls:  # text can come with calls",
    gap="if ____:  # what is true of the final reply, and of no other?",
    hints=(
        "Some models say what they are about to do, in the same reply as the call.",
        "A reply can hold both text and calls. It is the final answer only when it has no calls.",
    ),
)

REPAIR_C = repair_exercise(
    "repair_c",
    starter="""\
def repair_c(client, model, messages, tools, functions):
    latest = []
    while True:
        msg = ask(client, model, messages + latest, tools)
        if not msg.tool_calls:
            return msg.content
        latest = [msg]
        for call in msg.tool_calls:
            latest.append(result_of(call, functions))""",
    bug="latest = [msg]",
    fix="latest.append(msg)  # keep the earlier rounds",
    gap="____  # add the reply to latest, and keep what is already there",
    hints=(
        "The API accepts every request that this loop sends. What does the third request no longer hold?",
        "`latest` is replaced on each round. It needs to grow instead.",
    ),
)

EXERCISES = [REPAIR_A, REPAIR_B, REPAIR_C]
