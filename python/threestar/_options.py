"""The options of `fit`, as keywords. They fill the same request as the command's do."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from os import PathLike, fspath
from typing import Any, Literal, TypeAlias, TypedDict

from ._errors import OptionError

Path: TypeAlias = str | PathLike[str]
Kind: TypeAlias = Literal["graph", "directed", "bipartite", "folksonomy", "hypergraph"]


class ReadOptions(TypedDict, total=False):
    """How to read the data."""

    kind: Kind | None
    columns: Sequence[str | int] | None
    weight: str | int | Literal[False] | None
    negative: Literal["drop", "abs"] | None
    labels: Any
    attributes: Any
    format: str | None
    header: bool | None
    delimiter: str | None
    decimal: Literal["point", "comma"] | None
    skip: int | None
    sheet: str | int | None
    encoding: str | Mapping[str, str] | None
    tag_separator: str | None
    exact_tags: bool
    min_user: int | None
    min_tag: int | None
    min_resource: int | None


class TruthOptions(TypedDict, total=False):
    """How to read a table of communities."""

    columns: Sequence[str | int] | None
    header: bool | None
    delimiter: str | None
    skip: int | None
    sheet: str | int | None
    encoding: str | None


class FitOptions(ReadOptions, total=False):
    """How to read the data, and how to fit them."""

    seeds: Any
    min_size: int | None
    max_size: int | None
    start: Literal["auto", "tensor", "moves"]
    method: Literal["default", "paper"]
    solver: Literal["joint", "power", "stgd"] | None
    alpha0: float | None
    refine: bool | None
    no_refine: bool
    threshold: float | None
    floor: float | None
    sweeps: int | None
    iterations: int | None
    starts: int | None
    xi: float | None
    step: float | None
    tau1: float | None
    tau2: float | None
    connectivity: tuple[float, float] | None
    holdout: float | bool | None
    seed: int
    max_memory: int | str | None
    device: Literal["cpu", "cuda"]
    device_memory: int | str | None


# The spellings that Python programmers expect, and the request's for them.
_SPELLINGS: dict[str, dict[object, object]] = {
    "header": {"yes": True, "no": False},
    "delimiter": {"\t": "tab", ",": "comma", ";": "semicolon", "|": "pipe", " ": "whitespace"},
    "decimal": {".": "point", ",": "comma"},
    "weight": {False: "none"},
    "start": {"auto": None},
    "holdout": {True: 0.1, False: None},
}


def is_path(value: object) -> bool:
    return isinstance(value, str | PathLike)


def paths_in(data: object) -> list[Any]:
    """The files that `data` names, if it is a path or a list of them."""
    paths = list(data) if isinstance(data, list | tuple) and data and is_path(data[0]) else [data]
    return paths if all(map(is_path, paths)) else []


def is_typed(value: Any) -> bool:
    """Whether `value` is a dict that has something for each of some types of node."""
    types = {"node", "left", "right", "user", "tag", "resource", "group"}
    return isinstance(value, Mapping) and bool(value) and all(key in types for key in value)


def files_in(data: object, options: Mapping[str, Any]) -> list[Any]:
    """All the files that a fit reads."""
    files = paths_in(data)
    for value in map(options.get, ("labels", "attributes", "seeds")):
        files += (
            filter(is_path, value.values())
            if value is not None and is_typed(value)
            else paths_in(value)
        )
    return files


def require_known(options: Mapping[str, object], known: type) -> None:
    for name in options.keys() - known.__annotations__.keys():
        from difflib import get_close_matches

        close = get_close_matches(name, list(known.__annotations__), n=1)
        raise OptionError(f"there is no option {name}" + "".join(f"; try {one}" for one in close))


def encoded(options: Mapping[str, object]) -> dict[str, str]:
    """The options that are set, each in JSON, for `_native.Request`."""
    values = {name: _value_of(name, value) for name, value in options.items()}
    if values.get("refine") is False:
        values["no_refine"] = True
    return {name: _json(name, value) for name, value in values.items() if value is not None}


def _value_of(name: str, value: object) -> object:
    if name in ("labels", "encoding") and value is not None:
        return list(value.items()) if isinstance(value, Mapping) else [(None, value)]
    if name == "sheet" and isinstance(value, int):
        return str(value)
    if name == "columns" and isinstance(value, str):
        return [int(one) if one.isdecimal() else one for one in map(str.strip, value.split(","))]
    return _SPELLINGS.get(name, {}).get(value, value) if isinstance(value, bool | str) else value


def _json(name: str, value: object) -> str:
    def plain(own: Any) -> object:
        return own.tolist() if hasattr(own, "tolist") else fspath(own)

    try:
        return json.dumps(value, default=plain, allow_nan=False)
    except (TypeError, ValueError):
        raise OptionError(f"{name} cannot be {value!r}") from None
