"""`interleave: slices`: what it suits, and which servers are up together."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from benchlab.matrix.axes import CLIENT_AXES
from benchlab.matrix.mistakes import MistakeError
from benchlab.plan import workloads
from benchlab.plan.client_axes import ClientAxes
from benchlab.plan.jobs.datasets import DataSets
from benchlab.plan.stopping import stopping_metric
from benchlab.plan.variants import Plan, Variant

# A server's place in a cycle of slices reaches sysbench as one digit.
MOST_SERVERS = 10
# The others are the host's, or would include pauses.
METRICS = (
    *("qps", "tps", "latency_avg_ms", "ignored_errors", "duration_s", "cpu_us_per_query"),
    *("rss_peak_bytes", "vsz_peak_bytes", "buffer_pool_bytes", "rss_per_pool", "buffer_pool_miss_rate"),
    "allocator_cpu_share",
)


def obstacles(plan: Plan) -> Iterator[str]:
    """Why slices would give this matrix a wrong figure, or none."""
    matrix = plan.matrix
    if writers := [name for name in plan.workloads if workloads.workload(matrix, name).writes]:
        is_script = writers[0] in matrix.workloads and matrix.workloads[writers[0]].script
        own = " (a script that only reads needs `writes: false`)" if is_script else ""
        yield f"{writers[0]} writes{own}, and one server would flush and purge in another's slice"
    if len(plan.started) < len(plan.variants):
        yield "a running server cannot be paused, or be up twice"
    if matrix.warmup.until:
        yield "the servers warm up together, so none can stop when it is level"
    if matrix.finds_capacity or any(
        client.events_per_second(matrix) for variant in plan.variants for client in variant.clients
    ):
        yield "at a fixed rate, requests would queue up during each pause"
    named = (matrix.objective.metric, stopping_metric(matrix), *matrix.objective.limits)
    if lacking := [name for name in named if name and name not in METRICS]:
        yield f"slices do not measure {lacking[0]}"
    if matrix.client.host:
        yield "a load host makes the load for one server at a time"
    if matrix.mutex_waits:
        yield "the chart of mutex waits would count the pauses as seconds without waits"
    if axes := [axis for axis in plan.baseline if axis in CLIENT_AXES]:
        yield f"the baseline names {axes[0]}, but only servers take turns"


def refuse_unsuited(plan: Plan) -> None:
    if plan.matrix.is_sliced and (why := next(obstacles(plan), None)):
        raise MistakeError(f"{why}; use `interleave: starts`", "interleave")


@dataclass(frozen=True)
class SliceGroup:
    """Variants that are up together, each with the cells to measure."""

    variants: list[Variant]
    is_pair: bool = False  # a variant, and then a start of the baseline for it alone

    @property
    def clients(self) -> list[ClientAxes]:
        return list(dict.fromkeys(client for variant in self.variants for client in variant.clients))


def working_copies(plan: Plan, variants: Sequence[Variant]) -> list[int]:
    """Each server's copy of its data set, counted from 1."""
    data_sets, users, copies = DataSets(plan), Counter[str](), []
    for variant in variants:
        key = data_sets.of(variant).key
        users[key] += 1
        copies.append(users[key])
    return copies


def groups(left: Sequence[Variant], baselines: dict[str, Variant], in_pairs: bool) -> list[SliceGroup]:
    """For what one round lacks. `baselines` is by the folder of the variant that is compared with each.

    A variant that comes late gets a start of the baseline for itself, since only servers that were
    up together share their drift.
    """
    lacking = {variant.folder: set(variant.clients) for variant in left}
    pairs = [
        SliceGroup([variant, replace(baseline, clients=shared)], is_pair=True)
        for variant in left
        if (baseline := baselines.get(variant.folder))
        if (shared := tuple(client for client in variant.clients if client in baseline.clients))
    ]
    needed: dict[str, set[ClientAxes]] = defaultdict(set)
    for variant in (variant for pair in pairs for variant in pair.variants):
        needed[variant.folder].update(variant.clients)
    if not in_pairs and all(clients <= lacking.get(folder, set()) for folder, clients in needed.items()):
        return [SliceGroup(list(left))] if left else []
    rest = (replace(v, clients=tuple(c for c in v.clients if c not in needed[v.folder])) for v in left)
    return pairs + [SliceGroup([variant]) for variant in rest if variant.clients]
