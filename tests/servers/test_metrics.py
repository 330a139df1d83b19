"""The lab's metrics against figures taken without it."""

import os
import re
import time
from pathlib import Path

import pytest

from tests.support.lab import MYSQL, Run


def cpu_seconds(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def status_sum(paths, pattern):
    return sum(int(number) for path in paths for number in re.findall(pattern, path.read_text()))


@pytest.fixture(scope="module")
def observed(lab, tmp_path_factory):
    """A measurement, with what /proc showed for mysqld while sysbench was connected."""
    folder = tmp_path_factory.mktemp("metrics")
    process = lab.launch(folder, {"builds": {"mysql": MYSQL}, "axes": {"threads": 4}, "duration": 6})
    client = lab.measuring()
    server, readings = lab.server().pid, []
    while client.is_running() and client.status() != "zombie":
        tasks = list(Path(f"/proc/{server}/task").glob("*/status"))
        readings.append(
            {
                "t": time.monotonic(),
                "cpu": cpu_seconds(server),
                "switches": status_sum(tasks, r"ctxt_switches:\s+(\d+)"),
                "rss": status_sum([Path(f"/proc/{server}/status")], r"VmRSS:\s+(\d+)") * 1024,
            }
        )
        if readings[-1]["t"] - readings[0]["t"] > 5.4:
            break
        time.sleep(0.1)
    output = process.communicate()[0]
    assert process.returncode == 0, output
    [measurement] = Run(0, output, folder / "results").measurements
    return measurement, readings, next((folder / "results").rglob("sysbench.log")).read_text()


@pytest.mark.parametrize(
    ("metric", "reading", "scale"),
    [("cpu_us_per_query", "cpu", 1e6), ("context_switches_per_query", "switches", 1)],
)
def test_cost_per_query_agrees_with_proc(observed, metric, reading, scale):
    measurement, (first, *_, last), _ = observed
    per_second = (last[reading] - first[reading]) / (last["t"] - first["t"])
    assert measurement.metrics[metric] * measurement.metrics["qps"] == pytest.approx(
        per_second * scale, rel=0.2
    )
    assert measurement.metrics[f"host_{metric}"] > measurement.metrics[metric]


def test_peak_rss_agrees_with_proc(observed):
    measurement, readings, _ = observed
    metrics = measurement.metrics
    assert metrics["rss_peak_bytes"] == pytest.approx(max(reading["rss"] for reading in readings), rel=0.03)
    assert metrics["rss_per_pool"] == metrics["rss_peak_bytes"] / (128 * 2**20)
    assert metrics["vsz_peak_bytes"] > metrics["rss_peak_bytes"]


def test_percentiles_from_the_histogram_agree_with_sysbench(observed):
    measurement, _, log = observed
    metrics, printed = measurement.metrics, float(re.search(r"95th percentile: +(\S+)", log)[1])
    assert metrics["latency_p95_ms"] == pytest.approx(printed, abs=0.006)
    assert metrics["latency_p50_ms"] < metrics["latency_p95_ms"] < metrics["latency_p99_ms"]


def test_counters_and_series_cover_the_measured_run_only(observed):
    measurement, _, log = observed
    events = int(re.search(r"transactions: +(\d+)", log)[1])
    assert measurement.details.status_changes()["Com_commit"] == events
    series = measurement.details.series()
    assert len(series["tps"]) in (5, 6)
    assert len(series["rss_bytes"]) >= 6
