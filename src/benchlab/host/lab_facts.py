"""Looks at a host, and changes nothing."""

from __future__ import annotations

import contextlib
import importlib.util
import os
import pwd
import time
from pathlib import Path

from ..core.json_files import read_json
from . import lock, neighbours, pending_results, processes, sudo_root
from .lab import SYSTEM_USER, Json, Lab
from .machine import facts

_RUNNER_IMPORTS = ("pymysql", "psutil", "elftools")


def survey(lab: Lab, wanted_lease: Json | None = None, share_host: bool = False) -> Json:
    moved_from, needs_sudo = None, False
    if wanted_lease:
        lock.refuse_unfit_root(lab)
        if not (moved_from := lock.moved_from(lab, wanted_lease)):
            lock.refuse_if_taken(lab, wanted_lease)
        needs_sudo = sudo_root.is_needed(lab)
        if not share_host:
            neighbours.refuse_if_at_work(lab, wanted_lease)
    home = next((user.pw_dir for user in pwd.getpwall() if user.pw_name == SYSTEM_USER), None)
    return {
        "changed": False,
        "machine": neighbours.machine(),
        "facts": facts.gather(lab.datasets),
        "moved_from": moved_from,
        "ssh_user": {"user_id": os.geteuid(), "group_id": os.getegid()},
        "needs_sudo": needs_sudo,
        "made_with_sudo": os.geteuid() != 0 and sudo_root.was_used(lab),
        "needs_user": os.geteuid() == 0 and home is None,
        "owns_user": os.geteuid() == 0 and home == str(lab.root),
        "needs_packages": not all(importlib.util.find_spec(name) for name in _RUNNER_IMPORTS),
        "saved_settings": sorted(path.name for path in lab.state.glob("*.json")),
        "datasets": _datasets(lab),
    }


def _datasets(lab: Lab) -> Json:
    """By key: the manifest of a finished load, if any, and what it holds on disk now."""
    return {
        folder.name: {
            "loaded": read_json(folder / "loaded.json"),
            "has_copy": (folder / "work").exists(),
            "bytes": _bytes_in(folder),
        }
        for folder in lab.datasets.glob("*")
    }


def _bytes_in(folder: Path) -> int:
    total = 0
    for path in folder.rglob("*"):
        # A server that is still running may remove a file meanwhile.
        with contextlib.suppress(FileNotFoundError):
            total += path.lstat().st_size
    return total


def activity(lab: Lab, of_other_roots: bool = False) -> Json:
    """Who holds the host, and what is being measured."""
    under_way = read_json(lab.state / "under_way.json") if processes.running(lab, processes.WORKER) else None
    if under_way:
        under_way["seconds"] = time.time() - under_way["since"]
    unfetched = sum(pending_results.waiting(lab).values())
    return {
        "changed": False,
        "activity": {"lease": lock.holder(lab), "under_way": under_way, "unfetched": unfetched},
        "other_studies": neighbours.other_studies(lab) if of_other_roots else [],
    }
