"""Record any `openai` client for the length of a block, and leave it as it was found."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from openai import AsyncOpenAI, OpenAI

from ..history.run import Run
from ..keys import remember_keys_of, remember_set_keys
from .adapter import intercepted
from .clients import backend_of
from .recorder import Recorder, enclosing


@contextmanager
def recording(
    client: OpenAI | AsyncOpenAI, on_change: Callable[[], None] = lambda: None, run_class: type[Run] = Run
) -> Iterator[Run]:
    """Collect the exchanges made inside the block, also by the copies that `with_options` makes."""
    backend = backend_of(client)
    remember_keys_of(client)
    remember_set_keys()
    run = run_class(backend.label, has_real_tokens=backend.has_real_tokens)
    recorder = Recorder(run, on_change)
    with intercepted(client, backend, recorder):
        enclosing.set((*enclosing.get(), recorder))
        try:
            yield run
        finally:
            # Blocks can end in any order, so the variable cannot just be reset.
            enclosing.set(tuple(other for other in enclosing.get() if other is not recorder))
