"""The built-in workloads, and the schemas that they run on."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Script:
    """What follows `sysbench` on a command line, less the connection, threads and limits."""

    name: str  # a stock script such as oltp_read_only, or one of `files`
    options: dict[str, str]  # passed as --name=value, after the lab's own
    files: dict[str, str] = field(default_factory=dict)  # Lua text by file name, put in the working folder


@dataclass(frozen=True)
class Schema:
    """A database that `sysbench SCRIPT prepare` loads."""

    name: str
    script: Script
    rows: dict[str, int]  # by table; a load with other counts is discarded
    load_threads: int  # the most that its prepare can use
    size_bytes: int  # an estimate, on InnoDB


@dataclass(frozen=True)
class Workload:
    name: str
    script: Script
    schema: str
    writes: bool = False
    changes_row_count: bool = False
    prepared_per_thread: int = 0
    rows_per_event: int = 0  # set where one event can take long, to extend the deadline


def workload_names() -> list[str]:
    """Every name that `expand` takes, for suggesting the nearest one."""
    raise NotImplementedError


def expand(name: str) -> list[str]:
    """The workloads that a name stands for, each in its one spelling. Raises ValueError."""
    raise NotImplementedError


def workload(name: str, tables: int, rows: int) -> Workload:
    raise NotImplementedError


def schema(name: str, tables: int, rows: int, engine: str) -> Schema:
    raise NotImplementedError
