"""Results wait in the outbox until the control node has them."""

from __future__ import annotations

import contextlib
import fcntl
import os
import shutil
import tarfile
from collections.abc import Iterator
from pathlib import Path

from . import lock
from .lab import HostError, Json, Lab

UNFINISHED = ".unfinished"


def _archive(lab: Lab, study: str) -> Path:
    return lab.pending_results / f"{study}.tar.gz"


@contextlib.contextmanager
def _locked(lab: Lab) -> Iterator[None]:
    """Teardown may fetch a study's results while that study's own run does."""
    with contextlib.ExitStack() as stack:
        if lab.pending_results.exists():
            descriptor = os.open(lab.pending_results, os.O_RDONLY)
            stack.callback(os.close, descriptor)
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield


def waiting(lab: Lab) -> dict[str, int]:
    """For each study that has finished measurements here, how many."""
    counts = {
        folder.name: len(list(folder.glob("*/*/attempt-*/cells/[!.]*")))
        for folder in sorted(lab.pending_results.glob("[!.]*"))
        if folder.is_dir()
    }
    return {study: count for study, count in counts.items() if count}


def write_archive(lab: Lab, study: str, archive: Path) -> bool:
    """Every attempt that is waiting, less a measurement that was cut short. False if there is none."""
    folder = lab.pending_results / study
    with _locked(lab):
        attempts = sorted(job.parent for job in folder.glob("*/*/attempt-*/job.json"))
        if not attempts:
            return False
        try:
            with tarfile.open(archive, "w:gz", compresslevel=1) as tar:
                for attempt in attempts:
                    tar.add(attempt, str(attempt.relative_to(folder)), filter=_finished_only)
        except OSError as error:
            archive.unlink(missing_ok=True)
            raise HostError(
                f"cannot pack the results in {folder}: {error.strerror}. They are kept; "
                "make room, and run the same command"
            ) from error
    return True


def pack(lab: Lab, study: str) -> Json:
    archive = _archive(lab, study)
    is_packed = not lab.check_mode and write_archive(lab, study, archive)
    return {
        "changed": False,
        "archive": str(archive) if is_packed else None,
        "huge_pages_held": lab.huge_pages_found.exists(),
    }


def _finished_only(member: tarfile.TarInfo) -> tarfile.TarInfo | None:
    return None if Path(member.name).name.startswith(".") else member


def discard(lab: Lab, study: str, halt: str | None = None) -> Json:
    """Drop what was fetched. `halt` is why the study cannot go on, raised once its results are safe."""
    lock.refuse_if_displaced(lab, study)
    with _locked(lab):
        if not lab.check_mode and (lab.pending_results / study).exists():
            # Renamed first, so that an interruption cannot leave half an attempt to be fetched again.
            fetched = lab.pending_results / ".fetched"
            if fetched.exists():
                shutil.rmtree(fetched)
            (lab.pending_results / study).rename(fetched)
            shutil.rmtree(fetched)
            _archive(lab, study).unlink(missing_ok=True)
    if halt:
        raise HostError(halt)
    return {"changed": True}
