"""Paints a figure's marks, which are laid out in points from the top left corner."""

from __future__ import annotations

from typing import Any

import matplotlib
from matplotlib import patches
from matplotlib.axes import Axes
from matplotlib.collections import PatchCollection
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure

_POINTS_PER_INCH = 72
_ALIGNMENTS = {"start": "left", "middle": "center", "end": "right"}


class _TextFigure(Figure):
    """By default, matplotlib saves text as outlines in SVG, and in a font that journals refuse."""

    def savefig(self, *arguments: Any, **options: Any) -> None:
        with matplotlib.rc_context({"svg.fonttype": "none", "pdf.fonttype": 42, "ps.fonttype": 42}):
            super().savefig(*arguments, **options)


def inches_of(ax: Axes | None) -> tuple[float, float] | None:
    if ax is None:
        return None
    box = ax.get_position(original=True).transformed(ax.figure.transSubfigure)
    return box.width / ax.figure.dpi, box.height / ax.figure.dpi


def paint(drawing: dict[str, Any], ax: Axes | None) -> Axes:
    width, height = drawing["width"], drawing["height"]
    if ax is None:
        from matplotlib import pyplot

        inches = width / _POINTS_PER_INCH, height / _POINTS_PER_INCH
        ax = pyplot.figure(figsize=inches, FigureClass=_TextFigure).add_axes((0, 0, 1, 1))
    shapes = [_patch(shape) for shape in drawing["shapes"]]
    ax.add_collection(PatchCollection(shapes, match_original=True))
    for text in drawing["texts"]:
        x, y = text["at"]
        ax.text(
            x,
            y,
            text["text"],
            size=drawing["font_size"],
            color=text["colour"],
            horizontalalignment=_ALIGNMENTS[text["anchor"]],
            rotation=90 if text["is_upright"] else 0,
            rotation_mode="anchor",
            # An id such as $x$ is no formula.
            parse_math=False,
            usetex=False,
        )
    ax.set(xlim=(0, width), ylim=(height, 0), aspect="equal")
    ax.set_axis_off()
    return ax


def _patch(shape: dict[str, Any]) -> patches.Patch:
    colour = to_rgba(shape["colour"], shape["opacity"])
    filled: dict[str, Any] = {"facecolor": colour, "edgecolor": "none", "linewidth": 0}
    match shape["outline"]:
        case {"circle": {"centre": centre, "radius": radius}}:
            return patches.Circle(centre, radius, **filled)
        case {"wedge": {"centre": centre, "radius": radius, "degrees": [start, end]}}:
            return patches.Wedge(centre, radius, start, end, **filled)
        case {"polygon": corners}:
            return patches.Polygon(corners, **filled)
        case {"line": {"ends": ends, "width": width}}:
            return patches.Polygon(ends, closed=False, fill=False, color=colour, linewidth=width)
    raise AssertionError(shape)
