"""Halves the range of rates on its logarithm."""

from __future__ import annotations

import math
from collections.abc import Callable

RESOLUTION = 1.05
_FIRST_SHARE = 1 / 4
_LOWEST_SHARE = 1 / 16
_HIGHEST_MULTIPLE = 8
# Of the rate that the short trials found. A long run meets stalls that a short one misses.
_CONFIRMATIONS = (1, 1 / RESOLUTION, 1 / RESOLUTION**3, 1 / RESOLUTION**7, 1 / RESOLUTION**15)


def rates_to_confirm(full_speed: float, holds: Callable[[int], bool]) -> list[int]:
    """The highest rate that a trial held, and lower ones to fall back on. If none held, the lowest tried."""
    passed: list[int] = []
    failed: list[int] = []
    low, high = full_speed * _FIRST_SHARE, full_speed * RESOLUTION
    while True:
        while high / low > RESOLUTION and low < (rate := round(math.sqrt(low * high))) < high:
            if holds(rate):
                passed.append(low := rate)
            else:
                failed.append(high := rate)
        if not passed and low > full_speed * _LOWEST_SHARE:
            low = full_speed * _LOWEST_SHARE
        elif passed and not failed and high < full_speed * _HIGHEST_MULTIPLE:
            # Threads that all run at once can get less done than a steady stream does.
            high *= 2
        else:
            break
    if not passed:
        return [min(failed, default=1)]
    rates, lowest = [max(passed) * share for share in _CONFIRMATIONS], full_speed * _LOWEST_SHARE
    while rates[-1] > lowest:
        rates.append(max(rates[-1] / 2, lowest))
    return list(dict.fromkeys(max(1, round(rate)) for rate in rates))
