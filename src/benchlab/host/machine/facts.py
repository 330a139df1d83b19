"""What is recorded about a host with its results. Reading it needs no privileges."""

from __future__ import annotations

import platform
import re
from pathlib import Path
from typing import Literal, Optional, TypedDict

from . import kernel_files, knobs, logind, storage
from .kernel_files import CPU_FOLDER
from .knobs import Value

# What board makers leave in the DMI fields that a system builder should have filled in.
_UNFILLED = re.compile(r"to be filled|default string|system (manufacturer|product name)", re.IGNORECASE)


class Cpu(TypedDict):
    cpu: int
    core: int
    socket: int
    node: int


class SystemFacts(TypedDict):
    os_id: Optional[str]
    os_version: Optional[str]
    os_like: list[str]
    os_name: Optional[str]
    arch: str
    kernel: str
    libc: Optional[str]
    vendor: Optional[str]
    model: Optional[str]


class ProcessorFacts(TypedDict):
    cpu_model: Optional[str]
    cpu_count: Optional[int]
    sockets: Optional[int]
    cores: Optional[int]
    numa_nodes: Optional[int]
    smt: Optional[bool]
    topology: list[Cpu]


class MemoryFacts(TypedDict):
    memory_bytes: Optional[int]
    swap_bytes: Optional[int]
    hugepage_bytes: Optional[int]


class HostFacts(SystemFacts, ProcessorFacts, MemoryFacts, storage.StorageFacts):
    governor: Optional[Value]
    turbo: Optional[Value]
    thp: Optional[str]
    swappiness: Optional[Value]
    numa_balancing: Optional[Value]
    thp_defrag: Optional[str]
    open_files_limit: Optional[int]
    somaxconn: Optional[int]
    kills_at_logout: Optional[bool]


def gather(data_folder: Path, system_root: Path = Path("/")) -> HostFacts:
    """The host's facts, with None for each that is unknown. `data_folder` need not exist yet."""
    return {
        **_system(system_root),
        **_processors(system_root),
        "governor": knobs.read("governor", system_root),
        "turbo": knobs.read("turbo", system_root),
        "thp": kernel_files.selected(system_root / knobs.THP_FOLDER / "enabled"),
        "swappiness": knobs.read("swappiness", system_root),
        "numa_balancing": knobs.read("numa_balancing", system_root),
        "thp_defrag": kernel_files.selected(system_root / knobs.THP_FOLDER / "defrag"),
        **_memory(system_root),
        "open_files_limit": _open_files_limit(system_root),
        "somaxconn": kernel_files.number(system_root / "proc/sys/net/core/somaxconn"),
        "kills_at_logout": logind.kills_at_logout(system_root),
        **storage.describe(data_folder, system_root),
    }


def topology(system_root: Path) -> list[Cpu]:
    """The CPUs that are online and allowed to this process. A core goes by its lowest CPU."""
    online = kernel_files.online_cpus(system_root)
    status = kernel_files.fields(system_root / "proc/self/status")
    allowed = set(kernel_files.cpu_list(status.get("Cpus_allowed_list")) or online)
    nodes = {
        cpu: int(path.parent.name.removeprefix("node"))
        for path in system_root.glob("sys/devices/system/node/node[0-9]*/cpulist")
        for cpu in kernel_files.cpu_list(kernel_files.text(path))
    }

    def place(cpu: int) -> Cpu:
        folder = system_root / CPU_FOLDER / f"cpu{cpu}/topology"
        # core_id would not do: it repeats from one die of a socket to the next.
        siblings = kernel_files.cpu_list(kernel_files.text(folder / "thread_siblings_list"))
        socket = kernel_files.number(folder / "physical_package_id") or 0
        return {"cpu": cpu, "core": min(siblings, default=cpu), "socket": socket, "node": nodes.get(cpu, 0)}

    return [place(cpu) for cpu in online if cpu in allowed]


def _system(system_root: Path) -> SystemFacts:
    written = kernel_files.fields(system_root / "etc/os-release", "=")
    release = {name: value.strip("\"'") for name, value in written.items()}
    return {
        "os_id": release.get("ID"),
        "os_version": release.get("VERSION_ID"),
        "os_like": release.get("ID_LIKE", "").split(),
        "os_name": release.get("PRETTY_NAME"),
        "arch": platform.machine(),
        "kernel": platform.release(),
        "libc": platform.libc_ver()[1] or None,
        "vendor": _dmi(system_root, "sys_vendor", "board_vendor"),
        "model": _dmi(system_root, "product_name", "board_name"),
    }


def _dmi(system_root: Path, *names: str) -> str | None:
    values = (kernel_files.text(system_root / "sys/class/dmi/id" / name) for name in names)
    return next((value for value in values if value and not _UNFILLED.match(value)), None)


def _processors(system_root: Path) -> ProcessorFacts:
    cpus = topology(system_root)
    # smt/control, the knob, does not tell the state where the kernel cannot switch it.
    smt = kernel_files.number(system_root / CPU_FOLDER / "smt/active")

    def count(key: Literal["cpu", "core", "socket", "node"]) -> int | None:
        return len({cpu[key] for cpu in cpus}) or None

    return {
        "cpu_model": kernel_files.fields(system_root / "proc/cpuinfo").get("model name"),
        "cpu_count": count("cpu"),
        "sockets": count("socket"),
        "cores": count("core"),
        "numa_nodes": count("node"),
        "smt": None if smt is None else bool(smt),
        "topology": cpus,
    }


def _memory(system_root: Path) -> MemoryFacts:
    meminfo = kernel_files.fields(system_root / "proc/meminfo")
    sizes = {name: int(value.split()[0]) * 1024 for name, value in meminfo.items() if value.endswith("kB")}
    total = sizes.get("MemTotal")
    return {
        "memory_bytes": total and min([total, *_cgroup_limits(system_root)]),
        "swap_bytes": sizes.get("SwapTotal"),
        "hugepage_bytes": sizes.get("Hugepagesize"),
    }


def _cgroup_limits(system_root: Path) -> list[int]:
    """The memory limits of our control group and of those above it, under cgroup v1 or v2."""
    files: list[Path] = []
    for line in kernel_files.lines(system_root / "proc/self/cgroup"):
        _, controllers, path = line.split(":", 2)
        if controllers == "" or "memory" in controllers.split(","):
            group = Path(path.lstrip("/"))
            top, name = ("memory", "memory.limit_in_bytes") if controllers else ("", "memory.max")
            files += [system_root / "sys/fs/cgroup" / top / each / name for each in (group, *group.parents)]
    return [limit for limit in map(kernel_files.number, files) if limit is not None]


def _open_files_limit(system_root: Path) -> int | None:
    limits = kernel_files.text(system_root / "proc/self/limits") or ""
    match = re.search(r"Max open files +\S+ +(\d+)", limits)
    return int(match[1]) if match else None
