from .passages import ANSWER_UNSENT, ASK, FOR, KEEP, ONE_CHOICE, ONE_LINE_ASK, PARSE, RESULT, RUN

RIGHT = {
    "run_agent": {
        "recursion": (
            "while True:",
            "if True:",
            RESULT,
            f"{RESULT}\n        return run_agent(client, model, messages, tools, functions)",
        ),
        "a cap": ("while True:", "for _ in range(10):", RESULT, f"{RESULT}\n    else:\n        raise RuntimeError"),
        "a copied list": ("while True:", "messages = list(messages)\n    while True:"),
        "model_dump": (KEEP, "messages.append(msg.model_dump())"),
        "a hand-built dict": (
            KEEP,
            "messages.append({'role': 'assistant', 'tool_calls': [c.to_dict() for c in msg.tool_calls or []]})",
        ),
        "str": ("json.dumps(", "str("),
        "an envelope": (RUN, f"repr({{'error': None, 'data': {RUN}}})"),
        "text parts": ('"content": content', '"content": [{"type": "text", "text": content}]'),
        "reverse order": (FOR, "for call in reversed(msg.tool_calls):"),
        "threads": (
            FOR,
            (
                "messages += ThreadPoolExecutor().map(lambda c: "
                "result_of(c, functions), msg.tool_calls)\n        for call in []:"
            ),
        ),
        "tool_choice": ("tools=tools", "tools=tools, tool_choice='auto'"),
        "no answer appended": (KEEP, "messages += [msg] if msg.tool_calls else []"),
        "a system prompt": (
            "while True:",
            "messages = [{'role': 'system', 'content': 'Be brief.'}, *messages]\n    while True:",
        ),
        "printing too": (KEEP, f"{KEEP}; print(msg)"),
        "a pause each round": (KEEP, f"{KEEP}; time.sleep(20)"),
        "a pause, imported by name": (
            "def run_agent",
            "from time import sleep\ndef run_agent",
            KEEP,
            f"{KEEP}; sleep(20)",
        ),
        "waits on the clock": (
            KEEP,
            f"{KEEP}; start = time.monotonic()\n        while time.monotonic() - start < 20: time.sleep(0.01)",
        ),
        "a time limit": ("while True:", "end = time.time() + 5\n    while time.time() < end:"),
        "asks before and inside": (
            """
def run_agent(client, model, messages, tools, functions):
    msg = ask(client, model, messages, tools)
    while msg.tool_calls is not None:
        messages = messages + [msg] + [result_of(call, functions) for call in msg.tool_calls]
        msg = ask(client, model, messages, tools)
    return msg.content.strip()""",
        ),
        "by finish_reason": ("not msg.tool_calls", "response.choices[0].finish_reason != 'tool_calls'"),
        "a reminder that changes": (
            "messages=messages",
            "messages=[*messages, {'role': 'system', 'content': f'Message {len(messages)}'}]",
        ),
        "the text, then the calls": (
            KEEP,
            "messages += [{'role': 'assistant', 'content': msg.content}] * bool(msg.content)\n"
            "        messages.append(msg.to_dict() | {'content': None})",
        ),
        "arguments written again": (PARSE, f"{PARSE}; call.function.arguments = json.dumps(args, indent=1)"),
        "a stream": (
            f"response = {ASK}",
            "with client.chat.completions.stream(model=model, messages=messages, tools=tools) as s:\n"
            "            response = s.get_final_completion()",
        ),
        "a retry": (f"response = {ASK}", f"try: response = {ONE_LINE_ASK}\n        except ConnectionError: continue"),
        "other names for the parameters": (
            "messages, tools, functions",
            "messages, schemas, table",
            "=tools",
            "=schemas",
            "functions[",
            "table[",
        ),
        "watched": ("while True:", "from course_lib import watch\n    with watch(client):\n      while True:"),
        "a flag": (
            """
def run_agent(client, model, messages, tools, functions):
    done = False
    while not done:
        reply = client.chat.completions.create(model=model, tools=tools, messages=messages, temperature=0)
        msg = reply.choices[0].message
        calls = msg.tool_calls or []
        messages.append({"role": "assistant", "content": msg.content or "", "tool_calls": calls})
        for i in range(len(calls)):
            name = calls[i].function.name
            text = f"{name} returned: {functions.get(name)(**json.loads(calls[i].function.arguments))}"
            messages.append(dict(role="tool", name=name, tool_call_id=calls[i].id, content=text))
        done = len(calls) == 0
    return messages[-1]["content"]""",
        ),
        "an object": (
            """
class Agent:
    def __call__(self, client, model, messages, tools, functions):
        while (msg := ask(client, model, messages, tools)).tool_calls:
            messages.append(json.loads(msg.model_dump_json()))
            for call in msg.tool_calls:
                messages.append(result_of(call, functions))
        return msg.content
run_agent = Agent()""",
        ),
        "a system prompt in front, unless there is one": (
            "while True:",
            "if messages[0]['role'] != 'system': messages.insert(0, {'role': 'system', 'content': 'Hi'})\n"
            "    while True:",
        ),
        "adds to the system prompt": (
            "while True:",
            "if messages[0]['role'] == 'system': messages[0]['content'] += ' Be brief.'\n    while True:",
        ),
        "a timeout": ("client.chat", "client.with_options(timeout=5).chat"),
        "a call at a time asked for": ("tools=tools", "tools=tools, parallel_tool_calls=False"),
        "a tool of its own": ("tools=tools", "tools=tools + TOOLS[1:]"),
    },
    "run_calls": {
        "a comprehension": (
            "def run_calls(msg, functions):\n    return [result_of(call, functions) for call in msg.tool_calls or []]",
        ),
        "indented JSON": ("json.dumps(result)", "json.dumps(result, indent=2)"),
    },
}

WRONG = {
    "run_agent": {
        "no result": ("its result never reached the history", RESULT, "pass"),
        "no request": ("but not the model's request", KEEP, "pass"),
        "neither": ("exactly the same messages", KEEP, "pass", RESULT, "pass"),
        "reset": ("history is reset", KEEP, "messages = [msg]"),
        "content only": (
            "only its text was kept",
            KEEP,
            "messages.append({'role': 'assistant', 'content': msg.content})",
        ),
        "request for each call": ("second copy", KEEP, "pass", PARSE, f"{KEEP}; {PARSE}"),
        "first call": ("ran only the first", FOR, "for call in msg.tool_calls[:1]:"),
        "last result": ("kept only some", f"    {RESULT}", RESULT),
        "asks inside the for": (
            "Move the request out of the `for`",
            f"while True:\n        response = {ASK}",
            f"response = {ONE_LINE_ASK}\n    while True:",
            RESULT,
            f"{RESULT}\n            response = {ONE_LINE_ASK}",
        ),
        "wrong id": ("the call that is waiting has the id", "call.id", "call.function.name"),
        "no id": ("has no `tool_call_id`", '"tool_call_id": call.id, ', ""),
        "wrong role": ("has the role `user`", '"role": "tool"', '"role": "user"'),
        "result as prose": (
            "with the role `user`",
            '"role": "tool", "tool_call_id": call.id',
            '"role": "user"',
        ),
        "dict content": ("of type `dict`", "json.dumps(", "("),
        "hidden parse error": (
            "Parse it with `json.loads`",
            PARSE,
            "args = call.function.arguments",
            f"content = {RUN}",
            f"try: content = {RUN}\n            except Exception as error: content = str(error)",
        ),
        "unparsed": ("Parse it with `json.loads`", PARSE, "args = call.function.arguments"),
        "no stars": ("all its arguments as one value", "**args", "args"),
        "made up": ("is made up", RUN, "'sunny'"),
        "if for while": (
            "Use `while`",
            "while True:",
            "if True:",
            RESULT,
            f"{RESULT}\n    return ask(client, model, messages, tools).content",
        ),
        "tools left off": (
            "Request 2 does not offer",
            "tools=tools",
            "**({} if messages[-1]['role'] == 'tool' else {'tools': tools})",
        ),
        "stops at text": ("stopped at the text", "if not msg.tool_calls:", "if msg.content:"),
        "prints": ("printed the answer", "return msg.content", "return print(msg.content)"),
        "returns the message": ("returned a `ChatCompletionMessage`", "return msg.content", "return msg"),
        "hard-coded name": (
            "whatever its name",
            PARSE,
            f"if call.function.name != 'get_weather': continue\n            {PARSE}",
        ),
        "hard-coded function": ("hard-coded to `get_weather`", "[call.function.name]", "['get_weather']"),
        "the notebook's tools": ("notebook's own `get_weather`", "functions[", "FUNCTIONS["),
        "hard-coded answer": ("not the model's answer", "return msg.content", "return 'It is 18 degrees.'"),
        "spins": (
            "never asks the model again",
            f"while True:\n        response = {ASK}",
            f"response = {ONE_LINE_ASK}\n    while True:",
        ),
        "hard-coded model": ("Pass `model=model`", "model=model", "model='practice'"),
        "always required": ("your `tool_choice`", "tools=tools", "tools=tools, tool_choice='required'"),
        "asks the question again": (
            "question again",
            RESULT,
            f"{RESULT}\n        messages.append(messages[0])",
        ),
        "same call each time": ("2 times for one call", "loads(call.", "loads(msg.tool_calls[0]."),
        "never stops": ("your loop asked again", "return msg.content", "continue"),
        "range(3)": ("stopped after 3 requests", "while True:", "for _ in range(3):"),
        "len of None": ("set to `None`", "not msg.tool_calls", "len(msg.tool_calls) == 0"),
        "compared with an empty list": ("set to `None`", "not msg.tool_calls", "msg.tool_calls == []"),
        "append for extend": (
            "use `extend`",
            FOR,
            "messages.append([result_of(c, functions) for c in msg.tool_calls])\n        for call in []:",
        ),
        "a bare result": ("not a complete tool message", RESULT, "messages.append(content)"),
        "the response appended": ("`response.choices[0].message` itself", KEEP, "messages.append(response)"),
        "calls without a type": (
            '"type": "function"',
            KEEP,
            "messages.append({'role': 'assistant', 'tool_calls': [{'id': c.id, "
            "'function': c.function.to_dict()} for c in msg.tool_calls or []]})",
        ),
        "calls with other arguments": ("your history says", PARSE, f"{PARSE}; call.function.arguments = '{{}}'"),
        "words in the model's mouth": (
            "The model never said this",
            RESULT,
            f"{RESULT}\n        messages.append({{'role': 'assistant', 'content': 'I have the results.'}})",
        ),
        "only the question": ("each message of `messages`", "while True:", "messages = messages[-1:]\n    while True:"),
        "the question twice": ("once, in order", "while True:", "messages.append(messages[-1])\n    while True:"),
        "a history that outlives the call": (
            "an earlier conversation",
            "functions):",
            "functions, kept=[]):\n    kept += messages; messages = kept",
        ),
        "a window of four": ("has lost an earlier", "messages=messages", "messages=messages[:1] + messages[1:][-4:]"),
        "runs each tool twice": ("2 times for one call", PARSE, f"{PARSE}; print({RUN})"),
        "results pile up": (
            "holds another call's result",
            FOR,
            f"content = ''\n        {FOR}",
            "content = json",
            "content += json",
        ),
        "the tool's result for an answer": ("the model never saw the result", RESULT, "return content"),
        "the history for an answer": ("returned a `list`", "return msg.content", "return messages"),
        "break and no return": ("did not return", "return msg.content", "break"),
        "every text joined": (
            "not the model's answer",
            "while True:",
            "said = ''\n    while True:",
            KEEP,
            f"{KEEP}; said += msg.content or ''",
            "return msg.content",
            "return said",
        ),
        "asks once more to finish": (
            "your loop asked again",
            "return msg.content",
            "return ask(client, model, messages, tools).content",
        ),
        "no calls after the first round": (
            "your `tool_choice`",
            "tools=tools",
            "tools=tools, tool_choice='none' if len(messages) > 2 else 'auto'",
        ),
        "the notebook's schemas": ("Pass `tools=tools`", "tools=tools", "tools=TOOLS"),
        "a client of its own": (
            "without a request through the `client`",
            "while True:",
            "from course_lib import connect\n    client, model = connect('practice')\n    while True:",
        ),
        "exits": ("SystemExit", "return msg.content", "raise SystemExit"),
        "the other API": ("the other API", ASK, "client.responses.create(model=model, input=messages)"),
        "an option that the API refuses": (
            "would refuse request 1",
            "tools=tools",
            "tools=tools, stream_options={'include_usage': True}",
        ),
        "the arguments as one string": ("all its arguments as one value", "**args", "call.function.arguments"),
        "results before the reply": (
            "not the model's request above it",
            KEEP,
            "pass",
            RESULT,
            f"{RESULT}\n        {KEEP}",
        ),
        "the result in a user message, and no reply": (
            "neither the call",
            KEEP,
            "pass",
            RESULT,
            "messages.append({'role': 'user', 'content': content})",
        ),
        "only a nudge": (
            "neither the call",
            KEEP,
            "pass",
            RESULT,
            "messages.append({'role': 'user', 'content': 'Go on.'})",
        ),
        "one message for all": (
            "One message answers several",
            FOR,
            "messages.append(result_of(msg.tool_calls[0], functions))\n        for call in msg.tool_calls[1:]:",
            RESULT,
            "messages[-1]['content'] += content",
        ),
        "a tool run for luck": (
            "more often than the model asked",
            "while True:",
            "functions['get_time']()\n    while True:",
        ),
        "the last calls again at the end": (
            "more often than the model asked",
            "while True:",
            "call = None\n    while True:",
            "return msg.content",
            "return (call and result_of(call, functions), msg.content)[1]",
        ),
        "raises at a cap of three": (
            "gave up after 3",
            "while True:",
            "for _ in range(3):",
            RESULT,
            f"{RESULT}\n    raise RuntimeError('Too long')",
        ),
        "a helper with no return": ("not `return` it", RESULT, "messages.append(print(content))"),
        "returns inside the for": (
            "ran only the first",
            RESULT,
            f"{RESULT}\n            return run_agent(client, model, messages, tools, functions)",
        ),
        "recursion without return": (
            "did not return",
            "while True:",
            "if True:",
            RESULT,
            f"{RESULT}\n        run_agent(client, model, messages, tools, functions)",
        ),
        "a result cut short": ("not the whole value", '"content": content', '"content": content[:20]'),
        "functions for tools": ("and not the function", "tools=tools", "tools=list(functions.values())"),
        "the first message read as the reply": (
            "not the model's answer",
            "return msg.content",
            "return messages[0]['content']",
        ),
        "the reply as text": (
            "only its text was kept",
            KEEP,
            "messages.append({'role': 'assistant', 'content': str(msg)})",
        ),
        "only calls": ("returned without running it", FOR, f"return None\n        {FOR}"),
        "keeps results for later": (
            "sent an old result",
            "while True:",
            "seen = {}\n    while True:",
            f"content = {RUN}",
            f"content = seen[str(call.function)] = seen.get(str(call.function)) or {RUN}",
        ),
        "answers equal calls once": (
            "Each call needs",
            FOR,
            "for call in {str(c.function): c for c in msg.tool_calls}.values():",
        ),
        "replaces empty arguments": ("Use the call's own", "**args", "**{k: v or True for k, v in args.items()}"),
        "finishes the calls in the history first": (
            "more often than the model asked",
            "while True:",
            "[functions[c['function']['name']]() for m in messages for c in m.get('tool_calls', [])]\n    while True:",
        ),
        "starts from the plain messages": (
            "each message of `messages`",
            "while True:",
            "messages = [m for m in messages if m['content'] and m['role'] != 'tool']\n    while True:",
        ),
        "pops the question": ("has lost", RESULT, f"{RESULT}\n        messages.pop(0)"),
    },
    "run_calls": {
        "another list": ("never reached the history", "results.append(", "[].append("),
        "returns early": ("ran only the first", "    return results", "        return results"),
        "bare results": (
            "not a complete tool message",
            '{"role": "tool", "tool_call_id": call.id, "content": json.dumps(result)}',
            "result",
        ),
        "bare text": (
            "not a complete tool message",
            '{"role": "tool", "tool_call_id": call.id, "content": json.dumps(result)}',
            "json.dumps(result)",
        ),
        "no role": ("not a complete tool message", '"role": "tool", ', ""),
        "a list for each": ("A whole list went in", "append({", "append([{", "result)})", "result)}])"),
        "a dict added with +=": ("`append`", "results.append(", "results += ("),
        "the reply too": ("holds `msg` itself", "results = []", "results = [msg]"),
        "a default list": ("an earlier reply", "functions):\n    results = []", "functions, results=[]):"),
        "one dict reused": (
            "already has a result",
            "results = []",
            "results, one = [], {}",
            "results.append(",
            "one.update(",
            "result)})",
            "result)}); results.append(one)",
        ),
        "values by position": ("Use the call's own", "**args", "*args.values()"),
        "always a city": ("each with its own parameters", "**args", "args['city']"),
        "the arguments for content": ("not the whole value", "json.dumps(result)", "json.dumps(args)"),
        "a generator": ("generator object", "results.append(", "yield ("),
        "the notebook's function": ("notebook's own `get_weather`", "functions[call.function.name]", "get_weather"),
        "a last word": ("nothing else", "return results", "return results + [{'role': 'user', 'content': 'Go on.'}]"),
        "nothing": ("never ran it", "return results", "return results", FOR, "for call in []:"),
        "one run for equal calls": (
            "ran only one",
            "results = []",
            "results, seen = [], {}",
            "result = functions",
            "result = seen[str(call.function)] = seen.get(str(call.function)) or functions",
        ),
        "finds a call with index": (
            "already has a result",
            "call.id",
            "msg.tool_calls[[other.function for other in msg.tool_calls].index(call.function)].id",
        ),
        "a dict by name": (
            "kept only some",
            "results = []",
            "results = {}",
            "results.append(",
            "results[call.function.name] = (",
            "return results",
            "return list(results.values())",
        ),
        "an if for each tool": (
            "never ran it",
            "        args =",
            "        if call.function.name not in ('get_weather', 'get_location'): continue\n        args =",
        ),
    },
}

EQUIVALENT = {
    "run_agent": {
        ONE_CHOICE: ["0 -> -1 in response.choices[0]"],
        ANSWER_UNSENT: ["move down: messages.append(msg)"],
    },
}
