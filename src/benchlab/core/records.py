"""Parses JSON into dataclasses, where a host has no pydantic to do it. `dataclasses.asdict` goes back."""

from __future__ import annotations

import dataclasses
import functools
from typing import Any, TypeVar, Union, get_args, get_origin, get_type_hints

Record = TypeVar("Record")


def parse(kind: type[Record], raw: Any) -> Record:
    """For JSON that the lab itself wrote. Keys that `kind` lacks are left out."""
    return _parse(kind, raw)  # type: ignore[no-any-return]


@functools.cache
def _fields(kind: type) -> dict[str, Any]:
    return get_type_hints(kind)


def _parse(kind: Any, raw: Any) -> Any:
    origin, arguments = get_origin(kind), get_args(kind)
    if raw is None:
        return None
    if dataclasses.is_dataclass(kind) and isinstance(kind, type):
        return kind(**{name: _parse(each, raw[name]) for name, each in _fields(kind).items() if name in raw})
    if origin is list:
        return [_parse(arguments[0], item) for item in raw]
    if origin is dict:
        return {key: _parse(arguments[1], item) for key, item in raw.items()}
    if origin is Union and arguments[1:] == (type(None),):
        return _parse(arguments[0], raw)
    return raw
