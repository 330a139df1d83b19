"""Reads the time spent on InnoDB's mutexes and rw-locks from the performance schema."""

from __future__ import annotations

from typing import Any, Callable

from ..lab import HostError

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


def snapshot(query: Callable[..., list[tuple[Any, ...]]]) -> dict[str, list[int]]:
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
