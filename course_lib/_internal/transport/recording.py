"""Record any `openai` client for the length of a block, and leave it as it was found."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext

from openai import AsyncOpenAI, OpenAI

from ..history.run import Run
from ..keys import remember_keys_of
from .adapter import intercepting
from .clients import backend_of
from .interception import Interceptor
from .recorder import Recorder


@contextmanager
def recording(client: OpenAI | AsyncOpenAI, on_change: Callable[[], None] = lambda: None) -> Iterator[Run]:
    """Collect the exchanges made inside the block, also by the copies that `with_options` makes."""
    interceptor = getattr(client, "interceptor", None) or Interceptor(backend_of(client))
    remember_keys_of(client)
    if interceptor.budget:
        interceptor.budget.restart_after_an_answer()
    run = Run(interceptor.backend.label, has_real_tokens=interceptor.backend.has_real_tokens)
    interceptor.recorders.append(recorder := Recorder(run, on_change))
    with nullcontext() if interceptor.budget else intercepting(client, interceptor):
        try:
            yield run
        finally:
            interceptor.recorders.remove(recorder)
