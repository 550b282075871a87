from .canvas import ASSISTANT, CHARACTER, TOOL, USER, Canvas

CALL_ID = '"call_9hNs"'
ROWS = [
    (USER, 'role: "user"\ncontent: "What is the weather…"', 'role: "user"\ncontent: "What is the weather…"'),
    (
        ASSISTANT,
        f'role: "assistant"\ntool_calls: [{{id: {CALL_ID}, …}}]',
        f'type: "function_call"\ncall_id: {CALL_ID}, id: "fc_Mic"',
    ),
    (
        TOOL,
        f'role: "tool"\ntool_call_id: {CALL_ID}, content: …',
        f'type: "function_call_output"\ncall_id: {CALL_ID}, output: …',
    ),
    (ASSISTANT, 'role: "assistant"\ncontent: "In Tokyo, the…"', 'type: "message"\ncontent: [{text: "In Tokyo, the…"}]'),
]
COLUMN = 42 * CHARACTER


def two_apis() -> Canvas:
    canvas = Canvas(height=278)
    canvas.sides("CHAT COMPLETIONS: MESSAGES", "RESPONSES: ITEMS")
    for number, (colour, message, item) in enumerate(ROWS):
        top = 34 + number * 62
        canvas.arrow((COLUMN, top + 26), (760 - COLUMN, top + 26))
        canvas.card(0, top, COLUMN, colour, body=message, code=True, marks={CALL_ID: USER})
        canvas.card(760 - COLUMN, top, COLUMN, colour, body=item, code=True, marks={CALL_ID: USER})
    return canvas
