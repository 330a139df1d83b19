"""Finds sysbench, and checks that it can talk to MySQL."""

from __future__ import annotations

import re
from pathlib import Path

from ..installed import InstalledSysbench
from ..lab import HostError, Lab
from ..programs import output
from .piece import Piece


def describe(_lab: Lab, piece: Piece, home: Path) -> InstalledSysbench:
    program = (home if piece.folder else Path("/usr")) / "bin/sysbench"
    printed = output(program, "--version")
    version = re.match(r"sysbench (\d\S*)", printed)
    if not version:
        raise HostError(f"{program} is not sysbench: for --version it prints {printed[:200]!r}")
    if "--mysql-socket" not in output(program, "--help"):
        raise HostError(f"{program} was built without its MySQL driver")
    return {"path": str(program), "version": version[1]}
