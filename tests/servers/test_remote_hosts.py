"""Two containers over SSH, made by molecule's own playbooks: several hosts, and what befalls them."""

import json
import subprocess
import time

import pytest

from tests.support.containers import ROOT, Hosts, finish, inside, podman
from tests.support.fake_sysfs import FakeHost
from tests.support.held_hosts import GOT_THE_HOST, NO_SERVER
from tests.support.lab import MARIADB, benchlab, wait_until, write_matrix

pytestmark = pytest.mark.slow

MATRIX = {"builds": {"maria": MARIADB}, "axes": {"workload": "point-query", "threads": [1, 2]}}
SWAPPINESS = "/fake/proc/sys/vm/swappiness"


def await_cell(host, finished_before):
    """Until the host has that many measurements waiting, and is taking the next."""

    def has_begun():
        time.sleep(0.2)  # each look starts a process in the container
        logs = inside(host, "grep", "-rl", "--include=sysbench.log", "Threads started", f"{ROOT}/outbox")
        return len(logs.splitlines()) == finished_before + 1

    # The first study on a host installs everything before it measures.
    wait_until(has_begun, seconds=600)


def where(run):
    return sorted((row["host"], int(row["round"])) for row in run.rows if row["status"] == "ok")


@pytest.fixture(scope="module")
def hosts(tmp_path_factory):
    pair = Hosts(
        tmp_path_factory.mktemp("pair"), {"a": {"ansible_port": 22021}, "b": {"ansible_port": 22022}}
    )
    try:
        pair.play("create")
        # As Oracle's and Percona's packages leave it.
        setup = "apt-get update && apt-get install --yes mysql-common && touch /etc/mysql/mysql.cnf"
        setup += " && /usr/share/mysql-common/configure-symlinks install mysql /etc/mysql/mysql.cnf"
        podman("exec", "benchlab-b", "sh", "-c", setup)
        yield pair
    finally:
        pair.play("destroy")


def test_each_host_runs_the_whole_matrix_at_its_own_pace(hosts, tmp_path):
    process = hosts.launch(tmp_path, {**MATRIX, "rounds": 2, "duration": 2})
    await_cell("b", 0)
    podman("pause", "benchlab-b")
    try:
        wait_until(lambda: list(tmp_path.glob("results/hosts/a/round-002/*/attempt-1")))
        assert not list(tmp_path.glob("results/hosts/b/round-*"))
    finally:
        podman("unpause", "benchlab-b")
    run = finish(process, tmp_path)
    assert run.returncode == 0, run.output
    assert where(run) == sorted(2 * [(host, number) for host in "ab" for number in (1, 2)])


def test_spread_deals_out_whole_rounds(hosts, tmp_path):
    run = hosts.run(tmp_path, {**MATRIX, "rounds": 3, "hosts": "spread"})
    assert run.returncode == 0, run.output
    assert where(run) == sorted(2 * [("a", 1), ("b", 2), ("a", 3)])


def test_installing_sysbench_does_not_take_over_the_hosts_my_cnf(hosts, tmp_path):
    matrix = write_matrix(tmp_path, MATRIX)
    assert benchlab("provision", matrix, *hosts.inventory, "--", "--limit", "b").returncode == 0
    assert inside("b", "readlink", "-f", "/etc/mysql/my.cnf") == "/etc/mysql/mysql.cnf\n"


def test_spread_refuses_unlike_hosts(hosts, tmp_path):
    podman("update", "--memory=1500m", "--memory-swap=1500m", "benchlab-b")
    try:
        run = hosts.run(tmp_path, {**MATRIX, "hosts": "spread"})
    finally:
        podman("update", "--memory=1g", "--memory-swap=1g", "benchlab-b")
    assert run.returncode == 1
    assert "needs like hosts, but a differs from b: memory_bytes" in run.output
    assert run.rows == []


def test_the_kernel_kills_mysqld_and_nothing_else_for_memory(hosts, tmp_path):
    (tmp_path / "hog.lua").write_text("""
        function event()
           con, n = con or sysbench.sql.driver():connect(), (n or 0) + 1
           con:query("SET @v" .. n .. " = REPEAT('x', 10000000)")
           con:query("DO SLEEP(0.02)")
        end""")
    workloads = {"hog": {"script": "hog.lua", "writes": False}}
    matrix = {**MATRIX, "workloads": workloads, "axes": {"workload": ["hog", "point-query"], "threads": 1}}
    run = hosts.run(tmp_path, {**matrix, "duration": None, "events": 300}, "--limit", "a")
    killed, after = run.rows
    assert (run.returncode, killed["status"], killed["qps"], after["status"]) == (1, "oom", "", "ok"), (
        run.output
    )
    assert "its last RSS was" in killed["reason"]
    assert int(killed["rss_peak_bytes"]) > 400 * 2**20


def test_a_dropped_connection_loses_nothing(hosts, tmp_path):
    matrix, socket = {**MATRIX, "duration": 4}, tmp_path.parent / "ssh"
    own_master = ["--limit", "a", "-e", f"ansible_control_path={socket}"]
    process = hosts.launch(tmp_path, matrix, *own_master)
    await_cell("a", 0)
    subprocess.run(["ssh", "-S", socket, "-O", "exit", "127.0.0.1"], check=True)
    dropped = finish(process, tmp_path)
    assert dropped.returncode == 1
    assert "error: host a, step 'Measure'" in dropped.output
    run = hosts.run(tmp_path, matrix, "--limit", "a")
    assert run.returncode == 0, run.output
    assert "round 1:" not in run.output
    assert len(list(run.folder.rglob("result.json"))) == 2


def test_as_root_the_server_gets_a_user_of_its_own_until_teardown(hosts, tmp_path):
    as_root = ["--limit", "a", "-e", "ansible_become=true"]
    run = hosts.run(tmp_path, MATRIX, *as_root)
    assert run.returncode == 0, run.output
    assert inside("a", "stat", "--format=%U", "/var/lib/benchlab/run") == "benchlab\n"
    assert benchlab("teardown", *hosts.inventory, "--", *as_root).returncode == 0
    assert "benchlab" not in inside("a", "cat", "/etc/passwd") + inside("a", "ls", "/var/lib")


def test_a_sudo_user_gets_a_root_that_only_root_can_make(hosts, tmp_path):
    inside("a", "mkdir", "/srv/disk")
    for root, matrix in (("/home/benchlab/lab", MATRIX), ("/srv/disk", NO_SERVER)):
        there = ["--limit", "a", "-e", f"benchlab_root={root}"]
        run = hosts.run(tmp_path / root.split("/")[1], matrix, *there)
        assert run.returncode == 0 if matrix is MATRIX else GOT_THE_HOST in run.output, run.output
        assert inside("a", "stat", "--format=%U", root, f"{root}/run") == "tester\ntester\n"
        teardown = benchlab("teardown", *hosts.inventory, "--", *there)
        assert teardown.returncode == 0, teardown.stderr
    assert inside("a", "ls", "/home") == "tester\n"
    assert inside("a", "find", "/srv/disk", "-printf", "%u %p") == "root /srv/disk"


def test_one_host_is_lost_and_later_reboots(hosts, tmp_path):
    FakeHost(tmp_path / "fake")
    for host in "ab":
        podman("cp", tmp_path / "fake", f"benchlab-{host}:/fake")
    found = inside("b", "cat", SWAPPINESS)
    unset = {f"host_tuning_{knob}": None for knob in ("governor", "turbo", "thp", "numa_balancing")}
    tuning = ["-e", json.dumps({"host_tuning_enabled": True, "host_tuning_system_root": "/fake", **unset})]
    matrix = {**MATRIX, "duration": 4}
    process = hosts.launch(tmp_path, matrix, *tuning)
    await_cell("b", 1)
    podman("kill", "benchlab-b")
    lost = finish(process, tmp_path)
    assert lost.returncode == 1
    assert "error: host b" in lost.output
    assert where(lost) == [("a", 1), ("a", 1)]

    podman("start", "benchlab-b")
    inside("b", "sh", "-c", f"echo {found.strip()} > {SWAPPINESS}")
    resumed = hosts.run(tmp_path, matrix, *tuning)
    assert resumed.returncode == 0, resumed.output
    assert inside("b", "cat", SWAPPINESS).strip() == "1" != found.strip()
    attempts = {
        path.parent.name: path.parents[2].name for path in resumed.folder.glob("hosts/b/**/result.json")
    }
    assert attempts == {"point-query_1": "attempt-1", "point-query_2": "attempt-2"}

    assert benchlab("teardown", *hosts.inventory).returncode == 0
    assert inside("b", "cat", SWAPPINESS).strip() == found.strip()
