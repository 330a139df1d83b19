"""What `plan` says of the dumps and logs that the workloads name."""

from collections.abc import Iterator
from pathlib import PurePath

from benchlab.core.units import rough_size
from benchlab.matrix.sql.keys import Queries
from benchlab.plan.variants import Plan

# A log of every statement has some that are far quicker than this.
_QUICK_SECONDS = 0.01


def descriptions(plan: Plan) -> dict[str, list[str]]:
    """Sentences, by workload."""
    found: dict[str, list[str]] = {}
    for name, own in plan.matrix.workloads.items():
        if name in plan.workloads and (dump := own.dump):
            size = rough_size(dump.sql_bytes)
            found[name] = [
                f"It runs in the database {dump.database} of {PurePath(dump.path).name}, about {size} of SQL."
            ]
        if name in plan.workloads and own.sql:
            found.setdefault(name, []).extend(_of_queries(own.sql))
    return found


def _of_queries(sql: Queries) -> Iterator[str]:
    sampled = f", of which a random {sql.sampled:,} are run" if sql.sampled < sql.transactions else ""
    yield (
        f"Kept from {PurePath(sql.path).name} ({sql.kind}): {sql.transactions:,} transactions{sampled}, "
        f"with {sql.shapes:,} different statements. {'Some' if sql.writes else 'None'} of them write."
    )
    if sql.left_out:
        yield f"Left out: {'; '.join(f'{kind} ({count:,})' for kind, count in sql.left_out.items())}."


def warnings(plan: Plan) -> Iterator[str]:
    for name, own in plan.matrix.workloads.items():
        if name not in plan.workloads or not (sql := own.sql):
            continue
        if (sql.fastest_seconds or 0) >= _QUICK_SECONDS:
            yield (
                f"no statement in the log of {name} took under {sql.fastest_seconds:g} s, so it probably "
                "holds only the slow ones, and not the real mix; record it with long_query_time = 0"
            )
