"""Write the course as a static site, to read and to run: python start.py site [FOLDER] [--no-model]"""

import argparse
import shutil
import sys
import tempfile
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from scripts import catalog
from scripts.authoring.published import published
from scripts.website.licences import write_licences
from scripts.website.lite import write_lite
from scripts.website.model import write_model
from scripts.website.pages import write_pages
from scripts.website.sources import ROOT, LessonTexts, course_files
from scripts.website.tools import install_tools

FILE_LIST = "site-files.txt"
FILE_LIST_TITLE = "python start.py site wrote these files, and replaces them at the next build:"


def earlier_build(folder: Path) -> list[Path]:
    """The files that a new build replaces. Anything that was added since, such as .git or CNAME, stays."""
    if not folder.exists() or (folder.is_dir() and not any(folder.iterdir())):
        return []
    file_list = folder / FILE_LIST
    names = file_list.read_text(encoding="utf-8", errors="replace").splitlines() if file_list.is_file() else []
    if names[:1] != [FILE_LIST_TITLE]:
        sys.exit(f"{folder} exists and is not an earlier build, so nothing was written. Name a new or empty folder.")
    listed = set(names[1:])
    return [path for path in folder.rglob("*") if path.relative_to(folder).as_posix() in listed]


def replace_build(new: Path, folder: Path) -> None:
    for path in earlier_build(folder):
        path.unlink()
    names = sorted(path.relative_to(new).as_posix() for path in new.rglob("*") if path.is_file())
    folder.mkdir(parents=True, exist_ok=True)
    # The list goes first, so that a copy that is interrupted still counts as a build.
    (folder / FILE_LIST).write_text("\n".join([FILE_LIST_TITLE, *names, ""]), encoding="utf-8")
    shutil.copytree(new, folder, dirs_exist_ok=True)


def write_course_zip(path: Path, lessons: LessonTexts) -> None:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for file in course_files():
            archive.write(file, Path(path.stem) / file.relative_to(ROOT))
        for name, text in lessons.items():
            archive.writestr(f"{path.stem}/notebooks/{name}", text)


def build(folder: Path, with_weights: bool = True) -> None:
    earlier_build(folder)  # a refusal should come before the slow part
    # Every part of the site is made from these, so nothing that a teacher solved goes out.
    lessons = {lesson.path.name: published(lesson.path) for lesson in catalog.lessons()}
    install_tools()
    with tempfile.TemporaryDirectory() as temporary, ThreadPoolExecutor() as background:
        new = Path(temporary, "site")
        write_model(new / "model", with_weights)
        lite = background.submit(write_lite, new / "lite", lessons, Path(temporary, "lite"))
        write_pages(new, lessons, Path(temporary, "pages"))
        write_course_zip(new / "tool-call-loop.zip", lessons)
        lite.result()
        write_licences(new)
        (new / ".nojekyll").touch()  # or GitHub Pages may leave out the folders whose names start with _
        replace_build(new, folder)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python start.py site", description="Write the course as a static site.")
    parser.add_argument("folder", nargs="?", type=Path, default=ROOT / "site", help="default: site, in the course")
    parser.add_argument("--no-model", action="store_true", help="leave out the local model, which takes 390 MB")
    options = parser.parse_args()
    folder = options.folder.resolve()
    try:
        build(folder, not options.no_model)
    except OSError as error:
        sys.exit(f"The site was not written: {error}")
    print(f"Wrote the site to {folder}. To look at it, run this and open http://localhost:8000")
    print(f'  python -m http.server --bind 127.0.0.1 --directory "{folder}"')


if __name__ == "__main__":
    main()
