"""Refuses a host that cannot hold the study, before anything is installed."""

from collections.abc import Iterable

from benchlab.catalog.systems import system_for
from benchlab.core.errors import LabError
from benchlab.core.units import rough_size
from benchlab.host.lab import Json
from benchlab.plan import capacity, sizing, workloads
from benchlab.plan.datasets import DataSets
from benchlab.plan.variants import Plan
from benchlab.study.opening import plan_of

_HARDWARE = (
    "arch",
    "cpu_model",
    "sockets",
    "cores",
    "memory_bytes",
    "kernel",
    "libc",
    "filesystem",
    "device_model",
)
_MEMORY_TOLERANCE = 0.03
_SPARE_DISK_BYTES = 100 * 2**20


def preflight(study: Json, host: str, surveys: dict[str, Json]) -> Json:
    plan, survey = plan_of(study), surveys[host]
    facts = survey["facts"]
    system_for(facts)  # refuses a system that is not supported
    cautions = [
        f"{host} and {twin} are the same machine, so each disturbs the other"
        for twin in _other_names(host, surveys)
    ]
    _refuse_pool_past_memory(plan, facts)
    # Until sysbench is there to be asked, a user's script may need none of the lab's tables.
    at_least = workloads.with_prepare(plan, dict.fromkeys(workloads.undecided(plan), True))
    refuse_too_little_disk(at_least, survey)
    if plan.matrix.hosts == "spread":
        refuse_unlike(host, facts, {name: other["facts"] for name, other in surveys.items()}, _HARDWARE)
    return {
        "hosts": list(surveys),
        "cautions": cautions,
        "notices": _limit_warnings(plan, facts) + cautions,
    }


def _other_names(host: str, surveys: dict[str, Json]) -> list[str]:
    """Under one root, two names would fetch each other's results."""
    own = surveys[host]
    twins = [name for name, other in surveys.items() if name != host and other["machine"] == own["machine"]]
    for twin in twins:
        if surveys[twin]["root"] == own["root"]:
            raise LabError(f"{host} and {twin} are the same machine; keep one of them in the inventory")
    return twins


def _refuse_pool_past_memory(plan: Plan, facts: Json) -> None:
    largest = max(plan.variants, key=lambda variant: variant.pool_bytes)
    if largest.pool_bytes > facts["memory_bytes"]:
        raise LabError(
            f"a buffer pool of {rough_size(largest.pool_bytes)} ({plan.title(largest)}) is larger than "
            f"the host's {rough_size(facts['memory_bytes'])} of memory"
        )


def refuse_too_little_disk(plan: Plan, survey: Json) -> None:
    needed = _SPARE_DISK_BYTES
    for data in DataSets(plan).all:
        present = survey["datasets"].get(data.key, {})
        if not present.get("loaded"):
            needed += max(0, 2 * data.size_bytes - present.get("bytes", 0))
        elif not present["has_copy"]:
            needed += present["loaded"]["bytes"]
    free = survey["facts"]["disk_free_bytes"]
    if needed > free:
        raise LabError(
            f"the data sets and their snapshots need about {rough_size(needed)} more disk, "
            f"but {survey['root']} has {rough_size(free)} free; "
            "make room, or set benchlab_root to a larger disk"
        )


def differences(one: Json, other: Json, keys: Iterable[str]) -> list[str]:
    def differs(key: str) -> bool:
        if key == "memory_bytes":
            return bool(abs(one[key] - other[key]) > _MEMORY_TOLERANCE * one[key])
        return one.get(key) != other.get(key)

    return [f"{key} {one.get(key)} against {other.get(key)}" for key in keys if differs(key)]


def refuse_unlike(host: str, facts: Json, others: dict[str, Json], keys: Iterable[str]) -> None:
    for name, other in others.items():
        if name != host and (found := differences(facts, other, keys)):
            raise LabError(
                f"`hosts: spread` needs like hosts, but {host} differs from {name}: {'; '.join(found)}"
            )


def _limit_warnings(plan: Plan, facts: Json) -> list[str]:
    limits, found = sizing.limits(plan), list(capacity.memory_warnings(plan, facts["memory_bytes"]))
    if (facts["open_files_limit"] or 2**31) < limits["open_files_limit"].comfortable:
        found.append(
            f"the hard limit of {facts['open_files_limit']} open files "
            f"is too low for {limits['open_files_limit'].why}"
        )
    if (facts["somaxconn"] or 2**31) < limits["back_log"].comfortable:
        found.append(
            f"net.core.somaxconn is {facts['somaxconn']}, which may be too low for {limits['back_log'].why}"
        )
    return found
