"""Lets an engine finish the work that writes left behind before the next measurement begins."""

from __future__ import annotations

import re
import time
from collections.abc import Collection, Iterator
from contextlib import ExitStack
from typing import Any, Callable

from ..lab import HostError
from ..records.evidence import Settled
from ..server.queries import Query, quoted

# A step yields what it is waiting for each time that it finds the work unfinished.
Step = Iterator[str]

POLL_SECONDS = 0.1
# The server's own bookkeeping, ANALYZE included, leaves about this much, and it costs nothing.
FEW_DIRTY_PAGES = 64
FEW_UNPURGED = 64
# Pages a second. At the default of older servers, 200, a large pool would take hours.
FAST_FLUSH = 20_000


def settle(
    query: Query,
    engine: str,
    schemas: list[str],
    deadline_seconds: float,
    transaction_id_base: int = 10,
    lacks: Collection[str] = (),
) -> Settled:
    """The last two come from the table of server differences; `lacks` names variables."""
    began = time.monotonic()
    waiting_for = None
    with ExitStack() as undo:
        if engine == "rocksdb":
            steps = _myrocks(query, schemas)
        else:
            steps = _innodb(query, schemas, undo, transaction_id_base, lacks)
        for work in steps:
            if time.monotonic() - began >= deadline_seconds:
                waiting_for = work
                break
    return {"settled": waiting_for is None, "seconds": time.monotonic() - began, "waiting_for": waiting_for}


def _innodb(query: Query, schemas: list[str], undo: ExitStack, id_base: int, lacks: Collection[str]) -> Step:
    # Purge changes what ANALYZE counts, and both make dirty pages.
    yield from _while(lambda: _purge_backlog(query, id_base))
    yield from analyze(query, schemas)
    if _dirty_pages(query):
        _hurry_flushing(query, undo, lacks)
        yield from _while(lambda: _dirty_pages(query))


def _myrocks(query: Query, schemas: list[str]) -> Step:
    query("SET GLOBAL rocksdb_force_flush_memtable_now = 1")
    yield from _while(lambda: _compaction_backlog(query))
    # Every read searches each file of level 0. Builds without this command keep a few: rocksdb_compact_cf
    # would block past any deadline, and on MariaDB rocksdb_update_cf_options swaps in an 8M block cache.
    if query("SHOW GLOBAL VARIABLES LIKE 'rocksdb_compact_lzero_now'"):
        yield "compaction of level 0"
        query("SET GLOBAL rocksdb_compact_lzero_now = 1")
        yield from _while(lambda: _compaction_backlog(query))
    yield from analyze(query, schemas)


def _while(unfinished: Callable[[], str | None]) -> Step:
    while work := unfinished():
        yield work
        time.sleep(POLL_SECONDS)


def analyze(query: Query, schemas: list[str]) -> Step:
    listing = "SELECT table_name FROM information_schema.tables WHERE table_schema = %s AND table_type = %s"
    for schema in schemas:
        for (table,) in query(listing, (schema, "BASE TABLE")):
            yield f"statistics of {schema}.{table}"
            name = f"{quoted(schema)}.{quoted(table)}"
            # ANALYZE reports a failure as a row, not as an error.
            for _, _, kind, text in query(f"ANALYZE NO_WRITE_TO_BINLOG TABLE {name}"):
                if kind.lower() == "error":
                    raise HostError(f"ANALYZE TABLE {name} failed: {text}")


def _purge_backlog(query: Query, id_base: int) -> str | None:
    status = query("SHOW ENGINE INNODB STATUS")[0][2]
    newest = int(_word_after("Trx id counter", status), id_base)
    purged = int(_word_after("Purge done for trx's n:o <", status), id_base)
    history = int(_word_after("History list length", status))
    # MySQL trims the history list only now and then, so it can stay long after purge has caught up.
    unpurged = min(history, newest - purged)
    return f"purge of {unpurged} transactions" if unpurged > FEW_UNPURGED else None


def _word_after(label: str, status: str) -> str:
    found = re.search(rf"^{label} ([\dA-F]+)", status, re.MULTILINE)
    if found is None:
        raise HostError(f"SHOW ENGINE INNODB STATUS has no line that begins {label!r}")
    return found[1]


def _dirty_pages(query: Query) -> str | None:
    pages = int(query("SHOW GLOBAL STATUS LIKE 'Innodb_buffer_pool_pages_dirty'")[0][1])
    return f"flush of {pages} dirty pages" if pages > FEW_DIRTY_PAGES else None


def _hurry_flushing(query: Query, undo: ExitStack, lacks: Collection[str]) -> None:
    # Within each pair the server clamps one by the other, so the order matters. Undoing reverses it.
    for variable in ("innodb_io_capacity_max", "innodb_io_capacity"):
        if variable not in lacks:
            _change(query, undo, variable, lambda old: max(old, FAST_FLUSH))
    for variable in ("innodb_max_dirty_pages_pct_lwm", "innodb_max_dirty_pages_pct"):
        if variable not in lacks:
            _change(query, undo, variable, lambda _: 0)
    if query("SHOW GLOBAL VARIABLES LIKE 'innodb_idle_flush_pct'"):
        _change(query, undo, "innodb_idle_flush_pct", lambda _: 100)


def _change(query: Query, undo: ExitStack, variable: str, new: Callable[[Any], object]) -> None:
    old = query(f"SELECT @@GLOBAL.{variable}")[0][0]
    undo.callback(query, f"SET GLOBAL {variable} = %s", (old,))
    query(f"SET GLOBAL {variable} = %s", (new(old),))


def _compaction_backlog(query: Query) -> str | None:
    rows = query("SELECT stat_type FROM information_schema.rocksdb_cfstats WHERE value > 0")
    states = {state for (state,) in rows}
    if states & {"MEM_TABLE_FLUSH_PENDING", "NUM_IMMUTABLE_MEM_TABLE"}:
        return "flush of memtables"
    # A compaction stops being pending when it starts; CompactedFiles counts the files that are in one.
    running = query(
        "SELECT 1 FROM information_schema.rocksdb_compaction_stats"
        " WHERE type = 'CompactedFiles' AND value > 0"
    )
    return "compaction" if running or "COMPACTION_PENDING" in states else None
