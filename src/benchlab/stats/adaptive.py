"""Which variants need another round. It looks at the width of intervals, never at verdicts."""

import math
from collections.abc import Callable, Mapping

from benchlab.matrix.axes import CLIENT_AXES
from benchlab.matrix.schema import Matrix
from benchlab.results.model import Measurement
from benchlab.stats.cells import Cell, gather, key_of
from benchlab.stats.intervals import one_sample
from benchlab.stats.pairing import Pair, pairs_within
from benchlab.stats.verdicts import QPS, Looks


def variants_to_measure(
    matrix: Matrix, baseline: Mapping[str, str], measurements: list[Measurement], next_round: int
) -> Callable[[Mapping[str, str]], bool]:
    """Tells whether a variant needs `next_round` (the first is 1), from the rounds before it.

    A variant that stopped stays stopped: all that decides it is the rounds that it shares with its
    baseline, the first `rounds.min` rounds, and the size of the table.
    """
    rounds = matrix.rounds
    if next_round <= rounds.min or next_round > rounds.max or rounds.precision is None:
        return lambda _: next_round <= rounds.min
    cells = gather(m for m in measurements if m.proven and m.round is not None and m.round < next_round)
    pairs = pairs_within(cells, baseline) if baseline else [Pair(cell, None) for cell in cells]
    alpha = Looks.of(matrix).table_alpha(sum(not pair.new.skipped for pair in pairs))

    def hopeless(cell: Cell) -> bool:
        early = [m.status for m in cell.measurements if (m.round or 0) <= rounds.min]
        return bool(early) and "ok" not in early

    settled = {key_of(cell.variant) for cell in cells}
    for pair in pairs:
        sides = [pair.new, pair.old] if pair.old else [pair.new]
        if (baseline and not pair.old) or any(map(hopeless, sides)):
            continue
        if _margin(pair, alpha) > math.log1p(rounds.precision):
            settled -= {key_of(side.variant) for side in sides}
    return lambda variant: key_of(variant, CLIENT_AXES) not in settled


def _margin(pair: Pair, alpha: float) -> float:
    """Where nothing is compared, it is the cell's own throughput that must be precise."""
    new = pair.new.samples(QPS.name)
    old = pair.old.samples(QPS.name) if pair.old else dict.fromkeys(new, 0.0)
    shared = [value - old[start] for start, value in new.items() if start in old]
    margin = one_sample(shared).margin(alpha) if shared else None
    return math.inf if margin is None else margin
