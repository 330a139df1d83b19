"""Reads what sysbench 0.4 to 1.1 prints, for live and imported runs alike."""

import math
import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, pairwise
from statistics import median
from typing import NamedTuple

NOT_SQL = "sysbench ran no SQL: this is not a database test"

_RATE = r"(-?(?:\d+\.\d+|nan|inf))"
_BANNER = re.compile(r"sysbench (\d+\.\d[\w.+~-]*)(?=: multi-threaded| \(using|$)", re.MULTILINE)
_OPTIONS = "Running the test with following options"
_SUMMARY = re.compile(r"SQL statistics:|OLTP test statistics:")
_SUMMARY_END = re.compile(r"execution time \(avg/stddev\):.*")
_CHECKPOINT = re.compile(r"Checkpoint report:.*?(?:execution time \(avg/stddev\):|\Z)", re.DOTALL)
_NOT_A_RUN = re.compile(r"Creating table|Dropping table|Inserting \d+ records|Initializing worker threads")
_FATAL = re.compile(r"(?:FATAL|PANIC): .*")
_INTERVAL = re.compile(
    rf"\[ *(\d+)s ?\] (?:thds|threads): (\d+),? tps: {_RATE},? "
    rf"(?:qps: {_RATE} \S+ \S+ lat \S+"
    rf"|reads(?:/s)?: {_RATE}, writes(?:/s)?: {_RATE},? response time:) {_RATE}"
    rf"(?:.*?err(?:/s|ors):? {_RATE})?"
)
_BUCKET = re.compile(r"(\d+\.\d+) \|[* ]*(\d+)")


class Interval(NamedTuple):
    t: float
    tps: float
    qps: float  # 0.5 reports reads and writes only
    latency_ms: float | None
    errors_per_s: float


@dataclass(frozen=True, slots=True)
class SysbenchRun:
    version: str | None
    threads: int | None
    failure: str | None
    seconds: float | None
    events: int | None
    queries: int | None
    metrics: dict[str, float]  # by export column; unknown ones are absent
    intervals: list[Interval]
    dropped_intervals: int
    started: bool = True  # False for a command that failed at once, which may have been `prepare`


def parse_runs(text: str) -> list[SysbenchRun]:
    """Every run in a log, in order. What `prepare` and `cleanup` print is passed over."""
    # Mail and web pages change the spacing of a log that is pasted into them.
    text = "\n".join(" ".join(line.split()) for line in text.splitlines())
    return [_parse_run(part) for command in _cut_before(_BANNER, text) for part in _runs_of(command)]


def _cut_before(marker: re.Pattern[str], text: str, skip: int = 0) -> list[str]:
    starts = [match.start() for match in marker.finditer(text)][skip:]
    return [text[start:end] for start, end in pairwise([0, *starts, len(text)])]


def _runs_of(command: str) -> Iterator[str]:
    """Logs that lost their banners can hold several runs between two banners."""
    for part in _cut_before(re.compile(_OPTIONS), command, skip=1):
        if "Checkpoint report:" in part:
            yield part
            continue
        ends = [match.end() for match in _SUMMARY_END.finditer(part)]
        for start, end in pairwise([0, *ends, len(part)]):
            yield from filter(_is_run, _cut_before(_SUMMARY, part[start:end], skip=1))


def _started(part: str) -> bool:
    return bool(_OPTIONS in part or _SUMMARY.search(part) or _INTERVAL.search(part))


def _is_run(part: str) -> bool:
    if _started(part):
        return True
    return bool(_BANNER.match(part) and _FATAL.search(part) and not _NOT_A_RUN.search(part))


def _find(pattern: str, text: str) -> float | None:
    match = re.search(pattern, text)
    return float(match[1]) if match else None


def _count(pattern: str, text: str) -> int | None:
    match = re.search(pattern, text)
    return int(match[1]) if match else None


def _parse_run(whole: str) -> SysbenchRun:
    # A checkpoint prints a summary and resets the counters; only the last summary is the run's.
    text, checkpoints = _CHECKPOINT.subn("", whole)
    heading = _SUMMARY.search(text)
    summary = text[heading.start() :] if heading else ""
    seconds = _find(r"(?:total time|time elapsed): (\d+\.\d+)s", summary)
    events = _count(r"transactions: (\d+) \(", summary)
    queries = _count(r"total: (\d+)\n", summary) or _count(r"queries: (\d+) \(", summary)
    failure = _failure(text, seconds, events, queries)

    metrics = {
        "duration_s": seconds,
        "ignored_errors": _find(r"(?:ignored errors|deadlocks): (\d+) ", summary),
        "reconnects": _find(r"reconnects: (\d+) ", summary),
    }
    if not failure and seconds and events and queries:
        # A printed rate of 0.00 is a rounded one.
        metrics["tps"] = _rate("transactions", summary) or events / seconds
        older = round(_rate("read/write requests", summary) + _rate("other operations", summary), 2)
        metrics["qps"] = _rate("queries", summary) or older or queries / seconds
        metrics |= _latencies(text, summary, events)

    lines = _INTERVAL.findall(whole)
    printed = [_interval(*line) for line in lines]
    intervals = _possible(printed, *((None, None) if failure or checkpoints else (events, queries)))
    banner = _BANNER.search(text)
    return SysbenchRun(
        version=banner[1] if banner else None,
        threads=_count(r"Number of threads: (\d+)", text) or max((int(x[1]) for x in lines), default=None),
        failure=failure,
        seconds=seconds,
        events=events,
        queries=queries,
        metrics={name: value for name, value in metrics.items() if value is not None},
        intervals=intervals,
        dropped_intervals=len(printed) - len(intervals),
        started=_started(whole),
    )


def _failure(text: str, seconds: float | None, events: int | None, queries: int | None) -> str | None:
    if words := list(dict.fromkeys(line.strip()[:300] for line in _FATAL.findall(text))):
        return "; ".join(words[:2])
    if "on forced shutdown" in text:
        return "sysbench was shut down by force, with transactions unfinished"
    if events is None and "total number of events" in text:
        return NOT_SQL
    if seconds is None or events is None:
        return "sysbench ended without a summary"
    if not events or not seconds:
        return "no event completed"
    return None if queries else NOT_SQL


def _rate(name: str, summary: str) -> float:
    return _find(name + r": \d+ \((\d+\.\d+) per sec", summary) or 0.0


def _latencies(text: str, summary: str, events: int) -> dict[str, float | None]:
    """A latency printed as 0.00 was not measured."""
    found = {
        "latency_avg_ms": _find(r"avg: (\d+\.\d\d+)", summary) or None,
        "latency_max_ms": _find(r"max: (\d+\.\d\d+)", summary) or None,
    }
    buckets = _BUCKET.findall(text.partition("Latency histogram")[2])
    so_far = list(accumulate(int(count) for _, count in buckets))
    # Part of a histogram would give wrong percentiles.
    if so_far and math.isclose(so_far[-1], events, rel_tol=0.01):
        for rank in (50, 95, 99):
            index = bisect_left(so_far, math.floor(so_far[-1] * rank / 100 + 0.5))
            found[f"latency_p{rank}_ms"] = float(buckets[index][0]) or None
    if printed := re.search(r"(\d+)(?:th)? percentile: (\d+\.\d\d+)", summary):
        found["latency_percentile"] = int(printed[1])
        found["latency_percentile_ms"] = value = float(printed[2]) or None
        name = f"latency_p{printed[1]}_ms"
        # The histogram has a digit more, which counts at 0.05 ms.
        if printed[1] in ("50", "95", "99") and not found.get(name):
            found[name] = value
    return found


def _interval(t: str, _: str, tps: str, qps: str, reads: str, writes: str, ms: str, errors: str) -> Interval:
    queries = float(qps) if qps else float(reads) + float(writes)
    latency = float(ms) if 0 < float(ms) < math.inf else None
    return Interval(float(t), float(tps), queries, latency, float(errors or 0))


def _possible(intervals: list[Interval], events: int | None, queries: int | None) -> list[Interval]:
    """Leaves out the rates that sysbench prints when a counter wraps or an interval has no length."""
    kept = [i for i in intervals if all(0 <= rate < 1e10 for rate in (i.tps, i.qps, i.errors_per_s))]
    if len(kept) < 2:
        return kept
    span = max(1.0, median(after.t - before.t for before, after in pairwise(kept)))
    tps_limit = _highest_possible([i.tps for i in kept], events and events / span)
    qps_limit = _highest_possible([i.qps for i in kept], queries and queries / span)
    return [i for i in kept if i.tps <= tps_limit and i.qps <= qps_limit]


def _highest_possible(rates: list[float], total: float | None) -> float:
    """A burst is real as long as the summary has the events for it."""
    ordered = sorted(rate for rate in rates if rate)
    if not ordered:
        return 0
    usual = ordered[(len(ordered) - 1) // 2]
    if not total:
        return 1000 * usual
    excess = sum(ordered) - 1.05 * total
    while excess > 0 and ordered[-1] > 3 * usual:
        excess -= ordered.pop()
    return ordered[-1]
