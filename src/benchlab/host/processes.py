"""Starts processes, and ends only those: each is recorded by id, start time and boot."""

from __future__ import annotations

import contextlib
import fcntl
import os
import resource
import signal
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from ..core.json_files import read_json, write_json
from .lab import HostError, Lab

WORKER = "worker"
AGENT = "agent"
_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
# Freeing hundreds of gigabytes takes the kernel a while.
_SECONDS_TO_DIE = 300


def boot_id() -> str:
    return Path("/proc/sys/kernel/random/boot_id").read_text().strip()


def identity(pid: int) -> str | None:
    """What tells this process from a later one with its id. None once it has ended."""
    try:
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    except (FileNotFoundError, ProcessLookupError):
        return None
    state, threads, started = fields[0], fields[17], fields[19]
    return None if state in "ZX" and int(threads) <= 1 else f"{boot_id()}/{started}"


def _record_file(lab: Lab, role: str) -> Path:
    return lab.state / f"{lab.role_prefix}{role}.process"


def record(lab: Lab, role: str, pid: int) -> None:
    write_json(_record_file(lab, role), {"pid": pid, "identity": identity(pid)})


def running(lab: Lab, role: str) -> int | None:
    recorded = read_json(_record_file(lab, role))
    if recorded and recorded["identity"] and identity(recorded["pid"]) == recorded["identity"]:
        return int(recorded["pid"])
    return None


def spawn(
    lab: Lab,
    role: str,
    command: Sequence[str],
    *,
    env: Mapping[str, str] | None = None,
    cpus: Sequence[int] | None = None,
    as_server_user: bool = True,
    **popen: Any,
) -> subprocess.Popen[bytes]:
    """Start a process in its own session, with none of the caller's environment."""
    for limit in (resource.RLIMIT_NOFILE, resource.RLIMIT_NPROC, resource.RLIMIT_MEMLOCK):
        resource.setrlimit(limit, (resource.getrlimit(limit)[1],) * 2)
    if as_server_user and os.geteuid() == 0:
        popen.update(user=lab.server_user.pw_uid, group=lab.server_user.pw_gid, extra_groups=[])
    try:
        process = subprocess.Popen(
            command,
            env={"PATH": _PATH, "HOME": str(lab.run), "LC_ALL": "C", **(env or {})},
            cwd=popen.pop("cwd", lab.run),
            stdin=subprocess.DEVNULL,
            stderr=subprocess.STDOUT,
            start_new_session=True,
            preexec_fn=(lambda: os.sched_setaffinity(0, cpus)) if cpus else None,
            **popen,
        )
    except OSError as error:
        raise HostError(f"{lab.server_user.pw_name} cannot run {command[0]}: {error.strerror}") from error
    record(lab, role, process.pid)
    return process


def detach(lab: Lab, work: Callable[[], None]) -> None:
    """Do the work in a daemon. Ansible removes the module's files, so every import must be done by now."""
    if child := os.fork():
        os.waitpid(child, 0)
        return
    try:
        os.setsid()
        if not os.fork():
            signal.signal(signal.SIGHUP, signal.SIG_IGN)
            os.chdir(lab.root)
            for stream in (0, 1, 2):
                os.dup2(os.open(os.devnull, os.O_RDWR), stream)
            work()
    finally:
        os._exit(0)


def wait_for_exit(lab: Lab, role: str, seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while running(lab, role):
        if time.monotonic() > deadline:
            return False
        time.sleep(0.02)
    return True


def end(lab: Lab, role: str) -> bool:
    """Kill the recorded process, with the children in its group. True if it was running."""
    pid = running(lab, role)
    if pid:
        with contextlib.suppress(ProcessLookupError):
            (os.killpg if os.getpgid(pid) == pid else os.kill)(pid, signal.SIGKILL)
        if not wait_for_exit(lab, role, _SECONDS_TO_DIE):
            raise HostError(f"the lab's {role} (process {pid}) does not end; the disk may be hung")
    elif recorded := read_json(_record_file(lab, role)):
        _end_orphans(lab, recorded["pid"])
    _record_file(lab, role).unlink(missing_ok=True)
    return pid is not None


def _end_orphans(lab: Lab, group: int) -> None:
    """What a process that has ended left in its group. The id may be another's by now, hence the folder."""
    for entry in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(ProcessLookupError, FileNotFoundError, PermissionError):
            if os.getpgid(int(entry.name)) != group:
                continue
            folder = (entry / "cwd").readlink()
            if folder.is_relative_to(lab.root.resolve()) and not folder.is_relative_to(
                lab.instances.resolve()
            ):
                os.kill(int(entry.name), signal.SIGKILL)


def end_children(lab: Lab) -> bool:
    recorded = lab.state.glob(f"{lab.role_prefix}*.process")
    roles = [path.stem.removeprefix(lab.role_prefix) for path in recorded if path.stem != WORKER]
    # First, or it would report its sysbench's death as a result. It is no work that was cut short.
    end(lab, AGENT)
    return any([end(lab, role) for role in roles])  # noqa: C419 - every one must be ended


@contextlib.contextmanager
def lock(path: Path) -> Iterator[None]:
    """Waits without polling. A forked child keeps the lock."""
    with path.open("a") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


def work_lock(lab: Lab) -> contextlib.AbstractContextManager[None]:
    """Wait until nothing is being measured or loaded."""
    return lock(lab.state / "work.lock")


@contextlib.contextmanager
def working(lab: Lab) -> Iterator[None]:
    """Be the process that `stop` ends first, along with the copy or compiler that it may be running."""
    if os.getpgrp() != os.getpid():
        os.setpgid(0, 0)
    record(lab, WORKER, os.getpid())
    try:
        yield
    finally:
        _record_file(lab, WORKER).unlink(missing_ok=True)


@contextlib.contextmanager
def as_worker(lab: Lab) -> Iterator[None]:
    """For long work, which must never overlap a measurement."""
    if lab.check_mode or not lab.state.exists():
        yield
        return
    with work_lock(lab), working(lab):
        yield
