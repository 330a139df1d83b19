"""The file of a `sql` or `transactions` workload, which catalog/lua/own_sql.lua runs.

Every number is a little-endian double. A text is its length and its bytes, padded to a whole number.

    head         transactions, statement shapes, 1 if any has parameters, the position of the guide
    index        for each transaction: the sum of the weights so far, its position
    transaction  database, parameters, each parameter, statements, each statement
    parameter    0, low, high | 1, count, each number | 2, count, each text
    statement    shape, placeholders, the parameter of each, SQL
    guide        JSON, for the runner

Positions count doubles.
"""

from __future__ import annotations

import json
import struct
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Union

from ..core import records

_HEAD = struct.Struct("<4d")


@dataclass(frozen=True)
class Statement:
    shape: int
    sql: bytes
    binds: tuple[int, ...] = ()  # for each ?, the position of its parameter


# A `range` is drawn from evenly, and so is a list.
Parameter = Union[range, list[int], list[str]]


@dataclass(frozen=True)
class Transaction:
    weight: float
    database: str  # empty for the workload's own
    statements: Sequence[Statement]
    parameters: Sequence[Parameter] = ()


@dataclass(frozen=True)
class ExampleStatement:
    shape: int
    parts: list[str]  # the SQL around its placeholders, with one character for each byte
    values: list[str]  # each as JSON


@dataclass(frozen=True)
class Example:
    database: str
    statements: list[ExampleStatement]


@dataclass(frozen=True)
class Guide:
    shapes: list[str]  # statements with ? for their values
    examples: list[Example]  # transactions to ask the server about


def _numbers(*values: float) -> bytes:
    return struct.pack(f"<{len(values)}d", *values)


def _text(value: bytes) -> bytes:
    return _numbers(len(value)) + value + bytes(-len(value) % 8)


def _parameter(parameter: Parameter) -> bytes:
    if isinstance(parameter, range):
        return _numbers(0, parameter.start, parameter.stop - 1)
    values = (_text(value.encode()) if isinstance(value, str) else _numbers(value) for value in parameter)
    return _numbers(2 if isinstance(parameter[0], str) else 1, len(parameter)) + b"".join(values)


def _record(transaction: Transaction) -> bytes:
    return b"".join(
        [
            _text(transaction.database.encode()),
            _numbers(len(transaction.parameters)),
            *map(_parameter, transaction.parameters),
            _numbers(len(transaction.statements)),
            *(_numbers(s.shape, len(s.binds), *s.binds) + _text(s.sql) for s in transaction.statements),
        ]
    )


def encode(transactions: Sequence[Transaction], guide: Guide) -> bytes:
    bodies, index = [_record(each) for each in transactions], []
    position, weight = 4 + 2 * len(transactions), 0.0
    for transaction, body in zip(transactions, bodies):
        weight += transaction.weight
        index.append(_numbers(weight, position))
        position += len(body) // 8
    has_parameters = any(each.parameters for each in transactions)
    head = _HEAD.pack(len(transactions), len(guide.shapes), has_parameters, position)
    return b"".join([head, *index, *bodies, json.dumps(asdict(guide)).encode()])


def read_guide(path: Path) -> Guide:
    with path.open("rb") as file:
        file.seek(8 * int(_HEAD.unpack(file.read(_HEAD.size))[3]))
        return records.parse(Guide, json.load(file))
