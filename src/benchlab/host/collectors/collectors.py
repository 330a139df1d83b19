"""The collectors of a cell. To take a new figure, add its class to `_ALL`."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator

from ..records.generator import Run, Watcher
from ..runner.slices.barrier import Phase
from .backlog import Backlog
from .client_cpu import ClientCpu
from .collector import Collection, Collector
from .mutex_waits import MutexWaits
from .profiler import Profiler
from .sampler import Sampler
from .statements import Statements

# The profiler is last, because it runs the load once more.
_ALL: list[type[Collector]] = [Statements, Sampler, ClientCpu, Backlog, MutexWaits, Profiler]


class Collectors(Watcher):
    """Those that the cell wants and the server allows. The result says which others are missing, and why."""

    def __init__(self, collection: Collection) -> None:
        self._each: list[Collector] = []
        for collector in (kind(collection) for kind in _ALL):
            if not collector.is_wanted:
                continue
            if collector.needs_process and not collection.server.process:
                missing = collection.result.setdefault("not_collected", {})
                missing[collector.figure] = "the server has no process that the lab can read on this host"
            else:
                self._each.append(collector)

    def prepare(self) -> None:
        for collector in self._each:
            collector.prepare()

    @contextlib.contextmanager
    def during(self, step: Phase, run: Run) -> Iterator[Run]:
        with contextlib.ExitStack() as stack:
            for collector in self._each:
                run = stack.enter_context(collector.during(step, run))
            yield run

    def began(self, pid: int | None) -> None:
        for collector in self._each:
            collector.began(pid)

    def tick(self) -> float:
        return min((collector.tick() for collector in self._each), default=super().tick())

    def ended(self) -> None:
        for collector in self._each:
            collector.ended()

    def finish(self) -> None:
        for collector in self._each:
            collector.finish()
