"""The CPU that the lab takes from a measurement, with the control node on the same machine."""

import contextlib
import os
import pty
import subprocess
import threading
import time
from collections import Counter
from pathlib import Path

import psutil

from benchmarks.bench import TINY_DATA, Bench

WINDOW_SECONDS = 40


def _cpu_nanoseconds(process: psutil.Process) -> int:
    """From the scheduler, since 10 ms ticks are too coarse for tenths of a percent."""
    return sum(
        int(path.read_text().split()[0]) for path in Path(f"/proc/{process.pid}/task").glob("*/schedstat")
    )


def _drain(terminal: int) -> None:
    with contextlib.suppress(OSError):
        while os.read(terminal, 65536):
            pass


def cpu_while_measuring(bench: Bench) -> str:
    # It writes, so that the backlog is sampled too.
    axes = {"workload": "read-write", "threads": 64}
    matrix = bench.matrix(
        "cpu", {"axes": axes, "dataset": TINY_DATA, "duration": WINDOW_SECONDS + 10, "rounds": 1}
    )
    # On a terminal, so that the progress bar is drawn and paid for.
    terminal, follower = pty.openpty()
    env = {**os.environ, "TERM": "xterm"}
    command = subprocess.Popen(
        bench.command_line("run", matrix), cwd=bench.folder, env=env, stdout=follower, stderr=follower
    )
    threading.Thread(target=_drain, args=(terminal,), daemon=True).start()
    while not any(bench.root.glob("outbox/*/*/*/*/cells/*/sysbench.log")):
        if command.poll() is not None:
            raise SystemExit("the run ended before it measured")
        time.sleep(0.2)
    time.sleep(3)
    own = psutil.Process(command.pid)
    [runner] = [p for p in psutil.process_iter(["cwd"]) if p.info["cwd"] == str(bench.root)]
    parts = {own: "command", **dict.fromkeys(own.children(recursive=True), "Ansible"), runner: "runner"}
    before = {process: _cpu_nanoseconds(process) for process in parts}
    time.sleep(WINDOW_SECONDS)
    used: Counter[str] = Counter()
    for process, part in parts.items():
        used[part] += _cpu_nanoseconds(process) - before[process]
    if command.wait():
        raise SystemExit("the run failed")
    each = ", ".join(f"{part} {amount / 1e9 / WINDOW_SECONDS:.2%}" for part, amount in used.items())
    return f"{used.total() / 1e9 / WINDOW_SECONDS:.2%} of a core ({each})"
