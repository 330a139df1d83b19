"""A container makes the load for a server outside it, over TLS that it must verify."""

import pytest

from tests.support.containers import Hosts, inside
from tests.support.lab import MYSQL, benchlab
from tests.support.running import PASSWORD, Running

pytestmark = [pytest.mark.slow, pytest.mark.timeout(1500)]


def test_a_restricted_account_that_requires_tls(lab, place, tmp_path, monkeypatch):
    monkeypatch.setenv("BENCH_PASSWORD", PASSWORD)
    work = {"axes": {"workload": ["point-query", "update-index"], "threads": 2}}
    built = lab.run(
        tmp_path / "build", {"builds": {"mysql": MYSQL}, "axes": {"workload": "point-query", "threads": 2}}
    )
    server = Running(place / "server", "mysql", built.measurements[0].details.start().server.build)
    hosts = Hosts(tmp_path, {"loadgen": {"ansible_port": 22027}})
    try:
        server.query("ALTER USER bench REQUIRE SSL")
        hosts.play("create")
        inside("loadgen", "sh", "-c", "apt-get update && apt-get install --yes openssl")
        matrix = {"servers": {"staging": server.by_tcp(tls_ca=str(server.folder / "ca.pem"))}, **work}
        run = hosts.run(tmp_path, matrix)
        assert run.returncode == 0, run.output
        for row in run.rows:
            assert row["tls_cipher"] and float(row["qps"]) > 0
            assert row["rss_peak_bytes"] == row["cpu_us_per_query"] == row["allocator_loaded"] == ""
        assert server.tables() == ["benchlab_marker", "sbtest1", "sbtest2"]
        assert benchlab("teardown", *hosts.inventory).returncode == 0
        assert (server.tables(), server.others()) == ([], server.neighbours)
    finally:
        hosts.play("destroy")
        server.remove()
