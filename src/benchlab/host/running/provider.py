"""Gives a start a server that is already running. Loading the tables again takes the place of a restore."""

from __future__ import annotations

import contextlib
import time
import uuid
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import pymysql

from ..data import tables, writes
from ..data.dump import load_dump, migrate
from ..data.dump_file import DumpStatement
from ..generators.choice import generator_for
from ..lab import HostError, Lab
from ..records.evidence import CellResult, Life, Settled
from ..records.job import CellJob, Migration, Setup
from ..runner.failures import FAILURES, HaltError, MeasurementError
from ..server import queries, tls
from ..server.queries import Query
from ..server.server import Connection, Server
from . import global_variables, leaving, life, settling
from .confinement import adds_rows, confined, other_databases
from .ledger import Visit
from .login import connection_to
from .names import made_by
from .own_database import OwnDatabase
from .partners import with_partners

_A_YEAR = 31_536_000
_NOT_SUPPORTED = 1235


class RunningProvider:
    problem = None
    is_starting = False

    def __init__(self, lab: Lab, setup: Setup, cells: Sequence[CellJob] = ()) -> None:
        assert setup.server.running
        self._lab, self._setup, self._running = lab, setup, setup.server.running
        self._login = self._running.login
        # The lab does not know what the user's own workloads write.
        self._has_own_work = any(cell.meaning for cell in cells)
        self._held = contextlib.ExitStack()
        self._life: Life | None = None
        self._counters: dict[str, int] = {}
        self._redo_bytes: int | None = None
        self.has_loaded = False
        self.server = Server(lab, setup.server, Connection(None, setup.server.answer_seconds), None)

    @property
    def databases(self) -> list[str]:
        return [self._login.database]

    @property
    def origin(self) -> str:
        return self._marker.origin

    def start(self) -> dict[str, str]:
        if not self._life:
            self._arrive()
        with self.server.session(self._setup.dataset.load_seconds) as query:
            variables = queries.variables(query)
            database = OwnDatabase(query, self._login)
            if not database.holds(self._setup.dataset.key):
                self._load(query, database)
            database.claim(self._running.may_make)
            # Until `stop` says otherwise, so that a kill needs no bookkeeping.
            self._marker, database.marker = database.marker, replace(database.marker, key="")
            database.save()
            self._counters = queries.counters(query)
        self._redo_bytes = queries.redo_capacity(variables, self._counters)
        return variables

    def _arrive(self) -> None:
        """No variant is at fault if the server cannot be had."""
        lab, login, instance = self._lab, self._login, self._setup.server
        try:
            leaving.tidy_up(lab)
            connection = connection_to(lab, login, instance.answer_seconds)
            tls.prepare_client(lab, login)
            self._wait_for_turn(self._held.enter_context(connection.session(2 * instance.answer_seconds)))
            with connection.session() as query:
                database = OwnDatabase(query, login)
                database.refuse_if_foreign()
                Visit(login, is_open=True).save(lab)
                database.take()
                self._life = life.life_of(query)
                process = life.process_of(queries.variables(query), self._life)
        except FAILURES as error:
            raise HaltError(f"{error.args[-1]}. Once that is fixed, run the same command to go on") from error
        connection.options["database"] = login.database
        self.server = Server(lab, instance, connection, process)
        if self._running.set_globals:
            self._set_globals()

    def _wait_for_turn(self, query: Query) -> None:
        """The server frees this lock when the connection ends."""
        query(f"SET SESSION wait_timeout = {_A_YEAR}")
        try:
            [(is_free,)] = query("SELECT GET_LOCK('benchlab', %s)", [self._setup.server.answer_seconds])
        except pymysql.MySQLError as error:
            is_free = error.args[0] == _NOT_SUPPORTED  # by Galera
        if not is_free:
            raise HostError(f"another lab is measuring {self._login.name}")

    def _set_globals(self) -> None:
        instance = self._setup.server
        with self.server.session(instance.start_seconds) as query:
            if not (wanted := global_variables.to_set(query, instance.expected)):
                return
            names = with_partners(wanted, queries.variables(query))
            visit = Visit(
                self._login, True, self._life, {n: global_variables.value_of(query, n) for n in names}
            )
            visit.save(self._lab)
            refused = global_variables.assign(query, wanted, instance.start_seconds)
            visit.after = {name: global_variables.value_of(query, name) for name in names}
            visit.save(self._lab)
        if refused:
            raise MeasurementError("failed", f"the server refused: {global_variables.in_words(refused)}")

    def forget_changed_data(self) -> bool:
        """Whether the tables are no longer as they were left. `start` then loads them again."""
        self._arrive()
        with self.server.session(self._setup.dataset.load_seconds) as query:
            database = OwnDatabase(query, self._login)
            marker = database.marker
            if not marker.key or (database.holds(marker.key) and marker.checksums == database.checksums()):
                return False
            marker.key = ""
            database.save()
        return True

    def _load(self, query: Query, database: OwnDatabase) -> None:
        dataset, client = self._setup.dataset, self._setup.client
        [schema], server, file = dataset.schemas, self.server, self._running.migration
        query(f"SET SESSION wait_timeout = {_A_YEAR}")
        database.clear()
        database.claim([*self._running.dumped_objects, *self._running.may_make])

        def allowed(statements: Iterable[DumpStatement]) -> Iterator[DumpStatement]:
            for each in confined(statements, self._running, other_databases(query, self._login.database)):
                if not adds_rows(each.sql):
                    database.claim(made_by(each.sql))
                yield each

        if schema.dump:
            load_dump(server, schema.dump, client.account, [], dataset.load_seconds, allowed)
        else:
            log = self._lab.scratch / "load-sysbench.log"
            log.unlink(missing_ok=True)
            generator = generator_for(self._lab, client, server.connection.account_password)
            generator.prepare(schema, dataset.parallel_threads, log, dataset.load_seconds)
            if not schema.rows:
                database.claim_all()
        tables.count_rows(server, dataset, self.databases, is_as_loaded=True)
        if file:
            migration = Migration(file, self._login.database)
            database.marker.migrated = migrate(
                server, migration, client.account, self.databases, _A_YEAR, allowed
            )
        self.settle()
        database.marker.key, database.marker.origin = dataset.key, uuid.uuid4().hex
        database.marker.definitions, database.marker.checksums = database.definitions(), database.checksums()
        database.save()
        self.has_loaded = True

    def settle(self) -> Settled:
        dataset = self._setup.dataset
        with self.server.session(dataset.scan_seconds) as query:
            return settling.settle(query, self._login.database, dataset.settle_seconds)

    def give_up_durability(self) -> None:
        """Never, since others may rely on it."""

    def stop(self, wrote: bool) -> None:
        with contextlib.suppress(*FAILURES), self.server.session() as query:  # it is then loaded again
            if not wrote and not (
                self._has_own_work and writes.happened(self._counters, queries.counters(query))
            ):
                database = OwnDatabase(query, self._login)
                database.marker.key = self._marker.key
                database.save()

    def close(self) -> None:
        # What fails here is tried again, and reported, when the job has ended.
        with contextlib.suppress(*FAILURES), self._held:
            leaving.tidy_up(self._lab)

    def _change(self) -> str:
        with self.server.session() as query:
            return life.change(self._life, life.life_of(query)) if self._life else ""

    def diagnose(self, error: Exception) -> MeasurementError:
        deadline = time.monotonic() + self._setup.server.answer_seconds
        while time.monotonic() < deadline:
            with contextlib.suppress(pymysql.MySQLError):
                if change := self._change():
                    return _interrupted(change)
                return (
                    error if isinstance(error, MeasurementError) else MeasurementError("failed", str(error))
                )
            time.sleep(0.5)
        return MeasurementError("crashed", f"the server stopped answering during the run ({error})")

    def conditions(self, engines: dict[str, str]) -> CellResult:
        assert self._life
        found: CellResult = {"redo_bytes": self._redo_bytes, "life": self._life}
        if self._marker.migrated:
            found["migrated"] = self._marker.migrated
        # A proxy can hide either from the load.
        with contextlib.suppress(pymysql.MySQLError):
            if change := self._change():
                found["status"], found["reason"] = _interrupted(change).status, str(_interrupted(change))
        return found

    def keep_logs(self) -> None:
        """The server's error log is not the lab's to copy."""


def _interrupted(change: str) -> MeasurementError:
    return MeasurementError(
        "crashed" if change == life.RESTARTED else "failed", f"the server {change} during the run"
    )
