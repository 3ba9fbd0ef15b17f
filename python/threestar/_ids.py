"""Python's ids as the library's text, and back."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from copy import copy
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._errors import InputError


def text_of(value: object) -> str:
    """The id as a file would have it. 7, 7.0 and "7" are one text."""
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)


def objects(values: Sequence[object]) -> NDArray[Any]:
    """An array with one cell for each value, even if they are tuples."""
    return np.fromiter(values, dtype=object, count=len(values))


@dataclass
class IdColumn:
    """Whole numbers, or each row's place among the `distinct` ids, with -1 for a missing one."""

    values: NDArray[np.int64]
    distinct: list[Any] | None = None

    def __post_init__(self) -> None:
        self.values = np.require(self.values, np.int64, ["C", "ALIGNED"])
        self.texts = self.distinct
        if self.distinct is not None and set(map(type, self.distinct)) != {str}:
            self.distinct = [
                one.item() if isinstance(one, np.number) else one for one in self.distinct
            ]
            self.texts = list(map(text_of, self.distinct))

    @classmethod
    def of(cls, values: Iterable[Any]) -> IdColumn:
        if isinstance(values, np.ndarray):
            if values.dtype.kind in "iu" and (
                values.dtype != np.uint64 or values.max(initial=0) < 2**63
            ):
                return cls(values)
            values = values.astype(
                str if values.dtype.kind == "S" else values.dtype, copy=False
            ).tolist()
        rows = values if isinstance(values, list) else list(values)
        if texts := _native.number_texts(rows):
            return cls(*texts)

        try:
            distinct = [one for one in dict.fromkeys(rows) if not is_missing(one)]
        except TypeError as error:
            raise InputError(f"an id must be hashable: {error}") from None
        places = dict(zip(distinct, range(len(distinct)), strict=True))
        return cls(
            np.fromiter(map(places.get, rows, [-1] * len(rows)), np.int64, len(rows)), distinct
        )

    def native(self) -> _native._Column:
        return self.values, self.texts

    def take(self, rows: NDArray[Any]) -> IdColumn:
        taken = copy(self)
        taken.values = self.values[rows]
        return taken

    def array(self) -> NDArray[Any]:
        return (
            self.values if self.distinct is None else objects([*self.distinct, None])[self.values]
        )

    def unique(self) -> list[Any]:
        return np.unique(self.values).tolist() if self.distinct is None else self.distinct


def is_missing(value: object) -> bool:
    is_nan = isinstance(value, float | np.floating) and value != value
    return value is None or is_nan or type(value).__name__ in ("NAType", "NaTType")


@dataclass
class IdTypes:
    """What one type of node's ids are in Python: all integers, or text apart from the `others`."""

    integers: bool = False
    others: dict[str, Hashable] = field(default_factory=dict)

    @classmethod
    def of(cls, columns: Sequence[IdColumn]) -> IdTypes:
        kinds = set[type]().union(
            *([int] if one.distinct is None else map(type, one.distinct) for one in columns)
        )
        if kinds <= {int} or kinds == {str}:
            return cls(integers=kinds != {str})
        by_text: dict[str, Hashable] = {}
        for column in columns:
            for one in column.unique():
                first = by_text.setdefault(text_of(one), one)
                if first != one:
                    raise InputError(
                        f"the ids {first!r} and {one!r} would be one node: give them one type "
                        "if they are, or rename one of them"
                    )
        return cls(others={text: one for text, one in by_text.items() if type(one) is not str})

    @classmethod
    def together(cls, parts: Sequence[IdTypes]) -> IdTypes:
        """Those of a table, from those of its partitions."""
        others = {text: one for part in parts for text, one in part.others.items()}
        return cls(all(part.integers for part in parts), others)

    def restore(self, nodes: _native.Model | _native.Edges, side: int) -> NDArray[Any]:
        numbers = nodes.numbers(side) if self.integers else None
        if numbers is not None:
            return numbers
        texts = nodes.texts(side)
        if self.integers:
            return objects([int(text) if _is_integer(text) else text for text in texts])
        return objects(list(map(self.others.get, texts, texts)) if self.others else texts)


def _is_integer(text: str) -> bool:
    return text.removeprefix("-").isdecimal() and str(int(text)) == text


def all_ids(sides: Sequence[NDArray[Any]]) -> NDArray[Any]:
    """The ids of all types of node, by the nodes' numbers."""
    return np.concatenate(
        sides, dtype=object if any(ids.dtype == object for ids in sides) else None
    )
