"""Tables in memory, by columns: pandas, Polars, Arrow, dicts, NumPy arrays and lists of rows.

A library is used only if the data come from it, so none is imported here.
"""

from __future__ import annotations

import sys
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from operator import itemgetter
from typing import Any
from uuid import UUID

import numpy as np
from numpy.typing import NDArray

from ._errors import InputError
from ._ids import IdColumn, is_missing, objects, text_of

# What a column means is worked out from about this many cells.
_HEAD_CELLS = 1500
_LEAST_HEAD_ROWS = 4

# A tuple may be an id.
_LISTS = (list, set, frozenset, np.ndarray)


def is_from(data: object, module: str, *classes: str) -> bool:
    library = sys.modules.get(module)
    return library is not None and isinstance(data, tuple(getattr(library, one) for one in classes))


@dataclass
class Head:
    """A table's names and first rows as text, which the library reads as it does a file's."""

    names: list[str] | None
    width: int
    rows: list[list[str]]
    index: list[int] = field(default_factory=list)


@dataclass
class Frame:
    """The columns, each as its library has it, with their `names` if they have any."""

    columns: list[Any]
    names: list[Any] | None = None
    index: list[int] = field(default_factory=list)
    """The columns of pandas' index. They come last, so that the others keep their positions."""

    @property
    def header(self) -> list[str] | None:
        """Numbers, as pandas gives a table with no header, are no header."""
        if self.names is None or not any(isinstance(name, str) and name for name in self.names):
            return None
        return list(map(str, self.names))

    def texts(self, rows: int | None) -> list[list[str]]:
        """So many of the first rows, or all."""
        columns = [list(map(cell_text, _first(cells, rows))) for cells in self.columns]
        return list(map(list, zip(*columns, strict=False)))

    def sample(self) -> list[list[str]]:
        return self.texts(max(_LEAST_HEAD_ROWS, _HEAD_CELLS // max(1, len(self.columns))))

    def head(self, rows: list[list[str]] | None = None) -> Head:
        """With these `rows`, or else a sample."""
        rows = self.sample() if rows is None else rows
        if self.header is None and self.names and self.names[-1] == "":
            return Head(None, len(self.columns) - len(self.index), rows)
        return Head(self.header, len(self.columns), rows, self.index)

    def place(self, row: int, column: int) -> str:
        name = column + 1 if self.names is None else self.names[column]
        cells = self.columns[column]
        label = cells.index[[row]].tolist()[0] if is_from(cells, "pandas", "Series") else row
        return f"row {row}{'' if label == row else f' (index {label!r})'}, column {name!r}"

    def ids(self, column: int) -> IdColumn:
        cells = self.columns[column]
        ids = _ids(cells)
        kind = str(getattr(cells, "dtype", getattr(cells, "type", ""))).casefold()
        exact = 2**24 if kind in ("float", "float32") else 2**53
        if ids.texts is not ids.distinct:
            for place, one in enumerate(ids.distinct or []):
                if isinstance(one, float) and abs(one) >= exact:
                    where = self.place(int(np.argmax(ids.values == place)), column)
                    raise InputError(
                        f"{where}: the id {one!r} is a float that has lost digits, which may "
                        "have merged nodes: read the ids as integers or as text"
                    )
        return ids

    def lists(self, column: int) -> list[Collection[Any]] | None:
        """Its cells, if they are lists. A missing one is empty."""
        cells = self.columns[column]
        if not any(isinstance(cell, _LISTS) for cell in _first(cells, _HEAD_CELLS)):
            return None
        return [
            cell if isinstance(cell, _LISTS) else [] if is_missing(cell) else [cell]
            for cell in _first(cells, None)
        ]

    def numbers(self, column: int) -> NDArray[np.float64]:
        """With NaN for an empty cell."""
        cells = np.asarray(self.columns[column])
        if cells.dtype.kind in "biuf":
            return np.require(cells, np.float64, ["C", "ALIGNED"])
        coded = IdColumn.of(cells.astype(str) if cells.dtype.kind in "mM" else cells)
        numbers = []
        for place, cell in enumerate(coded.distinct or []):
            try:
                numbers.append(np.nan if cell in ("", "-") else float(cell))
            except (TypeError, ValueError):
                where = self.place(int(np.argmax(coded.values == place)), column)
                raise InputError(f"{where}: the weight {cell!r} is not a number") from None
        return np.array([*numbers, np.nan])[coded.values]


def cell_text(cell: object) -> str:
    return "" if is_missing(cell) else text_of(cell)


def _first(cells: Any, rows: int | None) -> list[Any]:
    if isinstance(cells, IdColumn):
        cells = cells.take(np.arange(len(cells.values))[:rows]).array()
    if is_from(cells, "pandas", "Series"):
        return list(cells.iloc[:rows].tolist())
    some = cells[:rows]
    convert = next(one for one in ("tolist", "to_pylist", "to_list") if hasattr(some, one))
    return list(getattr(some, convert)())


def _ids(cells: Any) -> IdColumn:
    if isinstance(cells, IdColumn):
        return cells
    if is_from(cells, "pandas", "Series"):
        if hasattr(cells.dtype, "pyarrow_dtype"):
            return _ids(sys.modules["pyarrow"].array(cells))
        if cells.dtype == object or (cells.dtype.kind in "iu" and not cells.hasnans):
            return IdColumn.of(cells.to_numpy())
        codes, distinct = cells.factorize()
        return IdColumn(codes, distinct.tolist())
    if is_from(cells, "polars", "Series"):
        polars = sys.modules["polars"]
        if cells.dtype not in (polars.String, polars.Categorical, polars.Enum):
            is_plain = cells.dtype.is_integer() and not cells.has_nulls()
            return IdColumn.of(cells.to_numpy() if is_plain else cells.to_list())
        # Polars may number its categories together with those of other columns.
        cells = cells.cast(polars.Categorical) if cells.dtype == polars.String else cells
        distinct = cells.unique().drop_nulls()
        numbers = distinct.to_physical().to_numpy()
        places = np.full(int(numbers.max(initial=0)) + 2, -1)
        places[numbers] = np.arange(len(numbers))
        codes = cells.to_physical().cast(polars.Int64).fill_null(-1).to_numpy()
        return IdColumn(places[codes], distinct.to_list())
    if is_from(cells, "pyarrow", "Array", "ChunkedArray"):
        arrow = sys.modules["pyarrow"]
        if getattr(cells.type, "extension_name", None) == "arrow.uuid":
            coded = _ids(cells.cast(cells.type.storage_type))
            return IdColumn(coded.values, [UUID(bytes=one) for one in coded.distinct or []])
        if arrow.types.is_nested(cells.type):
            return IdColumn.of(cells.to_pylist())
        if arrow.types.is_dictionary(cells.type):
            cells = cells.cast(cells.type.value_type)
        if arrow.types.is_integer(cells.type) and not cells.null_count:
            return IdColumn.of(np.asarray(cells))
        coded = arrow.chunked_array(cells if hasattr(cells, "chunks") else [cells])
        coded = coded.dictionary_encode().combine_chunks()
        values, codes = coded.dictionary.to_pylist(), coded.indices.fill_null(-1).to_numpy()
        # A NaN is a value to Arrow, and a missing id here.
        if arrow.types.is_floating(cells.type):
            return IdColumn.of([*values, None]).take(codes)
        return IdColumn(codes, values)
    return IdColumn.of(cells)


def frame_of(data: Any, keep_index: bool = False) -> Frame:
    """pandas' default index is a column only with `keep_index`."""
    if is_from(data, "polars", "LazyFrame"):
        data = data.collect()
    if is_from(data, "pandas", "Series") and data.index.nlevels > 1:
        data = data.to_frame("weight" if data.name is None else data.name)
    if is_from(data, "pandas", "DataFrame"):
        return _pandas_frame(data, keep_index)
    if is_from(data, "polars", "DataFrame"):
        return Frame(data.get_columns(), data.columns)
    if is_from(data, "pyarrow", "Table", "RecordBatch"):
        index = (data.schema.pandas_metadata or {}).get("index_columns", [])
        places = [data.column_names.index(name) for name in index if name in data.column_names]
        return Frame(data.columns, data.column_names, places)
    if is_from(data, "networkx.classes.reportviews", "OutEdgeView"):
        # It is a mapping, whose keys in a multigraph have a third part.
        data = list(data())
    if isinstance(data, Mapping):
        return Frame([_cells(column) for column in data.values()], list(data))
    if isinstance(data, np.ndarray) and data.dtype.names:
        return Frame([data[name] for name in data.dtype.names], list(data.dtype.names))
    if isinstance(data, np.ndarray):
        return _array_frame(np.asarray(data))
    if isinstance(data, Iterable) and not hasattr(data, "read"):
        return _row_frame(list(data))
    raise InputError(
        f"cannot read a {type(data).__name__}: pass a path, a table, an array of pairs or triples, "
        "a SciPy sparse matrix, or a NetworkX or igraph graph"
    )


def _pandas_frame(data: Any, keep_index: bool) -> Frame:
    columns, names = [column for _, column in data.items()], data.columns.tolist()
    index, width = data.index, len(columns)
    if keep_index or index.name is not None or not is_from(index, "pandas", "RangeIndex"):
        for level, name in enumerate(index.names):
            if name is None or name not in names:
                columns.append(index.get_level_values(level).to_series(index=index))
                names.append("" if name is None else name)
    return Frame(columns, names, list(range(width, len(columns))))


def _cells(column: Any) -> Any:
    return column if hasattr(column, "dtype") or hasattr(column, "type") else objects(list(column))


def _array_frame(array: NDArray[Any]) -> Frame:
    if array.ndim != 2 or array.shape[1] > 4:
        raise InputError(
            f"an array needs a row for each pair or triple, and this has the shape {array.shape}: "
            'transpose it, or pass format="matrix" if it is a matrix of weights'
        )

    def narrowed(cells: NDArray[Any]) -> NDArray[Any]:
        """Beside weights, or out of `loadtxt`, whole numbers are floats."""
        is_whole = cells.dtype.kind == "f" and np.all(
            (cells == np.trunc(cells)) & (abs(cells) < 2.0 ** (np.finfo(cells.dtype).nmant + 1))
        )
        return cells.astype(np.int64) if is_whole else cells

    return Frame([narrowed(cells) for cells in array.T])


def _row_frame(rows: list[Any]) -> Frame:
    kinds = set(map(type, rows))
    if rows and kinds == {dict}:
        return _record_frame(rows)
    is_rows = all(issubclass(kind, tuple | list | np.ndarray) for kind in kinds)
    widths = set(map(len, rows)) if is_rows else set()
    if len(widths) != 1:
        raise InputError(
            "a list of edges needs pairs or triples, all of one length, and at least one"
        )
    columns = [list(map(itemgetter(at), rows)) for at in range(widths.pop())]
    if len(columns) == 3 and isinstance(columns[2][0], dict):
        # These are NetworkX's edges with their data.
        data = _record_frame(columns[2])
        names = ["source", "target", *(data.names or [])]
        return Frame([*map(objects, columns[:2]), *data.columns], names)
    return Frame(list(map(objects, columns)))


def _record_frame(records: list[dict[Any, Any]]) -> Frame:
    names = list(dict.fromkeys(name for record in records for name in record))
    return Frame([objects([record.get(name) for record in records]) for name in names], names)
