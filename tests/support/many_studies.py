"""The method of docs/method.md on arrays, fast enough to tell a rate of 4.7% from one of 5%.

It shares no code with the product. The simulations check that the two agree, study by study.
"""

from typing import NamedTuple

import numpy as np
from scipy import stats

FLOOR, CEILING = np.log(0.97), np.log(1.03)


class Judged(NamedTuple):
    """Each by study and variant, and then by cell."""

    rounds: np.ndarray
    cell_margins: np.ndarray
    headline_margins: np.ndarray
    cell_alarms: np.ndarray  # 1 for faster, -1 for slower, else 0
    headline_alarms: np.ndarray
    losses_ruled_out: np.ndarray

    @property
    def passed(self):
        slower = (self.cell_alarms < 0) | (self.headline_alarms < 0)
        return (self.losses_ruled_out & ~slower).all(axis=(1, 2))


def judge(logs, rounds):
    """`logs` is log throughput by study, variant (the baseline first), cell and round."""
    ratios = logs[:, 1:] - logs[:, :1]
    _, variants, cells, _ = ratios.shape
    counts = np.arange(rounds.min, rounds.max + 1)
    cell_t = stats.t.isf(0.025 / (variants * cells * len(counts)), counts - 1)
    headline_t = stats.t.isf(0.025 / (variants * len(counts)), counts - 1)
    gate_alphas = [0.025 / (len(counts) - 1) for _ in counts[1:]] + [0.025 if len(counts) > 1 else 0.05]
    gate_t = stats.t.isf(gate_alphas, counts - 1)

    means, errors = _at_each_look(ratios, counts)
    may_stop = (errors * cell_t <= np.log1p(rounds.precision or 0)).all(axis=2, keepdims=True)
    look = (may_stop | (counts == rounds.max)).argmax(axis=3)
    mean, error, whole_mean, whole_error = (
        np.take_along_axis(each, look[..., None], axis=3)[..., 0]
        for each in (means, errors, *_at_each_look(ratios.mean(axis=2, keepdims=True), counts))
    )
    margin, whole_margin = error * cell_t[look], whole_error * headline_t[look]
    alarms = _alarms(mean, margin), _alarms(whole_mean, whole_margin)
    return Judged(counts[look], margin, whole_margin, *alarms, mean - error * gate_t[look] >= FLOOR)


def _at_each_look(ratios, counts):
    means, squares = (each.cumsum(axis=3)[..., counts - 1] / counts for each in (ratios, ratios**2))
    return means, np.sqrt(np.maximum(squares - means**2, 0) / (counts - 1))


def _alarms(mean, margin):
    return np.sign(mean) * ((abs(mean) > margin) & ((mean > CEILING) | (mean < FLOOR)))
