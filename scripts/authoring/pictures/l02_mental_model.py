from .canvas import ASSISTANT, TOOL, USER, Canvas

WORKER = """\
has the tools
keeps the history
runs each job, and
writes down the result"""
MANAGER = """\
has no tools
has no memory
reads the history, and
decides what comes next"""


def manager_and_worker() -> Canvas:
    canvas = Canvas(height=236)
    canvas.sides()
    canvas.card(0, 50, 200, TOOL, "The worker", WORKER)
    canvas.card(560, 50, 200, ASSISTANT, "The manager", MANAGER)

    canvas.arrow((200, 74), (560, 74), colour=USER)
    canvas.label(380, 74, "the whole history: “Am I done yet?”", USER)
    canvas.arrow((560, 134), (200, 134), colour=ASSISTANT)
    canvas.label(380, 134, "either a job: “Get Tokyo’s weather.”", ASSISTANT)
    canvas.arrow((660, 159), (660, 210), (200, 210), colour=ASSISTANT)
    canvas.label(380, 210, "or the answer: “It is 18 °C and clear.”", ASSISTANT)
    canvas.card(0, 193, 200, USER, body="The worker tells the user.")
    return canvas
