from .canvas import ASSISTANT, PLAIN, TOOL, USER, Canvas

SCHEMA = """\
"name": "get_weather"
"description": "Get the current…"
"parameters": {… "city": …}"""
CALL = """\
"id": "call_9hNs…"
"name": "get_weather"
"arguments": '{"city": "Tokyo"}'"""
RESULT = """\
get_weather(city="Tokyo")
→ {"temp_c": 18, "sky": "clear", …}"""
QUOTED = {'"get_weather"': ASSISTANT, '"city"': USER}


def schema_call_result() -> Canvas:
    canvas = Canvas(height=356)
    canvas.sides()

    canvas.card(0, 34, 320, PLAIN, "1  The schema: you describe", SCHEMA, code=True, marks=QUOTED)
    canvas.arrow((320, 62), (600, 62), (600, 146))
    canvas.label(460, 62, "goes out with the question")
    canvas.label(612, 104, "the model never\nsees your function", align="left")

    canvas.card(440, 146, 320, ASSISTANT, "2  The call: the model asks", CALL, code=True, marks=QUOTED)
    canvas.arrow((440, 200), (160, 200), (160, 270), colour=ASSISTANT)
    canvas.label(300, 200, "comes back as the reply", ASSISTANT)
    canvas.label(600, 262, "the names come from your schema,\nand the arguments are a string", ASSISTANT)

    canvas.card(
        0,
        270,
        320,
        TOOL,
        "3  The result: your code runs it",
        RESULT,
        code=True,
        marks={"get_weather": ASSISTANT, "city": USER},
    )
    canvas.arrow((320, 318), (430, 318), colour=TOOL, dashed=True)
    canvas.label(442, 318, "the model does not know this yet", TOOL, align="left")
    return canvas
