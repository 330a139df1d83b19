"""Loads a data set. `create` leaves a server running for `load`."""

from __future__ import annotations

import contextlib
import subprocess
from collections.abc import Iterator

import pymysql

from .. import lock, processes
from ..lab import HostError, Json, Lab
from . import account, tables, tls
from .data import Data
from .error_log import ErrorLog
from .failures import DiskFullError, HaltError, halt_if_disk_full
from .server import Server
from .settle import settle
from .start import FAILURES
from .sysbench import Sysbench


@contextlib.contextmanager
def _step(lab: Lab, job: Json) -> Iterator[tuple[Data, Server]]:
    data = Data(lab, job["dataset"]["key"])
    with processes.work_lock(lab), processes.working(lab):
        lock.require(lab, job["lease"])
        try:
            yield data, Server(lab, job["server"], data.error_log)
        except HaltError as error:
            raise HostError(str(error)) from error


def create(lab: Lab, job: Json) -> Json:
    """Leave a server running on new, empty files, or on the files of the build that loaded them."""
    source = Data(lab, job["upgrade_from"]) if job["upgrade_from"] else None
    with _step(lab, job) as (data, server):
        processes.end_children(lab)
        if source and source.problem:
            raise HostError(f"dataset.loaded_by: {source.problem}")
        data.begin_load(source)
        if not source:
            server.empty_tmpdir()
            _run_tool(server, "initialise the data folder", job["initialise"])
        if job["client"]["tls"]:
            tls.make_certificate(lab)
        server.launch()
        if source and job["upgrade"]:
            _run_tool(server, "upgrade the data", job["upgrade"])
        try:
            with server.session() as query:
                account.create(
                    query, job["client"]["account"], [schema["name"] for schema in job["dataset"]["schemas"]]
                )
        except pymysql.MySQLError as error:
            raise HostError(f"could not create the benchmark's account: {error.args[-1]}") from error
    return {"changed": True, "socket": str(lab.socket)}


def _run_tool(server: Server, purpose: str, command: list[str]) -> None:
    log = ErrorLog(server.log.path)
    with log.path.open("ab") as file:
        tool = processes.spawn(server.lab, "tool", command, env=server.environment, stdout=file)
    try:
        if tool.wait(server.spec["start_seconds"]):
            raise HostError(f"could not {purpose}: {log.telling_line()}")
    except subprocess.TimeoutExpired as error:
        raise HostError(f"could not {purpose} within {error.timeout:.0f} s") from error


def load(lab: Lab, job: Json) -> Json:
    """Load, count, stop, and keep a snapshot."""
    dataset, sysbench = job["dataset"], Sysbench(lab, job["client"])
    names = [schema["name"] for schema in dataset["schemas"]]
    with _step(lab, job) as (data, server):
        try:
            sysbench.log_in(names[0])
            for schema in [] if job["upgrade_from"] else dataset["schemas"]:
                *general, verb = schema["arguments"]
                is_own = schema["script"]["offered"]
                if is_own and sysbench.describe(schema["script"], verb).prepares_in_parallel:
                    # sysbench takes the last of a repeated option.
                    general.append(f"--threads={dataset['parallel_threads']}")
                sysbench.run(
                    schema["script"], [*general, verb], data.load_log, seconds=dataset["load_seconds"]
                )
            rows = tables.count_rows(server, dataset)
            with server.session(dataset["scan_seconds"]) as query:
                settled = settle(
                    query, server.spec["engine"], names, dataset["settle_seconds"], **server.spec["settling"]
                )
                # A full purge and merge, which an upgrade in place needs too.
                query("SET GLOBAL innodb_fast_shutdown = 0")
        except FAILURES as error:
            halt_if_disk_full(lab)
            raise server.diagnose(error) from error
        server.shut_down(dataset["scan_seconds"])
        data.finish_load({"binaries": job["binaries"], "rows": rows, "settled": settled})
    return {"changed": True}


def abandon(lab: Lab, job: Json, reason: str) -> Json:
    """Keep the logs and the reason, and none of the data."""
    with _step(lab, job) as (data, _):
        processes.end_children(lab)
        data.abandon_load(reason)
        if reason == str(DiskFullError(lab.root)):
            raise DiskFullError(lab.root)
    return {"changed": True, "problem": data.problem}
