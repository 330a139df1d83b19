"""The user's own Ansible configuration counts, and breaks nothing. The ssh here is a stand-in."""

import json
import os
import sys

import pytest
from ansible.parsing.vault import VaultLib, VaultSecret

from tests.support.held_hosts import FORMAT_1, GOT_THE_HOST, NO_SERVER
from tests.support.lab import benchlab, write_matrix

# Notes its arguments, and runs the command here.
SSH = f"""#!{sys.executable}
import json, os, sys
with open(__file__ + ".calls", "a") as file:
    print(json.dumps(sys.argv[1:]), file=file)
os.execvp("sh", ["sh", "-c", sys.argv[-1]])
"""
HOSTILE = """
[defaults]
inventory = everything.yml
roles_path = nowhere
library = nowhere
action_plugins = nowhere
module_utils = nowhere
callback_plugins = nowhere
stdout_callback = not_installed
strategy = not_installed
precedence = groups_inventory
vars_plugins_enabled = community.sops.sops
yaml_valid_extensions = .yaml
interpreter_python = /absent/python
private_role_vars = true
no_log = true
task_timeout = 1
run_vars_plugins = start
[vars_host_group_vars]
stage = inventory
[inventory]
enable_plugins = ini
[tags]
run = mine
[privilege_escalation]
become = true
become_user = absent
become_exe = /absent/sudo
"""


def environment(**more):
    return {**{key: value for key, value in os.environ.items() if not key.startswith("ANSIBLE_")}, **more}


def inventory(folder, name, **variables):
    file = folder / f"{name}.yml"
    file.write_text(json.dumps({"all": {"hosts": {name: variables}}}))
    return file


@pytest.mark.parametrize("after", [[], ["-i", "chosen.yml"]])
def test_only_i_chooses_the_hosts(tmp_path, after):
    exported = inventory(tmp_path, "production", ansible_connection="local")
    inventory(tmp_path, "chosen", ansible_connection="local")
    arguments = ["status", FORMAT_1, "--", "-e", f"benchlab_root={tmp_path}/root", *after]
    done = benchlab(*arguments, cwd=tmp_path, env=environment(ANSIBLE_INVENTORY=str(exported)))
    assert done.stdout.splitlines()[-1] == ("chosen: free" if after else "localhost: free"), done.stderr
    assert "production" not in done.stdout


@pytest.mark.parametrize("where", ["ansible.cfg", "home/.ansible.cfg", "named/by-variable.cfg"])
def test_ssh_arguments_and_a_vault_are_honoured(tmp_path, where):
    config = tmp_path / where
    config.parent.mkdir(exist_ok=True)
    (ssh := tmp_path / "ssh").write_text(SSH)
    ssh.chmod(0o755)
    (config.parent / "password").write_text("open sesame")
    config.write_text(
        "[defaults]\nvault_password_file = password\n"
        f"[ssh_connection]\nssh_executable = {ssh}\nssh_args = -o ProxyJump=gate -o ServerAliveInterval=5\n"
    )
    (tmp_path / "host_vars").mkdir()
    secret = VaultLib().encrypt(
        f"benchlab_root: {tmp_path}/root\nansible_user: hidden", VaultSecret(b"open sesame")
    )
    (tmp_path / "host_vars/db.yml").write_bytes(secret)
    hosts = inventory(tmp_path, "db", ansible_host="127.0.0.1", ansible_ssh_executable=str(ssh))
    named = {"ANSIBLE_CONFIG": str(config)} if where.startswith("named") else {}
    env = environment(HOME=str(tmp_path / "home"), **named)
    done = benchlab("status", FORMAT_1, "-i", hosts, cwd=tmp_path, env=env)
    assert done.stdout.endswith("db: free\n"), done.stderr
    [call] = [json.loads(line) for line in (tmp_path / "ssh.calls").read_text().splitlines()]
    assert {"ProxyJump=gate", 'User="hidden"', "ServerAliveCountMax=4"} <= set(call)
    assert next(word for word in call if word.startswith("ServerAliveInterval")).endswith("=5")


def test_no_setting_of_the_users_breaks_a_run(open_folder, tmp_path):
    (tmp_path / "ansible.cfg").write_text(HOSTILE)
    inventory(tmp_path, "everything", ansible_connection="local")
    env = environment(ANSIBLE_ROLES_PATH="/absent", ANSIBLE_SKIP_TAGS="all", ANSIBLE_LIBRARY="/absent")
    own = ["-e", f"benchlab_root={open_folder}/configured", "-e", "benchlab_share_host=true"]
    done = benchlab("run", write_matrix(tmp_path, NO_SERVER), "--", *own, cwd=tmp_path, env=env)
    assert f"host localhost, {GOT_THE_HOST}" in done.stderr
    assert "/absent" in done.stderr


def test_a_configuration_that_cannot_be_read_is_named(tmp_path):
    (tmp_path / "ansible.cfg").write_text("no section")
    done = benchlab("stop", "--", "-e", f"benchlab_root={tmp_path}/root", cwd=tmp_path, env=environment())
    assert done.returncode == 2
    assert f"error: Ansible cannot use its configuration file {tmp_path}/ansible.cfg" in done.stderr


def test_an_exported_interpreter_is_used_as_in_the_first_release(tmp_path):
    env = environment(ANSIBLE_PYTHON_INTERPRETER="/absent/python")
    done = benchlab("stop", "--", "-e", f"benchlab_root={tmp_path}/root", cwd=tmp_path, env=env)
    assert (done.returncode, "/absent/python" in done.stderr) == (1, True)
