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


def schema_call_result() -> Canvas:
    canvas = Canvas(height=356)
    canvas.sides()

    schema = (0, 34)
    canvas.card(*schema, 320, PLAIN, "1  The schema: you describe", SCHEMA, code=True)
    canvas.highlight(schema, 1, 8, 13, ASSISTANT)
    canvas.highlight(schema, 3, 17, 6, USER)
    canvas.arrow((320, 62), (600, 62), (600, 146))
    canvas.label(460, 62, "goes out with the question")
    canvas.label(612, 104, "the model never\nsees your function", align="left")

    call = (440, 146)
    canvas.card(*call, 320, ASSISTANT, "2  The call: the model asks", CALL, code=True)
    canvas.highlight(call, 2, 8, 13, ASSISTANT)
    canvas.highlight(call, 3, 15, 6, USER)
    canvas.arrow((440, 200), (160, 200), (160, 270), colour=ASSISTANT)
    canvas.label(300, 200, "comes back as the reply", ASSISTANT)
    canvas.label(600, 262, "the names come from your schema,\nand the arguments are a string", ASSISTANT)

    result = (0, 270)
    canvas.card(*result, 320, TOOL, "3  The result: your code runs it", RESULT, code=True)
    canvas.highlight(result, 1, 0, 11, ASSISTANT)
    canvas.highlight(result, 1, 12, 4, USER)
    canvas.arrow((320, 318), (430, 318), colour=TOOL, dashed=True)
    canvas.label(442, 318, "the model does not know this yet", TOOL, align="left")
    return canvas


PICTURES = {"schema_call_result": schema_call_result}
