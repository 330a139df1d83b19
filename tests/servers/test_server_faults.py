"""mysqld and sysbench die, freeze and misbehave. Each is a result, and the study goes on."""

import getpass
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.lab import COMMAND, MARIADB, MYSQL, Run, wait_until, write_matrix

BUILD = {"builds": {"maria": MARIADB}}
QUERY = "function event() con = con or sysbench.sql.driver():connect(); con:query('SELECT 1') end\n"
SCRIPTS = {
    "fails": "function event() error('out of widgets') end",
    "hangs": "function event() os.execute('sleep 600') end",
    "quits": QUERY + "local query = event; function event() query(); n = (n or 0) + 1; return n > 5 end",
    "silent": "function event() print('leaving early'); io.flush(); os.exit(0) end",
    "panics": "function event() os.execute('sleep 1.2'); print('PANIC: not enough memory'); os.exit(1) end",
    # Stands in for thousands of threads that cannot connect in time.
    "crowded": QUERY
    + """function init() if sysbench.opt.threads > 1 then
        print('FATAL: Worker threads failed to initialize within 30 seconds!'); os.exit(2) end end""",
}


def scripts(folder, texts, **keys):
    for name, text in texts.items():
        (folder / f"{name}.lua").write_text(text)
    return {name: {"script": f"{name}.lua", "writes": False, **keys} for name in texts}


def outcomes(run, axis):
    return {row[axis]: (row["status"], row["reason"]) for row in run.rows}


def test_a_client_that_fails_hangs_or_says_nothing(lab, tmp_path):
    matrix = {
        **BUILD,
        "workloads": scripts(tmp_path, SCRIPTS),
        "axes": {"workload": list(SCRIPTS), "threads": [2, 1]},
        "exclude": [{"workload": ["fails", "hangs", "quits", "silent", "panics"], "threads": 2}],
        "grace": 6,
    }
    run = lab.run(tmp_path, matrix)
    assert run.returncode == 1
    rows = {(row["workload"], row["threads"]): row for row in run.rows}
    assert rows.pop(("crowded", "1"))["status"] == "ok"
    for cell, status, said in [
        (("fails", "1"), "failed", "out of widgets"),
        (("hangs", "1"), "timeout", "sysbench did not end within"),
        (("quits", "1"), "invalid", "of the 1 s asked for"),
        (("silent", "1"), "failed", "without a summary"),
        (("panics", "1"), "failed", "PANIC: not enough memory"),
        (("crowded", "2"), "failed", "back_log"),
    ]:
        assert (rows[cell]["status"], rows[cell]["tps"], rows[cell]["qps"]) == (status, "", "")
        assert said in rows[cell]["reason"]
        assert "mysqld" not in rows[cell]["reason"]
    assert lab.processes() == []


def test_a_server_that_is_killed_crashes_or_freezes(lab, tmp_path):
    matrix = {
        **BUILD,
        "axes": {"workload": "write-only", "threads": [1, 2, 3, 4, 5]},
        "duration": 3,
        "grace": 6,
    }
    process = lab.launch(tmp_path, matrix)
    for threads, fault in ((2, signal.SIGKILL), (3, signal.SIGSEGV), (4, signal.SIGSTOP)):
        lab.measuring(f"--threads={threads}")
        # So that the kernel picks it for memory, even where it is not the largest process.
        assert Path(f"/proc/{lab.server().pid}/oom_score_adj").read_text() == "1000\n"
        lab.server().send_signal(fault)
    run = Run(None, process.communicate()[0], tmp_path / "results")
    assert process.returncode == 1, run.output
    found = outcomes(run, "threads")
    assert [status for status, _ in found.values()] == ["ok", "crashed", "crashed", "timeout", "ok"]
    assert "signal 9 (SIGKILL)" in found["2"][1]
    assert "signal 11" in found["3"][1]
    assert len(list(run.folder.rglob("attempt-*"))) == 4
    assert "tps: 0.00" in next(run.folder.rglob("write-only_4/sysbench.log")).read_text()
    # A server that got the killed one's files would have had to recover them.
    assert "crash recovery" not in next(run.folder.rglob("attempt-4/error.log")).read_text()
    assert lab.processes() == []

    kept = [row for row in run.rows if row["status"] == "ok"]
    retried = lab.run(tmp_path, matrix, "--retry-failed")
    assert retried.returncode == 0, retried.output
    assert [row for row in retried.rows if row["threads"] in ("1", "5")] == kept


@pytest.mark.slow
def test_a_server_lost_outside_a_measurement_costs_no_cell_that_never_ran(lab, tmp_path):
    """Killed while it fills the pool for the first cell, and while the second is being profiled."""
    axes = {"workload": "point-query", "threads": [1, 2, 3]}
    matrix = {**BUILD, "axes": axes, "warmup": 1, "duration": 3, "profile": True}
    process = lab.launch(tmp_path, {**matrix, "dataset": {"tables": 2, "rows": 300_000}})
    wait_until(lambda: list(lab.root.glob("outbox/*/*/*/attempt-1/variables.json")))
    lab.server().kill()
    wait_until(lambda: list(lab.root.glob("outbox/*/*/*/attempt-2/cells/*/profile.log")))
    lab.server().kill()
    run = Run(None, process.communicate()[0], tmp_path / "results")
    assert [row["status"] for row in run.rows] == ["crashed", "ok", "ok"], run.output
    assert len(list(run.folder.rglob("attempt-*"))) == 3


@pytest.mark.slow
def test_data_that_cannot_be_restored_halts_the_study_and_blames_no_server(lab, tmp_path):
    matrix = {**BUILD, "axes": {"workload": "insert", "threads": [1, 2]}, "duration": 3}
    process = lab.launch(tmp_path, matrix)
    lab.measuring("--threads=1")
    moved = {each: each.rename(each.with_name("away")) for each in lab.root.glob("datasets/*/snapshot")}
    try:
        run = Run(None, process.communicate()[0], tmp_path / "results")
    finally:
        for snapshot, away in moved.items():
            away.rename(snapshot)
    assert process.returncode == 1
    assert "cannot copy the data set" in run.output
    assert [row["status"] for row in run.rows] == ["ok"]
    assert [row["status"] for row in lab.run(tmp_path, matrix).rows] == ["ok", "ok"]


@pytest.mark.slow
def test_writes_without_transactions_are_warned_of_and_fail_on_a_duplicate_key(lab, tmp_path):
    script = {"loose": 'require("oltp_read_write")'}
    matrix = {
        **BUILD,
        "workloads": scripts(tmp_path, script, writes=True, prepare=False, options={"skip_trx": "on"}),
        "axes": {"workload": "loose", "threads": 16},
        "dataset": {"tables": 1, "rows": 100, "distribution": "special"},
        "duration": 20,
    }
    run = lab.run(tmp_path, matrix)
    [row] = run.rows
    assert "a duplicate key will fail the run" in run.output
    assert (row["status"], row["qps"]) == ("failed", "")
    assert "Duplicate entry" in row["reason"]


@pytest.mark.slow
def test_a_load_that_stops_half_way_is_never_measured(lab, open_folder, tmp_path):
    trouble = open_folder / "trouble"
    script = f"""{QUERY}
        function prepare()
           local con = sysbench.sql.driver():connect()
           con:query("CREATE TABLE first_half (id INT PRIMARY KEY)")
           local trouble = io.open("{trouble}")
           if trouble and trouble:read() == "fatal" then print("FATAL: half way"); return end
           if trouble then con:query("SELECT SLEEP(60)") end
           con:query("CREATE TABLE second_half (id INT PRIMARY KEY)")
        end"""
    matrix = {
        **BUILD,
        "workloads": scripts(tmp_path, {"own": script}),
        "axes": {"workload": "own", "threads": 1},
    }
    snapshots = set(lab.root.glob("datasets/*/snapshot"))

    trouble.write_text("fatal")
    run = lab.run(tmp_path, matrix)
    [(status, reason)] = outcomes(run, "workload").values()
    assert (run.returncode, status) == (1, "failed")
    assert "could not be loaded: sysbench failed (exit status 0): FATAL: half way" in reason

    trouble.write_text("slow")
    process = lab.launch(tmp_path, matrix)
    # Not the sysbench that is only asked what the script defines, before any server runs.
    lab.client("--mysql-db=", "prepare")
    lab.server().kill()
    cause = r"could not be loaded: mysqld was ended by signal 9 \(SIGKILL\). Its log ends: .*ready"
    assert re.search(cause, process.communicate()[0])
    assert "ready for connections" in next(run.folder.rglob("attempt-2/load-error.log")).read_text()
    assert set(lab.root.glob("datasets/*/snapshot")) == snapshots

    trouble.unlink()
    assert lab.run(tmp_path, matrix).returncode == 0


@pytest.mark.slow
def test_a_wrapper_that_drops_the_preload_and_a_binary_that_changes(lab, open_folder, tmp_path):
    assert lab.command("provision", write_matrix(tmp_path, {"builds": {"m": MYSQL}})).returncode == 0
    real, base = next(lab.root.glob("builds/mysql-8.4.2-conda-*")), open_folder / "wrapped"
    (base / "bin").mkdir(parents=True)
    for name in ("lib", "share"):
        (base / name).symlink_to(real / name)
    wrapper = base / "bin/mysqld"
    wrapper.write_text(f'#!/bin/sh\nunset LD_PRELOAD\nexec {real}/bin/mysqld "$@"\n')
    wrapper.chmod(0o755)
    build = {"flavor": "mysql", "source": "path", "path": str(base)}
    matrix = {"builds": {"mine": build}, "axes": {"allocator": ["glibc", "tcmalloc"], "threads": 1}}
    run = lab.run(tmp_path, matrix)
    found, rows = outcomes(run, "allocator"), run.rows
    assert (found["glibc"][0], found["tcmalloc"][0]) == ("ok", "invalid"), run.output
    assert "got glibc" in found["tcmalloc"][1]

    wrapper.write_text(wrapper.read_text() + "# rebuilt\n")
    resumed = lab.run(tmp_path, matrix, "--set", "rounds=2")
    assert resumed.returncode == 1
    assert "One label never covers two binaries" in resumed.output
    assert resumed.rows == rows


@pytest.mark.slow
def test_retries_are_counted_and_doubted(lab, tmp_path):
    axes = {"workload": "read-write", "threads": 32}
    run = lab.run(
        tmp_path,
        {
            **BUILD,
            "axes": axes,
            "dataset": {"tables": 1, "rows": 100, "distribution": "special"},
            "duration": 3,
        },
    )
    [row] = run.rows
    assert int(row["ignored_errors"]) > 0
    assert "sysbench retried" in row["doubts"]


@pytest.mark.slow
def test_a_300_mb_error_log_is_fetched_whole_and_never_held_in_memory(lab, tmp_path):
    matrix = write_matrix(tmp_path, {**BUILD, "axes": {"threads": 1}, "duration": 8})
    # ru_maxrss is the largest of all descendants: the playbook, its workers and its modules.
    measured = "import resource as r, subprocess as s, sys; s.run(sys.argv[1:], check=True); "
    measured += "print(r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss)"
    assert lab.command("provision", matrix).returncode == 0
    command = [*COMMAND, "run", matrix, "-i", lab.inventory, "--out", tmp_path / "results"]
    # Under become, Ansible would fetch through memory.
    command += ["--", "--become", f"--become-user={getpass.getuser()}"]
    process = subprocess.Popen([sys.executable, "-c", measured, *command], stdout=subprocess.PIPE, text=True)
    lab.measuring()
    [log] = lab.root.glob("outbox/*/*/*/*/error.log")
    with log.open("ab") as file:
        for _ in range(300):
            file.write(os.urandom(2**20))
    peak_kib = int(process.communicate()[0].split()[-1])
    assert next((tmp_path / "results").rglob("error.log")).stat().st_size > 300 * 2**20
    assert peak_kib < 250 * 1024
