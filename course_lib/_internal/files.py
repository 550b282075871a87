"""Replace a file in one step, so that a failure leaves the old one whole."""

import tempfile
from pathlib import Path


def replace_file(path: Path, content: bytes, mode: int | None = None) -> None:
    """A file that exists keeps its permissions, unless `mode` is given. A link still points to it."""
    path = path.resolve()
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder, path.name)
        draft.write_bytes(content)
        if mode or path.exists():
            draft.chmod(mode or path.stat().st_mode)
        draft.replace(path)
