"""Which variants need another round: those whose intervals are too wide, or leave the verdict open."""

import math
from collections.abc import Callable, Mapping

from benchlab.catalog.metrics import Metric
from benchlab.matrix.axes import CLIENT_AXES
from benchlab.matrix.schema import Matrix
from benchlab.plan.stopping import stopping_metric
from benchlab.results.figures import fixed_rate
from benchlab.results.model import Measurement
from benchlab.stats.cells import Cell, gather, key_of
from benchlab.stats.intervals import one_sample
from benchlab.stats.pairing import Pair, pairs_within
from benchlab.stats.ranking.objective import metric_for
from benchlab.stats.verdicts import DEFAULT_THRESHOLD, Looks


def variants_to_measure(
    matrix: Matrix, baseline: Mapping[str, str], measurements: list[Measurement], next_round: int
) -> Callable[[Mapping[str, str]], bool]:
    """Tells whether a variant needs `next_round` (the first is 1), from the rounds before it.

    A variant that stopped stays stopped: all that decides it is the rounds that it shares with its
    baseline, the first `rounds.min` rounds, and the size of the table.
    """
    rounds = matrix.rounds
    if next_round <= rounds.min or next_round > rounds.max:
        return lambda _: next_round <= rounds.min
    look = max(number for number in rounds.looks if number < next_round)
    cells = gather(m for m in measurements if m.proven and m.round is not None and m.round <= look)
    pairs = pairs_within(cells, baseline) if baseline else [Pair(cell, None) for cell in cells]
    alpha = Looks.of(matrix).table_alpha(sum(not pair.new.skipped for pair in pairs))

    def hopeless(cell: Cell, metric: Metric) -> bool:
        early = [m for m in cell.measurements if (m.round or 0) <= rounds.min]
        useful = (m.status == "ok" and m.metrics.get(metric.name) and not fixed_rate.missed(m) for m in early)
        return bool(early) and not any(useful)

    settled = {key_of(cell.variant) for cell in cells}
    for pair in pairs:
        sides = [pair.new, pair.old] if pair.old else [pair.new]
        metric = metric_for(stopping_metric(matrix), pair.fixed_rate)
        if (baseline and not pair.old) or any(hopeless(side, metric) for side in sides):
            continue
        if not _is_settled(pair, metric, alpha, rounds.precision):
            settled -= {key_of(side.variant) for side in sides}
    return lambda variant: key_of(variant, CLIENT_AXES) not in settled


def _is_settled(pair: Pair, metric: Metric, alpha: float, precision: float | None) -> bool:
    """Where nothing is compared, it is the cell's own figure that must be precise."""
    new, old = pair.samples(metric.name)
    old = old if pair.old else dict.fromkeys(new, 0.0)
    shared = [value - old[start] for start, value in new.items() if start in old]
    rounding = metric.step**2 / 12 * (2 if pair.old else 1)
    if not shared or not (bounds := (estimate := one_sample(shared, rounding)).bounds(alpha)):
        return False
    if precision is not None or not pair.old:
        return (estimate.margin(alpha) or 0) <= math.log1p(
            DEFAULT_THRESHOLD if precision is None else precision
        )
    # The whole interval must clear the threshold. Its middle would do so by chance at one look or another.
    lowest, highest = 1 - DEFAULT_THRESHOLD, 1 + DEFAULT_THRESHOLD
    low, high = estimate.with_luck(pair.unrestarted).bounds(alpha) or bounds
    # No round narrows what a running server's luck adds, so it is no reason to go on between equals.
    return high < lowest or low > highest or (lowest < bounds[0] and bounds[1] < highest)
