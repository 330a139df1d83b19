"""Keeps perf running beside one run of sysbench."""

from __future__ import annotations

import contextlib
import signal
import subprocess
from collections.abc import Iterator
from pathlib import Path

from .. import processes
from ..lab import HostError
from . import proc, profiler
from .server import Server

_ROLE = "perf"


@contextlib.contextmanager
def recorded(server: Server, folder: Path) -> Iterator[None]:
    """Samples the server while the block runs, and leaves stacks.folded in `folder`."""
    lab = server.lab
    data_file, log_file = lab.scratch / "perf.data", folder / "perf.log"
    try:
        pid = server.pid
        perf = _attach(server, data_file, log_file)
        yield
        perf.send_signal(signal.SIGINT)
        if perf.wait(server.instance.start_seconds) not in (0, -signal.SIGINT):
            raise HostError(f"perf failed: {log_file.read_text(errors='replace').strip()[:600]}")
        profiler.fold(data_file, pid, folder / "stacks.folded")
    finally:
        processes.end(lab, _ROLE)
        data_file.unlink(missing_ok=True)


def _attach(server: Server, data_file: Path, log_file: Path) -> subprocess.Popen[bytes]:
    """The log keeps the refusal of each way that the kernel did not allow."""
    lab = server.lab
    with log_file.open("wb") as log:
        for command in profiler.record_commands(server.pid, proc.allowed_cpus(server.pid), data_file):
            data_file.unlink(missing_ok=True)
            perf = processes.spawn(lab, _ROLE, command, as_server_user=False, cwd=lab.scratch, stdout=log)
            if profiler.attaches(perf, data_file, server.instance.answer_seconds):
                return perf
    raise HostError(profiler.failure(log_file.read_text(errors="replace")))
