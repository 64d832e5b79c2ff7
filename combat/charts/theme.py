"""One look for every chart, set on each figure so that matplotlib's global settings stay as they are."""

import math
import re
import textwrap
from collections.abc import Sequence
from functools import lru_cache
from io import BytesIO
from typing import Any, cast
from weakref import WeakKeyDictionary

from matplotlib import font_manager
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.textpath import text_to_path
from matplotlib.ticker import FuncFormatter, MaxNLocator
from matplotlib.transforms import Bbox, offset_copy

from combat import checks

RED, YELLOW, TEAL, GREY = "#A32A15", "#F0E442", "#1B9E8A", "#9A9A9A"
INK, SOFT_INK, PALE = "#222222", "#555555", "#FBF6C8"
FILLS = {"loss": RED, "draw": GREY, "stalemate": YELLOW, "win": TEAL}
MOVES = {"attack": TEAL, "rest": "#BBBBBB", "stalemate": YELLOW, "leave": RED}
SERIES = (TEAL, RED, "#2B5FAD", "#D98E04", "#7B4EA3", INK, GREY)
FONT = "DejaVu Sans"  # ships with matplotlib
SIZES = {"blog": (7.2, 4.2, 10), "column": (3.4, 3.1, 7), "slide": (13.33, 7.5, 19)}  # inches, points

_taken: WeakKeyDictionary[Axis, tuple] = WeakKeyDictionary()  # the range that earlier charts on an axis need


class Chart(Figure):
    """A figure that shows itself in a notebook, with alt text. pyplot never holds on to it."""

    font_size: float = 10
    live = False  # an explorer shows the headings as HTML, which is quicker than drawing them
    headings = ("", "")

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict, dict]:
        picture, text = BytesIO(), describe(self)
        self.savefig(picture, format="png", dpi=144, facecolor="white")
        # IPython keeps every cell's value, so let go of the pixels, which are most of a figure's weight.
        FigureCanvasAgg(self)
        for label in self.findobj(Text):
            label._renderer = None  # type: ignore[attr-defined]
        shown = {"width": round(100 * self.get_figwidth()), "alt": text}
        return {"image/png": picture.getvalue(), "text/plain": text}, {"image/png": shown}


def axes(size: str = "blog") -> Axes:
    """Empty axes of a ready size, to pass to a chart as `ax`: "blog", "column" (of a paper) or "slide".

    >>> axes("column").figure.get_size_inches()
    array([3.4, 3.1])
    """
    width, height, font = SIZES[checks.lookup("size", size, SIZES)]
    figure = Chart(figsize=(width, height), dpi=100, facecolor="white")
    figure.font_size = font
    FigureCanvasAgg(figure)
    return figure.add_axes((0.1, 0.2, 0.87, 0.6))


def start(ax: Axes | None, grid: str = "") -> Axes:
    """The axes to draw on, in the house style, with grid lines from the "x" or "y" axis."""
    ax = axes() if ax is None else checks.instance("ax", ax, Axes)
    if ax.spines["top"].get_visible():  # an explorer's axes are styled already
        ax.spines[["top", "right"]].set_visible(False)
        ax.spines[["left", "bottom"]].set_color(SOFT_INK)
        ax.tick_params(colors=SOFT_INK, labelsize=0.9 * font_size(ax), length=0.3 * font_size(ax))
        ax.set_axisbelow(True)
        if grid:
            ax.grid(True, axis=cast(Any, grid), color="#E6E6E6", linewidth=0.8)
    ax.set_autoscale_on(False)
    for axis, shared in ((ax.xaxis, ax.get_shared_x_axes()), (ax.yaxis, ax.get_shared_y_axes())):
        in_use = any(other.has_data() for other in shared.get_siblings(ax))
        _taken[axis] = tuple(axis.get_view_interval()) if in_use else ()
    return ax


def finish(ax: Axes, title: str, subtitle: str, xlabel: Any = "", ylabel: Any = "") -> Figure:
    """Add the words around a chart and make room for them."""
    figure, size = cast(Figure, ax.figure.figure), font_size(ax)
    for axis, label in ((ax.xaxis, xlabel), (ax.yaxis, ylabel)):
        if taken := _taken.pop(axis, ()):
            axis.set_view_interval(*taken)  # this only ever widens it
            ax.set(xlim=ax.get_xlim(), ylim=ax.get_ylim())  # and this tells the axes that share it
        text = clean(label or "")
        if text != axis.get_label_text():
            axis.set_label_text(text, color=INK, size=size, **literal(text))
    title, subtitle = clean(title), clean(subtitle)
    for earlier in [text for text in ax.texts if text.get_gid() == "subtitle"]:
        earlier.remove()
    ax.title.set_text("")
    if isinstance(figure, Chart):
        figure.headings = (title, subtitle)
        if figure.live:
            return figure
        fit(ax)
    # On our own figures the headings span the page, not just the axes.
    points, own = 72 / figure.dpi, isinstance(figure, Chart)
    indent = 0.6 * size - ax.bbox.x0 * points if own else 0
    span = figure.bbox.width * points - 1.2 * size if own else ax.bbox.width * points
    below = wrap(subtitle, span, size=0.9 * size)
    height = 0.7 * size + 1.15 * size * len(below.splitlines())
    place: dict[str, Any] = {"xy": (0, 1), "xycoords": "axes fraction", "textcoords": "offset points"}
    if below:
        note = {"gid": "subtitle", "size": 0.9 * size, "color": SOFT_INK, **literal(below)}
        ax.annotate(below, xytext=(indent, 0.7 * size), va="bottom", **place, **note)
    bold: dict[str, Any] = {"size": 1.2 * size, "weight": "bold"}
    ax.set_title(
        wrap(title, span, **bold), x=0, y=1, ha="left", va="bottom", color=INK, **bold, **literal(title)
    )
    ax.title.set_transform(offset_copy(ax.transAxes, figure, indent, height + 0.35 * size, "points"))
    if isinstance(figure, Chart):
        fit(ax, sides=False)
        rows = [label.get_window_extent().height for label in ax.get_yticklabels()]
        if (shortfall := len(rows) * max(rows, default=0) - ax.bbox.height) > 0:
            figure.set_figheight(figure.get_figheight() + shortfall / figure.dpi)
            fit(ax, sides=False)
    return figure


def fit(ax: Axes, sides: bool = True) -> None:
    """Move the axes so that everything around them is inside the figure."""
    page, inner = ax.figure.bbox, ax.bbox
    outer = cast(Bbox, ax.get_tightbbox(bbox_extra_artists=[*ax.texts, *filter(None, [ax.get_legend()])]))
    pad = 0.6 * font_size(ax) * ax.figure.dpi / 72
    left, right = inner.x0 - outer.x0 + pad, page.x1 - max(outer.x1 - inner.x1 + pad, 3 * pad)
    if not sides:
        left, right = inner.x0, inner.x1
    bottom, top = inner.y0 - outer.y0 + pad, page.y1 - (outer.y1 - inner.y1) - pad
    box = Bbox.from_extents(left, bottom, max(right, left + 20), max(top, bottom + 20))
    ax.set_position(box.transformed(ax.figure.transFigure.inverted()))


def describe(figure: Figure) -> str:
    """What a figure shows, for alt text."""
    parts = getattr(figure, "headings", None) or [figure.get_suptitle(), *map(Axes.get_title, figure.axes)]
    return ". ".join(" ".join(part.split()).rstrip(".") for part in parts if part)


def legend(ax: Axes, handles: Sequence[Artist], names: Sequence[Any], beside: str | None = None) -> None:
    """A key under the chart or, headed by `beside`, to its right."""
    size, labels = 0.9 * font_size(ax), [clean(name, 60) for name in names]
    place: dict[str, Any]
    if beside is None:
        column = max(width(label, size) for label in labels) + 5 * size
        under = offset_copy(ax.transAxes, cast(Figure, ax.figure.figure), y=-3.6 * size, units="points")
        place = {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "bbox_transform": under}
        place |= {"ncols": max(1, int(room(ax) / column)), "handlelength": 2.6, "columnspacing": 1.2}
    else:
        labels = [textwrap.fill(label, 16) for label in labels]
        place = {"loc": "upper left", "bbox_to_anchor": (1.02, 1), "handlelength": 1.2}
    # Labels go in afterwards, because matplotlib drops one that starts with "_".
    key = ax.legend(handles, [" "] * len(labels), frameon=False, fontsize=size, borderaxespad=0, **place)
    for text, label in zip(key.get_texts(), labels, strict=True):
        text.set(text=label, color=INK, **literal(label))
    if beside:
        key.set_title(textwrap.fill(clean(beside), 16))
        key.get_title().set(size=size, color=INK, **literal(beside))
        key.set_alignment("left")


def number_ticks(axis: Axis, percent: bool = False, places: Any = None, most: int = 7) -> None:
    """Round numbers along an axis; only whole ones if the data's `places` on it all are."""
    whole = places is not None and bool((places == places.round()).all())
    axis.set_major_locator(MaxNLocator(most, steps=[1, 2, 5, 10], integer=whole, min_n_ticks=1))
    axis.set_major_formatter(FuncFormatter(lambda value, _: number(value, percent)))


def short_names(names: Sequence[Any]) -> list[str]:
    """Names for an axis; if they are few, a long one takes two lines."""
    labels = [clean(name, 40) for name in names]
    return (
        labels
        if len(labels) > 10
        else [textwrap.fill(s, len(s) * 2 // 3) if len(s) > 22 else s for s in labels]
    )


def name_ticks(axis: Axis, labels: list[str], size: float, **style: Any) -> None:
    """Labels at 0, 1, 2, ... along an axis."""
    axis.set_ticks(range(len(labels)), labels, size=size, color=INK, **literal("".join(labels)), **style)


def number(value: float, percent: bool = False) -> str:
    """A round number as a label."""
    return (f"{100 * value:.6g}%" if percent else f"{value:,.8g}").replace("-", "−")


def stepped(value: float) -> float:
    """The next round number up. Limits that move in steps keep a picture steady under a slider."""
    if value <= 0:
        return 0
    power = 10.0 ** math.floor(math.log10(value))
    return next(step * power for step in (1, 1.5, 2, 3, 4, 6, 8, 10, 15) if step * power >= value)


def font_size(ax: Axes) -> float:
    """The size of ordinary text on these axes, in points."""
    return getattr(ax.figure, "font_size", 10)


def room(ax: Axes, beside: float = 0) -> float:
    """About how wide the axes will be, in points, if names and keys take up `beside`."""
    if isinstance(ax.figure, Chart):
        return 72 * ax.figure.get_figwidth() - max(7.5 * font_size(ax), beside + 4 * font_size(ax))
    return ax.bbox.width * 72 / ax.figure.dpi


def width(text: str, size: float) -> float:
    """About how wide a text is, in points. Measuring it would cost as much as drawing it."""
    return size * max(sum(0.56 if c < "\u1100" else 1 for c in line) for line in text.split("\n"))


def wrap(text: str, points: float, **font: Any) -> str:
    """The text broken into at most six lines of this width."""
    face = font_manager.FontProperties(family=literal(text)["family"], **font)
    letters = len(text)
    while True:
        lines = textwrap.wrap(text, max(letters, 12), max_lines=6, placeholder=" …")
        widest = max(
            (text_to_path.get_text_width_height_descent(s, face, False)[0] for s in lines), default=0
        )
        if widest <= 0.95 * points or letters <= 12:  # hinting widens text a little on screen
            return "\n".join(lines)
        letters = int(0.93 * max(map(len, lines)) * points / widest)


def clean(text: Any, most: int = 2000) -> str:
    """Text without the control characters that SVG forbids, cut to a length."""
    text = re.sub(r"[\x00-\x1f\x7f]", " ", str(text))
    return text if len(text) <= most else text[: most - 1] + "…"


def literal(text: str) -> dict[str, Any]:
    """Options that draw text as typed: no maths between dollar signs, and a font for every letter."""
    others = {_font_with(letter) for letter in text if not letter.isascii()} - {FONT}
    return {"parse_math": False, "usetex": False, "family": [FONT, *sorted(others), "sans-serif"]}


@lru_cache(maxsize=4096)
def _font_with(letter: str) -> str:
    def rank(font: font_manager.FontEntry) -> tuple:
        return font.name != FONT, "Sans" not in font.name, font.style != "normal", font.name

    for font in sorted(font_manager.fontManager.ttflist, key=rank):
        try:
            if "Last" not in font.name and font_manager.get_font(font.fname).get_char_index(ord(letter)):
                return font.name
        except (OSError, RuntimeError):  # matplotlib's list can outlive a font's file
            continue
    return FONT
