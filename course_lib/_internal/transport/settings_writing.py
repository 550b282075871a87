"""Change some settings in `.env`, and keep all else that the file holds."""

import io
import re
from pathlib import Path

from dotenv.parser import parse_stream

from ..files import replace_file
from .settings import settings_files

_BOM = "\ufeff"


def file_to_write() -> Path:
    """The file in use, unless it lies outside the course that we stand in: that one is another project's."""
    here = Path.cwd()
    course = next((folder for folder in (here, *here.parents) if (folder / "course_lib").is_dir()), None)
    in_use = next((file.path for file in settings_files()), None)
    return in_use if in_use and (not course or in_use.is_relative_to(course)) else (course or here) / ".env"


def write_settings(path: Path, settings: dict[str, str]) -> None:
    """An empty value unsets. A replaced line stays as a comment, since it may be the only copy of a key."""
    old = path.read_bytes().decode() if path.exists() else ""
    newline = "\r\n" if "\r\n" in old else "\n"
    text, held = _BOM if old.startswith(_BOM) else "", set()
    for line in parse_stream(io.StringIO(old.removeprefix(_BOM), newline="")):
        name, written = (line.key or "").upper(), line.original.string
        if name in settings and line.value and line.value == settings[name]:
            held.add(name)
        elif name in settings:
            is_worth_keeping = line.value and (name != "COURSE_MODEL" or "#" in written)
            blank_lines = written[: len(written) - len(written.lstrip("\r\n"))]
            written = re.sub(r"(?m)^(?=[^\r\n])", "# ", written) if is_worth_keeping else blank_lines
        text += written
    if text.removeprefix(_BOM) and not text.endswith("\n"):
        text += newline
    text += "".join(
        f"{name}={_quoted(value)}{newline}" for name, value in settings.items() if value and name not in held
    )
    replace_file(path, text.encode(), 0o600 if settings.get("OPENAI_API_KEY") or not old else None)


def _quoted(value: str) -> str:
    if re.fullmatch(r"[\w@%+=:,./-]+", value):
        return value
    return "'" + value.replace("\\", "\\\\").replace("'", "\\'") + "'"
