import os
from pathlib import Path

import psutil
import pytest

from benchlab.host.machine.facts import gather
from tests.support.fake_sysfs import CPU, FakeHost

GIB = 2**30


@pytest.fixture
def host(tmp_path):
    host = FakeHost(tmp_path / "system")
    host.put(
        "proc/meminfo", "MemTotal: 67108864 kB\nSwapTotal: 0 kB\nHugePages_Free: 0\nHugepagesize: 2048 kB"
    )
    return host


def test_this_machine(tmp_path):
    facts = gather(tmp_path / "not/made/yet")
    assert {each["cpu"] for each in facts["topology"]} == os.sched_getaffinity(0)
    assert 0 < facts["memory_bytes"] <= psutil.virtual_memory().total
    assert f"glibc {facts['libc']}" == os.confstr("CS_GNU_LIBC_VERSION")
    assert facts["open_files_limit"] == psutil.Process().rlimit(psutil.RLIMIT_NOFILE)[1]
    assert facts["filesystem"]


def test_a_two_socket_server(host, tmp_path):
    host.put("etc/os-release", 'ID="rocky"\nID_LIKE="rhel centos"\nVERSION_ID="9.4"\n\n# a=b')
    host.put("sys/class/dmi/id/sys_vendor", "To Be Filled By O.E.M.")
    host.put("sys/class/dmi/id/board_vendor", "ASRockRack")
    host.put(f"{CPU}/cpu3/cpufreq/scaling_governor", "performance")
    facts = gather(tmp_path, host.root)
    expected = {
        "os_id": "rocky",
        "os_version": "9.4",
        "os_like": ["rhel", "centos"],
        "vendor": "ASRockRack",
        "cpu_count": 8,
        "cores": 4,
        "sockets": 2,
        "numa_nodes": 2,
        "smt": True,
        "turbo": True,
        "governor": "performance,powersave",
        "thp": "always",
        "memory_bytes": 64 * GIB,
        "swap_bytes": 0,
        "hugepage_bytes": 2**21,
    }
    assert {name: facts[name] for name in expected} == expected
    assert facts["topology"][6] == {"cpu": 6, "core": 2, "socket": 1, "node": 1}


def test_what_is_unknown_is_none_and_never_zero(tmp_path):
    known = {name for name, value in gather(tmp_path, tmp_path).items() if value not in (None, [])}
    assert known == {"arch", "kernel", "libc", "disk_free_bytes"}


def test_only_cpus_that_are_online_and_allowed_count(host, tmp_path):
    host.boot(smt="off")
    host.put("proc/self/status", "Cpus_allowed_list:\t1,3-7")
    assert [each["cpu"] for each in gather(tmp_path, host.root)["topology"]] == [1, 3]


@pytest.mark.parametrize(
    ("membership", "limits", "gib"),
    [
        ("0::/a/b", {"a/b/memory.max": "max", "a/memory.max": 2 * GIB}, 2),
        ("4:memory:/outside/the/container\n3:cpu:/", {"memory/memory.limit_in_bytes": 3 * GIB}, 3),
        ("4:memory:/", {"memory/memory.limit_in_bytes": 9223372036854771712}, 64),
    ],
)
def test_memory_is_capped_by_the_control_group(host, tmp_path, membership, limits, gib):
    host.put("proc/self/cgroup", membership)
    for name, limit in limits.items():
        host.put(f"sys/fs/cgroup/{name}", limit)
    assert gather(tmp_path, host.root)["memory_bytes"] == gib * GIB


@pytest.mark.parametrize(
    ("folder", "expected"),
    [
        ("/big disk/lab", ("xfs", "rw,noatime,inode64", "md2", "SAMSUNG MZQL2")),
        ("/big diskette", ("overlay", "rw", None, None)),
        ("/pool/lab", ("btrfs", "rw,ssd", "nvme0n1p3", "SAMSUNG MZQL2")),
    ],
)
def test_the_device_under_the_data(host, folder, expected):
    mounts = [
        "20 1 0:40 / / rw - overlay overlay rw",
        r"21 20 9:2 / /big\040disk rw,noatime shared:1 - xfs /dev/md/2 rw,inode64",
        "22 20 0:41 / /pool rw - btrfs /dev/nvme0n1p3 rw,ssd",
    ]
    host.put("proc/self/mountinfo", "\n".join(mounts))
    host.put("proc/diskstats", "   9  2 md2 1 2 3\n 259  3 nvme0n1p3 1 2 3")
    host.put("sys/block/nvme0n1/device/model", "SAMSUNG MZQL2   ")
    host.put("sys/block/nvme0n1/nvme0n1p3/partition", 3)
    host.raid("resync")
    host.link("sys/block/md2/slaves/nvme0n1p3", "sys/block/nvme0n1/nvme0n1p3")
    host.link("sys/class/block/nvme0n1p3", "sys/block/nvme0n1/nvme0n1p3")
    host.link("sys/class/block/md2", "sys/block/md2")
    facts = gather(Path(folder), host.root)
    assert (facts["filesystem"], facts["mount_options"], facts["device"], facts["device_model"]) == expected
    assert facts["raid"] == [
        {"name": "md2", "level": "raid1", "disks": 2, "degraded": False, "sync_action": "resync"}
    ]
