"""Find and replace the user's files."""

import tempfile
from pathlib import Path

_ENV_NAMES = (".env", ".env.txt")  # Notepad adds ".txt" to a new file's name


def env_files(start: Path = Path()) -> list[Path]:
    """The settings files of the nearest folder that has any."""
    start = start.absolute()
    for folder in (start, *start.parents):
        if paths := [folder / name for name in _ENV_NAMES if (folder / name).is_file()]:
            return paths
    return []


def replace_file(path: Path, content: bytes, mode: int | None = None) -> None:
    """Write in one step, so that a failure leaves the old file whole.

    A file that exists keeps its permissions, unless `mode` is given. A link still points to it.
    """
    path = path.resolve()
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder, path.name)
        draft.write_bytes(content)
        if mode or path.exists():
            draft.chmod(mode or path.stat().st_mode)
        draft.replace(path)
