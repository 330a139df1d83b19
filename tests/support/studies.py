"""Made-up studies whose true effects are known."""

import math
import random
from dataclasses import replace
from pathlib import Path

from benchlab.matrix.schema import Matrix
from benchlab.plan.variants import Plan
from benchlab.results.model import Details, Measurement, Status, Study

MIB = 2**20


def make_matrix(builds=("old", "new"), **keys):
    builds = {name: {"flavor": "mysql", "version": "8.4.2", "source": "conda"} for name in builds}
    return Matrix.model_validate({"builds": builds, **keys})


def measure(cell, number, qps, host="db1", **more):
    metrics = {"qps": qps, "tps": qps / 16, **more.pop("metrics", {})}
    return Measurement(host, number, cell, Status.OK, metrics=metrics, **more)


def simulate(matrix, effect=lambda cell: 1, noise=0.002, seed=1, drift=0.0, host="db1"):
    """`drift` moves all the variants of a round together."""
    chance, measurements = random.Random(seed), []
    cells = Plan(matrix).cells
    for number in range(1, matrix.rounds.max + 1):
        level = 10_000 * math.exp(chance.gauss(0, drift))
        for cell in cells:
            measurements.append(
                measure(cell, number, level * effect(cell) * math.exp(chance.gauss(0, noise)), host)
            )
    return Study(Path("results"), matrix.name, measurements, matrix, {host: {"kernel": "6.1.0"}})


def changed(study, which, change):
    """`change` gives what a chosen measurement becomes, or None to drop it."""
    measurements = [change(m) if which(m) else m for m in study.measurements]
    return replace(study, measurements=[m for m in measurements if m])


def ended(status, reason):
    return lambda m: replace(m, status=Status(status), reason=reason, metrics={})


class MadeUpDetails(Details):
    def __init__(self, qps=1000.0, rss=300 * MIB, text="ut_allocator", variables=None, seconds=30):
        self.qps, self.rss, self.text, self.variables, self.seconds = qps, rss, text, variables or {}, seconds

    def _wave(self, level):
        return [(t, level * (1 + 0.03 * math.sin(t + level))) for t in range(1, self.seconds + 1)]

    def series(self):
        return {
            "qps": self._wave(self.qps),
            "tps": self._wave(self.qps / 16),
            "rss_bytes": self._wave(self.rss),
        }

    def mutex_waits(self):
        return {"trx_sys_mutex": self._wave(900), self.text: self._wave(200)}

    def folded_stacks(self):
        return {
            "do_command;parse;malloc": 20,
            "do_command;execute;row_search": 70,
            f"do_command;{self.text}": 10,
        }

    def top_symbols(self):
        return [("row_search", 0.7), ("malloc", 0.2), (self.text, 0.1)]

    def proof(self):
        return [{"subject": "allocator", "asked": self.text, "got": self.text, "holds": True, "note": ""}]

    def server_variables(self):
        return self.variables

    def my_cnf(self):
        return f"[mysqld]\ninnodb_buffer_pool_size = 128M\n# {self.text}\n"


def with_everything(study, rss=lambda cell: 300 * MIB, **details):
    """Adds what a live, profiled run has."""

    def fill(m):
        qps, peak = m.metrics["qps"], rss(m.cell) * (1 + m.round / 1000)
        latency = int(m.cell["threads"]) * 16_000 / qps
        metrics = {
            **m.metrics,
            **{
                "latency_avg_ms": latency,
                "latency_p95_ms": 2 * latency,
                "ignored_errors": 0,
                "duration_s": 60,
            },
            **{"rss_peak_bytes": peak, "vsz_peak_bytes": 4 * peak, "rss_per_pool": peak / (128 * MIB)},
            **{"cpu_us_per_query": 1e6 / qps, "context_switches_per_query": 1.2, "allocator_cpu_share": 0.2},
        }
        return replace(m, metrics=metrics, details=MadeUpDetails(qps, peak, **details))

    return changed(study, lambda m: m.status == "ok", fill)


def nightly(level, builds=("pinned", "newest"), upgraded_on=99):
    """Twenty studies from 2026-03-01 on. `level` gets the night and the build."""

    def study(night):
        is_upgraded = night >= upgraded_on

        def dated(m):
            is_new = is_upgraded and m.cell["build"] == "newest"
            return replace(
                m,
                began=1_772_323_200 + night * 86_400 + m.round,
                notes={"server_version": "8.4.3" if is_new else "8.4.2"},
                details=MadeUpDetails(variables={"gtid_mode": "ON" if is_new else "OFF"}),
            )

        made = simulate(make_matrix(builds), lambda cell: level(night, cell["build"]), 0.01, seed=night)
        facts = {"db1": {"kernel": "6.12.0" if is_upgraded else "6.1.0"}}
        return replace(changed(made, bool, dated), folder=Path(f"night-{night}"), facts=facts)

    return [study(night) for night in range(20)]
