"""What usually lies behind an exception in a tool loop."""

import re

_NO_AWAIT = "An `async` function runs only when you `await` it, inside an `async def` of your own."
_NO_DICT = "The `openai` package's objects take a dot, as in `msg.content`, and not square brackets."

# A pattern for Python's message, and the cause. The first that fits is given.
_USUAL_CAUSES = {
    "'str' object has no attribute 'read'": "`json.load` reads a file. For a string, it is `json.loads`.",
    "'NoneType' .* 'append'": "`append` changes the list and returns `None`. Do not assign its result.",
    "'coroutine' object has no": f"{_NO_AWAIT} To use a part of what it gives, write `(await f()).part`.",
    "coroutine": _NO_AWAIT,
    "name '(true|false|null)'": "The arguments are JSON, not Python. Parse them with `json.loads`, and never run them.",
    "a mapping, not str|string indices": "JSON, such as a call's `arguments`, is a string. Parse it with `json.loads`.",
    "'NoneType' object": "Something on this line is `None`. Does a function of yours end without a `return`?",
    "attribute 'finish_reason'": "It belongs to the choice: `response.choices[0].finish_reason`.",
    "Responses.create.*'messages'": "This API calls the history `input`.",
    "requires string as left operand": "`in` looks for text in text, so put the number in quotes, or use `str`.",
    "'(ChatCompletion|Choice)' object has no": "The message is further in, at `response.choices[0].message`.",
    "'Response' object has no": "This API's reply is the list `response.output`.",
    "'ResponseFunctionToolCall' object has no": "These calls are flat: `call.call_id`, `call.name`, `call.arguments`.",
    "'Response(Reasoning|Output).* has no": "Not every item of `response.output` is a call. Test each item's `type`.",
    "ToolCall' object has no": "A call has `call.id`, `call.function.name` and `call.function.arguments`.",
    "'str' object is not callable": "A name is only a string. Look the function up first: `functions[name]`.",
    "'dict' .* 'append'": "This is one dict, where a list is needed: `[message]`.",
    "'tuple' object has no": "A `for` over a response object gives its fields. Loop over the list in it.",
    "'ChatCompletionMessage' .*(subscriptable|'get')": f"{_NO_DICT} For a list of dicts, append `msg.to_dict()`.",
    "'dict' object has no": 'A dict takes square brackets, as in `message["role"]`, and not a dot.',
    "iterator' .* subscriptable": "A stream gives its parts one at a time. Go through it with `for`.",
    "'function' .* subscriptable": "A function takes round brackets, and not square ones.",
    "is not subscriptable": _NO_DICT,
    "not JSON serializable": "Only plain data can be sent: a tool's schema or its result, and not the function.",
    "keyword argument 'max_steps'": "Your function needs the starter's parameter `max_steps`.",
    "is not defined": "Check the spelling, and that the cell which defines or imports that name has run.",
}


def usual_cause(error_words: str) -> str:
    return next((cause for pattern, cause in _USUAL_CAUSES.items() if re.search(pattern, error_words)), "")
