"""A line for each measurement as it arrives, with the figures that will be judged."""

from benchlab.catalog.metrics import BY_NAME, CAPACITY, Metric
from benchlab.core.errors import plain
from benchlab.core.units import counted
from benchlab.matrix.axes import CLIENT_AXES
from benchlab.matrix.schema import Matrix
from benchlab.plan.cell_phrases import values_by_axis
from benchlab.plan.default_metric import judged_metric
from benchlab.plan.variants import Plan
from benchlab.results.figures import fixed_rate
from benchlab.results.model import Measurement, Status
from benchlab.stats.ranking.objective import metric_for


def progress_lines(measurements: list[Measurement], matrix: Matrix | None) -> list[str]:
    name, limits = (judged_metric(Plan(matrix)), matrix.objective.limits) if matrix else (None, {})
    values = values_by_axis(m.cell for m in measurements)
    # These tell apart the starts of one job.
    varying = [axis for axis in values if len(values[axis]) > 1 and axis not in CLIENT_AXES]
    return [f"{_cell(m, varying)}: {_outcome(m, name, limits)}" for m in measurements]


def _cell(m: Measurement, varying: list[str]) -> str:
    variant = "".join(f"{axis}={m.cell[axis]}, " for axis in varying if axis in m.cell)
    rate = f", rate {m.rate_label}" if m.rate else ""
    return f"{variant}{m.cell['workload']}, {counted(int(m.cell['threads']), 'thread')}{rate}"


def _outcome(m: Measurement, name: str | None, limits: dict[str, float]) -> str:
    if m.status is not Status.OK:
        return f"{m.status}: {plain(m.reason)}"
    metrics = dict.fromkeys([metric_for(name, bool(m.rate)), *(BY_NAME[each] for each in limits)])
    figures = [_figure(metric, m.metrics.get(metric.name), limits.get(metric.name)) for metric in metrics]
    return ", ".join(figures) + (", but the rate was not held" if fixed_rate.missed(m) else "")


def _figure(metric: Metric, value: float | None, limit: float | None) -> str:
    if value is None:
        return f"{metric.title} not recorded"
    bound = "" if limit is None else f" (limit {metric.spell(limit)})"
    if metric.is_throughput:
        unit = {"qps": "qps", "tps": "tps", CAPACITY: "events/s"}.get(metric.name, metric.title)
        return f"{metric.spell(value)} {unit}{bound}"
    return f"{metric.title} {metric.spell(value)}{bound}"
