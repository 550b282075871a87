from .passages import ONE_CHOICE

BY_KEY = """
def join_stream(chunks):
    text, calls, key = "", {}, None
    for chunk in chunks:
        if not chunk.choices:
            continue
        delta = chunk.choices[0].delta
        text += delta.content or ""
        for piece in delta.tool_calls or []:
            key = piece.index if piece.index is not None else piece.id or key
            if key not in calls:
                function = {"name": piece.function.name, "arguments": ""}
                calls[key] = {"id": piece.id, "type": "function", "function": function}
            calls[key]["function"]["arguments"] += piece.function.arguments or ""
    message = {"role": "assistant", "content": text}
    if calls:
        message["tool_calls"] = list(calls.values())
    return message"""

RIGHT = {
    "join_reply": {
        "ready for other servers": (BY_KEY, "join_stream", "join_reply"),
        "a list of calls": (
            "calls = {}",
            "calls = []",
            "piece.index not in calls",
            "piece.id",
            'calls[piece.index] = {"id": piece.id, "type": "function", "function": function}',
            'calls.append({"id": piece.id, "type": "function", "function": function})',
            "list(calls.values())",
            "calls",
        ),
    },
    "join_stream": {
        "by index or id": (BY_KEY,),
        "None for no text": (BY_KEY, '"content": text', '"content": text or None'),
        "a list of calls": (
            """
def join_stream(chunks):
    deltas = [chunk.choices[0].delta for chunk in chunks if chunk.choices]
    calls = []
    for piece in [piece for delta in deltas for piece in delta.tool_calls or []]:
        if piece.id and piece.id not in [call["id"] for call in calls]:
            function = {"name": piece.function.name, "arguments": ""}
            calls.append({"id": piece.id, "type": "function", "function": function})
        calls[-1 if piece.index is None else piece.index]["function"]["arguments"] += piece.function.arguments
    message = {"role": "assistant", "content": "".join(delta.content or "" for delta in deltas)}
    return message | ({"tool_calls": calls} if calls else {})""",
        ),
    },
}

WRONG = {
    "join_reply": {
        "overwrites": ("Every fragment adds to the arguments", '["arguments"] +=', '["arguments"] ='),
        "the last call gets everything": (
            "`index` says which call",
            'calls[piece.index]["function"]',
            'list(calls.values())[-1]["function"]',
        ),
        "the first fragment of a chunk": (
            "Go through all of it",
            "delta.tool_calls or []",
            "(delta.tool_calls or [])[:1]",
        ),
        "the last fragment of a chunk": (
            "Go through all of it",
            "delta.tool_calls or []",
            "(delta.tool_calls or [])[-1:]",
        ),
        "an empty list of calls": ("leave the key `tool_calls` out", "if calls:", "if True:"),
        "no role": ("Return a message", '"role": "assistant", ', ""),
        "no type": ("`type` should be `'function'`", '"type": "function", ', ""),
        "the index for an id": ("`id` should be", "piece.id,", "piece.index,"),
        "text only before the calls": ("Join every", 'delta.content or ""', '"" if calls else delta.content or ""'),
        "merges equal calls": (
            "the same arguments",
            "list(calls.values())",
            "list({str(call['function']): call for call in calls.values()}.values())",
        ),
    },
    "join_stream": {
        "overwrites": ("Every fragment adds to the arguments", '["arguments"] +=', '["arguments"] ='),
        "needs an index": ("`index` is `None`", "ids[piece.index]", "ids[piece.index + 0]"),
        "empty list": ("refuses an empty list", "if calls:", "if True:"),
        "loses a call sent whole": (
            "first fragment can bring arguments",
            BY_KEY,
            '            calls[key]["function"]',
            '            else: calls[key]["function"]',
        ),
        "None for a call": ("yours is `None`", "list(calls.values())", "[None]"),
        "None for no calls": (
            "leave the key `tool_calls` out",
            "if calls:",
            "if True:",
            "list(calls.values())",
            "list(calls.values()) or None",
        ),
        "the dict of calls": ("should be a list", "list(calls.values())", "calls"),
        "one fragment a chunk": ("Go through all of it", "delta.tool_calls or []", "(delta.tool_calls or [])[:1]"),
        "text or calls": (
            "both text and a fragment",
            BY_KEY,
            "for piece in",
            "if delta.content: continue\n        for piece in",
        ),
        "index 0 is false": (
            "`index` says which call",
            BY_KEY,
            "piece.index if piece.index is not None else piece.id or key",
            "piece.index or piece.id or key",
        ),
        "a call for each id seen": ("repeats the id and name", BY_KEY, "key not in calls", "piece.id"),
        "keyed by name": ("your message has", BY_KEY, "piece.id or key", "piece.function.name or key"),
        "strips the text": ("as it is", BY_KEY, 'delta.content or ""', '(delta.content or "").strip()'),
        "None as text": ("`None`", BY_KEY, 'delta.content or ""', "delta.content"),
        "stops at an empty chunk": ("Skip it", "continue", "break"),
        "reads the stream twice": (
            "The content should be",
            "    for chunk in",
            "    len(list(chunks))\n    for chunk in",
        ),
        "parsed arguments": (
            "stay a string",
            "    if calls:",
            "    for c in calls.values(): c['function']['arguments'] = json.loads(c['function']['arguments'])\n"
            "    if calls:",
        ),
        "newest call first": ("where that call stands", "list(calls.values())", "list(calls.values())[::-1]"),
        "no type": ("`type` should be", '"type": "function", ', ""),
        "the last call gets everything": (
            "`index` says which call",
            BY_KEY,
            'calls[key]["function"]',
            'list(calls.values())[-1]["function"]',
        ),
        "one inner dict for all": (
            "name` should be",
            BY_KEY,
            "    for chunk in",
            "    function = {}\n    for chunk in",
            'function = {"name": piece.function.name, "arguments": ""}',
            'function.update(name=piece.function.name, arguments="")',
        ),
        "the name overwritten": (
            "name` should be",
            BY_KEY,
            '            calls[key]["function"]["a',
            '            calls[key]["function"]["name"] = piece.function.name\n            calls[key]["function"]["a',
        ),
        "skips a piece that it has seen": (
            "arguments` should be",
            BY_KEY,
            '            calls[key]["function"]["a',
            '            if calls[key]["function"]["arguments"].endswith(piece.function.arguments): continue\n'
            '            calls[key]["function"]["a',
        ),
        "indexes the chunks": ("one at a time", "for chunk in chunks:", "for chunk in chunks[1:]:"),
    },
}

EQUIVALENT = {
    "join_reply": {
        ONE_CHOICE: ["0 -> -1 in chunk.choices[0]"],
        "The two statements do not depend on each other.": [
            "move down: message = {'role': 'assistant', 'content'...",
            "move down: message['content'] += delta.content or ''",
        ],
        "The last chunk's list is the whole list.": ["indent: if calls"],
    },
    "join_stream": {
        ONE_CHOICE: ["0 -> -1 in chunk.choices[0]"],
        "The two statements do not depend on each other.": [
            "move down: calls = {}",
            "move down: calls[call_id]['function']['arguments'] +...",
            "move down: for field in ('content', 'reasoning_conte...",
            "move down: message = {'role': 'assistant', 'content'...",
        ],
        "The last chunk's list is the whole list.": ["indent: if calls"],
        "A message with calls needs no content.": [
            "'content' -> '' in {'role': 'assistant', 'content': ''}",
            "{'role': 'assistant', 'content': ''} -> {'role': 'assistant'}",
        ],
        "The task does not list this habit of servers. test_solutions.py holds the shown solution to it.": [
            "'' -> 'x' in message.get(field, '')",
            "'reasoning_content' -> '' in ('content', 'reasoning_content')",
            "('content', 'reasoning_content') -> ('content',)",
            "drop: calls[call_id].update(piece.model_extra)",
            "f'call_{len(calls)}' -> ''",
            "only once: for field in ('content', 'reasoning_conte...",
            "piece.function.arguments or '' -> piece.function.arguments",
            "piece.id or f'call_{len(calls)}' -> piece.id",
        ],
    },
}
