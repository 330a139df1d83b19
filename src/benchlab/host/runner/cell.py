"""Proves, warms up and measures one cell."""

from __future__ import annotations

import contextlib
from pathlib import Path

import pymysql

from ..collectors.collector import Collection
from ..collectors.collectors import Collectors
from ..data import writes
from ..generators.choice import generator_for
from ..machine import facts
from ..proof import read_back
from ..proof.checks import checks, mismatches
from ..records.evidence import Awake, Evidence
from ..records.generator import Ran, Run, Turn, Watcher
from ..records.job import CellJob, Start
from ..server import queries
from ..server.server import Server
from . import warm_up
from .slices.barrier import Phase
from .slices.turns import Turns

_LOGS = {Phase.WARM_UP: "warmup.log", Phase.MEASURE: "sysbench.log", Phase.PROFILE: "profile.log"}


class CellRunner:
    """Fills `result` and `folder` as it goes, so that a failure keeps what came before it."""

    def __init__(
        self, server: Server, start: Start, cell: CellJob, folder: Path, tls_cipher: str, turns: Turns | None
    ) -> None:
        self._server, self._start, self._cell, self._folder = server, start, cell, folder
        self._tls_cipher, self._turns = tls_cipher, turns
        self._generator = generator_for(server.lab, start.client, server.connection.account_password)
        self.collection = Collection(server, start, cell, folder, self._run)
        self.result = self.collection.result
        self._collectors = Collectors(self.collection)
        # These two are of the latest run.
        self._awake: Awake | None = None
        self._turn: Turn | None = None
        self._ran = False
        self._was_seen_to_write = False

    @property
    def wrote(self) -> bool:
        """By the server's counters too, since a user's script may write though it says that it does not."""
        return self._was_seen_to_write or (self._ran and self._cell.writes)

    @property
    def needs_restore(self) -> bool:
        return self.wrote and (self._cell.changes_row_count or not self._cell.writes)

    def take(self) -> None:
        self.result["thp"] = facts.gather(self._server.lab.datasets)["thp"] if self._server.process else None
        self.result["before"] = self._observe()
        if mismatches(checks(self._start, self.result["before"])):
            return
        self._ran = True
        at_first = before = self._counters()
        self._collectors.prepare()
        if self._cell.warmup:
            self._warm_up(self._cell.warmup)
        if self._cell.warmup or self._cell.statement_file:
            before = self._counters()
        after = self._measure(before)
        self._was_seen_to_write = self._has_written(at_first, after)
        self.result["after"] = self._observe()
        engine, shown = self._server.instance.engine, self.result["after"]["variables"]
        self.result["pool_unfilled_bytes"] = queries.unfilled_pool(engine, shown, after)
        self.result["log_bytes"] = (self._folder / _LOGS[Phase.MEASURE]).stat().st_size
        self._collectors.finish()
        if self._cell.profile:
            # A server that is lost here is replaced, along with its data.
            with contextlib.suppress(pymysql.MySQLError):
                self._was_seen_to_write = self._has_written(at_first, self._counters())

    def _has_written(self, before: dict[str, int], after: dict[str, int]) -> bool:
        """A running server counts other clients too, and the lab knows what its own workloads do."""
        is_known = self._start.server.running and not self._cell.meaning
        return not is_known and writes.happened(before, after)

    def _warm_up(self, run: Run) -> None:
        def take_step(number: int) -> int:
            before = self._counters()["Queries"]
            self._run(Phase.WARM_UP, run.reseeded(number))
            return self._counters()["Queries"] - before

        if self._cell.warmup_steps:
            self.result["warmed_up"] = warm_up.until_level(take_step, run.seconds, self._cell.warmup_steps)
        else:
            self._run(Phase.WARM_UP, run)

    def _measure(self, before: dict[str, int]) -> dict[str, int]:
        """Returns the server's counters after the run."""
        ran = self._run(Phase.MEASURE, self._cell.run)
        own_cpu = self.collection.user_seconds
        meeting = self._turns.meet(self._cell, Phase.READ_BACK, own_cpu) if self._turns else None
        after = self._counters()
        if meeting and self._turn and ran.awake:
            self.result["slices"] = {
                "servers": self._turn.servers,
                "slice_seconds": self._turn.slice_seconds,
                "awake": ran.awake,
                "others_cpu": sum(meeting.figures) - own_cpu,
                "wrote": writes.happened(before, after),
            }
        before = {**before, "Com_select": before.get("Com_select", 0) + self.collection.own_selects}
        self.result["status_changes"] = {
            name: value - before[name] for name, value in after.items() if before.get(name, value) != value
        }
        self.result["threads_ended_early"] = ran.threads_ended_early
        if ran.load_host and ran.link:
            self.result["load_host"], self.result["link"] = ran.load_host, ran.link
        return after

    def _observe(self) -> Evidence:
        return read_back.observe(self._server, self._cell.schema, self._tls_cipher)

    def _counters(self) -> dict[str, int]:
        with self._server.session() as query:
            return queries.counters(query)

    def _run(self, step: Phase, planned: Run) -> Ran:
        if self._turns:
            planned = self._turns.sliced(self._cell, step, planned, self._awake)
        with self._collectors.during(step, planned) as run:
            script, log = self._start.scripts[run.script], self._folder / _LOGS[step]
            # Nothing but the load may show in a profile.
            ran = self._generator.run(
                script, run, log, Watcher() if step is Phase.PROFILE else self._collectors
            )
        self._awake, self._turn = ran.awake, run.turn
        return ran
