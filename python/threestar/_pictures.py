"""A model's report and figures."""

from __future__ import annotations

import html
import json
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, overload

from . import _native
from ._native import Job
from ._options import Path

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True)
class Report:
    """A page that a notebook shows inline. `html` is its text."""

    html: str = field(repr=False)

    def _repr_html_(self) -> str:
        # The frame keeps the page's styles and addresses apart from the notebook's.
        return (
            '<iframe title="threestar report" sandbox="allow-scripts allow-downloads" '
            f'style="width:100%;height:720px;border:0" srcdoc="{html.escape(self.html)}"></iframe>'
        )


class Pictures:
    """The methods of a model that draw it."""

    _native: _native.Model

    if TYPE_CHECKING:

        def _job(self) -> AbstractContextManager[Job]: ...

    @overload
    def report(self, path: Path, *, title: str = ..., one_level: bool = ...) -> None: ...
    @overload
    def report(self, path: None = None, *, title: str = ..., one_level: bool = ...) -> Report: ...
    def report(
        self, path: Path | None = None, *, title: str = "threestar", one_level: bool = False
    ) -> Report | None:
        """Writes one HTML page that works offline; with no `path`, returns it for a notebook.

        `one_level` leaves out the other offered levels, each of which takes as long as a `cut`.
        """
        with self._job() as work:
            page = _native.report(work, self._native, path, title, one_level)
        return Report(page) if path is None else None

    def plot(
        self,
        figure: Literal["graph", "map", "shares", "levels"] = "graph",
        *,
        community: int | str | None = None,
        ax: Axes | None = None,
    ) -> Axes:
        """Draws with matplotlib, to fit `ax` or else in a new figure, and returns the axes.

        `figure` is the graph with pie nodes, the map of communities, the shares as a heat map, or
        the levels. `community` keeps to that one, and those that it is most tied to.
        """
        try:
            from . import _matplotlib
        except ModuleNotFoundError as missing:
            raise ImportError("plot needs matplotlib: pip install 'threestar[plot]'") from missing

        name = None if community is None else str(community)
        with self._job() as work:
            drawing = _native.draw(work, self._native, figure, name, _matplotlib.inches_of(ax))
        return _matplotlib.paint(json.loads(drawing), ax)
