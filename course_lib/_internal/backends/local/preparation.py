"""Take the local model from nothing to ready, or back. Any step may be cut short and run again."""

import json
import shutil
from contextlib import AbstractContextManager, closing
from pathlib import Path

from filelock import FileLock, Timeout

from .engine import drop_page_cache, generate, running_engine
from .errors import LOW_DISK, LocalModelError
from .home import Home, folder_setting, read_json
from .model import FILES, REVISION, TEMPLATE, TITLE, WEIGHTS_SIZE
from .progress import megabytes, say
from .sharing import server_stopped

_CONVERTED_SIZE = 380_000_000
_PROGRAM_SIZE = 80_000_000
_PROGRAM_DOWNLOAD = 25_000_000


def is_prepared(home: Home) -> bool:
    """Also false once a cache cleaner, or an uninstaller, has taken a part away."""
    note = read_json(home.ready)
    return note.get("revision") == REVISION and all(Path(path).is_file() for path in note["files"])


def prepare(home: Home) -> None:
    if not is_prepared(home):
        with _preparation_lock(home):
            if not is_prepared(home):  # unless the holder of the lock has just done it
                with server_stopped(home):
                    _make(home, folder_setting("COURSE_LOCAL_WEIGHTS"))


def fill_folder(home: Home, folder: Path) -> None:
    """Download all that COURSE_LOCAL_WEIGHTS can supply."""
    from . import program, weights

    weights.download(folder)
    with _preparation_lock(home):
        program.pack(home, folder)


def remove(home: Home) -> None:
    with _preparation_lock(home), server_stopped(home):
        home.ready.unlink(missing_ok=True)
    shutil.rmtree(home.folder)


def _make(home: Home, offline_folder: Path | None) -> None:
    from . import conversion, program, weights

    home.ready.unlink(missing_ok=True)
    converted = home.downloads / "model.gguf"
    converted.unlink(missing_ok=True)
    shutil.rmtree(home.store, ignore_errors=True)
    home.downloads.mkdir(exist_ok=True)
    if offline_folder:
        weights.verify(offline_folder)
    _require_space(home, offline_folder)
    say(_plan(home, offline_folder))

    ollama = program.obtain(home, offline_folder)
    if not offline_folder:
        weights.download(home.downloads)
    source = offline_folder or home.downloads
    say("  Converting the weights, and trying them")
    conversion.convert(source, converted)
    shutil.copyfile(source / TEMPLATE.name, home.template)
    with running_engine(ollama, home) as engine:
        engine.import_weights(converted)
        drop_page_cache(source)
        drop_page_cache(home.folder)
        with closing(engine.connection()) as connection:
            list(generate(connection, "Hello", {"num_predict": 1, "num_thread": 1}))

    files = [ollama, home.template, *(path for path in home.store.rglob("*") if path.is_file())]
    home.ready.write_text(json.dumps({"revision": REVISION, "program": ollama, "files": files}, default=str), "utf-8")
    shutil.rmtree(home.downloads, ignore_errors=True)
    say("The local model is ready. From now on it needs no network.")


def _plan(home: Home, offline_folder: Path | None) -> str:
    download = f"{megabytes(WEIGHTS_SIZE)} from Hugging Face, and {megabytes(_PROGRAM_DOWNLOAD)} from conda-forge"
    return (
        f"Setting up the local model, IBM's {TITLE}. This happens once, and you can interrupt it and go on later.\n"
        f"  The weights, and Ollama to run them: {offline_folder or download}\n"
        f"  Kept: about {megabytes(_CONVERTED_SIZE + _PROGRAM_SIZE)}, in {home.folder}"
    )


def _require_space(home: Home, offline_folder: Path | None) -> None:
    arrived = sum(path.stat().st_size for file in FILES for path in home.downloads.glob(f"{file.name}*"))
    # The converted weights exist twice for a moment, as Ollama copies them.
    needed = 2 * _CONVERTED_SIZE + 2 * _PROGRAM_SIZE + (0 if offline_folder else WEIGHTS_SIZE - arrived)
    if (free := shutil.disk_usage(home.folder).free) < needed:
        raise LocalModelError(
            f"Setting up the local model takes {megabytes(needed)} of disk for a few minutes, "
            f"and {home.folder} has {megabytes(free)} free. {LOW_DISK}"
        )


def _preparation_lock(home: Home) -> AbstractContextManager[object]:
    home.folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(home.lock("preparing"))
    try:
        return lock.acquire(timeout=0.5)
    except Timeout:
        say("Another notebook or terminal is setting up the local model. Waiting for it.")
        return lock.acquire(poll_interval=0.2)
