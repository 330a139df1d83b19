"""A results folder of each released format must open, whole, for ever. Never regenerate these.

tests/servers/test_old_study.py resumes a study that the released code itself leaves unfinished.
"""

import json
import shutil
from pathlib import Path

import pytest

from benchlab.plan.variants import Plan
from benchlab.results.folder import ResultsFolder
from benchlab.results.reader import read_study
from benchlab.study.growth import refuse_changed_meaning
from tests.support.lab import benchlab, export

FORMAT_1 = Path(__file__).parents[1] / "data" / "format-1"
MEASURED = {"glibc": ("ok", "8120.21"), "jemalloc": ("ok", "6460.44")}


def test_format_1_gives_its_figures():
    rows = export(FORMAT_1)
    unpooled = {
        row["allocator"]: (row["status"], row["qps"]) for row in rows if row["thread_pool_size"] == "off"
    }
    assert unpooled == {**MEASURED, "misspelt": ("invalid", "")}
    assert [row["status"] for row in rows if row["thread_pool_size"] == "2"] == ["skipped"]
    assert all(row["started_at"].startswith("2026-") for row in rows if row["status"] == "ok")
    study = read_study(FORMAT_1)
    assert study.problems == []
    for m in (m for m in study.measurements if m.status == "ok"):
        assert m.metrics["rss_peak_bytes"] > m.metrics["buffer_pool_bytes"] == 128 * 2**20
        assert m.details.server_variables()["version"] == "8.4.2"
        assert all(check["holds"] for check in m.details.proof())


def test_format_1_reports_and_keeps_its_meaning():
    assert len(json.loads(benchlab("report", FORMAT_1, "--format", "json").stdout)["cells"]) == 4
    folder = ResultsFolder(FORMAT_1)
    refuse_changed_meaning(Plan(folder.matrix()), folder)
    assert "Left:   0 measurements" in benchlab("status", FORMAT_1).stdout


def test_format_1_of_imported_logs():
    rows = export(FORMAT_1.with_name("format-1-imported"))
    assert {row["allocator"]: (row["status"], row["qps"]) for row in rows} == MEASURED


@pytest.mark.parametrize(("name", "key"), [("samples.json", "first"), ("result.json", "log_bytes")])
def test_a_missing_key_is_named_and_gives_no_figure(tmp_path, name, key):
    copy = shutil.copytree(FORMAT_1, tmp_path / "copy")
    [file] = copy.glob(f"**/mysql_jemalloc-*/**/{name}")
    file.write_text(json.dumps({k: value for k, value in json.loads(file.read_text()).items() if k != key}))
    study = read_study(copy)
    assert [problem.partition(": it lacks ")[0] for problem in study.problems] == [
        f"{file.parent} is damaged"
    ]
    assert "jemalloc" not in {m.cell["allocator"] for m in study.measurements}


@pytest.mark.parametrize("name", ["study.json", "matrix.json", "facts.json", "result.json", "sysbench.log"])
def test_a_damaged_file_is_named_and_the_rest_still_reports(tmp_path, name):
    copy = shutil.copytree(FORMAT_1, tmp_path / "copy")
    [*_, damaged] = sorted(path for path in copy.rglob(name) if "misspelt" not in str(path))
    damaged.write_bytes(bytes(damaged.stat().st_size))
    done = benchlab("report", copy)
    assert done.returncode == 0, done.stderr
    assert name in done.stdout + done.stderr
    assert "8,120" in done.stdout
    assert "failed" not in {m.status for m in read_study(copy).measurements}
