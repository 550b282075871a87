from .canvas import ASSISTANT, PLAIN, USER, Canvas

REQUEST = """\
tools=[get_weather]
messages=[
  user: Weather in Oslo?
]"""
PROMPT = """\
system … <tools>
{"name": "get_weather", …} …
user Weather in Oslo?
assistant"""
WRITTEN = """\
<tool_call>
{"name": "get_weather",
 "arguments": {"city": "Oslo"}}
</tool_call>"""
REPLY = """\
content=None
tool_calls=[
  get_weather {"city": "Oslo"}
]"""
QUESTION = {"Weather in Oslo?": USER}
ARGUMENTS = {'{"city": "Oslo"}': ASSISTANT}


def template_text_parser() -> Canvas:
    canvas = Canvas(height=340)
    canvas.sides()
    canvas.zone(298, 34, 160, 302)
    canvas.label(378, 12, "THE SERVER", size=11)

    canvas.card(0, 42, 274, USER, "1  You send lists and dicts", REQUEST, code=True, marks=QUESTION)
    canvas.card(482, 42, 278, USER, "2  It reads one string", PROMPT, code=True, marks=QUESTION)
    canvas.card(316, 61, 124, PLAIN, "The template", "writes them\nout as text")
    canvas.arrow((274, 96), (316, 96), colour=USER)
    canvas.arrow((440, 96), (482, 96), colour=USER)

    canvas.arrow((520, 151), (520, 219), colour=ASSISTANT)
    canvas.label(534, 185, "and continues it, a token at a time", ASSISTANT, align="left")

    canvas.card(482, 219, 278, ASSISTANT, "3  It writes more text", WRITTEN, code=True, marks=ARGUMENTS)
    canvas.card(0, 219, 274, ASSISTANT, "4  You get a message", REPLY, code=True, marks=ARGUMENTS)
    canvas.card(316, 238, 124, PLAIN, "The parser", "cuts out what\nlooks like a call")
    canvas.arrow((482, 273), (440, 273), colour=ASSISTANT)
    canvas.arrow((316, 273), (274, 273), colour=ASSISTANT)
    return canvas
