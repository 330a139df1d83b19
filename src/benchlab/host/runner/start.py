"""One start: restore the data, launch, fill the pool, measure each cell, stop."""

from __future__ import annotations

import re
import time
from dataclasses import replace

from ...core.json_files import write_json
from ..data import tables
from ..generators.choice import generator_for
from ..lab import Lab
from ..records.evidence import Answers, CellResult
from ..records.job import CellJob, Start
from ..server.provider import provider_for
from ..server.server import Server
from .answers.passes import answers
from .attempt_folder import AttemptFolder
from .capacity.search import CapacitySearch
from .cell import CellRunner
from .failures import (
    FAILURES,
    DiskFullError,
    HaltError,
    LoadHostError,
    MeasurementError,
    halt_if_disk_full,
    is_out_of_room,
)
from .slices.barrier import Phase
from .slices.turns import Turns


def run_start(lab: Lab, start: Start, turns: Turns | None) -> None:
    """After a crash, the cells that are left get a fresh server and clean data, as a further attempt."""
    left, number = start.cells, 1
    while left:
        left = Attempt(lab, replace(start, cells=left), number, turns).run()
        number += 1


class Attempt:
    """Lasts until each cell has a result, or the server is lost. It records at least one."""

    def __init__(self, lab: Lab, start: Start, number: int, turns: Turns | None) -> None:
        self._lab, self._start, self._turns = lab, start, turns
        self._folder = AttemptFolder(lab, start, number)
        self._provider = provider_for(lab, start, self._folder.path)
        self._tls_cipher = ""
        self._previous: CellRunner | None = None
        self._load_host_failure: str | None = None
        self._answers: dict[str, Answers] = {}  # by the cell's folder
        self._writers: list[list[str]] = []  # since the data was restored

    @property
    def _server(self) -> Server:
        return self._provider.server

    @property
    def _left(self) -> list[CellJob]:
        return [cell for cell in self._start.cells if not self._folder.has(cell)]

    def run(self) -> list[CellJob]:
        """Returns the cells that have no result yet."""
        if verdict := self._start.verdict:
            self._record(self._left, {"status": verdict.status, "reason": verdict.reason})
        elif problem := self._provider.problem:
            self._record(self._left, {"status": "failed", "reason": problem, "retake": True})
        else:
            try:
                if self._ask():
                    self._measure()
            finally:
                self._provider.close()
        if self._load_host_failure:
            raise HaltError(f"{self._load_host_failure}. Once that is fixed, run the same command to go on")
        return self._left

    def _ask(self) -> bool:
        """On servers of their own, so that this round is measured like the others. False after a failure."""
        for cell in (cell for cell in self._start.cells if cell.answer_passes):
            try:
                self._answers[cell.folder] = answers(self._provider, self._start, cell, self._launch)
            except FAILURES as error:
                self._record_failed_launch(cell, error)
                return False
            self._provider.stop(wrote=cell.writes)
        return True

    def _measure(self) -> None:
        for position, cell in enumerate(self._start.cells):
            meeting = self._turns.meet(cell, Phase.LAUNCH) if self._turns else None
            began = time.time()
            if not meeting or meeting.own == 0:
                self._announce(cell, len(self._start.cells) - position, began)
            try:
                runner = CapacitySearch(cell, self._take).run() if cell.capacity else self._take(cell)
            except FAILURES as error:
                self._record_failed_launch(cell, error)
                return
            self._keep(cell, runner, began)
            if "status" in runner.result:
                return
            if "profile_problem" in runner.result and not self._server.connection.answers():
                return
        if self._turns:
            self._turns.await_the_last_cell()
        self._provider.stop(wrote=bool(self._writers))

    def _launch(self) -> None:
        self._folder.keep_variables(self._provider.start())
        self._writers = []
        self._tls_cipher = self._log_in(self._start.dataset.schemas[0].name)

    def _log_in(self, schema: str) -> str:
        client, connection = self._start.client, self._server.connection
        try:
            return generator_for(self._lab, client, connection.account_password).log_in(schema)
        except MeasurementError as error:
            never_arrived = error.status == "timeout" or re.search(r"error 200[23]\b", str(error))
            if client.load_host and never_arrived and connection.answers():
                endpoint = self._start.server.endpoint
                raise LoadHostError(
                    f"the load host {client.load_host.name} cannot reach mysqld at {endpoint.address}, "
                    f"port {endpoint.port}, as if a firewall were in the way: {error}"
                ) from error
            raise

    def _take(self, cell: CellJob) -> CellRunner:
        """Only a launch raises. Any later failure is in the runner's result."""
        previous, folder = self._previous, self._folder.emptied_for_next_cell()
        if not previous or previous.needs_restore:
            self._launch()
            if self._start.fill_pool:
                tables.fill_pool(self._server, self._start.dataset, self._provider.databases)
        runner = CellRunner(self._server, self._start, cell, folder, self._tls_cipher, self._turns)
        self._previous, result = runner, runner.result
        try:
            if previous and previous.wrote and not previous.needs_restore:
                result["settled"] = self._provider.settle()
            runner.take()
        except FAILURES as error:
            result.update(self._explain(error))
            if result["status"] == "oom" and runner.collection.last_rss:
                result["reason"] += f"; its last RSS was {runner.collection.last_rss >> 20} MiB"
        return runner

    def _keep(self, cell: CellJob, runner: CellRunner, began: float) -> None:
        result = runner.result
        result.update(self._provider.conditions(result["before"]["engines"] if "before" in result else {}))
        result.update({"earlier_writes": self._writers, "began": began, "took_seconds": time.time() - began})
        self._record([cell], result)
        if runner.wrote:
            self._writers = [*self._writers, cell.as_writer]

    def _explain(self, error: Exception) -> CellResult:
        if isinstance(error, LoadHostError):
            self._load_host_failure = str(error)
            return {"status": "failed", "reason": str(error), "retake": True}
        if is_out_of_room(error):
            raise DiskFullError(self._lab.root) from error
        halt_if_disk_full(self._lab)
        failure = self._provider.diagnose(error)
        if "No space left on device" in str(failure):
            raise DiskFullError(self._lab.root) from error
        return {"status": failure.status, "reason": str(failure)}

    def _announce(self, cell: CellJob, cells_left: int, began: float) -> None:
        now = {"title": self._start.title, "cell": cell.axes, "cells_left": cells_left, "since": began}
        write_json(self._lab.state / "under_way.json", now)

    def _record_failed_launch(self, cell: CellJob, error: Exception) -> None:
        result = self._explain(error)
        # A server that came up and was then lost may well serve the other cells.
        is_lost = result["status"] != "failed" and not self._provider.is_starting
        self._record([cell] if is_lost or self._load_host_failure else self._left, result)

    def _record(self, cells: list[CellJob], result: CellResult) -> None:
        self._provider.keep_logs()
        for cell in cells:
            self._folder.record(cell, result, self._answers.get(cell.folder))
