"""Try a choice of model with one request, and make it the course's setting."""

import asyncio
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...toolbox import WEATHER_TOOL
from ..files import replace_file
from ..notebook import in_browser
from ..transport import settings
from ..transport.clients import async_client_for
from ..transport.settings import OPENAI_URL, is_same_server, key_for, setting
from ..wording import in_words
from .live import live_backend
from .local import local_backend
from .local.model import MODELS
from .practice import practice_backend

OLLAMA_URL = "http://localhost:11434/v1"
PROVIDERS = {
    "OpenAI": OPENAI_URL,
    "Anthropic": "https://api.anthropic.com/v1",
    "DeepSeek": "https://api.deepseek.com",
    "Gemini": "https://generativelanguage.googleapis.com/v1beta/openai",
    "Groq": "https://api.groq.com/openai/v1",
    "Mistral": "https://api.mistral.ai/v1",
    "OpenRouter": "https://openrouter.ai/api/v1",
    "Another server": "",
}
QUESTION = "What is the weather in Tokyo?"
_SECONDS_TO_REPLY = 120  # a server may have to load its model first


@dataclass(frozen=True)
class Choice:
    model: str  # empty: each lesson takes its own default
    url: str = ""  # empty: one of the course's own models
    key: str = field(default="", repr=False)


async def try_out(choice: Choice) -> Any:
    """The model's reply to one question that needs a tool. Raises what a lesson would meet."""
    if choice.url:
        backend = live_backend(choice.model, choice.url, choice.key)
    elif not choice.model:
        backend = practice_backend([])
    elif in_browser():  # no thread can start there
        backend = local_backend()
    else:
        backend = await asyncio.to_thread(local_backend, MODELS[choice.model])
    async with async_client_for(backend, timeout=_SECONDS_TO_REPLY) as client:
        messages: Any = [{"role": "user", "content": QUESTION}]
        response = await client.chat.completions.create(model=backend.model, messages=messages, tools=[WEATHER_TOOL])
    return response.choices[0].message


def save(choice: Choice) -> Path:
    """Write the choice, and read it back as `connect()` will. If any part is not in effect, undo all of it."""
    path = settings.file_to_write()
    # Whoever keeps a key in the environment does not want it in a file.
    is_exported = is_same_server(choice.url, os.environ.get("OPENAI_BASE_URL", ""))
    key = "" if is_exported and choice.key == os.environ.get("OPENAI_API_KEY", "").strip() else choice.key
    lines = {"COURSE_MODEL": choice.model, "OPENAI_BASE_URL": "" if choice.url == OPENAI_URL else choice.url}
    old_url = next(
        (file.values.get("OPENAI_BASE_URL", "") for file in settings.settings_files() if file.path == path), ""
    )
    if not is_same_server(old_url, choice.url):  # left behind, the old server's secrets would go to the new one
        lines |= dict.fromkeys(["OPENAI_API_KEY", settings.CUSTOM_HEADERS, *settings.ACCOUNT_SETTINGS.values()], "")
    if choice.url:
        lines["OPENAI_API_KEY"] = key
    before = path.read_bytes() if path.exists() else None
    settings.write_settings(path, lines)
    if not (overruled := _not_in_effect(choice)):
        return path
    if before is None:
        path.unlink()
    else:
        replace_file(path, before)
    if exported := [name for name in overruled if name in os.environ]:
        raise ValueError(f"Your environment sets {in_words(exported)}, and wins. Unset that, and restart JupyterLab.")
    raise ValueError(f"{in_words(overruled)} could not be read back. Look for a second .env or .env.txt near {path}.")


def _not_in_effect(choice: Choice) -> list[str]:
    url = setting("OPENAI_BASE_URL")
    in_effect = {
        "COURSE_MODEL": setting("COURSE_MODEL") == choice.model,
        # With an address, "local" would name a model of that server.
        "OPENAI_BASE_URL": is_same_server(url, choice.url) if choice.url else not (url and choice.model),
        "OPENAI_API_KEY": not choice.url or key_for(choice.url) == choice.key,
    }
    return [name for name, is_so in in_effect.items() if not is_so]
