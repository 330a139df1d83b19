"""Turns the runner's snapshots of InnoDB's lock counters into rates over time."""

import json
from collections import Counter
from itertools import pairwise
from pathlib import Path

from benchlab.results.model import Series

TOP = 8
_WAITS, _PICOSECONDS = 0, 1
_COUNTER_RANGE = 2**64

Totals = dict[str, list[int]]


def read_mutex_waits(path: Path) -> dict[str, Series]:
    """Waits per second for the locks that cost the most time, the costliest first.

    The server counts a wait each time that a lock is taken, even if it was free.
    """
    return _rates(path, _WAITS, 1)


def read_mutex_wait_time(path: Path) -> dict[str, Series]:
    """For the same locks, the milliseconds that all threads together waited in each second."""
    return _rates(path, _PICOSECONDS, 1e-9)


def _rates(path: Path, column: int, scale: float) -> dict[str, Series]:
    intervals = [(old, new) for old, new in pairwise(_snapshots(path)) if new[0] > old[0]]
    cost: Counter[str] = Counter()
    for (_, before), (_, after) in intervals:
        cost.update({name: _growth(before, after, name, _PICOSECONDS) for name in after})
    return {
        name: [
            (end, _growth(before, after, name, column) * scale / (end - start))
            for (start, before), (end, after) in intervals
        ]
        for name, _ in (+cost).most_common(TOP)
    }


def _snapshots(path: Path) -> list[tuple[float, Totals]]:
    if not path.exists():
        return []
    # What follows the last line break was cut short.
    lines = path.read_text(encoding="utf-8").split("\n")[:-1]
    return [(entry["t"], entry["waits"]) for entry in map(json.loads, lines)]


def _growth(before: Totals, after: Totals, name: str, column: int) -> int:
    if name not in after:
        return 0
    # With thousands of threads waiting, picoseconds wrap round in about an hour.
    growth = (after[name][column] - before.get(name, (0, 0))[column]) % _COUNTER_RANGE
    # The server adds up its counters without locking them, so a total can also dip.
    return growth if growth < _COUNTER_RANGE // 2 else 0
