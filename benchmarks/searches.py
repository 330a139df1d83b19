"""The lab time that the searches take, and what `tune` finds against a grid and against others' advice."""

import json
import math
import os
import re
import shlex
import subprocess
from collections import defaultdict
from pathlib import Path
from statistics import fmean
from typing import Any

from benchlab.core import units
from benchlab.results.figures.resources import FULL_POOL
from benchlab.results.model import Status
from benchlab.results.reader import read_study
from benchlab.stats.compare import compare_within
from benchmarks.bench import Bench, timed

CHECKOUT = Path(__file__).parents[1]
RELEASE = "99bdd07"
UPGRADE = {
    "builds": {
        "old": {"flavor": "mysql", "version": "8.0.33", "source": "conda"},
        "new": {"flavor": "mysql", "version": "8.4.2", "source": "conda"},
    },
    "axes": {"workload": "point-query", "threads": 4},
    "dataset": {"tables": 2, "rows": 2000},
    "duration": 1,
}
MEMORY_LIMIT = "800M"
CRAMPED = {"innodb_buffer_pool_size": "16M", "innodb_redo_log_capacity": "8M"}
STARVED: dict[str, Any] = {
    "axes": {"workload": "write-only", "threads": 4},
    "dataset": {"tables": 2, "rows": 200_000},
    "objective": {"limits": {"rss_peak_bytes": MEMORY_LIMIT}},
    "duration": 2,
}
GRID = {
    "innodb_buffer_pool_size": ["16M", "64M", "128M", "256M", "512M"],
    "innodb_redo_log_capacity": ["8M", "32M", "64M", "128M"],
    "innodb_io_capacity": ["200", "2000", "10000"],
    "innodb_adaptive_hash_index": ["ON", "OFF"],
}
ROUNDS, FINAL_ROUNDS = 3, 10


def rounds_to_settle(_: Bench) -> str:
    test = "tests/unit/test_simulations.py::test_auto_settles_a_large_loss_in_a_third_of_the_rounds"
    printed = subprocess.run(["pytest", "-qs", test], cwd=CHECKOUT, capture_output=True, text=True).stdout
    [(auto, by_width)] = re.findall(r"(\S+) against (\S+)", printed)
    return f"{float(auto) / float(by_width):.2f} x the rounds of `precision: 2%` ({auto} against {by_width})"


def explain(bench: Bench) -> str:
    """The example of docs/explain.md. Neither side is charged for installing and loading."""
    release = bench.folder / RELEASE
    release.mkdir()
    archive = subprocess.check_output(["git", "archive", RELEASE], cwd=CHECKOUT)
    subprocess.run(["tar", "--extract"], cwd=release, input=archive, check=True)
    matrix = bench.matrix("upgrade", UPGRADE)

    def search(name: str, env: dict[str, str]) -> tuple[float, str]:
        bench.command("provision", matrix, env=env)
        printed: list[str] = []
        options = ["--metric=rss_peak_bytes", "--format=json", f"--out=results/{name}"]
        seconds = timed(lambda: printed.append(bench.command("explain", matrix, *options, env=env)))
        found = json.loads(printed[0])
        causes = ", ".join(f"{' and '.join(each['options'])} {each['share']:.0%}" for each in found["causes"])
        return seconds, f"{seconds:.0f} s, {found['starts']} starts, {causes}"

    then, its_answer = search("then", {**os.environ, "PYTHONPATH": str(release / "src")})
    now, answer = search("now", dict(os.environ))
    return f"{now / then:.2f} x {RELEASE} ({answer}; against {its_answer})"


def tune(bench: Bench) -> str:
    """Each way's choice is measured again, since the best of a noisy grid is partly luck."""
    matrix = bench.matrix("starved", {**STARVED, "mysqld": CRAMPED, "tune": GRID, "rounds": ROUNDS})
    tuned = json.loads(bench.command("tune", matrix, "--format=json"))
    chosen = {
        "untuned": CRAMPED,
        "tune": {**CRAMPED, **{name: each["tuned"] for name, each in tuned["changes"].items()}},
        "MySQLTuner": _advised(bench, _advised(bench, CRAMPED)),  # it sizes the log by the pool that it sees
        "dedicated": {"innodb_dedicated_server": "ON"},
        "grid": _best_of_grid(bench),
    }
    configs = {name: {"mysqld": options} for name, options in chosen.items()}
    study = read_study(bench.run("choices", {**STARVED, "configs": configs, "rounds": FINAL_ROUNDS}))
    starts = ROUNDS * math.prod(map(len, GRID.values()))
    lines = [f"{tuned['starts'] / starts:.2f} x the grid's starts ({tuned['starts']} against {starts})"]
    for row in compare_within(study, {"config": "tune"}).judged_variants:
        name, (low, high) = row.cell["config"], row.bounds or (math.nan, math.nan)
        memory = max(m.metrics[FULL_POOL] for m in study.measurements if m.cell["config"] == name)
        lines.append(
            f"{name}: {row.ratio:.2f} x tune's qps ({low:.2f} to {high:.2f}), "
            f"{memory / 2**20:,.0f} MiB with a full pool, {chosen[name]}"
        )
    return "\n  ".join([*lines, f"tune: {chosen['tune']}"])


def _best_of_grid(bench: Bench) -> dict[str, str]:
    axes = {**STARVED["axes"], **{f"mysqld.{name}": values for name, values in GRID.items()}}
    results = bench.run("grid", {**STARVED, "axes": axes, "rounds": ROUNDS})
    speeds: dict[tuple[str, ...], list[float]] = defaultdict(list)
    for m in read_study(results).measurements:
        passes = m.status is Status.OK and m.metrics[FULL_POOL] <= units.size(MEMORY_LIMIT)
        speeds[tuple(m.cell[f"mysqld.{name}"] for name in GRID)].append(m.metrics["qps"] * passes)
    best = max(speeds, key=lambda values: fmean(speeds[values]) * all(speeds[values]))
    return dict(zip(GRID, best, strict=True))


def _advised(bench: Bench, options: dict[str, str]) -> dict[str, str]:
    """With the sizes that MySQLTuner names once the server has had the load. It is told the memory limit."""
    said = bench.command("up", bench.matrix("advice", {**STARVED, "mysqld": options}))
    [load] = re.findall(r"^\s*(\S*sysbench .*)", said, re.MULTILINE)
    subprocess.run(shlex.split(load.replace("SCRIPT", "oltp_write_only")), capture_output=True, check=True)
    [socket] = re.findall(r"--mysql-socket=(\S+)", load)
    limit = str(units.size(MEMORY_LIMIT) >> 20)
    # Its --socket adds a port, which the client then prefers. It looks for no update unless it is asked to.
    (login := bench.folder / "login.cnf").write_text(f"[client]\nuser = root\nsocket = {socket}\n")
    tuner = ["mysqltuner", f"--defaults-file={login}", f"--forcemem={limit}", "--noask", "--nocolor"]
    advice = subprocess.run(tuner, capture_output=True, text=True, check=True).stdout
    bench.command("stop")
    sizes = re.findall(r"^\s+(innodb_\w+) (?:should be )?\(>?= ?([\d.]+)([MG])\)", advice, re.MULTILINE)
    mib = {name: math.ceil(float(amount) * (1024 if unit == "G" else 1)) for name, amount, unit in sizes}
    if each_of_two := mib.pop("innodb_log_file_size", 0):
        mib["innodb_redo_log_capacity"] = max(2 * each_of_two, 8)
    return {**options, **{name: f"{amount}M" for name, amount in mib.items()}}
