"""Find what was handed in: files, folders and zip archives, as Moodle, Canvas and students make them."""

import io
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from .notebooks import BadNotebook, read

MOST_MEGABYTES = 100  # of one file, other than an archive on the disk
MOST_ARCHIVES_DEEP = 3

_CLUTTER = {"__MACOSX", "__pycache__", "node_modules", "site-packages", "Thumbs.db", "desktop.ini"}
_IN_AN_ENVIRONMENT = ("pyvenv.cfg", "conda-meta/history")
_NOTEBOOK_NAME = re.compile(r"\.ipynb( ?\(\d+\)|-\d+)?(\.json|\.txt)?$", re.IGNORECASE)
_OTHER_ARCHIVES = (".7z", ".rar", ".tar", ".gz", ".tgz")
_NAME_IN_PATH = (
    re.compile(r"(?:^|/)([^/]+?)_\d+_assignsubmission_"),  # Moodle
    re.compile(r"(?:^|/)([^/]+?)_(?:LATE_|late_)?\d{3,}_\d{3,}_"),  # Canvas
)


@dataclass(frozen=True)
class HandIn:
    """Where a file is. It holds none of the file, so that memory does not grow with the class."""

    name: str  # its path below the folder or archive that was asked for
    path: Path
    entries: tuple[str, ...] = ()  # the way to it from `path`: its name in each archive, from the outside in
    fault: str = ""  # why it is no notebook
    is_other_file: bool = False  # it never claimed to be a notebook, so it is listed and fails nothing

    @property
    def name_from_the_platform(self) -> str:
        for pattern in _NAME_IN_PATH:
            if found := pattern.search(self.name):
                return found[1]
        return ""

    def file(self) -> Path | zipfile.Path:
        """Nothing is unpacked, so no name in an archive can lead to a place on the disk."""
        file: Path | zipfile.Path = self.path
        for entry in self.entries:
            file = zipfile.Path(_archive(file), entry)
        return file


def content_of(file: Path | zipfile.Path) -> bytes:
    with _explained(), file.open("rb") as stream:
        content = stream.read(MOST_MEGABYTES * 10**6 + 1)
    if len(content) > MOST_MEGABYTES * 10**6:
        raise BadNotebook(f"It is larger than {MOST_MEGABYTES} MB. Ask for it again, with its outputs cleared.")
    return content


def hand_ins_at(path: Path, shown_as: str) -> Iterator[HandIn]:
    if path.is_dir():
        for child in sorted(path.iterdir(), key=lambda child: child.name.casefold()):
            is_an_environment = any((child / name).is_file() for name in _IN_AN_ENVIRONMENT)
            if not (_is_clutter(child.name) or is_an_environment or (child.is_symlink() and child.is_dir())):
                yield from hand_ins_at(child, _joined(shown_as, child.name))
    elif path.is_file():
        yield from _in_file(HandIn(shown_as, path), path)
    else:
        yield HandIn(shown_as, path, fault="It is a link or a device, not a file.")


def _in_file(hand_in: HandIn, file: Path | zipfile.Path) -> Iterator[HandIn]:
    """What a file holds makes it a notebook, whatever it is called."""
    name = hand_in.name
    is_zip = name.lower().endswith(".zip")
    try:
        if name.lower().endswith(_OTHER_ARCHIVES) or (is_zip and len(hand_in.entries) == MOST_ARCHIVES_DEEP):
            yield replace(hand_in, fault=f"Only zip archives are opened, {MOST_ARCHIVES_DEEP} deep. Unpack it first.")
        elif is_zip:
            archive = _archive(file)
            for entry in _entries_of(archive):
                inner = HandIn(_joined(name, *_parts(entry)), hand_in.path, (*hand_in.entries, entry))
                yield from _in_file(inner, zipfile.Path(archive, entry))
        else:
            read(content_of(file))
            yield hand_in
    except BadNotebook as fault:
        is_other_file = not (is_zip or _NOTEBOOK_NAME.search(name))
        yield replace(
            hand_in, fault="It is not a notebook." if is_other_file else str(fault), is_other_file=is_other_file
        )


def _archive(file: Path | zipfile.Path) -> zipfile.ZipFile:
    source = file if isinstance(file, Path) else io.BytesIO(content_of(file))
    with _explained():
        with suppress(UnicodeDecodeError):  # many programs write names in UTF-8 without saying so
            return zipfile.ZipFile(source, metadata_encoding="utf-8")
        return zipfile.ZipFile(source)


def _entries_of(archive: zipfile.ZipFile) -> list[str]:
    names = [entry.filename for entry in archive.infolist() if not entry.is_dir()]
    environments = tuple(
        name.removesuffix(end) for name in names for end in _IN_AN_ENVIRONMENT if name.endswith(f"/{end}")
    )
    names = [name for name in names if not (any(map(_is_clutter, _parts(name))) or name.startswith(environments))]
    if not names:
        raise BadNotebook("The zip archive is empty.")
    return sorted(names, key=str.casefold)


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeDecodeError):
        raise BadNotebook("The zip archive is damaged or incomplete. Try unpacking it first.") from None
    except RuntimeError:
        raise BadNotebook("Its zip archive has a password.") from None
    except OSError as error:
        raise BadNotebook(f"It cannot be opened: {error.strerror}.") from None


def _is_clutter(name: str) -> bool:
    is_hidden = name.startswith(".") and not _NOTEBOOK_NAME.search(name)
    return name in _CLUTTER or is_hidden or name.startswith("._")


def _parts(name: str) -> list[str]:
    return [part for part in re.split(r"[/\\]", name) if part not in ("", ".", "..")]


def _joined(*parts: str) -> str:
    """macOS keeps an accent apart from its letter, and a search in the gradebook would then miss the name."""
    return unicodedata.normalize("NFC", "/".join(filter(None, parts)))
