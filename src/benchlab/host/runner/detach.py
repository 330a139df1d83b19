"""Runs a start apart from SSH, so that a lost connection loses nothing."""

from __future__ import annotations

import os
import signal
import traceback
from pathlib import Path

from ...core.json_files import read_json, write_json
from .. import lock, pending_results, processes
from ..lab import HostError, Json, Lab
from .data import Data
from .failures import DiskFullError, HaltError, is_disk_full, is_out_of_room
from .start import run_start


def measure(lab: Lab, job: Json, my_cnf: str) -> Json:
    """Launch the runner, wait once, and pack what it wrote. `halt` says why the study cannot go on.

    When SSH is retried, the same job comes again. That call only waits and packs.
    """
    ending = lab.state / "ending.json"
    # The first call may outlive its connection, and must not repack while the retry's archive is fetched.
    with processes.lock(lab.state / "measure.lock"):
        with processes.work_lock(lab):
            lock.require(lab, job["lease"])
            if not any((lab.pending_results / job["lease"] / job["folder"]).glob("attempt-*/job.json")):
                _launch(lab, job, my_cnf, ending)
        with processes.work_lock(lab):
            ended = read_json(ending) or {
                "halt": "the start was stopped, or its runner was killed; run the same command to go on"
            }
            if (lock.holder(lab) or {}).get("id") == job["lease"]:
                processes.end_children(lab)
            return {**pending_results.pack(lab, job["lease"]), **ended, "changed": True}


def _launch(lab: Lab, job: Json, my_cnf: str, ending: Path) -> None:
    # The start before this one has been filed.
    pending_results.discard(lab, job["lease"])
    if is_disk_full(lab):
        raise HostError(str(DiskFullError(lab.root)))
    Path(job["server"]["my_cnf"]).write_text(my_cnf, encoding="utf-8")
    ending.unlink(missing_ok=True)
    if child := os.fork():
        os.waitpid(child, 0)
    else:
        _run_as_daemon(lab, job, ending)


def _run_as_daemon(lab: Lab, job: Json, ending: Path) -> None:
    """Never returns. Ansible removes the module's files, but every import is done by now."""
    try:
        os.setsid()
        if os.fork():
            return
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
        os.chdir(lab.root)
        for stream in (0, 1, 2):
            os.dup2(os.open(os.devnull, os.O_RDWR), stream)
        with processes.working(lab):
            write_json(ending, {"halt": _run(lab, job)})
    finally:
        os._exit(0)


def _run(lab: Lab, job: Json) -> str | None:
    try:
        # `stop` removes the lease before it looks for this process.
        lock.require(lab, job["lease"])
        run_start(lab, job)
    except Exception as error:  # noqa: BLE001 - the control node reports it
        processes.end_children(lab)
        if is_out_of_room(error):
            # It would be restored anyway, and packing the results needs room.
            Data(lab, job["dataset"]["key"]).drop_working_copy()
            return str(DiskFullError(lab.root))
        return str(error) if isinstance(error, HaltError) else f"the runner failed:\n{traceback.format_exc()}"
    return None
