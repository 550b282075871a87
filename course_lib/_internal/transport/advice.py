"""The next step for each failure that people meet with a real server."""

import re

import httpx2

SUGGESTED_MODEL = "gpt-5.4-mini"

NO_KEY = (
    "The model {model!r} is live, and no API key is set. Put OPENAI_API_KEY in the file .env, or set "
    "OPENAI_BASE_URL there for a server of your own, which needs no key. "
    'The models "practice" and "local" need no key either.'
)
ODD_KEY = (
    "The API key holds a space, a curly quote or another character that no key has. "
    "Copy it into OPENAI_API_KEY again, with nothing around it."
)
ODD_URL = "OPENAI_BASE_URL must start with http:// or https://, as in http://localhost:11434/v1."
KEY_AS_MODEL = (
    "The model's name looks like an API key, so it was not sent or shown. The first argument of connect(), like "
    f"COURSE_MODEL, is a name such as {SUGGESTED_MODEL}. The key belongs in .env, as OPENAI_API_KEY."
)
FUNCTION_AS_TOOL = (
    "`tools` holds the function `{name}` itself, and an object of type function is not JSON serializable. The model "
    "reads only descriptions: put a schema in `TOOLS`, as in lesson 01, and the function in `FUNCTIONS[{name!r}]`."
)
PAIR_AS_CLIENT = "connect() returns two things: client, MODEL = connect()"
FRAMEWORK_AS_CLIENT = (
    "A framework keeps its client inside. LangChain's ChatOpenAI has `.root_client`, and `.root_async_client` for "
    "async code. A pydantic-ai model has `.client`. docs/clients.md shows both."
)
TRY_AGAIN = "The fault is on the server's side. Run the cell again in a minute, or choose another model."
WEB_PAGE = (
    "If it is a sign-in page, sign in to this network in a browser. Otherwise check that OPENAI_BASE_URL is the "
    "address of the API, which usually ends in /v1, and not of a website."
)
NO_REPLY = "Run the cell again. If this stays, check that OPENAI_BASE_URL is an OpenAI-compatible API."
TOO_SLOW = "It may be overloaded, or still loading the model. Run the cell again, or pass a higher `timeout`."
HUNG_UP = (
    "Run the cell again. If this stays, the server may be crashing, so read its log, or a proxy or firewall "
    "may be cutting the connection."
)

_OUT_OF_CREDIT = r"insufficient_quota|credit_balance|spend_limit|^402"

# (a pattern for "status path body", the advice); the first that matches is used
_ADVICE = [
    (
        _OUT_OF_CREDIT,
        "The account's credit or spending limit is used up, so waiting will not help. "
        "Add credit with the provider, or set COURSE_MODEL=practice.",
    ),
    (
        r"^401|invalid_api_key|api.key.(not.valid|invalid|expired)|pass a valid api key",
        "The server did not accept the API key, or needs one. Check OPENAI_API_KEY, then run connect() again. "
        "A key is sent only to the OPENAI_BASE_URL that is set with it: put both in .env, or both in the environment.",
    ),
    (
        r"^400.*tools with reasoning",
        'This model takes no tools here while it reasons. Pass reasoning_effort="none" to create() or run_agent, '
        f"use the Responses API (lesson 10), or set COURSE_MODEL={SUGGESTED_MODEL}.",
    ),
    (
        r"not support tools|support tool (use|calling)|tool (use|calling).{0,9} not supported|--jinja|auto-tool-choice",
        "This model or server is not set up for tools. Set COURSE_MODEL to a model that supports them, "
        "or start the server with the flag that it names.",
    ),
    (
        r"model_not_found|DeploymentNotFound|no endpoints found|not a valid model"
        r"|^[24].*model.{0,99}(not found|not exist|deprecated|decommissioned|retired)",
        "The model is unknown here, or retired. Check the spelling of COURSE_MODEL. OpenAI offers "
        f"{SUGGESTED_MODEL}; with Ollama, `ollama pull` the model first.",
    ),
    (
        r"context_length_exceeded|exceed_context_size|maximum context length|^413",
        "The history is too long for this model. Shorten large results, or trim the history as in lesson 07.",
    ),
    (r"tool_use_failed", "The model wrote a call that the server could not read. Ask again, or simplify the schema."),
    (
        r"^(404|405|501) \S*/responses ",
        "This server may have no Responses API, as many have not. If client.chat.completions works, the address is "
        "right: use that API here. If it fails too, check OPENAI_BASE_URL.",
    ),
    (r"^(404|405|3)", "The server has nothing at this address. Check OPENAI_BASE_URL, which usually ends in /v1."),
    (
        r"^(403|407)",
        "Access was denied. The key may not be allowed this model or this region, or a proxy or firewall may be "
        "in the way. Check the provider's settings, or try another network.",
    ),
    (r"^429|rate.limit", "You are sending requests faster than the account allows. Wait a minute, then run it again."),
    (r"^5|^408", TRY_AGAIN),
    (r"^4", "Change what it names. If that is a message, show(messages) marks the one at fault."),
]


def for_status(status: int, url_path: str, body: str) -> str:
    text = f"{status} {url_path} {body[:2000]}"
    return next((advice for pattern, advice in _ADVICE if re.search(pattern, text, re.I | re.S)), "")


def for_words(body: str) -> str:
    """For an error that came with no status of its own, though its body may name one."""
    status = re.search(r"""["']code["']: ?["']?(\d{3})\b""", body[:2000])
    return for_status(int(status[1]) if status else 200, "", body)


def is_out_of_credit(status: int, body: str) -> bool:
    return bool(re.search(_OUT_OF_CREDIT, f"{status} {body[:2000]}"))


def if_unreachable(url: httpx2.URL, words: str) -> str:
    if "certificate" in words.lower():
        return (
            "Its certificate is not trusted here. Check this computer's clock. On a network that inspects traffic, or "
            "for a server of your own, ask for its certificate and name that file in the variable SSL_CERT_FILE."
        )
    if re.search("ssl|tls", words, re.I):
        return "It does not speak HTTPS on this port. For a server of your own, try http:// in OPENAI_BASE_URL."
    if is_on_this_machine(url):
        command = " with `ollama serve`" if url.port == 11434 else ""
        return f"Start the server{command}, or check the port in OPENAI_BASE_URL. COURSE_MODEL=practice works offline."
    return "Check your network, and the spelling of OPENAI_BASE_URL. COURSE_MODEL=practice works offline."


def is_on_this_machine(url: httpx2.URL) -> bool:
    return bool(re.fullmatch(r"(.+\.)?localhost|127(\.\d+){3}|0\.0\.0\.0|::1", url.host))
