"""False alarms between servers that are not restarted between rounds, and that do not differ."""

import math
import random
import re
from collections.abc import Hashable
from itertools import pairwise

from benchlab.stats.intervals import ALPHA, Samples, difference
from benchmarks.against_scripts import by_hand
from benchmarks.bench import Bench

STARTS, ROUNDS = 20, 8
_CLIENT = "oltp_point_select --tables=2 --table-size=10000 --threads=2 --time=1"


def false_alarms(bench: Bench) -> str:
    """Two servers are started again and again. Each round measures the first twice, and the other once."""
    scripts = {name: by_hand(bench, name, _CLIENT) for name in ("one", "other")}
    for script in scripts.values():
        script("prepare")
    starts: list[dict[str, dict[Hashable, float]]] = []
    for start in range(STARTS):
        starts.append({"one": {}, "again": {}, "other": {}})
        logs = starts[-1]
        for script in scripts.values():
            script("up")
        try:
            for number in range(ROUNDS):
                for side in random.Random(start * ROUNDS + number).sample(list(logs), 3):
                    printed = scripts["other" if side == "other" else "one"]("run")
                    logs[side][start, number] = math.log(float(re.findall(r"\((\S+) per sec", printed)[0]))
        finally:
            for script in scripts.values():
                script("down")
    cases: dict[str, tuple[int, list[tuple[Samples, Samples]]]] = {
        "one server with itself": (0, [(logs["one"], logs["again"]) for logs in starts]),
        "two that take turns": (2, [(logs["one"], logs["other"]) for logs in starts]),
        "before and after a restart": (
            2,
            [(a[s], b[s]) for a, b in pairwise(starts) for s in ("one", "other")],
        ),
    }
    return "".join(f"\n  {name}: {_alarms(*case)}" for name, case in cases.items())


def _alarms(unrestarted: int, pairs: list[tuple[Samples, Samples]]) -> str:
    plain = [difference(*pair) for pair in pairs]
    counts = [
        sum(abs(each.log_ratio) > (each.with_luck(sides).margin(ALPHA) or 0) for each in plain)
        for sides in (0, unrestarted)
    ]
    excess = sum(each.log_ratio**2 - (each.error or 0) ** 2 for each in plain) / len(plain)
    return (
        f"{counts[0]} of {len(plain)} as if restarted, and {counts[1]} as judged; "
        f"{math.sqrt(max(excess, 0)):.1%} of deviation is beyond that of the rounds"
    )
