"""Reads back the performance schema's instruments and consumers, whose options have no variable."""

from __future__ import annotations

import re

from ...core.option_names import variable_name
from ...core.options import Options
from ..proof.options import CONSUMER, INSTRUMENT
from .server import Query

# The performance schema's own memory is always counted.
_ALWAYS_ON = "memory/performance_schema/"


def observe(query: Query, options: Options) -> tuple[dict[str, list[int]], dict[str, str]]:
    """The instruments and the consumers, where these options of my.cnf set any."""
    given = {variable_name(name): value for name, value in options.items()}
    instruments: dict[str, list[int]] = {}
    consumers: dict[str, str] = {}
    if lines := given.get(INSTRUMENT):
        rows = query("SELECT name, enabled FROM performance_schema.setup_instruments")
        instruments = counts([lines] if isinstance(lines, str) else lines, dict(rows))
    if any(name.startswith(CONSUMER) for name in given):
        consumers = dict(query("SELECT name, enabled FROM performance_schema.setup_consumers"))
    return instruments, consumers


def counts(lines: list[str], instruments: dict[str, str]) -> dict[str, list[int]]:
    """For each PATTERN=STATE: the instruments that it matches, those that it decides, and of these those on.

    The longest pattern decides, and of two as long the later.
    """
    patterns = {line: line.rpartition("=")[0].strip().strip("/") for line in lines}
    likes = {
        line: re.compile(re.escape(pattern).replace("%", ".*").replace("_", "."), re.IGNORECASE)
        for line, pattern in patterns.items()
    }
    found = {line: [0, 0, 0] for line in lines}
    for name, enabled in instruments.items():
        matching = [line for line in found if likes[line].fullmatch(name)]
        for line in matching:
            found[line][0] += 1
        if matching and not name.startswith(_ALWAYS_ON):
            deciding = found[max(reversed(matching), key=lambda line: len(patterns[line]))]
            deciding[1] += 1
            deciding[2] += enabled == "YES"
    return found
