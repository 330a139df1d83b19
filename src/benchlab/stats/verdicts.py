"""Ratios with their intervals and verdicts, a table at a time."""

import math
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, replace
from enum import StrEnum
from statistics import fmean

from benchlab.catalog.metrics import BY_NAME, Metric
from benchlab.matrix.axes import CLIENT_AXES
from benchlab.matrix.schema import Matrix
from benchlab.stats.cells import Key, Labels, key_of
from benchlab.stats.intervals import ALPHA, Estimate, difference, headline, shared_starts
from benchlab.stats.pairing import Pair


class Verdict(StrEnum):
    SAME = "same"
    FASTER = "faster"
    SLOWER = "slower"
    INCONCLUSIVE = "inconclusive"
    NO_BASELINE = "no baseline"
    BROKEN = "broken"
    VOID = "void"


DEFAULT_THRESHOLD = 0.03
QPS = BY_NAME["qps"]
LATENCY = BY_NAME["latency_p95_ms"]
MEAN_LATENCY = BY_NAME["latency_avg_ms"]
RSS = BY_NAME["rss_peak_bytes"]
CPU = BY_NAME["cpu_us_per_query"]
METRICS = (QPS, LATENCY, RSS, CPU)


@dataclass(frozen=True, slots=True)
class Comparison:
    """A cell, or a variant over all its cells, against its baseline."""

    cell: Labels
    baseline: Labels
    metric: Metric
    pairs: tuple[Pair, ...]
    estimate: Estimate | None = None
    verdict: Verdict = Verdict.INCONCLUSIVE
    reason: str = ""
    bounds: tuple[float, float] | None = None
    rounds_needed: int | None = None  # in all, to settle an inconclusive verdict
    loss_ruled_out: bool = False
    figures: tuple[float, float] | None = None  # a cell's baseline and value, over the rounds of its ratio

    @property
    def ratio(self) -> float | None:
        return math.exp(self.estimate.log_ratio) if self.estimate else None


@dataclass(frozen=True, order=True)
class Looks:
    """The rounds at which a study may stop. Each is another chance of a wrong answer."""

    count: int = 1
    last_round: int = 0

    @classmethod
    def of(cls, matrix: Matrix | None) -> "Looks":
        return cls(len(matrix.rounds.looks), matrix.rounds.max) if matrix else cls()

    def table_alpha(self, intervals: int) -> float:
        """Bonferroni: the 5% is shared among a table's intervals and the looks."""
        return ALPHA / (max(intervals, 1) * self.count)

    def gate_alpha(self, rounds: int) -> float:
        """One-sided. The last look gets half, since a noisy study ends there; the others share the rest."""
        if self.count == 1:
            return ALPHA
        return ALPHA / 2 / (1 if rounds >= self.last_round else self.count - 1)


def cell_table(pairs: list[Pair], metric: Metric, threshold: float, looks: Looks) -> list[Comparison]:
    return _judge_table([_compare_cell(pair, metric) for pair in pairs], threshold, looks)


def _compare_cell(pair: Pair, metric: Metric) -> Comparison:
    new, old = pair.new, pair.old
    row = Comparison(new.axes, old.axes if old else {}, metric, (pair,))
    if not new.ok and old and old.ok:
        return replace(row, verdict=Verdict.BROKEN, reason=new.why_empty)
    if not old or not old.ok:
        return replace(row, verdict=Verdict.NO_BASELINE, reason=old.why_empty if old else pair.why_alone)
    if pair.void:
        return replace(row, verdict=Verdict.VOID, reason=pair.void.reason)
    if len({bool(m.sliced) for m in (*new.ok, *old.ok)}) > 1:
        return replace(row, verdict=Verdict.NO_BASELINE, reason="only some of the runs were in slices")
    if (least := min((*new.values(metric.name), *old.values(metric.name)), default=1)) <= 0:
        was = "negative" if least else "0"
        return replace(
            row, reason=f"{metric.title} was {was} in some round, which gives no ratio; use a limit"
        )
    sides = pair.samples(metric.name)
    if not all(sides):
        is_shared = pair.is_one_process and new.values(metric.name) and old.values(metric.name)
        why = "is that of one process, which ran both sides" if is_shared else "was not recorded"
        return replace(row, reason=f"{metric.title} {why}")
    shared = shared_starts(*sides)
    after, before = (math.exp(fmean([side[start] for start in shared or side])) for side in sides)
    return replace(
        row, estimate=difference(*sides, metric.step).with_luck(pair.unrestarted), figures=(before, after)
    )


def variant_table(
    cells: list[Comparison], compared: Collection[str], threshold: float, looks: Looks
) -> list[Comparison]:
    """One metric's headlines."""
    within = [axis for axis in CLIENT_AXES if axis not in compared]
    variants: dict[Key, list[Comparison]] = defaultdict(list)
    for row in cells:
        variants[key_of(row.cell, within)].append(row)
    return _judge_table([_compare_variant(rows, within) for rows in variants.values()], threshold, looks)


def _compare_variant(rows: list[Comparison], within: list[str]) -> Comparison:
    # The wait in a growing queue says how long the run was, and would swamp the mean.
    rows = [row for row in rows if row.pairs[0].void or not row.pairs[0].overloaded] or rows
    measured = [row for row in rows if row.estimate]
    broken, void = ([row for row in rows if row.verdict == each] for each in (Verdict.BROKEN, Verdict.VOID))
    first = (void or measured or broken or rows)[0]
    cell, baseline = (
        {a: v for a, v in side.items() if a not in within} for side in (first.cell, first.baseline)
    )
    pairs = tuple(row.pairs[0] for row in rows)
    whole = replace(first, cell=cell, baseline=baseline, pairs=pairs, figures=None)
    if void or not measured:
        return whole
    if broken:
        # A mean of the cells that survived would flatter the variant.
        reason = f"{len(broken)} of {len(rows)} cells have no result: {broken[0].reason}"
        return replace(whole, estimate=None, verdict=Verdict.BROKEN, reason=reason)
    name = first.metric.name
    sides = [p.samples(name) for row in measured for p in row.pairs if p.old]
    reason = (
        f"only {len(measured)} of its {len(rows)} cells were compared" if len(measured) < len(rows) else ""
    )
    return replace(
        whole,
        estimate=headline(sides, first.metric.step).with_luck(first.pairs[0].unrestarted),
        reason=reason,
    )


def _judge_table(rows: list[Comparison], threshold: float, looks: Looks) -> list[Comparison]:
    alpha = looks.table_alpha(sum(1 for row in rows if row.estimate and row.estimate.error is not None))
    return [_judge(row, threshold, alpha, looks) for row in rows]


def _judge(row: Comparison, threshold: float, alpha: float, looks: Looks) -> Comparison:
    if not row.estimate:
        return row
    bounds = row.estimate.bounds(alpha)
    one_sided = row.estimate.bounds(2 * looks.gate_alpha(row.estimate.rounds))
    if not bounds or not one_sided:
        return replace(row, reason=row.reason or "one round gives no interval; measure 5 or more")
    floor, ceiling, ratio = 1 - threshold, 1 + threshold, math.exp(row.estimate.log_ratio)
    low, high = bounds
    more_is_better = row.metric.more_is_better
    safe = one_sided[0] >= floor if more_is_better else one_sided[1] <= ceiling
    needed = None
    if floor <= low and high <= ceiling:
        verdict = Verdict.SAME
    elif (low > 1 and ratio > ceiling) or (high < 1 and ratio < floor):
        verdict = Verdict.FASTER if (ratio > 1) == more_is_better else Verdict.SLOWER
    else:
        verdict = Verdict.INCONCLUSIVE
        room = min(ceiling / ratio, ratio / floor) if floor <= ratio <= ceiling else ratio
        needed = row.estimate.rounds_for(abs(math.log(room)), alpha)
    return replace(row, verdict=verdict, bounds=bounds, rounds_needed=needed, loss_ruled_out=safe)
