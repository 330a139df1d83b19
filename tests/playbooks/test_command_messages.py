"""Commands that run a playbook say how things stand, in plain words."""

import json
import os
import re
import signal
import subprocess

import pytest

from tests.support.lab import COMMAND, MYSQL, Lab, benchlab, wait_until, write_matrix

RAW = re.compile(
    r"Errno|Traceback|pydantic|\[type=|(Input|String|Value) should|unable to parse|valid (int|str)"
)


@pytest.mark.slow
def test_errors_of_a_command_an_action_and_a_module_are_plain(tmp_path, place):
    (tmp_path / "file").touch()
    lab, matrix = Lab.at(place), write_matrix(tmp_path, {"builds": {"m": MYSQL}})
    in_command = benchlab(
        "stop", "-i", lab.inventory, env={**os.environ, "XDG_CACHE_HOME": tmp_path / "file"}
    )
    in_module = lab.command("provision", matrix, "--", "-e", f"benchlab_root={tmp_path}/file")
    (tmp_path / "results/.running").mkdir(parents=True)
    in_action = lab.command(
        "provision", matrix, "--", "-e", "benchmark_purpose=run", "-e", f"results_dir={tmp_path}/results"
    )
    assert f"{tmp_path}/file/benchlab/logs: Not a directory" in in_command.stderr
    assert f"{tmp_path}/file: Not a directory" in in_module.stderr
    assert f"{tmp_path}/results/.running: Is a directory" in in_action.stderr
    assert not RAW.search(in_command.stderr + in_module.stderr + in_action.stderr)


@pytest.mark.parametrize(
    "command", ["up", *(pytest.param(name, marks=pytest.mark.slow) for name in ("provision", "run", "stop"))]
)
def test_check_on_a_fresh_host_changes_nothing_and_says_so(tmp_path, command):
    lab, matrix = Lab.at(tmp_path), write_matrix(tmp_path, {"builds": {"m": MYSQL}})
    arguments = [] if command == "stop" else [matrix]
    done = benchlab(command, *arguments, "-i", lab.inventory, "--", "--check", cwd=tmp_path)
    assert (done.returncode, done.stdout) == (0, "Nothing was changed.\n"), done.stderr
    assert {path.name for path in tmp_path.iterdir()} == {"inventory.yml", "matrix.yml"}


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
