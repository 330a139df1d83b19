"""python -m benchmarks [NAME ...]"""

import sys
import tempfile
from pathlib import Path

from benchmarks import against_scripts, idle_cost, replay, running_servers, scale, searches, slices
from benchmarks.bench import Bench

BENCHMARKS = {
    "loop": against_scripts.shell_loop,
    "start": against_scripts.one_more_start,
    "short-start": against_scripts.one_more_short_start,
    "rounds": searches.rounds_to_settle,
    "explain": searches.explain,
    "tune": searches.tune,
    "cpu": idle_cost.cpu_while_measuring,
    "replay-cpu": replay.generator_cpu,
    "replay-long": replay.long_log,
    "answers": replay.answers_share,
    "scale": scale.ten_times_the_cells,
    "running-twins": running_servers.false_alarms,
    "slices": slices.reads,
    "slices-writes": slices.writes,
    "slices-disk": slices.disk_reads,
    "slices-twins": slices.false_alarms,
}

with tempfile.TemporaryDirectory(prefix="benchlab-bench-") as folder:
    bench = Bench(Path(folder))
    try:
        for name in sys.argv[1:] or BENCHMARKS:
            print(f"{name}: {BENCHMARKS[name](bench)}", flush=True)
    finally:
        bench.command("teardown")
