"""Runs a start apart from SSH, so that a lost connection loses nothing."""

from __future__ import annotations

import traceback
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ...core.json_files import read_json, write_json
from ...core.outcome import Outcome
from .. import pending_results, processes
from ..data.snapshot import Data
from ..lab import HostError, Lab
from ..locking import lock
from ..records.job import Job, Start
from ..running import leaving
from .failures import DiskFullError, HaltError, is_disk_full, is_out_of_room
from .slices.together import run_together
from .slices.turns import Turns
from .start import run_start


@dataclass(frozen=True)
class JobEnding:
    archive: str | None
    huge_pages_held: bool
    halt: str | None  # why the study cannot go on


def measure(lab: Lab, job: Job, my_cnfs: list[str]) -> Outcome[JobEnding]:
    """Launch the runner, wait once, and pack what it wrote. There is a my.cnf for each start.

    When SSH is retried, the same job comes again. That call only waits and packs.
    """
    if lab.check_mode:
        return Outcome(JobEnding(None, False, None), changed=True)
    first = job.starts[0]
    ending = lab.state / "ending.json"
    # The first call may outlive its connection, and must not repack while the retry's archive is fetched.
    with processes.lock(lab.state / "measure.lock"):
        with processes.work_lock(lab):
            lock.require(lab, first.lease)
            if not _has_begun(lab, job):
                _launch(lab, job, my_cnfs, ending)
        with processes.work_lock(lab):
            ended = read_json(ending) or {
                "halt": "the start was stopped, or its runner was killed; run the same command to go on"
            }
            warnings: Sequence[str] = ()
            if lock.is_held_by(lab, first.lease):
                processes.end_children(lab)
                try:
                    warnings = leaving.tidy_up(lab).warnings
                except HostError as error:
                    ended["halt"] = "\n".join(filter(None, [ended["halt"], str(error)]))
            packed = pending_results.pack(lab, first.lease).returned
            return Outcome(JobEnding(packed.archive, packed.huge_pages_held, ended["halt"]), True, warnings)


def _has_begun(lab: Lab, job: Job) -> bool:
    """By id, since the job before may have had other cells of the same variant."""
    files = (
        file
        for start in job.starts
        for file in (lab.pending_results / start.lease / start.folder).glob("attempt-*/job.json")
    )
    return any(read_json(file)["id"] in {start.id for start in job.starts} for file in files)


def _launch(lab: Lab, job: Job, my_cnfs: list[str], ending: Path) -> None:
    # The start before this one has been filed.
    pending_results.discard(lab, job.starts[0].lease)
    if is_disk_full(lab):
        raise HostError(str(DiskFullError(lab.root)))
    ending.unlink(missing_ok=True)
    processes.detach(lab, lambda: _run_job(lab, job, my_cnfs, ending))


def _run_job(lab: Lab, job: Job, my_cnfs: list[str], ending: Path) -> None:
    with processes.working(lab):
        if job.starts[0].slices:
            halt = _run_together(lab, job, my_cnfs)
        else:
            halts = (_run(lab, start, my_cnf, None) for start, my_cnf in zip(job.starts, my_cnfs))
            halt = next(filter(None, halts), None)
        write_json(ending, {"halt": halt})


def _run_together(lab: Lab, job: Job, my_cnfs: list[str]) -> str | None:
    try:
        processes.end_children(lab)
        return run_together(lab, job.starts, my_cnfs, _run)
    except (HostError, OSError) as error:
        return f"the runner failed: {error}"


def _run(lab: Lab, start: Start, my_cnf: str, turns: Turns | None) -> str | None:
    try:
        # `stop` removes the lock before it looks for this process.
        lock.require(lab, start.lease)
        Path(start.server.my_cnf).write_text(my_cnf, encoding="utf-8")
        run_start(lab, start, turns)
    except Exception as error:  # noqa: BLE001 - the control node reports it
        processes.end_children(lab)
        if is_out_of_room(error):
            # It would be restored anyway, and packing the results needs room.
            Data(lab, start.dataset.key).drop_working_copy()
            return str(DiskFullError(lab.root))
        return str(error) if isinstance(error, HaltError) else f"the runner failed:\n{traceback.format_exc()}"
    return None
