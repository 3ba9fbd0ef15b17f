"""The options of `fit`, as keywords. The command's own parser checks their values."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from os import PathLike
from typing import Any, Literal, TypeAlias, TypedDict

from ._errors import OptionError

Path: TypeAlias = str | PathLike[str]
Kind: TypeAlias = Literal["graph", "directed", "bipartite", "folksonomy"]


class ReadOptions(TypedDict, total=False):
    """How to read the data."""

    kind: Kind | None
    columns: Sequence[str | int] | None
    weight: str | int | Literal[False] | None
    labels: Path | Mapping[Any, Any] | None
    format: str | None
    header: bool | None
    delimiter: str | None
    decimal: Literal["point", "comma"] | None
    skip: int | None
    encoding: str | Mapping[str, str] | None
    tag_separator: str | None
    exact_tags: bool
    min_user: int | None
    min_tag: int | None
    min_resource: int | None


class FitOptions(ReadOptions, total=False):
    """How to read the data, and how to fit them."""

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


# The spellings that Python programmers expect, and the command's for them.
_SPELLINGS: dict[str, dict[object, str]] = {
    "header": {True: "yes", False: "no"},
    "delimiter": {"\t": "tab", ",": "comma", ";": "semicolon", "|": "pipe", " ": "whitespace"},
    "decimal": {".": "point", ",": "comma"},
}


def is_path(value: object) -> bool:
    return isinstance(value, str | PathLike)


def require_known(options: Mapping[str, object], known: type) -> None:
    for name in options.keys() - known.__annotations__.keys():
        from difflib import get_close_matches

        close = get_close_matches(name, list(known.__annotations__), n=1)
        raise OptionError(f"there is no option {name}" + "".join(f"; try {one}" for one in close))


def flags(options: Mapping[str, object]) -> list[str]:
    return [flag for name, value in options.items() for flag in _flags_of(name, value)]


def _flags_of(name: str, value: object) -> Iterator[str]:
    flag = "--" + name.replace("_", "-")
    if isinstance(value, bool | str):
        value = _SPELLINGS.get(name, {}).get(value, value)
    if value is False:
        yield from {"refine": ["--no-refine"], "weight": ["--weight=none"]}.get(name, [])
    elif value is True:
        yield flag
    elif isinstance(value, Mapping):
        yield from (f"{flag}={key}={each}" for key, each in value.items())
    elif isinstance(value, list | tuple):
        yield f"{flag}={','.join(map(str, value))}"
    elif value is not None:
        yield f"{flag}={value}"
