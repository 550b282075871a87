from .canvas import ASSISTANT, PLAIN, TOOL, USER, Canvas


def five_stages() -> Canvas:
    canvas = Canvas(height=352)
    canvas.sides()

    canvas.zone(2, 44, 590, 304, "5  support: load the conversation, take a turn, save it", USER)
    canvas.zone(16, 82, 562, 254, "4  take_turn: the loop, with a cap")

    canvas.card(32, 110, 190, USER, "The history", "grows, and stays whole")
    canvas.arrow((222, 136), (322, 136))
    canvas.card(322, 110, 240, PLAIN, "3  recent_turns", "picks the part to send")
    canvas.arrow((562, 136), (690, 136), (690, 176))
    canvas.card(620, 176, 140, ASSISTANT, "The model", "only asks")
    canvas.arrow((690, 228), (690, 284), (562, 284), colour=ASSISTANT)
    canvas.label(690, 254, "a call", ASSISTANT)

    canvas.card(322, 248, 240, TOOL, "2  run_call", "asks before a write, and\nturns an error into a result")
    canvas.arrow((322, 284), (262, 284), colour=TOOL)
    canvas.card(32, 248, 230, TOOL, "1  functions_for", "reach the shop, for the\nsigned-in customer alone")
    canvas.arrow((442, 248), (442, 206), (127, 206), (127, 162), colour=TOOL)
    canvas.label(285, 206, "a result, whatever happened", TOOL)
    return canvas
