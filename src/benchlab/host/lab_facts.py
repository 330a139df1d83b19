"""Looks at a host, and changes nothing."""

from __future__ import annotations

import contextlib
import importlib.util
import os
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Optional

from ..core.json_files import read_json
from . import lab_root, pending_results, processes, sudo_root
from .lab import HostError, Lab
from .locking import lock, neighbours
from .locking.lock import HostLock
from .machine import facts
from .machine.facts import HostFacts
from .running import ledger
from .sudo_root import RootOwner

_RUNNER_IMPORTS = ("pymysql", "psutil", "elftools")


@dataclass(frozen=True)
class UnderWay:
    title: str
    workload: str
    threads: int
    cells_left: int
    seconds: float


@dataclass(frozen=True)
class Activity:
    lock: Optional[HostLock]
    under_way: Optional[UnderWay]
    pending_measurements: int


@dataclass(frozen=True)
class DataSetOnHost:
    loaded: Optional[dict[str, Any]]  # loaded.json, as the load that finished wrote it
    has_copy: bool
    bytes: int


@dataclass(frozen=True)
class LabState:
    """What is cheap enough to ask of a host that is being measured."""

    root: str
    activity: Activity
    other_studies: list[str]
    instances: list[str]
    saved_settings: list[str]
    visited_servers: list[str]  # where the password of each comes from


@dataclass(frozen=True)
class LabFacts(LabState):
    """What the role lab_host registers as `lab_host_survey`."""

    machine: str
    facts: HostFacts
    datasets: dict[str, DataSetOnHost]
    moved_from: Optional[HostLock]
    ssh_user: RootOwner
    is_ready: bool
    needs_sudo: bool
    made_with_sudo: bool
    needs_user: bool
    owns_user: bool
    needs_packages: bool


def state(lab: Lab, other_roots: bool = False) -> LabState:
    return LabState(
        root=str(lab.root),
        activity=Activity(lock.holder(lab), _under_way(lab), sum(pending_results.waiting(lab).values())),
        other_studies=neighbours.other_studies(lab) if other_roots else [],
        instances=lab_root.instances(lab),
        saved_settings=lab_root.saved_settings(lab),
        visited_servers=ledger.passwords_needed(lab, only_open=False),
    )


def gather(
    lab: Lab,
    check_root: bool = False,
    wanted: HostLock | None = None,
    share_host: bool = False,
    other_roots: bool = False,
) -> LabFacts:
    """Fails where making the root (`check_root`), or taking the lock `wanted`, would fail."""
    if check_root:
        lab_root.refuse_unfit(lab)
    moved_from = lock.moved_from(lab, wanted) if wanted else None
    if wanted and not moved_from:
        lock.refuse_if_taken(lab, wanted)
    if check_root and not wanted and (holder := lock.holder(lab)) and holder.is_study:
        raise HostError(
            f"the host is in use by {holder.description}, and these roles would disturb it. "
            "Let that finish, or free the host with `benchlab stop`"
        )
    needs_sudo = check_root and sudo_root.is_needed(lab)
    if wanted and not share_host:
        neighbours.refuse_if_at_work(lab, wanted)
    user, is_root = lab_root.system_user(), os.geteuid() == 0
    return LabFacts(
        **vars(state(lab, other_roots)),
        machine=neighbours.machine(),
        facts=facts.gather(lab.datasets),
        datasets={
            folder.name: DataSetOnHost(
                read_json(folder / "loaded.json"), (folder / "work").exists(), _bytes_in(folder)
            )
            for folder in lab.datasets.glob("*")
        },
        moved_from=moved_from,
        ssh_user=RootOwner(os.geteuid(), os.getegid()),
        is_ready=lab_root.is_ready(lab),
        needs_sudo=needs_sudo,
        made_with_sudo=not is_root and sudo_root.was_used(lab),
        needs_user=is_root and user is None,
        owns_user=is_root and user is not None and user.pw_dir == str(lab.root),
        needs_packages=not all(importlib.util.find_spec(name) for name in _RUNNER_IMPORTS),
    )


def _under_way(lab: Lab) -> UnderWay | None:
    now = read_json(lab.state / "under_way.json") if processes.running(lab, processes.WORKER) else None
    if not now:
        return None
    cell, seconds = now["cell"], time.time() - now["since"]
    return UnderWay(now["title"], cell["workload"], cell["threads"], now["cells_left"], seconds)


def _bytes_in(folder: Path) -> int:
    total = 0
    for path in folder.rglob("*"):
        # A server that is still running may remove a file meanwhile.
        with contextlib.suppress(FileNotFoundError):
            total += path.lstat().st_size
    return total
