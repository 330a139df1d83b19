"""What a results folder holds, once read."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import TypedDict

from benchlab.host.machine.facts import Cpu
from benchlab.host.proof.check import Check
from benchlab.host.records.evidence import Answers, Life, Migrated, OwnSqlTotals, StatementResult, Trial
from benchlab.host.records.job import Start
from benchlab.matrix.axes import AUTO
from benchlab.matrix.schema import Matrix
from benchlab.results.tuned import TuneFile


class Status(StrEnum):
    OK = "ok"
    SKIPPED = "skipped"
    INVALID = "invalid"
    OOM = "oom"
    CRASHED = "crashed"
    TIMEOUT = "timeout"
    FAILED = "failed"

    @property
    def is_failure(self) -> bool:
        return self not in (Status.OK, Status.SKIPPED)


@dataclass(frozen=True, slots=True)
class MeasurementWarning:
    """A reason to distrust a measurement that is otherwise `ok`."""

    kind: str
    text: str


# Points of (seconds since the measurement began, value).
Series = list[tuple[float, float]]


class Details:
    """The bulky parts of a measurement, read only when asked for. What is unknown is empty."""

    def series(self) -> dict[str, Series]:
        """By name: tps, qps, latency_ms, rss_bytes, vsz_bytes, and those of the backlog."""
        return {}

    def mutex_waits(self) -> dict[str, Series]:
        """Milliseconds waited each second, by mutex or lock, the most contended first."""
        return {}

    def trials(self) -> list[Trial]:
        """With `rate: auto`, in the order in which they ran."""
        return []

    def folded_stacks(self) -> dict[str, int]:
        """Samples by call stack, written `outer;inner`."""
        return {}

    def top_symbols(self) -> list[tuple[str, float]]:
        """Symbols with their share of the samples, the largest first."""
        return []

    def proof(self) -> list[Check]:
        return []

    def status_changes(self) -> dict[str, int]:
        return {}

    def server_variables(self) -> dict[str, str]:
        return {}

    def statements(self) -> Mapping[str, StatementResult]:
        """By shape, for a workload of the user's own SQL."""
        return {}

    def answers(self) -> Answers | None:
        """Those of its variant to its workload, from whichever round has them."""
        return None

    def my_cnf(self) -> str:
        return ""

    def deprecations(self) -> list[str]:
        """The server's own warnings of what a later version will remove."""
        return []

    def start(self) -> Start | None:
        """The job that it was measured in."""
        return None


@dataclass(frozen=True, slots=True)
class Sliced:
    """Of a measurement whose server took turns with others in slices."""

    job: str  # the same for the servers that were up together
    start: str  # the id of its start
    baseline: str | None  # the id of the start that it was measured against


@dataclass(frozen=True, slots=True)
class Replayed:
    """Of a measurement that replayed a part of a log."""

    part: range  # of the log's transactions
    has_snapshot: bool
    totals: OwnSqlTotals


@dataclass(frozen=True, slots=True)
class Measurement:
    """One cell in one round on one host."""

    host: str
    round: int | None  # None: an imported repeat, which pairs with nothing
    cell: Mapping[str, str]  # the axes that name it, `workload` and `threads` among them
    status: Status
    reason: str = ""
    implied: Mapping[str, str] = field(default_factory=dict)  # axes that follow from its config or options
    metrics: Mapping[str, float] = field(default_factory=dict)  # by export column; unknown ones are absent
    notes: Mapping[str, str] = field(default_factory=dict)  # allocator_loaded, server_version and the like
    warnings: tuple[MeasurementWarning, ...] = ()
    proven: bool = True  # False for imported logs
    meaning: Mapping[str, str] = field(default_factory=dict)  # see plan/meaning.py
    began: float | None = None  # seconds since the epoch, on its host; None for logs imported with no date
    retake: bool = False  # it failed because its data set was missing, so the next run takes it again
    # The cells that wrote to its data since the last restore, as in plan/warnings/aging.py. None: unknown.
    earlier_writes: tuple[tuple[str, ...], ...] | None = None
    memory_by_node: Mapping[int, int] = field(default_factory=dict)  # mysqld's bytes on each NUMA node
    details: Details = field(default_factory=Details, compare=False)
    sliced: Sliced | None = None
    has_answers: bool = False  # in its own folder
    mean_rate: int = 0  # events a second, where its rate is a multiple of a log's pace
    replayed: Replayed | None = None
    migrated: Migrated | None = None
    life: Life | None = None  # of a server that the lab did not start

    @property
    def labels(self) -> dict[str, str]:
        return {**self.implied, **self.cell}

    @property
    def rate_label(self) -> str:
        return self.cell.get("rate") or self.meaning.get("client.rate", "0")

    @property
    def rate(self) -> int:
        """The events a second that the axis or `client.rate` asked for. 0 is as fast as possible."""
        return 0 if self.rate_label == AUTO else self.mean_rate or int(self.rate_label)


class StoredFacts(TypedDict, total=False):
    """The keys of facts.json that are read by name. The host's other facts are only shown and compared."""

    host: str
    numa_nodes: int | None
    topology: list[Cpu]
    software: dict[str, str]  # the version or checksum behind each label
    cautions: list[str]  # warnings that every comparison repeats
    load_host: "StoredFacts"


@dataclass(frozen=True)
class Study:
    folder: Path
    name: str
    measurements: list[Measurement]  # the latest attempt at each
    matrix: Matrix | None = None  # None: imported logs only
    facts: Mapping[str, StoredFacts] = field(default_factory=dict)  # by host
    problems: list[str] = field(default_factory=list)  # damaged files, each named
    tuned: TuneFile | None = None  # if it was opened by the folder of a tuning

    @property
    def smoke(self) -> bool:
        return self.matrix is not None and self.matrix.smoke

    @property
    def is_sliced(self) -> bool:
        return any(m.sliced for m in self.measurements)

    @property
    def host_is_axis(self) -> bool:
        """False when rounds were dealt out among like hosts, which then count as one."""
        return self.matrix is None or self.matrix.hosts == "each"
