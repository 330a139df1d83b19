"""Reads the time spent on InnoDB's mutexes and rw-locks from the performance schema."""

from __future__ import annotations

import json

from ..lab import HostError
from ..server.queries import Query
from .sql_collector import SqlCollector

SERVER_OPTIONS = {
    "performance_schema": "ON",
    "performance_schema_instrument": "wait/synch/%/innodb/%=ON",
}

# Waiting on a condition is idleness, not contention.
_TOTALS = """
    SELECT event_name, count_star, sum_timer_wait
    FROM performance_schema.events_waits_summary_global_by_event_name
    WHERE event_name LIKE 'wait/synch/%/innodb/%' AND event_name NOT LIKE 'wait/synch/cond/%'
      AND sum_timer_wait > 0
"""


class MutexWaits(SqlCollector):
    """A snapshot each second of the measured run, and one at its end."""

    figure = "mutex waits"

    @property
    def is_wanted(self) -> bool:
        return self.collection.start.mutex_waits

    def prepare(self) -> None:
        self._lines: list[str] = []

    def take(self, now: float) -> float:
        self._lines.append(json.dumps({"t": now, "waits": snapshot(self.query)}) + "\n")
        return int(now) + 1

    def ended(self) -> None:
        if self._session:
            self.take(round(self.elapsed, 3))

    def store(self) -> None:
        if lines := self._lines:
            (self.collection.folder / "mutex_waits.jsonl").write_text("".join(lines))
            lines.clear()


def snapshot(query: Query) -> dict[str, list[int]]:
    """[waits, picoseconds] since the server started, by a name such as mutex/trx_sys_mutex."""
    if not query("SELECT @@performance_schema")[0][0]:
        raise HostError("mutex_waits needs the performance schema, which is off; remove that option")
    totals = {
        name.removeprefix("wait/synch/").replace("/innodb/", "/"): [int(waits), int(picoseconds)]
        for name, waits, picoseconds in query(_TOTALS)
    }
    # InnoDB takes locks as it starts, so a server that times them always has some to show.
    if not totals:
        raise HostError(
            "this server times no InnoDB mutex: it was built without that instrumentation, or one of "
            "your performance_schema options turns it off. Change that, or set `mutex_waits: false`"
        )
    return totals
