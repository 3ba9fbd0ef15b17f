"""A fitted model."""

from __future__ import annotations

import json
import warnings
from collections.abc import Mapping
from contextlib import AbstractContextManager, closing
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._errors import InputError, InputWarning, OptionError
from ._ids import IdColumn, IdTypes, all_ids, text_of
from ._known import attribute_table
from ._memberships import Memberships
from ._options import Path, ReadOptions, is_path, require_known
from ._pictures import Pictures
from ._progress import job
from ._queries import pairs_of, queries_of
from ._reading import Input, read
from ._table import Table, table_of

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Model(Memberships, Pictures):
    """Every node's shares in the communities. `threestar.fit` and `threestar.load` make one.

    A model never changes: `update`, `cut`, `split` and `rename` return a new one.
    """

    def __init__(self, native: _native.Model, id_types: list[IdTypes], threads: int | None) -> None:
        self._native, self._id_types, self._threads = native, id_types, threads

    def _job(self) -> AbstractContextManager[_native.Job]:
        return job(self._threads)

    @property
    def summary(self) -> dict[str, Any]:
        """What `summary.json` holds."""
        with self._job() as work:
            return dict(json.loads(self._native.summary(work)))

    def table(self, name: str = "memberships") -> Table:
        """A table of the result: memberships, nodes, communities, connectivity or hierarchy."""
        with self._job() as work:
            return table_of(self._native.table(work, name), self._ids)

    def community(self, community: int | str, *, top: int = 10) -> dict[str, Any]:
        """One community, by number or label, with its top members and its neighbours."""
        with self._job() as work:
            return dict(self._view(self._native.community(work, str(community), _count(top))))

    def node(self, node: Any, *, type: str | None = None, top: int = 10) -> dict[str, Any]:
        """One node, by id or label, with its shares and the links that explain them."""
        number = self._native.find(text_of(node), type)
        with self._job() as work:
            return dict(self._view(self._native.node(work, number, _count(top))))

    def bridges(self, top: int = 10, *, type: str | None = None) -> list[dict[str, Any]]:
        """The nodes that most bridge communities, of one `type` if it is given."""
        with self._job() as work:
            return list(self._view(self._native.bridges(work, type, _count(top))))

    def _view(self, text: str) -> Any:
        def with_id(view: dict[str, Any]) -> dict[str, Any]:
            return {**view, "node": self._ids.item(view["number"])} if "number" in view else view

        return json.loads(text, object_hook=with_id)

    def predict(self, pairs: Any, **options: Unpack[ReadOptions]) -> NDArray[np.float64]:
        """How likely each pair, or triple, is to be an edge; NaN where an id is unknown."""
        require_known(options, ReadOptions)
        with self._job() as work:
            ends = pairs_of(work, self._native, pairs, options)
            scores = self._native.predict(work, [end.native() for end in ends])
        _warn_of_unknown(int(np.isnan(scores).sum()))
        return scores

    def suggest(
        self,
        node: Any = None,
        *,
        group: Any = None,
        user: Any = None,
        resource: Any = None,
        queries: Any = None,
        top: int = 10,
        similar: bool = False,
        type: str | None = None,
        allow_new: bool = False,
    ) -> Table:
        """New links for a `node`, or nodes that are `similar`; or tags for a `user`'s `resource`.

        In a hypergraph, `group` asks who else belongs in one.
        `queries` asks about many: it is a list of nodes, or a table with the column node, or with
        user and resource. One with an unknown id gets an empty row.
        `allow_new` answers a post whose user or resource is new from the other.
        """
        if group is not None:
            if node is not None or type is not None:
                raise OptionError("pass a group, or a node and its type")
            node, type = group, "group"
        if type is None and queries is not None and self.kind == "hypergraph":
            type = "group" if "group" in getattr(queries, "columns", queries) else "node"
        side = 0 if type is None else self._native.side(type)
        match [one is not None for one in (node, user, resource, queries)]:
            case [True, False, False, False]:
                number = self._native.find(text_of(node), type)
                side = int(np.searchsorted(np.cumsum(self._native.sizes), number, side="right"))
                ends = [IdColumn.of([self._ids.item(number)])]
            case [False, True, True, False]:
                post = {"user": user, "resource": resource}.items()
                ends = [IdColumn.of([self._id_of(one, name, allow_new)]) for name, one in post]
            case [False, False, False, True]:
                ends = queries_of(self._native, queries, side)
            case _:
                raise OptionError("pass a node, or a user and a resource, or queries")
        with self._job() as work:
            wish = _count(top), side, similar, allow_new
            columns, rows, unknown = self._native.suggest(
                work, [end.native() for end in ends], wish
            )
        _warn_of_unknown(unknown)
        table = table_of(columns, self._ids)
        table.update(zip(list(table), (np.repeat(end.array(), rows) for end in ends), strict=False))
        return table

    def _id_of(self, name: Any, node_type: str, allow_new: bool) -> Any:
        try:
            return self._ids.item(self._native.find(text_of(name), node_type))
        except InputError:
            if allow_new:
                return name
            raise

    def assign(self, edges: Any, **options: Unpack[ReadOptions]) -> Table:
        """A memberships table for the new nodes of `edges`. `thin` marks scarce evidence."""
        require_known(options, ReadOptions)
        with self._job() as work:
            more = read(work, edges, options, self._native)
            return table_of(self._native.assign(work, more.edges), all_ids(_ids_of(more)))

    def update(self, edges: Any, **options: Unpack[ReadOptions]) -> Model:
        """The model with these edges too. The communities keep their numbers; new ones follow."""
        require_known(options, ReadOptions)
        with self._job() as work:
            more = read(work, edges, options, self._native)
            updated = self._native.update(work, more.edges)
        sides = zip(self._id_types, more.id_types, strict=True)
        id_types = [IdTypes(old.integers, new.others | old.others) for old, new in sides]
        return Model(updated, id_types, self._threads)

    def enrich(
        self,
        attributes: Any = None,
        *,
        type: str | None = None,
        fdr: float = 0.05,
        top: int | None = None,
    ) -> Table:
        """The attributes that set each community apart, at the false discovery rate `fdr`.

        `attributes` is a table of them, as for `fit`; by default, those that the fit had.
        """
        file = attributes if is_path(attributes) else None
        table = None if attributes is None or file else attribute_table(attributes)
        with self._job() as work:
            limits = fdr, None if top is None else _count(top)
            return table_of(self._native.enrich(work, file, table, type, limits))

    def rename(self, names: Mapping[int | str, str]) -> Model:
        """The model with a name for each of some communities, by number or label."""
        with self._job() as work:
            renamed = self._native.rename(
                work, [(str(key), str(name)) for key, name in names.items()]
            )
        return Model(renamed, self._id_types, self._threads)

    def cut(self, k: int | None = None, *, threshold: float | None = None) -> Model:
        """The model at another level, or with another least share for a member."""
        with self._job() as work:
            cut = self._native.cut(work, None if k is None else _count(k, "k"), threshold)
        return Model(cut, self._id_types, self._threads)

    def split(self, community: int | str, k: int | None = None) -> Model:
        """The model with one community's finer parts in its place; the rest keep their numbers."""
        with self._job() as work:
            parts = self._native.split(work, str(community), None if k is None else _count(k, "k"))
        return Model(parts, self._id_types, self._threads)

    def save(self, folder: Path) -> None:
        """Writes the folder that the command writes. Ids other than integers are saved as text."""
        with self._job() as work, closing(_native.Folder(folder, 0, [])) as staged:
            self._write(work, staged)

    def _write(self, work: _native.Job, folder: _native.Folder) -> None:
        folder.write(work, self._native, [types.integers for types in self._id_types])

    def export(
        self,
        path: Path,
        format: str | None = None,
        *,
        type: str | None = None,
        table: str | None = None,
    ) -> None:
        """Writes gexf, graphml, cmty, parquet or xlsx; by default, as the file's name says."""
        with self._job() as work:
            self._native.export(work, path, format, type, table)

    def __getstate__(self) -> tuple[Any, ...]:
        with self._job() as work:
            return self._native.pickled(work), self._id_types, self._threads

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        pickled, self._id_types, self._threads = state
        with self._job() as work:
            self._native = _native.Model.unpickled(work, *pickled)

    def _heading(self) -> str:
        summary = self.summary
        if not summary["k_evidence"]["structure"] and self.k == 1:
            return f"no community structure among {summary['nodes']:,} nodes"
        return (
            f"{self.k:,} communit{'y' if self.k == 1 else 'ies'} among {summary['nodes']:,} nodes "
            f"and {summary['edges']:,} edges ({self.kind}); "
            f"{summary['overlapping_nodes']:,} nodes are in more than one"
        )

    def __repr__(self) -> str:
        return f"<threestar.Model: {self._heading()}>"

    def _repr_html_(self) -> str:
        return (
            f"<p><b>threestar</b>: {self._heading()}</p>{self.table('communities')._repr_html_()}"
        )


def _ids_of(more: Input) -> list[NDArray[Any]]:
    return [types.restore(more.edges, side) for side, types in enumerate(more.id_types)]


def _count(value: int, name: str = "top") -> int:
    if value < 1:
        raise OptionError(f"{name} must be at least 1")
    return value


def _warn_of_unknown(rows: int) -> None:
    if rows:
        message = f"Rows with an id that the model does not know, and so with no answer: {rows:,}"
        warnings.warn(message, InputWarning, stacklevel=3)
