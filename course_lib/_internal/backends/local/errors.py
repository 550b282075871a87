"""What can stand between a learner and the local model, with the next step for each."""

from collections.abc import Iterator
from contextlib import contextmanager

import openai

from ...transport.failures import keep_short

MEANWHILE = "Meanwhile, the lessons run as they are written, on recorded replies, if COURSE_MODEL is not set."
LOW_DISK = "Free some space, or set COURSE_LOCAL_HOME in .env to a folder on another disk, and try again."
LOW_MEMORY = (
    "Shut down the kernels of other notebooks, run `python start.py model stop` in a terminal, and try again. "
    "In a container, such as Binder, Ollama counts recently read files as used memory, and stopping it frees ours."
)
OFFLINE = (
    "Check the network or the proxy, and try again: what has arrived is kept. "
    f"For a room with no network, see COURSE_LOCAL_WEIGHTS in docs/models.md. {MEANWHILE}"
)


class LocalModelError(openai.OpenAIError):
    """The local model cannot be prepared or started."""


class EngineError(LocalModelError):
    def __init__(self, words: str, status: int = 500) -> None:
        super().__init__(words)
        self.status = status


class PromptTooLong(EngineError):
    """The prompt does not fit the model's context."""


@contextmanager
def explained() -> Iterator[None]:
    try:
        yield
    except LocalModelError as error:
        keep_short(error)
        raise
    except ImportError as error:
        words = (
            f"The local model needs the package {error.name}, which is missing or does not load here ({error}). "
            "In the course's folder, run `python start.py model`, which installs it. With plain pip, run "
            f"`pip install -r requirements-local.txt`. {MEANWHILE}"
        )
        raise keep_short(LocalModelError(words)) from error
    except OSError as error:
        words = (
            f"The local model could not be set up: {error}. If its folder or its disk is the trouble, "
            f"set COURSE_LOCAL_HOME in .env to a folder that you can write to. {MEANWHILE}"
        )
        raise keep_short(LocalModelError(words)) from error
