"""A study's life: run, resume, grow, and refuse what would spoil it."""

import re
import shutil

import pytest

from tests.support.lab import MARIADB, MYSQL, benchlab, export, write_matrix
from tests.support.playbook import run_playbook

MATRIX = {
    "builds": {"maria": MARIADB},
    "axes": {"allocator": ["glibc", "jemalloc"], "workload": ["read-write", "read-only"], "threads": 2},
    "warmup": {"events": 20},
    "duration": None,
    "events": 200,
}


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def first(lab, tmp_path_factory):
    run = lab.run(tmp_path_factory.mktemp("study"), MATRIX)
    assert run.returncode == 0, run.output
    return run


@pytest.fixture
def copy(first, tmp_path):
    shutil.copytree(first.folder, tmp_path / "results")
    return tmp_path


def test_progress_and_the_closing_table(first):
    assert re.search(r"round 1: 2 starts \(2 to go, about \d+ s left\)\n  allocator=\w+, ", first.output)
    assert re.search(r"qps +change +verdict +p95 ms +peak RSS", first.output)
    assert "\x1b" not in first.output


def test_exported_figures_are_sysbenchs_own(first):
    logs = [log.read_text() for log in first.folder.rglob("sysbench.log")]
    printed = sorted(float(re.search(r"transactions: +200 +\((\S+) per sec", log)[1]) for log in logs)
    assert sorted(float(row["tps"]) for row in first.rows) == printed
    assert len(printed) == 4


def test_plain_ansible_gives_the_same_folder(lab, first, tmp_path):
    matrix = write_matrix(tmp_path, MATRIX)
    out = tmp_path / "results"
    done = run_playbook(
        "playbooks/site.yml", "-i", lab.inventory, "-e", f"matrix={matrix}", "-e", f"results_dir={out}"
    )
    assert done.returncode == 0, done.stdout
    plain, by_command = contents(out), contents(first.folder)
    assert plain.keys() == by_command.keys()
    assert all(plain[path] == by_command[path] for path in plain if path.name in ("my.cnf", "matrix.json"))
    assert [row["status"] for row in export(out)] == ["ok"] * 4


def test_a_second_run_measures_nothing(lab, first, copy):
    again = lab.run(copy, MATRIX)
    assert again.returncode == 0, again.output
    assert contents(again.folder / "hosts") == contents(first.folder / "hosts")
    assert "Left:   0 measurements" in benchlab("status", again.folder).stdout


def test_a_matrix_grows_and_a_damaged_measurement_is_taken_again(lab, first, copy):
    [log] = (copy / "results").glob("hosts/*/*/*glibc*/*/cells/read-only_2/sysbench.log")
    log.write_text(log.read_text()[:300])
    status = benchlab("status", copy / "results")
    assert f"{log} is damaged" in status.stderr
    assert "Left:   1 measurement in 1 start," in status.stdout
    allocators = "axes.allocator=[glibc, tcmalloc]"
    rows = lab.run(copy, MATRIX, "--set", allocators).rows
    assert [row["status"] for row in rows] == ["ok"] * 6
    assert sum(row in rows for row in first.rows) == 3
    assert benchlab("status", copy / "results").stderr == ""


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["--set", "dataset.rows=3000"], "dataset.rows: was 2000, now 3000"),
        (["--set", "mysqld.sync_binlog=0"], "mysqld.sync_binlog: was unset, now 0"),
        (["--set", "allocators.jemalloc={library: tcmalloc}"], "library: was jemalloc, now tcmalloc"),
        (["--set", "axes.buffer_pool=1G"], "axes.buffer_pool: was unset, now 1G"),
        (["--smoke"], "never mix"),
    ],
)
def test_a_change_of_meaning_is_refused(lab, first, copy, arguments, said):
    run = lab.run(copy, MATRIX, *arguments)
    assert run.returncode == 2
    assert said in run.output
    assert contents(run.folder) == contents(first.folder)


def test_data_is_restored_after_writes(lab, tmp_path):
    """The script fails unless each of its runs finds the table as it was loaded, whatever it declares."""
    (tmp_path / "spoil.lua").write_text("""
        sysbench.cmdline.options = {table_size = {"Rows", 1}, marker = {"Text", ""}}
        function event()
           local con = sysbench.sql.driver():connect()
           assert(sysbench.opt.marker == "a b'c")
           assert(tonumber((con:query_row("SELECT COUNT(*) FROM sbtest1"))) == sysbench.opt.table_size)
           con:query("DELETE FROM sbtest1 WHERE id <= 10")
        end
    """)
    spoil = {"script": "spoil.lua", "options": {"marker": "a b'c"}}
    matrix = {
        **MATRIX,
        "workloads": {"one": {**spoil, "writes": False}, "two": {**spoil, "writes": True}},
        "axes": {"workload": ["one", "two"], "threads": 1},
        "warmup": 0,
        "events": 1,
        "rounds": 2,
    }
    run = lab.run(tmp_path, matrix)
    assert [row["status"] for row in run.rows] == ["ok"] * 4, run.output


@pytest.mark.parametrize(
    "build", [MARIADB, pytest.param(MYSQL, marks=pytest.mark.slow)], ids=["maria", "mysql"]
)
@pytest.mark.slow
def test_client_keys(lab, tmp_path, build):
    client = {"connection": "tcp", "tls": True, "rate": 50, "prepared_statements": False, "cpus": 1}
    run = lab.run(
        tmp_path,
        {
            "builds": {"b": build},
            "axes": {"workload": "point-query", "threads": 2},
            "client": client,
            "duration": 4,
        },
    )
    [measurement] = run.measurements
    assert measurement.status == "ok", run.output
    counters, variables = measurement.details.status_changes(), measurement.details.server_variables()
    assert measurement.notes["tls_cipher"]
    assert (variables["skip_networking"], variables["bind_address"]) == ("OFF", "127.0.0.1")
    assert "Com_stmt_execute" not in counters
    assert counters["Com_select"] < 2 * 4 * 50
    assert "CPU affinity" in {check["subject"] for check in measurement.details.proof()}


@pytest.mark.slow
def test_sixteen_tables_at_4096_threads_need_no_tuning(lab, tmp_path):
    axes = {"workload": "point-query", "threads": 4096}
    run = lab.run(
        tmp_path,
        {"builds": {"m": MYSQL}, "axes": axes, "dataset": {"tables": 16, "rows": 1000}, "duration": 3},
    )
    assert [row["status"] for row in run.rows] == ["ok"], run.output
