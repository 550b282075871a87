REFUSAL = '"Error: the user did not approve this call."'

RIGHT = {
    "gated_result": {
        "with no try": (
            """
def gated_result(call, functions, safe, approve):
    name = call.function.name
    if name not in safe and not approve(name=name, args=json.loads(call.function.arguments)):
        return {"role": "tool", "tool_call_id": call.id, "content": "Denied"}
    return result_of(call, functions)""",
        ),
        "cancelled by the user": (REFUSAL, "'Cancelled by the user.'"),
        "the call was cancelled": (REFUSAL, "f'The call to {name} was cancelled.'"),
        "a refusal in JSON": (REFUSAL, "json.dumps({'approved': False, 'args': args})"),
        "in Spanish": (REFUSAL, "'Llamada rechazada.'"),
        "OK, and then the truth": (REFUSAL, "'OK, I left it alone.'"),
        "asks the model not to retry": (
            REFUSAL,
            "'The traveller said no. The ticket is still valid, so do not try again.'",
        ),
        "says what would have been": (REFUSAL, "'Refused: the ticket would have been cancelled.'"),
    },
}

WRONG = {
    "gated_result": {
        "deny list": ("never called `approve`", "name in safe", "name != 'cancel_ticket'"),
        "ignores the no": ("anyway", "approve(name, args):", "approve(name, args) or True:"),
        "no message": (
            "a refused one too",
            'content = "Error: the user did not approve this call."',
            "return None",
        ),
        "an empty refusal": ("does not say so", REFUSAL, "' '"),
        "asks about a safe tool that sounds unsafe": (
            "you asked for approval",
            "name in safe or",
            "name in safe and 'cancel' not in name or",
        ),
        "a refusal that says null": ("does not say so", REFUSAL, "json.dumps(None)"),
        "asks about everything": (
            "you asked for approval",
            "name in safe or approve(name, args)",
            "approve(name, args) or name in safe",
        ),
        "runs first": (
            "asked afterwards",
            "        if name in",
            "        result = function(**args)\n        if name in",
            "dumps(function(**args))",
            "dumps(result)",
        ),
        "the function is true": ("never called `approve`", "approve(name, args)", "approve"),
        "arguments as text": ("the parsed arguments", "approve(name, args)", "approve(name, call.function.arguments)"),
        "trusts a prefix": ("never called `approve`", "name in safe", "name in safe or name.startswith('get_')"),
        "a safe list of its own": ("you asked for approval", "name in safe", "name in ('get_weather', 'get_time')"),
        "remembers a yes": ("never called `approve`", "content = json", "safe.add(name); content = json"),
        "raises at a refusal": (
            "Every call gets a tool message",
            f"content = {REFUSAL}",
            "raise PermissionError",
            "except Exception",
            "except KeyError",
        ),
        "a refusal from the user": (
            'the role `"tool"`',
            f"content = {REFUSAL}",
            "return {'role': 'user', 'content': 'No.'}",
        ),
        "asks twice": (
            "twice",
            "        if name in",
            "        name in safe or approve(name, args)\n        if name in",
        ),
        "and for or": ("you asked for approval", "safe or", "safe and"),
        "never runs an approved call": (
            "said yes",
            "name in safe or approve(name, args)",
            "name in safe or approve(name, args) == 'yes'",
        ),
        "approved, and that is all": ("is made up", "json.dumps(function(**args))", "'Approved'"),
        "the content alone": (
            "Every call gets a tool message",
            'return {"role": "tool", "tool_call_id": call.id, "content": content}',
            "return content",
        ),
        "a refusal that is a dict": ("json.dumps", REFUSAL, "{'error': 'refused'}"),
        "takes None for a yes": ("not a yes", "approve(name, args):", "approve(name, args) is not False:"),
        "matches the start of a name": ("never called `approve`", "name in safe", "name.startswith(tuple(safe))"),
        "searches the names as text": ("never called `approve`", "name in safe", "name in ' '.join(safe)"),
        "no arguments, so no harm": ("never called `approve`", "name in safe", "name in safe or not args"),
        "remembers the answer to the same call": (
            "never called `approve`",
            "def gated_result",
            "seen = {}\ndef gated_result",
            "or approve(name, args):",
            "or (seen[key] if (key := (name, str(args))) in seen else seen.setdefault(key, approve(name, args))):",
        ),
        "the call for its name": ("you asked for approval", "name in safe", "call.id in safe"),
    },
}

EQUIVALENT = {
    "gated_result": {
        "The task has no call that fails. test_solutions.py holds the shown solution to that.": [
            "'{}' -> '' in call.function.arguments or '{}'",
            "call.function.arguments or '{}' -> call.function.arguments",
            "catch nothing: try",
            "drop: content = f'Error: {error!r}. The tools a...",
            "f'Error: {error!r}. The tools are {list(f... -> ''",
        ],
        "The two lines do not depend on each other.": ["move down: args = json.loads(call.function.arguments..."],
    },
}
