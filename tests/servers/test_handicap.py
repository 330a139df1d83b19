"""A real handicap on a real server, from the run to the gate."""

import json

import pytest

from tests.support.lab import MARIADB, benchlab


@pytest.mark.slow
def test_a_tiny_buffer_pool_is_called_slower(lab, tmp_path):
    matrix = {
        "builds": {"maria": MARIADB},
        "axes": {"buffer_pool": ["128M", "6M"], "workload": "point-query", "threads": 2},
        "mysqld": {"innodb_flush_method": "O_DIRECT"},
        "dataset": {"tables": 2, "rows": 100_000},
        "warmup": 1,
        "duration": 2,
        "rounds": 6,
    }
    run = lab.run(tmp_path, matrix)
    print(run.output)
    assert run.returncode == 0
    assert "buffer_pool=6M is slower than buffer_pool=128M" in " ".join(run.output.split())
    assert "is slower than" in (run.folder / "report.html").read_text()

    done = benchlab("compare", run.folder, "--format", "json")
    (overall,) = json.loads(done.stdout)["overall"]
    assert (done.returncode, overall["verdict"], overall["paired"]) == (1, "slower", True)
