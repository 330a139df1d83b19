"""Removes benchlab_root, once its results are on the control node."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator

from ..core.outcome import Diff, Outcome
from . import lab_root, pending_results, sudo_root
from .lab import HostError, Lab
from .locking import lock
from .running import ledger


def _results_folders(lab: Lab) -> Iterator[str]:
    """On a host that is its own control node, a user may have put them on the measured disk."""
    return (folder for folder, _, files in os.walk(lab.root) if "study.json" in files)


def remove_root(lab: Lab) -> Outcome[None]:
    if lab_root.foreign_files(lab):
        raise HostError(f"{lab.root} was not made by the lab, so it is left as it is")
    if not lab.marker.exists():
        return Outcome(None)
    if names := lab_root.instances(lab):
        raise HostError(
            f"{lab.root} is kept, because it holds the data of these MySQL instances: {', '.join(names)}. "
            "Remove each one with the role benchlab.mysql.mysql_server and `mysql_server_state: absent`, "
            "then tear down again"
        )
    removed = Outcome(None, True, diff=Diff("".join(f"{path}\n" for path in sorted(lab.root.iterdir())), ""))
    # In check mode, the steps that unlock, restore and fetch have not acted.
    if not lab.check_mode:
        _refuse_if_in_use(lab)
        _remove(lab)
    return removed


def _refuse_if_in_use(lab: Lab) -> None:
    if holder := lock.holder(lab):
        raise HostError(f"{holder.description} has locked the host, so {lab.root} is kept")
    if saved := lab_root.saved_settings(lab):
        raise HostError(
            f"{lab.state / saved[0]} holds settings that are not restored yet, so {lab.root} is kept. "
            "Run `benchlab teardown`"
        )
    if left := ledger.visits(lab):
        raise HostError(
            f"{left[0].login.name} still has the lab's tables, so {lab.root} is kept. Run `benchlab teardown`"
        )
    if unfetched := sum(pending_results.waiting(lab).values()):
        raise HostError(
            f"{unfetched} measurements in {lab.pending_results} could not be fetched, so {lab.root} is kept. "
            "Run `benchlab teardown` again, or remove that folder to give them up"
        )
    if kept := next(_results_folders(lab), None):
        raise HostError(f"{kept} is a results folder, so {lab.root} is kept. Move it, and tear down again")


def _remove(lab: Lab) -> None:
    for path in lab.root.iterdir():
        if path.is_symlink() or path.is_file():
            if path != lab.marker:
                path.unlink()
        elif path.name != "lost+found":
            shutil.rmtree(path)
    # The marker goes last, so that an interrupted teardown can be run again.
    if sudo_root.was_used(lab):
        sudo_root.undo(lab)
        return
    lab.marker.unlink()
    # A mount point, or a folder that was made for the SSH user, stays behind empty.
    if not lab.root.is_symlink() and not os.path.ismount(lab.root) and os.access(lab.root.parent, os.W_OK):
        lab.root.rmdir()
