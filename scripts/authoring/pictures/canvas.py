"""Cards, labels and arrows in the viewer's colours. Lengths are screen pixels, from the top left.

The background is clear and every word stands on a plate of its own, so one image serves a light and a dark theme.
It is a PNG, because that is what an untrusted notebook shows.
"""

from io import BytesIO
from itertools import pairwise
from typing import Any, Literal

from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.patches import FancyArrowPatch, FancyBboxPatch, Rectangle

from course_lib._internal.views.html import BLUE, GREEN, GREY, ORANGE, RED

USER = BLUE
ASSISTANT = ORANGE
TOOL = GREEN
FAULT = RED
PLAIN = GREY
WIDTH = 760
SIZE = 13
LINE = 19
CHARACTER = 8  # the width of one letter of code
_INK = "#1c1c1c"
_SHARPNESS = 2

Point = tuple[float, float]


def _mixed(colour: str, strength: float = 1) -> tuple[float, float, float]:
    red, green, blue = (1 - strength * (1 - int(part) / 255) for part in colour.split(","))
    return red, green, blue


class Canvas:
    def __init__(self, height: int) -> None:
        self._height = height
        # At 72 to the inch, a point of type is one unit of the drawing.
        self._figure = Figure(figsize=(WIDTH / 72, height / 72), dpi=72 * _SHARPNESS)
        FigureCanvasAgg(self._figure)
        self._axes = self._figure.add_axes((0, 0, 1, 1), xlim=(0, WIDTH), ylim=(height, 0))
        self._axes.set_axis_off()

    def sides(self, left: str = "YOUR APP", right: str = "THE MODEL") -> None:
        """The viewer's two headings. They take the top 26 pixels."""
        self.label(6, 12, left, align="left", size=11)
        self.label(WIDTH - 6, 12, right, align="right", size=11)

    def card(
        self,
        x: float,
        y: float,
        width: float,
        colour: str,
        title: str = "",
        body: str = "",
        *,
        code: bool = False,
        marks: dict[str, str] | None = None,
    ) -> None:
        """A box like a message in the viewer, as high as its lines need. `marks` gives pieces of code a colour."""
        lines = [title] * bool(title) + body.splitlines()
        height = len(lines) * LINE + 14
        plate = self._box(x, y, width, height, facecolor=_mixed(colour, 0.14), linewidth=0, zorder=2)
        self._axes.add_patch(Rectangle((x, y), 5, height, facecolor=_mixed(colour), zorder=2)).set_clip_path(plate)
        for number, line in enumerate(lines):
            top = y + number * LINE
            is_title = line == title
            weight = "bold" if is_title else "normal"
            self._text(x + 14, top + 21, line, x + width - 4, code=code and not is_title, weight=weight, va="baseline")
            for piece, mark in (marks or {}).items():
                if piece in line:
                    place = x + 12 + line.index(piece) * CHARACTER, top + 7.5, len(piece) * CHARACTER + 4, LINE - 1
                    self._box(*place, facecolor=_mixed(mark, 0.38), linewidth=0, zorder=3)

    def label(
        self,
        x: float,
        y: float,
        text: str,
        colour: str = PLAIN,
        *,
        align: Literal["left", "center", "right"] = "center",
        size: float = 12,
        code: bool = False,
    ) -> None:
        """A few words on a plate, with their middle at the height `y`."""
        plate = {"boxstyle": "round,pad=0.35", "facecolor": _mixed(colour, 0.1), "linewidth": 0}
        self._text(x, y, text, WIDTH, code=code, size=size, ha=align, va="center", bbox=plate, linespacing=1.35)

    def arrow(self, *points: Point, colour: str = PLAIN, dashed: bool = False) -> None:
        """Straight lines through the points, with a head at the last."""
        self.line(*points[:-1], colour=colour, dashed=dashed)
        style = {"color": _mixed(colour), "linewidth": 1.8, "linestyle": "--" if dashed else "-", "zorder": 1}
        self._axes.add_patch(
            FancyArrowPatch(*points[-2:], arrowstyle="-|>", mutation_scale=15, shrinkA=0, shrinkB=1, **style)  # type: ignore[arg-type]
        )

    def line(self, *points: Point, colour: str = PLAIN, dashed: bool = False) -> None:
        for (x1, y1), (x2, y2) in pairwise(points):
            self._axes.plot([x1, x2], [y1, y2], "--" if dashed else "-", color=_mixed(colour), linewidth=1.8, zorder=1)

    def zone(self, x: float, y: float, width: float, height: float, title: str = "", colour: str = PLAIN) -> None:
        """A dashed frame round things that belong together, with its name on the upper edge."""
        self._box(x, y, width, height, fill=False, edgecolor=_mixed(colour), linewidth=1.4, linestyle="--", zorder=0)
        if title:
            self.label(x + 16, y, title, colour, align="left")

    def png(self) -> bytes:
        image = BytesIO()
        self._figure.savefig(image, format="png", transparent=True, metadata={"Software": None})
        return image.getvalue()

    def _box(self, x: float, y: float, width: float, height: float, **style: Any) -> Any:
        if x < 0 or y < 0 or x + width > WIDTH or y + height > self._height:
            raise ValueError(f"The box from ({x}, {y}) to ({x + width}, {y + height}) runs off the canvas.")
        return self._axes.add_patch(FancyBboxPatch((x, y), width, height, "round,pad=0,rounding_size=6", **style))

    def _text(
        self, x: float, y: float, text: str, right_edge: float, *, code: bool, size: float = SIZE, **style: Any
    ) -> None:
        family = "DejaVu Sans Mono" if code else "DejaVu Sans"
        drawn = self._axes.text(x, y, text, family=family, size=size, color=_INK, zorder=4, parse_math=False, **style)
        if (excess := drawn.get_window_extent().x1 / _SHARPNESS - right_edge) > 0:
            raise ValueError(f"{text!r} is {excess:.0f} pixels too wide for its place.")
