"""A fit on a Dask cluster."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

import distributed
import numpy as np
import pyarrow.parquet
from numpy.typing import NDArray

from . import _native
from ._errors import ComputeError, OptionError, WriteError
from ._model import Model
from ._options import files_in
from ._partitions import is_partitioned, read_partitions
from ._reading import annotate, read, split_labels
from ._workers import Handle, Workers, WorkLostError


def fit(job: _native.Job, client: Any, data: Any, options: Mapping[str, Any], output: Any) -> Model:
    if options.get("device", "cpu") != "cpu":
        raise OptionError("a cluster works on its workers' CPUs, so device does not apply")
    try:
        client = client or distributed.get_client()
    except ValueError:
        raise OptionError(
            "a Dask data frame needs client=; for one machine, pass data.compute()"
        ) from None
    try:
        try:
            return _fit(job, client, data, options, output)
        except WorkLostError:
            return _fit(job, client, data, options, output)
    except distributed.KilledWorker as error:
        raise ComputeError(
            f"one task lost several workers, perhaps for want of memory: {error}"
        ) from None


def _fit(
    job: _native.Job, client: Any, data: Any, options: Mapping[str, Any], output: Any
) -> Model:
    with ExitStack() as stack:
        workers, is_spread = stack.enter_context(closing(Workers(client))), is_partitioned(data)
        folder = output and stack.enter_context(
            closing(_native.Folder(output, workers.shards * is_spread, files_in(data, options)))
        )
        if is_spread:
            for name in ("attributes", "seeds"):
                if options.get(name) is not None:
                    raise OptionError(f"{name} needs all the edges on one machine")
            options, labels = split_labels(options)
            parts = read_partitions(workers, data, options)
            request, id_types = parts.request, parts.id_types
            edges, shards = _native.ingest(job, workers, request, parts.head, parts.handles)
            annotate(edges, labels, options.get("kind"))
            if folder:
                _write_edges(workers, shards.edges, [path for path, _ in folder.shard_paths])
        else:
            found, shards = read(job, data, options), None
            edges, request, id_types = found.edges, found.request, found.id_types
        model = Model(_native.fit_on_cluster(job, workers, request, edges, shards), id_types, None)
        if folder:
            _write_memberships(workers, model, [path for _, path in folder.shard_paths])
            model._write(job, folder)
        return model


def _write_edges(workers: Workers, shards: list[Handle], paths: list[Path]) -> None:
    call = workers.caller_for([path.parent for path in paths])
    pairs = zip(shards, paths, strict=True)
    workers.gather([call(_write_shard, shard.future, path) for shard, path in pairs])


def _write_shard(edges: _native.Value, path: Path) -> None:
    edges.write_edges(path)


def _write_memberships(workers: Workers, model: Model, paths: list[Path]) -> None:
    """Each worker gets some nodes' compressed shares, and writes their rows."""
    call = workers.caller_for([path.parent for path in paths])
    offsets, *entries = model._native.shares()
    sides = np.repeat(np.arange(len(model.types), dtype=np.int8), model._native.sizes)
    bounds, written = np.linspace(0, len(sides), len(paths) + 1).astype(int), []
    # A Parquet column has one type.
    ids = (
        model._ids
        if model._ids.dtype != object
        else np.concatenate(
            [np.array(model._native.texts(side), object) for side in range(len(model.types))]
        )
    )
    for path, first, end in zip(paths, bounds, bounds[1:], strict=False):
        own = [values[offsets[first] : offsets[end]] for values in entries]
        nodes = model.types, sides[first:end], ids[first:end], np.diff(offsets[first : end + 1])
        written.append(call(_write_rows, path, *nodes, *own))
    workers.gather(written)


def _write_rows(
    path: Path,
    types: list[str],
    sides: NDArray[Any],
    ids: NDArray[Any],
    lengths: NDArray[Any],
    *entries: NDArray[Any],
) -> None:
    # A node with no share has one row, with empty cells.
    nodes = np.repeat(np.arange(len(ids)), np.maximum(lengths, 1))
    is_filled = lengths[nodes] > 0
    places = pyarrow.array(np.cumsum(is_filled) - 1, mask=~is_filled)
    communities, weights, members = (pyarrow.array(values).take(places) for values in entries)
    columns = {
        "type": pyarrow.array(types).take(sides[nodes]),
        "node": pyarrow.array(ids, pyarrow.string() if ids.dtype == object else None).take(nodes),
        "community": communities,
        "weight": weights,
        "member": members.fill_null(False).cast("int8"),
    }
    try:
        pyarrow.parquet.write_table(pyarrow.table(columns), path)
    except OSError as error:
        raise WriteError(f"cannot write {path}: {error}") from None
