"""Read the course's settings from the environment or from `.env`, say what was read, and change the file."""

import io
import os
import re
import warnings
from dataclasses import dataclass, field
from pathlib import Path

from dotenv import dotenv_values
from dotenv.parser import Binding, parse_stream

from ..files import env_files, replace_file
from ..json_data import Json
from ..keys import remember
from ..notebook import kernel_shell
from ..wording import in_words

OPENAI_URL = "https://api.openai.com/v1"
_MAIN = ("COURSE_MODEL", "OPENAI_API_KEY", "OPENAI_BASE_URL")
CUSTOM_HEADERS = "OPENAI_CUSTOM_HEADERS"
# An option of the client -> its setting. These go to a server as the key does, and so does CUSTOM_HEADERS.
ACCOUNT_SETTINGS = {
    "organization": "OPENAI_ORG_ID",
    "project": "OPENAI_PROJECT_ID",
    "admin_api_key": "OPENAI_ADMIN_KEY",
}
_BOM = "\ufeff"


@dataclass(frozen=True)
class SettingsFile:
    path: Path
    values: dict[str, str] = field(repr=False)
    faults: list[str]  # each names a line by its number alone, since any line may hold a key

    @property
    def counted(self) -> list[str]:
        return [name for name in _MAIN if self.values.get(name)]


def setting(name: str) -> str:
    """The value of a setting, or an empty string. The environment wins over the file."""
    if name in os.environ:
        return os.environ[name].strip()
    return next((file.values.get(name, "") for file in settings_files()), "")


def key_for(url: str) -> str:
    return _settings_for(url).get("OPENAI_API_KEY", "")


def account_for(url: str) -> Json:
    """The options of a client that say more about who is asking."""
    own = _settings_for(url)
    lines = (line.partition(":") for line in own.get(CUSTOM_HEADERS, "").splitlines())
    headers = {name.strip(): value.strip() for name, colon, value in lines if colon}
    return {option: own.get(name) or None for option, name in ACCOUNT_SETTINGS.items()} | {"default_headers": headers}


def _settings_for(url: str) -> dict[str, str]:
    """A secret belongs to the server that is named in the same place, and is never given for another."""
    own: dict[str, str] = {}
    for place in (*(file.values for file in settings_files()[:1]), os.environ):
        if is_same_server(url, place.get("OPENAI_BASE_URL", "")):
            own |= {name: value.strip() for name, value in place.items()}
    return own


def is_same_server(one: str, other: str) -> bool:
    return (one.strip() or OPENAI_URL).rstrip("/") == (other.strip() or OPENAI_URL).rstrip("/")


def settings_files() -> list[SettingsFile]:
    """The files in the nearest folder that has any. The first is the one in use."""
    return sorted(map(_read, env_files()), key=lambda file: ("COURSE_MODEL" not in file.counted, not file.values))


def announce(label: str, by_settings: bool = False) -> None:
    """In a notebook, say which model the learner got, and which file chose it."""
    if kernel_shell():
        files = settings_files() if by_settings and "COURSE_MODEL" not in os.environ else []
        print(f"Connected to the {label}" + (f"\n{_account_of(*files)}" if files else ""))


def _account_of(used: SettingsFile, *others: SettingsFile) -> str:
    overruled = [name for name in used.counted if name in os.environ]
    if key_for(setting("OPENAI_BASE_URL")) != os.environ.get("OPENAI_API_KEY"):  # that key is another server's
        overruled = [name for name in overruled if name != "OPENAI_API_KEY"]
    account = f"Read {os.path.relpath(used.path)}, which sets {in_words(used.counted) or 'nothing for the course'}."
    if "COURSE_MODEL" not in used.counted:
        account += " To choose a model it needs a line COURSE_MODEL=..., with no # before it."
    if overruled:
        account += f" The environment sets {in_words(overruled)} too, and wins."
    return account + "".join(f" {os.path.relpath(other.path)} was not used." for other in others if other.counted)


def warn_of_unread_lines() -> None:
    for file in settings_files():
        for fault in file.faults[:3]:
            warn(f"{os.path.relpath(file.path)}, {fault}")


def warn(text: str) -> None:
    # An ordinary warning would quote the line that called connect(), which may hold a key.
    warnings.warn_explicit(text, UserWarning, "course_lib", 0)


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
    text = _BOM if old.startswith(_BOM) else ""
    held = set()
    for line in parse_stream(io.StringIO(old.removeprefix(_BOM), newline="")):
        name = (line.key or "").upper()
        written = line.original.string
        if name in settings and line.value and line.value == settings[name]:
            held.add(name)
        elif name in settings:
            is_worth_keeping = line.value and (name != "COURSE_MODEL" or "#" in written)
            blank_lines = written[: len(written) - len(written.lstrip("\r\n"))]
            written = re.sub(r"(?m)^(?=[^\r\n])", "# ", written) if is_worth_keeping else blank_lines
        text += written
    if text.removeprefix(_BOM) and not text.endswith("\n"):
        text += newline
    for name, value in settings.items():
        if value and name not in held:
            text += f"{name}={_quoted(value)}{newline}"
    replace_file(path, text.encode(), 0o600 if settings.get("OPENAI_API_KEY") or not old else None)


def _quoted(value: str) -> str:
    if re.fullmatch(r"[\w@%+=:,./-]+", value):
        return value
    return "'" + value.replace("\\", "\\\\").replace("'", "\\'") + "'"


def _read(path: Path) -> SettingsFile:
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        # Raised without its cause, which holds the bytes of the file and so the key.
        raise ValueError(f"{path} is not UTF-8 text. Save it again, and choose UTF-8 as the encoding.") from None
    understood = ""
    faults: dict[str, str] = {}
    for line in parse_stream(io.StringIO(text)):
        if fault := _fault_in(line):
            blank_lines_before = line.original.string.count("\n", 0, -len(line.original.string.lstrip()))
            faults.setdefault(fault, f"line {line.original.line + blank_lines_before}, was not understood: {fault}")
        else:
            understood += line.original.string
    values = {
        name.upper(): (value or "").strip() for name, value in dotenv_values(stream=io.StringIO(understood)).items()
    }
    remember(values.get("OPENAI_API_KEY", ""))
    return SettingsFile(path, values, list(faults.values()))


def _fault_in(line: Binding) -> str:
    text = line.original.string
    name = (line.key or "").upper()
    if "\0" in text:
        return "it is not UTF-8, as happens with PowerShell's >>. Delete it, and type it again in a text editor."
    if name in _MAIN and re.search(rf"({'|'.join(_MAIN)})\s*=", line.value or "", re.IGNORECASE):
        return "it holds two settings. Give each a line of its own."
    if line.error or (name and line.value is None) or (name not in _MAIN and re.fullmatch(r"\W.*[A-Z]", name)):
        return "write it as NAME=value, with no `set` or `$env:` before it, and close any quote."
    return ""
