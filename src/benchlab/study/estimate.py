"""Roughly how much time and disk a plan needs."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache, cached_property

from benchlab.plan import capacity, workloads
from benchlab.plan.client_axes import ClientAxes
from benchlab.plan.jobs import client
from benchlab.plan.jobs.datasets import DataSet, DataSets
from benchlab.plan.jobs.excerpts import excerpt
from benchlab.plan.variants import Plan, Variant, cell_key
from benchlab.results.model import Measurement
from benchlab.stats.schedule.schedule import DueStart

_SECONDS_PER_START = 7
_SECONDS_PER_CONNECTION = 0.004
_DISK_BYTES_PER_SECOND = 300 * 2**20
_LOAD_BYTES_PER_SECOND_AND_THREAD = 10 * 2**20
_GUESSED_EVENTS_PER_SECOND = 2000
_SHARE_UNTIL_LEVEL = 0.1
_BUILD_BYTES = {
    "path": 0,
    "conda": 2**29,
    "distro": 2**29,
    "vendor": 2 * 2**30,
    "url": 2 * 2**30,
    "git": 20 * 2**30,
}


class CostEstimate:
    """Goes by how long a cell took before, where there are measurements, and else by the matrix."""

    def __init__(self, plan: Plan, measurements: Sequence[Measurement] = ()) -> None:
        self._plan = plan
        self.data_sets = DataSets(plan)
        self._took = {
            cell_key(m.cell): m.metrics["lab_seconds"] for m in measurements if "lab_seconds" in m.metrics
        }
        self._workload = cache(lambda name: workloads.workload(plan.matrix, name))

    def start_seconds(self, variant: Variant) -> float:
        matrix = self._plan.matrix
        running = sum(self._running_seconds(each) for each in variant.clients)
        running += (
            len(variant.clients) * min(matrix.seconds, client.LONGEST_PROFILE_SECONDS)
            if matrix.profile
            else 0
        )
        one_pass = self.data_sets.of(variant).table_bytes / _DISK_BYTES_PER_SECOND
        used = [self._workload(each.workload) for each in variant.clients]
        restores = any(each.writes for each in used) + sum(each.changes_row_count for each in used[:-1])
        if all(cell_key(cell) in self._took for cell in variant.cells):
            return _SECONDS_PER_START / 2 + sum(self._took[cell_key(cell)] for cell in variant.cells)
        connecting = sum(each.threads for each in variant.clients) * _SECONDS_PER_CONNECTION * 2
        # A running server has no snapshot, so its tables are loaded again.
        restoring = (
            self._reloading_seconds(variant, restores) if variant.is_running else 2 * one_pass * restores
        )
        return _SECONDS_PER_START + one_pass + restoring + running + connecting

    def _reloading_seconds(self, variant: Variant, restores: int) -> float:
        """Its one database also changes hands between data sets."""
        own = [self.data_sets.of(part) for part in self.data_sets.parts(variant)]
        is_shared = len(self._running_data[variant.labels["build"]]) > 1
        trials = capacity.USUAL_TRIALS * self._plan.matrix.finds_capacity
        refills = trials * sum(self._workload(each.workload).changes_row_count for each in variant.clients)
        return sum(map(_filling_seconds, own)) * (max(restores, is_shared) + refills)

    @cached_property
    def _running_data(self) -> dict[str, dict[str, DataSet]]:
        """By server, and then by key."""
        found: dict[str, dict[str, DataSet]] = defaultdict(dict)
        for variant in (variant for variant in self._plan.variants if variant.is_running):
            for data in map(self.data_sets.of, self.data_sets.parts(variant)):
                found[variant.labels["build"]][data.key] = data
        return found

    def _running_seconds(self, cell: ClientAxes) -> float:
        matrix = self._plan.matrix
        own, warmup = matrix.workloads.get(cell.workload), matrix.effective_warmup
        trials = capacity.USUAL_TRIALS * matrix.finds_capacity
        if own and own.sql and own.sql.is_replayed:
            part = excerpt(matrix.narrowed(cell.labels), own.sql)
            return (part.warmup_seconds + part.seconds) * (1 + 2 * trials)
        events = warmup.events + (matrix.events or 0)
        return (
            warmup.duration * (_SHARE_UNTIL_LEVEL if warmup.until else 1) * (1 + matrix.finds_capacity)
            + trials * capacity.trial_seconds(matrix)
            + matrix.seconds
            + events / (cell.events_per_second(matrix) or _GUESSED_EVENTS_PER_SECOND)
        )

    def seconds_left(self, starts: Sequence[DueStart]) -> float:
        """Hosts work side by side, so the slowest one counts."""
        by_host: dict[str, float] = {}
        for start in starts:
            by_host[start.host] = by_host.get(start.host, 0) + self.start_seconds(start.variant)
        return max(by_host.values(), default=0)

    @property
    def load_seconds(self) -> float:
        firsts = (next(iter(each.values())) for each in self._running_data.values())
        return sum(map(_load_seconds, self.data_sets.all)) + sum(map(_filling_seconds, firsts))

    @property
    def data_bytes(self) -> int:
        """Each data set is kept twice: a snapshot and a working copy."""
        return 2 * sum(data.size_bytes for data in self.data_sets.all)

    @property
    def build_bytes(self) -> int:
        return sum(_BUILD_BYTES[self._plan.matrix.builds[name].source] for name in self._plan.builds)


def _load_seconds(data: DataSet) -> float:
    copying = 2 * _SECONDS_PER_START + 2 * data.table_bytes / _DISK_BYTES_PER_SECOND
    return copying + (0 if data.source else _filling_seconds(data))


def _filling_seconds(data: DataSet) -> float:
    return sum(s.size_bytes / s.load_threads / _LOAD_BYTES_PER_SECOND_AND_THREAD for s in data.schemas)
