"""Write the lessons' pictures to a folder, each on a light and on a dark page, to look at while drawing.

Usage: python -m scripts.authoring.draw_pictures FOLDER [LESSON ...]
"""

import argparse
from io import BytesIO
from pathlib import Path

from PIL import Image

from scripts.authoring.pictures import pictures_of
from scripts.authoring.refresh_outputs import notebooks_named

MARGIN = 30


def on_both_pages(png: bytes) -> Image.Image:
    picture = Image.open(BytesIO(png))
    width = picture.width + 2 * MARGIN
    height = picture.height + 2 * MARGIN
    sheet = Image.new("RGB", (width, 2 * height), "white")
    sheet.paste("#111111", (0, height, width, 2 * height))
    for top in (0, height):
        sheet.paste(picture, (MARGIN, top + MARGIN), picture)
    return sheet


def main() -> None:
    parser = argparse.ArgumentParser(description="Write the lessons' pictures on a light and a dark page.")
    parser.add_argument("folder", type=Path)
    parser.add_argument("lessons", nargs="*", help="numbers or names; all of them if none is given")
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    for notebook in notebooks_named(arguments.lessons):
        for name, draw in pictures_of(notebook.stem).items():
            path = arguments.folder / f"{notebook.stem}-{name}.png"
            on_both_pages(draw().png()).save(path)
            print(path)


if __name__ == "__main__":
    main()
