"""Containers over SSH, made by molecule's own playbooks."""

import os
import subprocess

import yaml

from tests.support.lab import COMMAND, Run, write_matrix
from tests.support.playbook import CHECKOUT, run_playbook

ROOT = "/home/tester/.local/share/benchlab"


def as_root(*command, check=True):
    command = [*(["sudo"] if os.geteuid() else []), *map(str, command)]
    done = subprocess.run(command, capture_output=True, text=True)
    assert not (check and done.returncode), done.stderr
    return done.stdout


def podman(*arguments, check=True):
    return as_root("podman", "--runtime=runc", *arguments, check=check)


def inside(host, *command):
    return podman("exec", f"benchlab-{host}", *command, check=False)


class Hosts:
    def __init__(self, folder, variables):
        """`variables` are each host's own."""
        usual = {"container_suite": "bookworm", "container_memory": "1g"}
        hosts = {name: usual | own for name, own in variables.items()}
        (folder / "hosts.yml").write_text(yaml.safe_dump({"containers": {"hosts": hosts}}))
        shared = CHECKOUT / "molecule/shared/containers.yml"
        self.inventory = ["-i", str(shared), "-i", str(folder / "hosts.yml")]

    def play(self, name):
        done = run_playbook(CHECKOUT / f"molecule/shared/{name}.yml", *self.inventory)
        assert done.returncode == 0, done.stdout

    def launch(self, folder, matrix, *for_ansible):
        """The process has a group of its own."""
        arguments = ["run", write_matrix(folder, matrix), *self.inventory, "--out", folder / "results"]
        command = [*COMMAND, *arguments, "--", *for_ansible]
        return subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, start_new_session=True
        )

    def run(self, folder, matrix, *for_ansible):
        return finish(self.launch(folder, matrix, *for_ansible), folder)


def finish(process, folder):
    output = process.communicate()[0]
    return Run(process.returncode, output, folder / "results")
