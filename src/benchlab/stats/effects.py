"""What each setting does to a metric, from starts that differ in many settings at once.

The model is a sum: one term for the round, and one for each setting's value. So every start tells of every
setting. It is a Bayesian regression that learns how much each setting matters, which keeps noise in the many
idle ones from looking like an effect.
"""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

# The settings that differ from the untuned server's, with their values.
Changes = Mapping[str, str]
_USUAL_EFFECT = 0.02
_WEIGHT_OF_USUAL = 0.5
_LEAST_NOISE = 0.003
_PASSES = 40


@dataclass(frozen=True)
class Scale:
    """The values of one setting."""

    values: Sequence[str]
    untuned: str
    is_ordered: bool

    def steps_to(self, value: str) -> list[bool]:
        """For each value, whether it lies on the way to this one. Neighbours in an order thus act alike."""
        ends = sorted(map(self.values.index, (self.untuned, value)))
        return [
            each != self.untuned and (each == value or (self.is_ordered and ends[0] < place < ends[1]))
            for place, each in enumerate(self.values)
        ]


@dataclass(frozen=True)
class Observation:
    changes: Changes
    round: Hashable
    gain: float  # a logarithm, over any level that is the same for its round


class Effects:
    def __init__(self, scales: Mapping[str, Scale], observations: Sequence[Observation]) -> None:
        self._scales = scales
        self._owners = np.array([place for place, s in enumerate(scales.values()) for _ in s.values])
        x = np.array([self._terms(each.changes) for each in observations])
        y = np.array([each.gain for each in observations])
        rounds = defaultdict(list)
        for row, each in enumerate(observations):
            rounds[each.round].append(row)
        for rows in rounds.values():
            x[rows] -= x[rows].mean(axis=0)
            y[rows] -= y[rows].mean()
        self._fit(x, y, len(y) - len(rounds))

    def _terms(self, changes: Changes) -> NDArray[np.float64]:
        steps = (s.steps_to(changes.get(name, s.untuned)) for name, s in self._scales.items())
        return np.array([step for own in steps for step in own], dtype=float)

    def _fit(self, x: NDArray[np.float64], y: NDArray[np.float64], freedom: int) -> None:
        """MacKay's updates of the noise, and of each setting's variance."""
        noise = max(float(y @ y) / max(freedom, 1), _LEAST_NOISE**2)
        variances = np.full(len(self._owners), noise)
        for _ in range(_PASSES):
            covariance = np.linalg.inv(x.T @ x / noise + np.diag(1 / variances))
            self._weights = covariance @ x.T @ y / noise
            learnt = 1 - np.diag(covariance) / variances
            squares = np.bincount(self._owners, self._weights**2) + _WEIGHT_OF_USUAL * _USUAL_EFFECT**2
            variances = (squares / (np.bincount(self._owners, learnt) + _WEIGHT_OF_USUAL))[self._owners]
            misses = y - x @ self._weights
            noise = max(float(misses @ misses) / max(freedom - learnt.sum(), 1), _LEAST_NOISE**2)
        self.noise: float = noise**0.5  # of one start, with what the model cannot explain

    def of(self, name: str, value: str) -> float:
        """The gain over the untuned value, as a logarithm."""
        return float(self._terms({name: value}) @ self._weights)
