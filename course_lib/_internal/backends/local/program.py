"""Find or fetch the program that runs the model: Ollama."""

import asyncio
import os
import platform
import re
import shutil
import subprocess
import tarfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

from .engine import environment_for, free_port
from .errors import MEANWHILE, OFFLINE, LocalModelError
from .home import Home
from .progress import say

_OLDEST = (0, 24)
_TESTED = "0.24.0"
_BUILDS = (f"ollama =={_TESTED} cpu*", f"ollama =={_TESTED}")  # the second is for builds that have other names
_CHANNEL = "conda-forge"
_SECONDS_TO_FETCH = 900
_PLATFORM = f"{platform.system()}-{platform.machine()}".lower()
_ARCHIVE = f"ollama-{_PLATFORM}.tar"
_INSTALL_IT = f"Install Ollama from ollama.com, so that it is on PATH, and try again. {MEANWHILE}"
# conda-forge puts the fast CPU libraries in lib/ollama, where only the Linux build looks. The others look here,
# starting from the program's folder, and without them run about four times slower.
_LIBRARY_FOLDERS = {"Windows": "lib/ollama", "Darwin": "."}


def obtain(home: Home, offline_folder: Path | None) -> str:
    """Our own copy of the tested version. One on PATH is the last resort, since later versions behave differently."""
    try:
        return _own_copy(home, offline_folder)
    except LocalModelError:
        on_path = shutil.which("ollama")
        if not on_path:
            raise
        version = re.search(r"(\d+)\.(\d+)\.\d+", _version_text(on_path, home) or "")
        if not version or (int(version[1]), int(version[2])) < _OLDEST:
            raise
        say(f"  The tested Ollama, {_TESTED}, could not be installed. Using {version[0]}, from PATH.")
        return on_path


def pack(home: Home, folder: Path) -> None:
    """Put this platform's build into a folder, for machines with no network."""
    if not _working_copy(home):
        _fetch(home)
    shutil.make_archive(str(folder / _ARCHIVE).removesuffix(".tar"), "tar", home.program)


def _own_copy(home: Home, offline_folder: Path | None) -> str:
    if not _working_copy(home):
        if offline_folder and (offline_folder / _ARCHIVE).is_file():
            _unpack(offline_folder / _ARCHIVE, home)
        else:
            _fetch(home)
    program = _working_copy(home)
    if not program:
        raise LocalModelError(f"Ollama was put into {home.program}, but it does not run on this machine. {_INSTALL_IT}")
    libraries = home.program / "lib" / "ollama"
    searched_folder = _LIBRARY_FOLDERS.get(platform.system())
    if searched_folder and libraries.is_dir():
        shutil.copytree(libraries, Path(program).parent / searched_folder, dirs_exist_ok=True)
    return program


def _working_copy(home: Home) -> str | None:
    """It only has to run: conda-forge's build for Windows prints no version number."""
    folders = [str(home.program / "bin"), str(home.program / "Library" / "bin")]
    program = shutil.which("ollama", path=os.pathsep.join(folders))
    if program and _version_text(program, home) is not None:
        return program
    return None


def _version_text(program: str, home: Home) -> str | None:
    """What `--version` prints, or None if the program does not run."""
    # It also asks a server for its version, so it gets an address where the user's own is not.
    environment = environment_for(program, home, free_port())
    try:
        return subprocess.check_output([program, "--version"], env=environment, timeout=60).decode(errors="replace")
    except (OSError, subprocess.SubprocessError):
        return None


def _unpack(archive: Path, home: Home) -> None:
    draft = _emptied(home.downloads / "ollama")
    try:
        with tarfile.open(archive) as files:
            files.extraction_filter = getattr(tarfile, "data_filter", None)  # Python has it from 3.11.4
            files.extractall(draft)
    except tarfile.TarError as error:
        raise LocalModelError(f"{archive} is damaged. Copy it again.") from error
    draft.replace(_emptied(home.program))


def _fetch(home: Home) -> None:
    draft = _emptied(home.downloads / "ollama")
    # A kernel's own thread is running an event loop already.
    with closing(asyncio.new_event_loop()) as loop, ThreadPoolExecutor(1) as thread:
        task = loop.create_task(_install_from_conda_forge(draft, home.downloads))
        try:
            thread.submit(loop.run_until_complete, task).result(_SECONDS_TO_FETCH)
        except TimeoutError:
            raise LocalModelError(f"Could not fetch Ollama from conda-forge: it took too long. {OFFLINE}") from None
        finally:
            loop.call_soon_threadsafe(task.cancel)
    draft.replace(_emptied(home.program))


async def _install_from_conda_forge(prefix: Path, cache: Path) -> None:
    import rattler
    from rattler.exceptions import GatewayError, InstallerError, SolverError

    gateway = rattler.Gateway(cache_dir=cache / "index")
    machine = rattler.VirtualPackage.detect()
    for build in _BUILDS:
        try:
            records = await rattler.solve([_CHANNEL], [build], gateway=gateway, virtual_packages=machine)
            await rattler.install(records, prefix, cache_dir=cache / "packages", show_progress=False)
        except SolverError:
            continue
        except (GatewayError, InstallerError) as error:
            cause = " ".join(str(error).split()).rstrip(".")
            raise LocalModelError(f"Could not fetch Ollama from conda-forge: {cause}. {OFFLINE}") from None
        return
    raise LocalModelError(f"conda-forge has no build of Ollama for this machine ({_PLATFORM}). {_INSTALL_IT}")


def _emptied(folder: Path) -> Path:
    if folder.exists():
        shutil.rmtree(folder)
    folder.parent.mkdir(parents=True, exist_ok=True)
    return folder
