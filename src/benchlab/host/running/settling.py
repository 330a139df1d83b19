"""Waits for a running server's backlog, with no privilege and without hurrying it."""

from __future__ import annotations

import time

from ..data.settle import FEW_DIRTY_PAGES, analyze
from ..records.evidence import Settled
from ..server import queries
from ..server.queries import Query

_POLL_SECONDS = 1.1  # the page cleaner wakes each second


def settle(query: Query, database: str, deadline_seconds: float) -> Settled:
    """Only while the backlog shrinks: others may be writing, and an idle MariaDB leaves its pages dirty."""
    began = time.monotonic()
    list(analyze(query, [database]))
    earlier, backlog = float("inf"), _backlog(query)
    while FEW_DIRTY_PAGES < backlog < earlier and time.monotonic() - began < deadline_seconds:
        time.sleep(_POLL_SECONDS)
        earlier, backlog = backlog, _backlog(query)
    waiting_for = f"{backlog} dirty pages or unpurged transactions" if backlog > FEW_DIRTY_PAGES else None
    return {"settled": not waiting_for, "seconds": time.monotonic() - began, "waiting_for": waiting_for}


def _backlog(query: Query) -> int:
    counted = queries.counters(query)
    return sum(counted.get(n, 0) for n in ("Innodb_buffer_pool_pages_dirty", "Innodb_history_list_length"))
