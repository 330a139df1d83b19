"""The lab's wall time against by_hand.sh, with the same server, options and client."""

import os
import subprocess
from collections.abc import Callable
from pathlib import Path
from statistics import fmean

from benchlab.results.reader import read_study
from benchmarks.bench import TINY_DATA, Bench, timed

ALLOCATORS = ["glibc", "jemalloc", "tcmalloc"]
# As the lab sets them. Both sides also load with this durability.
OPTIONS = (
    "--skip-networking --skip-log-bin --loose-mysqlx=OFF --tls-version= --innodb-buffer-pool-size=2G "
    "--innodb-buffer-pool-load-at-startup=OFF --innodb-buffer-pool-dump-at-shutdown=OFF "
    "--innodb-flush-log-at-trx-commit=0"
)
AXES = {"buffer_pool": "2G", "threads": 8}
MYSQLD = {"innodb_flush_log_at_trx_commit": 0}
# A single start varies by a second or two, which is a third of the allowance.
TIMED_STARTS = 3
TIMED_SHORT_STARTS = 20


def by_hand(bench: Bench, name: str, client: str, **more: str) -> Callable[[str], str]:
    """Also provisions the host, which neither side is charged for."""
    bench.command(
        "provision", bench.matrix("software", {"axes": {"allocator": ALLOCATORS}, "dataset": TINY_DATA})
    )
    base = next(bench.root.glob("builds/mysql-*"))
    env = {
        **os.environ,
        "BASE": str(base),
        "DIR": str(bench.folder / name),
        "OPTIONS": OPTIONS,
        "CLIENT": client,
        **more,
    }

    def script(verb: str) -> str:
        done = subprocess.run(
            [Path(__file__).with_name("by_hand.sh"), verb], env=env, capture_output=True, text=True
        )
        if done.returncode or "FATAL" in done.stdout:
            raise SystemExit(done.stdout + done.stderr)
        return done.stdout

    script("init")
    return script


def shell_loop(bench: Bench) -> str:
    client = "oltp_read_write --tables=4 --table-size=1000000 --threads=8 --time=10"
    load_threads = min(4, len(os.sched_getaffinity(0)))
    script = by_hand(bench, "loop", client, ROUNDS="3", LOAD_THREADS=str(load_threads))
    axes = {**AXES, "allocator": ALLOCATORS, "workload": "read-write"}
    matrix = {
        "axes": axes,
        "mysqld": MYSQLD,
        "dataset": {"tables": 4, "rows": "1M"},
        "duration": 10,
        "rounds": 3,
    }
    lab, loop = timed(lambda: bench.run("loop", matrix)), timed(lambda: script("loop"))
    return f"{lab / loop:.2f} x the shell loop ({lab:.0f} s against {loop:.0f} s)"


def one_more_start(bench: Bench) -> str:
    size = f"--tables={TINY_DATA['tables']} --table-size={TINY_DATA['rows']}"
    script = by_hand(bench, "once", f"oltp_read_only {size} --threads=8 --time=60")
    script("prepare")
    matrix = {
        "axes": {**AXES, "workload": "read-only"},
        "mysqld": MYSQLD,
        "dataset": TINY_DATA,
        "duration": 60,
    }
    # From one start's beginning to the next one's is all that a further start costs.
    results = bench.run("start", {**matrix, "rounds": TIMED_STARTS + 1})
    first, *_, last = sorted(m.began or 0 for m in read_study(results).measurements)
    lab = (last - first) / TIMED_STARTS
    bare = fmean(timed(lambda: script("once")) for _ in range(TIMED_STARTS))
    return f"{lab / bare:.3f} x a bare script ({lab:.1f} s against {bare:.1f} s)"


def one_more_short_start(bench: Bench) -> str:
    """Short starts share their trips to the host, so this takes the difference between two whole studies."""
    size = f"--tables={TINY_DATA['tables']} --table-size={TINY_DATA['rows']}"
    script = by_hand(bench, "short", f"oltp_read_only {size} --threads=8 --time=1")
    script("prepare")
    matrix = {"mysqld": MYSQLD, "dataset": TINY_DATA, "duration": 1}

    def study_seconds(variants: int, rounds: int) -> float:
        axes = {**AXES, "workload": "read-only", "mysqld.wait_timeout": [600 + n for n in range(variants)]}
        keys = {**matrix, "axes": axes, "rounds": rounds}
        bench.command("provision", bench.matrix("short", keys))
        return timed(lambda: bench.run(f"short-{variants}-{rounds}", keys))

    figures = []
    for variants in (1, 2):
        longer = study_seconds(variants, 2 + TIMED_SHORT_STARTS // variants)
        lab = (longer - study_seconds(variants, 2)) / TIMED_SHORT_STARTS
        bare = fmean(timed(lambda: script("once")) for _ in range(TIMED_SHORT_STARTS // 2))
        figures.append(f"{lab / bare:.2f} x with {variants} in a round ({lab:.1f} s against {bare:.1f} s)")
    return ", ".join(figures)
