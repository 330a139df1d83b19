"""Expands a matrix into its variants and cells."""

import itertools
import math
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from benchlab.core import units
from benchlab.core.names import slug
from benchlab.core.option_names import is_negated, variable_name
from benchlab.core.options import Options, by_variable
from benchlab.host.records.running import AS_FOUND
from benchlab.matrix.axes import AXES, CLIENT_AXES, DEFAULTS, OPTION_PREFIX, POOL_OPTIONS, WORK_AXES
from benchlab.matrix.mistakes import MistakeError
from benchlab.matrix.schema import Config, Matrix
from benchlab.plan import smoke
from benchlab.plan.client_axes import ClientAxes
from benchlab.plan.my_cnf.given_my_cnf import GivenMyCnf

MAX_CELLS = 100_000
_SERVER_DEFAULT_POOLS = {"innodb": "128M", "rocksdb": "512M"}
_OF_THE_PROCESS = ("allocator", "thread_pool_size", "large_pages", "cpus")

CellKey = frozenset[tuple[str, str]]


def cell_key(cell: Mapping[str, str]) -> CellKey:
    return frozenset(cell.items())


@dataclass(frozen=True)
class Variant:
    axes: dict[str, str]  # the server axes that name it
    configured: dict[str, str]  # axes that its config sets
    implied: dict[str, str]  # axes that follow from the user's server options
    options: Options  # the user's, less those that the standard axes stand for
    clients: tuple[ClientAxes, ...] = ()  # in the order measured
    my_cnf: GivenMyCnf | None = None
    from_my_cnf: dict[str, str] = field(default_factory=dict)  # FILE:LINE of the options that come from it
    is_running: bool = False  # its server is one under `servers`

    @property
    def labels(self) -> dict[str, str]:
        return {**self.implied, **self.configured, **self.axes}

    @property
    def cells(self) -> list[dict[str, str]]:
        return [{**self.axes, **client.labels} for client in self.clients]

    @property
    def folder(self) -> str:
        telling = [
            value for axis, value in self.axes.items() if DEFAULTS.get(axis) != value or axis == "allocator"
        ]
        return slug("_".join(telling), self.axes)

    @property
    def pool_bytes(self) -> int:
        labels = self.labels
        return units.size(labels.get("buffer_pool", _SERVER_DEFAULT_POOLS[labels["engine"]]))


def merge_options(*layers: Options) -> Options:
    """A later layer wins, however it spells the option: log_bin overrides skip_log_bin."""
    merged = {variable_name(name): (name, value) for layer in layers for name, value in layer.items()}
    return dict(merged.values())


def implied_by(options: Options, engine: str) -> dict[str, str]:
    values = by_variable(options)
    implied = {}
    for variable, axis in (
        (POOL_OPTIONS[engine], "buffer_pool"),
        ("innodb_buffer_pool_instances", "buffer_pool_instances"),
    ):
        if variable in values:
            implied[axis] = values[variable]
    for name in (name for name in options if variable_name(name) == "large_pages"):
        is_on = values["large_pages"].upper() in ("ON", "1", "TRUE")
        implied["large_pages"] = str(is_on != is_negated(name)).lower()
    pooled = values.get("thread_handling", "").lower() == "pool-of-threads"
    if pooled or any("thread_pool" in values.get(name, "") for name in ("plugin_load", "plugin_load_add")):
        implied["thread_pool_size"] = values.get("thread_pool_size", "default")
    elif "thread_handling" in values:
        implied["thread_pool_size"] = "off"
    return implied


def user_options(matrix: Matrix, build: str, axes: Mapping[str, str]) -> Options:
    file = GivenMyCnf.of(matrix, build, axes)
    return merge_options(file.options if file else {}, _matrix_options(matrix, build, axes))


def _matrix_options(matrix: Matrix, build: str, axes: Mapping[str, str]) -> Options:
    config = matrix.configs[axes["config"]].mysqld if "config" in axes else {}
    from_axes: Options = {
        axis.removeprefix(OPTION_PREFIX): value
        for axis, value in axes.items()
        if axis.startswith(OPTION_PREFIX)
    }
    return merge_options(matrix.mysqld, matrix.build_axis[build].mysqld, config, from_axes)


def _axis_order(axis: str) -> tuple[int, str]:
    return (AXES.index(axis) if axis in AXES else len(AXES)), axis


class Plan:
    """Raises MistakeError if the matrix is too large, empty, or lacks its baseline."""

    def __init__(self, matrix: Matrix) -> None:
        self.matrix = matrix
        self.unused_exclusions = set(range(len(matrix.exclude)))
        self._rules = [{axis: set(values) for axis, values in rule.items()} for rule in matrix.exclude]
        self._clients = {
            axis: matrix.axes.get(axis) or [DEFAULTS[axis]]
            for axis in CLIENT_AXES
            if axis in matrix.axes or axis in DEFAULTS
        }
        cells = sum(
            math.prod(map(len, [*lists.values(), *self._clients.values()]))
            for _, lists in self._server_lists()
        )
        if cells > MAX_CELLS:
            raise MistakeError(f"{cells:,} cells is over the limit of {MAX_CELLS:,}; split the study", "axes")
        variants = [variant for variant in self._expand() if variant.clients]
        if not variants:
            raise MistakeError("the rules exclude every cell; remove or narrow one", "exclude")
        self.variants = _shrunk(variants) if matrix.smoke else variants
        self.baseline = self._baseline()

    def _server_lists(self) -> Iterator[tuple[Config, dict[str, list[str]]]]:
        matrix = self.matrix
        lists = {axis: values for axis, values in matrix.axes.items() if axis not in CLIENT_AXES}
        for name in lists.get("config", list(matrix.configs) or [""]):
            config = matrix.configs.get(name) or Config()
            own = {**lists, "config": [name]} if name else lists
            yield config, own if config.build else {"build": list(matrix.build_axis), **own}

    def _expand(self) -> Iterator[Variant]:
        every_client = {
            values: ClientAxes.of(dict(zip(self._clients, values, strict=True)))
            for values in itertools.product(*self._clients.values())
        }
        for config, lists in self._server_lists():
            configured = config.values
            for values in itertools.product(*lists.values()):
                variant = self._variant(dict(zip(lists, values, strict=True)), configured)
                yield replace(variant, clients=self._not_excluded(variant.labels, every_client))

    def _variant(self, axes: dict[str, str], configured: dict[str, str]) -> Variant:
        chosen = {**configured, **axes}
        file = GivenMyCnf.of(self.matrix, chosen["build"], axes)
        own = _matrix_options(self.matrix, chosen["build"], axes)
        options = merge_options(file.options, own) if file else own
        implied = implied_by(options, chosen.get("engine", DEFAULTS["engine"]))
        if file and (allocator := file.allocator):
            implied["allocator"] = allocator
        is_running = chosen["build"] in self.matrix.servers
        if is_running:
            implied = dict.fromkeys(_OF_THE_PROCESS, AS_FOUND) | implied
        implied = {axis: value for axis, value in implied.items() if axis not in chosen}
        for axis in DEFAULTS.keys() - {*chosen, *implied, *CLIENT_AXES}:
            axes[axis] = DEFAULTS[axis]
        return Variant(
            {axis: axes[axis] for axis in sorted(axes, key=_axis_order)},
            configured,
            implied,
            options,
            my_cnf=file,
            is_running=is_running,
            from_my_cnf={name: file.places[name] for name in options if name not in own} if file else {},
        )

    def _not_excluded(
        self, labels: dict[str, str], clients: dict[tuple[str, ...], ClientAxes]
    ) -> tuple[ClientAxes, ...]:
        excluded: set[tuple[str, ...]] = set()
        for index, rule in enumerate(self._rules):
            if all(labels.get(axis) in values for axis, values in rule.items() if axis not in self._clients):
                hit = [[v for v in own if v in rule.get(axis, own)] for axis, own in self._clients.items()]
                excluded.update(itertools.product(*hit))
                if all(hit):
                    self.unused_exclusions.discard(index)
        return tuple(client for values, client in clients.items() if values not in excluded)

    def _baseline(self) -> dict[str, str]:
        asked = self.matrix.baseline
        if asked and any(asked.items() <= cell.items() for cell in self.cells):
            return dict(asked)
        if asked and not self.matrix.smoke:
            raise self._missing_baseline()
        for axis in dict.fromkeys(["allocator", "build", "config", *self.matrix.axes]):
            values = self.values(axis)
            if len(values) > 1 and axis not in WORK_AXES:
                listed = self.matrix.axes.get(axis, values)
                return {axis: next((value for value in listed if value in values), values[0])}
        return {}

    def _missing_baseline(self) -> MistakeError:
        for axis, value in self.matrix.baseline.items():
            values = self.values(axis)
            if not values and any(axis in variant.configured for variant in self.variants):
                return MistakeError(
                    f"the configs set {axis}; name one, as in {{config: NAME}}", "baseline", axis
                )
            if value not in values:
                fix = f"choose from {', '.join(values)}" if values else "add that axis, or name another"
                return MistakeError(f"{value!r} is not in the matrix; {fix}", "baseline", axis)
        return MistakeError("no variant has all of these values; is it excluded?", "baseline")

    @cached_property
    def cells(self) -> list[dict[str, str]]:
        return [cell for variant in self.variants for cell in variant.cells]

    @cached_property
    def workloads(self) -> list[str]:
        return self.values("workload")

    @property
    def builds(self) -> list[str]:
        """Those that must be installed."""
        started = [variant.labels["build"] for variant in self.started]
        return list(dict.fromkeys(filter(None, [self.matrix.dataset.loaded_by, *started])))

    @cached_property
    def started(self) -> list[Variant]:
        """Those whose server the lab starts itself."""
        return [variant for variant in self.variants if not variant.is_running]

    def values(self, axis: str) -> list[str]:
        """The values by which an axis names cells."""
        return list(dict.fromkeys(cell[axis] for cell in self.cells if axis in cell))

    def used(self, axis: str) -> list[str]:
        """A server axis's values, those that configs set included."""
        return list(dict.fromkeys(variant.labels[axis] for variant in self.variants))

    @cached_property
    def compared_options(self) -> set[str]:
        """The variables to which two variants give different values."""
        given = {item for variant in self.variants for item in by_variable(variant.options).items()}
        return {name for name, count in Counter(name for name, _ in given).items() if count > 1}

    @cached_property
    def varying(self) -> list[str]:
        """The server axes that tell variants apart."""
        axes = dict.fromkeys(axis for variant in self.variants for axis in variant.axes)
        return [axis for axis in axes if len(self.values(axis)) > 1]

    def title(self, variant: Variant) -> str:
        named = [(axis, variant.axes[axis]) for axis in self.varying if axis in variant.axes]
        return " ".join(f"{axis}={value}" for axis, value in named or [("build", variant.labels["build"])])


def _shrunk(variants: list[Variant]) -> list[Variant]:
    unique: dict[CellKey, Variant] = {}
    for variant in variants:
        split = (
            variant.labels.get("buffer_pool_instances", "1") != "1" and variant.labels["engine"] == "innodb"
        )
        axes, configured, implied = (
            smoke.shrink_values(v, split) for v in (variant.axes, variant.configured, variant.implied)
        )
        earlier = unique[cell_key(axes)].clients if cell_key(axes) in unique else ()
        clients = smoke.shrink_clients(earlier, variant.clients)
        options = smoke.shrink_values(variant.options, split)
        unique[cell_key(axes)] = replace(
            variant, axes=axes, configured=configured, implied=implied, options=options, clients=clients
        )
    return list(unique.values())
