"""Samples the work that the engine puts off, so that a stall shows its cause."""

from __future__ import annotations

import json
import math

import pymysql

from ..server.queries import Query
from .sql_collector import SqlCollector

# The status sums over every connection, so with thousands it is read less often.
_SHARE_OF_TIME = 0.005
_NEEDS_PRIVILEGE = 1227
_HISTORY = (
    "SELECT count FROM information_schema.innodb_metrics"
    " WHERE name = 'trx_rseg_history_len' AND max_count IS NOT NULL"  # a counter that is off reads 0
)


def _innodb(query: Query, missing: dict[str, str]) -> dict[str, float]:
    """SHOW ENGINE INNODB STATUS has all three, but holds up every transaction while it lists them."""
    status = {row[0]: row[1] for row in query("SHOW GLOBAL STATUS LIKE 'Innodb%'")}
    found = {"dirty_pages": float(status["Innodb_buffer_pool_pages_dirty"])}
    if "Innodb_checkpoint_age" in status:
        found["checkpoint_age"] = float(status["Innodb_checkpoint_age"])
    elif checkpoint := int(status.get("Innodb_redo_log_checkpoint_lsn", 0)):
        found["checkpoint_age"] = int(status["Innodb_redo_log_current_lsn"]) - checkpoint
    try:
        lengths = query(_HISTORY)
    except pymysql.MySQLError as error:
        if error.args[0] != _NEEDS_PRIVILEGE:
            raise
        lengths = [(status[name],) for name in ["Innodb_history_list_length"] if name in status]
        if not lengths:
            missing["the history list"] = "the account lacks the privilege PROCESS"
    return {**found, "history_length": float(lengths[0][0])} if lengths else found


def _myrocks(query: Query) -> dict[str, float]:
    stalls = query("SHOW GLOBAL STATUS LIKE 'rocksdb_stall_micros'")
    scores = query("SELECT MAX(value) FROM information_schema.rocksdb_compaction_stats WHERE type = 'Score'")
    found = {"write_stall_seconds": int(stalls[0][1]) / 1e6} if stalls else {}
    return found if scores[0][0] is None else {**found, "compaction_score": float(scores[0][0])}


class Backlog(SqlCollector):
    """backlog.json has points of the time and a value, by name."""

    figure = "the engine's backlog"
    first_second = 1
    answer_seconds = 5

    @property
    def is_wanted(self) -> bool:
        return self.collection.cell.writes

    def prepare(self) -> None:
        self._series: dict[str, list[list[float]]] = {}
        self._least_cost = math.inf

    def take(self, now: float) -> float | None:
        missing = self.collection.result.setdefault("not_collected", {})
        is_innodb = self.collection.server.instance.engine == "innodb"
        try:
            found = _innodb(self.query, missing) if is_innodb else _myrocks(self.query)
        except pymysql.MySQLError as error:
            # A server that is too busy to answer is still worth measuring.
            missing[self.figure] = str(error)
            return None
        for name, value in found.items():
            self._series.setdefault(name, []).append([now, value])
        # The quickest reading is the one that waited least for a CPU.
        self._least_cost = min(self._least_cost, self.elapsed - now)
        return int(now) + max(1, math.ceil(self._least_cost / _SHARE_OF_TIME))

    def store(self) -> None:
        (self.collection.folder / "backlog.json").write_text(json.dumps(self._series))
        self._series = {}
