"""Any OpenAI-compatible server, once its settings make sense."""

import re

import httpx2
import openai

from ..keys import remember, without_keys
from ..notebook import in_browser, needs_full_course
from ..transport.advice import KEY_AS_MODEL, NO_KEY, ODD_URL
from ..transport.backend import Backend, Server
from ..transport.failures import keep_short, refuse_an_odd_key
from ..transport.settings import OPENAI_URL, account_for, key_for, setting

_UNPREFIXED_KEY = re.compile(r"[A-Za-z0-9]{32,}")  # as Mistral's and Azure's are


def live_backend(model: str, base_url: str | None, api_key: str | None) -> Backend:
    if in_browser():
        raise keep_short(openai.OpenAIError(needs_full_course("A model at a server")))
    url = base_url or setting("OPENAI_BASE_URL") or OPENAI_URL
    key = (key_for(url) if api_key is None else api_key).strip()
    remember(key)
    if without_keys(model) != model or _UNPREFIXED_KEY.fullmatch(model) or "API_KEY=" in model.upper():
        raise keep_short(openai.OpenAIError(KEY_AS_MODEL))
    if not re.match(r"https?://\w|https?://\[", url):
        raise keep_short(openai.OpenAIError(ODD_URL))
    if not key and url.rstrip("/") == OPENAI_URL:
        raise keep_short(openai.OpenAIError(NO_KEY.format(model=model)))
    refuse_an_odd_key(key)
    server = Server(url, key, account=account_for(url))
    return Backend(f"live model: {model} at {httpx2.URL(url).host}", model, server, has_real_tokens=True)
