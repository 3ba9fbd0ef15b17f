"""Tables that the workers read: Dask's data frames, and Parquet files."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import dask
import fsspec
import pyarrow.parquet

from . import _native
from ._errors import InputError
from ._frames import Frame, frame_of, is_from
from ._ids import IdTypes
from ._options import encoded, is_path
from ._reading import native_columns, with_positions
from ._workers import Handle, Workers

# Row groups are read together up to this many rows.
_ROWS_PER_PARTITION = 1 << 21


@dataclass
class _Plan:
    """What each worker needs, to read a partition that has only the `used` columns."""

    options: dict[str, str]
    names: list[Any]
    used: list[int]


@dataclass
class Partitions:
    request: _native.Request
    header: tuple[list[str] | None, int]
    handles: list[Handle]
    id_types: list[IdTypes]


def is_partitioned(data: object) -> bool:
    """Whether it is a Dask data frame, or names Parquet files."""
    paths = data if isinstance(data, list | tuple) else [data]
    if not paths or not all(map(is_path, paths)):
        return is_from(data, "dask.dataframe", "DataFrame")
    with _files(paths)[0] as file:
        return bool(file.read(4) == b"PAR1")


def _files(paths: Any) -> list[Any]:
    files = []
    for path in paths if isinstance(paths, list | tuple) else [paths]:
        system, plain = fsspec.core.url_to_fs(str(path))
        if system.isdir(plain):
            # Spark and Dask leave notes of their own beside the parts.
            found = [one for one in system.find(plain) if one.rpartition("/")[2][0] not in "._"]
        else:
            found = [plain] if system.isfile(plain) else sorted(system.glob(plain))
        if not found:
            raise InputError(f"{path}: there is no such file")
        files += [fsspec.core.OpenFile(system, one) for one in found]
    if len({file.path for file in files}) < len(files):
        raise InputError("a file is named twice, which would double its weights")
    return files


def read_partitions(workers: Workers, data: Any, options: Mapping[str, Any]) -> Partitions:
    is_frame = is_from(data, "dask.dataframe", "DataFrame")
    files = [] if is_frame else _files(data)
    names = data.columns.tolist() if is_frame else _footer(files[0]).schema.to_arrow_schema().names
    empty = Frame([None] * len(names), names)
    own_options = encoded(with_positions(empty, options))
    request = _native.Request(own_options, "data", None)
    ends, weight, _ = request.plan(empty.header, len(names))
    plan = _Plan(own_options, names, ends if weight is None else [*ends, weight])

    if is_frame:
        parts = data[[names[place] for place in plan.used]].to_delayed()
        tasks = [
            dask.delayed(_read)(part, f"partition {at}", plan) for at, part in enumerate(parts)
        ]
        read = list(map(workers.track, workers.client.compute(tasks)))
    else:
        footers = workers.gather([workers.call(_row_groups, file) for file in files])
        spans = [(file, span) for file, own in zip(files, footers, strict=True) for span in own]
        read = [workers.call(_read_parquet, file, *span, plan) for file, span in spans]
    handles = [Handle(workers.call(_item, one, 0)) for one in read]
    types = workers.gather([workers.call(_item, one, 1) for one in read])
    id_types = [IdTypes.together(side) for side in zip(*filter(None, types), strict=True)]
    return Partitions(request, (empty.header, len(names)), handles, id_types)


def _item(both: tuple[Any, Any], index: int) -> Any:
    return both[index]


def _footer(file: Any) -> Any:
    try:
        with file as opened:
            return pyarrow.parquet.read_metadata(opened)
    except (OSError, pyarrow.ArrowException) as error:
        raise InputError(f"{file.path}: {error}") from None


def _row_groups(file: Any) -> list[tuple[list[int], int]]:
    """The row groups of each partition, and its first row."""
    footer, row = _footer(file), 0
    spans: list[tuple[list[int], int]] = []
    for group in range(footer.num_row_groups):
        rows = footer.row_group(group).num_rows
        if not spans or row + rows - spans[-1][1] > _ROWS_PER_PARTITION:
            spans.append(([], row))
        spans[-1][0].append(group)
        row += rows
    return spans


def _read_parquet(
    file: Any, groups: list[int], first_row: int, plan: _Plan
) -> tuple[_native.Value, list[IdTypes]]:
    names = [plan.names[place] for place in plan.used]
    try:
        with file as opened:
            table = (
                pyarrow.parquet.ParquetFile(opened)
                .read_row_groups(groups, names, use_threads=False)
                .select(names)
            )
    except (OSError, KeyError, pyarrow.ArrowException) as error:
        raise InputError(f"{file.path}: {error}") from None
    return _read(
        table, f"{file.path}, counting from row {first_row}" if first_row else file.path, plan
    )


def _read(table: Any, place: str, plan: _Plan) -> tuple[_native.Value, list[IdTypes]]:
    columns = dict(zip(plan.used, frame_of(table).columns, strict=True))
    frame = Frame([columns.get(at) for at in range(len(plan.names))], plan.names)
    request = _native.Request(plan.options, "data", None)
    try:
        ends, weights, id_types = native_columns(frame, request, [])
        value = request.read_partition((frame.header, len(plan.names)), ends, weights)
    except InputError as error:
        raise InputError(f"{place}: {str(error).removeprefix('data: ')}") from None
    return value, id_types if len(table) else []
