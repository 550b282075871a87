from .canvas import ASSISTANT, FAULT, PLAIN, TOOL, USER, Canvas

SCHEMA = """\
"name": "list_orders"
"description": "List the…"
"status": {"enum": […]}
"required": ["customer_id"]"""
MARKS = {'"name"': ASSISTANT, '"description"': ASSISTANT, '"enum"': USER, '"customer_id"': FAULT}


def what_the_model_sees() -> Canvas:
    canvas = Canvas(height=256)
    canvas.sides()

    canvas.zone(2, 46, 176, 204, "Never sent")
    canvas.card(14, 72, 152, TOOL, body="your function’s\ncode")
    canvas.card(14, 136, 152, TOOL, body="the database")
    canvas.card(14, 182, 152, USER, body="who is\nsigned in")

    canvas.card(200, 92, 250, PLAIN, "The schema: sent", SCHEMA, code=True, marks=MARKS)

    canvas.arrow((450, 136), (480, 136), (480, 72), (520, 72), colour=ASSISTANT)
    canvas.card(520, 46, 240, ASSISTANT, "Which tool?", "It goes by these words alone.")
    canvas.arrow((450, 165), (500, 165), (500, 148), (520, 148), colour=USER)
    canvas.card(520, 122, 240, USER, "Which values?", "With no list, it guesses.")
    canvas.arrow((450, 185), (480, 185), (480, 224), (520, 224), colour=FAULT)
    canvas.card(520, 198, 240, FAULT, "Required, and not known?", "It may make one up.")
    return canvas
