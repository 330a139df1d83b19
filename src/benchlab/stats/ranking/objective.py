"""Which metric each cell is judged on."""

from benchlab.catalog.metrics import BY_NAME, Metric
from benchlab.matrix.objective import Objective
from benchlab.plan.capacity import refuse_other_question
from benchlab.plan.default_metric import default_metric
from benchlab.plan.variants import Plan
from benchlab.results.model import Study
from benchlab.stats.pairing import Pair
from benchlab.stats.verdicts import LATENCY, QPS, RSS


def objective_of(*studies: Study, given: Objective | None = None) -> Objective:
    """The last study's that has one. `given` replaces its metric, and each limit that it names."""
    stated = [study.matrix.objective for study in studies if study.matrix]
    stored = next((each for each in reversed(stated) if each.metric or each.limits), Objective())
    given = given or Objective()
    if any(study.matrix and study.matrix.finds_capacity for study in studies):
        refuse_other_question(given, stored)
    metric = given.metric or stored.metric or _default(studies)
    return stored.model_copy(update={"metric": metric, "limits": stored.limits | given.limits})


def _default(studies: tuple[Study, ...]) -> str | None:
    plans = [Plan(study.matrix) if study.matrix else None for study in studies]
    has_imports = any(not m.proven for study in studies for m in study.measurements)
    return default_metric(*plans, *[None] * has_imports)


def metric_for(name: str | None, fixed_rate: bool) -> Metric:
    """At a fixed rate, throughput is an input, and would call any two servers that keep up the same."""
    metric = BY_NAME[name] if name else QPS
    return LATENCY if fixed_rate and metric.is_throughput else metric


def by_metric(pairs: list[Pair], name: str | None) -> dict[Metric, list[Pair]]:
    """Two groups where a throughput is asked of a study that has both fixed rates and full speed."""
    groups: dict[Metric, list[Pair]] = {metric_for(name, fixed_rate): [] for fixed_rate in (False, True)}
    for pair in pairs:
        groups[metric_for(name, pair.fixed_rate)].append(pair)
    return {metric: group for metric, group in groups.items() if group}


def can_compare(metric: Metric, pair: Pair) -> bool:
    """A fixed rate sets the throughput. At capacity each side has its own rate, and so its own latency."""
    if metric.is_throughput:
        return not pair.fixed_rate
    return not pair.new.finds_capacity or metric is RSS
