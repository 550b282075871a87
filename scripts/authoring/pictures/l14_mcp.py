from .canvas import ASSISTANT, PLAIN, TOOL, USER, Canvas

SERVER = 75
APP = 380
MODEL = 685


def app_in_the_middle() -> Canvas:
    canvas = Canvas(height=330)
    canvas.card(0, 0, 150, TOOL, "MCP server", "has the functions")
    canvas.card(305, 0, 150, USER, "Your app", "has the loop")
    canvas.card(610, 0, 150, ASSISTANT, "The model", "only asks")
    for x in (SERVER, APP, MODEL):
        canvas.line((x, 52), (x, 330), dashed=True)
    canvas.label(228, 26, "new: MCP")
    canvas.label(532, 26, "as before")

    steps = [
        (APP, SERVER, 84, "list_tools()", PLAIN),
        (SERVER, APP, 114, "the schemas", PLAIN),
        (APP, MODEL, 140, "the question and the schemas", USER),
        (MODEL, APP, 174, "a call", ASSISTANT),
        (APP, SERVER, 200, "call_tool(name, arguments)", ASSISTANT),
        (SERVER, APP, 234, "the result", TOOL),
        (APP, MODEL, 260, "the history, with the result", TOOL),
        (MODEL, APP, 294, "the answer, or another call", ASSISTANT),
    ]
    for start, end, y, words, colour in steps:
        canvas.arrow((start, y), (end, y), colour=colour)
        canvas.label((start + end) / 2, y, words, colour, code=end == SERVER)
    return canvas
