"""`plan` and `report` at 10,000 cells against 1,000. The cells are copies of one real measurement."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

from benchlab.plan.load import load_plan
from benchlab.results.folder import ResultsFolder
from benchlab.results.model import Status
from benchlab.results.reader import read_study
from benchmarks.bench import COMMAND, TINY_DATA, Bench

ROUNDS = 2


def _matrix(cells: int) -> dict[str, object]:
    axes = {
        "allocator": ["glibc", "jemalloc", "tcmalloc", "mimalloc"],
        "mysqld.innodb_io_capacity": list(range(200, 200 + cells // 40)),
        "threads": list(range(1, 11)),
    }
    return {"axes": axes, "dataset": TINY_DATA, "duration": 10, "rounds": ROUNDS}


def _with_threads(raw: Path, count: str) -> Path:
    """A log that disagrees with its cell is invalid, and is judged in less time."""
    copy = shutil.copytree(raw, raw.parents[2] / f"threads-{count}", dirs_exist_ok=True)
    log = copy / "sysbench.log"
    log.write_text(re.sub(r"Number of threads: \d+", f"Number of threads: {count}", log.read_text()))
    return copy


def _multiply(real: Path, matrix: Path, target: Path) -> None:
    plan, folder = load_plan(str(matrix)), ResultsFolder(target)
    folder.create(matrix.stem)
    folder.store_matrix(plan.matrix)
    [attempt] = real.glob("hosts/*/*/*/attempt-1")
    job, host = json.loads((attempt / "job.json").read_text()), folder.host("localhost")
    [cell], [raw] = job["cells"], attempt.glob("cells/*")
    by_threads = {count: _with_threads(raw, count) for count in plan.values("threads")}
    for number in range(1, ROUNDS + 1):
        for variant in plan.variants:
            copy = host / f"round-{number:03}" / variant.folder / "attempt-1"
            cells = [{**cell, "axes": each.labels, "folder": each.folder} for each in variant.clients]
            for named in cells:
                source = by_threads[named["axes"]["threads"]]
                shutil.copytree(source, copy / "cells" / named["folder"], copy_function=os.link)
            for name in ("my.cnf", "variables.json"):
                shutil.copyfile(attempt / name, copy / name)
            (copy / "job.json").write_text(
                json.dumps({**job, "round": number, "axes": variant.axes, "cells": cells})
            )
    shutil.copyfile(real / "hosts/localhost/facts.json", host / "facts.json")


def _cost(*arguments: object) -> tuple[float, int]:
    """CPU seconds, and peak memory in MB."""
    process = subprocess.Popen([*COMMAND, *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"benchlab {arguments[0]} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss // 1000


def ten_times_the_cells(bench: Bench) -> str:
    real = bench.run("seed", {"dataset": TINY_DATA, "duration": 10, "rounds": 1})
    costs = []
    for cells in (1000, 10_000):
        matrix, results = bench.matrix(f"cells-{cells}", _matrix(cells)), bench.folder / f"cells-{cells}"
        _multiply(real, matrix, results)
        if cells == 1000 and {m.status for m in read_study(results).measurements} != {Status.OK}:
            raise SystemExit("not every copied measurement is ok")
        page = results / "report.html"
        costs.append({"plan": _cost("plan", matrix), "report": _cost("report", results, "-o", page)})
    small, large = costs
    figures = (
        f"{name} {large[name][0] / small[name][0]:.1f} x "
        f"({large[name][0]:.1f} s against {small[name][0]:.1f} s), "
        f"{large[name][1]} MB"
        for name in small
    )
    return f"{'; '.join(figures)}; a page of {page.stat().st_size / 1e6:.0f} MB"
