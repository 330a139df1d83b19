"""tune on a real server."""

import json

import pytest

from benchlab.results.figures.resources import FULL_POOL
from benchlab.results.reader import read_study
from tests.support.lab import MYSQL, benchlab, export, write_matrix

pytestmark = [pytest.mark.slow, pytest.mark.timeout(1800)]

OWN = "[mysqld]\ninnodb_log_buffer_size = 256M\nwait_timeout = 600\n"


def test_it_finds_the_line_that_wastes_memory_and_a_recipe_deploys_that(lab, tmp_path):
    (tmp_path / "my.cnf").write_text(OWN)
    matrix = {
        "builds": {"mysql": MYSQL},
        "my_cnf": "my.cnf",
        "axes": {"workload": "point-query", "threads": 4},
        "objective": {"metric": "rss_peak_bytes"},
        "tune": {"innodb_log_buffer_size": ["16M"], "wait_timeout": [60], "binlog_format": ["nonsense"]},
    }
    folder = tmp_path / "results"

    def tune(*arguments):
        done = lab.command(
            "tune", write_matrix(tmp_path, matrix), "--out", folder, "--format=json", *arguments
        )
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    cut_short = tune("--budget", "45s")
    assert (cut_short["finished"], cut_short["changes"], lab.processes()) == (False, {}, [])
    found = tune()
    assert found["changes"] == {"innodb_log_buffer_size": {"baseline": "256M", "tuned": "16M"}}
    assert any(text.startswith("binlog_format = nonsense") for text in found["warnings"])
    # With no time at all, it can only read what is there.
    assert tune("--budget", "0s") == found

    rss = {row["config"]: int(row["rss_peak_bytes"]) / 2**20 for row in export(folder)}
    assert rss["untuned"] - rss["tuned"] == pytest.approx(240, abs=20)
    [row] = json.loads(benchlab("compare", folder, "--format=json").stdout)["overall"]
    assert [row[key] for key in ("ratio", "low", "high")] == [found[key] for key in ("ratio", "low", "high")]
    assert "100%" in benchlab("report", folder).stdout
    assert found["answer"] in benchlab("list", tmp_path, "--format=json").stdout
    # Under 30M of its pool of 128M hold data.
    m = read_study(folder).measurements[0]
    assert 98 < (m.metrics[FULL_POOL] - m.metrics["rss_peak_bytes"]) / 2**20 < 128

    done = benchlab("recipe", folder, "-o", tmp_path / "recipe")
    assert done.returncode == 0, done.stderr
    lines = (tmp_path / "recipe/my.cnf").read_text().splitlines()
    assert {"innodb_log_buffer_size = 16M", "wait_timeout = 600"} <= set(lines)
