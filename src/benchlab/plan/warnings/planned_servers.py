"""What each variant's server will get, as far as the matrix alone tells."""

import re

from benchlab.core.option_names import is_negated, variable_name
from benchlab.host.proof.option_values import number
from benchlab.host.records.running import AS_FOUND
from benchlab.matrix.axes import POOL_OPTIONS, cpu_set
from benchlab.matrix.schema import Matrix
from benchlab.plan import meaning
from benchlab.plan.jobs import running
from benchlab.plan.variants import Plan, Variant
from benchlab.plan.warnings.same_server import Got, ServerSetup, setup

_SWITCHES = {"on": "1", "true": "1", "off": "0", "false": "0"}
# In every flavor and version, under the lab's own options.
_DEFAULTS = {"log_bin": "0", "slow_query_log": "0", "general_log": "0", "innodb_thread_concurrency": "0"}
_CHUNK = 128 * 2**20


def setups(plan: Plan) -> list[ServerSetup]:
    named = {variable_name(option) for variant in plan.variants for option in variant.options}
    return [
        setup(v.axes, v.labels, meaning.of_variant(plan.matrix, v), _got(plan.matrix, v), named)
        for v in plan.variants
    ]


def lab_variables(matrix: Matrix | None, engine: str) -> dict[str, str]:
    """What decides whether an option has an effect, apart from the server's own variables."""
    if not matrix:
        return {}
    # A user's own schema may have tables of any engine.
    return {"lab.tls": str(matrix.client.tls)} | ({} if matrix.workloads else {"lab.engine": engine})


def _got(matrix: Matrix, variant: Variant) -> Got:
    if variant.is_running:
        given = running.options(variant)
        return Got(
            {variable_name(option): _value(option, value) for option, value in given.items()}, AS_FOUND
        )
    labels, build = variant.labels, matrix.builds[variant.labels["build"]]
    version = tuple(map(int, re.findall(r"\d+", build.version or "")[:3]))
    variables = _DEFAULTS | lab_variables(matrix, labels["engine"])
    if variant.my_cnf and build.flavor != "mariadb" and (not version or version >= (8,)):
        variables["log_bin"] = "1"
    if labels["thread_pool_size"] == "off":
        variables["thread_handling"] = "one-thread-per-connection"
    # MariaDB turns the query cache on when it is given a size.
    if build.flavor != "mariadb" and version >= (5, 6):
        variables["query_cache_type"] = "0"
    if build.flavor == "mariadb" and not matrix.mutex_waits:
        variables["performance_schema"] = "0"
    variables |= {variable_name(option): _value(option, value) for option, value in variant.options.items()}
    if "buffer_pool_instances" in labels:
        variables["innodb_buffer_pool_instances"] = labels["buffer_pool_instances"]
    variables[POOL_OPTIONS[labels["engine"]]] = str(variant.pool_bytes)
    if labels["engine"] == "innodb" and build.flavor != "mariadb" and version >= (5, 7):
        variables |= _pool(variant.pool_bytes, variables, version)
    cpus = labels["cpus"]
    return Got(variables, cpus if cpus == "all" or cpus.isdecimal() else str(cpu_set(cpus)))


def _value(option: str, value: object) -> str:
    if value is None or (variable_name(option) == "log_bin"):
        return "0" if is_negated(option) else "1"
    if not isinstance(value, str) or is_negated(option):
        return f"{option}={value}"
    amount = number(value)
    return _SWITCHES.get(value.lower(), value) if amount is None else str(amount)


def _pool(size: int, variables: dict[str, str], version: tuple[int, ...]) -> dict[str, str]:
    """InnoDB rounds a pool up to whole chunks in each instance. From 8.4 the host decides their number."""
    default = "1" if size < 2**30 else "8" if version < (8, 4) else "as the host decides"
    instances = variables.get("innodb_buffer_pool_instances", default)
    chunk = int(number(variables.get("innodb_buffer_pool_chunk_size", "")) or _CHUNK)
    block = chunk * (max(int(instances), 1) if instances.isdecimal() else 1)
    # A pool under one block shrinks the chunk instead.
    rounded = -(-size // block) * block if size > block else size
    return {"innodb_buffer_pool_size": str(rounded), "innodb_buffer_pool_instances": instances}
