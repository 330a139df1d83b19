"""Brings home the results that teardown finds on a host."""

import contextlib
import os
import shlex
from dataclasses import dataclass
from pathlib import Path

from benchlab.core.errors import BadInputError
from benchlab.core.outcome import Outcome
from benchlab.core.units import counted
from benchlab.host.pending_results import PendingStudy
from benchlab.results.filing import file_archive, file_copies
from benchlab.results.folder import ResultsFolder
from benchlab.study.ansible.parsed import Parsed
from benchlab.study.holders import Holder

_INCOMPLETE = (
    "these results were fetched by `benchlab teardown`, without the rest of their study or its warnings"
)


@dataclass(frozen=True)
class Located:
    folder: str
    host: str  # the name that the study knows the host by


@dataclass(frozen=True)
class Rescued:
    advice: str


def rescue_folder(study_id: str) -> Path:
    """Not in the cache, which users empty, nor under the default benchlab_root, which teardown removes."""
    state = Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state")
    return state.absolute() / "benchlab" / "rescued" / study_id


def destination(
    pending: Parsed[PendingStudy], host: str, facts: dict[str, object], results_dir: str = ""
) -> Outcome[Located]:
    """The study's own folder if it is on this machine, or else a new one with the same id."""
    holder = Holder.of(pending.lock) if pending.lock else None
    host = (pending.lock.host if pending.lock else None) or host
    candidates = [
        *([Path(results_dir).expanduser()] if results_dir else []),
        *([holder.folder] if holder else []),
        *sorted(Path("results").glob("*")),
        *sorted(Path().glob("*")),
        Path(),
    ]
    for path in candidates:
        if _is_home(ResultsFolder(path), pending.id, host):
            return Outcome(Located(str(path.absolute()), host))
    folder = ResultsFolder(rescue_folder(pending.id))
    folder.create(holder.name if holder else "study", pending.id)
    with folder.locked():
        if not (file := folder.host(host) / "facts.json").exists():
            folder.store(
                file, {"host": host, **facts, "software": {}, "cautions": [f"{host}: {_INCOMPLETE}"]}
            )
    return Outcome(Located(str(folder.path), host))


def _is_home(folder: ResultsFolder, study_id: str, host: str) -> bool:
    # Somebody else's folder, or no results folder at all.
    with contextlib.suppress(BadInputError, OSError):
        knows_host = (folder.host(host) / "facts.json").exists()
        return knows_host and folder.study()["id"] == study_id and os.access(folder.host(host), os.W_OK)
    return False


def file_pending(folder: str, host: str, archive: str) -> Outcome[Rescued]:
    results = ResultsFolder(Path(folder))
    attempts = file_archive(results, host, Path(archive))
    count, study = sum(len(list(attempt.glob("cells/*"))) for attempt in attempts), results.study()
    fetched = f"Fetched {counted(count, 'measurement')} of the study {study['name']!r}"
    if results.path != rescue_folder(study["id"]):
        return Outcome(Rescued(f"{fetched} into {folder}." if count else ""), bool(count))
    advice = (
        f"{fetched}. Its own results folder was not found on this machine, so they are in\n"
        f"  {folder}\n"
        f"Read them with `benchlab report {shlex.quote(folder)}`. "
        "If you resume the study's own folder on this machine, it takes them in."
    )
    return Outcome(Rescued(advice), bool(count))


def take_in(folder: ResultsFolder, host: str) -> list[str]:
    """Adds to a study what teardown had to put elsewhere. Returns what to tell the user."""
    rescued = ResultsFolder(rescue_folder(folder.study()["id"]))
    # With a matrix it has been resumed itself, and is a study of its own.
    if rescued.matrix_file.exists() or not file_copies(folder, host, rescued.host(host)):
        return []
    return [f"the results of {host} that teardown put in {rescued.path} are now in {folder.path} too"]
