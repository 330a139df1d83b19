"""Results wait in the outbox until the control node has them."""

from __future__ import annotations

import shutil
import tarfile
from pathlib import Path

from .lab import HostError, Json, Lab

UNFINISHED = ".unfinished"


def _archive(lab: Lab, study: str) -> Path:
    return lab.outbox / f"{study}.tar.gz"


def pack(lab: Lab, study: str) -> Json:
    """One archive of every attempt that is waiting, less a measurement that was cut short."""
    folder, archive = lab.outbox / study, _archive(lab, study)
    attempts = sorted(job.parent for job in folder.glob("*/*/attempt-*/job.json"))
    result = {"changed": False, "archive": None, "huge_pages_held": lab.huge_pages_found.exists()}
    if lab.check_mode or not attempts:
        return result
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
    return {**result, "archive": str(archive)}


def _finished_only(member: tarfile.TarInfo) -> tarfile.TarInfo | None:
    return None if Path(member.name).name.startswith(".") else member


def discard(lab: Lab, study: str, halt: str | None = None) -> Json:
    """Drop what was fetched. `halt` is why the study cannot go on, raised once its results are safe."""
    if not lab.check_mode and (lab.outbox / study).exists():
        # Renamed first, so that an interruption cannot leave half an attempt to be fetched again.
        fetched = lab.outbox / ".fetched"
        if fetched.exists():
            shutil.rmtree(fetched)
        (lab.outbox / study).rename(fetched)
        shutil.rmtree(fetched)
        _archive(lab, study).unlink(missing_ok=True)
    if halt:
        raise HostError(halt)
    return {"changed": True}
