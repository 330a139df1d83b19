"""Whether a run could have gone on as it was: its worst moments, its backlog and its memory."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from statistics import fmean, linear_regression

from benchlab.catalog.metrics import FEWEST_SECONDS_OF_SLOPE, RSS_GROWTH
from benchlab.host.records.evidence import CellResult
from benchlab.results.model import MeasurementWarning, Series
from benchlab.results.raw_files import load_or_empty
from benchlab.results.sysbench import log_warnings
from benchlab.results.sysbench.sysbench_log import SysbenchRun

GROWING_BACKLOG = "growing backlog"
_LEVEL_SHARE_PER_HOUR = 0.02
# A busy server is sampled less often than each second.
_FEWEST_BACKLOG_POINTS, _FEWEST_BACKLOG_SECONDS = 4, 12
_LEAST_RISE = 0.1
# What to call each, and a rise that costs a server nothing to catch up on.
_BACKLOGS = {
    "checkpoint_age_mib": ("the checkpoint's age in MiB", 64),
    "dirty_pages": ("the count of dirty pages", 4096),
    "history_length": ("the history list", 10_000),
    "compaction_score": ("the compaction score", 1),
}


def tail_metrics(run: SysbenchRun) -> dict[str, float]:
    """Of a run that reported each second."""
    rates = [interval.tps for interval in run.intervals]
    stalled = log_warnings.stalled_intervals(rates)
    worst = {"worst_second_tps": min(rates)} if rates else {}
    return worst | ({} if stalled is None else {"stall_seconds": stalled})


def rss_growth(memory: Sequence[Sequence[float]]) -> dict[str, float]:
    """Over the later half of the run. The last sample is left out, since the clients have gone by then."""
    later = memory[len(memory) // 2 : -1]
    if not later or later[-1][0] - later[0][0] < FEWEST_SECONDS_OF_SLOPE:
        return {}
    return {RSS_GROWTH: 3600 * linear_regression([row[0] for row in later], [row[1] for row in later]).slope}


def has_levelled_off(metrics: Mapping[str, float]) -> bool | None:
    if RSS_GROWTH not in metrics:
        return None
    return metrics[RSS_GROWTH] <= _LEVEL_SHARE_PER_HOUR * metrics["rss_peak_bytes"]


def read_backlog(folder: Path) -> dict[str, Series]:
    found = load_or_empty(dict[str, Series], folder / "backlog.json")
    if ages := found.pop("checkpoint_age", None):
        found["checkpoint_age_mib"] = [(t, age / 2**20) for t, age in ages]
    if stalls := found.pop("write_stall_seconds", None):
        found["write_stall_share"] = [(t, (now - was) / (t - at)) for (at, was), (t, now) in pairwise(stalls)]
    return found


def warnings(backlog: Mapping[str, Series], result: CellResult) -> Iterator[MeasurementWarning]:
    for name, (title, harmless) in _BACKLOGS.items():
        values = [value for _, value in backlog.get(name, ())]
        if len(values) < _FEWEST_BACKLOG_POINTS or backlog[name][-1][0] < _FEWEST_BACKLOG_SECONDS:
            continue
        quarters = [fmean(values[len(values) * n // 4 : len(values) * (n + 1) // 4]) for n in range(4)]
        rise = quarters[-1] - quarters[0]
        # One that rose early and then stayed, or that saws up and down, is kept in check.
        if rise > max(harmless, _LEAST_RISE * quarters[-1]) and all(
            after - before > rise / 8 for before, after in pairwise(quarters)
        ):
            yield MeasurementWarning(
                GROWING_BACKLOG,
                f"{title} grew to the end, from {quarters[0]:,.0f} to {quarters[-1]:,.0f}, so the server "
                "could not have kept this pace for good; lengthen `warmup`",
            )
            break
    if (warmed := result.get("warmed_up")) and not warmed["is_level"]:
        yield MeasurementWarning(
            "never level", f"throughput was not level after {warmed['seconds']:,} s of warm-up"
        )
    for figure, why in result.get("not_collected", {}).items():
        yield MeasurementWarning("not collected", f"{figure} is missing or cut short: {why}")
