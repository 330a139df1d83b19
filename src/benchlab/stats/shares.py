"""What a step of a search measured, as costs that add up, and which share of a gap each part is.

A cost is the metric itself, or for a throughput the time that a query takes. Two causes that each add
50 MiB or 10 µs then have shares that add up to 1, which those of logarithms would not.
"""

import math
from collections import defaultdict
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from statistics import covariance, fmean

from benchlab.catalog.metrics import Metric
from benchlab.results.model import Study
from benchlab.stats.cells import Cell, gather, key_of
from benchlab.stats.intervals import Estimate, one_sample
from benchlab.stats.judgement.judge import Judge
from benchlab.stats.pairing import Pair

# A sum of costs: the factor of each config.
Weights = Mapping[str, float]


@dataclass(frozen=True)
class Interval:
    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Readings:
    metric: Metric
    # By config and round: the logarithm of its figure over the reference's, averaged over the cells.
    logs: Mapping[str, Mapping[Hashable, float]]
    failures: Mapping[str, str]  # why a config has too few rounds

    @classmethod
    def of(cls, study: Study, metric: Metric, reference: str, least_rounds: int) -> "Readings":
        cells: dict[str, list[Cell]] = defaultdict(list)
        for cell in gather(study.measurements):
            cells[cell.axes["config"]].append(cell)
        judge = Judge(cell for own in cells.values() for cell in own)
        pairs = {name: judge.judged(_pairs(own, cells[reference])) for name, own in list(cells.items())}
        logs = {name: _against(own, metric) for name, own in pairs.items()}
        failures = {
            name: _why_too_few(cells[name], pairs[name], metric)
            for name in logs
            if len(logs[name]) < least_rounds
        }
        return cls(metric, {name: each for name, each in logs.items() if name not in failures}, failures)

    @property
    def _rounding(self) -> float:
        return self.metric.step**2 / 6

    def _rounds(self, *names: str) -> list[Hashable]:
        return [key for key in self.logs[names[0]] if all(key in self.logs[name] for name in names)]

    def has(self, *names: str, rounds: int = 2) -> bool:
        """Whether these share that many rounds. An interval needs two."""
        return all(name in self.logs for name in names) and len(self._rounds(*names)) >= rounds

    def ratio(self, new: str, old: str) -> Estimate:
        """Of the metric itself."""
        logs = [self.logs[new][key] - self.logs[old][key] for key in self._rounds(new, old)]
        return one_sample(logs, self._rounding)

    def _sums(self, weights: Weights, rounds: list[Hashable]) -> list[float]:
        sign = -1 if self.metric.more_is_better else 1
        return [
            sum(factor * math.exp(sign * self.logs[name][key]) for name, factor in weights.items())
            for key in rounds
        ]

    def share_of_known(self, part: Weights, whole: float, alpha: float) -> Interval:
        """`whole` comes from an earlier step, in units of the reference's cost."""
        estimate = one_sample(self._sums(part, self._rounds(*part)), self._rounding)
        value, margin = estimate.log_ratio / whole, (estimate.margin(alpha) or 0) / abs(whole)
        return Interval(value, value - margin, value + margin)

    def share(self, part: Weights, whole: Weights, alpha: float) -> Interval | None:
        """Fieller's interval, since both are uncertain. None if the whole may be 0."""
        rounds = self._rounds(*part, *whole)
        parts, wholes = self._sums(part, rounds), self._sums(whole, rounds)
        top, bottom = (one_sample(each, self._rounding) for each in (parts, wholes))
        t_squared = (Estimate(0, len(rounds), 1, top.freedom).margin(alpha) or 0) ** 2
        a = bottom.log_ratio**2 - t_squared * (bottom.error or 0) ** 2
        b = top.log_ratio * bottom.log_ratio - t_squared * covariance(parts, wholes) / len(rounds)
        c = top.log_ratio**2 - t_squared * (top.error or 0) ** 2
        if a <= 0:
            return None
        root = math.sqrt(max(b * b - a * c, 0))
        return Interval(top.log_ratio / bottom.log_ratio, (b - root) / a, (b + root) / a)


def _pairs(cells: list[Cell], references: list[Cell]) -> list[Pair]:
    by_work = {_work(cell): cell for cell in cells}
    return [Pair(by_work.get(_work(old), Cell({})), old) for old in references]


def _against(pairs: list[Pair], metric: Metric) -> dict[Hashable, float]:
    """Only the rounds that have every cell, so that a missing cell cannot pass for a change."""
    differences = []
    for pair in pairs:
        new, before = pair.samples(metric.name)
        differences.append({key: new[key] - before[key] for key in new if key in before})
    whole = [key for key in next(iter(differences), ()) if all(key in each for each in differences)]
    return {key: fmean(each[key] for each in differences) for key in whole}


def _work(cell: Cell) -> Hashable:
    return key_of(cell.axes, cell.variant)


def _why_too_few(cells: list[Cell], pairs: list[Pair], metric: Metric) -> str:
    for cell in cells:
        if cell.failures or not cell.ok:
            return cell.why_empty
    if void := next((pair.void for pair in pairs if pair.void), None):
        return void.reason
    if not all(any(cell.values(metric.name)) for cell in cells):
        return f"{metric.title} was 0 or was not recorded"
    return "too few of its rounds were measured beside the reference"


def difference(new: str, old: str) -> Weights:
    return {new: 1, old: -1}
