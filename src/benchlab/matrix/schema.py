"""The keys of a matrix. Dumping a `Matrix` gives a matrix that reads back the same."""

from collections.abc import Mapping
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from benchlab.catalog.workloads import DEFAULT_WAREHOUSES
from benchlab.core import units
from benchlab.host.records.running import AS_FOUND
from benchlab.host.runner.warm_up import FEWEST_STEPS
from benchlab.matrix import axes
from benchlab.matrix.mistakes import MistakeError, one_of
from benchlab.matrix.my_cnf.key import MatrixBuild, MyCnf, with_axis_files
from benchlab.matrix.objective import MetricName, Objective
from benchlab.matrix.own_workload import OwnWorkload
from benchlab.matrix.running_server import ServerEntry
from benchlab.matrix.section import Count, MatrixPart, Name, Seconds, ServerOptions, Switch, is_unset
from benchlab.matrix.software import LIBRARIES, AllocatorEntry
from benchlab.matrix.sql.keys import MigrationEntry
from benchlab.matrix.tune import TuneKey

DISTRIBUTIONS = ("uniform", "gaussian", "special", "pareto", "zipfian")
DEFAULT_DURATION = 60
_WARMUP_STEP_SECONDS, _MOST_WARMUP_STEPS = 5, 120

AxisLists = Annotated[dict[str, list[str]], BeforeValidator(axes.value_lists)]


def _on_axis(axis: str) -> BeforeValidator:
    return BeforeValidator(lambda value: None if value is None else axes.axis_value(axis, value))


class Config(MatrixPart):
    build: Annotated[str | None, _on_axis("build")] = None
    allocator: Annotated[str | None, _on_axis("allocator")] = None
    engine: Annotated[str | None, _on_axis("engine")] = None
    buffer_pool: Annotated[str | None, _on_axis("buffer_pool")] = None
    buffer_pool_instances: Annotated[str | None, _on_axis("buffer_pool_instances")] = None
    thread_pool_size: Annotated[str | None, _on_axis("thread_pool_size")] = None
    large_pages: Annotated[str | None, _on_axis("large_pages")] = None
    cpus: Annotated[str | None, _on_axis("cpus")] = None
    mysqld: ServerOptions = Field(default_factory=dict)
    my_cnf: MyCnf | None = None
    migrate: MigrationEntry | None = Field(default=None, exclude_if=is_unset)

    @property
    def values(self) -> dict[str, str]:
        """The axes that it sets."""
        return {axis: value for axis, value in self if isinstance(value, str)}


class Dataset(MatrixPart):
    tables: Annotated[Count, Field(ge=1, le=10_000)] = 4
    rows: Annotated[Count, Field(ge=1, le=axes.MAX_ROWS)] = 100_000
    distribution: Annotated[str, BeforeValidator(lambda v: one_of("distribution", v, DISTRIBUTIONS))] = (
        "uniform"
    )
    loaded_by: Name | None = None
    warehouses: Annotated[Count, Field(ge=1, le=10_000)] = DEFAULT_WAREHOUSES


def _inventory_name(value: object) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int) or not str(value).strip():
        raise MistakeError("give the name of one host of the inventory, as in `host: loadgen`")
    return str(value)


def _rate(written: object) -> int | str:
    if axes.is_auto(written):
        raise MistakeError("write `rate: auto` under `axes`")
    return axes.rate(written) if axes.multiple(written) else units.count(written)


class ClientSettings(MatrixPart):
    cpus: Annotated[str | None, _on_axis("cpus")] = None
    connection: Annotated[
        Literal["socket", "tcp"], BeforeValidator(lambda v: one_of("connection", v, ("socket", "tcp")))
    ] = "socket"
    tls: Switch = False
    rate: Annotated[int | str, BeforeValidator(_rate)] = 0  # a text is a multiple, as in 2x
    prepared_statements: Switch = True
    host: Annotated[str, BeforeValidator(_inventory_name)] | None = None

    @model_validator(mode="before")
    @classmethod
    def _over_tcp_from_a_load_host(cls, given: object) -> object:
        if not isinstance(given, dict) or given.get("host") is None:
            return given
        if given.get("connection") == "socket":
            raise MistakeError("a load host cannot reach the server's socket; leave this out", "connection")
        return {"connection": "tcp", **given}


class Warmup(MatrixPart):
    duration: Seconds = 0
    events: Count = 0
    # With this, `duration` is the most that it lasts.
    until: Annotated[Literal["level"] | None, Field(exclude_if=is_unset)] = None

    @model_validator(mode="after")
    def _one_measure(self) -> Self:
        if self.duration and self.events:
            raise MistakeError("give a duration or events, not both", "events")
        if self.until and self.duration < FEWEST_STEPS:
            raise MistakeError(f"give the longest that it may last, of {FEWEST_STEPS}s or more", "duration")
        return self

    @property
    def step_seconds(self) -> int:
        """Of one run of the generator."""
        usual = min(_WARMUP_STEP_SECONDS, self.duration // FEWEST_STEPS)
        return max(usual, self.duration // _MOST_WARMUP_STEPS) if self.until else self.duration


class Rounds(MatrixPart):
    min: Annotated[Count, Field(ge=1, le=1000)]
    max: Annotated[Count, Field(ge=1, le=1000)]
    precision: Annotated[float, BeforeValidator(units.share)] | None = None
    until: Annotated[Literal["verdict"] | None, Field(exclude_if=is_unset)] = None
    metric: MetricName = None  # the one that must be precise, if not the objective's

    @model_validator(mode="after")
    def _can_adapt(self) -> Self:
        if self.min > self.max:
            raise MistakeError(f"min ({self.min}) is above max ({self.max})", "min")
        if self.min < self.max and self.precision is None and not self.until:
            raise MistakeError("say when to stop, as in `until: verdict` or `precision: 2%`")
        if self.precision is not None and self.until:
            raise MistakeError("give `precision` or `until`, not both", "until")
        if self.min < self.max and self.min < 2:
            raise MistakeError("one round gives no interval; use 2 or more", "min")
        return self

    @property
    def looks(self) -> list[int]:
        """The rounds after which a variant may stop. Each widens the intervals, so a verdict has few."""
        if not self.until:
            return list(range(self.min, self.max + 1))
        looks = [self.min]
        while (later := max(looks[-1] + 1, looks[-1] * 3 // 2)) <= self.max * 0.8:
            looks.append(later)
        return sorted({*looks, self.max})


def _warmup(written: object) -> object:
    if isinstance(written, dict | Warmup):
        return written
    if axes.is_auto(written):
        return {"duration": 600, "until": "level"}
    return {"duration": 0 if str(written).lower() in ("off", "false", "no") else units.seconds(written)}


def _rounds(written: object) -> object:
    if isinstance(written, dict | Rounds):
        return written
    if axes.is_auto(written):
        return {"min": 3, "max": 20, "until": "verdict"}
    if not 1 <= units.count(written) <= 1000:
        raise ValueError(f"{written} is out of range; use 1 to 1000")
    return {"min": written, "max": written}


def _exclusions(written: object) -> object:
    return [written] if isinstance(written, dict) else written


class Matrix(MatrixPart):
    name: Name = "study"
    builds: dict[Name, MatrixBuild] = Field(default_factory=dict)
    servers: dict[Name, ServerEntry] = Field(default_factory=dict, exclude_if=lambda servers: not servers)
    allocators: dict[Name, AllocatorEntry] = Field(default_factory=dict)
    workloads: dict[Name, OwnWorkload] = Field(default_factory=dict)
    configs: dict[Name, Config] = Field(default_factory=dict)
    axes: AxisLists = Field(default_factory=dict)
    exclude: Annotated[list[AxisLists], BeforeValidator(_exclusions)] = Field(default_factory=list)
    mysqld: ServerOptions = Field(default_factory=dict)
    my_cnf: MyCnf | None = None
    my_cnf_axis: dict[str, MyCnf] = Field(default_factory=dict)  # filled in from axes.my_cnf
    dataset: Dataset = Field(default_factory=Dataset)
    client: ClientSettings = Field(default_factory=ClientSettings)
    warmup: Annotated[Warmup, BeforeValidator(_warmup)] = Warmup(duration=10)
    duration: Annotated[Seconds, Field(ge=1, le=30 * 86400)] | None = None
    events: Annotated[Count, Field(ge=1)] | None = None
    grace: Annotated[Seconds, Field(ge=1)] = 60
    rounds: Annotated[Rounds, BeforeValidator(_rounds)] = Rounds(min=3, max=3)
    seed: Annotated[int, BeforeValidator(str)] = 1
    baseline: Annotated[dict[str, str], BeforeValidator(lambda v: axes.single_values(v))] = Field(
        default_factory=dict
    )
    objective: Objective = Field(default_factory=Objective)
    tune: TuneKey = Field(default_factory=dict, exclude_if=lambda tune: not tune)
    hosts: Annotated[
        Literal["each", "spread"], BeforeValidator(lambda v: one_of("mode", v, ("each", "spread")))
    ] = "each"
    interleave: Annotated[
        Literal["starts", "slices"], BeforeValidator(lambda v: one_of("mode", v, ("starts", "slices")))
    ] = "starts"
    mutex_waits: Switch = False
    profile: Switch = False
    smoke: Switch = False

    @model_validator(mode="before")
    @classmethod
    def _files_of_the_axis(cls, written: object) -> object:
        return with_axis_files(written) if isinstance(written, dict) else written

    @model_validator(mode="after")
    def _one_measure(self) -> Self:
        if self.duration and self.events:
            raise MistakeError("give `duration` or `events`, not both", "events")
        return self

    @model_validator(mode="after")
    def _has_a_server(self) -> Self:
        if not self.builds and not self.servers:
            raise MistakeError("name a build to install, or a running server under `servers`", "builds")
        if both := [name for name in self.servers if name in self.builds]:
            raise MistakeError("a build has this name too; rename one", "servers", both[0])
        return self

    @property
    def build_axis(self) -> dict[str, MatrixBuild | ServerEntry]:
        """What each value of that axis stands for. The first is the baseline, unless one is named."""
        return {**self.servers, **self.builds}

    @property
    def seconds(self) -> int:
        """How long a measurement lasts; 0 when it is counted in events."""
        return 0 if self.events else self.duration or DEFAULT_DURATION

    @property
    def is_sliced(self) -> bool:
        return self.interleave == "slices"

    @property
    def finds_capacity(self) -> bool:
        return axes.AUTO in self.axes.get("rate", ())

    @property
    def effective_warmup(self) -> Warmup:
        """The length of a slice follows from the statements of the warm-up, so slices always have one."""
        return Warmup(duration=1) if self.is_sliced and self.warmup == Warmup() else self.warmup

    @property
    def has_my_cnf(self) -> bool:
        entries: list[Matrix | MatrixBuild | Config] = [self, *self.builds.values(), *self.configs.values()]
        return bool(self.my_cnf_axis) or any(entry.my_cnf for entry in entries)

    @property
    def row_counts(self) -> list[int]:
        return [int(rows) for rows in self.axes.get("rows", [])] or [self.dataset.rows]

    def narrowed(self, labels: Mapping[str, str]) -> "Matrix":
        """With `dataset.rows` and `client.rate` as a variant or a cell has them. An axis wins over each."""
        update: dict[str, MatrixPart] = {}
        if "rows" in labels:
            update["dataset"] = self.dataset.model_copy(update={"rows": int(labels["rows"])})
        if "rate" in self.axes:
            rate = 0 if self.finds_capacity else _rate(labels.get("rate", 0))
            update["client"] = self.client.model_copy(update={"rate": rate})
        return self.model_copy(update=update) if update else self

    def events_per_second(self, labels: Mapping[str, str]) -> int:
        """Of a cell; on average, if its rate is a multiple. 0 is as fast as possible."""
        rate, own = labels.get("rate", self.client.rate), self.workloads.get(labels.get("workload", ""))
        if multiple := axes.multiple(rate):
            return max(1, round(multiple * own.sql.pace)) if own and own.sql else 1
        return 0 if rate == axes.AUTO else int(rate)

    def migration(self, labels: Mapping[str, str]) -> MigrationEntry | None:
        config = self.configs.get(labels.get("config", ""))
        return config.migrate if config else None

    def allocator(self, name: str) -> AllocatorEntry:
        library = "glibc" if name == AS_FOUND else name
        return self.allocators.get(name) or AllocatorEntry.model_validate({"library": library})

    @property
    def allocator_names(self) -> list[str]:
        return list(dict.fromkeys([*LIBRARIES, *self.allocators]))
