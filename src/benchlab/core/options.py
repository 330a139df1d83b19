"""Server options, as the lines of a my.cnf."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Union

from .option_names import variable_name

# None is an option with no value, such as skip_log_bin. A list is one that is given several times.
Options = dict[str, Union[str, list[str], None]]


def lines(given: Options) -> Iterator[tuple[str, str | None]]:
    """Each name and value, as my.cnf has them."""
    for name, value in given.items():
        yield from ((name, each) for each in (value if isinstance(value, list) else [value]))


def by_variable(given: Options) -> dict[str, str]:
    """The values, however the names are spelled. A flag is ON, and repeated values are joined."""
    return {
        variable_name(name): ";".join(value) if isinstance(value, list) else "ON" if value is None else value
        for name, value in given.items()
    }
