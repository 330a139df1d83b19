"""Where the level of a series changes. ruptures proposes places, and a t-test keeps those beyond noise."""

import math
from collections.abc import Sequence
from itertools import pairwise
from statistics import fmean, median

from benchlab.stats.intervals import Estimate

# The first place of each new level, with its ratio to the level before.
Changes = list[tuple[int, float]]

FEWEST_POINTS = 4
# A series can repeat itself exactly, as peak RSS does, and still has this much noise.
_LEAST_NOISE = 0.001
# The median difference between neighbours, in standard deviations of normal noise.
_MEDIAN_STEP = 0.954


def change_points(logs: Sequence[float], alpha: float, threshold: float) -> tuple[Changes, list[int]]:
    """Also the outliers, which are left out: single points that leave the level, which then comes back."""
    kept = list(range(len(logs)))
    while True:
        changes = _changes([logs[place] for place in kept], alpha, threshold)
        odd = {
            at
            for (at, there), (after, back) in pairwise(changes)
            if after == at + 1 and (there > 1) != (back > 1)
        }
        if not odd:
            return [(kept[at], ratio) for at, ratio in changes], sorted({*range(len(logs))} - {*kept})
        # Between two outliers, an ordinary point looks like a third.
        middle = median(logs)
        del kept[max(odd, key=lambda at: abs(logs[kept[at]] - middle))]


def _changes(logs: Sequence[float], alpha: float, threshold: float) -> Changes:
    if len(logs) < FEWEST_POINTS:
        return []
    places = _proposed(logs)
    while places:
        steps = _steps(logs, places)
        # Any place could have been proposed, so the places share the chance of a false alarm.
        strength = [
            abs(step.log_ratio) / (step.margin(alpha / (len(logs) - 1)) or math.inf) for step in steps
        ]
        weak = [i for i, step in enumerate(steps) if strength[i] <= 1 or abs(step.ratio - 1) <= threshold]
        if not weak:
            return [(place, step.ratio) for place, step in zip(places, steps, strict=True)]
        del places[min(weak, key=strength.__getitem__)]
    return []


def _proposed(logs: Sequence[float]) -> list[int]:
    # These take a second to import.
    import numpy as np
    import ruptures

    noise = max(median(abs(b - a) for a, b in pairwise(logs)) / _MEDIAN_STEP, _LEAST_NOISE)
    cost = ruptures.costs.CostL2()
    # Last night's study alone can be a new level.
    cost.min_size = 1
    search = ruptures.Pelt(custom_cost=cost, min_size=1, jump=1).fit(np.array(logs) / noise)
    return [int(place) for place in search.predict(pen=3 * math.log(len(logs)))[:-1]]


def _steps(logs: Sequence[float], places: list[int]) -> list[Estimate]:
    levels = [logs[start:end] for start, end in pairwise([0, *places, len(logs)])]
    means, freedom = [fmean(level) for level in levels], len(logs) - len(levels)
    squares = sum((value - mean) ** 2 for level, mean in zip(levels, means, strict=True) for value in level)
    noise = max(math.sqrt(squares / freedom), _LEAST_NOISE) if freedom else None
    return [
        Estimate(
            means[i + 1] - means[i],
            len(logs),
            noise and noise * math.sqrt(1 / len(before) + 1 / len(after)),
            freedom,
        )
        for i, (before, after) in enumerate(pairwise(levels))
    ]
