NOTE = '"[Old result removed. Call again if you need it.]"'
BY_POSITION = """
def stub_old_results(messages, keep):
    places = [at for at, message in enumerate(messages) if message["role"] == "tool"]
    old = places[: max(len(places) - keep, 0)]
    return [{**message, "content": "(removed)"} if at in old else message for at, message in enumerate(messages)]"""

RIGHT = {
    "stub_old_results": {
        "by position": (BY_POSITION,),
        "a note with the size": (NOTE, "f'{len(message[\"content\"])} characters were removed.'"),
        "backwards through a deep copy": (
            """
import copy
def stub_old_results(messages, keep):
    messages = copy.deepcopy(messages)
    for message in reversed(messages):
        if "tool_call_id" in message:
            keep -= 1
            if keep < 0:
                message["content"] = "Entfernt."
    return messages""",
        ),
    },
    "trim_history": {
        "by rounds, newest first": (
            """
def trim_history(messages, limit):
    rounds, kept = [], []
    for message in messages[2:]:
        if message["role"] == "assistant":
            rounds.append([])
        rounds[-1].append(dict(message))
    for whole in reversed(rounds):
        if 2 + len(whole) + len(kept) > limit:
            break
        kept = whole + kept
    return messages[:2] + kept""",
        ),
        "by the first place that fits": (
            """
def trim_history(messages, limit):
    for start in range(max(2, len(messages) - limit + 2), len(messages)):
        if messages[start].get("tool_calls"):
            return messages[:2] + messages[start:]
    return messages[:2]""",
        ),
        "pops from a copy": (
            """
import copy
def trim_history(messages, limit):
    kept = copy.deepcopy(messages)
    while len(kept) > limit:
        for _ in kept.pop(2)["tool_calls"]:
            kept.pop(2)
    return kept""",
        ),
    },
}

WRONG = {
    "stub_old_results": {
        "minus zero": ("it is still there", BY_POSITION, "max(len(places) - keep, 0)", "-keep"),
        "a negative end": ("one of the newest", BY_POSITION, "max(len(places) - keep, 0)", "len(places) - keep"),
        "counts messages": (
            "it is still there",
            BY_POSITION,
            "at in old",
            "at in places and at < len(messages) - 2 * keep",
        ),
        "by id": (
            "one of the newest",
            BY_POSITION,
            "at in old",
            "message.get('tool_call_id') in [messages[place]['tool_call_id'] for place in old]",
        ),
        "by equality": ("one of the newest", BY_POSITION, "at in old", "messages.index(message) in old"),
        "a shallow copy": ("or a message in it", "message = dict(message, content=", "message.update(content="),
        "drops the result": ("keeps its place", "old -= 1", "old -= 1; continue"),
        "rebuilds the result": (
            "all its other fields",
            "dict(message, content=",
            "dict(role='tool', tool_call_id=message['tool_call_id'], content=",
        ),
        "an empty note": ("a note in text", NOTE, '""'),
        "cuts without a word": ("take it for the whole", NOTE, "message['content'][:50]"),
        "a long note": ("at most 100", NOTE, "message['content'] + ' (old)'"),
        "stubs the calls too": (
            "is not a result",
            'if message["role"] == "tool" and',
            'if message["role"] != "user" and',
        ),
        "the same list": (
            "Return a new list",
            "    shorter = []",
            "    if old <= 0: return messages\n    shorter = []",
        ),
    },
    "trim_history": {
        "finds its place with index": (
            "equal messages",
            """
def trim_history(messages, limit):
    for message in messages[2:]:
        at = messages.index(message)
        if message["role"] == "assistant" and len(messages) - at + 2 <= limit:
            return messages[:2] + messages[at:]
    return messages[:2]""",
        ),
        "takes text for an answer": ("Drop no more", 'rest[0]["role"] == "tool"', 'rest[0]["content"]'),
        "splits a pair": ("separated a call from its result", ' or rest[0]["role"] == "tool"', ""),
        "drops the opening": ("first two messages always stay", "return opening + rest", "return rest"),
        "drops too much": ("Drop no more than you must", "> limit", ">= limit"),
        "the same list when it fits": (
            "the same list",
            "    opening, rest =",
            "    if len(messages) <= limit: return messages\n    opening, rest =",
        ),
        "deletes in place": (
            "changed the list",
            "return opening + rest",
            "messages[:] = opening + rest; return messages[:]",
        ),
        "minus zero": (
            "twice",
            "def trim_history(messages, limit):\n    return messages[:2] + messages[-(limit - 2):]",
        ),
        "a limit for the rest alone": ("count towards the limit", "len(opening) + ", ""),
        "two at a time": ("Drop no more than you must", "rest[1:]", "rest[2:]"),
        "the oldest kept": (
            "Drop the oldest first",
            "def trim_history(messages, limit):\n"
            "    while limit < len(messages) and messages[limit]['role'] == 'tool': limit -= 1\n"
            "    return messages[:limit]",
        ),
        "skips a big round for an older one": (
            "Drop the oldest first",
            *RIGHT["trim_history"]["by rounds, newest first"],
            "break",
            "continue",
        ),
        "newest first": (
            "changed the order",
            *RIGHT["trim_history"]["by rounds, newest first"],
            "whole + kept",
            "kept + whole",
        ),
        "a nested list": ("join two lists", "opening + rest", "[*opening, rest]"),
        "a dot on a dict": ("square brackets", 'rest[0]["role"]', "rest[0].role"),
        "one stray result dropped": (
            "separated a call",
            "def trim_history(messages, limit):\n    rest = messages[max(2, len(messages) - limit + 2):]\n"
            "    return messages[:2] + rest[bool(rest) and rest[0]['role'] == 'tool':]",
        ),
        "reaches back for the call": (
            "count towards the limit",
            "def trim_history(messages, limit):\n    start = max(2, len(messages) - limit + 2)\n"
            "    while start < len(messages) and messages[start]['role'] == 'tool': start -= 1\n"
            "    return messages[:2] + messages[start:]",
        ),
        "no test for the end": ("IndexError", "rest and (", "("),
        "a summary": (
            "none of the messages",
            "opening + rest",
            "opening + [{'role': 'user', 'content': '(trimmed)'}] * (len(rest) + 2 < len(messages)) + rest",
        ),
    },
}

EQUIVALENT = {
    "stub_old_results": {
        "The two statements do not depend on each other.": [
            "move down: message = dict(message, content='[Old res...",
            "move down: old = sum((message['role'] == 'tool' for ...",
        ]
    },
}
