"""Sets a running server's global variables, which last only until its next restart."""

from __future__ import annotations

import re
import time
from collections.abc import Mapping
from decimal import Decimal
from typing import Union

import pymysql

from ...core.option_names import is_negated
from ..lab import HostError
from ..proof import options, settings
from ..proof.check import Check
from ..proof.option_values import number
from ..records.instance import ExpectedOption
from ..server import queries
from ..server.queries import Query, quoted

Value = Union[str, int, float, None]
READ_ONLY = 1238
_IS_RESIZING = re.compile(r"(?i)(?!$|completed|size did not change|.*fail)")


def unmet(query: Query, expected: list[ExpectedOption]) -> list[tuple[ExpectedOption, Check]]:
    evidence = settings.observe(query, {}, expected)
    return [
        (each, found) for each in expected for found in options.checks([each], evidence) if not found["holds"]
    ]


def variable_of(option: ExpectedOption, shown: Mapping[str, str]) -> str | None:
    return next((each for each in options.variables_for(option.name) if each in shown), None)


def to_set(query: Query, expected: list[ExpectedOption]) -> dict[str, Value]:
    """By variable. An option that has none is left to the proof."""
    shown, wanted = queries.variables(query), {}
    for option, _ in unmet(query, expected):
        if name := variable_of(option, shown):
            wanted[name] = _value(option, name)
    return wanted


def _value(option: ExpectedOption, variable: str) -> Value:
    if is_negated(option.name) and not is_negated(variable):
        return "ON" if options.is_on(option) else "OFF"
    if option.value is None:
        return "ON"
    amount = number(option.value)
    return option.value if amount is None else amount


def value_of(query: Query, name: str) -> Value:
    [(value,)] = query(f"SELECT @@GLOBAL.{quoted(name)}")
    return float(value) if isinstance(value, Decimal) else value


def assign(query: Query, values: Mapping[str, Value], seconds: float) -> dict[str, pymysql.MySQLError]:
    """Returns what the server refused. It goes twice, since one variable may cap another."""
    refused: dict[str, pymysql.MySQLError] = {}
    for name, value in [*values.items()] * min(len(values), 2):
        _await_the_pool(query, seconds)
        try:
            query(f"SET GLOBAL {quoted(name).replace('%', '%%')} = %s", [value])
            refused.pop(name, None)
        except pymysql.MySQLError as error:
            if queries.is_lost(error):
                raise
            refused[name] = error
        if name == "innodb_buffer_pool_size":
            time.sleep(0.2)  # until the status speaks of this change, and not of the last
    _await_the_pool(query, seconds)
    return refused


def _await_the_pool(query: Query, seconds: float) -> None:
    """MySQL resizes it in the background."""
    deadline = time.monotonic() + seconds
    sql = "SHOW GLOBAL STATUS LIKE 'Innodb_buffer_pool_resize_status'"
    while busy := [status for _, status in query(sql) if _IS_RESIZING.match(status or "")]:
        if time.monotonic() > deadline:
            raise HostError(f"the buffer pool was not resized within {seconds:.0f} s: {busy[0]}")
        time.sleep(0.1)


def in_words(refused: Mapping[str, pymysql.MySQLError]) -> str:
    return "; ".join(
        f"{name} changes only with a restart" if error.args[0] == READ_ONLY else f"{name}: {error.args[-1]}"
        for name, error in refused.items()
    )
