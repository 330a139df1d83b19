"""What a query costs each side of a pair, in status counters and in functions."""

import re
from collections import Counter
from dataclasses import dataclass
from statistics import fmean

from benchlab.results.model import Measurement
from benchlab.stats.cells import Cell

# These are levels, clocks or sizes, whose change during a run is no count of work.
_NO_COUNT = re.compile(
    r".*(uptime|_max|_avg|_lsn|_current|_free|_dirty|_misc|_size|_time|_used|_id|memory|_in_use).*"
    r"|threads_\w+|open_\w+|max_\w+|last_\w+|innodb_buffer_pool_(pages|bytes)_(data|total|old)|prepared_stmt_count",
    re.IGNORECASE,
)
_LEAST_COUNT = 0.001
_LEAST_CHANGE = 0.1


@dataclass(frozen=True)
class PerQuery:
    name: str
    old: float
    new: float


def _counts(m: Measurement) -> dict[str, float]:
    queries = m.metrics["qps"] * m.metrics["duration_s"]
    return {name: change / queries for name, change in m.details.status_changes().items()}


def counters(old: Cell, new: Cell) -> list[PerQuery]:
    """Those whose every round on one side is beyond every round on the other, the largest change first."""
    sides = [[_counts(m) for m in cell.ok if m.metrics.get("qps")] for cell in (old, new)]
    found = []
    for name in {name for side in sides for counts in side for name in counts}:
        before, after = ([counts.get(name, 0) for counts in side] for side in sides)
        if _NO_COUNT.fullmatch(name) or not (before and after) or min(before + after) < 0:
            continue
        row = PerQuery(name, fmean(before), fmean(after))
        is_apart = min(before) > max(after) or min(after) > max(before)
        if is_apart and max(row.old, row.new) >= _LEAST_COUNT and _relative(row) >= _LEAST_CHANGE:
            found.append(row)
    return sorted(found, key=lambda row: (-round(_relative(row), 1), -abs(row.new - row.old), row.name))


def _relative(row: PerQuery) -> float:
    return abs(row.new - row.old) / max(row.old, row.new)


def functions(old: Cell, new: Cell) -> list[PerQuery]:
    """Microseconds of CPU in each function itself, those that gained most first. Empty without profiles."""
    before, after = _microseconds(old), _microseconds(new)
    gained = [PerQuery(name, before.get(name, 0), time) for name, time in after.items() if before]
    return sorted((row for row in gained if row.new > row.old), key=lambda row: row.old - row.new)


def _microseconds(cell: Cell) -> dict[str, float]:
    samples = Counter[str]()
    for m in cell.ok:
        for stack, count in m.details.folded_stacks().items():
            samples[stack.rpartition(";")[2]] += count
    cpu = cell.typical("cpu_us_per_query")
    return {name: cpu * count / samples.total() for name, count in samples.items()} if cpu and samples else {}
