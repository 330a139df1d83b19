"""A recipe's my.cnf and drop-in, on the service that Debian's MariaDB package ships."""

import shlex

import pytest

from tests.support.lab import Run, benchlab, write_matrix
from tests.vm.host import Host
from tests.vm.machine import Machine

pytestmark = pytest.mark.timeout(3000)

MATRIX = {
    "builds": {"maria": {"flavor": "mariadb", "source": "path", "path": "/usr/sbin/mariadbd"}},
    "allocators": {"je": {"library": "jemalloc", "env": {"MALLOC_CONF": "narenas:2", "NOTE": '5%n "$x"'}}},
    "mysqld": {"innodb_io_capacity": 321, "init_connect": "SET @a = 'b # c'", "open_files_limit": 7000},
    "axes": {"allocator": "je", "buffer_pool": "64M", "cpus": "2-3", "workload": "point-query", "threads": 1},
    "dataset": {"tables": 1, "rows": 100},
    "duration": 3,
}
VARIABLES = ("version", "innodb_buffer_pool_size", "innodb_io_capacity", "init_connect")
PLACES = {
    "my.cnf": "/etc/mysql/mariadb.conf.d/99-recipe.cnf",
    "override.conf": "/etc/systemd/system/mariadb.service.d/override.conf",
}


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    with Machine(tmp_path_factory.mktemp("vm")) as machine:
        yield Host(machine)
        machine.disconnect()


def test_the_stock_service_gets_the_measured_options_and_allocator(host):
    run, recipe = Run(0, "", host.folder / "results"), host.folder / "recipe"
    host.command("run", write_matrix(host.folder, MATRIX), "--out", run.folder)
    done = benchlab("recipe", run.folder, "--variant", "allocator=je", "-o", recipe)
    assert done.returncode == 0, done.stderr
    for name, place in PLACES.items():
        text = shlex.quote((recipe / name).read_text())
        host.run(f"sudo mkdir -p $(dirname {place}); printf %s {text} | sudo tee {place} >/dev/null")
    host.run("sudo systemctl unmask mariadb; sudo systemctl daemon-reload; sudo systemctl start mariadb")

    [measured] = run.measurements
    shown = host.run(f"sudo mariadb -N -e 'SELECT {', '.join(f'@@{name}' for name in VARIABLES)}'")
    assert shown.split("\t") == [measured.details.server_variables()[name] for name in VARIABLES]
    assert shown.split("\t")[1:4] == [str(64 * 2**20), "321", "SET @a = 'b # c'"]
    pid = host.run("systemctl show --property=MainPID --value mariadb")
    files = measured.details.server_variables()["open_files_limit"]
    assert int(files) > 7000
    assert host.run(f"sudo prlimit --pid {pid} --nofile --noheadings --output HARD").strip() == files
    assert measured.notes["allocator_loaded"] in host.run(f"sudo cat /proc/{pid}/maps")
    environment = host.run(f"sudo cat /proc/{pid}/environ").split("\0")
    assert {"MALLOC_CONF=narenas:2", 'NOTE=5%n "$x"'} <= set(environment)
    assert host.cpus_of("mariadbd") == ["2-3"]
