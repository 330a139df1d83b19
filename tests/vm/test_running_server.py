"""Debian's own mariadb.service, before and after a change of its configuration."""

import json

import pytest

from tests.support.lab import Run, benchlab, write_matrix
from tests.vm.host import Host
from tests.vm.machine import Machine

pytestmark = pytest.mark.timeout(3000)

LOGIN = {"user": "bench", "password_env": "BENCH_PASSWORD", "database": "lab"}
MATRIX = {
    "servers": {"debian": {"socket": "/run/mysqld/mysqld.sock", **LOGIN}},
    "axes": {"workload": "point-query", "threads": 1},
    "dataset": {"tables": 1, "rows": 100},
    "rounds": 2,
}


def test_the_service_is_compared_with_itself(tmp_path, monkeypatch):
    monkeypatch.setenv("BENCH_PASSWORD", "secret")
    with Machine(tmp_path) as machine:
        host, matrix = Host(machine), write_matrix(tmp_path, MATRIX)
        host.run("sudo systemctl unmask mariadb; sudo systemctl start mariadb")
        host.run("sudo mariadb -e \"GRANT ALL ON lab.* TO bench@localhost IDENTIFIED BY 'secret'\"")
        host.command("run", matrix, "--out", tmp_path / "before")
        setting = "[mysqld]\\ninnodb_buffer_pool_size = 64M\\n"
        host.run(f"printf '{setting}' | sudo tee /etc/mysql/mariadb.conf.d/99-pool.cnf")
        host.run("sudo systemctl restart mariadb")
        pid = host.run("systemctl show --property=MainPID --value mariadb")
        # As root, which can read the service's process.
        host.command(
            "run", matrix, "--out", tmp_path / "after", "--", "--become", "-e", "benchlab_root=/var/lib/lab"
        )
        host.command("teardown")
        assert host.run("systemctl show --property=MainPID --value mariadb") == pid
        assert "lab" not in host.run("sudo mariadb -N -e 'SHOW DATABASES'").split()
        machine.disconnect()

    before, after = (Run(0, "", tmp_path / name).rows for name in ("before", "after"))
    assert {(row["rss_peak_bytes"], row["allocator_loaded"]) for row in before} == {("", "")}
    assert all(int(row["rss_peak_bytes"]) > 2**25 and row["allocator_loaded"] == "glibc" for row in after)
    done = benchlab("compare", tmp_path / "before", tmp_path / "after", "--format=json")
    assert json.loads(done.stdout)["overall"][0]["low"] > 0
    assert "innodb_buffer_pool_size" in done.stdout
