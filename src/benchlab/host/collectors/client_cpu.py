"""What the load itself cost, where the server is elsewhere and the sampler does not run."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Iterator

from ..generators.sysbench import client_cpu
from ..records.generator import Run
from ..runner.slices.barrier import Phase
from .collector import Collector


class ClientCpu(Collector):
    figure = "the load's CPU"

    @property
    def is_wanted(self) -> bool:
        return not self.collection.server.process

    @contextlib.contextmanager
    def during(self, step: Phase, run: Run) -> Iterator[Run]:
        self.began(None)
        yield run
        if step is Phase.MEASURE:
            used = sum(client_cpu(None)) - self._before
            self.collection.result["client_cpu"] = [used, time.monotonic() - self._began]

    def began(self, pid: int | None) -> None:
        self._began, self._before = time.monotonic(), sum(client_cpu(pid))
