"""The role lab_host with no matrix, in a playbook that has none of the lab's configuration."""

import json
import re

import pytest

from tests.support.lab import Lab
from tests.support.playbook import run_playbook

PREPARE = {"include_role": {"name": "benchlab.mysql.lab_host", "tasks_from": "prepare"}}
MINE = {"id": "upgrade", "description": "Ann's upgrade"}


def role(**variables):
    return {"include_role": {"name": "benchlab.mysql.lab_host"}, "vars": variables}


@pytest.fixture
def host(place):
    return Lab.at(place)


@pytest.fixture
def play(host, tmp_path):
    (tmp_path / "ansible.cfg").write_text("[defaults]\ninterpreter_python = /usr/bin/python3\n")

    def run(tasks, *arguments, succeeds=True):
        file = tmp_path / "play.yml"
        file.write_text(json.dumps([{"hosts": "all", "gather_facts": False, "tasks": tasks}]))
        done = run_playbook(
            "-i", host.inventory, file, *arguments, env={"ANSIBLE_CONFIG": str(tmp_path / "ansible.cfg")}
        )
        assert (done.returncode == 0) == succeeds, done.stdout
        return done.stdout

    return run


def modules_called(verbose_output):
    return re.findall(r"Using module file .*/(\w+)\.py", verbose_output)


@pytest.mark.slow
def test_the_host_is_prepared_once_in_a_run_and_again_after_it_was_removed(play, host):
    assert "changed=1" in play([PREPARE], "--check")
    assert not host.root.exists()
    assert modules_called(play([PREPARE, PREPARE, role()], "-vvv")) == ["lab_facts", "lab_root"]
    assert "changed=0" in play([PREPARE])
    assert "changed=2" in play([PREPARE, role(lab_host_state="absent"), PREPARE])
    assert (host.root / "state").is_dir()


@pytest.mark.slow
def test_a_lock_of_ones_own_keeps_others_from_removing_the_lab(play, host):
    assert modules_called(play([role(lab_host_lock=MINE)], "-vvv")) == ["lab_facts", "host_lock"]
    assert "changed=0" in play([role(lab_host_lock=MINE)])
    assert "in use by Ann's upgrade" in play([role(lab_host_state="absent")], succeeds=False)
    play([role(lab_host_state="absent", lab_host_lock=MINE)])
    assert not host.root.exists()
