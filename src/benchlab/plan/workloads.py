"""The workloads of a plan, the user's own among them, and the schemas that they need."""

from collections.abc import Mapping

from benchlab.catalog import workloads as built_in
from benchlab.catalog.workloads import Schema, Script, Workload
from benchlab.core.names import digest
from benchlab.matrix.mistakes import MistakeError
from benchlab.matrix.own_workload import OwnWorkload
from benchlab.matrix.schema import Matrix
from benchlab.matrix.sql.keys import Dump
from benchlab.plan.variants import Plan

STOCK_SCHEMA = "sbtest"
# A rough guess, for the indexes and the free space in pages.
_BYTES_PER_BYTE_OF_SQL = 2


def _own_script(own: OwnWorkload) -> Script:
    if not own.script:
        return built_in.own_sql_script()
    return Script(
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


def _dump_schema(dump: Dump) -> Schema:
    """Its content decides the data set's key, and its path does not."""
    script = Script("dump", {"sha256": dump.sha256})
    return Schema(dump.database, script, {}, 1, int(dump.sql_bytes * _BYTES_PER_BYTE_OF_SQL) + 1, dump.path)


def refuse_shared_databases(plan: Plan) -> None:
    """All of a study's data is in one server."""
    owners: dict[str, tuple[str, str | None]] = {}
    for name in plan.workloads:
        own, database = plan.matrix.workloads.get(name), workload(plan.matrix, name).schema
        content = own.dump.sha256 if own and own.dump else None
        other, its_content = owners.setdefault(database, (name, content))
        if its_content != content:
            raise MistakeError(
                f"the workloads {other} and {name} need different data in the database {database}; "
                "rename it in one dump, or run two studies",
                *("workloads", name if content else other, "schema"),
            )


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


def schemas(plan: Plan, engine: str, rows: str | None = None) -> list[Schema]:
    """`rows` is a value of that axis."""
    matrix = plan.matrix.narrowed({"rows": rows} if rows else {})
    found: dict[str, Schema] = {}
    for name in plan.workloads:
        schema, own = workload(matrix, name).schema, matrix.workloads.get(name)
        if own and own.dump:
            found[schema] = _dump_schema(own.dump)
        elif own and own.prepare:
            found[schema] = Schema(schema, _own_script(own), rows={}, load_threads=1, size_bytes=0)
        elif schema not in found:
            size = matrix.dataset
            found[schema] = built_in.schema(schema, size.tables, size.rows, engine, size.warehouses)
    return [found[name] for name in sorted(found)]
