"""Real servers that the lab did not start. After each test, their other databases must be as they were."""

import contextlib
import json
import os
import signal
import subprocess
import threading

import psutil
import pytest

from benchlab.core.paths import cache_folder
from tests.support.lab import MARIADB, MYSQL, Lab, Run, benchlab, wait_until, write_matrix
from tests.support.running import PASSWORD, Running

WORK = {"workload": "point-query", "threads": 2}
LONG = {"duration": 600, "axes": WORK, "mysqld": {"innodb_io_capacity": 321}}
slow = pytest.mark.slow


@pytest.fixture(scope="module")
def both(lab, open_folder, tmp_path_factory):
    run = lab.run(
        tmp_path_factory.mktemp("builds"), {"builds": {"mysql": MYSQL, "mariadb": MARIADB}, "axes": WORK}
    )
    assert run.returncode == 0, run.output
    with contextlib.ExitStack() as stack:
        servers = {}
        for m in run.measurements:
            name = m.cell["build"]
            servers[name] = Running(open_folder / f"running-{name}", name, m.details.start().server.build)
            stack.callback(servers[name].remove)
        yield servers


@pytest.fixture
def own(both, place, monkeypatch):
    """A lab for this test alone, since its teardown is under test."""
    monkeypatch.setenv("BENCH_PASSWORD", PASSWORD)
    own = Lab.at(place)
    yield own
    left = own.processes()
    for server in both.values():
        server.query("DROP DATABASE IF EXISTS lab")
    assert left == []
    assert [server.others() for server in both.values()] == [server.neighbours for server in both.values()]


@pytest.fixture
def maria(both):
    return both["mariadb"]


def test_two_servers_take_turns_with_a_restricted_account_and_teardown_leaves_nothing(own, both, tmp_path):
    mysql, maria = both["mysql"], both["mariadb"]
    maria.query("CREATE DATABASE lab")
    (mysql.folder / "pid").unlink()  # as if it were on another host
    servers = {"today": maria.by_socket(), "new": mysql.by_tcp(tls_ca=str(mysql.folder / "ca.pem"))}
    axes = {"workload": ["point-query", "update-index"], "threads": 2}
    before = maria.query("SHOW GLOBAL STATUS LIKE 'Com_create_table'")
    run = own.run(tmp_path, {"servers": servers, "axes": axes, "rounds": 2, "warmup": 1})
    assert run.returncode == 0, run.output
    assert [row["status"] for row in run.rows] == ["ok"] * 8
    for row in run.rows:
        is_local = row["build"] == "today"
        assert ("MariaDB" in row["server_version"]) == is_local
        assert bool(row["tls_cipher"]) != is_local
        assert (row["allocator_loaded"], bool(row["rss_peak_bytes"])) == (("", False), ("glibc", True))[
            is_local
        ]
        assert ("memory, CPU and disk is missing" in row["doubts"]) != is_local
        assert "other clients" not in row["doubts"]
    # The tables were loaded again for round 2, so the updates in them are its alone.
    [(_, made)] = maria.query("SHOW GLOBAL STATUS LIKE 'Com_create_table'")
    assert int(made) - int(before[0][1]) >= 1 + 2 * 2
    compared = json.loads(benchlab("compare", run.folder, "--format=json").stdout)
    assert all(each["paired"] for each in compared["comparisons"] if each["metric"] == "qps")
    assert any("how the load connects" in warning for warning in compared["warnings"])
    assert benchlab("report", run.folder).returncode == 0

    secrets = (
        PASSWORD.encode(),
        json.dumps(PASSWORD)[1:-1].encode(),
        json.dumps(PASSWORD).encode().hex().encode(),
    )
    files = (path for top in (run.folder, own.root, cache_folder() / "logs") for path in top.rglob("*"))
    assert [path for path in files if path.is_file() and any(s in path.read_bytes() for s in secrets)] == []

    maria.query("CREATE TABLE lab.mine (id INT)")
    done = own.command("teardown")
    assert done.returncode == 0, done.stderr
    assert maria.tables() == ["mine"]
    assert ("lab",) not in mysql.query("SHOW DATABASES")


@slow
@pytest.mark.parametrize(
    ("flavor", "entry", "matrix", "sql", "said"),
    [
        (
            "mariadb",
            {"user": "admin", "database": "shop"},
            {},
            (),
            "holds orders, which the lab does not know",
        ),
        ("mysql", {"password_env": "HOME"}, {}, (), "refused the login: Access denied"),
        ("mysql", {"password_env": "NOT_SET"}, {}, (), "the environment variable NOT_SET is not set"),
        ("mysql", {"tls_ca": "other-ca.pem"}, {}, (), "the certificate of staging is not trusted"),
        ("mariadb", {"tls_ca": "ca.pem", "address": "localhost"}, {}, (), "Hostname mismatch"),
        ("mariadb", {"tls": True}, {}, (), "the certificate of staging is not trusted"),
        ("mariadb", {"port": 1}, {}, (), "cannot connect to staging at 127.0.0.1, port 1"),
        ("mariadb", {"user": "admin"}, {}, ("SET GLOBAL read_only = {}", 1, 0), "is read-only"),
        *(
            (
                flavor,
                {},
                {},
                ("{} bench", "REVOKE DROP, INDEX ON lab.* FROM", "GRANT ALL ON lab.* TO"),
                "lacks DROP, INDEX on",
            )
            for flavor in ("mysql", "mariadb")
        ),
        ("mysql", {}, {"mysqld": {"sync_binlog": 7}}, (), "sync_binlog: asked for 7, got 1"),
        ("mysql", {"set_globals": True}, {"mysqld": {"sync_binlog": 7}}, (), "SYSTEM_VARIABLES_ADMIN"),
        (
            "mysql",
            {"user": "admin", "set_globals": True},
            {"mysqld": {"innodb_page_size": "8k"}},
            (),
            "only with a restart",
        ),
        ("mariadb", {}, {"axes": {**WORK, "allocator": "jemalloc"}}, (), "runs with glibc, not jemalloc"),
        ("mariadb", {}, {"axes": {**WORK, "threads": 500}}, (), "max_connections = 151"),
        (
            "mariadb",
            {"user": "admin"},
            {"workloads": {"w": {"transactions": [{"sql": "SELECT shop.f(1)"}]}}, "axes": {"workload": "w"}},
            (),
            "it names shop, which is another database",
        ),
    ],
)
def test_a_server_that_cannot_take_the_study_is_refused_untouched(
    own, both, tmp_path, flavor, entry, matrix, sql, said
):
    server = both[flavor]
    entry = {**entry, **({"tls_ca": str(server.folder / entry["tls_ca"])} if "tls_ca" in entry else {})}
    with contextlib.ExitStack() as stack:
        if sql:
            server.query(sql[0].format(sql[1]))
            stack.callback(server.query, sql[0].format(sql[2]))
        run = own.run(tmp_path, {"servers": {"staging": server.by_tcp(**entry)}, "axes": WORK, **matrix})
    assert run.returncode == 1
    assert run.output.count(said) == 1, run.output
    assert ("lab",) not in server.query("SHOW DATABASES")


@slow
@pytest.mark.parametrize("flavor", ["mysql", "mariadb"])
def test_globals_are_set_proven_and_put_back(own, both, tmp_path, flavor):
    server = both[flavor]
    before = dict(server.query("SHOW GLOBAL VARIABLES"))
    options = {"innodb_io_capacity": 30_000, "innodb_io_capacity_max": 40_000, "long_query_time": 0.5}
    changed = {
        "mysqld": {**options, "sql_mode": "ANSI_QUOTES"},
        "buffer_pool": "256M" if flavor == "mysql" else "64M",
    }
    matrix = {
        "servers": {"staging": server.by_socket(user="admin", set_globals=True)},
        "configs": {"today": {}, "changed": changed},
        "axes": WORK,
        "rounds": 2,
    }
    run = own.run(tmp_path, matrix)
    assert run.returncode == 0, run.output
    for m in run.measurements:
        shown, is_changed = m.details.server_variables(), m.cell["config"] == "changed"
        assert (shown["innodb_io_capacity"] == "30000", shown["sql_mode"] == "ANSI_QUOTES") == (
            is_changed,
        ) * 2
        assert (m.metrics["buffer_pool_bytes"] != 128 * 2**20) == is_changed
    after = dict(server.query("SHOW GLOBAL VARIABLES"))
    assert {name for name in before if before[name] != after[name]} == set()
    assert not (server.folder / "data/mysqld-auto.cnf").exists()
    assert own.run(tmp_path, {**matrix, "rounds": 3}).returncode == 0

    server.query("SET GLOBAL max_connections = 152")
    again = own.run(tmp_path, {**matrix, "rounds": 3})
    server.query("SET GLOBAL max_connections = 151")
    assert "max_connections was 151, and is 152" in again.output


def kill_all(process):
    for each in [psutil.Process(process.pid), *psutil.Process(process.pid).children(recursive=True)]:
        with contextlib.suppress(psutil.NoSuchProcess):
            each.kill()


@slow
@pytest.mark.parametrize(
    ("lost", "command"),
    [
        ("Ctrl-C", None),
        ("runner", None),
        ("control node", None),
        *(("both", c) for c in ("stop", "teardown", "run")),
    ],
)
def test_globals_come_back_after_an_interruption(own, maria, tmp_path, lost, command):
    matrix = {**LONG, "servers": {"staging": maria.by_socket(user="admin", set_globals=True)}}
    matrix["duration"] = 8 if lost == "control node" or command == "run" else 600
    process = own.launch(tmp_path, matrix)
    runner = own.measuring().parent()
    assert maria.value("innodb_io_capacity") == 321
    assert not any(PASSWORD in " ".join(each.cmdline()) for each in own.processes())
    if lost == "Ctrl-C":
        os.killpg(process.pid, signal.SIGINT)
    if lost in ("control node", "both"):
        kill_all(process)
    if lost in ("runner", "both"):
        runner.kill()
    process.communicate()
    if lost == "control node":
        wait_until(lambda: not own.processes())
    elif command:
        assert maria.value("innodb_io_capacity") == 321
        done = own.run(tmp_path, matrix) if command == "run" else own.command(command)
        assert done.returncode == 0
    assert maria.value("innodb_io_capacity") == 200


@slow
def test_a_restart_ends_the_measurement_and_its_new_settings_stay(own, maria, tmp_path):
    process = own.launch(
        tmp_path, {**LONG, "servers": {"staging": maria.by_socket(user="admin", set_globals=True)}}
    )
    own.measuring()
    maria.kill()
    maria.start("--innodb-io-capacity=250")
    run = Run(process.wait(), process.communicate()[0], tmp_path / "results")
    assert maria.value("innodb_io_capacity") == 250
    maria.query("SET GLOBAL innodb_io_capacity = 200")
    assert run.returncode == 1
    [row] = run.rows
    assert (row["status"], row["reason"], row["qps"]) == (
        "crashed",
        "the server restarted during the run",
        "",
    )


@slow
def test_other_clients_are_reported_and_cost_no_load_of_the_tables(own, maria, tmp_path):
    done = threading.Event()

    def disturb():
        while not done.wait(0.005):
            maria.query("UPDATE shop.orders SET total = total")

    matrix = {"servers": {"staging": maria.by_socket()}, "axes": WORK, "duration": 3, "rounds": 2}
    assert own.command("provision", write_matrix(tmp_path, matrix)).returncode == 0
    loaded = maria.query("SELECT content FROM lab.benchlab_marker")
    (thread := threading.Thread(target=disturb)).start()
    try:
        run = own.run(tmp_path, matrix)
    finally:
        done.set()
        thread.join()
    assert run.returncode == 0, run.output
    assert all("other clients sent about" in row["doubts"] and not row["rows_changed"] for row in run.rows)
    assert maria.query("SELECT content FROM lab.benchlab_marker") == loaded


@slow
def test_tables_that_somebody_changed_are_loaded_again(own, maria, tmp_path):
    file = write_matrix(tmp_path, {"servers": {"staging": maria.by_socket()}, "axes": WORK})
    assert own.command("provision", file).returncode == 0
    rows = maria.query("SELECT COUNT(*) FROM lab.sbtest1")
    maria.query("DELETE FROM lab.sbtest1 WHERE id > 20")
    assert "were not as it left them" in own.command("provision", file).stderr
    assert maria.query("SELECT COUNT(*) FROM lab.sbtest1") == rows


@slow
def test_an_index_that_somebody_adds_is_gone_by_the_next_round(own, maria, tmp_path):
    matrix = {"servers": {"staging": maria.by_socket()}, "axes": WORK, "duration": 4, "rounds": 2}
    process = own.launch(tmp_path, matrix)
    own.measuring()
    maria.query("CREATE INDEX theirs ON lab.sbtest1 (c)")
    process.communicate()
    assert maria.query("SHOW INDEX FROM lab.sbtest1 WHERE Key_name = 'theirs'") == []


SCRIPT = """
function prepare() sysbench.sql.driver():connect():query("CREATE " .. "TABLE loaded (id INT)") end
function thread_init() link = sysbench.sql.driver():connect() end
function event() link:query(string.format("CREATE TABLE IF NOT EXISTS made%d (id INT)", sysbench.tid)) end
"""


@slow
def test_a_table_that_somebody_adds_during_a_run_outlives_the_teardown(own, maria, tmp_path):
    (tmp_path / "w.lua").write_text(SCRIPT)
    keys = {"workloads": {"w": {"script": "w.lua"}}, "axes": {"workload": "w", "threads": 2}, "duration": 600}
    process = own.launch(tmp_path, {"servers": {"staging": maria.by_socket()}, **keys})
    wait_until(lambda: "made1" in maria.tables())
    maria.query("CREATE TABLE lab.mine (id INT)")
    os.killpg(process.pid, signal.SIGINT)
    process.communicate()
    assert own.command("teardown").returncode == 0
    assert maria.tables() == ["mine"]


SHOP = """
CREATE DATABASE shop CHARACTER SET latin1; USE shop;
CREATE TABLE orders (id INT AUTO_INCREMENT PRIMARY KEY, total INT, note VARCHAR(30));
CREATE TABLE audit (id INT);
INSERT INTO orders VALUES (1, 1, 'see shop.orders'), (2, 2, 'a@sbtest.example');
CREATE TRIGGER audited AFTER UPDATE ON orders FOR EACH ROW INSERT INTO shop.audit VALUES (NEW.id);
CREATE VIEW totals AS SELECT SUM(shop.orders.total) AS total FROM shop.orders;
CREATE PROCEDURE pay(who INT) UPDATE `shop`.`orders` SET total = total + 1 WHERE id = who;
"""
TRAFFIC = """
UPDATE shop.orders SET total = total + 1 WHERE shop.orders.id = 1;
CALL shop.pay(2); SELECT * FROM shop.totals;
INSERT INTO orders (total) VALUES (5); UPDATE orders JOIN sbtest.sbtest1 s USING (id) SET s.k = s.k + 1;
USE sbtest; DELETE FROM sbtest1 WHERE id = 1; USE shop;
"""


@pytest.fixture(scope="module")
def production(both, open_folder, tmp_path_factory):
    """A dump and a log by the real tools, with the names of both of the neighbours."""
    folder = tmp_path_factory.mktemp("production")
    source = Running(open_folder / "production", "mariadb", both["mariadb"].build)
    login = ["--no-defaults", f"--socket={source.socket}", "--user=root"]
    try:
        subprocess.run(["mariadb", *login], input=f"DROP DATABASE shop; {SHOP}", text=True, check=True)
        dump = ["mariadb-dump", *login, "--add-drop-database", "--routines", "--databases", "shop"]
        (folder / "shop.sql").write_bytes(subprocess.check_output(dump))
        ansi = ["mariadb-dump", *login, "--compatible=ansi", "--skip-triggers", "--databases", "shop"]
        (folder / "ansi.sql").write_bytes(subprocess.check_output(ansi))
        source.query("SET GLOBAL slow_query_log_file = 'slow.log', long_query_time = 0, slow_query_log = 1")
        subprocess.run(
            ["mariadb", *login, "shop"], input=TRAFFIC * 100, text=True, check=True, capture_output=True
        )
        (folder / "slow.log").write_bytes((source.folder / "data/slow.log").read_bytes())
    finally:
        source.remove()
    return folder


@slow
def test_a_dump_and_a_log_stay_in_the_named_database_and_answer_as_a_build_does(
    lab, own, both, production, tmp_path
):
    (tmp_path / "index.sql").write_text("USE shop; ALTER TABLE shop.orders ADD KEY by_total (total);")
    dump, maria = str(production / "shop.sql"), both["mariadb"]
    drawn = [
        {
            "sql": "UPDATE shop.orders SET total = total + 3 WHERE id = :id",
            "params": {"id": {"uniform": [1, 2]}},
        }
    ]
    matrix = {
        "servers": {name: server.by_socket(user="admin") for name, server in both.items()},
        "builds": {"own": {"flavor": "mariadb", "source": "path", "path": maria.build["mysqld"]}},
        "configs": {"indexed": {"migrate": "index.sql"}},
        "workloads": {
            "log": {"schema": dump, "sql": str(production / "slow.log")},
            "drawn": {"schema": dump, "transactions": drawn},
        },
        "axes": {"workload": ["log", "drawn"], "threads": 2},
        "baseline": {"build": "own"},
    }
    run = own.run(tmp_path, matrix)
    assert run.returncode == 0, run.output
    assert len({row["rows_changed"] for row in run.rows if row["workload"] == "log"}) == 1
    compared = json.loads(benchlab("compare", run.folder, "--format=json").stdout)
    # The client asks that after each USE.
    assert {(each["statement"], each["kind"]) for each in compared["answers"]} == {
        ("SELECT DATABASE()", "unstable")
    }
    assert all(m.details.answers()["passes"][0] for m in run.measurements)
    for server in both.values():
        assert server.query("SELECT note FROM lab.orders WHERE id < 3") == [
            ("see shop.orders",),
            ("a@sbtest.example",),
        ]
        assert server.query("SELECT COUNT(*) > 0 FROM lab.audit") == [(1,)]
        assert "by_total" in server.query("SHOW CREATE TABLE lab.orders")[0][1]
    assert own.command("teardown").returncode == 0
    assert all(("lab",) not in server.query("SHOW DATABASES") for server in both.values())


@slow
@pytest.mark.parametrize(
    ("flavor", "said"),
    [
        ("mysql", "log_bin_trust_function_creators"),
        ("mariadb", "lacks ALTER ROUTINE, CREATE VIEW, TRIGGER on"),
    ],
)
def test_what_a_dump_needs_is_checked_before_it_is_loaded(own, both, production, tmp_path, flavor, said):
    server, work = (
        both[flavor],
        {"schema": str(production / "shop.sql"), "transactions": [{"sql": "SELECT 1"}]},
    )
    if flavor == "mariadb":
        server.query("REVOKE ALTER ROUTINE, CREATE VIEW, TRIGGER ON lab.* FROM bench")
    run = own.run(
        tmp_path, {"servers": {"s": server.by_socket()}, "workloads": {"w": work}, "axes": {"workload": "w"}}
    )
    server.query("GRANT ALL ON lab.* TO bench")
    assert said in run.output
    assert ("lab",) not in server.query("SHOW DATABASES")


@slow
def test_a_trigger_that_writes_to_a_neighbour_is_never_sent(own, maria, production, tmp_path):
    (tmp_path / "shop.sql").write_text(
        (production / "shop.sql").read_text().replace("shop.audit", "sbtest.sbtest1")
    )
    workloads = {"w": {"schema": "shop.sql", "transactions": [{"sql": "UPDATE orders SET total = 9"}]}}
    run = own.run(
        tmp_path,
        {"servers": {"s": maria.by_socket(user="admin")}, "workloads": workloads, "axes": {"workload": "w"}},
    )
    assert "it names sbtest, which is another database" in run.output
    assert own.command("teardown").returncode == 0
    assert ("lab",) not in maria.query("SHOW DATABASES")


@slow
def test_other_workloads_and_a_capacity_with_a_password_from_the_vault(own, maria, tmp_path, monkeypatch):
    monkeypatch.delenv("BENCH_PASSWORD")
    (tmp_path / "key").write_text("open sesame")
    key = f"--vault-password-file={tmp_path / 'key'}"
    (vault := own.inventory.parent / "host_vars/localhost.yml").parent.mkdir()
    vault.write_text(json.dumps({"vault_bench": PASSWORD}))
    subprocess.run(
        ["ansible-vault", "encrypt", key, vault], check=True, capture_output=True, stdin=subprocess.DEVNULL
    )
    servers = {"staging": maria.by_tcp(password_env=None, password_var="vault_bench")}
    axes = {"workload": ["tpcc", "insert"], "threads": 2}
    run = own.run(
        tmp_path,
        {"servers": servers, "axes": axes, "dataset": {"tables": 1, "rows": 100, "warehouses": 1}},
        "--",
        key,
        "-vvv",
    )
    assert run.returncode == 0, run.output
    assert json.dumps(PASSWORD).encode().hex()[:20] not in run.output and "ord\\" not in run.output
    assert [row["status"] for row in run.rows] == ["ok"] * 2
    limited = {"axes": {**WORK, "rate": "auto"}, "objective": {"limits": {"latency_p99_ms": 500}}}
    run = own.run(tmp_path / "capacity", {"servers": servers, **limited}, "--", key)
    assert run.returncode == 0, run.output
    assert float(run.rows[0]["capacity_tps"]) > 0


@slow
def test_explain_and_tune_work_within_the_globals(own, both, tmp_path):
    mysql = both["mysql"]
    matrix = {"servers": {"staging": mysql.by_socket(user="admin", set_globals=True)}, "axes": WORK}
    metric = ("--metric=buffer_pool_bytes", "--format=json")
    configs = {"today": {}, "new": {"mysqld": {"innodb_buffer_pool_size": "256M", "wait_timeout": 600}}}
    done = own.command(
        "explain", write_matrix(tmp_path, {**matrix, "configs": configs}), "--out", tmp_path / "why", *metric
    )
    assert done.returncode == 0, done.stderr
    assert [list(cause["options"]) for cause in json.loads(done.stdout)["causes"]] == [
        ["innodb_buffer_pool_size"]
    ]
    tuned = {
        "mysqld": {"innodb_buffer_pool_size": "256M"},
        "tune": {"innodb_buffer_pool_size": ["128M"], "innodb_page_size": ["8k"]},
    }
    done = own.command(
        "tune", write_matrix(tmp_path, {**matrix, **tuned}), "--out", tmp_path / "tune", *metric
    )
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["changes"] == {
        "innodb_buffer_pool_size": {"baseline": "256M", "tuned": "128M"}
    }
    assert (
        "innodb_buffer_pool_size = 128M"
        in benchlab("recipe", tmp_path / "tune", "-o", tmp_path / "recipe").stderr
    )
    assert mysql.value("innodb_buffer_pool_size") == 128 * 2**20


@slow
def test_names_in_double_quotes_reach_no_neighbour(own, maria, production, tmp_path):
    (tmp_path / "m.sql").write_text(
        """SET sql_mode = 'ANSI_QUOTES'; DELETE FROM "shop"."orders";\nDELETE FROM "sbtest"."sbtest1";"""
    )
    matrix = {
        "servers": {"s": maria.by_socket(user="admin")},
        "configs": {"migrated": {"migrate": "m.sql"}},
        "workloads": {"w": {"schema": str(production / "shop.sql"), "transactions": [{"sql": "SELECT 1"}]}},
        "axes": {"workload": "w"},
    }
    assert "it names sbtest, which is another database" in own.run(tmp_path, matrix).output
    assert maria.query("SELECT COUNT(*) FROM lab.orders") == [(0,)]


@slow
def test_a_dump_in_ansi_mode_loads_on_a_server_as_on_a_build(own, maria, production, tmp_path):
    matrix = {
        "servers": {"s": maria.by_socket(user="admin")},
        "builds": {"own": {"flavor": "mariadb", "source": "path", "path": maria.build["mysqld"]}},
        "workloads": {
            "w": {"schema": str(production / "ansi.sql"), "transactions": [{"sql": "SELECT * FROM totals"}]}
        },
        "axes": {"workload": "w"},
    }
    run = own.run(tmp_path, matrix)
    assert run.returncode == 0, run.output
    assert [row["status"] for row in run.rows] == ["ok"] * 2
    assert maria.query("SELECT total FROM lab.totals") == [(3,)]
