"""sysbench's command lines and deadlines."""

import math
from dataclasses import asdict

from benchlab.catalog.workloads import Script, Workload
from benchlab.core.names import digest
from benchlab.host.lab import Json
from benchlab.matrix.schema import Matrix
from benchlab.plan.host import Host

ACCOUNT = "sbtest"
LONGEST_PROFILE_SECONDS = 30
_SECONDS_PER_CONNECTION = 0.02
_SLOWEST_ROWS_PER_SECOND = 200_000
_SLOWEST_PREPARES_PER_SECOND = 2000


def connection(matrix: Matrix, host: Host, cpus: list[int] | None) -> Json:
    client = matrix.client
    arguments = ["--db-driver=mysql", f"--mysql-user={ACCOUNT}"]
    if client.connection == "tcp":
        arguments += ["--mysql-host=127.0.0.1", f"--mysql-port={host.port}"]
    else:
        arguments += [f"--mysql-socket={host.socket}"]
    if client.tls:
        arguments += ["--mysql-ssl=on"]
    # Its default differs between sysbench 1.0 and 1.1.
    arguments += [f"--rand-type={matrix.dataset.distribution}"]
    return {
        **host.sysbench,
        "account": ACCOUNT,
        "arguments": arguments,
        "cpus": cpus,
        "tls": client.tls,
        "answer_seconds": matrix.grace,
    }


def script(matrix: Matrix, what: Script, engine: str) -> Json:
    """A user's script also gets the data set's size and engine, if it declares those options."""
    is_own = any(own.files == what.files for own in matrix.workloads.values())
    offered = {
        "tables": matrix.dataset.tables,
        "table_size": matrix.dataset.rows,
        "mysql_storage_engine": engine,
    }
    return {**asdict(what), "offered": offered if is_own else None}


def run(
    matrix: Matrix, host: Host, workload: Workload, threads: int, seconds: int, events: int, seed: object
) -> Json:
    """One run, for `seconds` or for `events`. The same `seed` draws the same keys."""
    # sysbench looks at the clock only between events, so long ones overrun it.
    allowance = matrix.grace + threads * (
        _SECONDS_PER_CONNECTION + workload.rows_per_event / _SLOWEST_ROWS_PER_SECOND
    )
    options = {
        "mysql-db": workload.schema,
        "threads": threads,
        "time": seconds,
        "events": events,
        "rate": matrix.client.rate,
        "db-ps-mode": "auto" if matrix.client.prepared_statements else "disable",
        "rand-seed": int(digest([matrix.seed, seed]), 16) % (2**31 - 1) + 1,
        "report-interval": 1,
        "percentile": 95,
        "histogram": "on",
    }
    if host.sysbench.get("has_thread_init_timeout"):
        statements = threads * workload.prepared_per_thread * matrix.client.prepared_statements
        allowance += statements / _SLOWEST_PREPARES_PER_SECOND
        options["thread-init-timeout"] = max(30, math.ceil(allowance))
    return {
        "script": workload.name,
        "arguments": [*(f"--{name}={value}" for name, value in options.items()), "run"],
        "seconds": seconds,
        "events": events,
        "deadline": seconds * 1.25 + allowance if seconds else None,
        "idle_deadline": None if seconds else allowance,
    }
