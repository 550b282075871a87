from .canvas import ASSISTANT, PLAIN, TOOL, USER, Canvas

ASK = """\
response = client.chat.completions.create(…)
msg = response.choices[0].message
messages.append(msg)"""


def the_loop() -> Canvas:
    canvas = Canvas(height=396)
    canvas.sides()
    left = 70
    width = 400
    spine = 130
    right = left + width

    canvas.card(left, 34, width, USER, "1  Ask the model, and keep its reply", ASK, code=True)
    canvas.card(610, 44, 150, ASSISTANT, "The model", "reads the history,\nwrites one reply")
    canvas.arrow((right, 62), (610, 62), colour=USER)
    canvas.label(536, 62, "messages", USER, code=True)
    canvas.arrow((610, 98), (right, 98), colour=ASSISTANT)
    canvas.label(544, 98, "msg", ASSISTANT, code=True)
    canvas.arrow((spine, 124), (spine, 148))

    canvas.card(left, 148, width, PLAIN, "2  Any tool calls?", "if not msg.tool_calls: break", code=True)
    canvas.arrow((right, 174), (560, 174))
    canvas.label(510, 174, "no")
    canvas.label(566, 174, "msg.content is the answer", ASSISTANT, align="left")
    canvas.arrow((spine, 200), (spine, 245))
    canvas.label(spine + 14, 216, "yes", align="left")

    canvas.zone(left - 10, 235, width + 20, 156, colour=TOOL)
    canvas.label(right, 235, "for call in msg.tool_calls:", TOOL, align="right", code=True)
    canvas.card(left, 251, width, TOOL, "3  Run the tool", "result = get_weather(**json.loads(…))", code=True)
    canvas.arrow((spine, 303), (spine, 327), colour=TOOL)
    canvas.card(left, 327, width, TOOL, "4  Append the result", 'messages.append({"role": "tool", …})', code=True)

    canvas.arrow((left - 10, 353), (26, 353), (26, 79), (left, 79))
    canvas.label(27, 219, "while\nTrue:", code=True)
    return canvas
