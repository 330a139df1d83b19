"""Runs the host's programs."""

from __future__ import annotations

import os
import subprocess
from pathlib import Path

from .lab import HostError


def attempt(
    *command: str | Path, cwd: Path | None = None, timeout: int | None = 120, **env: str
) -> tuple[int, str, str]:
    """The exit status, output and errors of a program."""
    try:
        done = subprocess.run(
            command,
            cwd=cwd,
            env={**os.environ, "LC_ALL": "C", **env},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=timeout,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise HostError(f"{command[0]} did not end within {timeout} s") from None
    return done.returncode, done.stdout, done.stderr


def output(*command: str | Path, cwd: Path | None = None, timeout: int = 120, **env: str) -> str:
    """What a program that must succeed prints."""
    status, printed, errors = attempt(*command, cwd=cwd, timeout=timeout, **env)
    if status:
        cause = "\n".join((errors.strip() or printed.strip()).splitlines()[-5:])
        raise HostError(f"{command[0]} failed with status {status}: {cause}")
    return printed
