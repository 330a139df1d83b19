"""Records what a measurement costs, from the moment that sysbench's threads start."""

from __future__ import annotations

import contextlib
import json
import time
from collections.abc import Iterator

import psutil

from ..generators.sysbench import client_cpu
from ..records.generator import Run
from ..records.samples import Counters, Samples
from ..runner.slices.barrier import Phase
from ..server import proc
from .collector import Collector

# Reading thousands of threads is slow, so it may take this share of the time and no more.
_THREAD_SCAN_SHARE = 0.001
_LAST_SCAN_LEAD = 0.25


class Sampler(Collector):
    figure = "the use of memory, CPU and disk"
    needs_process = True

    @contextlib.contextmanager
    def during(self, step: Phase, run: Run) -> Iterator[Run]:
        """The warm-up is sampled too, only to know the last RSS should the server die in it."""
        self._pid, self._planned_seconds = self.pid, run.seconds
        self._began = self._next_sample = self._next_scan = 0.0
        self._switches: dict[int, int] = {}
        self._usage: Samples = {"memory": [], "context_switches": []}
        try:
            yield run
        finally:
            if self._usage["memory"]:
                self.collection.last_rss = int(self._usage["memory"][-1][1])
            if step is Phase.MEASURE:
                self._keep()

    def finish(self) -> None:
        self.collection.result["memory_by_node"] = proc.memory_by_node(self.pid)

    @property
    def _is_own(self) -> bool:
        """Another's server keeps its peak of RSS, which is that of its whole life."""
        return not self.collection.server.instance.running

    @property
    def _elapsed(self) -> float:
        return time.monotonic() - self._began

    def began(self, pid: int | None) -> None:
        self._began = time.monotonic()
        self._usage["first"] = self._counters(client_cpu(pid))
        if self._is_own:
            proc.reset_peak_rss(self._pid)

    def tick(self) -> float:
        # A server that has just died is reported by whoever next talks to it.
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):
            if self._elapsed >= self._next_scan:
                self._scan_threads()
            if self._elapsed >= self._next_sample:
                self._sample()
        return max(0.01, min(self._next_sample, self._next_scan) - self._elapsed)

    def ended(self) -> None:
        with contextlib.suppress(FileNotFoundError, ProcessLookupError, psutil.NoSuchProcess):
            self._usage["last"] = self._counters(client_cpu(None))
            self._sample()

    def _keep(self) -> None:
        if "last" in self._usage:
            first, last = self._usage["first"], self._usage["last"]
            # sysbench's CPU time is known only now that it has been reaped.
            last["client_cpu"] = client_cpu(None)
            server = last["server_cpu"][0] - first["server_cpu"][0]
            self.collection.user_seconds = server + last["client_cpu"][0] - first["client_cpu"][0]
        (self.collection.folder / "samples.json").write_text(json.dumps(self._usage))

    def _sample(self) -> None:
        now = round(self._elapsed, 3)
        self._next_sample = int(now) + 1
        memory = proc.memory(self._pid)
        if "VmRSS" in memory:
            # VmRSS leaves huge pages out.
            self._usage["memory"].append(
                [now, memory["VmRSS"] + memory.get("HugetlbPages", 0), memory["VmSize"]]
            )

    def _scan_threads(self) -> None:
        before = self._elapsed
        self._switches.update(proc.context_switches(self._pid))
        now = self._elapsed
        self._usage["context_switches"].append([round((before + now) / 2, 4), sum(self._switches.values())])
        cost = now - before
        # Often at first, for runs that are counted in events; and once just before the clients leave.
        self._next_scan = now + min(max(now, 0.05), max(5.0, cost / _THREAD_SCAN_SHARE))
        last_chance = self._planned_seconds - _LAST_SCAN_LEAD - 2 * cost
        if now < last_chance - 0.05:
            self._next_scan = min(self._next_scan, last_chance)

    def _counters(self, client: list[float]) -> Counters:
        server, swap = psutil.Process(self._pid).cpu_times(), psutil.swap_memory()
        disk = psutil.disk_io_counters(perdisk=True).get(self.collection.start.device or "")
        return {
            "t": self._elapsed,
            "server_cpu": [server.user, server.system],
            "client_cpu": client,
            "server_memory": {
                k: n for k, n in proc.memory(self._pid).items() if self._is_own or k != "VmHWM"
            },
            "host_cpu": psutil.cpu_times()._asdict(),
            "host_context_switches": psutil.cpu_stats().ctx_switches,
            "swapped_bytes": swap.sin + swap.sout,
            "disk": disk._asdict() if disk else None,
        }
