"""The first step of a search: is there a gap at all?"""

import math
from collections.abc import Callable
from dataclasses import dataclass

from benchlab.core.errors import LabError
from benchlab.results.figures.slices import misled
from benchlab.results.model import Study
from benchlab.stats.intervals import ALPHA, Estimate
from benchlab.stats.shares import Interval, Readings
from benchlab.study.actions.slice_capacity import NO_ROOM
from benchlab.study.search.probe import Probe
from benchlab.study.search.steps import GAP, LOOKS, NoResultError, Step, Steps
from benchlab.study.search.study_runner import BudgetSpentError


@dataclass(frozen=True)
class Gap:
    ratio: Interval  # the other's figure over the baseline's
    cost: float  # that ratio for the cost, so above 1 where the other is worse
    threshold: float
    study: Study
    noise: float  # the most that one round is likely to be off by, as a share of the gap

    @property
    def is_clear(self) -> bool:
        return _is_clear(self.ratio, self.threshold)

    @property
    def is_ruled_out(self) -> bool:
        return _is_ruled_out(self.ratio, self.threshold)


def _is_clear(ratio: Interval, threshold: float) -> bool:
    return not ratio.low <= 1 <= ratio.high and abs(ratio.value - 1) > threshold


def _is_ruled_out(ratio: Interval, threshold: float) -> bool:
    return 1 - threshold <= ratio.low and ratio.high <= 1 + threshold


def ratio_of(readings: Readings, new: str, old: str) -> Interval:
    estimate = readings.ratio(new, old)
    return Interval(estimate.ratio, *(estimate.bounds(ALPHA / LOOKS) or (0, math.inf)))


def measure_gap(steps: Steps, baseline: Probe, other: Probe, threshold: float) -> Gap | None:
    """None if the budget ended before two rounds."""

    def is_clear(readings: Readings) -> bool:
        if not readings.has(baseline.name, other.name):
            return True
        ratio = ratio_of(readings, other.name, baseline.name)
        # Every later step is judged as a share of this gap, so its size must be known too.
        is_precise = math.log(ratio.high / ratio.value) < abs(math.log(ratio.value)) / 2
        return _is_ruled_out(ratio, threshold) or (_is_clear(ratio, threshold) and is_precise)

    try:
        step = _take(steps, [baseline, other], is_clear)
    except BudgetSpentError as spent:
        steps.is_cut_short = True
        if not spent.study:
            return None
        step = steps.taken[spent.study.folder] = steps.read(spent.study, baseline.name, steps.rounds[-1])
        if not step.readings.has(baseline.name, other.name):
            return None
    if not (step.study and step.readings.has(baseline.name, other.name)):
        raise NoResultError(other.name, step.readings.failures.get(other.name, "it was not measured"), step)
    ratio = ratio_of(step.readings, other.name, baseline.name)
    cost = ratio.value ** (-1 if steps.metric.more_is_better else 1)
    return Gap(ratio, cost, threshold, step.study, _noise(step.readings.ratio(other.name, baseline.name)))


def _noise(gap: Estimate) -> float:
    """A few rounds can agree by luck, so this is the deviation's upper bound at 90%."""
    from scipy.special import chdtri  # slow to import

    deviation = (gap.error or 0) * math.sqrt(gap.rounds * gap.freedom / float(chdtri(gap.freedom, 0.9)))
    return deviation / abs(gap.log_ratio) if gap.log_ratio else math.inf


def _take(steps: Steps, probes: list[Probe], is_clear: Callable[[Readings], bool]) -> Step:
    """Whether the host has room for slices, and whether they are sound, shows only once they are tried."""
    if not steps.in_slices or steps.plan.matrix.is_sliced:
        return steps.take(GAP, probes, is_clear)
    try:
        step = steps.take(GAP, probes, is_clear)
        if not (why := step.study and misled(step.study.measurements)):
            return step
    except NoResultError as error:
        if not (why := error.step.study and misled(error.step.study.measurements)):
            raise
    except LabError as error:
        if NO_ROOM not in str(error):
            raise
        why = "the host has no room for two servers"
    steps.say(f"The search goes on in whole starts, because {why}")
    steps.in_slices = False
    return steps.take(GAP, probes, is_clear)
