"""What thousands of threads ask of the host's memory and of sysbench, before the first query is sent."""

from collections.abc import Iterator
from dataclasses import dataclass

from benchlab.core.units import rough_size
from benchlab.host.records.installed import InstalledSysbench
from benchlab.plan import workloads
from benchlab.plan.variants import Plan

_SERVER_BYTES_PER_STATEMENT = 8 * 2**10
_SERVER_BYTES_PER_THREAD = 400 * 2**10
# With room for garbage, which LuaJIT lets grow to the size of what is live.
_LUA_BYTES_PER_THREAD = 600 * 2**10
_LUA_BYTES_PER_STATEMENT = 2 * 2**10
_SMALL_LUA_HEAP_BYTES = 2 * 2**30
_FIXED_START_UP_SECONDS = 30
_SECONDS_PER_CONNECTION = 0.002
_STATEMENTS_PER_SECOND_AND_CPU = 5000
# Preparing takes locks that all threads share, so further CPUs do not help.
_MOST_USEFUL_CPUS = 4
_FEWER_STATEMENTS = "use fewer threads or tables, or `client: {prepared_statements: false}`"
_NEWER_SYSBENCH = "set `sysbench_source: git` and `sysbench_ref: master` in the inventory"


@dataclass(frozen=True)
class _Load:
    workload: str
    threads: int
    statements: int

    def __str__(self) -> str:
        preparing = f", which prepare {self.statements:,} statements," if self.statements else ""
        return f"{self.threads} threads of {self.workload}{preparing}"


def _heaviest(plan: Plan) -> _Load:
    """How many statements a user's own script prepares is unknown, and counts as none."""
    matrix = plan.matrix
    per_thread = {
        name: workloads.workload(matrix, name).prepared_per_thread
        for name in plan.workloads
        if matrix.client.prepared_statements and name not in matrix.workloads
    }
    clients = {(each.workload, each.threads) for variant in plan.variants for each in variant.clients}
    loads = (_Load(name, threads, threads * per_thread.get(name, 0)) for name, threads in sorted(clients))
    return max(loads, key=lambda load: (load.statements, load.threads))


def connection_bytes(plan: Plan) -> int:
    """What the heaviest load adds to a server."""
    load = _heaviest(plan)
    return load.statements * _SERVER_BYTES_PER_STATEMENT + load.threads * _SERVER_BYTES_PER_THREAD


def memory_warnings(plan: Plan, memory_bytes: int) -> Iterator[str]:
    if not plan.started:
        return
    load, pool = _heaviest(plan), max(variant.pool_bytes for variant in plan.started)
    needed = connection_bytes(plan)
    if pool + needed > memory_bytes:
        yield (
            f"{load} need about {rough_size(needed)} on top of the buffer pool of {rough_size(pool)}, "
            f"but the host has {rough_size(memory_bytes)}. mysqld will swap or be killed; "
            f"make the pool smaller, or {_FEWER_STATEMENTS}"
        )


def sysbench_warnings(plan: Plan, sysbench: InstalledSysbench, cpu_count: int) -> Iterator[str]:
    load, name = _heaviest(plan), f"sysbench {sysbench['version']}"
    preparing = load.statements / (_STATEMENTS_PER_SECOND_AND_CPU * min(cpu_count, _MOST_USEFUL_CPUS))
    seconds = load.threads * _SECONDS_PER_CONNECTION + preparing
    if seconds > _FIXED_START_UP_SECONDS * 0.75 and not sysbench["has_thread_init_timeout"]:
        yield (
            f"{load} may need {seconds:.0f} s to start, and {name} gives up after "
            f"{_FIXED_START_UP_SECONDS} s. Either {_FEWER_STATEMENTS}; or {_NEWER_SYSBENCH}"
        )
    threads = max(map(int, plan.values("threads")))
    heap = threads * _LUA_BYTES_PER_THREAD + load.statements * _LUA_BYTES_PER_STATEMENT
    if sysbench["has_small_lua_heap"] and heap > _SMALL_LUA_HEAP_BYTES * 0.75:
        yield (
            f"the LuaJIT in this {name} has 2 GB for all threads together, and {threads} threads may need "
            f"{rough_size(heap)}. Those cells will fail; use fewer threads, or {_NEWER_SYSBENCH}"
        )
