"""The workloads of a plan, the user's own among them, and the schemas that they need."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from benchlab.catalog import workloads as built_in
from benchlab.catalog.workloads import Workload, WorkloadSchema, WorkloadScript
from benchlab.core.names import digest
from benchlab.matrix.own_workload import OwnWorkload
from benchlab.matrix.schema import Matrix
from benchlab.matrix.sql.keys import DumpEntry
from benchlab.matrix.sql.time_zones import named_in
from benchlab.plan.variants import Plan

STOCK_SCHEMA = "sbtest"
# A rough guess, for the indexes and the free space in pages.
_BYTES_PER_BYTE_OF_SQL = 2


def _own_script(own: OwnWorkload) -> WorkloadScript:
    if not own.script:
        return built_in.own_sql_script()
    return WorkloadScript(
        own.script, {name.replace("-", "_"): value for name, value in own.options.items()}, own.files
    )


def workload(matrix: Matrix, name: str) -> Workload:
    own, tables = matrix.workloads.get(name), matrix.dataset.tables
    if not own:
        return built_in.workload(name, tables, matrix.dataset.rows, matrix.dataset.warehouses)
    return Workload(
        name=name,
        script=_own_script(own),
        schema=own.dump.database if own.dump else f"own_{digest(name)}" if own.prepare else STOCK_SCHEMA,
        writes=own.writes,
        changes_row_count=own.writes,
        prepared_per_thread=_prepared_per_thread(own, tables),
    )


def _prepared_per_thread(own: OwnWorkload, tables: int) -> int:
    if own.script:
        # Unknown, so allow twice what the busiest stock script takes.
        return 2 * built_in.workload("read-write", tables, 1).prepared_per_thread
    return sum(len(each.sql) for each in own.transactions or [] if each.params)


def _dump_schema(dump: DumpEntry) -> WorkloadSchema:
    """Its content decides the data set's key, and its path does not."""
    script = WorkloadScript(
        "dump", {"sha256": dump.sha256, **({"clock": str(dump.clock)} if dump.reads_clock else {})}
    )
    return WorkloadSchema(
        dump.database, script, {}, 1, int(dump.sql_bytes * _BYTES_PER_BYTE_OF_SQL) + 1, dump.path
    )


def groups(plan: Plan) -> list[tuple[str, ...]]:
    """The workloads that share a data set. Those that need different data in one database cannot."""
    found: list[tuple[list[str], dict[str, str | None]]] = []
    for name in plan.workloads:
        own = plan.matrix.workloads.get(name)
        dump = own.dump if own else None
        databases = {workload(plan.matrix, name).schema, *(dump.databases if dump else ())}
        needs = {database.lower(): dump.sha256 if dump else None for database in databases}
        fitting = (each for each in found if all(each[1].get(key, needs[key]) == needs[key] for key in needs))
        if plan.matrix.servers:  # each gives the lab one database
            fitting = (each for each in found if each[1] == needs)
        if not (group := next(fitting, None)):
            found.append(group := ([], {}))
        group[0].append(name)
        group[1].update(needs)
    return [tuple(names) for names, _ in found]


def time_zones(matrix: Matrix, names: Iterable[str]) -> list[str]:
    found: set[str] = set()
    for own in (matrix.workloads[name] for name in names if name in matrix.workloads):
        found.update(*(file.time_zones for file in (own.dump, own.sql) if file))
        found.update(*(named_in(each.model_dump_json().encode()) for each in own.transactions or ()))
    return sorted(found)


def undecided(plan: Plan) -> list[str]:
    """The user's workloads of which sysbench has yet to say whether they have a `prepare`."""
    own = plan.matrix.workloads
    return [name for name in plan.workloads if name in own and own[name].prepare is None]


def with_prepare(plan: Plan, decided: Mapping[str, bool | None]) -> Plan:
    if not decided:
        return plan
    own = plan.matrix.workloads
    changed = {name: own[name].model_copy(update={"prepare": value}) for name, value in decided.items()}
    return Plan(plan.matrix.model_copy(update={"workloads": own | changed}))


def schemas(
    plan: Plan, engine: str, rows: str | None = None, names: Sequence[str] = ()
) -> list[WorkloadSchema]:
    """`rows` is a value of that axis. `names` are those of a group, or else of all workloads."""
    matrix = plan.matrix.narrowed({"rows": rows} if rows else {})
    found: dict[str, WorkloadSchema] = {}
    for name in names or plan.workloads:
        schema, own = workload(matrix, name).schema, matrix.workloads.get(name)
        if own and own.dump:
            found[schema] = _dump_schema(own.dump)
        elif own and own.prepare:
            found[schema] = WorkloadSchema(schema, _own_script(own), rows={}, load_threads=1, size_bytes=0)
        elif schema not in found:
            size = matrix.dataset
            found[schema] = built_in.schema(schema, size.tables, size.rows, engine, size.warehouses)
        if own and own.statements:
            # Answers are compared, and sysbench loads the same rows each time only on one thread.
            found[schema] = replace(found[schema], load_threads=1)
    return [found[name] for name in sorted(found)]
