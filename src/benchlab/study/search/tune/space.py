"""The settings that a tuning may change on this server, and the values that it tries."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

from benchlab.catalog.options.worth_tuning import NEED_A_RESTART, WORTH_TUNING, Circumstances
from benchlab.core import units
from benchlab.core.errors import BadInputError
from benchlab.core.options import by_variable
from benchlab.host.proof.option_values import number
from benchlab.host.records.running import AS_FOUND
from benchlab.matrix.axes import POOL_OPTIONS
from benchlab.matrix.mistakes import unknown
from benchlab.matrix.tune import TUNED_AXES, Range
from benchlab.plan.deployment.compared import setting
from benchlab.plan.jobs.datasets import DataSets
from benchlab.plan.variants import Plan
from benchlab.plan.workloads import workload
from benchlab.results.figures.resources import FULL_POOL
from benchlab.results.model import Measurement, Status, Study
from benchlab.stats.effects import Changes, Scale
from benchlab.study.search.probe import Probe
from benchlab.study.search.settings import with_lines

_MIB, _GIB = 2**20, 2**30
_CHUNK = 128 * _MIB
_VALUES_IN_A_RANGE = 6
# The rest is for the kernel, the load and more connections.
_SHARE_OF_THE_HOST = 0.8
# Page descriptors and hash tables grow with the pool.
_MEMORY_PER_POOL_BYTE = 1.1
_REDO_SIZES = (512 * _MIB, 2 * _GIB, 8 * _GIB, 32 * _GIB)
_OF_MEMORY = ("rss_peak_bytes", "vsz_peak_bytes", "buffer_pool_bytes")


@dataclass(frozen=True)
class Space:
    plan: Plan
    scales: dict[str, Scale]
    partners: Mapping[str, tuple[str, int]]
    untuned: Mapping[str, str]  # the server's variables, and its value of each of TUNED_AXES
    too_large: list[str]  # pools that the user listed

    def lines(self, name: str, value: str) -> dict[str, str]:
        """All that one change sets."""
        if name not in self.partners:
            return {name: value}
        partner, multiple = self.partners[name]
        needed = int(number(value) or 0) * multiple
        if needed <= (number(self.untuned.get(partner, "")) or 0):
            return {name: value}
        return {name: value, partner: str(needed) if value.isdecimal() else units.size_text(needed)}

    def probe(self, untuned: Probe, name: str, changes: Changes) -> Probe:
        probe = replace(untuned, name=name)
        for change in sorted(changes.items()):
            for option, value in self.lines(*change).items():
                if option in TUNED_AXES:
                    probe = replace(probe, config=probe.config.model_copy(update={option: value}))
                else:
                    probe = with_lines(probe, option, {option: value})
        return replace(probe, allocator=self.plan.matrix.allocator(probe.config.allocator or AS_FOUND))


def shown(name: str, value: str) -> str:
    """A variable's value, as one would write it."""
    amount = number(value)
    if isinstance(amount, float):
        return f"{amount:g}"
    is_size = amount and amount >= 2**16 and name.endswith(("_size", "_capacity"))
    return units.size_text(int(amount or 0)) if is_size and "io_capacity" not in name else value


class Untuned:
    """What the first run of the user's variant says about what is worth trying."""

    def __init__(self, plan: Plan, study: Study, metric: str) -> None:
        self._plan, self._study, [self._variant] = plan, study, plan.variants
        self._ok = [m for m in study.measurements if m.status is Status.OK]
        labels = self._variant.labels
        self._pool = POOL_OPTIONS[labels["engine"]]
        self._values = {**self._ok[0].details.server_variables(), **{a: labels[a] for a in TUNED_AXES}}
        self._cpus = self._least_of_hosts("cpu_count") or 1
        build = plan.matrix.builds.get(labels["build"])
        found = "mariadb" if "mariadb" in self._values.get("version", "").lower() else "mysql"
        self._seen = Circumstances(
            flavor=build.flavor if build else found,
            engine=labels["engine"],
            variables=self._values,
            counters={k: n for m in self._ok for k, n in m.details.status_changes().items() if n > 0},
            threads_per_cpu=max(map(int, plan.values("threads"))) / self._cpus,
            writes=any(map(self._wrote, self._ok)),
            saves_memory=metric in _OF_MEMORY or self._largest_pool < self._most("buffer_pool_bytes"),
        )

    def _wrote(self, m: Measurement) -> bool:
        """Other clients of a running server hide the count."""
        return m.metrics.get("rows_changed", workload(self._plan.matrix, m.cell["workload"]).writes) > 0

    def _most(self, metric: str) -> float:
        return max(m.metrics.get(metric, 0) for m in self._ok)

    def _least_of_hosts(self, fact: str) -> int:
        values = (dict(facts).get(fact) for facts in self._study.facts.values())
        return min((value for value in values if isinstance(value, int)), default=0)

    @property
    def _largest_pool(self) -> float:
        """That keeps the whole server within the limits and the host's memory, once it has filled."""
        limits, pool = self._plan.matrix.objective.limits, self._most("buffer_pool_bytes")
        memory = self._least_of_hosts("memory_bytes") if self._most("rss_peak_bytes") else 0
        host = memory * _SHARE_OF_THE_HOST or float("inf")
        room = min(host, limits.get("rss_peak_bytes", host)) - (self._most(FULL_POOL) or pool)
        largest = pool + (room / _MEMORY_PER_POOL_BYTE if room > 0 else room)
        return min(largest, limits.get("buffer_pool_bytes", largest))

    def space(self) -> Space:
        too_large = []
        if asked := self._plan.matrix.tune:
            lists, partners = {name: self._asked(name, values) for name, values in asked.items()}, {}
            if pools := asked.get(self._pool):
                listed = pools.range[1:] if isinstance(pools, Range) else pools
                too_large = [each for each in listed if not self._fits(each)]
        else:
            lists = {name: values for name, values in self._curated() if self._may_try(name)}
            partners = {each.name: each.partner for each in WORTH_TUNING if each.partner}
        scales = {name: _scale(name, values, self._values[name]) for name, values in lists.items()}
        scales = {name: scale for name, scale in scales.items() if len(scale.values) > 1}
        if not scales:
            why = "would pass a limit or the host's memory" if too_large else "is the server's own already"
            raise BadInputError(f"tune has nothing to try, since each value {why}; list another under `tune`")
        return Space(self._plan, scales, partners, self._values, too_large)

    def _may_try(self, name: str) -> bool:
        """Of a running server's memory and disk, the lab does not know what others need."""
        is_sized = name in (self._pool, self._redo_option)
        return not self._variant.is_running or not (is_sized or name in (*TUNED_AXES, *NEED_A_RESTART))

    def _asked(self, name: str, values: list[str] | Range) -> list[str]:
        if name in TUNED_AXES and self._variant.is_running:
            raise BadInputError(
                f"tune: {name} changes only with a restart, and the lab does not start this server"
            )
        if name not in self._values:
            raise BadInputError(f"tune: this server has an {unknown('variable', name, self._values)}")
        if name not in POOL_OPTIONS.values():
            return _spread(values) if isinstance(values, Range) else values
        if isinstance(values, Range):
            low, high = values.ends
            return self._pools(low, min(high, self._largest_pool))
        return list(filter(self._fits, values))

    def _fits(self, pool: str) -> bool:
        """One that is near the limit is measured, and judged like any other."""
        return units.size(pool) <= self._largest_pool * _MEMORY_PER_POOL_BYTE

    def _pools(self, low: float, high: float) -> list[str]:
        """In sizes that the server does not round up."""
        if high < low:
            return []
        sizes = (low * (high / low) ** (n / (_VALUES_IN_A_RANGE - 1)) for n in range(_VALUES_IN_A_RANGE))
        whole = (
            round(size) // unit * unit
            for size in sizes
            for unit in [_GIB if size >= _GIB else _CHUNK if size >= _CHUNK else 8 * _MIB]
        )
        return [units.size_text(size) for size in whole if size >= low]

    def _curated(self) -> Iterator[tuple[str, list[str]]]:
        seen, pool = self._seen, self._most("buffer_pool_bytes")
        enough = min(self._largest_pool, max(pool, self._data_bytes))
        if seen.saves_memory:
            yield self._pool, self._pools(min(pool, enough) / 8, min(pool, enough))
        elif self._most("buffer_pool_miss_rate") > 0:
            yield self._pool, self._pools(pool, enough)
        if seen.writes and seen.engine == "innodb":
            # Each size needs a copy of the data, so there are few.
            redo = self._redo_option
            sizes = [size for size in _REDO_SIZES if size <= max(enough, _REDO_SIZES[0])][-2:]
            yield redo, [units.size_text(size) for size in sizes if size > int(self._values[redo])]
        yield "allocator", ["glibc", "jemalloc", "tcmalloc", *self._plan.matrix.allocators]
        if seen.threads_per_cpu > 2 and seen.flavor in ("percona", "mariadb"):
            yield "thread_pool_size", ["off", str(self._cpus)]
        yield from ((w.name, [*w.values]) for w in WORTH_TUNING if w.name in self._values and w.suits(seen))

    @property
    def _data_bytes(self) -> float:
        """With room for undo and for growth. The plan cannot tell what a script or a short dump makes."""
        planned = DataSets(self._plan).of(self._variant).table_bytes
        return 2 * max(planned, self._most("data_bytes")) + _CHUNK

    @property
    def _redo_option(self) -> str:
        new, old, given = (
            "innodb_redo_log_capacity",
            "innodb_log_file_size",
            by_variable(self._variant.options),
        )
        return new if new in self._values and (new in given or old not in given) else old


def _spread(given: Range) -> list[str]:
    """Evenly by ratio, in round numbers."""
    low, high = given.ends
    first, steps = low or max(high // 32, 1), _VALUES_IN_A_RANGE - 1
    between = [first * (high / first) ** (n / steps) for n in range(steps)]
    if given.is_of_sizes:
        rounded = [
            round(size / unit) * unit
            for size in between
            for unit in [2 ** int(size / 2).bit_length() // 2 or 1]
        ]
    else:
        rounded = [int(float(f"{value:.2g}")) for value in between]
    spelled = units.size_text if given.is_of_sizes else str
    return [spelled(value) for value in (low, *rounded[bool(low) :], high) if low <= value <= high]


def _scale(name: str, values: Iterable[str], untuned: str) -> Scale:
    """The server's own value is always among them, since a change must beat it."""
    untuned = shown(name, untuned)
    different = {setting({name: value}, name): value for value in (*values, untuned)}
    listed = list(different.values())
    if is_ordered := all(number(value) is not None for value in listed):
        listed.sort(key=lambda value: number(value) or 0)
    return Scale(listed, untuned, is_ordered)
