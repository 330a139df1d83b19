"""What gives a start its server: restores the data, starts and stops it, and says why it was lost."""

from __future__ import annotations

import contextlib
import shutil
from pathlib import Path
from typing import Protocol

from ...core.masking import masked
from ..data import writes
from ..data.settle import settle
from ..data.snapshot import Data
from ..install import binaries
from ..lab import HostError, Lab
from ..records.evidence import CellResult, Settled
from ..records.instance import Instance
from ..records.job import Start
from ..runner.failures import FAILURES, DiskFullError, HaltError, MeasurementError, is_out_of_room
from ..running.provider import RunningProvider
from . import account, queries, tls
from .error_log import copy_without_values
from .mysqld import Mysqld
from .server import Server


class Provider(Protocol):
    @property
    def server(self) -> Server:
        """Ask anew after `start`."""

    @property
    def problem(self) -> str | None:
        """Why there is no data to start on."""

    @property
    def databases(self) -> list[str]: ...

    @property
    def origin(self) -> str:
        """The same for all data that comes from one load."""

    @property
    def is_starting(self) -> bool: ...

    def start(self) -> dict[str, str]:
        """Leaves the server up on the data as it was loaded. Returns its variables."""

    def settle(self) -> Settled:
        """Lets the engine finish what writes left behind."""

    def give_up_durability(self) -> None:
        """Until the next `start`, for writes that are not timed."""

    def stop(self, wrote: bool) -> None:
        """After its last cell."""

    def close(self) -> None:
        """Whatever has happened."""

    def diagnose(self, error: Exception) -> MeasurementError: ...

    def conditions(self, engines: dict[str, str]) -> CellResult:
        """What a cell's result says of the server and its data."""

    def keep_logs(self) -> None:
        """Puts them with the results."""


def provider_for(lab: Lab, start: Start, folder: Path) -> Provider:
    return (
        RunningProvider(lab, start, start.cells) if start.server.running else LabProvider(lab, start, folder)
    )


class LabProvider:
    """Runs a mysqld of the lab's own, on a copy of a snapshot. Its logs go to `folder`."""

    def __init__(self, lab: Lab, start: Start, folder: Path) -> None:
        self._start, self._folder, self._data = start, folder, Data(lab, start.dataset.key)
        # A log that may quote the user's rows or secrets stays on the host, and the results get a safe copy.
        self._has_own_data = (
            start.dataset.has_dump
            or any(cell.statement_file for cell in start.cells)
            or masked(start.server.options) != start.server.options
        )
        log_file = (lab.run if self._has_own_data else folder) / "error.log"
        log_file.unlink(missing_ok=True)
        self._mysqld = Mysqld(lab, start.server, log_file, has_own_data=self._has_own_data)
        self.server = self._mysqld.server
        # These three are of the latest launch.
        self._counters: dict[str, int] = {}
        self._redo_bytes: int | None = None
        self._writes_by_itself = False

    @property
    def problem(self) -> str | None:
        return self._data.problem

    @property
    def databases(self) -> list[str]:
        return self._data.databases

    @property
    def origin(self) -> str:
        return self._data.origin

    @property
    def is_starting(self) -> bool:
        return self._mysqld.is_starting

    def start(self) -> dict[str, str]:
        self._mysqld.kill()
        variables = bring_up(self._mysqld, self._data, self._start)
        with self.server.session() as query:
            self._counters = queries.counters(query)
        self._redo_bytes = queries.redo_capacity(variables, self._counters)
        self._writes_by_itself = writes.by_the_server_itself(variables)
        return variables

    def settle(self) -> Settled:
        dataset, instance = self._start.dataset, self._start.server
        with self.server.session(dataset.scan_seconds) as query:
            return settle(
                query, instance.engine, dataset.schema_names, dataset.settle_seconds, **instance.settling
            )

    def give_up_durability(self) -> None:
        with self.server.session() as query:
            query("SET GLOBAL innodb_flush_log_at_trx_commit = 0, GLOBAL sync_binlog = 0")

    def stop(self, wrote: bool) -> None:
        # Changed data is restored anyway, so a slow shutdown would only waste the lab's time.
        if wrote or self._writes_by_itself:
            return
        with contextlib.suppress(*FAILURES):  # the data then counts as changed
            with self.server.session() as query:
                counters = queries.counters(query)
            if not writes.happened(self._counters, counters):
                self._mysqld.shut_down(self._start.server.start_seconds)
                self._data.mark_unchanged()

    def close(self) -> None:
        self._mysqld.kill()
        self.keep_logs()

    def diagnose(self, error: Exception) -> MeasurementError:
        return self._mysqld.diagnose(error)

    def conditions(self, engines: dict[str, str]) -> CellResult:
        # A MEMORY table loses the rows that were loaded when its server stops.
        in_memory = [table for table, engine in engines.items() if str(engine).lower() == "memory"]
        emptied = [table.partition(".")[2] for table in in_memory if self._data.loaded_rows.get(table)]
        found: CellResult = {"redo_bytes": self._redo_bytes, "emptied_tables": emptied}
        found["data_bytes"] = max(self._data.size_bytes - (self._redo_bytes or 0), 0)
        if migrated := self._data.migrated:
            found["migrated"] = migrated
        return found

    def keep_logs(self) -> None:
        of_the_load = (self._data.error_log, self._data.load_log) if self.problem else ()
        copy = copy_without_values if self._has_own_data else shutil.copyfile
        for log in (*of_the_load, self._mysqld.log.path):
            if log.exists() and log.parent != self._folder:
                copy(log, self._folder / log.name)


def bring_up(mysqld: Mysqld, data: Data, start: Start) -> dict[str, str]:
    """Returns the server's variables."""
    connection, user = mysqld.connection, start.client.account
    try:
        _refuse_changed_binaries(mysqld.lab, mysqld.instance)
        data.check_out()
        if start.client.tls:
            tls.make_certificate(mysqld.lab)
    except (HostError, OSError) as error:
        # No server has run yet, so this is no result of the variant's.
        if is_out_of_room(error):
            raise DiskFullError(mysqld.lab.root) from error
        raise HaltError(f"cannot prepare the start: {error}") from error
    mysqld.launch()
    with connection.session() as query:
        variables = queries.variables(query)
        if not start.client.load_host:
            account.use_default_plugin(query, user, variables)
            return variables
        connection.account_password = account.set_new_password(query, user, variables)
    # After a login over the socket, caching_sha2_password needs neither TLS nor RSA of sysbench.
    connection.open(user, connection.answer_seconds).close()
    return variables


def _refuse_changed_binaries(lab: Lab, instance: Instance) -> None:
    for path, expected in (
        (instance.build["mysqld"], instance.build["sha256"]),
        (instance.allocator["path"], instance.allocator["sha256"]),
    ):
        if path and binaries.sha256(lab, Path(path)) != expected:
            raise HaltError(f"{path} changed during the study, and one label never covers two binaries")
