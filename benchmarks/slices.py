"""`interleave: slices` against `interleave: starts`, on costs that are planted."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from benchlab.results.model import Study
from benchlab.results.reader import read_study
from benchlab.stats.compare import compare_within
from benchlab.stats.intervals import ALPHA, Estimate, Samples, difference
from benchlab.stats.pairing import Pair
from benchlab.stats.verdicts import QPS
from benchmarks.bench import TINY_DATA, Bench, timed

SHORT = {"dataset": TINY_DATA, "warmup": 1, "duration": 2}
TRACED = {"plain": {}, "trace": {"mysqld": {"optimizer_trace": "enabled=on"}}}
SLOW_JEMALLOC = {"library": "jemalloc", "env": {"MALLOC_CONF": "tcache:false,narenas:1,junk:true"}}
STUDIES, ROUNDS_PER_STUDY = 20, 3


@dataclass
class Side:
    study: Study
    seconds: float

    @property
    def pairs(self) -> list[Pair]:
        return compare_within(self.study).pairs


def _both_ways(bench: Bench, name: str, keys: dict[str, object], rounds: int) -> tuple[Side, Side]:
    """Each study grows by half its rounds at a time, in the order starts, slices, slices, starts."""
    bench.command("provision", bench.matrix(name, keys))
    seconds, folders = {"starts": 0.0, "slices": 0.0}, dict[str, Path]()

    def grow(mode: str, count: int) -> None:
        folders[mode] = bench.run(f"{name}-{mode}", {**keys, "interleave": mode, "rounds": count})

    half = rounds // 2
    for mode, count in (("starts", half), ("slices", half), ("slices", rounds), ("starts", rounds)):
        seconds[mode] += timed(partial(grow, mode, count))
    whole, sliced = (Side(read_study(folders[mode]), seconds[mode]) for mode in ("starts", "slices"))
    return whole, sliced


def _ratio(pair: Pair, metric: str) -> Estimate:
    return difference(*pair.samples(metric))


def _spelled(estimate: Estimate) -> str:
    low, high = estimate.bounds(ALPHA) or (math.nan, math.nan)
    return f"{estimate.ratio - 1:+.1%} ({low - 1:+.1%} to {high - 1:+.1%})"


def _lines(whole: Side, sliced: Side) -> Iterator[str]:
    yield f"{whole.seconds:.0f} s in starts, {sliced.seconds:.0f} s in slices"
    for one, other in zip(whole.pairs, sliced.pairs, strict=True):
        before, after = _ratio(one, QPS.name), _ratio(other, QPS.name)
        assert before.error and after.error
        # The rounds that an interval of some width needs go with the variance.
        lab_time = (after.error / before.error) ** 2 * sliced.seconds / whole.seconds
        own = (
            f"{metric} {_spelled(difference(other.new.samples(metric), _unpaired(one, metric)))}"
            for metric in (QPS.name, "cpu_us_per_query", "rss_peak_bytes")
        )
        yield (
            f"{one.new.axes['workload']}, {one.new.axes['config']}: starts {_spelled(before)}, slices "
            f"{_spelled(after)}; lab time {lab_time:.3f} x; in slices against starts: {', '.join(own)}"
        )


def _unpaired(pair: Pair, metric: str) -> Samples:
    return dict(enumerate(pair.new.samples(metric).values()))


def reads(bench: Bench) -> str:
    keys: dict[str, object] = {
        **SHORT,
        "allocators": {"slow": SLOW_JEMALLOC},
        "configs": {**TRACED, "slow-allocator": {"allocator": "slow"}},
        "axes": {"workload": ["read-only", "point-query"], "threads": 4},
    }
    return "\n  ".join(_lines(*_both_ways(bench, "reads", keys, rounds=12)))


def writes(bench: Bench) -> str:
    """A matrix refuses to slice writes, so this script does not own up to them."""
    (bench.folder / "read_write.lua").write_text('require("oltp_read_write")\n')
    keys: dict[str, object] = {
        **SHORT,
        "configs": {**TRACED, "small-redo": {"mysqld": {"innodb_redo_log_capacity": "8M"}}},
        "dataset": {"tables": 2, "rows": 100_000},
        "mysqld": {"innodb_redo_log_capacity": "256M"},
        "workloads": {"writing": {"script": "read_write.lua", "writes": False}},
        "axes": {"workload": "writing", "threads": 4},
    }
    return "\n  ".join(_lines(*_both_ways(bench, "writes", keys, rounds=12)))


def disk_reads(bench: Bench) -> str:
    keys: dict[str, object] = {
        **SHORT,
        "dataset": {"tables": 2, "rows": 100_000},
        "configs": TRACED,
        "mysqld": {"innodb_flush_method": "O_DIRECT"},
        "axes": {"buffer_pool": "16M", "workload": "point-query", "threads": 4},
    }
    return "\n  ".join(_lines(*_both_ways(bench, "disk", keys, rounds=12)))


def false_alarms(bench: Bench) -> str:
    """One long study of two identical variants, cut into short ones that share no start."""
    keys = {
        **SHORT,
        "duration": 1,
        "configs": {"one": {}, "twin": {}},
        "axes": {"workload": "read-only", "threads": 4},
        "interleave": "slices",
        "rounds": STUDIES * ROUNDS_PER_STUDY,
    }
    study, alarms = read_study(bench.run("twins", keys)), 0
    for number in range(STUDIES):
        own = [m for m in study.measurements if ((m.round or 0) - 1) // ROUNDS_PER_STUDY == number]
        [row] = compare_within(replace(study, measurements=own)).by_cell[QPS]
        assert row.bounds
        alarms += not row.bounds[0] <= 1 <= row.bounds[1]
    [whole] = compare_within(study).pairs
    return f"{alarms} of {STUDIES} intervals leave out 0; all rounds give {_spelled(_ratio(whole, QPS.name))}"
