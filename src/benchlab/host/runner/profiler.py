"""Samples mysqld with perf, and folds the samples into counts by call stack."""

from __future__ import annotations

import os
import re
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from ..lab import HostError

# Release builds have no frame pointers, so each sample carries a copy of the stack to unwind later.
STACK_BYTES = 32768
# Over all of the server's CPUs, which keeps the file's growth near 16 MB a second on any host.
SAMPLES_PER_SECOND = 500
UNNAMED = "(unnamed)"

_FRAME = re.compile(r"\s+[0-9a-f]+ (?P<symbol>.*?) \((?P<file>[/\[].*|inlined)\)")
_PARANOID = Path("/proc/sys/kernel/perf_event_paranoid")


def record_command(pid: int, data_file: Path) -> list[str]:
    """Records until it gets SIGINT."""
    # Odd, so as not to fall in step with the server's timers.
    frequency = SAMPLES_PER_SECOND // len(os.sched_getaffinity(pid)) | 1
    # The default buffer holds 16 such samples, and only root may always lock a larger one.
    buffer = ["--mmap-pages=4M"] if os.geteuid() == 0 else []
    return [
        *("perf", "record", "--event=cpu-clock", f"--freq={frequency}", f"--call-graph=dwarf,{STACK_BYTES}"),
        # The cache would leave a copy of mysqld in the user's home.
        *("--no-buildid-cache", "--no-buildid", f"--pid={pid}", f"--output={data_file}"),
        *buffer,
    ]


def wait_until_attached(perf: subprocess.Popen[bytes], data_file: Path, seconds: float) -> None:
    """Call before clients connect: a thread that starts while perf is attaching is never sampled."""
    deadline = time.monotonic() + seconds
    # perf writes its first bytes once it has attached. If it gave up, its exit status says so.
    while perf.poll() is None and not (data_file.exists() and data_file.stat().st_size):
        if time.monotonic() > deadline:
            raise HostError(f"perf did not attach to mysqld within {seconds:.0f} s")
        time.sleep(0.02)


def fold(data_file: Path, folded_file: Path) -> None:
    """Write a line `outer [library];inner [library] COUNT` for each stack."""
    command = ["perf", "script", "--force", "--no-inline", "--fields=tid,ip,sym,dso", f"--input={data_file}"]
    with tempfile.TemporaryFile("w+", errors="replace") as complaints:
        try:
            perf = subprocess.Popen(
                command, stdout=subprocess.PIPE, stderr=complaints, encoding="utf-8", errors="replace"
            )
        except FileNotFoundError as error:
            raise HostError("perf is not installed; install it, or set `profile: false`") from error
        with perf:
            counts = Counter(stacks(perf.stdout or ()))
        if perf.returncode or not counts:
            complaints.seek(0)
            raise HostError(_failure(" ".join(complaints.read(1000).split())))
    with folded_file.open("w", encoding="utf-8") as file:
        file.writelines(f"{stack} {count}\n" for stack, count in counts.most_common())


def stacks(perf_script: Iterable[str]) -> Iterator[str]:
    """A sample is a line with its thread, a line for each frame from the innermost, and an empty line."""
    frames: list[str] = []
    in_sample = False
    for line in perf_script:
        if frame := _FRAME.fullmatch(line.rstrip()):
            frames.append(_frame_name(frame["symbol"], frame["file"]))
        elif line.strip():
            in_sample = True
        elif in_sample:
            # A sample that could not be unwound still used the CPU, and so counts in every share.
            yield ";".join(reversed(frames)) or _frame_name("[unknown]", "[unknown]")
            frames, in_sample = [], False


def _frame_name(symbol: str, file: str) -> str:
    library = (
        "kernel" if file.startswith("[kernel") else Path(file.removesuffix(" (deleted)")).name.strip("[]")
    )
    name = UNNAMED if symbol == "[unknown]" else symbol
    return f"{name} [{library}]".replace(";", ":")


def _failure(words: str) -> str:
    message = f"perf gave no samples ({words or 'it reported no error'})."
    paranoid = int(_PARANOID.read_text()) if _PARANOID.exists() else None
    if paranoid is not None and paranoid > 1:
        message += f" kernel.perf_event_paranoid is {paranoid}; for users other than root, set it to 1."
    return f"{message} In a container, the perf_event_open call must be allowed."
