"""Make a real `openai` client for each back end: rules, a script, the local model, a live server or a saved run."""

import os
from collections.abc import Sequence

from openai import AsyncOpenAI, OpenAI

from ._internal.backends import local
from ._internal.backends.live import live_backend
from ._internal.backends.local.model import MODELS
from ._internal.backends.practice import PRACTICE, practice_backend
from ._internal.backends.replay import replay_backend
from ._internal.backends.scripted import WrittenFailure, WrittenReply, scripted_backend
from ._internal.history.run import Run
from ._internal.transport.backend import Backend
from ._internal.transport.clients import async_client_for, client_for
from ._internal.transport.settings import announce, setting, warn, warn_of_unread_lines

RECORDED = "recorded"


def connect(
    model: str | None = None,
    *,
    base_url: str | None = None,
    api_key: str | None = None,
    max_requests: int | None = 25,
    script: str | Sequence[str] | None = None,
    default: str = PRACTICE,
    timeout: float | None = None,
) -> tuple[OpenAI, str]:
    """A client and a model name: of `model`, or else of the setting COURSE_MODEL, or else of `default`."""
    backend = _choose(model, base_url, api_key, script, default)
    return client_for(backend, max_requests, timeout), backend.model


def connect_async(
    model: str | None = None,
    *,
    base_url: str | None = None,
    api_key: str | None = None,
    max_requests: int | None = 25,
    script: str | Sequence[str] | None = None,
    default: str = PRACTICE,
    timeout: float | None = None,
) -> tuple[AsyncOpenAI, str]:
    """As `connect`, for code that uses `await`."""
    backend = _choose(model, base_url, api_key, script, default)
    return async_client_for(backend, max_requests, timeout), backend.model


def scripted(
    replies: Sequence[WrittenReply | WrittenFailure], *, in_order: bool = False, max_requests: int | None = 25
) -> tuple[OpenAI, str]:
    """A client that gives these replies in turn. Each is a text, or a list of (name, arguments).

    A status, such as 429 or (400, "context_length_exceeded"), is a request that fails once.
    The history says which reply is due. With `in_order`, each request gets the next one, whatever its history.
    """
    backend = scripted_backend(replies, in_order)
    return client_for(backend, max_requests), backend.model


def scripted_async(
    replies: Sequence[WrittenReply | WrittenFailure], *, in_order: bool = False, max_requests: int | None = 25
) -> tuple[AsyncOpenAI, str]:
    """As `scripted`, for code that uses `await`."""
    backend = scripted_backend(replies, in_order)
    return async_client_for(backend, max_requests), backend.model


def replay(
    path: str | os.PathLike[str], *, compare_tools: bool = False, compare_results: bool = True
) -> tuple[OpenAI, str]:
    """A client that gives back the replies of a saved run, and the name of the model that wrote them."""
    backend = replay_backend(Run.load(path), compare_tools, compare_results)
    announce(backend.label)
    return client_for(backend), backend.model


def _choose(
    model: str | None, base_url: str | None, api_key: str | None, script: str | Sequence[str] | None, default: str
) -> Backend:
    """A key alone never picks a live model, and a named model never falls back to another."""
    if script and (model or PRACTICE).lower() != PRACTICE:
        raise ValueError('A script stages the practice model alone. Use connect("practice", script=...).')
    by_settings = not (model or script)
    if by_settings:
        warn_of_unread_lines()
    named = setting("COURSE_MODEL") if by_settings else model or PRACTICE
    name = named or default
    is_at_a_server = named and name.lower() != PRACTICE and (base_url or setting("OPENAI_BASE_URL"))

    if name.lower() == PRACTICE:
        backend = practice_backend([script] if isinstance(script, str) else list(script or []))
    elif name.lower() in MODELS and not is_at_a_server:
        backend = local.local_backend(MODELS[name.lower()])
    elif name.lower() == RECORDED and not is_at_a_server:
        from ._internal.backends.recorded import recorded_backend

        backend = recorded_backend()
    else:
        backend = live_backend(name, base_url, api_key)
        announce(backend.label, by_settings)
        return backend

    if not model and (base_url or api_key):
        warn(
            f"base_url and api_key are unused: this is the {backend.label}. Name the server's model: connect(NAME, ...)"
        )
    if not model or backend.model != PRACTICE:
        announce(backend.label, by_settings)
    return backend
