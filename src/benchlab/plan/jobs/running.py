"""The parts of a job for a server that is already running, where all the work is in one database."""

from dataclasses import replace
from pathlib import PurePath
from typing import cast

from benchlab.core.options import Options, lines
from benchlab.host.records.generator import Client, Dump, Endpoint
from benchlab.host.records.installed import BuildFiles
from benchlab.host.records.instance import ExpectedOption, Instance, glibc
from benchlab.host.records.job import CellJob, DataSetJob, Setup
from benchlab.host.records.running import AS_FOUND, Login, RunningServer
from benchlab.matrix.axes import POOL_OPTIONS
from benchlab.matrix.sql import files
from benchlab.plan.jobs import client
from benchlab.plan.jobs.datasets import DataSet
from benchlab.plan.jobs.host import Host
from benchlab.plan.variants import Plan, Variant, merge_options

_NO_FILES = cast(BuildFiles, dict.fromkeys(BuildFiles.__required_keys__, ""))


def _login(plan: Plan, name: str) -> Login:
    entry = plan.matrix.servers[name]
    return Login(
        *(name, entry.socket, entry.address, entry.port, entry.user, entry.password_from, entry.database),
        tls=bool(entry.tls),
        trusted=entry.authorities(),
    )


def options(variant: Variant) -> Options:
    """Only what the matrix names, since the lab's own defaults are not this server's."""
    chosen = {**variant.configured, **variant.axes}
    names = {
        "buffer_pool": POOL_OPTIONS[chosen["engine"]],
        "buffer_pool_instances": "innodb_buffer_pool_instances",
        "large_pages": "large_pages",
    }
    from_axes: Options = {option: chosen[axis] for axis, option in names.items() if axis in chosen}
    if chosen.get("thread_pool_size") == "off":
        from_axes["thread_handling"] = "one-thread-per-connection"
    elif "thread_pool_size" in chosen:
        from_axes |= {"thread_handling": "pool-of-threads", "thread_pool_size": chosen["thread_pool_size"]}
    return merge_options(variant.options, from_axes)


def expected(variant: Variant) -> list[ExpectedOption]:
    return [ExpectedOption(name, value, None, False) for name, value in lines(options(variant))]


def kept_input(host: Host, sha256: str) -> str:
    """Where a dump or a migration stays on the host, since it is loaded again and again."""
    return host.input(f"{sha256}.kept")


def setup(
    plan: Plan,
    host: Host,
    lock_id: str,
    variant: Variant,
    data: DataSet,
    loading: DataSetJob,
    cpus: list[int] | None,
) -> Setup:
    matrix, labels = plan.matrix, variant.labels
    way_in, [schema], file = _login(plan, labels["build"]), loading.schemas, data.migration
    own = matrix.workloads.get(variant.clients[0].workload)
    used = [matrix.workloads[each.workload] for each in variant.clients if each.workload in matrix.workloads]
    dumped = files.definitions_of(own.dump if own else None)
    running = RunningServer(
        way_in,
        matrix.servers[way_in.name].set_globals,
        Dump(PurePath(file.path).name, kept_input(host, file.sha256), file.sha256) if file else None,
        schema.name.lower(),
        sorted({*dumped.objects, *schema.rows}),
        sorted({name for each in used for name in files.may_make(each)}),
    )
    asked = matrix.allocator(labels["allocator"])
    library = AS_FOUND if labels["allocator"] == AS_FOUND else asked.library
    instance = Instance(
        build=_NO_FILES,
        allocator={**glibc(), "library": library, "env": asked.env},
        my_cnf=host.path("conf", f"{lock_id}.cnf"),
        options=options(variant),
        expected=expected(variant),
        engine=labels["engine"],
        settling={},
        cpus=None,
        large_pages=False,
        thread_pool=False,
        answer_seconds=matrix.grace,
        start_seconds=600 + matrix.grace,
        running=running,
    )
    schema = replace(
        schema,
        name=way_in.database,
        arguments=[f"--mysql-db={way_in.database}", *schema.arguments[1:]],
        dump=schema.dump and replace(schema.dump, path=kept_input(host, schema.dump.sha256)),
    )
    return Setup(
        lock_id, None, 0, instance, _client(plan, host, way_in, cpus), replace(loading, schemas=[schema])
    )


def _client(plan: Plan, host: Host, way_in: Login, cpus: list[int] | None) -> Client:
    # To the client library, that name means its default socket.
    address = "127.0.0.1" if way_in.address == "localhost" else way_in.address
    endpoint = Endpoint(way_in.socket or "", address, way_in.port)
    made = client.connection(plan, host, endpoint, cpus, way_in.user, way_in.tls)
    return replace(made, verifies_tls=way_in.tls)


def in_database(cell: CellJob, database: str) -> CellJob:
    warmup, profile = (run and run.with_option("mysql-db", database) for run in (cell.warmup, cell.profile))
    run = cell.run.with_option("mysql-db", database)
    return replace(cell, schema=database, warmup=warmup, run=run, profile=profile)
