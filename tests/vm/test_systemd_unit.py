"""An instance of the role mysql_server as a systemd unit, as a user with sudo, across a reboot."""

import json
import re

import pytest

from tests.support.lab import wait_until
from tests.support.playbook import run_playbook
from tests.vm.host import Host
from tests.vm.machine import Machine

pytestmark = pytest.mark.timeout(3000)

# With a space and a percent sign, which a unit must quote.
ROOT = "/home/tester/lab 5%n"
HOME = f"'{ROOT}/instances/one'"
UNIT = "benchlab-mysqld-one.service"
LIBRARY = "/usr/lib/x86_64-linux-gnu/libjemalloc.so.2"
BUILDS = {"maria": {"flavor": "mariadb", "source": "path", "path": "/usr/sbin/mariadbd"}}
ALLOCATORS = {"je": {"library": "jemalloc", "env": {"MALLOC_CONF": "narenas:2", "NOTE": '5%n "$x"'}}}
SERVER = {"name": "one", "build": "maria", "allocator": "je", "cpus": "2-3", "manager": "systemd"}


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    with Machine(tmp_path_factory.mktemp("vm")) as machine:
        yield Host(machine)
        machine.disconnect()


def play(host, **changes):
    """Returns the count of changes, or the output if the play failed."""
    variables = {f"mysql_server_{name}": value for name, value in (SERVER | changes).items()}
    software = [
        {"role": "benchlab.mysql.mysql_build", "mysql_build_builds": BUILDS},
        {"role": "benchlab.mysql.allocator", "allocator_libraries": ALLOCATORS},
    ]
    roles = [*([] if "state" in changes else software), {"role": "benchlab.mysql.mysql_server", **variables}]
    file = host.folder / "play.yml"
    file.write_text(json.dumps([{"hosts": "all", "gather_facts": False, "roles": roles}]))
    done = run_playbook("-i", host.inventory, file, "-e", json.dumps({"benchlab_root": ROOT}))
    return done.stdout if done.returncode else int(re.search(r"changed=(\d+)", done.stdout)[1])


def sql(host, statement):
    return host.run(f"mariadb --no-defaults -N -uroot -S {HOME}/run/mysqld.sock -e '{statement}'")


def unit_state(host):
    return host.run(f"systemctl is-active {UNIT} || true; systemctl is-enabled {UNIT} || true").split()


def test_the_unit_comes_back_after_a_reboot_as_it_was_asked_to_be(host):
    options = {"innodb_buffer_pool_size": "64M"}
    first = play(host, options=options)
    assert isinstance(first, int), first
    sql(host, "CREATE DATABASE kept")
    boot = host.run(
        "cat /proc/sys/kernel/random/boot_id; sudo systemd-run --quiet --on-active=1 systemctl reboot"
    )
    wait_until(lambda: host.machine.boot_id() not in (boot, ""), 900)
    host.machine.await_boot()
    wait_until(lambda: host.run(f"grep -c 'ready for connections' {HOME}/error.log") == "2", 600)
    pid = host.run(f"systemctl show --property=MainPID --value {UNIT}")
    assert LIBRARY in host.run(f"cat /proc/{pid}/maps")
    assert 'NOTE=5%n "$x"' in host.run(f"cat /proc/{pid}/environ").split("\0")
    assert host.cpus_of("mariadbd") == ["2-3"]
    assert sql(host, "USE kept; SELECT @@innodb_buffer_pool_size") == str(64 * 2**20)
    assert play(host, options=options) == 0
    assert host.run(f"systemctl show --property=MainPID --value {UNIT}") == pid

    assert "max_connections: asked for 1000000000" in play(host, options={"max_connections": 10**9})
    assert unit_state(host) == ["inactive", "disabled"]

    assert isinstance(play(host, state="absent"), int)
    assert (
        host.run(f"ls /etc/systemd/system '{ROOT}/instances' | grep -c -e {UNIT} -e '^one$' || true") == "0"
    )
