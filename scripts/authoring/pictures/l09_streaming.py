from .canvas import ASSISTANT, TOOL, USER, Canvas

CALLS = [(USER, ['{"cit', 'y": "', "Tokyo", '"}']), (TOOL, ['{"cit', 'y": "', "Paris", '"}'])]


def fragments() -> Canvas:
    canvas = Canvas(height=204)
    canvas.sides()
    canvas.zone(256, 44, 502, 156, "The stream, with the earliest fragment on the left", ASSISTANT)
    for index, (colour, pieces) in enumerate(CALLS):
        top = 68 + index * 66
        canvas.card(0, top, 200, colour, f"by_index[{index}]", "".join(pieces), code=True)
        canvas.arrow((640 + index * 57, top + 26), (200, top + 26), colour=colour)
        for number, piece in enumerate(pieces):
            canvas.card(268 + (2 * number + index) * 57, top, 78, colour, f"index {index}", piece, code=True)
    return canvas
