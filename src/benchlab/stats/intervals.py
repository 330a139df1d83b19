"""Student's t on logarithms. One sample is one start of the server."""

import math
from bisect import bisect_left
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from statistics import fmean

ALPHA = 0.05
MOST_ROUNDS = 100
# An allowance for the deviation between two starts of one server. docs/running-server.md tests it.
LUCK_OF_A_START = 0.01

# Logarithms by start. Two sides have a key in common where they shared a round.
Samples = Mapping[Hashable, float]


@lru_cache(maxsize=4096)
def _critical(tail: float, freedom: float) -> float:
    from scipy.special import stdtrit  # slow to import, and most commands never get here

    return -float(stdtrit(freedom, tail))


@dataclass(frozen=True, slots=True)
class Estimate:
    log_ratio: float
    rounds: int
    error: float | None = None  # the standard error; None with one round
    freedom: float = 0
    paired: bool = False
    lasting: float = 0  # the part of the squared error that more rounds leave as it is

    @property
    def ratio(self) -> float:
        return math.exp(self.log_ratio)

    def margin(self, alpha: float) -> float | None:
        """Half the width of the two-sided interval, as a logarithm."""
        return None if self.error is None else _critical(alpha / 2, self.freedom) * self.error

    def bounds(self, alpha: float) -> tuple[float, float] | None:
        margin = self.margin(alpha)
        if margin is None:
            return None
        # Two rounds in a table of thousands give margins past the range of a float.
        return math.exp(self.log_ratio - margin), math.exp(min(self.log_ratio + margin, 700))

    def with_luck(self, unrestarted: int) -> "Estimate":
        """For that many servers that ran all their rounds on one start, whose luck no round averages out.

        Rounds that did not take turns also share the mood of their hour, so each side counts as one sample.
        """
        if self.error is None or not unrestarted:
            return self
        lasting = unrestarted * LUCK_OF_A_START**2 + (0 if self.paired else self.rounds * self.error**2)
        return replace(self, error=math.sqrt(self.error**2 + lasting), lasting=lasting)

    def rounds_for(self, margin: float, alpha: float) -> int | None:
        """The rounds in all that would give this margin at today's noise; None past MOST_ROUNDS."""
        if self.error is None:
            return None
        variance, sides = (self.error**2 - self.lasting) * self.rounds, 1 if self.paired else 2
        counts = range(self.rounds + 1, MOST_ROUNDS + 1)
        index = bisect_left(
            counts,
            True,
            key=lambda n: (
                _critical(alpha / 2, sides * (n - 1)) * (variance / n + self.lasting) ** 0.5 < margin
            ),
        )
        return counts[index] if index < len(counts) else None


def _squared_error(values: Sequence[float], least_variance: float) -> float:
    mean = fmean(values)
    variance = sum((value - mean) ** 2 for value in values) / (len(values) - 1)
    return max(variance, least_variance) / len(values)


def one_sample(values: Sequence[float], least_variance: float = 0) -> Estimate:
    if len(values) < 2:
        return Estimate(values[0], 1)
    error = math.sqrt(_squared_error(values, least_variance))
    return Estimate(fmean(values), len(values), error, len(values) - 1, paired=True)


def shared_starts(new: Samples, old: Samples) -> list[Hashable]:
    """The starts by which the sides are paired; none where they share too few."""
    shared = [key for key in new if key in old]
    return shared if len(shared) >= min(len(new), len(old), 2) else []


def difference(new: Samples, old: Samples, step: float = 0) -> Estimate:
    """Paired where the sides share rounds, otherwise Welch.

    Values that come in relative steps (a histogram's buckets) can agree exactly by chance, so
    their variance is never taken to be below that of the rounding.
    """
    rounding = step**2 / 12
    if shared := shared_starts(new, old):
        return one_sample([new[key] - old[key] for key in shared], 2 * rounding)
    rounds = min(len(new), len(old))
    log_ratio = fmean(new.values()) - fmean(old.values())
    if rounds < 2:
        return Estimate(log_ratio, 1)
    a, b = (_squared_error(list(side.values()), rounding) for side in (new, old))
    # With unequal counts, Welch's degrees of freedom are far too many when the short side is quiet by chance.
    welch = len(new) == len(old) and a + b > 0
    freedom = (rounds - 1) * ((a + b) ** 2 / (a**2 + b**2) if welch else 1)
    return Estimate(log_ratio, rounds, math.sqrt(a + b), freedom)


def headline(cells: Sequence[tuple[Samples, Samples]], step: float = 0) -> Estimate:
    """The geometric mean over cells, taken within each round that has them all."""
    new, old = (_mean_by_round(side) for side in zip(*cells, strict=True))
    if min(len(new), len(old)) >= 2:
        return difference(new, old, step)
    # Without whole rounds, how the cells move together is unknown. Assume the worst: in step.
    parts = [difference(*cell, step) for cell in cells]
    errors = [part.error for part in parts if part.error is not None]
    return Estimate(
        fmean(part.log_ratio for part in parts),
        min(part.rounds for part in parts),
        fmean(errors) if len(errors) == len(parts) else None,
        min(part.freedom for part in parts),
    )


def _mean_by_round(cells: Sequence[Samples]) -> Samples:
    whole = [key for key in cells[0] if all(key in cell for cell in cells)]
    return {key: fmean(cell[key] for cell in cells) for key in whole}
