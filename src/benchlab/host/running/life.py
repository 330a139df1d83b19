"""Tells one server from another and one of its starts from the next, and finds its process."""

from __future__ import annotations

import socket
from dataclasses import dataclass
from pathlib import Path

import psutil

from ...core.names import digest
from ..records.evidence import Life
from ..server import proc, queries
from ..server.queries import Query

RESTARTED = "restarted"
REPLACED = "was replaced by another server, as in a failover"
_SECONDS_UNTIL_UPTIME_COUNTS = 30
# Uptime comes in whole seconds, and so does the clock that it is taken from.
_SAME_START_SECONDS = 2


def life_of(query: Query) -> Life:
    shown = queries.variables(query)
    [(_, uptime)] = query("SHOW GLOBAL STATUS LIKE 'Uptime'")
    [(now,)] = query("SELECT UNIX_TIMESTAMP()")
    # MariaDB has no uuid.
    identity = shown.get("server_uuid") or [shown.get(n) for n in ("hostname", "datadir", "server_id")]
    return {"server": digest(identity), "started": int(now) - int(uptime)}


def change(before: Life, after: Life) -> str:
    """What the server did in between; empty if it ran on."""
    if before["server"] != after["server"]:
        return REPLACED
    return RESTARTED if abs(after["started"] - before["started"]) > _SAME_START_SECONDS else ""


@dataclass(frozen=True)
class FoundProcess:
    pid: int

    def complaints(self) -> list[str]:
        return []


def process_of(variables: dict[str, str], life: Life) -> FoundProcess | None:
    """If it is on this host and can be read. A tunnel or a container may lead to a twin of a local server."""
    if variables.get("hostname") != socket.gethostname():
        return None
    try:
        pid = int(Path(variables["datadir"], variables["pid_file"]).read_text())
        if abs(psutil.Process(pid).create_time() - life["started"]) > _SECONDS_UNTIL_UPTIME_COUNTS:
            return None
        return FoundProcess(pid) if proc.code_files(pid) and proc.environment(pid) else None
    except (OSError, KeyError, ValueError, psutil.Error):
        return None
