"""The lab's metrics against figures taken without it."""

import os
import re

import pytest

from tests.support.lab import MYSQL

# The readings are taken from inside the run, so that they cover the same queries as the lab's do.
READ_ONLY_WITH_READINGS = """
require("oltp_read_only")
local ffi = require("ffi")
ffi.cdef("int usleep(unsigned int);")
sysbench.cmdline.options.readings = {"A folder for the readings", ""}
local stock_event, stock_done, began = event, thread_done, false

local function read(name)
   local pid = io.open(con:query_row("SELECT @@pid_file")):read("*n")
   local _, queries = con:query_row("SHOW GLOBAL STATUS LIKE 'Questions'")
   os.execute(string.format("cd /proc/%d && (echo %s; cat stat task/*/status) > '%s/%s'",
                            pid, queries, sysbench.opt.readings, name))
end

function event()
   if not began then
      began = true
      -- On a busy machine the lab's first reading may be late; no query is sent meanwhile.
      if sysbench.tid == 0 then read("first") end
      ffi.C.usleep(500000)
   end
   stock_event()
end

function thread_done()
   if sysbench.tid == 0 then read("last") end
   stock_done()
end
"""


def parse_reading(path):
    queries, stat, threads = path.read_text().split("\n", 2)
    user, system = stat.rpartition(")")[2].split()[11:13]
    return {
        "queries": int(queries),
        "cpu": (int(user) + int(system)) / os.sysconf("SC_CLK_TCK"),
        "switches": sum(map(int, re.findall(r"ctxt_switches:\s+(\d+)", threads))),
        "rss": int(re.search(r"VmRSS:\s+(\d+)", threads)[1]) * 1024,
    }


@pytest.fixture(scope="module")
def observed(lab, open_folder, tmp_path_factory):
    """A measurement, with what /proc showed for mysqld before its first query and after its last."""
    folder, readings = tmp_path_factory.mktemp("metrics"), open_folder / "readings"
    readings.mkdir()
    readings.chmod(0o777)
    (folder / "read.lua").write_text(READ_ONLY_WITH_READINGS)
    own = {"script": "read.lua", "options": {"readings": str(readings)}, "writes": False}
    matrix = {"builds": {"mysql": MYSQL}, "workloads": {"own": own}, "duration": 8}
    run = lab.run(folder, {**matrix, "axes": {"workload": "own", "threads": 4}})
    assert run.returncode == 0, run.output
    [measurement] = run.measurements
    log = next(run.folder.rglob("sysbench.log")).read_text()
    return measurement, [parse_reading(readings / name) for name in ("first", "last")], log


@pytest.mark.parametrize(
    ("metric", "reading", "scale"),
    [("cpu_us_per_query", "cpu", 1e6), ("context_switches_per_query", "switches", 1)],
)
def test_cost_per_query_agrees_with_proc(observed, metric, reading, scale):
    measurement, (first, last), _ = observed
    per_query = (last[reading] - first[reading]) / (last["queries"] - first["queries"])
    # CPU time comes in ticks of 10 ms, and the lab's last count of switches is 0.25 s before the end.
    assert measurement.metrics[metric] == pytest.approx(per_query * scale, rel=0.02)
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


@pytest.mark.slow
def test_a_server_does_not_pay_for_the_doublewrite_files_of_the_one_before(lab, tmp_path):
    axes = {"workload": "point-query", "threads": 1, "mysqld.innodb_doublewrite_pages": [128, 4]}
    run = lab.run(tmp_path, {"builds": {"mysql": MYSQL}, "axes": axes, "rounds": 5})
    assert run.returncode == 0, run.output
    for pages in ("128", "4"):
        peaks = [int(r["rss_peak_bytes"]) for r in run.rows if r["mysqld.innodb_doublewrite_pages"] == pages]
        assert max(peaks) - min(peaks) < 12 * 2**20  # their leftovers make it 25 MiB
