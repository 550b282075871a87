RIGHT = {
    "parse_call": {
        "Python's parser": (
            """
import ast
def parse_call(text):
    if not text.startswith("CALL "):
        return None
    try:
        call = ast.parse(text[5:].strip(), mode="eval").body
        return call.func.id, {word.arg: ast.literal_eval(word.value) for word in call.keywords}
    except (SyntaxError, ValueError):
        return None""",
        ),
        "split at the quotes": (
            """
def parse_call(text):
    if text.startswith("CALL ") and "(" in text:
        name, inside = text[5:].split("(", 1)
        parts = inside.split('"')
        return name, {key.strip(", ="): value for key, value in zip(parts[::2], parts[1::2])}""",
        ),
        "search and groups": ("re.match", "re.search", "return call[1]", "return call.group(1)"),
    },
    "loop_test": {
        "asks the tool": ('"18"', "str(get_weather('Tokyo')['temp_c'])"),
        "raises by hand": ('assert "18" in answer', "if not answer or '18' not in answer: raise ValueError(answer)"),
        "by keyword": (
            "client, model, messages, TOOLS, FUNCTIONS",
            "client=client, model=model, messages=messages, tools=TOOLS, functions=FUNCTIONS",
        ),
        "a whole number": ('"18" in answer', "18 in map(int, re.findall(r'\\d+', answer))"),
    },
}

WRONG = {
    "parse_call": {
        "one word": ("Buenos Aires", '([^"]*)', r"(\w*)"),
        "no test for text": ("holds no call", "if call is None", "if False"),
        "runs the text": (
            "runs the model's text as code",
            "def parse_call(text):\n    call = re.match(r'CALL (\\w+)(\\(.*\\))', text)\n"
            "    return call and (call[1], eval('dict' + call[2]))",
        ),
        "split at the commas": (
            "Japan",
            "def parse_call(text):\n    call = re.match(r'CALL (\\w+)\\((.*)\\)', text)\n"
            "    return call and (call[1], {p.partition('=')[0].strip(): p.partition('=')[2].strip('\"') "
            "for p in call[2].split(',')})",
        ),
        "greedy quotes": ("It should return", '([^"]*)', "(.*)"),
        "stops at the first bracket": ("(Central)", r"\((.*)\)", r"\((.*?)\)"),
        "known tools only": ("It should return", r"CALL (\w+)", "CALL (get_weather|get_fare)"),
        "two Nones": ("should return `None`", "return None", "return None, None"),
        "needs an argument": ("get_time", r"\((.*)\)", r"\((.+)\)"),
        "keeps the quotes": ("It should return", '"([^"]*)"', '("[^"]*")'),
        "any word and bracket": ("should return `None`", "re.match", "re.search", r"\s*CALL (\w+)\(", r"(\w+) ?\("),
        "no empty value": ("line_2", '([^"]*)', '([^"]+)'),
        "keys of letters alone": ("guest_name", r"(\w+)\s*=", r"([a-z]+)\s*="),
        "either kind of quote": ("O'Neill", r"""r'(\w+)\s*=\s*"([^"]*)"'""", r"""r'(\w+)=[\'"]([^\'"]*)'"""),
        "takes every CALL out": ("CALL first", "call[2]))", "call[2].replace('CALL ', '')))"),
        "finds each key by its value": (
            "'destination'",
            """dict(re.findall(r'(\\w+)\\s*=\\s*"([^"]*)"', call[2]))""",
            """{re.search(r'(\\w+)="' + re.escape(v) + '"', text)[1]: v for v in call[2].split('"')[1::2]}""",
        ),
        "numbers for digits": (
            "'nights': '",
            "dict(re.findall(",
            "{k: int(v) if v.isdigit() else v for k, v in (re.findall(",
            "call[2]))",
            "call[2]))}",
        ),
    },
    "loop_test": {
        "no assert": ("passed a loop that returns `None`", 'assert "18" in answer', "pass"),
        "wording": ("not on the wording", '"18" in answer', 'answer == "It is 18."'),
        "the unit too": ("not on the wording", '"18" in', '"18 °C" in'),
        "the city too": ("not on the wording", '"18" in answer', '"18" in answer and "Tokyo" in answer'),
        "any answer": ("another temperature", '"18" in answer', "answer"),
        "not 25": ("another temperature", '"18" in', '"25" not in'),
        "no wrong number": (
            "no temperature at all",
            '"18" in answer',
            '"18" in answer or not re.search(r"\\d", answer)',
        ),
        "the first number": ("not on the wording", '"18" in answer', 're.search(r"\\d+", answer)[0] == "18"'),
        "returns the verdict": ("fails by raising", "assert", "return"),
        "no replay": ("`replay(path)`", "replay(path)", "__import__('course_lib').connect('practice')"),
        "the library's loop": (
            "Call the `agent` parameter",
            "= agent(",
            "= __import__('course_lib.agent').agent.run_agent(",
        ),
        "another question": ("the question that was recorded", "What is the weather in Tokyo?", "Weather in Tokyo?"),
        "looks in the history": ("returns `None`", "in answer", "in str(messages)"),
        "a number in a string": ("in quotes", '"18" in', "18 in"),
        "catches and prints": (
            "catch nothing",
            'assert "18" in answer',
            "try: assert '18' in answer\n    except Exception: print('Failed')",
        ),
        "a tuple asserted": ("fails by raising", '"18" in answer', '["18" in answer, "no temperature"]'),
        "or for and": ("fails by raising", '"18" in answer', '"18" or "Tokyo" in answer'),
        "the end of the sentence": ("not on the wording", '"18" in answer', '"18" in answer.split()'),
        "runs the loop twice": (
            "recorded, once",
            "    answer =",
            "    agent(client, model, messages, TOOLS, FUNCTIONS)\n    answer =",
        ),
    },
}

EQUIVALENT = {
    "parse_call": {
        "A bare `return` gives `None`.": ["return nothing: return None"],
    },
    "loop_test": {
        "The two lines do not depend on each other.": ["move down: client, model = replay(path)"],
    },
}
