from .canvas import ASSISTANT, FAULT, PLAIN, TOOL, USER, Canvas


def act_and_check() -> Canvas:
    canvas = Canvas(height=236)
    canvas.card(0, 56, 104, USER, "The task", "“Fix it.”")
    canvas.arrow((104, 82), (136, 82))
    canvas.zone(120, 14, 522, 216, "The same loop. The model chooses each step.")

    canvas.card(136, 46, 136, TOOL, "Look", "list_files\nread_file", code=True)
    canvas.arrow((272, 82), (308, 82))
    canvas.card(308, 56, 126, TOOL, "Act", "edit_file", code=True)
    canvas.arrow((434, 82), (470, 82))
    canvas.card(470, 56, 126, TOOL, "Check", "run_tests", code=True)
    canvas.arrow((596, 82), (660, 82))
    canvas.label(622, 60, "pass", TOOL)
    canvas.card(660, 56, 100, ASSISTANT, "Answer", "“Done.”")

    canvas.arrow((533, 108), (533, 186), (500, 186), colour=FAULT)
    canvas.label(533, 140, "fail", FAULT)
    canvas.card(240, 160, 260, FAULT, "The failure joins the history", "so the next try knows more")
    canvas.arrow((240, 186), (204, 186), (204, 117), colour=FAULT)
    return canvas


def two_histories() -> Canvas:
    canvas = Canvas(height=268)
    canvas.zone(2, 14, 290, 250, "The main agent's history")
    canvas.card(16, 38, 262, USER, "user", "the task")
    canvas.card(16, 98, 262, ASSISTANT, "assistant", "ask_reader(question)", code=True)
    canvas.card(16, 198, 262, TOOL, "tool", "one short answer")

    canvas.zone(468, 14, 290, 250, "The sub-agent's history")
    canvas.card(482, 38, 262, USER, "user", "the question, and nothing else")
    canvas.card(482, 108, 262, PLAIN, "many calls and results", "whole files, which the\nmain agent never sees")
    canvas.card(482, 198, 262, ASSISTANT, "assistant", "one short answer")

    canvas.arrow((278, 124), (380, 124), (380, 64), (482, 64), colour=ASSISTANT)
    canvas.label(380, 94, "a new list", ASSISTANT)
    canvas.arrow((482, 224), (278, 224), colour=TOOL)
    canvas.label(380, 224, "the return value", TOOL)
    return canvas
