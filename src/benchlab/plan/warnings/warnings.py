"""What is allowed in a matrix, but probably not meant."""

from collections.abc import Iterator

from benchlab.catalog.workload_table import TPCC
from benchlab.core import units
from benchlab.core.option_names import OFF, is_negated, variable_name
from benchlab.core.options import by_variable
from benchlab.host.proof.option_values import number
from benchlab.plan import own_sql, workloads
from benchlab.plan.my_cnf import sizing
from benchlab.plan.variants import Plan, Variant
from benchlab.plan.warnings import aging, planned_servers, same_server

ONE_ROUND = "one round gives no interval, so there will be no verdict"
_ROWS_PER_THREAD_FOR_FEW_DEADLOCKS = 100
_TERMINALS_PER_WAREHOUSE = 10


def warnings(plan: Plan) -> list[str]:
    found = (
        *(
            finding.text
            for finding in same_server.findings(planned_servers.setups(plan), "will give", plan.matrix.smoke)
        ),
        *aging.unequal_ages(plan),
        *_limits_too_low(plan),
        *_variants(plan),
        *_software(plan),
        *_workloads(plan),
        *own_sql.warnings(plan),
        *_tpcc(plan),
        *_design(plan),
    )
    return list(dict.fromkeys(found))


def _given(variant: Variant) -> dict[str, str]:
    """The user's options by variable, without those that `skip_` or `disable_` turns off."""
    return by_variable({name: value for name, value in variant.options.items() if not is_negated(name)})


def _limits_too_low(plan: Plan) -> Iterator[str]:
    for name, limit in sizing.limits(plan).items():
        for value in dict.fromkeys(_given(variant).get(name) for variant in plan.variants):
            given = number(value or "")
            if given is not None and given < limit.comfortable:
                yield (
                    f"{name} is {value}, but {limit.why} need {limit.comfortable}; "
                    "remove the option, and the lab will set it high enough"
                )


def _variants(plan: Plan) -> Iterator[str]:
    for variant in plan.started:
        labels, given = variant.labels, _given(variant)
        is_split = labels.get("buffer_pool_instances", "1") != "1" and labels["engine"] == "innodb"
        if (
            is_split
            and "innodb_buffer_pool_instances" not in map(variable_name, variant.from_my_cnf)
            and variant.pool_bytes <= 2**30
            and plan.matrix.builds[labels["build"]].flavor != "mariadb"
        ):
            yield (
                f"MySQL may give a buffer pool of {units.size_text(variant.pool_bytes)} one instance instead "
                f"of {labels['buffer_pool_instances']}, and its measurements would then be invalid; "
                "use a pool of over 1G"
            )
        if given.get("thread_pool_size") and labels["thread_pool_size"] == "off":
            yield "the option thread_pool_size does not turn the thread pool on; use the axis of that name"
        if given.get("innodb_dedicated_server", "off").lower() not in OFF:
            yield "innodb_dedicated_server sizes the buffer pool itself, so the lab cannot check that it fits"


def _software(plan: Plan) -> Iterator[str]:
    for name in plan.builds:
        build = plan.matrix.builds[name]
        if build.source == "url" and not build.sha256:
            yield f"the build {name} has no sha256, so its download cannot be verified"


def _workloads(plan: Plan) -> Iterator[str]:
    matrix, threads = plan.matrix, max(map(int, plan.values("threads")))
    for name, own in matrix.workloads.items():
        options = {option.replace("-", "_"): value.lower() for option, value in own.options.items()}
        if name not in plan.workloads:
            yield f"the workload {name} is defined, but is not under axes.workload"
        elif own.writes and threads > 1 and options.get("skip_trx", "off") not in OFF:
            yield f"{name} writes with skip_trx on {threads} threads; a duplicate key will fail the run"
    sizes = [matrix.narrowed({"rows": rows}) for rows in plan.values("rows")]
    for name in plan.workloads if len(sizes) > 1 else ():
        small, large = (workloads.workload(size, name) for size in sizes[:2])
        if small == large and name not in matrix.workloads:
            yield f"the axis rows has no effect on {name}, whose tables it does not size"
    fewest = min((size.dataset.rows for size in sizes), default=matrix.dataset.rows)
    crowded = fewest * matrix.dataset.tables < threads * _ROWS_PER_THREAD_FOR_FEW_DEADLOCKS
    if crowded and {"read-write", "write-only"} & {name.partition("_")[0] for name in plan.workloads}:
        yield f"{threads} threads writing to so few rows will deadlock and retry often"


def _tpcc(plan: Plan) -> Iterator[str]:
    threads = [each.threads for v in plan.variants for each in v.clients if each.workload == TPCC]
    most, warehouses = max(threads, default=0), plan.matrix.dataset.warehouses
    if not threads or TPCC in plan.matrix.workloads:
        return
    if most > warehouses * _TERMINALS_PER_WAREHOUSE:
        yield (
            f"{most} threads of tpcc will mostly wait for each other's row locks, because dataset.warehouses "
            f"is {warehouses}; use at least {most}"
        )
    if plan.matrix.objective.metric == "qps":
        yield (
            "the verdict will be on qps, which counts the statements of transactions that are tried again. "
            "Remove objective.metric, and the lab will choose one that suits tpcc"
        )


def _design(plan: Plan) -> Iterator[str]:
    for index in sorted(plan.unused_exclusions):
        yield f"rule {index + 1} under exclude matches no cell"
    if plan.baseline and plan.matrix.rounds.max == 1 and not plan.matrix.smoke:
        yield ONE_ROUND
