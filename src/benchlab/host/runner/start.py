"""One start: restore the data, launch, fill the pool, measure each cell, stop."""

from __future__ import annotations

import contextlib
import os
import shutil
import time
from pathlib import Path

import psutil
import pymysql

from ...core.json_files import write_json
from ..install import binaries
from ..lab import HostError, Json, Lab
from ..pending_results import UNFINISHED
from . import account, evidence, tables, tls, writes
from .data import Data
from .failures import DiskFullError, HaltError, MeasurementError, halt_if_disk_full, is_out_of_room
from .measurement import Measurement
from .server import Server
from .settle import settle
from .sysbench import Sysbench

# Whatever a dying server can make a client or a reader of /proc raise.
FAILURES = (HostError, pymysql.MySQLError, psutil.Error, OSError)


def run_start(lab: Lab, job: Json) -> None:
    """After a crash, the cells that are left get a fresh server and clean data, as a further attempt."""
    cells, number = list(job["cells"]), 1
    while cells:
        Attempt(lab, {**job, "cells": list(cells)}, number).measure(cells)
        number += 1


def bring_up(server: Server, data: Data, job: Json) -> dict[str, str]:
    """Returns the server's variables."""
    try:
        _refuse_changed_binaries(server.lab, server.spec)
        data.check_out()
        if job["client"]["tls"]:
            tls.make_certificate(server.lab)
    except (HostError, OSError) as error:
        # No server has run yet, so this is no result of the variant's.
        if is_out_of_room(error):
            raise DiskFullError(server.lab.root) from error
        raise HaltError(f"cannot prepare the start: {error}") from error
    server.launch()
    with server.session() as query:
        variables = evidence.variables(query)
        account.use_default_plugin(query, job["client"]["account"], variables)
    return variables


def _refuse_changed_binaries(lab: Lab, spec: Json) -> None:
    for path, expected in (
        (spec["build"]["mysqld"], spec["build"]["sha256"]),
        (spec["allocator"]["path"], spec["allocator"]["sha256"]),
    ):
        if path and binaries.sha256(lab, Path(path)) != expected:
            raise HaltError(f"{path} changed during the study, and one label never covers two binaries")


class Attempt:
    def __init__(self, lab: Lab, job: Json, number: int) -> None:
        self._lab, self._job = lab, job
        self._folder = lab.pending_results / job["lease"] / job["folder"] / f"attempt-{number}"
        self._data = Data(lab, job["dataset"]["key"])
        self._server = Server(lab, job["server"], self._folder / "error.log")
        self._tls_cipher = ""
        # These describe the server that is running, and what has happened to its data since the restore.
        self._counters_at_launch: dict[str, int] = {}
        self._redo_bytes: int | None = None
        self._wrote = False
        self._writers: list[list[str]] = []

    def measure(self, cells: list[Json]) -> None:
        """Take cells off the front of the list until it is empty or the server is lost."""
        (self._folder / "cells").mkdir(parents=True)
        shutil.copyfile(self._job["server"]["my_cnf"], self._folder / "my.cnf")
        write_json(self._folder / "job.json", self._job)
        if self._job["verdict"]:
            self._record_all(cells, self._job["verdict"])
        elif self._data.problem:
            for log in filter(Path.exists, (self._data.error_log, self._data.load_log)):
                shutil.copyfile(log, self._folder / log.name)
            self._record_all(cells, {"status": "failed", "reason": self._data.problem, "retake": True})
        else:
            try:
                self._measure_on_server(cells)
            finally:
                self._server.kill()

    def _measure_on_server(self, cells: list[Json]) -> None:
        previous: Measurement | None = None
        while cells:
            began = time.time()
            self._announce(cells, began)
            if not previous or previous.needs_restore:
                try:
                    self._launch()
                except FAILURES as error:
                    result = self._explain(error)
                    # A server that came up and was then lost may well serve the other cells.
                    is_lost = result["status"] != "failed" and not self._server.is_starting
                    self._record_all([cells.pop(0)] if is_lost else cells, result)
                    return
            must_settle = previous is not None and previous.wrote and not previous.needs_restore
            previous = self._take(cells.pop(0), must_settle, began)
            if "status" in previous.result:
                return
            if "profile_problem" in previous.result and not self._server.answers():
                return
        # Changed data is restored anyway, so a slow shutdown would only waste the lab's time.
        if not self._wrote:
            with contextlib.suppress(*FAILURES):  # the data then counts as changed
                with self._server.session() as query:
                    counters = evidence.counters(query)
                if not writes.happened(self._counters_at_launch, counters):
                    self._server.shut_down(self._server.spec["start_seconds"])
                    self._data.mark_unchanged()

    def _launch(self) -> None:
        self._server.kill()
        variables = bring_up(self._server, self._data, self._job)
        write_json(self._folder / "variables.json", variables)
        self._wrote, self._writers = writes.by_the_server_itself(variables), []
        with self._server.session() as query:
            self._counters_at_launch = evidence.counters(query)
        self._redo_bytes = evidence.redo_capacity(variables, self._counters_at_launch)
        dataset = self._job["dataset"]
        self._tls_cipher = Sysbench(self._lab, self._job["client"]).log_in(dataset["schemas"][0]["name"])
        if self._job["fill_pool"]:
            tables.fill_pool(self._server, dataset)

    def _take(self, cell: Json, must_settle: bool, began: float) -> Measurement:
        folder = self._folder / "cells" / UNFINISHED
        folder.mkdir()
        measurement = Measurement(self._server, self._job, cell, folder, self._tls_cipher)
        try:
            if must_settle:
                measurement.result["settled"] = self._settle()
            measurement.take()
        except FAILURES as error:
            measurement.result.update(self._explain(error))
            if measurement.result["status"] == "oom" and measurement.last_rss:
                measurement.result["reason"] += f"; its last RSS was {measurement.last_rss >> 20} MiB"
        conditions = {
            "earlier_writes": self._writers,
            "redo_bytes": self._redo_bytes,
            "emptied_tables": self._emptied_tables(measurement.result.get("before", {}).get("engines", {})),
        }
        took = {"began": began, "took_seconds": time.time() - began}
        self._record(cell, {**measurement.result, **conditions, **took})
        if measurement.wrote:
            self._wrote = True
            self._writers.append([cell["axes"]["workload"], cell["axes"]["threads"]])
        return measurement

    def _emptied_tables(self, engines: dict[str, str]) -> list[str]:
        """A MEMORY table loses the rows that were loaded when its server stops."""
        in_memory = [table for table, engine in engines.items() if str(engine).lower() == "memory"]
        return [table.partition(".")[2] for table in in_memory if self._data.loaded_rows.get(table)]

    def _settle(self) -> Json:
        dataset, spec = self._job["dataset"], self._server.spec
        with self._server.session(dataset["scan_seconds"]) as query:
            schemas = [schema["name"] for schema in dataset["schemas"]]
            return settle(query, spec["engine"], schemas, dataset["settle_seconds"], **spec["settling"])

    def _explain(self, error: Exception) -> Json:
        if is_out_of_room(error):
            raise DiskFullError(self._lab.root) from error
        halt_if_disk_full(self._lab)
        trouble: MeasurementError = self._server.diagnose(error)
        if "No space left on device" in str(trouble):
            raise DiskFullError(self._lab.root) from error
        return {"status": trouble.status, "reason": str(trouble)}

    def _announce(self, cells: list[Json], began: float) -> None:
        now = {
            "title": self._job["title"],
            "cell": cells[0]["axes"],
            "cells_left": len(cells),
            "since": began,
        }
        write_json(self._lab.state / "under_way.json", now)

    def _record_all(self, cells: list[Json], result: Json) -> None:
        while cells:
            (self._folder / "cells" / UNFINISHED).mkdir()
            self._record(cells.pop(0), result)

    def _record(self, cell: Json, result: Json) -> None:
        """The rename makes a measurement appear whole or not at all."""
        folder = self._folder / "cells" / UNFINISHED
        # With my.cnf and the error log, which a hard reset would otherwise leave empty.
        for path in (*folder.iterdir(), *filter(Path.is_file, self._folder.iterdir())):
            with path.open("rb") as file:
                os.fsync(file.fileno())
        write_json(folder / "result.json", result)
        folder.rename(folder.with_name(cell["folder"]))
