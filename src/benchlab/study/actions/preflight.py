"""Refuses a host that cannot hold the study, before anything is installed."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from benchlab.catalog.systems import system_for
from benchlab.core.errors import LabError
from benchlab.core.outcome import Outcome
from benchlab.core.units import rough_size
from benchlab.host.lab_facts import LabFacts
from benchlab.host.machine.facts import HostFacts
from benchlab.plan import workloads
from benchlab.plan.jobs.datasets import DataSets
from benchlab.plan.my_cnf import sizing
from benchlab.plan.variants import Plan
from benchlab.plan.warnings import many_threads
from benchlab.study.actions.opening import OpenStudy
from benchlab.study.actions.slice_capacity import why_in_pairs
from benchlab.study.ansible.parsed import Parsed
from benchlab.study.holders import ended_run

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


@dataclass(frozen=True)
class Checked:
    hosts: list[str]  # those that run servers
    shared_machine: list[str]  # warnings that every comparison repeats
    ended: str | None  # the description of a lock that may be taken over
    in_pairs: bool = False  # for slices: the variants do not all fit


def preflight(study: Parsed[OpenStudy], host: str, facts: Parsed[dict[str, LabFacts]]) -> Outcome[Checked]:
    plan, own = study.plan, facts[host]
    ended = ended_run(own.moved_from) if own.moved_from else None
    system_for(own.facts)  # refuses a system that is not supported
    shared = [
        f"{host} and {twin} are the same machine, so each disturbs the other"
        for twin in _other_names(host, facts)
    ]
    servers = _servers(study, list(facts))
    if host == study.load_host:
        return Outcome(Checked(servers, shared, ended), warnings=_load_host_warnings(plan, own.facts))
    _refuse_rival_hosts(plan, servers)
    if plan.started and (memory := own.facts["memory_bytes"]):
        _refuse_pool_past_memory(plan, memory)
    # Until sysbench is there to be asked, a user's script may need none of the lab's tables.
    at_least = workloads.with_prepare(plan, dict.fromkeys(workloads.undecided(plan), True))
    refuse_too_little_disk(at_least, own)
    if plan.matrix.hosts == "spread":
        refuse_unlike(host, own.facts, {name: facts[name].facts for name in servers}, _HARDWARE)
    warnings = _limit_warnings(plan, own.facts) + shared
    if why := why_in_pairs(at_least, own) if plan.matrix.is_sliced else None:
        warnings.append(f"each variant takes turns with the baseline alone, which takes longer: {why}")
    return Outcome(Checked(servers, shared, ended, bool(why)), warnings=warnings)


def _servers(study: OpenStudy, hosts: list[str]) -> list[str]:
    load_host = study.load_host
    servers = [name for name in hosts if name != load_host]
    # `up` has taken it out of the matrix, and only leaves it alone.
    if servers and not study.plan.matrix.client.host:
        return servers
    if load_host not in hosts:
        raise LabError(
            f"`client.host` is {load_host}, but the hosts of this run are {', '.join(hosts)}. "
            "It must be in the inventory, within any --limit, and reachable"
        )
    if not servers:
        raise LabError(f"{load_host} is the load host, so the run needs another host for the server")
    if len(servers) > 1:
        raise LabError(
            f"{' and '.join(servers)} would compete for the load host {load_host}. "
            f"Measure one at a time, as with `-- --limit {servers[0]},{load_host}`"
        )
    return servers


def _refuse_rival_hosts(plan: Plan, hosts: list[str]) -> None:
    """A socket or a loopback address is each host's own server."""
    for name in (name for name in plan.used("build") if name in plan.matrix.servers and len(hosts) > 1):
        if plan.matrix.servers[name].address not in (None, "localhost", "127.0.0.1", "::1"):
            raise LabError(
                f"{' and '.join(hosts)} would both measure {name}; choose one with `-- --limit {hosts[0]}`"
            )


def _load_host_warnings(plan: Plan, facts: HostFacts) -> list[str]:
    threads, limit = max(map(int, plan.values("threads"))), facts["open_files_limit"]
    if limit and limit <= threads:
        return [f"the load host's hard limit of {limit} open files is too low for {threads} threads"]
    return []


def _other_names(host: str, facts: dict[str, LabFacts]) -> list[str]:
    """Under one root, two names would fetch each other's results."""
    own = facts[host]
    twins = [name for name, other in facts.items() if name != host and other.machine == own.machine]
    for twin in twins:
        if facts[twin].root == own.root:
            raise LabError(f"{host} and {twin} are the same machine; keep one of them in the inventory")
    return twins


def _refuse_pool_past_memory(plan: Plan, memory: int) -> None:
    largest = max(plan.started, key=lambda variant: variant.pool_bytes)
    if largest.pool_bytes > memory:
        raise LabError(
            f"a buffer pool of {rough_size(largest.pool_bytes)} ({plan.title(largest)}) is larger than "
            f"the host's {rough_size(memory)} of memory"
        )


def refuse_too_little_disk(plan: Plan, lab: LabFacts) -> None:
    needed = _SPARE_DISK_BYTES
    for data in DataSets(plan).all:
        present = lab.datasets.get(data.key)
        if not present or not present.loaded:
            needed += max(0, 2 * data.size_bytes - (present.bytes if present else 0))
        elif not present.has_copy:
            needed += present.loaded["bytes"]
    free = lab.facts["disk_free_bytes"]
    if free is not None and needed > free:
        raise LabError(
            f"the data sets and their snapshots need about {rough_size(needed)} more disk, "
            f"but {lab.root} has {rough_size(free)} free; "
            "make room, or set benchlab_root to a larger disk"
        )


def differences(one: Mapping[str, Any], other: Mapping[str, Any], keys: Iterable[str]) -> list[str]:
    def differs(key: str) -> bool:
        if key == "memory_bytes":
            return bool(abs(one[key] - other[key]) > _MEMORY_TOLERANCE * one[key])
        return one.get(key) != other.get(key)

    return [f"{key} {one.get(key)} against {other.get(key)}" for key in keys if differs(key)]


def refuse_unlike(
    host: str, facts: Mapping[str, object], others: Mapping[str, Mapping[str, object]], keys: Iterable[str]
) -> None:
    for name, other in others.items():
        if name != host and (found := differences(facts, other, keys)):
            raise LabError(
                f"`hosts: spread` needs like hosts, but {host} differs from {name}: {'; '.join(found)}"
            )


def _limit_warnings(plan: Plan, facts: HostFacts) -> list[str]:
    limits, memory = sizing.limits(plan), facts["memory_bytes"]
    found = list(many_threads.memory_warnings(plan, memory)) if memory else []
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
