from .canvas import ASSISTANT, PLAIN, TOOL, Canvas

TESTS = [
    (
        "1  Scripted replies",
        "you write its part: instant",
        "catches bugs in your code,\nin the cases that you thought of",
    ),
    ("2  Replay", "a saved run plays it: instant", "catches a change\nin your messages"),
    ("3  Scoring", "a real model plays it: slow", "catches a bad prompt or schema,\ngiven enough cases"),
]


def three_tests() -> Canvas:
    canvas = Canvas(height=250)
    canvas.sides(right="IN THE MODEL’S PLACE")
    for row, (title, player, catch) in enumerate(TESTS):
        y = 36 + row * 78
        colour = ASSISTANT if row == len(TESTS) - 1 else PLAIN
        canvas.card(0, y, 160, TOOL, "Your loop", "and your tools")
        canvas.arrow((160, y + 18), (520, y + 18))
        canvas.arrow((520, y + 34), (160, y + 34), colour=colour)
        canvas.label(340, y + 26, catch)
        canvas.card(520, y, 240, colour, title, player)
    return canvas
