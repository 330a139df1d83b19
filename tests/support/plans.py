"""Plans and hosts made in memory."""

from pathlib import Path

from benchlab.host.lab_facts import Activity, LabFacts
from benchlab.host.locking.lock import HostLock
from benchlab.host.sudo_root import RootOwner
from benchlab.matrix import references
from benchlab.matrix.schema import Matrix
from benchlab.plan.jobs.host import Host
from benchlab.plan.jobs.jobs import Jobs
from benchlab.plan.variants import Plan
from benchlab.study.actions.opening import OpenStudy
from tests.support.lab import MYSQL

FACTS = {
    "os_id": "debian",
    "os_version": "12",
    "os_like": [],
    "os_name": "Debian 12",
    "arch": "x86_64",
    "cpu_count": 4,
    "topology": [{"cpu": n, "core": n, "socket": 0, "node": 0} for n in range(4)],
    "memory_bytes": 16 * 2**30,
    "disk_free_bytes": 100 * 2**30,
    "hugepage_bytes": 2 * 2**20,
    "open_files_limit": 524_288,
    "somaxconn": 4096,
    "device": "sda",
}


def plan_for(**keys):
    return Plan(references.resolve(Matrix.model_validate({"builds": {"m": MYSQL}, **keys}), Path()))


def host_for(plan, version="8.4.2", options=(), plugins=(), **facts):
    build = dict.fromkeys(["plugin_dir", "messages_dir", "install_db", "upgrade_tool", "library_path"])
    build |= {"version": version, "mysqld": "/b/bin/mysqld", "sha256": "0" * 64, "basedir": "/b"}
    build |= {"options": list(options), "plugins": list(plugins)}
    allocators = {
        name: {
            "path": None if name == "glibc" else f"/lib/{name}.so",
            "sha256": None,
            "version": None,
            "problem": None,
        }
        for name in plan.used("allocator")
    }
    sysbench = {"path": "/bin/sysbench", "version": "1.0.20"}
    return Host("h", "/lab", 13306, FACTS | facts, sysbench, dict.fromkeys(plan.builds, build), allocators)


def opened(plan, folder="/results", lock_id="lock"):
    return OpenStudy.of(plan, folder, HostLock(lock_id, "a test"))


def lab_facts_for(machine="m", **facts):
    """An empty lab on an idle host."""
    flags = ("is_ready", "needs_sudo", "made_with_sudo", "needs_user", "owns_user", "needs_packages")
    idle = Activity(None, None, 0)
    return LabFacts(
        "/lab",
        idle,
        *([], [], [], []),
        machine,
        FACTS | facts,
        {},
        None,
        RootOwner(0, 0),
        **dict.fromkeys(flags, False),
    )


def first_job(plan, **host):
    return Jobs(plan, host_for(plan, **host), "lease").start(plan.variants[0], 1)
