"""One run at a time writes to a results folder.

The owner is ansible-playbook's process, but only its short-lived children run this code. A file lock would
end with the child that took it, so the file records the owner's process instead.
"""

import os
import socket
from typing import TypedDict

import psutil

from benchlab.core.errors import BadInputError
from benchlab.core.json_files import read_json, write_json
from benchlab.results.folder import ResultsFolder

_FILE = ".running"
# A process's start time moves a little when the clock is adjusted.
_CLOCK_SLACK_SECONDS = 5


class Owner(TypedDict):
    name: str  # the study's
    machine: str
    pid: int
    started: float


def owner(folder: ResultsFolder) -> Owner | None:
    """The run that is writing there now. One that died leaves its file behind, but owns nothing."""
    try:
        recorded: Owner | None = read_json(folder.path / _FILE)
    except ValueError:  # emptied by a power cut, which its writer did not survive either
        return None
    if not recorded or recorded["machine"] != socket.gethostname():
        return None
    try:
        process = psutil.Process(recorded["pid"])
        is_same = abs(process.create_time() - recorded["started"]) < _CLOCK_SLACK_SECONDS
        return recorded if is_same and process.status() != psutil.STATUS_ZOMBIE else None
    except psutil.NoSuchProcess:
        return None


def refuse_if_owned(folder: ResultsFolder, by_other_than: int | None = None) -> None:
    current = owner(folder)
    if current and current["pid"] != by_other_than:
        raise BadInputError(
            f"{folder.path} is being written by the study {current['name']!r} (process {current['pid']}); "
            "let that finish, or choose another folder with --out"
        )


def take(folder: ResultsFolder, name: str, pid: int) -> None:
    """Call with the folder locked."""
    refuse_if_owned(folder, by_other_than=pid)
    started = psutil.Process(pid).create_time()
    write_json(folder.path / _FILE, Owner(name=name, machine=socket.gethostname(), pid=pid, started=started))


def give_up(folder: ResultsFolder) -> None:
    current = owner(folder)
    if not current or current["pid"] == os.getppid():
        (folder.path / _FILE).unlink(missing_ok=True)
