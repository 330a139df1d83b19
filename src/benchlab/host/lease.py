"""One study at a time: the lease names who is using the host."""

from __future__ import annotations

import contextlib
import fcntl
import os
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from . import processes
from .lab import HostError, Json, Lab, read_json, write_json

_LONGEST_SOCKET_PATH = 107


def _file(lab: Lab) -> Path:
    return lab.state / "lease.json"


def holder(lab: Lab) -> Json | None:
    return read_json(_file(lab))  # type: ignore[no-any-return]


def refuse_if_taken(lab: Lab, wanted: Json) -> None:
    current = holder(lab)
    if not current:
        return
    if current["gives_way"]:
        # An interrupted `provision` has nothing to come back for.
        if not processes.running(lab, processes.WORKER):
            return
    # A copy of a results folder has the same id, but the description names the folder.
    elif (current["id"], current["description"]) == (wanted["id"], wanted["description"]):
        return
    raise HostError(
        f"the host is in use by {current['description']}, since {current['since']}. "
        "Let that finish, or free the host with `benchlab stop`"
    )


def require(lab: Lab, lease_id: str) -> None:
    if (holder(lab) or {}).get("id") != lease_id:
        raise HostError("the host was freed by `benchlab stop`; run the same command to go on")


@contextlib.contextmanager
def _locked(lab: Lab) -> Iterator[None]:
    with lab.marker.open() as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


def refuse_unfit_root(lab: Lab) -> None:
    # Teardown removes the root, so the lab never adopts a folder that holds anything else.
    if lab.root.exists() and not lab.marker.exists():
        others = sorted(path.name for path in lab.root.iterdir() if path.name != "lost+found")
        if others:
            raise HostError(
                f"benchlab_root {lab.root} holds files that are not the lab's ({others[0]}); "
                "choose an empty or new folder"
            )
    if len(os.fsencode(lab.socket)) > _LONGEST_SOCKET_PATH:
        raise HostError(f"benchlab_root is too long: {lab.socket} passes a socket's limit of 107 bytes")


def _make_root(lab: Lab) -> None:
    lab.root.mkdir(parents=True, exist_ok=True)
    lab.marker.touch()
    for folder in (lab.state, lab.conf, lab.datasets, lab.outbox, lab.scratch):
        folder.mkdir(exist_ok=True)
    # The socket is here, and the server's accounts have no password.
    lab.run.mkdir(mode=0o700, exist_ok=True)
    if os.geteuid() == 0:
        user = lab.server_user
        os.chown(lab.run, user.pw_uid, user.pw_gid)
        reach = subprocess.run(
            ["test", "-w", str(lab.run)], user=user.pw_uid, group=user.pw_gid, extra_groups=[]
        )
        if reach.returncode:
            raise HostError(
                f"mysqld runs as the user {user.pw_name}, who cannot reach {lab.root}; "
                "choose a benchlab_root that others may enter, such as /var/lib/benchlab"
            )


def claim(lab: Lab, lease: Json) -> Json:
    """Take the host, and wait for a start that this study left running."""
    created = not lab.marker.exists()
    refuse_unfit_root(lab)
    if lab.check_mode:
        return {"changed": created}
    _make_root(lab)
    with _locked(lab):
        refuse_if_taken(lab, lease)
        write_json(_file(lab), {**lease, "since": time.strftime("%Y-%m-%d %H:%M %Z")})
    with processes.work_lock(lab):
        return {"changed": created, "group_id": lab.server_user.pw_gid}


def release(lab: Lab, lease_id: str | None = None) -> Json:
    """End whatever the lab runs, and free the host. With an id: only if that is the holder."""
    if not lab.state.exists():
        return {"changed": False, "freed": None, "huge_pages_held": False}
    with _locked(lab):
        current = holder(lab) or {}
        if lease_id and current.get("id") != lease_id:
            return {"changed": False, "freed": None, "huge_pages_held": False}
        ended = False
        if not lab.check_mode:
            _file(lab).unlink(missing_ok=True)
            ended = processes.end(lab, processes.WORKER) | processes.end_children(lab)
    return {
        "changed": ended or (bool(current) and not lease_id),
        "freed": current.get("description"),
        "huge_pages_held": lab.huge_pages_found.exists(),
    }
