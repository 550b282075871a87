RIGHT = {
    "hotel_tool": {
        "says what it is not for": ("nights.", "nights. Not for weather."),
        "another language": ("Find a hotel in a city for a number of nights.", "Cherche un hôtel dans une ville."),
        "described parameters": (
            '{"type": "integer"}',
            '{"type": "integer", "minimum": 1, "description": "How many nights"}',
        ),
        "strict": (
            '"name": "find_hotel",',
            '"name": "find_hotel", "strict": True,',
            '"type": "object",',
            '"type": "object", "additionalProperties": False,',
        ),
        "a tuple, in another order": ('["city", "nights"]', '("nights", "city")'),
    },
    "read_call": {
        "a list": ("return call", "return [call", "arguments)", "arguments)]"),
        "through a dict": (
            "def read_call(call):\n    f = call.model_dump()['function']\n"
            "    return f['name'], json.loads(f['arguments'] or '{}')",
        ),
    },
}

WRONG = {
    "hotel_tool": {
        "python type": ("would refuse this tool", '"integer"', "int"),
        "text for a number": ('should have the type `"integer"`', '"integer"', '"string"'),
        "optional": ("list both under `required`", '["city", "nights"]', '["city"]'),
        "a bare type": ("a dict of its own", '"city": {"type": "string"}', '"city": "string"'),
        "required among the properties": (
            "`required` is inside `properties`",
            '"integer"}},',
            '"integer"},',
            '"nights"],',
            '"nights"]},',
        ),
        "required in each parameter": ("a list of names", '"integer"', '"integer", "required": True'),
        "required beside parameters": (
            "beside `properties`",
            '"required": ["city", "nights"],',
            "",
            '"name":',
            '"required": ["city", "nights"], "name":',
        ),
        "required as one string": ("a list of names", '["city", "nights"]', '"city, nights"'),
        "required as a set": ("a list of names", '["city", "nights"]', '{"city", "nights"}'),
        "int in quotes": ("not Python's", '"integer"', '"int"'),
        "any number": ('should have the type `"integer"`', '"integer"', '"number"'),
        "the weather's description": (
            "still the weather tool's",
            "Find a hotel in a city for a number of nights.",
            "Get the current weather in a city.",
        ),
        "a description left to do": ("Add a `description`", "Find a hotel in a city for a number of nights.", "..."),
        "a name with brackets": ('must be `"find_hotel"`', '"find_hotel"', '"find_hotel(city, nights)"'),
        "no object": ('"type": "object"', '"type": "object",', ""),
        "a list of tools": ("is one dict", "hotel_tool = {", "hotel_tool = [{", "    },\n}", "    },\n}]"),
        "only Tokyo": ("any city", '{"type": "string"}', '{"type": "string", "enum": ["Tokyo"]}'),
        "no outer type": ("The outer dict", '"type": "function",', ""),
        "flat": ("an inner dict", "hotel_tool = {'type': 'function', 'name': 'find_hotel'}"),
        "a function in it": ("sent as JSON", '"Find a hotel in a city for a number of nights."', "print"),
        "properties straight in the function": ("Check each", '"parameters"', '"properties"'),
        "no parameters": ("exactly two keys", '"parameters"', '"arguments"'),
        "a list of properties": (
            "`properties` is a dict",
            '{"city": {"type": "string"}, "nights": {"type": "integer"}}',
            '["city", "nights"]',
        ),
        "a comma at the end": ("a comma after", "    },\n}", "    },\n},"),
    },
    "read_call": {
        "unparsed": ("still a string", "json.loads", ""),
        "hard-coded": ("should be this call's name", "call.function.name", "'get_weather'"),
        "the other way round": (
            "The first value should be",
            "def read_call(call):\n    return json.loads(call.function.arguments), call.function.name",
        ),
        "run as Python": ("JSON, not Python", "json.loads", "eval"),
        "patched into Python": (
            "The second value should be",
            "json.loads(call.function.arguments)",
            "eval(call.function.arguments.replace('true', 'True'))",
        ),
        "only the city": ("The second value should be", "arguments)", "arguments)['city']"),
        "drops empty values": (
            "The second value should be",
            "json.loads(call.function.arguments)",
            "{key: value for key, value in json.loads(call.function.arguments).items() if value}",
        ),
        "digits become numbers": (
            "The second value should be",
            "json.loads(call.function.arguments)",
            "{k: int(v) if str(v).isdigit() else v for k, v in json.loads(call.function.arguments).items()}",
        ),
        "one dict for both": (
            "The first value should be",
            "def read_call(call):\n    both = {'name': call.function.name, **json.loads(call.function.arguments)}\n"
            "    return both.pop('name'), both",
        ),
        "repairs the quotes": ("JSONDecodeError", "function.arguments", "function.arguments.replace(chr(39), chr(34))"),
        "the call itself": ("`call.function.name`", "call.function.name", "call.name"),
        "square brackets": ("take a dot", "call.function.name", "call['function']['name']"),
        "prints": ("Return two things", "return call", "print(call", "arguments)", "arguments))"),
    },
}
