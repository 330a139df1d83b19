"""Removes benchlab_root."""

from __future__ import annotations

import os
import shutil

from .lab import HostError, Json, Lab


def remove_root(lab: Lab) -> Json:
    if not lab.marker.exists():
        if lab.root.exists() and any(path.name != "lost+found" for path in lab.root.iterdir()):
            raise HostError(f"{lab.root} was not made by the lab, so it is left as it is")
        return {"changed": False}
    if lab.check_mode:
        return {"changed": True}
    unfetched = sorted(path.name for path in lab.outbox.glob("[!.]*") if path.is_dir())
    for path in lab.root.iterdir():
        if path.is_symlink() or path.is_file():
            if path != lab.marker:
                path.unlink()
        elif path.name != "lost+found":
            shutil.rmtree(path)
    # Last, so that an interrupted teardown can be run again.
    lab.marker.unlink()
    # A mount point, or a folder that was made for the SSH user, stays behind empty.
    if not lab.root.is_symlink() and not os.path.ismount(lab.root) and os.access(lab.root.parent, os.W_OK):
        lab.root.rmdir()
    warnings = [f"results of {len(unfetched)} interrupted studies had not been fetched"] if unfetched else []
    return {"changed": True, "notices": warnings}
