"""The key `tune`: the settings that `benchlab tune` may change, and the values that it may give each."""

from typing import Annotated

from pydantic import BeforeValidator

from benchlab.core import units
from benchlab.core.option_names import variable_name
from benchlab.host.proof.option_values import number
from benchlab.matrix import axes
from benchlab.matrix.mistakes import MistakeError
from benchlab.matrix.my_cnf import server_options
from benchlab.matrix.section import MatrixPart

# These are axes. Any other name is a server option.
TUNED_AXES = ("allocator", "thread_pool_size")
_MOST_SETTINGS = 40
_MOST_VALUES = 12
_EXAMPLE = "a list of values, as in [ON, OFF], or {range: [1G, 48G]}"


class Range(MatrixPart):
    range: tuple[str, str]

    @property
    def ends(self) -> tuple[int, int]:
        low, high = (int(number(end) or 0) for end in self.range)
        return low, high

    @property
    def is_of_sizes(self) -> bool:
        return not all(end.isdecimal() for end in self.range)


def _name(written: object) -> str:
    name = server_options.option_name(str(written).removeprefix(axes.OPTION_PREFIX))
    if variable_name(name) != name.removeprefix("loose_"):
        raise ValueError(f"name the variable itself, as in {variable_name(name)}: [ON, OFF]")
    return variable_name(name)


def _values(name: str, written: object) -> list[str]:
    if not isinstance(written, list) or not written:
        raise ValueError(f"expected {_EXAMPLE}")
    if len(written) > _MOST_VALUES:
        raise ValueError(f"has {len(written)} values; give at most {_MOST_VALUES}, or a range")
    axis = name if name in TUNED_AXES else axes.OPTION_PREFIX + name
    if name in axes.POOL_OPTIONS.values():
        axis = "buffer_pool"
    return [axes.axis_value(axis, each) for each in written]


def _range(name: str, written: dict[object, object]) -> Range:
    if list(written) != ["range"]:
        raise ValueError(f"expected {_EXAMPLE}")
    ends = [each.replace(" ", "") for each in _values(name, written["range"])]
    if len(ends) != 2 or not all(isinstance(number(end), int) and "-" not in end for end in ends):
        raise ValueError("a range has two ends, each a whole number or a size; list any other values")
    found = Range(range=(ends[0], ends[1]))
    low, high = found.ends
    if low >= high:
        raise ValueError(f"the range's first end, {ends[0]}, must be below its second, {ends[1]}")
    if found.is_of_sizes and 0 < low < 2**10 < 2**20 <= high:
        raise ValueError(f"{ends[0]} is {units.rough_size(low)}; give both ends a unit")
    return found


def _settings(written: object) -> dict[str, list[str] | Range]:
    if not isinstance(written, dict):
        raise ValueError(f"expected a mapping that gives each option {_EXAMPLE}")
    if len(written) > _MOST_SETTINGS:
        raise ValueError(f"has {len(written)} options; give at most {_MOST_SETTINGS}")
    found: dict[str, list[str] | Range] = {}
    for key, values in written.items():
        try:
            if (name := _name(key)) in found:
                raise ValueError(f"{key!r} repeats {name!r}; keep one")
            found[name] = _range(name, values) if isinstance(values, dict) else _values(name, values)
        except ValueError as error:
            raise MistakeError(str(error), key) from error
    return found


TuneKey = Annotated[dict[str, list[str] | Range], BeforeValidator(_settings)]
