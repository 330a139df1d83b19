"""The lab's metrics against figures taken without it."""

import os
import re
import time
from pathlib import Path

import pymysql
import pytest

from tests.support.lab import MYSQL, Run


def cpu_seconds(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def status_sum(paths, pattern):
    return sum(int(number) for path in paths for number in re.findall(pattern, path.read_text()))


def read_proc(pid, connection):
    cursor = connection.cursor()
    cursor.execute("SHOW GLOBAL STATUS LIKE 'Questions'")
    return {
        "queries": int(cursor.fetchone()[1]),
        "cpu": cpu_seconds(pid),
        "switches": status_sum(Path(f"/proc/{pid}/task").glob("*/status"), r"ctxt_switches:\s+(\d+)"),
        "rss": status_sum([Path(f"/proc/{pid}/status")], r"VmRSS:\s+(\d+)") * 1024,
    }


@pytest.fixture(scope="module")
def observed(lab, tmp_path_factory):
    """A measurement, with what /proc showed for mysqld while sysbench was connected."""
    folder = tmp_path_factory.mktemp("metrics")
    process = lab.launch(folder, {"builds": {"mysql": MYSQL}, "axes": {"threads": 4}, "duration": 8})
    lab.measuring()
    server = lab.server().pid
    with pymysql.connect(unix_socket=str(lab.root / "run/mysqld.sock"), user="root") as connection:
        first = read_proc(server, connection)
        time.sleep(6)
        readings = [first, read_proc(server, connection)]
    output = process.communicate()[0]
    assert process.returncode == 0, output
    [measurement] = Run(0, output, folder / "results").measurements
    return measurement, readings, next((folder / "results").rglob("sysbench.log")).read_text()


@pytest.mark.parametrize(
    ("metric", "reading", "scale"),
    [("cpu_us_per_query", "cpu", 1e6), ("context_switches_per_query", "switches", 1)],
)
def test_cost_per_query_agrees_with_proc(observed, metric, reading, scale):
    measurement, (first, last), _ = observed
    per_query = (last[reading] - first[reading]) / (last["queries"] - first["queries"])
    # The two windows differ by a quarter.
    assert measurement.metrics[metric] == pytest.approx(per_query * scale, rel=0.25)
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
    assert len(series["tps"]) in (7, 8)
    assert len(series["rss_bytes"]) >= 8
