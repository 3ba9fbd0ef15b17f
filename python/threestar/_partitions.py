"""Tables that the workers read: Dask's data frames, and Parquet files."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

import dask
import fsspec
import pyarrow.parquet
from fsspec.implementations.local import LocalFileSystem

from . import _native
from ._errors import InputError
from ._frames import Frame, Head, frame_of, is_from
from ._ids import IdTypes
from ._options import encoded, paths_in
from ._reading import native_columns, with_positions
from ._workers import Handle, Workers

# Row groups are read together up to this many rows.
_ROWS_PER_PARTITION = 1 << 21


# What the columns mean is worked out from this many rows.
_HEAD_ROWS = 500


@dataclass
class _Plan:
    """What each worker needs, to read a partition that has only the `used` columns."""

    options: dict[str, str]
    names: list[Any]
    head: Head
    used: list[int]


@dataclass
class _File:
    opener: Any
    partition: dict[str, str]
    """The columns that Hive's folders above it stand for."""

    @property
    def path(self) -> str:
        return str(self.opener.path)

    @property
    def is_local(self) -> bool:
        return isinstance(self.opener.fs, LocalFileSystem)


@dataclass
class Partitions:
    request: _native.Request
    head: Head
    handles: list[Handle]
    id_types: list[IdTypes]


def is_partitioned(data: object) -> bool:
    """Whether it is a Dask data frame, or names Parquet files."""
    if not paths_in(data):
        return is_from(data, "dask.dataframe", "DataFrame")
    with _files(data)[0].opener as file:
        return bool(file.read(4) == b"PAR1")


def _files(paths: Any) -> list[_File]:
    files = []
    for path in paths_in(paths):
        if not (found := list(_files_at(str(path)))):
            raise InputError(f"{path}: there is no such file")
        files += found
    if len({file.path for file in files}) < len(files):
        raise InputError("a file is named twice, which would double its weights")
    return files


def _files_at(url: str) -> Iterator[_File]:
    """The file that `url` names, or the parts of a table in its folder or among its matches."""
    system, path = fsspec.core.url_to_fs(url)
    if system.isfile(path):
        yield _File(fsspec.core.OpenFile(system, path), {})
        return
    is_folder = system.isdir(path)
    root = path if is_folder else re.split(r"[^/]*[*?[]", path)[0]
    for match in [path] if is_folder else sorted(system.glob(path)):
        for file in system.find(match):
            *folders, name = file[len(root) :].strip("/").split("/")
            if "_delta_log" in folders:
                raise InputError(
                    f"{url}: a Delta table keeps deleted rows: save it as plain Parquet"
                )
            # Spark and Dask keep notes, and unfinished parts, under such names.
            names = [name, *(folder for folder in folders if "=" not in folder)]
            if not any(one.startswith((".", "_")) for one in names):
                partition = _partition(file[len(match) :].split("/")[:-1])
                yield _File(fsspec.core.OpenFile(system, file), partition)


def _partition(folders: list[str]) -> dict[str, str]:
    pairs = (folder.split("=", 1) for folder in folders if "=" in folder)
    return {
        unquote(name): "" if value == "__HIVE_DEFAULT_PARTITION__" else unquote(value)
        for name, value in pairs
    }


def read_partitions(workers: Workers, data: Any, options: Mapping[str, Any]) -> Partitions:
    is_frame = is_from(data, "dask.dataframe", "DataFrame")
    if is_frame:
        parts = data.to_delayed()
        tops = (workers.track(workers.client.compute(dask.delayed(_top)(part))) for part in parts)
    else:
        files = _files(data)
        call = workers.caller_for([file.path for file in files if file.is_local])
        tops = (call(_parquet_top, file) for file in files)
    for top in tops:
        names, head = workers.gather([top])[0]
        if head.rows:
            break
    own_options = encoded(with_positions(Frame([], names), options))
    request = _native.Request(own_options, None, None)
    ends, weight, _ = request.plan(head)
    plan = _Plan(own_options, names, head, ends if weight is None else [*ends, weight])

    if is_frame:
        parts = data[[names[place] for place in plan.used if place not in head.index]].to_delayed()
        tasks = [
            dask.delayed(_read)(part, f"partition {at}", plan) for at, part in enumerate(parts)
        ]
        read = list(map(workers.track, workers.client.compute(tasks)))
    else:
        footers = workers.gather([call(_row_groups, file) for file in files])
        spans = [(file, span) for file, own in zip(files, footers, strict=True) for span in own]
        read = [call(_read_parquet, file, *span, plan) for file, span in spans]
    handles = [Handle(workers.call(_item, one, 0)) for one in read]
    types = workers.gather([workers.call(_item, one, 1) for one in read])
    id_types = [IdTypes.together(side) for side in zip(*filter(None, types), strict=True)]
    return Partitions(request, head, handles, id_types)


def _top(table: Any) -> tuple[list[Any], Head]:
    frame = frame_of(table)
    return frame.names or [], frame.head()


def _parquet_top(file: _File) -> tuple[list[Any], Head]:
    with _opened(file) as parquet:
        empty = parquet.schema_arrow.empty_table()
        batch = next(parquet.iter_batches(_HEAD_ROWS, use_threads=False), None)
        table = empty if batch is None else pyarrow.Table.from_batches([batch], empty.schema)
    return _top(_with_partition(table, file))


def _with_partition(table: Any, file: _File) -> Any:
    for name, value in file.partition.items():
        if name not in table.column_names:
            # As pandas has them, whole numbers are integers.
            is_whole = value.isdecimal() and str(int(value)) == value and len(value) < 19
            table = table.append_column(
                name, pyarrow.repeat(int(value) if is_whole else value, len(table))
            )
    return table


def _item(both: tuple[Any, Any], index: int) -> Any:
    return both[index]


@contextmanager
def _opened(file: _File) -> Iterator[Any]:
    try:
        with file.opener as opened:
            yield pyarrow.parquet.ParquetFile(opened)
    except (OSError, KeyError, pyarrow.ArrowException) as error:
        raise InputError(f"{file.path}: {error}") from None


def _row_groups(file: _File) -> list[tuple[list[int], int]]:
    """The row groups of each partition, and its first row."""
    with _opened(file) as parquet:
        footer, row = parquet.metadata, 0
    spans: list[tuple[list[int], int]] = []
    for group in range(footer.num_row_groups):
        rows = footer.row_group(group).num_rows
        if not spans or row + rows - spans[-1][1] > _ROWS_PER_PARTITION:
            spans.append(([], row))
        spans[-1][0].append(group)
        row += rows
    return spans


def _read_parquet(
    file: _File, groups: list[int], first_row: int, plan: _Plan
) -> tuple[_native.Value, list[IdTypes]]:
    names = [plan.names[place] for place in plan.used]
    with _opened(file) as parquet:
        own = [name for name in names if name in parquet.schema_arrow.names]
        table = parquet.read_row_groups(groups, own, use_threads=False)
        table = _with_partition(table, file).select(names)
    return _read(
        table, f"{file.path}, counting from row {first_row}" if first_row else file.path, plan
    )


def _read(table: Any, place: str, plan: _Plan) -> tuple[_native.Value, list[IdTypes]]:
    own = frame_of(table, keep_index=True)
    columns = dict(zip(own.names or [], own.columns, strict=True))
    frame = Frame([columns.get(name) for name in plan.names], plan.names)
    request = _native.Request(plan.options, None, None)
    try:
        ends, weights, id_types = native_columns(frame, plan.head, request, [])
        value = request.read_partition(plan.head, ends, weights)
    except InputError as error:
        raise InputError(f"{place}: {str(error).removeprefix('data: ')}") from None
    return value, id_types if len(table) else []
