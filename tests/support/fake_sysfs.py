"""A stand-in for the /proc and /sys of a bare-metal server, with the knobs that a test machine lacks."""

import errno
import os

CPU = "sys/devices/system/cpu"
SMT = f"{CPU}/smt/control"
NO_TURBO = f"{CPU}/intel_pstate/no_turbo"
THP = "sys/kernel/mm/transparent_hugepage/enabled"
SWAPPINESS = "proc/sys/vm/swappiness"
NUMA_BALANCING = "proc/sys/kernel/numa_balancing"


class FakeHost:
    """Two sockets of two cores of two threads, numbered as Linux does: CPU n and n+4 share a core."""

    def __init__(self, root):
        self.root = root
        self.refused = set()  # names of the files whose writes fail
        self.ignored = set()  # and of those whose writes pass and change nothing
        self.boot()

    def boot(self, smt="on"):
        self.governors = dict.fromkeys(range(8), "powersave")
        for cpu in range(8):
            core = cpu % 4
            self.put(f"{CPU}/cpu{cpu}/topology/thread_siblings_list", f"{core},{core + 4}")
            self.put(f"{CPU}/cpu{cpu}/topology/physical_package_id", core // 2)
            self.put(f"{CPU}/cpufreq/policy{cpu}/scaling_available_governors", "performance powersave")
            self.link(f"{CPU}/cpu{cpu}/cpufreq", f"{CPU}/cpufreq/policy{cpu}")
        self._switch_smt(smt)
        self.put("sys/devices/system/node/node0/cpulist", "0-1,4-5")
        self.put("sys/devices/system/node/node1/cpulist", "2-3,6-7")
        self.put(NO_TURBO, 0)
        self.put(THP, "[always] madvise never")
        self.put(SWAPPINESS, 60)
        self.put(NUMA_BALANCING, 1)

    def put(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"{content}\n")

    def get(self, name):
        return (self.root / name).read_text().strip()

    def link(self, name, target):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)
        path.symlink_to(self.root / target)

    def raid(self, sync_action, degraded=0):
        state = {"level": "raid1", "raid_disks": 2, "degraded": degraded, "sync_action": sync_action}
        for name, content in {**state, "sync_completed": "250 / 1000"}.items():
            self.put(f"sys/block/md2/md/{name}", content)

    def state(self):
        """Every knob, the governors of offline CPUs included."""
        knobs = {name: self.get(name) for name in (SMT, NO_TURBO, THP, SWAPPINESS, NUMA_BALANCING)}
        return {**knobs, "governors": dict(self.governors)}

    def write(self, path, word):
        """What a kernel does with a write. Takes the place of `knobs.write`."""
        name = str(path.relative_to(self.root))
        if name in self.refused or path.read_text().strip() in ("forceoff", "notsupported"):
            raise OSError(errno.EPERM, os.strerror(errno.EPERM))
        if name in self.ignored:
            return
        if name == SMT:
            self._switch_smt(word)
        elif name == THP:
            self.put(THP, "always madvise never".replace(word, f"[{word}]"))
        else:
            self.put(name, word)
            if path.name == "scaling_governor":
                self.governors[int(path.parent.name.removeprefix("policy"))] = word

    def _switch_smt(self, word):
        online = 8 if word == "on" else 4
        self.put(SMT, word)
        self.put(f"{CPU}/smt/active", int(word == "on"))
        self.put(f"{CPU}/online", f"0-{online - 1}")
        for cpu, governor in self.governors.items():
            name = f"{CPU}/cpufreq/policy{cpu}/scaling_governor"
            if cpu < online:
                self.put(name, governor)
            else:
                (self.root / name).unlink(missing_ok=True)
