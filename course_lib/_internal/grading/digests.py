"""What each lesson holds as it is shipped, so that a teacher's or a student's own cells can be told from the rest."""

import hashlib
import json
from pathlib import Path

from ..json_data import Json

FOLDER = Path(__file__).parents[2] / "digests"


def digest(text: str) -> str:
    """Editors change the white space of a cell, so it does not count."""
    return hashlib.sha256(" ".join(text.split()).encode(errors="replace")).hexdigest()[:16]


def shipped(lesson: str) -> Json:
    """The lesson's file, which scripts/authoring/digests.py writes and describes. A new lesson has none yet."""
    path = FOLDER / f"{lesson}.json"
    return json.loads(path.read_bytes()) if path.exists() else {}
