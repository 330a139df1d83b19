"""Reasons to distrust a measurement that passed its proof."""

import math
from collections.abc import Iterator
from statistics import fmean, median, variance

from benchlab.host.lab import Json
from benchlab.matrix.units import rough_size
from benchlab.results.model import Doubt
from benchlab.results.resources import Usage
from benchlab.results.sysbench_log import SysbenchRun

_TREND_CHANGE = 0.10
_TREND_LEAST_INTERVALS = 9
_TREND_STANDARD_ERRORS = 4
_STALL_BELOW = 0.1
_STALL_LEAST_TPS = 10
_RETRY_SHARE = 0.01
_MISSED_SHARE = 0.2
_OVERRUN_SHARE = 0.05
_HISTOGRAM_CEILING_MS = 99_000
_CLIENT_BUSY = 0.9
_STOLEN_SHARE = 0.02
_OTHERS_SHARE = 0.05
_LEAST_CPU_SECONDS = 0.25


def of_run(run: SysbenchRun, planned_seconds: float = 0, rate: int = 0) -> Iterator[Doubt]:
    """From sysbench's log alone."""
    tps = [interval.tps for interval in run.intervals]
    yield from _trend(tps)
    usual = median(tps) if tps else 0
    stalled = sum(value < _STALL_BELOW * usual for value in tps)
    # A run that is stalled most of the time has a median of 0.
    if usual < _STALL_LEAST_TPS <= (fmean(tps) if tps else 0):
        usual, stalled = fmean(tps), sum(value == 0 for value in tps)
    if stalled and usual >= _STALL_LEAST_TPS:
        yield Doubt(
            "stall", f"throughput fell below a tenth of the usual in {stalled} of {len(tps)} intervals"
        )
    errors = run.metrics.get("ignored_errors", 0)
    if run.events and errors > _RETRY_SHARE * run.events:
        yield Doubt(
            "retries", f"{errors:.0f} retries after ignored errors, {errors / run.events:.1%} of the events"
        )
    if planned_seconds and run.seconds and run.seconds > planned_seconds * (1 + _OVERRUN_SHARE) + 0.25:
        yield Doubt("overrun", f"it ran {run.seconds:.1f} s, not {planned_seconds:.0f} s")
    if rate and run.metrics["tps"] < 0.9 * rate:
        yield Doubt("rate", f"it reached {run.metrics['tps']:.0f} of the {rate} events a second asked for")
    if "latency_percentile_ms" not in run.metrics:
        yield Doubt("percentile", "sysbench gave no latency percentile")
    elif (
        max(run.metrics.get(f"latency_{name}_ms", 0) for name in ("percentile", "p99"))
        >= _HISTOGRAM_CEILING_MS
    ):
        yield Doubt(
            "percentile", "a latency percentile is at sysbench's ceiling of 100 s; the truth is higher"
        )
    if run.dropped_intervals:
        yield Doubt("impossible interval", f"{run.dropped_intervals} impossible intervals are left out")


def _trend(tps: list[float]) -> Iterator[Doubt]:
    if len(tps) < _TREND_LEAST_INTERVALS:
        return
    third = len(tps) // 3
    early, late = tps[:third], tps[-third:]
    change, noise = fmean(late) - fmean(early), math.sqrt((variance(early) + variance(late)) / third)
    if abs(change) > max(_TREND_CHANGE * fmean(tps), _TREND_STANDARD_ERRORS * noise):
        kind = "climbing" if change > 0 else "falling"
        yield Doubt(
            kind,
            f"throughput was still {kind}: "
            f"{fmean(early):.0f} tps in the first third, {fmean(late):.0f} in the last",
        )


def of_host(usage: Usage, threads: int, client_cpus: int, host_cpus: int) -> Iterator[Doubt]:
    seconds = usage.change("t")
    capacity = seconds * host_cpus
    client, allowed = sum(usage.cpu("client")), min(threads, client_cpus)
    if client > max(_CLIENT_BUSY * seconds * allowed, _LEAST_CPU_SECONDS):
        yield Doubt(
            "client cpu", f"sysbench used {client / seconds / allowed:.0%} of the {allowed} CPUs open to it"
        )
    swapped, in_swap = usage.change("swapped_bytes"), usage.samples["last"]["server_memory"].get("VmSwap", 0)
    if swapped or in_swap:
        yield Doubt(
            "swapping", f"the host swapped {rough_size(swapped)}; {rough_size(in_swap)} of mysqld is in swap"
        )
    stolen = usage.host_cpu("steal")
    if stolen > max(_STOLEN_SHARE * capacity, _LEAST_CPU_SECONDS):
        yield Doubt("stolen cpu", f"the hypervisor took {stolen / capacity:.0%} of the CPU time")
    # User time only: the kernel's own threads work for the benchmark too.
    others = usage.host_cpu("user", "nice") - usage.cpu("server")[0] - usage.cpu("client")[0]
    if others > max(_OTHERS_SHARE * capacity, _LEAST_CPU_SECONDS):
        yield Doubt("other load", f"other processes used {others / capacity:.0%} of the CPU time")


def of_runner(result: Json) -> Iterator[Doubt]:
    settled = result.get("settled")
    if settled and not settled["settled"]:
        yield Doubt(
            "unsettled", f"the engine had not settled after the writes before it: {settled['waiting_for']}"
        )
    if "profile_problem" in result:
        yield Doubt("no profile", result["profile_problem"])


def of_deletes(run: SysbenchRun, status_changes: Json) -> Iterator[Doubt]:
    """sysbench counts a delete that finds no row like any other, and those are far cheaper."""
    missed = 1 - status_changes.get("Handler_delete", 0) / (run.events or 1)
    if missed > _MISSED_SHARE:
        yield Doubt(
            "missed rows", f"{missed:.0%} of the deletes found no row; use more rows or a shorter run"
        )
