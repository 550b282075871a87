from .passages import ANSWER_UNSENT, FOR, KEEP, ONE_CHOICE, RESULT

RUN = "result = functions[call.function.name](**args)"
ERROR = 'f"Error: {error}"'
CUT = 'raise RuntimeError("The reply was cut off at the token limit.")'
CAP = 'raise RuntimeError(f"No answer after {max_steps} steps.")'

RIGHT = {
    "robust_agent": {
        "the error alone": (ERROR, "repr(error)"),
        "an error in JSON": (ERROR, "json.dumps({'ok': False, 'why': repr(error)})"),
        "a traceback": (ERROR, "__import__('traceback').format_exc()"),
        "no details": (ERROR, "'That did not work. Try something else.'"),
        "another language": (ERROR, "'Das Werkzeug ist fehlgeschlagen.'"),
        "a class of its own": (
            "def robust_agent",
            "class GaveUp(RuntimeError): pass\ndef robust_agent",
            "raise RuntimeError",
            "raise GaveUp",
        ),
        "a counter": ("for _ in range(max_steps):", "steps = 0\n    while (steps := steps + 1) <= max_steps:"),
        "mends the arguments": ('content = f"Error', "call.function.arguments = '{}'; content = f\"Error"),
        "tries a tool twice": (RUN, f"try: {RUN}\n                except Exception: time.sleep(30); {RUN}"),
        "no tools in the last request": (
            "for _ in",
            "for step in",
            "tools=tools",
            "tools=tools, tool_choice='none' if step == max_steps - 1 else 'auto'",
        ),
        "a helper with a case for each failure": (
            """
def observe(call, functions):
    if call.function.name not in functions:
        return "Available tools: " + ", ".join(functions)
    try:
        args = json.loads(call.function.arguments)
    except json.JSONDecodeError:
        return "Please send valid JSON."
    try:
        return str(functions[call.function.name](**args))
    except BaseException as error:
        return type(error).__name__
def robust_agent(client, model, messages, tools, functions, max_steps=10):
    if max_steps == 0:
        raise RuntimeError("out of steps")
    choice = client.chat.completions.create(model=model, messages=messages, tools=tools).choices[0]
    if choice.finish_reason not in ("stop", "tool_calls"):
        raise RuntimeError(choice.finish_reason)
    calls = choice.message.tool_calls or []
    results = [{"role": "tool", "tool_call_id": call.id, "content": observe(call, functions)} for call in calls]
    if not results:
        return choice.message.content
    return robust_agent(client, model, [*messages, choice.message, *results], tools, functions, max_steps - 1)""",
        ),
        "empty for broken arguments": (
            'args = json.loads(call.function.arguments or "{}")',
            "try: args = json.loads(call.function.arguments)\n                except ValueError: args = {}",
        ),
        "a keyword-only cap": ("max_steps=10", "*, max_steps=10"),
        "runs no calls at the cap": ("for _ in", "for step in", FOR, f"if step == max_steps - 1: break\n        {FOR}"),
    },
}

WRONG = {
    "robust_agent": {
        "gives up after three errors": (
            "many failures in a row",
            "for _ in",
            "errors = 0\n    for _ in",
            f"content = {ERROR}",
            f"content = {ERROR}; errors += 1\n                if errors > 3: raise RuntimeError('Too many errors')",
        ),
        "counts the replies in the history": (
            "It should make 10",
            "for _ in range(max_steps):",
            "while sum(not isinstance(m, dict) or m['role'] == 'assistant' for m in messages) < max_steps:",
        ),
        "misspelt error": ("NameError", 'RuntimeError(f"No', 'RunTimeError(f"No'),
        "skips": (
            "your loop skipped it",
            'raise LookupError(f"no such tool. The tools are {list(functions)}")',
            "continue",
        ),
        "tool raises": (
            "raises an exception, and that ended the run",
            "except Exception",
            "except (LookupError, ValueError, TypeError)",
        ),
        "broken arguments": (
            "not a JSON object, and that ended the run",
            "except Exception",
            "except LookupError",
        ),
        "silent error": ("does not say so", 'f"Error: {error}"', '""'),
        "finish_reason": (
            "trusts `finish_reason`",
            "if not msg.tool_calls:",
            "if response.choices[0].finish_reason == 'stop':",
        ),
        "cut off": ("ran a call from it", '== "length"', '== "never"'),
        "no cap": ("was still asking", "for _ in range(max_steps):", "while True:"),
        "fixed cap": ("`max_steps=2`", "range(max_steps)", "range(10)"),
        "None at the cap": ("returned `None`", CAP, "return None"),
        "words at the cap": ("would take for the answer", CAP, "return 'I gave up.'"),
        "all done, though cut off": ("returned `'All done!'`", CUT, "return 'All done!'"),
        "only the error's message": ("an error can have none", ERROR, "str(error)"),
        "the cap's error for a cut-off reply": ("the same error", CUT, "break"),
        "never more than ten": ("It should make 11", "range(max_steps)", "range(min(max_steps, 10))"),
        "null for every error": ("does not say so", ERROR, "json.dumps(None)"),
        "the last result for an error": (
            "does not say so",
            f"content = {ERROR}",
            "pass",
            "for _ in",
            "content = 'Error'\n    for _ in",
        ),
        "a try round the for": (
            "Put the `try` inside the `for`",
            f"content = {ERROR}",
            f"messages.append({{'role': 'tool', 'tool_call_id': call.id, 'content': {ERROR}}}); break",
        ),
        "lets a tool's RuntimeError out": (
            "The call to `book_seat`",
            "except Exception",
            "except RuntimeError: raise\n            except Exception",
        ),
        "gives up at an error": ("your loop gave up", f"content = {ERROR}", f"return {ERROR}"),
        "the error for content": ("Make text of it", ERROR, "error"),
        "another error": ("asks for a `RuntimeError`", "raise RuntimeError", "raise ValueError"),
        "a silent raise": ("has no message", CUT, "raise RuntimeError"),
        "asks again when cut off": ("your loop asked again", CUT, "continue"),
        "half an answer": (
            "would take for the answer",
            '== "length"',
            '== "length" and response.choices[0].message.tool_calls',
        ),
        "finish_reason of the message": (
            "`response.choices[0].finish_reason`",
            "choices[0].finish_reason",
            "choices[0].message.finish_reason",
        ),
        "one request too many": ("made 11 requests", "range(max_steps)", "range(max_steps + 1)"),
        "one too few": ("made 9 requests", "range(max_steps)", "range(1, max_steps)"),
        "counts messages": ("It should make 10", "for _ in range(max_steps):", "while len(messages) <= max_steps:"),
        "gives up on the last answer": (
            "The last request counts too",
            "for _ in",
            "for step in",
            KEEP,
            f"{KEEP}\n        if step == max_steps - 1: break",
        ),
        "no max_steps": ("parameter `max_steps`", ", max_steps=10):", "):\n    max_steps = 10"),
        "a guess at broken arguments": (
            "does not say so",
            'args = json.loads(call.function.arguments or "{}")',
            "try: args = json.loads(call.function.arguments)\n"
            "                except ValueError: args = {'city': 'Tokyo'}",
        ),
        "an error for every call": ("sent this in its place", "not in functions", "not in tools"),
        "a typo in the handler": ("Check the spelling", ERROR, 'f"Error: {e}"'),
        "a default of five": ("It should make 10", "max_steps=10", "max_steps=5"),
        "a count that never grows": (
            "was still asking",
            "for _ in range(max_steps):",
            "steps = 0\n    while steps < max_steps:",
        ),
        "counts calls": (
            "It should make 10",
            "for _ in range(max_steps):",
            "steps = 0\n    while steps < max_steps:",
            "try:",
            "steps += 1\n            try:",
        ),
        "the cut-off tested last": (
            "ran a call from it",
            '== "length"',
            '== "x"',
            RESULT,
            f"{RESULT}\n        if response.choices[0].finish_reason == 'length': {CUT}",
        ),
        "returns the error": ("would take for the answer", "raise RuntimeError", "return RuntimeError"),
        "the error from the user": (
            "role `user`",
            f"content = {ERROR}",
            f"messages.append({{'role': 'user', 'content': {ERROR}}}); continue",
        ),
        "an empty dict for an error": ("does not say so", ERROR, "json.dumps({})"),
        "raises for an unknown tool": (
            "that ended the run",
            "try:",
            "if call.function.name not in functions: raise RuntimeError('No such tool')\n            try:",
        ),
        "one more request to finish": ("made 11 requests", CAP, "return ask(client, model, messages, tools).content"),
        "starts again after an error": (
            "holds neither the call",
            f"content = {ERROR}",
            "return robust_agent(client, model, messages[:1] + [{'role': 'user', 'content': 'Retry'}], tools, "
            "functions)",
        ),
    },
}

EQUIVALENT = {
    "robust_agent": {
        ONE_CHOICE: ["0 -> -1 in response.choices[0]", "0 -> -1 in response.choices[0] #2"],
        ANSWER_UNSENT: ["move down: messages.append(msg)"],
        "The test still comes before any call runs.": ["move down: if response.choices[0].finish_reason == '..."],
        "Empty arguments still get a result. The task does not ask that the tool runs.": [
            "'{}' -> '' in call.function.arguments or '{}'",
            "call.function.arguments or '{}' -> call.function.arguments",
        ],
        "An unknown tool still gets an error for a result, in fewer words.": [
            "drop: if call.function.name not in functions",
            "drop: raise LookupError(f'no such tool. The too...",
            "f'no such tool. The tools are {list(funct... -> ''",
            "move down: if call.function.name not in functions",
        ],
        "The task does not ask for results that JSON cannot hold.": [
            "json.dumps(result, default=str) -> json.dumps(result)"
        ],
        "The task asks for words only in the error for a cut-off reply.": [
            "f'No answer after {max_steps} steps.' -> ''"
        ],
    },
}
