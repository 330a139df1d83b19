"""What a measurement cost in memory, CPU and disk, from the runner's samples."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from benchlab.host.records.evidence import CellResult, Evidence
from benchlab.host.records.samples import Samples
from benchlab.results.sysbench.sysbench_log import SysbenchRun

_DISK_METRICS = {
    "disk_reads_per_query": "read_count",
    "disk_writes_per_query": "write_count",
    "disk_read_bytes_per_query": "read_bytes",
    "disk_write_bytes_per_query": "write_bytes",
}
_BUSY = ("user", "nice", "system", "irq", "softirq")
FULL_POOL = "rss_at_full_pool_bytes"
# With one of these, a server may touch its whole pool as it starts.
_FILL_AT_START = ("locked_in_memory", "innodb_numa_interleave", "innodb_buffer_pool_populate")


@dataclass(frozen=True)
class Usage:
    """samples.json: memory each second, and counters from the run's first and last moments."""

    samples: Samples

    def change(self, name: Literal["t", "host_context_switches", "swapped_bytes"]) -> float:
        return float(self.samples["last"][name] - self.samples["first"][name])

    def host_cpu(self, *kinds: str) -> float:
        first, last = self.samples["first"]["host_cpu"], self.samples["last"]["host_cpu"]
        return float(sum(last[kind] - first[kind] for kind in kinds))

    def cpu(self, who: Literal["server_cpu", "client_cpu"]) -> tuple[float, float]:
        """User and system seconds."""
        first, last = self.samples["first"][who], self.samples["last"][who]
        return last[0] - first[0], last[1] - first[1]

    def memory_metrics(self) -> dict[str, float]:
        rows = self.samples["memory"]
        if not rows:
            return {}
        rss, vsz = max(row[1] for row in rows), max(row[2] for row in rows)
        ends = self.samples.get("first"), self.samples.get("last")
        first, last = (end.get("server_memory", {}) if end else {} for end in ends)
        if "VmHWM" in last:
            # The kernel's own peaks catch what falls between samples. VmHWM was reset; VmPeak cannot be.
            rss = max(rss, last["VmHWM"] + last.get("HugetlbPages", 0))
            vsz = max(vsz, last["VmPeak"]) if last["VmPeak"] > first["VmPeak"] else vsz
        return {"rss_peak_bytes": rss, "vsz_peak_bytes": vsz}

    def server_cpu_per_query(self, run: SysbenchRun) -> dict[str, float]:
        """All that is one server's own while several are up."""
        return {
            name: value for name, value in self.per_query_metrics(run).items() if name == "cpu_us_per_query"
        }

    def per_query_metrics(self, run: SysbenchRun) -> dict[str, float]:
        if not run.queries:
            return {}
        totals = {
            "cpu_us_per_query": sum(self.cpu("server_cpu")) * 1e6,
            "host_cpu_us_per_query": self.host_cpu(*_BUSY) * 1e6,
            "host_context_switches_per_query": self.change("host_context_switches"),
        }
        # CPU time comes in 10 ms ticks, so none at all means too short a run to tell.
        totals = {name: total for name, total in totals.items() if total > 0}
        first, last = self.samples["first"]["disk"], self.samples["last"]["disk"]
        if first and last:
            totals |= {name: last[counter] - first[counter] for name, counter in _DISK_METRICS.items()}
        return {name: total / run.queries for name, total in totals.items()} | self._switches_per_query(run)

    def _switches_per_query(self, run: SysbenchRun) -> dict[str, float]:
        """Over the time in which all clients were connected: a thread's count is lost when it ends."""
        scans = [scan for scan in self.samples["context_switches"] if scan[0] < (run.seconds or 0)]
        if len(scans) < 2:
            return {}
        (began, before), (ended, after) = scans[0], scans[-1]
        queries = _queries_until(run, ended) - _queries_until(run, began)
        return {"context_switches_per_query": (after - before) / queries} if queries > 0 else {}


def at_full_pool(rss: float, pool: int, result: CellResult) -> dict[str, float]:
    if "pool_unfilled_bytes" not in result:
        return {}
    is_resident = rss >= pool and any(result["after"]["variables"].get(n) == "ON" for n in _FILL_AT_START)
    return {FULL_POOL: rss + (0 if is_resident else result["pool_unfilled_bytes"])}


def pool_misses(engine: str, counted: Mapping[str, int]) -> dict[str, float]:
    """`counted` lacks the status counters that did not change."""
    if engine == "rocksdb":
        # MariaDB spells these with a capital.
        lower = {name.lower(): count for name, count in counted.items()}
        misses = lower.get("rocksdb_block_cache_miss", 0)
        requests = misses + lower.get("rocksdb_block_cache_hit", 0)
    else:
        misses = counted.get("Innodb_buffer_pool_reads", 0)
        requests = counted.get("Innodb_buffer_pool_read_requests", 0)
    return {"buffer_pool_miss_rate": misses / requests} if 0 <= misses <= requests and requests else {}


def _queries_until(run: SysbenchRun, moment: float) -> float:
    at, total = 0.0, 0.0
    for interval in run.intervals:
        if interval.t >= moment:
            return total + interval.qps * (moment - at)
        at, total = interval.t, total + interval.qps * (interval.t - at)
    # The last part of a run has no line of its own.
    rate = max(0.0, (run.queries or 0) - total) / ((run.seconds or moment) - at)
    return total + rate * (moment - at)


def rows_changed(evidence: Evidence, counted: Mapping[str, int]) -> dict[str, float]:
    """MySQL's Handler counters include temporary tables, and only two of its engines count for themselves."""
    lower = {name.lower(): count for name, count in counted.items()}
    if "mariadb" in evidence["variables"]["version"].lower():
        names = ["handler_write", "handler_update", "handler_delete"]
    elif {str(engine).lower() for engine in evidence["engines"].values()} <= {"innodb", "rocksdb"}:
        names = [
            f"{engine}_rows_{verb}"
            for engine in ("innodb", "rocksdb")
            for verb in ("inserted", "updated", "deleted")
        ]
    else:
        return {}
    return {"rows_changed": sum(lower.get(name, 0) for name in names)}
