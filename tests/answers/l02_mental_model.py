RIGHT = {
    "two_results": {
        "the other order": ("\n]", "\n][::-1]"),
        "in words": (
            'json.dumps(get_weather("Osaka"))',
            '"19 °C and Windy"',
            "json.dumps(get_location())",
            '"You are in Kyoto."',
        ),
        "with names": ('"call_9fTw",', '"call_9fTw", "name": "get_location",'),
    },
}

WRONG = {
    "two_results": {
        "one id": ("already has a result", "call_9fTw", "call_Rk2p"),
        "wrong city": ("should hold what `get_weather` returns", "Osaka", "Paris"),
        "an invented answer": (
            "Only the model writes",
            "\n]",
            "\n    {'role': 'assistant', 'content': 'It is windy.'},\n]",
        ),
        "a nudge": ("nothing more", "\n]", "\n    {'role': 'user', 'content': 'Now answer.'},\n]"),
        "bare results": (
            "is not a message",
            "two_results = [json.dumps(get_weather('Osaka')), json.dumps(get_location())]",
        ),
        "swapped": ("should hold what", "call_Rk2p", "call_X", "call_9fTw", "call_Rk2p", "call_X", "call_9fTw"),
        "both in each": ("no other result", "get_location())", "[get_location(), get_weather('Osaka')])"),
        "another temperature": ("should hold what", 'json.dumps(get_weather("Osaka"))', '"119 degrees, windy"'),
        "dicts for content": ("only text", "json.dumps", ""),
        "the function's name": ("should hold what `get_location`", "json.dumps(get_location())", "str(get_location)"),
        "only one": ("no result answers", "\n]", "\n][:1]"),
        "none": ("no result answers", "two_results = []"),
        "the reply too": (
            "in the history already",
            "= [",
            "= [__import__('course_lib.examples').examples.UNSEEN_REPLY,",
        ),
        "one message": ("is a list", "\n]", "\n][0]"),
        "the results as the model's": ("role `assistant`", '"tool"', '"assistant"'),
    },
}
