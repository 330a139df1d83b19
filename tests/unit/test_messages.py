"""Commands say how things stand, in plain words."""

import json
import os
import re
import shutil
import signal
import subprocess

import pytest

from benchlab.core.errors import BadInputError
from benchlab.core.plain_errors import plain
from benchlab.host.runner.serving import _find_client
from benchlab.plan.load import load_plan
from benchlab.study.servers import first_variant
from tests.support.held_hosts import FORMAT_1
from tests.support.lab import COMMAND, MYSQL, Lab, benchlab, wait_until, write_matrix
from tests.support.plans import host_for, opened, plan_for

RAW = re.compile(
    r"Errno|Traceback|pydantic|\[type=|(Input|String|Value) should|unable to parse|valid (int|str)"
)


@pytest.mark.parametrize(
    ("error", "said"),
    [
        (OSError(13, "Permission denied", "/it's"), "/it's: Permission denied"),
        (OSError(28, "No space left on device"), "No space left on device"),
        (OSError(18, "Invalid cross-device link", "/a", None, "/b"), "/b: Invalid cross-device link"),
        ("no x: <urlopen error [Errno -2] Name or service not known>", "no x: Name or service not known"),
    ],
)
def test_an_error_number_is_never_shown(error, said):
    assert plain(error) == said


@pytest.mark.slow
def test_errors_of_a_command_an_action_and_a_module_are_plain(tmp_path):
    (tmp_path / "file").touch()
    lab, matrix = Lab.at(tmp_path), write_matrix(tmp_path, {"builds": {"m": MYSQL}})
    in_command = benchlab(
        "stop", "-i", lab.inventory, env={**os.environ, "XDG_CACHE_HOME": tmp_path / "file"}
    )
    in_module = lab.command("provision", matrix, "--", "-e", f"benchlab_root={tmp_path}/file")
    (tmp_path / "results/.running").mkdir(parents=True)
    in_action = lab.command(
        "provision", matrix, "--", "-e", "lab_host_purpose=run", "-e", f"results_dir={tmp_path}/results"
    )
    assert f"{tmp_path}/file/benchlab/logs: Not a directory" in in_command.stderr
    assert f"{tmp_path}/file: Not a directory" in in_module.stderr
    assert f"{tmp_path}/results/.running: Is a directory" in in_action.stderr
    assert not RAW.search(in_command.stderr + in_module.stderr + in_action.stderr)


@pytest.mark.parametrize(
    ("assignment", "said"),
    [
        ("seed=abc", "seed: expected a whole number"),
        ("name=''", "is empty"),
        (f"name={'n' * 201}", "200"),
        ("dataset.tables=0", "must be at least 1"),
        ("dataset.tables=10001", "must be at most 10000"),
        ("workloads.w={script: w.lua, options: {'1x': 1}}", "must begin with a letter"),
        ("workloads.w={script: w.lua, files: {a: [b]}}", "expected one value"),
    ],
)
def test_a_mistake_in_a_matrix_is_told_in_the_labs_words(assignment, said):
    with pytest.raises(BadInputError, match=said) as raised:
        load_plan("demo", [assignment])
    assert not RAW.search(str(raised.value))


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("matrix.json", "{", "matrix.json is damaged: it is not valid JSON"),
        ("matrix.json", "{}", "matrix.json is damaged: builds: is missing"),
        ("study.json", '{"format": 1}', "study.json is damaged: it has no id"),
    ],
)
def test_a_damaged_results_folder(tmp_path, name, content, said):
    folder = shutil.copytree(FORMAT_1, tmp_path / "results")
    (folder / name).write_text(content)
    done = benchlab("run", "demo", "-i", Lab.at(tmp_path).inventory, "--out", folder)
    assert (done.returncode, said in done.stderr) == (2, True), done.stderr
    assert not RAW.search(done.stderr)


@pytest.mark.parametrize(
    "command", ["up", *(pytest.param(name, marks=pytest.mark.slow) for name in ("provision", "run", "stop"))]
)
def test_check_on_a_fresh_host_changes_nothing_and_says_so(tmp_path, command):
    lab, matrix = Lab.at(tmp_path), write_matrix(tmp_path, {"builds": {"m": MYSQL}})
    arguments = [] if command == "stop" else [matrix]
    done = benchlab(command, *arguments, "-i", lab.inventory, "--", "--check", cwd=tmp_path)
    assert (done.returncode, done.stdout) == (0, "Nothing was changed.\n"), done.stderr
    assert {path.name for path in tmp_path.iterdir()} == {"inventory.yml", "matrix.yml"}


def test_up_names_only_a_client_that_runs(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path / "path"))
    plan = plan_for()

    def advice():
        client = _find_client(str(tmp_path))
        return first_variant(opened(plan), host_for(plan), client).returned.advice

    def install(name, status):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(f"#!/bin/sh\nexit {status}\n")
        (tmp_path / name).chmod(0o755)

    install("bin/mysql", 127)
    assert "No SQL client is installed there" in advice()
    install("path/mariadb", 0)
    assert f"\n  {tmp_path}/path/mariadb --no-defaults --socket=/lab/run/mysqld.sock" in advice()
    install("bin/mysql", 0)
    assert f"\n  {tmp_path}/bin/mysql --no-defaults" in advice()


@pytest.mark.parametrize("command", ["run", "up"])
def test_a_second_ctrl_c_says_how_things_stand(tmp_path, command):
    # A host that never answers, so that neither playbook can end by itself.
    (python := tmp_path / "python").write_text(f"#!/bin/sh\necho >> {tmp_path}/calls\nexec sleep 600\n")
    python.chmod(0o755)
    host = {"ansible_connection": "local", "ansible_python_interpreter": str(python)}
    (tmp_path / "hosts.yml").write_text(json.dumps({"all": {"hosts": {"slow": host}}}))
    (calls := tmp_path / "calls").touch()
    with subprocess.Popen(
        [*COMMAND, command, "demo", "-i", "hosts.yml"],
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as process:
        for count in (1, 2):
            wait_until(lambda count=count: calls.stat().st_size == count)
            os.killpg(process.pid, signal.SIGINT)
        said = process.communicate()[1]
    assert process.returncode == 130
    assert "It may still be locked" in said
    assert "\n  benchlab stop -i hosts.yml\n" in said
