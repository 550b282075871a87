"""Get the model's files, whole and unchanged, from Hugging Face or from a folder."""

import hashlib
from pathlib import Path

import httpx2
import huggingface_hub

from .errors import OFFLINE, LocalModelError
from .model import File, Model
from .progress import Progress

_ATTEMPTS = 3


def download(model: Model, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    progress = Progress("Downloading the weights", model.download_size)
    for file in model.files:
        if not _is_intact(folder / file.name, file):
            url = huggingface_hub.hf_hub_url(model.repository, file.name, revision=model.revision)
            _fetch(url, file, folder, progress)
        progress.finished += file.size


def verify(model: Model, folder: Path) -> None:
    for file in model.files:
        if not _is_intact(folder / file.name, file):
            raise LocalModelError(
                f"{folder / file.name} is missing or damaged. COURSE_LOCAL_WEIGHTS says that {model.title} is there. "
                "Copy the folder again, or fill it as docs/models.md describes. Without that setting, the weights are "
                "downloaded."
            )


def _fetch(url: str, file: File, folder: Path, progress: Progress) -> None:
    part = folder / f"{file.name}.part"
    part.touch()
    for attempts_left in reversed(range(_ATTEMPTS)):
        try:
            if part.stat().st_size < file.size:
                _continue(url, part, progress)
            break
        except httpx2.HTTPError as error:
            if not attempts_left:
                cause = str(error).partition("\n")[0].rstrip(".") or type(error).__name__
                raise LocalModelError(f"Could not download {file.name} from Hugging Face: {cause}. {OFFLINE}") from None
    if not _is_intact(part, file):
        part.unlink()
        raise LocalModelError(
            f"What arrived as {file.name} is not the model's file, so it was thrown away. "
            "If this network has a sign-in page, sign in with a browser. Then try again."
        )
    part.replace(folder / file.name)


def _continue(url: str, part: Path, progress: Progress) -> None:
    """`hf_hub_download` starts again from nothing after an interruption, so this asks for the rest itself."""
    if huggingface_hub.constants.HF_HUB_OFFLINE:
        raise httpx2.HTTPError("HF_HUB_OFFLINE is set")
    headers = huggingface_hub.utils.build_hf_headers(token=False)  # type: ignore[attr-defined]
    size = part.stat().st_size
    if size:
        headers |= {"range": f"bytes={size}-", "accept-encoding": "identity"}
    seconds = max(30, huggingface_hub.constants.HF_HUB_DOWNLOAD_TIMEOUT)
    # The hub's own session is of a different HTTP library in each major version, and Colab has an earlier one.
    with httpx2.stream("GET", url, headers=headers, follow_redirects=True, timeout=seconds) as response:
        response.raise_for_status()
        if response.headers.get("content-type", "").startswith("text/html"):
            raise httpx2.HTTPError("a web page came in its place, perhaps this network's sign-in page")
        with part.open("ab" if response.status_code == httpx2.codes.PARTIAL_CONTENT else "wb") as target:
            for chunk in response.iter_bytes():
                target.write(chunk)
                progress.reach(target.tell())


def _is_intact(path: Path, file: File) -> bool:
    if not (path.is_file() and path.stat().st_size == file.size):
        return False
    with path.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest() == file.sha256
