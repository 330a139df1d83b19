"""The latency histogram that sysbench prints before its summary."""

from __future__ import annotations

import math
import re
from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

_RANKS = {"latency_p50_ms": 50, "latency_p95_ms": 95, "latency_p99_ms": 99, "latency_p999_ms": 99.9}
_HEADING = "Latency histogram"
_BUCKET = re.compile(r"(?<!\d)(\d+\.\d+) \|[* ]*(\d+)$", re.MULTILINE)
_UNTOUCHED = re.compile(rf"{_HEADING}.*\n.*count\n((?: *\d+\.\d+ \|[* ]{{41}}\d+\n)+)(?= \n)")
_WITHOUT_BARS = str.maketrans("", "", "|*")


class Histogram(NamedTuple):
    milliseconds: Sequence[str]
    counts: list[int]

    def percentiles(self, events: int) -> dict[str, float]:
        """By export column. Empty unless it holds all the events, since a part would give wrong ones."""
        so_far = list(accumulate(self.counts))
        if not so_far or not math.isclose(so_far[-1], events, rel_tol=0.01):
            return {}
        return {
            name: float(self.milliseconds[bisect_left(so_far, math.floor(so_far[-1] * rank / 100 + 0.5))])
            for name, rank in _RANKS.items()
        }


def read(text: str) -> Histogram:
    """`text` is one run's, after `log_text.plain`."""
    buckets = _BUCKET.findall(text.partition(_HEADING)[2])
    return Histogram([value for value, _ in buckets], [int(count) for _, count in buckets])


def split_off(text: str) -> tuple[str, Histogram] | None:
    """The rest of a log, and its one histogram, if that is exactly as sysbench printed it.

    It is most of a short log, and this way spares it every pattern that the rest goes through.
    """
    found = _UNTOUCHED.match(text, max(0, text.find(_HEADING)))
    if not found or _HEADING in (after := text[found.end() :]):
        return None
    words = found[1].translate(_WITHOUT_BARS).split()
    return text[: found.start()] + after, Histogram(words[::2], list(map(int, words[1::2])))
