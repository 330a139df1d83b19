"""One study at a time: the lease names who is using the host."""

from __future__ import annotations

import contextlib
import fcntl
import os
import subprocess
import time
from collections.abc import Iterator

from ..core.json_files import read_json, write_json
from . import callers, processes
from .lab import HostError, Json, Lab

_LONGEST_SOCKET_PATH = 107


def holder(lab: Lab) -> Json | None:
    try:
        return read_json(lab.lock_file)  # type: ignore[no-any-return]
    except ValueError as error:
        raise HostError(f"the lock {lab.lock_file} is damaged; free the host with `benchlab stop`") from error


def last_holder(lab: Lab, study: str) -> Json | None:
    """The lock under which a study measured what it has left on the host."""
    with contextlib.suppress(HostError, ValueError):  # damaged: the results matter more than their address
        current = holder(lab)
        return (
            current
            if current and current["id"] == study
            else read_json(lab.pending_results / study / "lease.json")
        )
    return None


def is_study(lease_id: str) -> bool:
    return lease_id not in ("up", "provision")


def moved_from(lab: Lab, wanted: Json) -> Json | None:
    """The lock, if this study took it from another folder or control node."""
    current = holder(lab)
    if current and is_study(current["id"]) and current["id"] == wanted["id"]:
        return current if current["description"] != wanted["description"] else None
    return None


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
    resume = "To go on with that study, give its results folder to --out, wherever it is now. Otherwise let"
    raise HostError(
        f"the host is in use by {current['description']}, since {current['since']}. "
        f"{resume if is_study(current['id']) else 'Let'} that finish, or free the host with `benchlab stop`"
    )


def _refuse_if_alive(lab: Lab, earlier: Json) -> None:
    """A moved folder takes its lock along, but a copy must not take it from a run that is under way."""
    if callers.is_connected(lab):
        is_alive = True
    elif processes.running(lab, processes.WORKER):
        # A start outlives its run. Under an earlier release's lock, nothing tells whether this one has.
        is_alive = "machine" not in earlier
    else:
        is_alive = not callers.stays_silent(lab)
    if is_alive:
        raise HostError(
            f"the host is in use by {earlier['description']}, a copy of this results folder that is being "
            "measured now. Let that finish. If that run is gone, run this command again once the start "
            "under way has ended, or after `benchlab stop`"
        )


def _displaced_by(lab: Lab, lease_id: str) -> Json | None:
    return moved_from(lab, {"id": lease_id, "description": lab.caller}) if lab.caller else None


def refuse_if_displaced(lab: Lab, lease_id: str) -> None:
    if other := _displaced_by(lab, lease_id):
        raise HostError(f"{other['description']}, a copy of this results folder, has taken over the host")


def require(lab: Lab, lease_id: str) -> None:
    refuse_if_displaced(lab, lease_id)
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
    for folder in (lab.state, lab.conf, lab.datasets, lab.pending_results, lab.scratch):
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


def claim(lab: Lab, lease: Json, ended: str | None = None) -> Json:
    """Take the host, and wait for a start that this study left running.

    `ended` describes a holder that the control node knows to be gone.
    """
    created = not lab.marker.exists()
    refuse_unfit_root(lab)
    if lab.check_mode:
        return {"changed": created}
    _make_root(lab)
    earlier = moved_from(lab, lease)
    if earlier and earlier["description"] != ended:
        _refuse_if_alive(lab, earlier)
    with _locked(lab):
        if not earlier or holder(lab) != earlier:
            refuse_if_taken(lab, lease)
        write_json(lab.lock_file, {**lease, "since": time.strftime("%Y-%m-%d %H:%M %Z")})
    with callers.calling(lab), processes.work_lock(lab):
        return {"changed": created, "group_id": lab.server_user.pw_gid}


def release(lab: Lab, lease_id: str | None = None) -> Json:
    """End whatever the lab runs, and free the host. With an id: only if that is the holder."""
    untouched = {"changed": False, "freed": None, "huge_pages_held": False, "is_displaced": False}
    if not lab.state.exists():
        return untouched
    with _locked(lab):
        try:
            current = holder(lab) or {}
        except HostError:
            if lease_id:
                raise
            current = {}
        if lease_id and (current.get("id") != lease_id or _displaced_by(lab, lease_id)):
            return {**untouched, "is_displaced": current.get("id") == lease_id}
        ended = False
        if not lab.check_mode:
            if current and (pending := lab.pending_results / current["id"]).is_dir():
                # It tells teardown where these results belong.
                lab.lock_file.replace(pending / "lease.json")
            lab.lock_file.unlink(missing_ok=True)
            ended = processes.end(lab, processes.WORKER) | processes.end_children(lab)
    return {
        **untouched,
        "changed": ended or (bool(current) and not lease_id),
        "freed": current.get("description"),
        "huge_pages_held": lab.huge_pages_found.exists(),
    }
