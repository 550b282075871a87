"""The one folder that holds everything of one local model's."""

from pathlib import Path

from platformdirs import user_cache_path

from ...json_data import Json, parse_json
from ...transport.settings import setting, settings_files
from .model import GRANITE, Model


class Home:
    def __init__(self, folder: Path, model: Model) -> None:
        self.model = model
        self.folder = folder
        self.downloads = folder / "downloads"
        self.program = folder / "ollama"
        self.store = folder / "models"
        self.template = folder / model.template.name
        self.ready = folder / "ready.json"  # written last: without it, nothing here is used
        self.address = folder / "server.json"  # names the server, which exits once this file no longer names it
        self.log = folder / "server.log"

    @classmethod
    def of_this_user(cls, model: Model = GRANITE) -> "Home":
        # Always a folder of our own inside the chosen one, so that removing it can take nothing else along.
        parent = folder_setting("COURSE_LOCAL_HOME") or user_cache_path("tool-call-loop-course", appauthor=False)
        return cls(parent / f"local-{model.id}", model)

    def lock(self, job: str) -> Path:
        return self.folder / f"{job}.lock"


def folder_setting(name: str) -> Path | None:
    value = setting(name)
    if not value:
        return None
    # A relative path starts where .env is, since the notebooks and the terminal stand in different folders.
    start = next((file.path.parent for file in settings_files() if file.values.get(name) == value), Path.cwd())
    return (start / Path(value).expanduser()).resolve()


def read_json(path: Path) -> Json:
    """What a small JSON file holds. One that is missing or half written holds nothing."""
    try:
        note = parse_json(path.read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        return {}
    return note if isinstance(note, dict) else {}
