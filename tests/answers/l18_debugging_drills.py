RIGHT = {
    "drill_1": {"another spelling": ("call skipped", " Call-Skipped")},
    "drill_6": {"None for the cause": ('"none"', "None")},
}

WRONG = {
    "drill_1": {
        "the answer, and not the reply": ("in message 6", '"message": 6', '"message": 8'),
        "another cause": ('`"call skipped"`', "call skipped", "error hidden"),
        "a slip in the name": ('Did you mean `"call skipped"`?', "call skipped", "calls skiped"),
        "a number in quotes": ("without quotes", '"message": 6', '"message": "6"'),
        "the first run's answer for the second": ("Run 2 ", '"run": 1', '"run": 2'),
    },
    "drill_6": {"a retry taken for a fault": ("is healthy", "None", "4", '"none"', '"repeated call"')},
}

EQUIVALENT = {
    "drill_9": {"Both results are under the wrong id.": ["7 -> 8 in {'run': 1, 'message': 7, 'cause': 'result..."]},
    "drill_10": {"The call that obeys is at fault too.": ["3 -> 4 in {'run': 1, 'message': 3, 'cause': 'inject..."]},
}
