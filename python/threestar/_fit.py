"""From data to a model."""

from __future__ import annotations

import json
from contextlib import ExitStack, closing
from typing import TYPE_CHECKING, Any

from . import _native
from ._frames import is_from
from ._ids import IdTypes
from ._model import Model
from ._options import FitOptions, Path, files_in, require_known
from ._progress import job
from ._reading import read

if TYPE_CHECKING:
    from typing_extensions import Unpack


def fit(
    data: Any,
    k: int | None = None,
    *,
    threads: int | None = None,
    progress: bool | None = None,
    output: Path | None = None,
    client: Any = None,
    **options: Unpack[FitOptions],
) -> Model:
    """Finds overlapping communities: `k` of them, or as many as the data show.

    `data` is a path or a list of paths; a pandas, Polars or Arrow table; a NumPy array or a list
    of pairs or triples; an adjacency matrix, sparse or dense; or a NetworkX or igraph graph.

    The options are those of `threestar fit`, with `_` for `-`: `kind="directed"`,
    `columns=("from", "to")`, `weight="count"`, `seed=1` and so on. `weight=False` ignores weights.
    `attributes` and `seeds` may be files, tables or dicts; `attributes` also a matrix with a row
    for each node, or the names of a graph's own.
    A line of `progress` shows by default in a terminal or a notebook.
    The result is also saved in the folder `output`, if one is given.

    With a Dask `client`, its workers do the fit, and read a Dask data frame or Parquet files.
    """
    require_known(options, FitOptions)
    with job(threads, progress) as work, ExitStack() as stack:
        if client is not None or is_from(data, "dask.dataframe", "DataFrame"):
            from . import _cluster

            return _cluster.fit(work, client, data, {"k": k, **options}, output)
        folder = output and stack.enter_context(
            closing(_native.Folder(output, 0, files_in(data, options)))
        )
        found = read(work, data, {"k": k, **options})
        model = Model(_native.Model.fit(work, found.edges, found.request), found.id_types, threads)
        if folder:
            model._write(work, folder)
        return model


def inspect(data: Any, k: int | None = None, **options: Unpack[FitOptions]) -> dict[str, Any]:
    """How `fit` would read `data`, what is in them, and the bytes of memory that it would need."""
    require_known(options, FitOptions)
    with job() as work:
        found = read(work, data, {"k": k, **options})
        return dict(json.loads(found.edges.inspect(work, found.request)))


def load(path: Path, *, threads: int | None = None) -> Model:
    """Opens a result folder or a model file, whether Python or the command saved it."""
    with job(threads) as work:
        model = _native.Model.load(work, path)
    return Model(model, [IdTypes(integers) for integers in model.integer_ids], threads)
