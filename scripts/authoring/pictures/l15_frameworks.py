from .canvas import ASSISTANT, TOOL, USER, Canvas

CARD = 330
RIGHT = 430
QUESTION = "Where are orders 102 and 104?"
CALLS = """\
content:    Let me look.
tool_calls: A  get_order  102
            B  get_order  104"""
USES = """\
text         Let me look.
tool_use     A  get_order  102
tool_use     B  get_order  104"""
RESULTS = """\
tool_result  A  delivered
tool_result  B  shipped"""


def messages_and_blocks() -> Canvas:
    canvas = Canvas(height=314)
    canvas.sides("CHAT COMPLETIONS", "ANTHROPIC'S MESSAGES")
    for x, reply in ((0, CALLS), (RIGHT, USES)):
        canvas.card(x, 34, CARD, USER, "user", QUESTION, code=True)
        canvas.card(x, 98, CARD, ASSISTANT, "assistant", reply, code=True)
    canvas.arrow((CARD, 60), (RIGHT, 60), colour=USER)
    canvas.arrow((CARD, 143), (RIGHT, 143), colour=ASSISTANT)

    canvas.card(0, 200, CARD, TOOL, "tool", "A  delivered", code=True)
    canvas.card(0, 260, CARD, TOOL, "tool", "B  shipped", code=True)
    canvas.card(RIGHT, 200, CARD, USER, "user", RESULTS, code=True, marks={"tool_result": TOOL})
    canvas.arrow((CARD, 235), (RIGHT, 235), colour=TOOL)
    canvas.arrow((CARD, 286), (380, 286), (380, 255), (RIGHT, 255), colour=TOOL)
    canvas.label(RIGHT + CARD / 2, 292, "one message holds all of a reply's results", TOOL)
    return canvas
