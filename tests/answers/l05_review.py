from .passages import ANSWER_UNSENT, ONE_CHOICE, RESULT

RIGHT = {
    "junior_agent": {
        "one list": (
            "history = list(messages)",
            "messages = history = messages[:]",
            "messages=history",
            "messages=messages",
        ),
    },
}

WRONG = {
    "junior_agent": {
        "no repair": ("exactly the same messages", "messages=history", "messages=messages[:]"),
        "both lists sent": ("once, in order", "messages=history", "messages=messages + history"),
        "a cap for a cure": (
            "exactly the same messages",
            "messages=history",
            "messages=messages",
            "while True:",
            "for _ in range(5):",
        ),
    },
    "interview_loop": {
        "no result": ("its result never reached the history", RESULT, "pass"),
        "each round twice": (
            "the same round twice",
            "while True:",
            "start = len(messages)\n    while True:",
            "messages=messages",
            "messages=messages + messages[start:]",
        ),
    },
}

EQUIVALENT = {
    "junior_agent": {
        ONE_CHOICE: ["0 -> -1 in response.choices[0]"],
        ANSWER_UNSENT: ["move down: history.append(msg)"],
        "The task is to stop the repeats, and not to spare the caller's list.": ["list(messages) -> messages"],
    },
}
