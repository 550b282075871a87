"""Take the local model from nothing to ready, or back. Any step may be cut short and run again."""

import json
import shutil
from contextlib import AbstractContextManager, closing, suppress
from pathlib import Path

import psutil
from filelock import FileLock, Timeout

from .engine import drop_page_cache, generate, running_engine
from .errors import LOW_DISK, MEANWHILE, LocalModelError
from .home import Home, folder_setting, read_json
from .model import GRANITE, Model
from .progress import needs, say, size_text
from .sharing import server_stopped

_PROGRAM_SIZE = 80_000_000
_MEMORY_MARGIN = 1.25  # for the system and Jupyter
_CONTAINER_LIMITS = (Path("/sys/fs/cgroup/memory.max"), Path("/sys/fs/cgroup/memory/memory.limit_in_bytes"))


def is_prepared(home: Home) -> bool:
    """Also false once a cache cleaner, or an uninstaller, has taken a part away."""
    note = read_json(home.ready)
    return note.get("revision") == home.model.revision and all(Path(path).is_file() for path in note["files"])


def prepare(home: Home) -> None:
    if not is_prepared(home):
        with _preparation_lock(home):
            if not is_prepared(home):  # unless the holder of the lock has just done it
                with server_stopped(home):
                    _make(home, folder_setting("COURSE_LOCAL_WEIGHTS"))


def fill_folder(home: Home, folder: Path) -> None:
    """Download all that COURSE_LOCAL_WEIGHTS can supply."""
    from . import program, weights

    say(f"Downloading {home.model.title}: {size_text(home.model.download_size)}, into {folder}")
    weights.download(home.model, _weights_inside(folder, home.model))
    with _preparation_lock(home):
        program.pack(home, folder)


def remove(home: Home) -> None:
    with _preparation_lock(home), server_stopped(home):
        home.ready.unlink(missing_ok=True)
    shutil.rmtree(home.folder)


def _make(home: Home, offline_folder: Path | None) -> None:
    from . import conversion, program, weights

    model = home.model
    home.ready.unlink(missing_ok=True)
    converted = home.downloads / "model.gguf"
    converted.unlink(missing_ok=True)
    shutil.rmtree(home.store, ignore_errors=True)
    home.downloads.mkdir(exist_ok=True)
    _require_memory(model)
    _require_space(home, offline_folder)
    say(_plan(home, offline_folder))

    source = _weights_inside(offline_folder, model) if offline_folder else home.downloads
    if offline_folder:
        weights.verify(model, source)
    ollama = program.obtain(home, offline_folder)
    if not offline_folder:
        weights.download(model, source)
    conversion.convert(model, source, converted)
    shutil.copyfile(source / model.template.name, home.template)
    say("  Trying the model")
    with running_engine(ollama, home) as engine:
        engine.import_weights(converted)
        drop_page_cache(source)
        drop_page_cache(home.folder)
        with closing(engine.connection()) as connection:
            list(generate(connection, model, "Hello", {"num_predict": 1, "num_thread": 1}))

    files = [ollama, home.template, *filter(Path.is_file, home.store.rglob("*"))]
    note = {"revision": model.revision, "program": ollama, "files": files}
    home.ready.write_text(json.dumps(note, default=str), "utf-8")
    shutil.rmtree(home.downloads, ignore_errors=True)
    say(f'{model.title} is ready, as connect("{model.name}"). From now on it needs no network.')


def _weights_inside(offline_folder: Path, model: Model) -> Path:
    """The models' files have the same names, so only the usual model's can lie at the top."""
    return offline_folder if model is GRANITE else offline_folder / model.id


def _plan(home: Home, offline_folder: Path | None) -> str:
    model = home.model
    origin = offline_folder or "Hugging Face, and Ollama, which runs them, from conda-forge (80 MB on disk)"
    return (
        f"Setting up {model.maker}'s {model.title}. This happens once, and you can interrupt it and go on later.\n"
        f"  It needs {needs(model)}.\n"
        f"  The weights come from {origin}.\n"
        f"  It is kept in {home.folder}"
    )


def _require_memory(model: Model) -> None:
    """This goes by all the memory that there is, since other programs can be closed."""
    sizes = [psutil.virtual_memory().total]
    for limit in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):  # outside a container there is no file, or no number in it
            sizes.append(int(limit.read_bytes()))
    needed = model.memory * _MEMORY_MARGIN
    if min(sizes) < needed:
        raise LocalModelError(
            f"{model.title} takes {size_text(model.memory)} of memory, so it needs a machine with {size_text(needed)}. "
            f"This one has {size_text(min(sizes))}, and nothing was downloaded. {MEANWHILE}"
        )


def _require_space(home: Home, offline_folder: Path | None) -> None:
    model = home.model
    needed = 2 * (model.converted_size + _PROGRAM_SIZE)  # each exists twice for a moment, as it is copied into place
    if not offline_folder:
        arrived = [path for file in model.files for path in home.downloads.glob(f"{file.name}*")]
        needed += model.download_size - sum(path.stat().st_size for path in arrived)
    free = shutil.disk_usage(home.folder).free
    if free < needed:
        raise LocalModelError(
            f"Setting up {model.title} takes {size_text(needed)} of disk for a few minutes, "
            f"and {home.folder} has {size_text(free)} free. {LOW_DISK}"
        )


def _preparation_lock(home: Home) -> AbstractContextManager[object]:
    home.folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(home.lock("preparing"))
    try:
        return lock.acquire(timeout=0.5)
    except Timeout:
        say("Another notebook or terminal is setting up the local model. Waiting for it.")
        return lock.acquire(poll_interval=0.2)
