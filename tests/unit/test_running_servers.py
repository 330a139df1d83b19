"""What needs no server: the matrix, the SQL that is sent, and how the results are judged."""

import math
from dataclasses import replace

import numpy as np
import pytest
import yaml

from benchlab.core.errors import BadInputError
from benchlab.core.sql_files import SqlFileError
from benchlab.host.data.dump_file import DumpFile
from benchlab.host.records.running import Login, RunningServer
from benchlab.host.running.confinement import confined
from benchlab.host.running.names import made_by
from benchlab.matrix.sql import files
from benchlab.plan.load import load_plan
from benchlab.stats.compare import compare_within
from benchlab.stats.intervals import ALPHA, LUCK_OF_A_START, difference
from benchlab.stats.verdicts import RSS
from benchlab.study.estimate import CostEstimate
from tests.support.lab import MYSQL
from tests.support.studies import make_matrix, simulate

STAGING = {"address": "db1.example", "user": "bench", "password_env": "BENCH_PASSWORD", "database": "lab"}


def planned(folder, entry=None, **keys):
    (folder / "m.yml").write_text(yaml.safe_dump({"servers": {"staging": STAGING | (entry or {})}, **keys}))
    return load_plan(str(folder / "m.yml"))


def test_a_server_is_a_build_that_needs_nothing_installed_and_claims_no_allocator(tmp_path):
    plan = planned(tmp_path, builds={"own": MYSQL})
    assert (plan.values("build"), plan.builds, plan.baseline) == (
        ["staging", "own"],
        ["own"],
        {"build": "staging"},
    )
    assert plan.used("allocator") == ["as found", "glibc"]
    assert plan.matrix.model_validate_json(plan.matrix.model_dump_json()) == plan.matrix


@pytest.mark.parametrize(
    ("entry", "keys", "said"),
    [
        ({"password": "hunter2"}, {}, "password_env"),
        ({"socket": "/run/mysqld.sock"}, {}, "one of `address` and `socket`"),
        ({"address": "db1.example:3306"}, {}, "without a port"),
        ({"database": "mysql"}, {}, "the server's own"),
        ({"tls_ca": "absent.pem"}, {}, "No such file"),
        ({"tls_ca": "m.yml"}, {}, "holds no certificate"),
        ({}, {"builds": {"staging": MYSQL}}, "a build has this name too"),
        ({}, {"axes": {"cpus": 2}}, "cannot give it CPUs"),
        ({}, {"client": {"host": "loadgen"}}, "makes the load"),
        ({}, {"mysqld": {"innodb_monitor_enable": "all"}}, "neither prove"),
        ({}, {"interleave": "slices"}, "cannot be paused"),
        (
            {},
            {"workloads": {"w": {"transactions": [{"sql": "DELETE FROM crm.users"}]}}},
            "names the database crm",
        ),
    ],
)
def test_what_cannot_work_is_refused_by_plan(tmp_path, entry, keys, said):
    with pytest.raises(BadInputError, match=said) as refusal:
        planned(tmp_path, entry, **keys)
    assert "hunter2" not in str(refusal.value)


def test_plan_counts_the_time_to_load_the_tables_again(tmp_path):
    def seconds(workload):
        plan = planned(tmp_path, axes={"workload": workload}, dataset={"tables": 1, "rows": "10M"})
        return CostEstimate(plan).start_seconds(plan.variants[0]), CostEstimate(plan).load_seconds

    (reading, loading), (writing, _) = seconds("read-only"), seconds("update-index")
    assert writing - reading == pytest.approx(loading) and loading > 100


def sent(sql, others=("shop", "crm", "performance_schema")):
    login = Login("staging", None, "db1.example", 3306, "bench", None, "lab", False, None)
    server = RunningServer(login, False, None, "shop", ["orders", "shop"], [])
    statements = DumpFile(sql.encode().splitlines(keepends=True))
    return [each.sql.decode().strip() for each in confined(statements, server, {*others})]


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("DROP DATABASE IF EXISTS shop; USE `shop`;", []),
        (
            "CREATE DATABASE `shop` /*!40100 DEFAULT CHARACTER SET latin1 */;",
            ["ALTER DATABASE CHARACTER SET latin1"],
        ),
        ('DELETE FROM "shop"."orders" WHERE note = "crm.x";', ['DELETE FROM "orders" WHERE note = "crm.x"']),
        ("ALTER DATABASE shop COLLATE latin1_bin;", ["ALTER DATABASE COLLATE latin1_bin"]),
        ("CREATE TABLE `shop`.`later` (id INT);", ["CREATE TABLE `later` (id INT)"]),
        (
            "INSERT INTO Shop.orders VALUES ('crm.users shop.orders');",
            ["INSERT INTO orders VALUES ('crm.users shop.orders')"],
        ),
        (
            "CREATE VIEW v AS SELECT shop.orders.id FROM shop . orders;",
            ["CREATE VIEW v AS SELECT orders.id FROM orders"],
        ),
    ],
)
def test_a_dump_loses_the_name_of_its_database(given, expected):
    assert sent(given) == expected


@pytest.mark.parametrize(
    "sql",
    [
        "USE crm;",
        "DROP DATABASE crm;",
        "DROP TABLE unseen.users;",
        "RENAME TABLE orders TO crm.orders;",
        "INSERT INTO orders SELECT * FROM `CRM`/* */.users;",
        "INSERT INTO orders VALUES (crm.next_id());",
        "/*!50003 CREATE TRIGGER t AFTER INSERT ON orders FOR EACH ROW DELETE FROM crm.users */;",
        "CREATE PROCEDURE p() DROP DATABASE crm;",
        "CREATE PROCEDURE p() EXECUTE IMMEDIATE CONCAT('DELETE FROM cr', 'm.users');",
        "CREATE PROCEDURE p() SET PERSIST sync_binlog = 0;",
        "SET SESSION sql_mode = '', GLOBAL sync_binlog = 0;",
        "SHUTDOWN;",
        'USE "crm";',
        'UPDATE "crm"."leads" SET n = 99;',
        r'UPDATE orders AS "o\" JOIN crm.leads AS "l\" SET n = 1 -- "' + "\n;",
        "UPDATE performance_schema.setup_consumers SET enabled = 'YES';",
    ],
)
def test_what_would_leave_the_database_is_refused(sql):
    with pytest.raises(SqlFileError, match="line 1"):
        sent(sql)


def judged(life_of):
    study = simulate(make_matrix(rounds=5))
    measurements = [replace(m, life=life_of(m)) for m in study.measurements]
    return compare_within(replace(study, measurements=measurements)).judged_variants[0]


def test_only_two_processes_get_a_wider_interval():
    own = judged(lambda m: None).estimate.error
    assert judged(lambda m: {"server": "a", "started": 0}).estimate.error == own
    two = judged(lambda m: {"server": m.cell["build"], "started": 0}).estimate.error
    assert two == pytest.approx(math.sqrt(own**2 + 2 * LUCK_OF_A_START**2))


def test_a_failover_between_rounds_voids_the_comparison():
    row = judged(lambda m: {"server": f"{m.cell['build']} {m.round > 2}", "started": 0})
    assert (row.verdict, "failover" in row.reason) == ("void", True)


def test_the_luck_of_a_start_raises_no_more_false_alarms_than_promised():
    chance = np.random.default_rng(0)
    logs = chance.normal(0, 0.01, (2000, 2, 10)) + chance.normal(0, LUCK_OF_A_START, (2000, 2, 1))
    estimates = [difference(*(dict(enumerate(side.tolist())) for side in study)) for study in logs]
    plain, widened = (
        np.mean([abs(e.log_ratio) > e.with_luck(n).margin(ALPHA) for e in estimates]) for n in (0, 2)
    )
    assert widened <= 0.05 < 0.3 < plain


def test_memory_is_compared_only_between_two_processes():
    def memory(life_of):
        study = simulate(make_matrix(rounds=5))
        measurements = [
            replace(m, life=life_of(m), metrics={**m.metrics, RSS.name: 2**30}) for m in study.measurements
        ]
        return compare_within(replace(study, measurements=measurements)).by_variant[RSS][0]

    assert memory(lambda m: {"server": m.cell["build"], "started": 0}).ratio
    assert memory(lambda m: {"server": "a", "started": 0}).ratio is None


@pytest.mark.parametrize(
    ("sql", "names"),
    [
        ("CREATE TABLE /*!32312 IF NOT EXISTS*/ `Or[d]ers` (notes TEXT)", {"or[[]d]ers"}),
        ("/*!50001 CREATE ALGORITHM=MERGE */ /*!50001 VIEW `shop`.`v` AS SELECT notes FROM t */", {"v"}),
        ('CREATE PROCEDURE p() BEGIN CREATE TABLE "log" (a INT); END', {"p", "log"}),
        ("RENAME TABLE a TO b, c TO shop.d", {"b", "d"}),
        ("ALTER TABLE a RENAME COLUMN x TO notes, RENAME TO b", {"b"}),
        ("CREATE INDEX notes ON a (x)", set()),
    ],
)
def test_the_lab_owns_only_what_its_sql_makes(sql, names):
    assert made_by(sql.encode()) == names


def test_a_name_in_double_quotes_is_checked_against_the_databases(tmp_path):
    sql = 'SELECT 1 FROM sbtest1 WHERE c = "a.b" AND id = "Crm"."next_id"()'
    plan = planned(tmp_path, workloads={"w": {"transactions": [{"sql": sql}]}})
    assert files.qualifiers(plan.matrix.workloads["w"]) == ["crm"]
