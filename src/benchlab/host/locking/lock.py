"""One study at a time: the lock names who is using the host."""

from __future__ import annotations

import contextlib
import fcntl
import re
import time
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Optional

from ...core.json_files import read_json, write_json
from ...core.outcome import Diff, Outcome
from ...core.parsing import parse
from .. import lab_root, processes
from ..lab import HostError, Lab
from ..running import ledger
from . import callers


@dataclass(frozen=True)
class HostLock:
    """The fields are the keys of the lock's file."""

    id: str
    description: str  # a copy of a results folder has the same id, but this names the folder
    gives_way: bool = False  # to any other lock, while nothing runs under this one
    machine: Optional[str] = None  # of the control node
    host: Optional[str] = None  # the inventory's name for the host
    since: Optional[str] = None

    @property
    def is_study(self) -> bool:
        return bool(re.fullmatch("[0-9a-f]{32}", self.id))

    def stored(self) -> dict[str, object]:
        return {key: value for key, value in asdict(self).items() if value is not None}


@dataclass(frozen=True)
class Locked:
    made_root: bool
    group_id: Optional[int] = None
    untidy_servers: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Unlocked:
    ended_processes: bool = False
    huge_pages_held: bool = False
    is_displaced: bool = False
    untidy_servers: list[str] = field(default_factory=list)


def asked_for(given: Mapping[str, object]) -> HostLock:
    """A lock as a playbook wrote it."""
    lock_id, description = given.get("id"), given.get("description")
    # The id also names a folder of pending results.
    if not isinstance(lock_id, str) or not re.fullmatch(r"\w[\w-]*", lock_id):
        raise HostError(f"a lock needs an `id` of letters, digits, _ and -, but it has {lock_id!r}")
    if not isinstance(description, str) or not description:
        raise HostError("a lock needs a `description`, which tells others who is using the host")
    return parse(HostLock, given)


def _read(file: Path) -> HostLock | None:
    try:
        return parse(HostLock, read_json(file))
    except (ValueError, TypeError, KeyError) as error:
        raise HostError(f"the lock {file} is damaged; free the host with `benchlab stop`") from error


def holder(lab: Lab) -> HostLock | None:
    return _read(lab.lock_file)


def is_held_by(lab: Lab, lock_id: str) -> bool:
    current = holder(lab)
    return current is not None and current.id == lock_id


def last_holder(lab: Lab, study: str) -> HostLock | None:
    """The lock under which a study measured what it has left on the host."""
    with contextlib.suppress(HostError):  # damaged: the results matter more than their address
        kept = lab.pending_results / study / lab.lock_file.name
        return holder(lab) if is_held_by(lab, study) else _read(kept)
    return None


def moved_from(lab: Lab, wanted: HostLock) -> HostLock | None:
    """The lock, if this study took it from another folder or control node."""
    current = holder(lab)
    if current and current.is_study and current.id == wanted.id:
        return current if current.description != wanted.description else None
    return None


def refuse_if_taken(lab: Lab, wanted: HostLock) -> None:
    current = holder(lab)
    if not current:
        return
    if current.gives_way:
        # An interrupted `provision` has nothing to come back for.
        if not processes.running(lab, processes.WORKER):
            return
    elif (current.id, current.description) == (wanted.id, wanted.description):
        return
    resume = "To go on with that study, give its results folder to --out, wherever it is now. Otherwise let"
    raise HostError(
        f"the host is in use by {current.description}, since {current.since}. "
        f"{resume if current.is_study else 'Let'} that finish, or free the host with `benchlab stop`"
    )


def _refuse_if_alive(lab: Lab, earlier: HostLock) -> None:
    """A moved folder takes its lock along, but a copy must not take it from a run that is under way."""
    # A start outlives its run, and keeps the host from telling that the run has fallen silent.
    is_working = processes.running(lab, processes.WORKER)
    if callers.is_connected(lab) or not (is_working or callers.stays_silent(lab)):
        raise HostError(
            f"the host is in use by {earlier.description}, a copy of this results folder that is being "
            "measured now. Let that finish. If that run is gone, run this command again once the start "
            "under way has ended, or after `benchlab stop`"
        )


def _displaced_by(lab: Lab, lock_id: str) -> HostLock | None:
    return moved_from(lab, HostLock(lock_id, lab.caller)) if lab.caller else None


def refuse_if_displaced(lab: Lab, lock_id: str) -> None:
    if other := _displaced_by(lab, lock_id):
        raise HostError(f"{other.description}, a copy of this results folder, has taken over the host")


def require(lab: Lab, lock_id: str) -> None:
    refuse_if_displaced(lab, lock_id)
    if not is_held_by(lab, lock_id):
        raise HostError("the host was freed by `benchlab stop`; run the same command to go on")


@contextlib.contextmanager
def _locked(lab: Lab) -> Iterator[None]:
    with lab.marker.open() as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


def _diff(before: HostLock | None, after: HostLock | None) -> Diff:
    return Diff(before.stored() if before else {}, after.stored() if after else {})


def take(lab: Lab, wanted: HostLock, ended: str | None = None) -> Outcome[Locked]:
    """Lock the host, and wait for a start that this study left running.

    `ended` describes a holder that the control node knows to be gone.
    """
    made_root = lab_root.make(lab).changed
    earlier = moved_from(lab, wanted)
    if earlier and earlier.description != ended and not lab.check_mode:
        _refuse_if_alive(lab, earlier)
    with contextlib.nullcontext() if lab.check_mode else _locked(lab):
        current = holder(lab)
        if not earlier or current != earlier:
            refuse_if_taken(lab, wanted)
        is_new = current is None or replace(wanted, since=current.since) != current
        if is_new and not lab.check_mode:
            write_json(lab.lock_file, replace(wanted, since=time.strftime("%Y-%m-%d %H:%M %Z")).stored())
    if lab.check_mode:
        return Outcome(Locked(made_root), made_root or is_new, diff=_diff(current, wanted))
    with callers.calling(lab), processes.work_lock(lab):
        locked = Locked(made_root, lab.server_user.pw_gid, ledger.passwords_needed(lab))
        return Outcome(locked, made_root or is_new, diff=_diff(current, holder(lab)))


def release(lab: Lab, lock_id: str | None = None) -> Outcome[Unlocked]:
    """End whatever the lab runs, and unlock the host. With an id: only if that is the holder."""
    if not lab.state.exists():
        return Outcome(Unlocked())
    with _locked(lab):
        if lock_id and (not is_held_by(lab, lock_id) or _displaced_by(lab, lock_id)):
            return Outcome(Unlocked(is_displaced=is_held_by(lab, lock_id)))
        was_locked, current = lab.lock_file.exists(), None
        with contextlib.suppress(HostError):  # this is how a damaged lock is cleared
            current = holder(lab)
        if lab.check_mode:
            ended = any(processes.running(lab, path.stem) for path in lab.state.glob("*.process"))
        else:
            if current and (pending := lab.pending_results / current.id).is_dir():
                # It tells teardown where these results belong.
                lab.lock_file.replace(pending / lab.lock_file.name)
            lab.lock_file.unlink(missing_ok=True)
            lab.agent_key.unlink(missing_ok=True)
            ended = processes.end(lab, processes.WORKER) | processes.end_children(lab)
    unlocked = Unlocked(ended, lab.huge_pages_found.exists(), untidy_servers=ledger.passwords_needed(lab))
    return Outcome(unlocked, ended or was_locked, diff=_diff(current, None))
