"""What a matrix cannot ask of a server that is already running."""

from benchlab.core.options import by_variable
from benchlab.host.proof.server_words import MONITOR_COMMANDS
from benchlab.host.records.running import AS_FOUND
from benchlab.matrix.mistakes import MistakeError
from benchlab.plan.variants import Plan

_NOT_ITS_OWN = "the lab does not start {}, so it cannot give it {}; use `configs` to keep that to the builds"


def refuse_unsuited(plan: Plan) -> None:
    matrix = plan.matrix
    if matrix.dataset.loaded_by in matrix.servers:
        raise MistakeError(
            "the lab cannot copy a running server's files; name a build", "dataset", "loaded_by"
        )
    if matrix.my_cnf and not plan.started:
        raise MistakeError(
            "a running server has its own; put what the lab is to check under `mysqld`", "my_cnf"
        )
    for variant in (variant for variant in plan.variants if variant.is_running):
        name, config = variant.labels["build"], matrix.configs.get(variant.axes.get("config", ""))
        if matrix.client.host:
            raise MistakeError(
                f"the inventory's host makes the load for {name}; remove this", "client", "host"
            )
        if variant.labels["cpus"] != AS_FOUND:
            raise MistakeError(_NOT_ITS_OWN.format(name, "CPUs"), "servers", name)
        if "my_cnf" in variant.axes or (config and config.my_cnf):
            raise MistakeError(_NOT_ITS_OWN.format(name, "a my.cnf"), "servers", name)
        for option in (each for each in by_variable(variant.options) if each in MONITOR_COMMANDS):
            raise MistakeError(
                f"the lab could neither prove {option} nor put it back; set it yourself", "servers", name
            )
