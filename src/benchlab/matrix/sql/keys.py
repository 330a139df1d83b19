"""The keys `schema`, `sql` and `transactions` of a workload."""

import re
from typing import Annotated, Self

from pydantic import BeforeValidator, Field, model_validator

from benchlab.core import units
from benchlab.matrix.document import Unquoted
from benchlab.matrix.mistakes import MistakeError, unknown
from benchlab.matrix.section import MatrixPart, Text, is_unset
from benchlab.matrix.sql.text.tokens import NOT_CODE

# LuaJIT's numbers are doubles.
_LARGEST = 2**52
_PLACEHOLDER = re.compile(rb"%b|(?<![\w:]):([A-Za-z_]\w*)|(;)" % NOT_CODE, re.DOTALL)


class _File(MatrixPart):
    path: Annotated[Text, Field(min_length=1)]
    # This and the other keys are filled in on loading, when the path becomes absolute.
    sha256: str = ""

    @model_validator(mode="before")
    @classmethod
    def _path_alone(cls, written: object) -> object:
        if isinstance(written, list):
            raise ValueError("give one file here")
        return {"path": written} if isinstance(written, str) else written


class DumpEntry(_File):
    database: str = ""  # the first that has a table
    databases: list[str] = Field(default_factory=list)
    sql_bytes: int = 0  # an estimate, if it is compressed
    time_zones: list[str] = Field(default_factory=list)
    clock: int = 0  # seconds since the epoch: when it was taken, or else when the lab first read it
    reads_clock: bool = False  # its rows come from NOW() or RAND(), which the lab sets while it loads
    is_random: bool = False  # each load gives other rows


class MigrationEntry(_File):
    names_its_database: bool = False


class Queries(_File):
    kind: str = ""
    compiled: str = ""  # the name of its file in the cache
    is_replayed: bool = False  # and not drawn at random
    transactions: int = 0
    sampled: int = 0
    shapes: int = 0
    writes: bool = False
    has_settings: bool = False
    left_out: dict[str, int] = Field(default_factory=dict)  # statements, by kind
    fastest_seconds: float | None = None  # of a slow log
    one_in: int = 1  # of its statements or sessions, if the server logged only some
    time_zones: list[str] = Field(default_factory=list)
    # With `in_any_database`: the tables that it makes, and each name that is left before a dot.
    makes: list[str] = Field(default_factory=list, exclude_if=lambda names: not names)
    qualifiers: list[str] = Field(default_factory=list, exclude_if=lambda names: not names)
    seconds: float = 0  # from its first transaction to its last
    # The rest is of a replay.
    sessions: int = 0
    has_snapshot: bool = False
    in_the_dump: int = 0  # transactions before the snapshot
    slowest_seconds: float = 0
    whole_tables: dict[str, int] = Field(default_factory=dict)  # the transactions that lock each of these
    # Some points of: transactions so far, the log's seconds, and the seconds that the server spent on them.
    timeline: list[tuple[int, float, float]] = Field(default_factory=list)

    @property
    def pace(self) -> float:
        """Transactions a second; 0 if the log has no times."""
        return self.transactions / self.seconds if self.seconds else 0


def _whole_number(written: object) -> int:
    text = str(written).strip()
    number = -units.count(text[1:]) if text.startswith("-") else units.count(text)
    if abs(number) > _LARGEST:
        raise ValueError(
            f"{written} is over the limit of {_LARGEST:,}; give such values in quotes, under one_of"
        )
    return number


def _choices(written: object) -> object:
    """Whole numbers if all are written as such, and otherwise texts, which the server converts as needed."""
    if not isinstance(written, list) or any(not isinstance(each, str | int) for each in written):
        raise ValueError("expected a list of numbers or texts, as in [a, b]")
    is_number = (
        isinstance(each, int | Unquoted) and re.fullmatch(r"0|-?[1-9]\d{0,14}", str(each)) for each in written
    )
    return [int(each) for each in written] if all(is_number) else [str(each) for each in written]


class Parameter(MatrixPart):
    uniform: list[Annotated[int, BeforeValidator(_whole_number)]] | None = None
    one_of: Annotated[list[int] | list[str], BeforeValidator(_choices), Field(min_length=1)] | None = None
    sequence: Annotated[int, BeforeValidator(_whole_number)] | None = Field(default=None, exclude_if=is_unset)

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if [self.uniform, self.one_of, self.sequence].count(None) != 2:
            raise MistakeError(
                "give one of `uniform: [LOW, HIGH]`, `one_of: [VALUE, ...]` and `sequence: FIRST`"
            )
        if self.uniform is not None and (len(self.uniform) != 2 or self.uniform[0] > self.uniform[1]):
            raise MistakeError("give the lowest and the highest value, as in [1, 100000]", "uniform")
        return self

    @property
    def values(self) -> range | list[int] | list[str]:
        return range(self.uniform[0], self.uniform[1] + 1) if self.uniform else self.one_of or []


def _statements(written: object) -> object:
    listed = [written] if isinstance(written, str) else written
    if not isinstance(listed, list):
        return listed
    return [each.strip().rstrip("; \t\r\n") if isinstance(each, str) else each for each in listed]


def _weight(written: object) -> float:
    if not re.fullmatch(r"(\d+\.?\d*|\.\d+)(e[-+]?\d\d?)? ?%?", str(written)):
        raise ValueError(f"{written!r} is not a weight, such as 9 or 0.5")
    return float(str(written).rstrip("% "))


def split_at_placeholders(sql: str) -> tuple[list[bytes], list[str]]:
    """The SQL around each `:name`, and the names."""
    text, parts, names, end = sql.encode(), [], [], 0
    for match in _PLACEHOLDER.finditer(text):
        if match[2]:
            raise ValueError("this holds several statements; give them as a list")
        if match[1]:
            parts.append(text[end : match.start()])
            names.append(match[1].decode())
            end = match.end()
    return [*parts, text[end:]], names


class TransactionEntry(MatrixPart):
    weight: Annotated[float, BeforeValidator(_weight), Field(gt=0, le=1e12)] = 1.0
    sql: Annotated[
        list[Annotated[str, Field(min_length=1)]], BeforeValidator(_statements), Field(min_length=1)
    ]
    params: dict[str, Parameter] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _parameters_match(self) -> Self:
        used: set[str] = set()
        for index, sql in enumerate(self.sql):
            try:
                names = split_at_placeholders(sql)[1]
            except ValueError as error:
                raise MistakeError(str(error), "sql", index) from error
            if missing := [name for name in names if name not in self.params]:
                raise MistakeError(f"{unknown('parameter', missing[0], self.params)}", "sql", index)
            used.update(names)
        if unused := [name for name in self.params if name not in used]:
            raise MistakeError(f"no statement has :{unused[0]} outside quotes", "params", unused[0])
        return self
