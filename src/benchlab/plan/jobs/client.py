"""sysbench's command lines and deadlines."""

import math

from benchlab.catalog import workloads
from benchlab.catalog.workloads import Workload
from benchlab.core.names import digest
from benchlab.host.records.generator import COUNTS_FILE, Client, Endpoint, LoadHost, Run, Script
from benchlab.matrix.axes import multiple
from benchlab.matrix.schema import Matrix
from benchlab.matrix.sql import files
from benchlab.plan.jobs.host import Host, Machine
from benchlab.plan.variants import Plan

ACCOUNT = "sbtest"
LONGEST_PROFILE_SECONDS = 30
_SECONDS_PER_CONNECTION = 0.02
_SLOWEST_ROWS_PER_SECOND = 200_000
_SLOWEST_PREPARES_PER_SECOND = 2000
_SLOWDOWN_OF_A_STATEMENT = 5


def connection(
    plan: Plan,
    host: Host,
    endpoint: Endpoint,
    cpus: list[int] | None,
    account: str = ACCOUNT,
    tls: bool | None = None,
) -> Client:
    matrix, tls = plan.matrix, plan.matrix.client.tls if tls is None else tls
    arguments = ["--db-driver=mysql", f"--mysql-user={account}"]
    if endpoint.address:
        arguments += [f"--mysql-host={endpoint.address}", f"--mysql-port={endpoint.port}"]
    else:
        arguments += [f"--mysql-socket={endpoint.socket}"]
    if tls:
        arguments += ["--mysql-ssl=on"]
    # Its default differs between sysbench 1.0 and 1.1.
    arguments += [f"--rand-type={matrix.dataset.distribution}"]
    path, version = host.client.sysbench["path"], host.client.sysbench["version"]
    return Client(path, version, account, arguments, cpus, tls, matrix.grace, _load_host(plan, host))


def _load_host(plan: Plan, host: Host) -> LoadHost | None:
    if not (other := host.load_host):
        return None
    used = (own for name, own in plan.matrix.workloads.items() if name in plan.workloads)
    inputs = [files.file_name(own) for own in used if own.statements]
    return LoadHost(other.name, other.address, other.port, other.server_address, inputs)


def script(matrix: Matrix, what: workloads.WorkloadScript, engine: str) -> Script:
    """A user's script also gets the data set's size and engine, if it declares those options."""
    is_own = any(own.script and own.files == what.files for own in matrix.workloads.values())
    offered: dict[str, object] = {
        "tables": matrix.dataset.tables,
        "table_size": matrix.dataset.rows,
        "mysql_storage_engine": engine,
    }
    return Script(what.name, what.options, what.files, offered if is_own else None)


def statement_file(matrix: Matrix, host: Machine, workload: str) -> str | None:
    """Its path on the host, for a workload that has `sql` or `transactions`."""
    own = matrix.workloads.get(workload)
    return host.input(files.file_name(own)) if own and own.statements else None


def run(
    matrix: Matrix,
    host: Machine,
    workload: Workload,
    threads: int,
    seconds: int,
    events: int,
    seed: object,
    replay_from: int | None = None,
) -> Run:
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
    if statements_path := statement_file(matrix, host, workload.name):
        # That script keeps the pace and the histogram itself.
        options |= {"statements": statements_path, "counts": host.in_run(COUNTS_FILE), "histogram": "off"}
        options |= {"rate": 0, "own-rate": matrix.events_per_second({"workload": workload.name})}
    if replay_from is not None:
        pace, log = multiple(matrix.client.rate), matrix.workloads[workload.name].sql
        options |= {"events": 0, "replay-from": replay_from, "replay-count": events, "replay-pace": pace}
        options |= {"own-rate": 0} if pace else {}
        allowance += _SLOWDOWN_OF_A_STATEMENT * log.slowest_seconds if log else 0
    if host.sysbench.get("has_thread_init_timeout"):
        statements = threads * workload.prepared_per_thread * matrix.client.prepared_statements
        allowance += statements / _SLOWEST_PREPARES_PER_SECOND
        options["thread-init-timeout"] = max(30, math.ceil(allowance))
    return Run(
        script=workload.name,
        arguments=[*(f"--{name}={value}" for name, value in options.items()), "run"],
        seconds=seconds,
        events=events,
        deadline=seconds * 1.25 + allowance if seconds else None,
        idle_deadline=None if seconds else allowance,
    )
