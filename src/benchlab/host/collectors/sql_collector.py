"""A collector that asks the server while the load is measured."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Iterator
from typing import Any

from ..records.generator import Run
from ..runner.slices.barrier import Phase
from ..server.queries import Query
from .collector import Collector


class SqlCollector(Collector):
    first_second = 0.0
    answer_seconds: float | None = None
    _session: Query | None = None

    def take(self, now: float) -> float | None:
        """Returns when to ask again, if at all. Both are seconds into the run."""
        raise NotImplementedError

    def store(self) -> None:
        """Even if the run failed."""
        raise NotImplementedError

    def query(self, sql: str, args: Any = None) -> list[tuple[Any, ...]]:
        assert self._session
        rows = self._session(sql, args)
        self.collection.own_selects += sql.lstrip().startswith("SELECT")
        return rows

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self._began

    @contextlib.contextmanager
    def during(self, step: Phase, run: Run) -> Iterator[Run]:
        if step is not Phase.MEASURE:
            yield run
            return
        try:
            with self.collection.server.session(self.answer_seconds) as self._session:
                yield run
        finally:
            self._session = None
            self.store()

    def began(self, pid: int | None) -> None:
        self._began = time.monotonic()
        self._next = self.first_second if self._session else None

    def tick(self) -> float:
        if self._next is not None and self.elapsed >= self._next:
            self._next = self.take(round(self.elapsed, 3))
        return super().tick() if self._next is None else max(0.01, self._next - self.elapsed)
