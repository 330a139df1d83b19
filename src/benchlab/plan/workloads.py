"""The workloads of a plan, the user's own among them, and the schemas that they need."""

from collections.abc import Mapping

from benchlab.catalog import workloads as built_in
from benchlab.catalog.workloads import Schema, Script, Workload
from benchlab.core.names import digest
from benchlab.matrix.schema import Matrix, OwnWorkload
from benchlab.plan.variants import Plan

STOCK_SCHEMA = "sbtest"


def _own_script(own: OwnWorkload) -> Script:
    return Script(
        own.script, {name.replace("-", "_"): value for name, value in own.options.items()}, own.files
    )


def workload(matrix: Matrix, name: str) -> Workload:
    own, tables = matrix.workloads.get(name), matrix.dataset.tables
    if not own:
        return built_in.workload(name, tables, matrix.dataset.rows)
    return Workload(
        name=name,
        script=_own_script(own),
        schema=f"own_{digest(name)}" if own.prepare else STOCK_SCHEMA,
        writes=own.writes,
        changes_row_count=own.writes,
        # Unknown, so allow twice what the busiest stock script takes.
        prepared_per_thread=2 * built_in.workload("read-write", tables, 1).prepared_per_thread,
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
        if own and own.prepare:
            found[schema] = Schema(schema, _own_script(own), rows={}, load_threads=1, size_bytes=0)
        elif schema not in found:
            found[schema] = built_in.schema(schema, matrix.dataset.tables, matrix.dataset.rows, engine)
    return [found[name] for name in sorted(found)]
