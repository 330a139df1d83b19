"""Records what a measurement costs, from the moment that sysbench's threads start."""

from __future__ import annotations

import contextlib
import json
import time
from pathlib import Path

import psutil

from ..generator import Watcher
from ..samples import Counters, Samples
from . import mutex_waits, proc
from .server import Query

# Reading thousands of threads is slow, so it may take this share of the time and no more.
_THREAD_SCAN_SHARE = 0.001
_LAST_SCAN_LEAD = 0.25


class Sampler(Watcher):
    def __init__(self, pid: int, device: str | None, planned_seconds: int, waits_query: Query | None) -> None:
        self._pid, self._device, self._waits_query = pid, device, waits_query
        self._planned_seconds = planned_seconds
        self._began = self._next_sample = self._next_scan = 0.0
        self._switches: dict[int, int] = {}
        self._waits: list[dict[str, object]] = []
        self.usage: Samples = {"memory": [], "context_switches": []}

    @property
    def _elapsed(self) -> float:
        return time.monotonic() - self._began

    @property
    def last_rss(self) -> int | None:
        return int(self.usage["memory"][-1][1]) if self.usage["memory"] else None

    @property
    def user_seconds(self) -> float:
        """Of the server and its load. Call it after `finish`."""
        if "last" not in self.usage:
            return 0
        first, last = self.usage["first"], self.usage["last"]
        return last["server_cpu"][0] - first["server_cpu"][0] + last["client_cpu"][0] - first["client_cpu"][0]

    def began(self, pid: int | None) -> None:
        self._began = time.monotonic()
        self.usage["first"] = self._counters(proc.client_cpu(pid))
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
            self.usage["last"] = self._counters(proc.client_cpu(None))
            self._sample()

    def finish(self, folder: Path) -> None:
        """Call once sysbench has been reaped, which is when its CPU time is known."""
        if "last" in self.usage:
            self.usage["last"]["client_cpu"] = proc.client_cpu(None)
        (folder / "samples.json").write_text(json.dumps(self.usage))
        if self._waits:
            (folder / "mutex_waits.jsonl").write_text(
                "".join(json.dumps(line) + "\n" for line in self._waits)
            )

    def _sample(self) -> None:
        now = round(self._elapsed, 3)
        self._next_sample = int(now) + 1
        memory = proc.memory(self._pid)
        if "VmRSS" in memory:
            # VmRSS leaves huge pages out.
            self.usage["memory"].append(
                [now, memory["VmRSS"] + memory.get("HugetlbPages", 0), memory["VmSize"]]
            )
        if self._waits_query:
            self._waits.append({"t": now, "waits": mutex_waits.snapshot(self._waits_query)})

    def _scan_threads(self) -> None:
        before = self._elapsed
        self._switches.update(proc.context_switches(self._pid))
        now = self._elapsed
        self.usage["context_switches"].append([round((before + now) / 2, 4), sum(self._switches.values())])
        cost = now - before
        # Often at first, for runs that are counted in events; and once just before the clients leave.
        self._next_scan = now + min(max(now, 0.05), max(5.0, cost / _THREAD_SCAN_SHARE))
        last_chance = self._planned_seconds - _LAST_SCAN_LEAD - 2 * cost
        if now < last_chance - 0.05:
            self._next_scan = min(self._next_scan, last_chance)

    def _counters(self, client_cpu: list[float]) -> Counters:
        server, swap = psutil.Process(self._pid).cpu_times(), psutil.swap_memory()
        disk = psutil.disk_io_counters(perdisk=True).get(self._device or "")
        return {
            "t": self._elapsed,
            "server_cpu": [server.user, server.system],
            "client_cpu": client_cpu,
            "server_memory": proc.memory(self._pid),
            "host_cpu": psutil.cpu_times()._asdict(),
            "host_context_switches": psutil.cpu_stats().ctx_switches,
            "swapped_bytes": swap.sin + swap.sout,
            "disk": disk._asdict() if disk else None,
        }
