"""Removes benchlab_root, once its results are on the control node."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator

from . import lock, pending_results, sudo_root
from .lab import HostError, Json, Lab


def pack_pending(lab: Lab) -> Json:
    """An archive for each study whose results have not been fetched."""
    if not lab.marker.exists():
        return {"changed": False, "studies": []}
    studies = []
    for study in pending_results.waiting(lab):
        last_holder, archive = lock.last_holder(lab, study), lab.pending_results / f"{study}.pending.tar.gz"
        try:
            is_packed = lab.check_mode or pending_results.write_archive(lab, study, archive)
        except HostError:
            # A full disk is a reason to tear down, and the data sets go next in any case.
            for data_set in lab.datasets.glob("*"):
                shutil.rmtree(data_set)
            is_packed = pending_results.write_archive(lab, study, archive)
        if is_packed:
            studies.append({"id": study, "lease": last_holder, "archive": str(archive)})
    return {"changed": False, "studies": studies}


def _results_folders(lab: Lab) -> Iterator[str]:
    """On a host that is its own control node, a user may have put them on the measured disk."""
    return (folder for folder, _, files in os.walk(lab.root) if "study.json" in files)


def remove_root(lab: Lab) -> Json:
    if not lab.marker.exists():
        if lab.root.exists() and any(path.name != "lost+found" for path in lab.root.iterdir()):
            raise HostError(f"{lab.root} was not made by the lab, so it is left as it is")
        return {"changed": False}
    if lab.check_mode:
        return {"changed": True}
    if holder := lock.holder(lab):
        raise HostError(f"{holder['description']} has taken the host meanwhile, so {lab.root} is kept")
    if unfetched := sum(pending_results.waiting(lab).values()):
        raise HostError(
            f"{unfetched} measurements in {lab.pending_results} could not be fetched, so {lab.root} is kept. "
            "Run `benchlab teardown` again, or remove that folder to give them up"
        )
    if kept := next(_results_folders(lab), None):
        raise HostError(f"{kept} is a results folder, so {lab.root} is kept. Move it, and tear down again")
    for path in lab.root.iterdir():
        if path.is_symlink() or path.is_file():
            if path != lab.marker:
                path.unlink()
        elif path.name != "lost+found":
            shutil.rmtree(path)
    # The marker goes last, so that an interrupted teardown can be run again.
    if sudo_root.was_used(lab):
        sudo_root.undo(lab)
        return {"changed": True}
    lab.marker.unlink()
    # A mount point, or a folder that was made for the SSH user, stays behind empty.
    if not lab.root.is_symlink() and not os.path.ismount(lab.root) and os.access(lab.root.parent, os.W_OK):
        lab.root.rmdir()
    return {"changed": True}
