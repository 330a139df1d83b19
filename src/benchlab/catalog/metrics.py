"""The figures that an objective or a limit can name, and which way each is better."""

import math
from dataclasses import dataclass

from benchlab.core.units import rough_size
from benchlab.host.runner.capacity.bracket import RESOLUTION


@dataclass(frozen=True)
class Metric:
    name: str  # its export column
    title: str
    more_is_better: bool = False
    step: float = 0  # the relative size of the steps in which it is measured

    @property
    def is_throughput(self) -> bool:
        return self.more_is_better

    @property
    def is_latency(self) -> bool:
        return self.name.endswith("_ms")

    def spell(self, value: float) -> str:
        """With its unit."""
        if self.name.endswith("_bytes"):
            return rough_size(value)
        if self.name.endswith("_bytes_per_hour"):
            return f"{'-' * (value < 0)}{rough_size(abs(value))} an hour"
        if self.name.endswith("_seconds"):
            return f"{value:,.0f} s"
        if self.name in SHARES:
            return f"{value * 100:.3g}%"
        number = f"{value:,.0f}" if value >= 1000 else f"{value:.4g}"
        return number + (" ms" if self.is_latency else " µs" if "_us_" in self.name else "")


# sysbench keeps 1024 latency buckets between 0.001 ms and 100 s.
_BUCKET = math.log(1e8) / 1023

CAPACITY = "capacity_tps"
RSS_GROWTH = "rss_growth_bytes_per_hour"
# The growth is the slope over the later half of a run.
FEWEST_SECONDS_OF_SLOPE = 25
BY_NAME = {
    metric.name: metric
    for metric in (
        Metric("qps", "throughput", more_is_better=True),
        Metric("tps", "transactions per second", more_is_better=True),
        Metric("new_orders_per_minute", "new orders per minute", more_is_better=True),
        Metric(CAPACITY, "capacity", more_is_better=True, step=math.log(RESOLUTION)),
        Metric("worst_second_tps", "tps in the worst second", more_is_better=True),
        Metric("stall_seconds", "time stalled"),
        Metric("latency_avg_ms", "mean latency"),
        Metric("latency_percentile_ms", "percentile latency", step=_BUCKET),
        Metric("latency_p50_ms", "p50 latency", step=_BUCKET),
        Metric("latency_p95_ms", "p95 latency", step=_BUCKET),
        Metric("latency_p99_ms", "p99 latency", step=_BUCKET),
        Metric("latency_p999_ms", "p99.9 latency", step=_BUCKET),
        Metric("latency_max_ms", "highest latency"),
        Metric("ignored_errors", "ignored errors"),
        Metric("duration_s", "duration"),
        Metric("rss_peak_bytes", "peak RSS"),
        Metric(RSS_GROWTH, "growth of RSS"),
        Metric("vsz_peak_bytes", "peak VSZ"),
        Metric("buffer_pool_bytes", "buffer pool size"),
        Metric("buffer_pool_miss_rate", "buffer pool miss rate"),
        Metric("rss_per_pool", "RSS per byte of pool"),
        Metric("cpu_us_per_query", "CPU per query"),
        Metric("context_switches_per_query", "context switches per query"),
        Metric("host_cpu_us_per_query", "host CPU per query"),
        Metric("host_context_switches_per_query", "host context switches per query"),
        Metric("disk_reads_per_query", "disk reads per query"),
        Metric("disk_writes_per_query", "disk writes per query"),
        Metric("disk_read_bytes_per_query", "bytes read per query"),
        Metric("disk_write_bytes_per_query", "bytes written per query"),
        Metric("allocator_cpu_share", "allocator's share of CPU"),
    )
}
# A process keeps what earlier work left it.
OF_PROCESS_MEMORY = tuple(name for name in BY_NAME if name.startswith(("rss_", "vsz_")))
SHARES = ("allocator_cpu_share", "buffer_pool_miss_rate")
MAY_BE_ZERO = tuple(
    name
    for name in BY_NAME
    if name.startswith(("disk_", "stall_", "ignored_", "rss_growth_")) or name in SHARES
)
