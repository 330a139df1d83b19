"""A server and its load host in two containers, which a link with addresses of its own joins."""

import json
import os
import re
import shlex
import signal
import time
from pathlib import Path

import pytest
import yaml

from benchlab.core.paths import cache_folder
from tests.support import traffic
from tests.support.containers import ROOT, Hosts, as_root, finish, inside, podman
from tests.support.lab import MARIADB, MYSQL, Run, benchlab, wait_until, write_matrix
from tests.support.playbook import CHECKOUT
from tests.support.production import PASSWORDS, write_production

pytestmark = [pytest.mark.slow, pytest.mark.timeout(1500)]

PAGE = (CHECKOUT / "docs/production-check.md").read_text()
# From the range that RFC 2544 keeps for benchmarks. SSH comes in on another address than the link's.
SSH = {"db": "198.18.1.2", "loadgen": "198.18.2.2"}
LINK = {"db": "198.18.3.1", "loadgen": "198.18.3.2"}
MATRIX = {
    "builds": {"maria": MARIADB},
    "axes": {"workload": "read-only", "threads": [1, 2]},
    "client": {"host": "loadgen"},
    "duration": 4,
}


def ip(host, words):
    as_root("ip", *(["-n", f"benchlab-{host}"] if host else []), *words.split())


@pytest.fixture(scope="module")
def networks():
    try:
        for host, address in SSH.items():
            ip(None, f"netns add benchlab-{host}")
            ip(None, f"link add name bl-{host} type veth peer name ssh netns benchlab-{host}")
            ip(None, f"address add {address[:-1]}1/30 dev bl-{host}")
            ip(None, f"link set bl-{host} up")
            ip(host, f"address add {address}/30 dev ssh")
        ip("db", "link add name lan type veth peer name lan netns benchlab-loadgen")
        for host, address in LINK.items():
            ip(host, f"address add {address}/30 dev lan")
            for device in ("lo", "ssh", "lan"):
                ip(host, f"link set {device} up")
        yield
    finally:
        for host in SSH:
            as_root("ip", "link", "delete", f"bl-{host}", check=False)
            as_root("ip", "netns", "delete", f"benchlab-{host}", check=False)


def write_page_files(lab, folder):
    write_production(folder)
    traffic.record(lab, folder, {**MYSQL, "version": "8.0.33"}, seconds=5)
    (folder / "check.yml").write_text(re.search(r"```yaml\n(.*?)```", PAGE, re.DOTALL)[1])


@pytest.fixture(scope="module")
def hosts(networks, tmp_path_factory):
    """The namespaces lead to no package mirror, so the containers are provisioned before they move there."""
    folder = tmp_path_factory.mktemp("load-host")
    own = {}
    for port, host in enumerate(SSH, 22023):
        (folder / host).mkdir()
        own[host] = {"ansible_port": port, "container_memory": "2g"}
        own[host]["container_volumes"] = [f"{folder / host}:/home/tester"]
    own["loadgen"]["benchlab_address"] = SSH["loadgen"]
    pair = Hosts(folder, own)
    try:
        pair.play("create")
        for host in SSH:
            inside(host, "chown", "tester:", "/home/tester")
        inside("db", "sh", "-c", "apt-get update && apt-get install --yes openssl")
        builds = {"maria": MARIADB, "m80": {**MYSQL, "version": "8.0.33"}, "m84": MYSQL}
        everything = {**MATRIX, "builds": builds, "axes": {**MATRIX["axes"], "allocator": "glibc"}}
        dry = benchlab("run", write_matrix(folder, MATRIX), *pair.inventory, "--", "--check", cwd=folder)
        assert dry.returncode == 0, dry.stdout + dry.stderr
        done = benchlab("provision", write_matrix(folder, everything), *pair.inventory)
        assert done.returncode == 0, done.stdout + done.stderr
        for host in SSH:
            podman("commit", f"benchlab-{host}", f"localhost/benchlab-{host}")
            own[host] |= {"ansible_host": SSH[host], "container_image": f"localhost/benchlab-{host}"}
            own[host]["container_network"] = f"ns:/run/netns/benchlab-{host}"
        pair.play("destroy")
        own["loadgen"]["benchlab_address"] = LINK["loadgen"]
        pair = Hosts(folder, own)
        pair.play("create")
        yield pair
    finally:
        pair.play("destroy")
        podman("rmi", *(f"localhost/benchlab-{host}" for host in SSH), check=False)
        as_root("rm", "-rf", *(folder / host for host in SSH))


def command_lines(host):
    listing = inside(host, "sh", "-c", "for file in /proc/[0-9]*/cmdline; do cat $file; echo; done")
    return listing.replace("\0", " ")


def is_idle(host):
    has_lock = {"lease.json", "agent.pem"} & {*inside(host, "ls", f"{ROOT}/state").split()}
    return not has_lock and not re.search("sysbench|mysqld|mariadbd|AnsiballZ", command_lines(host))


def listening(host):
    table = as_root("ip", "netns", "exec", f"benchlab-{host}", "ss", "--no-header", "-ltn")
    return {line.split()[3] for line in table.splitlines() if ":2202" not in line}


def await_cell(process, finished_before):
    """Until the server's host has that many measurements waiting, and is taking the next."""

    def has_begun():
        assert process.poll() is None, process.communicate()[0]
        time.sleep(0.2)  # each look starts a process in the container
        logs = inside("db", "grep", "-rl", "--include=sysbench.log", "Threads started", f"{ROOT}/outbox")
        return len(logs.splitlines()) == finished_before + 1

    wait_until(has_begun, 600)


def kinds(m):
    return {warning.kind for warning in m.warnings}


def test_the_load_host_gets_sysbench_and_no_server(hosts):
    assert inside("loadgen", "sysbench", "--version").startswith("sysbench 1.")
    assert inside("loadgen", "find", f"{ROOT}/builds", f"{ROOT}/datasets", "-mindepth", "1") == ""
    assert "mysqld" in inside("db", "find", f"{ROOT}/builds", "-name", "mysqld")


def test_the_page_goes_from_production_files_to_a_recipe(hosts, lab, tmp_path):
    write_page_files(lab, tmp_path)
    shorter = ["--set=rounds=2"]
    done = {}
    for line in re.findall(r"^benchlab (.*)$", PAGE, re.MULTILINE):
        name, *arguments = shlex.split(line.replace("-i hosts.yml", shlex.join(hosts.inventory)))
        done[name] = benchlab(name, *arguments, *(shorter if name in ("plan", "run") else []), cwd=tmp_path)
    said = {name: " ".join((each.stdout + each.stderr).split()) for name, each in done.items()}
    assert [done[name].returncode for name in ("plan", "run", "recipe")] == [0, 0, 0], said
    assert "report_password (prod.cnf:" in said["plan"]
    assert "from the dump's snapshot" in said["plan"]

    run = Run(0, "", tmp_path / "results/check")
    assert [(row["host"], row["load_host"], row["status"]) for row in run.rows] == 8 * [
        ("db", "loadgen", "ok")
    ]
    assert {row["server_version"] for row in run.rows} == {"8.0.33", "8.4.2"}
    for m in run.measurements:
        # The load host counted these, and the server the commits.
        commits = m.details.statements()["COMMIT"]["calls"]
        assert commits == m.details.status_changes()["Com_commit"] > 0
        assert m.metrics["ignored_errors"] <= 0.001 * len(m.replayed.part)
    assert (
        "UPDATE orders SET status = ? WHERE id = ?"
        in benchlab("compare", run.folder, "--format", "markdown").stdout
    )
    gate = json.loads(benchlab("compare", run.folder, "--format", "json").stdout)
    assert (gate["objective"]["metric"], len(gate["limits"])) == ("latency_p99_ms", 2)
    assert done["compare"].returncode in (0, 1, 3), said["compare"]

    recipe = (tmp_path / "deploy/my.cnf").read_text()
    options = re.sub("#.*", "", recipe)
    assert "version 8.4.2" in recipe
    assert "max_connections = 300" in options
    assert "sort_buffer_size = 1M" in options
    assert not re.search(r"query_cache|bind_address|198\.18|/srv/mysql|/home/tester", options)
    written = "".join(file.read_text() for file in (tmp_path / "deploy").iterdir())
    assert not any(password in written for password in PASSWORDS)
    assert yaml.safe_load((tmp_path / "deploy/vars.yml").read_text())["mysql_server_build"] == "new"


@pytest.mark.parametrize(("build", "tls"), [({"m84": MYSQL}, False), ({"maria": MARIADB}, True)])
def test_the_server_is_open_only_to_a_load_host_with_the_password(hosts, tmp_path, build, tls):
    client = {"host": "loadgen", "cpus": 1, "tls": tls}
    axes = {"workload": "read-only", "threads": 2}
    began = time.time()
    process = hosts.launch(
        tmp_path, {**MATRIX, "builds": build, "client": client, "axes": axes, "duration": 12}
    )
    await_cell(process, 0)
    running, ports = {host: command_lines(host) for host in SSH}, {host: listening(host) for host in SSH}
    password = inside("loadgen", "cat", f"{ROOT}/run/sysbench.cnf").split('"')[1]
    key = inside("db", "cat", f"{ROOT}/state/agent.pem").splitlines()[2]
    login = [f"--mysql-host={LINK['db']}", "--mysql-port=13306", "oltp_point_select", "run"]
    refusals = [inside("loadgen", "sysbench", f"--mysql-user={user}", *login) for user in ("sbtest", "root")]
    run = finish(process, tmp_path)
    assert run.returncode == 0, run.output

    assert ports == {"db": {f"{LINK['db']}:13306"}, "loadgen": {f"{LINK['loadgen']}:13307"}}
    assert ("sysbench" in running["db"], "--histogram" in running["loadgen"]) == (False, True)
    assert all("error 1045" in refusal for refusal in refusals), refusals
    logs = [log for log in (cache_folder() / "logs").iterdir() if log.stat().st_mtime > began]
    kept = [file.read_text(errors="replace") for file in (*run.folder.rglob("*"), *logs) if file.is_file()]
    assert (len(password), len(key)) == (32, 64)
    assert not any(password in text or key in text for text in (*kept, *running.values(), run.output))

    [m] = run.measurements
    assert ("tls_cipher" in m.notes, m.metrics["round_trip_ms"] > 0) == (tls, True)
    assert m.metrics["rss_peak_bytes"] > 2**26
    assert len(m.details.series()["rss_bytes"]) >= 12
    assert m.details.start().client.cpus is not None
    assert m.details.start().server.cpus is None
    assert is_idle("db")
    assert is_idle("loadgen")


def test_a_full_link_is_named_and_the_clients_cpu_is_counted_there(hosts, tmp_path):
    (tmp_path / "spin.lua").write_text("""
        function event()
           con = con or sysbench.sql.driver():connect()
           local stop = os.clock() + 0.5
           while os.clock() < stop do end
           con:query("SELECT 1")
        end""")
    workloads = {"spin": {"script": "spin.lua", "writes": False}}
    shaping = ["tc", "-n", "benchlab-db", "qdisc"]
    as_root(*shaping, *shlex.split("add dev lan root tbf rate 2mbit burst 4k latency 400ms"))
    try:
        axes = {"workload": ["read-only", "spin"], "threads": 8}
        run = hosts.run(tmp_path, {**MATRIX, "workloads": workloads, "axes": axes, "duration": 8})
    finally:
        as_root(*shaping, *["delete", "dev", "lan", "root"])
    full, spinning = (next(m for m in run.measurements if m.cell["workload"] == w) for w in axes["workload"])
    assert full.status == "ok", run.output
    # One range of 100 rows takes the link 50 ms.
    assert full.metrics["round_trip_ms"] > 20 > spinning.metrics["round_trip_ms"]
    assert "round trips" in kinds(full)
    assert not kinds(full) & {"client cpu"}
    assert "the link is slow or full" in " ".join(run.output.split())
    usage = json.loads(next(run.folder.rglob("spin*/result.json")).read_text())["load_host"]
    assert sum(usage["client_cpu"]) > 1


def test_the_two_hosts_finish_a_start_without_the_control_node(hosts, tmp_path):
    process = hosts.launch(tmp_path, MATRIX)
    await_cell(process, 0)
    os.killpg(process.pid, signal.SIGKILL)
    process.communicate()
    run = hosts.run(tmp_path, MATRIX)
    assert run.returncode == 0, run.output
    assert "round 1:" not in run.output
    assert [path.parents[2].name for path in run.folder.rglob("result.json")] == 2 * ["attempt-1"]
    assert is_idle("loadgen")


@pytest.mark.parametrize("how", ["killed", "cut off"])
def test_a_lost_load_host_is_named_and_its_measurement_is_taken_again(hosts, tmp_path, how):
    matrix = {**MATRIX, "axes": {"workload": "read-only", "threads": [1, 2, 3]}, "grace": 10}
    process = hosts.launch(tmp_path, matrix)
    await_cell(process, 1)
    try:
        podman("kill", "benchlab-loadgen") if how == "killed" else ip("loadgen", "link set lan down")
        lost = finish(process, tmp_path)
    finally:
        podman("start", "benchlab-loadgen")
        ip("loadgen", "link set lan up")
    assert lost.returncode == 1
    assert "lost the load host loadgen" in " ".join(lost.output.split())
    first, second = lost.rows
    assert (first["status"], second["status"], second["qps"]) == ("ok", "failed", "")
    assert second["reason"].startswith("lost the load host loadgen: ")

    resumed = hosts.run(tmp_path, matrix)
    assert resumed.returncode == 0, resumed.output
    assert [row["status"] for row in resumed.rows] == 3 * ["ok"]
    assert resumed.rows[0]["qps"] == first["qps"]


def test_a_closed_port_halts_the_study_and_blames_no_variant(hosts, tmp_path):
    rule = "to 198.18.3.1 ipproto tcp dport 13306 prohibit"
    ip("loadgen", f"rule add {rule}")
    try:
        run = hosts.run(tmp_path, {**MATRIX, "rounds": 3})
    finally:
        ip("loadgen", f"rule delete {rule}")
    [m] = run.measurements
    assert (run.returncode, m.status, m.retake) == (1, "failed", True)
    assert f"the load host loadgen cannot reach mysqld at {LINK['db']}, port 13306" in m.reason


def test_ctrl_c_frees_both_hosts_and_blames_neither(hosts, tmp_path):
    process = hosts.launch(tmp_path, {**MATRIX, "duration": 600})
    await_cell(process, 0)
    os.killpg(process.pid, signal.SIGINT)
    run = finish(process, tmp_path)
    assert (run.returncode, run.measurements) == (130, []), run.output
    assert is_idle("db")
    assert is_idle("loadgen")


def test_a_wrong_address_is_named_before_any_data_is_loaded_and_frees_both_hosts(hosts, tmp_path):
    # The server's host has no route to the address on which SSH reaches the load host.
    run = hosts.run(tmp_path, MATRIX, "-e", "benchlab_address=")
    assert run.returncode == 1
    assert f"finds no way to {SSH['loadgen']}" in " ".join(run.output.split())
    assert is_idle("db")
    assert is_idle("loadgen")
    assert benchlab("teardown", *hosts.inventory).returncode == 0
    assert [inside(host, "ls", Path(ROOT).parent) for host in SSH] == ["", ""]
